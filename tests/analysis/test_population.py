"""A population, learnt from people whose likelihoods are normal and known."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from plyfit.population.hierarchy import Hierarchy, Units
from plyfit.population.pooled import NUMBER_OF_MOVES
from scipy.linalg import block_diag

from plyfit.data import UNIT
from plyfit.fitting.posterior import Posterior
from plyfit.likelihood.prior import Prior
from plyfit.population.effects import ALL_FREE, TRADE_OFF, pool_effects
from plyfit.population.mediation import TO_MEDIATOR, mediate
from plyfit.population.summary import FEW_PEOPLE, population_tables
from plyfit.stats.settings import Comparison, Mediation

# Moves show the sum of the two parameters well, and their difference less so.
SENSES = np.array([[3.0, 3.0], [1.0, -1.0]])


@dataclass
class Readings:
    senses: np.ndarray
    readings: np.ndarray

    def log_probabilities(self, values):
        return -((np.transpose(list(values.values())) @ self.senses.T - self.readings) ** 2) / 2


def people(true, names=("x", "y"), senses=SENSES, lean=0):
    """Posteriors under a standard normal prior. `lean` is an error that all readings share."""
    rng, size = np.random.default_rng(5), len(names)
    ends = np.array([[0.0], [1], [-9], [9]]).repeat(size, axis=1)
    prior = Prior(np.array(names), np.array(["linear"] * size), *ends, np.eye(size))
    covariance = np.linalg.inv(senses.T @ senses + np.eye(size))
    for number, own in enumerate(true):
        reading = senses @ own + rng.standard_normal(size) + lean
        points = rng.multivariate_normal(covariance @ senses.T @ reading, covariance, 600)
        likelihood = Readings(senses, reading)
        yield Posterior(("", str(number), "", "m"), 1, prior, points, likelihood=likelihood)


def tables(posteriors, *comparisons, draws=200, **columns):
    sheet = pd.DataFrame([each.key[:3] for each in posteriors], columns=UNIT).assign(**columns)
    asked = [Comparison(formula=each) for each in comparisons]
    population, pooled = population_tables(posteriors, sheet, asked, draws=draws)
    return population.set_index("quantity"), pooled[pooled["quantity"] == "x"]["pooled"].to_numpy()


def test_a_population_unlike_the_prior_is_found_and_improves_everyones_estimate():
    true = np.random.default_rng(1).normal([1.2, -0.6], [0.5, 0.25], (80, 2))
    posteriors = list(people(true))
    population, pooled = tables(posteriors)
    assert population["mean"].tolist() == pytest.approx(true.mean(axis=0), abs=0.15)
    assert population["sd"].tolist() == pytest.approx([0.5, 0.25], abs=0.12)
    assert (population["p"] < 0.001).all()
    own = np.array([each.points[:, 0].mean() for each in posteriors])
    assert ((pooled - true[:, 0]) ** 2).mean() < 0.5 * ((own - true[:, 0]) ** 2).mean()


def test_no_number_of_people_makes_a_shared_lean_certain():
    weak, true = np.diag([3, 0.4]), np.zeros((300, 2))
    population, _ = tables(list(people(true, senses=weak, lean=np.array([0, 0.4]))))
    # Taken at its word, the lean would put y at 1 ± 0.15.
    assert population.loc["y", "low"] < 0 < population.loc["y", "high"]
    assert population.loc["x", "high"] - population.loc["x", "low"] < 0.5


def test_more_moves_do_not_make_a_shared_lean_certain_either():
    # Sixteen times the moves make the senses four times as sharp, and the same lean as steep.
    found = people(np.zeros((300, 2)), senses=4 * np.diag([3, 0.4]), lean=np.array([0, 0.4]))
    population, _ = tables([replace(each, moves=1600) for each in found])
    assert population.loc["y", "low"] < 0 < population.loc["y", "high"]


def test_a_coefficient_that_one_person_hardly_shows_is_found_in_many():
    true = np.tile([0, 1.0], (100, 1))
    population, _ = tables(list(people(true, ("x", "x_by_load"), np.diag([3, 0.4]))))
    assert 0 < population.loc["x_by_load", "low"] < 1 < population.loc["x_by_load", "high"]


def test_people_are_pooled_within_the_groups_that_are_compared():
    group = np.repeat([-0.6, 0.6], 30)
    posteriors = list(people(np.column_stack([group, 0 * group]), senses=np.diag([1.2, 3])))
    _, pooled = tables(posteriors, "x ~ arm + elo", arm=np.where(group < 0, "a", "b"))
    # The prior shrinks each person's reading by a known factor.
    readings = np.array([each.points[:, 0].mean() for each in posteriors]) * (1 + 1.2**-2)
    found, unshrunk = (each[30:].mean() - each[:30].mean() for each in (pooled, readings))
    assert found == pytest.approx(unshrunk, rel=0.15)


def test_three_people_give_a_wide_interval_and_a_note():
    population, _ = tables(list(people(np.zeros((3, 2)))), "x ~ site", draws=4000, site="one")
    # The exact posterior's widths, by importance sampling from the population's prior.
    widths = (population["high"] - population["low"]).tolist()
    assert widths == pytest.approx([1.64, 1.59], rel=0.1)
    assert set(population["note"]) == {FEW_PEOPLE}


def test_offsets_of_people_and_units_are_integrated_out_exactly():
    rng, person = np.random.default_rng(2), np.array([1, 0, 1, 2, 0, 1])
    roots, design = rng.normal(size=(6, 2, 2)), np.column_stack([np.ones(6), rng.normal(size=6)])
    precisions, readings = roots @ roots.swapaxes(1, 2), rng.normal(size=(6, 2))
    pulls, variances = (
        (precisions @ readings[..., None])[..., 0],
        np.array([[0.3, 0.5], [0.7, 0.2]]),
    )
    hierarchy = Hierarchy(Units(precisions, pulls, design, person), variances)

    offsets = np.kron(np.eye(6), np.diag(variances[0]))
    offsets += np.kron(person[:, None] == person, np.diag(variances[1]))
    weights = np.linalg.inv(offsets + block_diag(*np.linalg.inv(precisions)))
    whole = np.kron(design, np.eye(2))
    known, pull = hierarchy.on_coefficients()
    assert known == pytest.approx(whole.T @ weights @ whole)
    assert pull == pytest.approx(whole.T @ weights @ readings.ravel())

    points = hierarchy.draw_points(np.zeros((20_000, 2, 2)), rng).reshape(-1, 12)
    assert points.mean(axis=0) == pytest.approx(offsets @ weights @ readings.ravel(), abs=0.03)
    assert np.cov(points.T) == pytest.approx(offsets - offsets @ weights @ offsets, abs=0.03)


def study_that_differs_in_x(gap, senses):
    arm = np.repeat([-0.5, 0.5], 30)
    posteriors = list(people(np.column_stack([gap * arm, 0 * arm]), senses=senses))
    table = pd.DataFrame([each.key for each in posteriors], columns=[*UNIT, "model"])
    table[["x", "y"]] = [each.points.mean(axis=0) for each in posteriors]
    return table.assign(arm=arm, age=np.tile([20, 30, 40], 20)), posteriors


def test_a_clear_effect_does_not_leak_into_a_parameter_that_trades_off_with_it():
    table, posteriors = study_that_differs_in_x(2, SENSES * [[1], [0.6]])
    assert table.groupby("arm")["y"].mean().diff().iloc[1] > 0.4
    asked = [Comparison(formula="x + y ~ arm + age", model="m")]
    rows = pool_effects(table, posteriors, asked, draws=100).set_index(["term", "outcome"])
    for name, truth in ("x", 2), ("y", 0):
        assert rows["low"]["arm", name] < truth < rows["high"]["arm", name]
        assert f"{ALL_FREE} x" in rows["note"]["arm", name]
        assert ALL_FREE not in rows["note"]["age", name]


def test_groups_that_played_different_amounts_do_not_differ_by_that_alone():
    # Everyone's y is far from the prior, and only many moves tell it from x.
    true, arm = np.tile([0, 1.5], (120, 1)), np.repeat([0, 1], 60)
    few, many = (list(people(true, senses=SENSES * [[1], [each]])) for each in (0.3, 2))
    posteriors = [*few[:60], *(replace(each, moves=4) for each in many[60:])]
    table = pd.DataFrame([each.key for each in posteriors], columns=[*UNIT, "model"])
    table = table.assign(x=[each.points[:, 0].mean() for each in posteriors], arm=arm)
    asked = [Comparison(formula="x ~ arm", model="m")]
    row = pool_effects(table, posteriors, asked, draws=100).iloc[0]
    assert row["low"] < 0 < row["high"]
    assert f"{ALL_FREE} {NUMBER_OF_MOVES}" in row["note"]


def test_an_effect_that_may_belong_to_another_parameter_carries_a_warning():
    table, posteriors = study_that_differs_in_x(1.2, SENSES * [[1], [0.1]])
    row = pool_effects(table, posteriors, [Comparison(formula="y ~ arm", model="m")], draws=100)
    assert row["p"].item() < 0.05
    assert TRADE_OFF in row["note"].item()


def test_a_parameter_that_only_trades_off_with_the_mediator_mediates_nothing():
    table, posteriors = study_that_differs_in_x(2, SENSES * [[1], [0.6]])
    table["elo"] = np.random.default_rng(1).normal(100 * table["arm"], 30)
    asked = [Mediation(cause="arm", mediator="y", outcome="elo", model="m")]
    row = mediate(table, posteriors, asked, draws=100).set_index("path").loc[TO_MEDIATOR]
    assert row["low"] < 0 < row["high"]
