"""Posteriors and pooling, on a model whose exact posterior can be worked out."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from plyfit.population.pooling import pool
from scipy.special import ndtri

from plyfit.errors import PlyfitError
from plyfit.fitting import FitSettings, calibration_ranks, simulate_moves
from plyfit.fitting.posterior import Posterior, PosteriorSettings, fit_posterior
from plyfit.likelihood import LearntLikelihood
from plyfit.likelihood.prior import Prior
from plyfit.measures.intervals import interval_table, with_measures
from plyfit.measures.reference import simulated_positions
from plyfit.models import Positions, get_model
from plyfit.models.parameters import Parameter
from plyfit.population.effects import NOT_POOLED, mixture_interval, pool_effects
from plyfit.results.tables import KEY
from plyfit.stats.settings import Comparison

MAIN = get_model("main")


def exact_moments(model, moves, posterior):
    """Means and SDs in the prior's coordinates, by importance sampling of the exact likelihood."""
    rng = np.random.default_rng(0)
    standard = rng.standard_t(5, (3000, len(posterior.prior)))
    points = posterior.points.mean(axis=0) + 1.3 * posterior.points.std(axis=0) * standard
    positions, chosen = Positions.of(moves), (np.arange(len(moves)), moves["square"].to_numpy())
    heights = 3 * np.log1p(standard**2 / 5).sum(axis=1) - (points**2).sum(axis=1) / 2
    for row, values in enumerate(posterior.values(points).to_dict("records")):
        chances = model.policy(values).probabilities(positions, values["lapse_rate"])
        heights[row] += np.log(chances[chosen]).sum()
    weights = np.exp(heights - heights.max())
    weights /= weights.sum()
    assert 1 / (weights @ weights) > 300
    mean = weights @ points
    return mean, np.sqrt(weights @ (points - mean) ** 2)


@pytest.fixture(scope="module")
def posterior(moves, exact_model):
    return fit_posterior(moves, exact_model, seed=1)


def against_exact(posterior, moves, model):
    """The errors of the means in exact SDs, and the SDs over the exact ones."""
    mean, sd = exact_moments(model, moves, posterior)
    return (posterior.points.mean(axis=0) - mean) / sd, posterior.points.std(axis=0) / sd


def test_is_the_exact_posterior_given_the_exact_likelihood(posterior, moves, exact_model):
    errors, widths = against_exact(posterior, moves, exact_model)
    assert abs(errors).max() < 0.15 and abs(widths - 1).max() < 0.12
    assert posterior.settled and posterior.ess >= 400


@pytest.mark.slow
def test_matches_the_exact_posterior(random_moves, exact_model, truth, tmp_path):
    """The whole method: the likelihood is learnt from the model's simulations."""
    FitSettings().recipe(exact_model).learn(tmp_path / "learnt.npz")
    learnt, found = LearntLikelihood.load(tmp_path / "learnt.npz"), []
    for seed in range(11, 19):
        moves = simulate_moves(random_moves(25), exact_model, truth, seed)
        posterior = fit_posterior(moves, exact_model, seed=seed, likelihood=learnt)
        found.append(against_exact(posterior, moves, exact_model))
    errors, widths = np.swapaxes(found, 0, 1)
    rms = (errors**2).mean() ** 0.5
    print(
        f"\nAgainst an exact posterior: means off by {rms:.2f} SD (RMS; at most "
        f"{abs(errors).max():.2f}), SDs {widths.min():.2f} to {widths.max():.2f} times the exact"
    )
    assert abs(errors).max() < 0.25 and abs(widths - 1).max() < 0.25


@pytest.fixture(scope="module")
def positions():
    return simulated_positions(MAIN.board, 30)


def test_intervals_of_main_hold_the_true_values(positions):
    quick = PosteriorSettings(effort=0.2, draws=200)
    ranks = calibration_ranks(positions, MAIN, 60, 40, settings=quick, seed=1)
    held = abs(ranks - 0.5) <= 0.45
    assert list(ranks) == MAIN.names
    assert 0.85 < held.mean(axis=None) < 0.95
    assert held.mean().min() > 0.75


def test_calibration_finds_a_prior_that_leaves_people_out(positions):
    people = pd.DataFrame([MAIN.start | {"stopping_prob": 0.5}] * 5)
    tight = FitSettings(prior={"center_weight": (3, 3.1)})
    assert calibration_ranks(positions, MAIN, people, 10, tight)["center_weight"].max() == 0


@pytest.fixture(scope="module")
def measured_main(positions):
    moves = simulate_moves(positions[:150], MAIN, MAIN.start, 1)
    moves = moves.assign(experiment="", participant="ann", condition="")
    return with_measures(fit_posterior(moves, MAIN), MAIN, positions)


def test_the_depth_at_a_draw_is_the_engines(measured_main, positions):
    draws, everywhere = measured_main.values()[:20], Positions.of(positions)
    policies = map(MAIN.policy, draws[MAIN.names].to_dict("records"))
    errors = draws["planning_depth"] - [p.simulate(everywhere, 2, 1).depth.mean() for p in policies]
    assert (errors**2).mean() ** 0.5 < 0.3 * draws["planning_depth"].std()


def test_is_stored_whole(measured_main, tmp_path):
    measured_main.save(path := tmp_path / "ann.npz")
    again, points = Posterior.load(path), measured_main.points
    assert (again.key, again.moves, again.prior) == (measured_main.key, 150, measured_main.prior)
    pd.testing.assert_frame_equal(again.values(), measured_main.values())
    assert (again.log_probabilities(points) == measured_main.log_probabilities(points)).all()
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(PlyfitError, match="cannot be read"):
        Posterior.load(path)


def test_normal_scores_of_correlated_parameters_lead_back_to_their_values(measured_main):
    pooled = replace(measured_main, centre=np.linspace(-1, 1, 10), spread=np.linspace(0.5, 1, 10))
    for each in measured_main, pooled:
        back = each.at_normal_scores("w_three", each.normal_scores("w_three"))
        assert back == pytest.approx(each.values()["w_three"].to_numpy())


def test_someone_who_does_not_plan_is_not_taken_for_a_planner(positions):
    moves = simulate_moves(positions[:400], MAIN, MAIN.start | {"stopping_prob": 1}, 1)
    moves = moves.assign(experiment="", participant="ann", condition="")
    draws = fit_posterior(moves, MAIN).values()
    assert ((draws["stopping_prob"] > 0.1) | (draws["pruning_threshold"] < 1)).mean() > 0.5


def test_says_when_the_moves_taught_nothing(moves, exact_model):
    model = exact_model.adding(Parameter("idle", "", 0.0, (-9, 9), (-1, 1)))
    table = interval_table([fit_posterior(moves[:40], model)]).set_index("quantity")
    assert table.loc["idle", "mostly_prior"]
    assert table.loc["idle", "high"] - table.loc["idle", "low"] > 3
    assert not table.loc["right", "mostly_prior"]
    assert table.loc["right", "narrowed"] > 0.7


def test_five_moves_give_wide_intervals(random_moves):
    model = get_model("main").fixing(stopping_prob=0.2)
    moves = simulate_moves(random_moves(1)[:5], model, {n: model.start[n] for n in model.names}, 1)
    found = fit_posterior(moves, model, settings=PosteriorSettings(effort=0.2))
    assert interval_table([found])["narrowed"].max() < 0.2


def test_takes_bounds_frozen_values_and_a_chosen_prior():
    settings = FitSettings(
        bounds={"stopping_prob": (0.05, 0.5)}, frozen={"w_four": 9}, prior={"w_three": (2, 3)}
    )
    prior = settings.space(MAIN).prior
    points = np.random.default_rng(0).standard_normal((4000, len(prior)))
    values = pd.DataFrame(prior.values(points), columns=prior.names)
    assert "w_four" not in values
    assert values["stopping_prob"].between(0.05, 0.5).all()
    assert values["w_three"].quantile([0.025, 0.975]).tolist() == pytest.approx([2, 3], abs=0.05)


def test_refuses_what_has_no_one_posterior(moves, exact_model, truth):
    with pytest.raises(PlyfitError, match="one person in one condition, but there are 2"):
        fit_posterior(pd.concat([moves, moves.assign(participant="p2")]), exact_model)
    with pytest.raises(PlyfitError, match="no parameter to fit"):
        fit_posterior(moves, exact_model, FitSettings(frozen=truth))


def measured(participant, reading, error, condition=""):
    """The posterior of one parameter `x`, with a standard normal prior, after one noisy reading."""
    prior = Prior.of([Parameter("x", "", 0, (-9, 9), (-1, 1))], {}, {})
    sd, standard = error / np.hypot(1, error), ndtri((np.arange(1000) + 0.5) / 1000)
    points = (reading / (1 + error**2) + sd * standard)[:, None]
    return Posterior(("", str(participant), condition, "m"), 1, prior, points)


def effects(posteriors, formula, **columns):
    own = [each.points.mean() for each in posteriors]
    table = pd.DataFrame([each.key for each in posteriors], columns=KEY).assign(x=own, **columns)
    return pool_effects(table, posteriors, [Comparison(formula=formula, model="m")], draws=200)


def test_pooling_matches_the_exact_population():
    rng = np.random.default_rng(1)
    errors = np.repeat([0.3, 1.5], 15)
    readings = rng.normal(1.2, np.hypot(0.6, errors))
    people = [measured(*each) for each in zip(range(30), readings, errors, strict=True)]
    scores = np.array([each.normal_scores("x") for each in people])
    found = pool(scores, np.zeros((30, 0)), np.arange(30), 1500, seed=1)

    mean, spread = np.meshgrid(np.linspace(-1, 3, 200), np.linspace(0, 3, 200))
    variance = spread[..., None] ** 2 + errors**2
    fit = ((readings - mean[..., None]) ** 2 / variance + np.log(variance)).sum(axis=2)
    weights = np.exp(-(fit + mean**2 + spread**2) / 2)
    for draws, grid in ((found.mean, mean), (found.within, spread)):
        centre = np.average(grid, weights=weights)
        sd = np.sqrt(np.average((grid - centre) ** 2, weights=weights))
        assert draws.mean() == pytest.approx(centre, abs=0.2 * sd)
        assert draws.std() == pytest.approx(sd, rel=0.15)


def test_the_prior_invents_no_effect_between_long_and_short_sessions():
    errors = np.repeat([0.2, 1.2], 40)
    scatter = np.random.default_rng(2).standard_normal(20)
    readings = 1.8 + np.tile([*scatter, *-scatter], 2) * np.hypot(0.3, errors)
    people = [measured(*each) for each in zip(range(80), readings, errors, strict=True)]
    own = np.array([each.points.mean() for each in people])
    assert own[:40].mean() - own[40:].mean() > 0.9

    row = effects(people, "x ~ group", group=np.repeat(["long", "short"], 40)).iloc[0]
    assert abs(row["estimate"]) < 0.15
    assert row["p"] > 0.4


def test_a_change_within_people_comes_back_unshrunk():
    rng = np.random.default_rng(3)
    readings = rng.normal(0, 1, (40, 1)) + rng.normal([0, 1], 0.7, (40, 2))
    people = [
        measured(person, reading, 0.7, condition)
        for person, own in enumerate(readings)
        for condition, reading in zip("ab", own, strict=True)
    ]
    row, change = effects(people, "x ~ condition").iloc[0], np.diff(readings).ravel()
    assert row["design"] == "within"
    assert row["estimate"] == pytest.approx(change.mean(), abs=0.1)
    assert row["se"] == pytest.approx(change.std() / 40**0.5, rel=0.25)


@pytest.mark.slow
def test_an_uncertain_predictor_keeps_its_slope():
    rng = np.random.default_rng(4)
    true = rng.normal(0, 1, 150)
    people = [measured(n, reading, 1.0) for n, reading in enumerate(rng.normal(true, 1))]
    row = effects(people, "elo ~ x", elo=rng.normal(100 * true, 80)).iloc[0]
    assert row["low"] < 100 < row["high"] < 2 * row["low"] + 50


def test_too_little_gives_a_wide_interval_or_a_reason():
    people = [measured(n, reading, 1.0) for n, reading in enumerate([0.1, 0.2, 2.0])]
    columns = {"group": list("aab"), "site": "one", "age": [20, 30, 41]}
    row = effects(people, "x ~ group", **columns).iloc[0]
    assert row["low"] < -1 and row["high"] > 1
    assert "site does not vary" in effects(people, "x ~ site", **columns)["note"].item()
    assert NOT_POOLED in effects(people, "age ~ group", **columns)["note"].item()


def test_a_mixture_of_like_tests_is_that_test():
    low, high, p = mixture_interval(np.full(3, 2.0), np.ones(3), np.full(3, 10.0))
    assert (low, high, p) == pytest.approx((2 - 2.228139, 2 + 2.228139, 0.073388), abs=1e-5)
