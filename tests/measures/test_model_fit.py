"""Leave-one-out losses, predictive checks, and the flags of people whose depth is not decided."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from plyfit.analysis import interval_table, participant_table, simulated_positions, with_measures
from plyfit.data import UNIT
from plyfit.errors import PlyfitError
from plyfit.fitting import PosteriorSettings, fit_posterior, simulate_moves
from plyfit.measures.estimates import with_intervals
from plyfit.measures.flags import NO_SEARCH, ONLY_OPENINGS, marked_for_openings
from plyfit.measures.model_fit import model_fit, predictive_checks
from plyfit.measures.predictions import stones_on
from plyfit.models import get_model
from plyfit.results.tables import KEY

MAIN = get_model("main")
USUAL = {"pruning_threshold": 6, "stopping_prob": 0.03, "feature_drop": 0.3, "lapse_rate": 0.02}
USUAL |= {"passive_scale": 0.4, "center_weight": 0.7, "w_three": 11, "w_four": 170}
USUAL |= {"w_two_connected": 2.2, "w_two_unconnected": 1.5}
QUICK = PosteriorSettings(effort=0.25, draws=400)


@pytest.fixture(scope="module")
def reference():
    return simulated_positions(MAIN.board, games=12)


@pytest.fixture(scope="module")
def moves(reference):
    """`pruner` searches deeply, but keeps only the move that looked best at first."""
    positions = reference.drop(columns="value").assign(experiment="", condition="")
    games, openings = positions[:200], positions[stones_on(positions) < 6]
    people = {
        "planner": (games, {}),
        "opener": (openings, {}),
        "pruner": (games, {"pruning_threshold": 0.1, "stopping_prob": 0.005}),
    }
    return pd.concat(
        simulate_moves(own.assign(participant=name), MAIN, USUAL | changes, seed)
        for seed, (name, (own, changes)) in enumerate(people.items())
    )


@pytest.fixture(scope="module")
def posteriors(moves, reference):
    return {
        name: with_measures(fit_posterior(own, MAIN, settings=QUICK), MAIN, reference, effort=0.2)
        for name, own in moves.groupby("participant")
    }


@pytest.fixture(scope="module")
def fit(posteriors):
    return model_fit(posteriors.values()).set_index("participant", drop=False)


def test_depth_is_marked_for_only_openings_and_for_a_search_that_changes_nothing(
    moves, posteriors, fit
):
    fits = fit[KEY].reset_index(drop=True).assign(fold=0, test_nll=np.nan, **USUAL)
    evidence = fit[[*KEY, "search_evidence"]].reset_index(drop=True)
    table = participant_table(fits, moves, fits[UNIT].assign(flags=""), [MAIN], [evidence])
    intervals = marked_for_openings(interval_table(posteriors.values()), moves, MAIN.board)
    table = with_intervals(table, intervals).set_index("participant")
    marked = table["mostly_prior"].str.contains("planning_depth").to_dict()
    assert marked == {"opener": True, "planner": False, "pruner": True}
    assert ONLY_OPENINGS in table.loc["opener", "flags"]
    assert table.loc[["planner", "pruner"], "flags"].tolist() == ["", NO_SEARCH]


def test_an_estimate_is_mostly_the_priors_while_half_of_its_variance_is_left(posteriors):
    """However far the moves have shifted it."""
    posterior = replace(posteriors["planner"], measures={})
    points = np.random.default_rng(0).standard_normal((4000, len(posterior.prior)))
    for sd, is_marked in ((0.75, True), (0.66, False)):
        table = interval_table([replace(posterior, points=1 + sd * points)])
        assert table["mostly_prior"].eq(is_marked).all()


def test_the_loss_is_that_of_refits_without_each_move(moves):
    """With one free parameter, each refit is a sum over a grid."""
    model = MAIN.fixing(**{name: USUAL[name] for name in USUAL if name != "feature_drop"})
    posterior = fit_posterior(moves[moves["participant"] == "planner"][-20:], model)
    grid = np.linspace(-5, 5, 500)[:, None]
    chances = np.exp(posterior.log_probabilities(grid).astype(float))
    density = np.exp(-(grid**2) / 2) * chances.prod(axis=1, keepdims=True)
    exact = -np.log(density.sum() / (density / chances).sum(axis=0))
    fitted = -np.log((density * chances).sum(axis=0) / density.sum())
    (row,) = model_fit([posterior]).itertuples()
    assert abs(row.loo_nll - exact.mean()) < (exact - fitted).mean() / 4
    assert row.loo_se == pytest.approx(pd.Series(exact).sem(), rel=0.1)
    assert row.loo_nll < row.chance_nll


def test_a_posterior_of_a_few_repeated_draws_is_not_trusted(posteriors, fit):
    posterior = posteriors["planner"]
    stuck = replace(posterior, points=np.tile(posterior.points[:10], (40, 1)))
    assert fit.loc["planner", "high_pareto_k"] < 10 < model_fit([stuck])["high_pareto_k"].item()


def test_checks_pass_for_the_models_own_moves_and_fail_for_a_habit_that_it_lacks(moves, posteriors):
    checks = predictive_checks(posteriors.values(), moves, MAIN.board).set_index("statistic")
    assert checks["observed"].between(checks["low"], checks["high"]).sum() >= len(checks) - 1
    assert checks.loc["distance_to_center", "moves"] == len(moves)
    assert checks.loc["distance_to_own", "moves"] == (stones_on(moves) >= 2).sum()

    own = moves[moves["participant"] == "planner"][:100]
    stones = (own["black"] | own["white"]).map(int)
    leftmost = own.assign(square=[(~each & each + 1).bit_length() - 1 for each in stones])
    posterior = fit_posterior(leftmost, MAIN, settings=QUICK)
    assert predictive_checks([posterior], leftmost, MAIN.board)["p"].min() < 0.01
    with pytest.raises(PlyfitError, match="has other moves"):
        predictive_checks([posterior], moves, MAIN.board)
