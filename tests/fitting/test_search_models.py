"""Fitting and scoring with the real models."""

from functools import partial

import numpy as np
import pytest

from plyfit.data import read_fits, read_moves
from plyfit.fitting import (
    FitSettings,
    bads,
    fit_moves,
    score_fits,
    score_moves,
    simulate_moves,
    summarise_losses,
)
from plyfit.games.board import CONNECT_FOUR
from plyfit.likelihood.observed import Observed
from plyfit.models import all_models, get_model
from plyfit.models.priors import NARROW_PRIOR
from plyfit.players import find_model

slow = partial(pytest.param, marks=pytest.mark.slow)

MAIN = get_model("main")
SHALLOW = MAIN.start | {"stopping_prob": 0.2}
HOPELESS = (
    MAIN.start
    | {"pruning_threshold": 0.1, "stopping_prob": 1, "lapse_rate": 0.05}
    | {name: -9 for name in MAIN.names if name.startswith("w_") or name == "center_weight"}
)


@pytest.fixture(scope="module")
def played(random_moves):
    return simulate_moves(random_moves(8), MAIN, SHALLOW, seed=0)


def test_moves_simulated_with_the_scoring_seed_get_no_head_start(played):
    same, other = (
        summarise_losses(score_moves(played, MAIN, SHALLOW, repeats=1, seed=seed))
        for seed in (0, 1)
    )
    assert same["nll_per_move"] == pytest.approx(other["nll_per_move"], abs=4 * other["se"])


def test_a_hopeless_model_scores_far_worse_than_chance(played):
    score = summarise_losses(score_moves(played, MAIN, HOPELESS, repeats=3))
    assert score["nll_per_move"] > score["chance_nll_per_move"] + 1.5

    observed, space = Observed.of(played, MAIN.board), FitSettings(prior=False).space(MAIN)
    loss, _ = bads.Target(space, observed, 2, seed=0)(space.prior.standardised(HOPELESS))
    assert loss / len(played) > score["chance_nll_per_move"] + 1


@pytest.mark.parametrize("preset", ["demo", "fast", slow("bads"), "thorough"])
def test_a_weak_players_fit_does_not_end_on_a_hopeless_model(random_moves, preset):
    weak = simulate_moves(random_moves(6), MAIN, SHALLOW | {"lapse_rate": 0.7}, seed=0)
    settings = FitSettings(
        preset=preset, prior=preset != "bads", effort=0.1, bounds={"stopping_prob": (0.1, 1)}
    )
    row = fit_moves(weak, MAIN, settings, folds=[0]).fits.iloc[0]
    score = summarise_losses(score_moves(weak, MAIN, row[MAIN.names].to_dict(), repeats=20))
    assert score["nll_per_move"] < score["chance_nll_per_move"] + 0.3
    assert row["train_nll"] == pytest.approx(score["nll_per_move"], abs=4 * row["train_se"])


def assert_a_fit_finds_the_player(model, moves):
    """Even from a likelihood that was learnt briefly, a fit predicts about as well as the truth."""
    played = simulate_moves(moves, model, model.start, seed=0)
    row = fit_moves(played, model, FitSettings(learning_effort=0.1), folds=[0]).fits.iloc[0]
    truth = summarise_losses(score_moves(played, model, model.start, repeats=20))["nll_per_move"]
    assert row["chance_nll"] - row["train_nll"] > 2 / 3 * (row["chance_nll"] - truth) > 0.1


@pytest.mark.slow
@pytest.mark.parametrize("name", list(all_models()))
def test_every_model_can_be_fitted(random_moves, name):
    model = get_model(name)
    moves = random_moves(15, board=model.board)
    recorded = {
        "outcome": np.where(moves["game"] % 2, "win", "loss"),
        "response_time": 1 + moves.index,
        "move_number": 1 + np.bitwise_count(moves["black"] | moves["white"]).astype(int),
    }
    assert_a_fit_finds_the_player(model, moves.assign(**recorded))


@pytest.mark.slow
def test_connect_four_can_be_fitted(random_moves):
    model = find_model("no_tree", CONNECT_FOUR)
    assert_a_fit_finds_the_player(model, random_moves(15, board=CONNECT_FOUR))


@pytest.fixture(scope="module")
def published(reference_dir):
    return read_fits(reference_dir / "paper" / "fits" / "model_fits_main_model.csv")


def test_the_narrow_prior_comes_from_the_learning_and_time_pressure_fits(published):
    fits = published[published["experiment"].isin(["learning", "time pressure"])]
    for parameter in MAIN.parameters:
        there, back = (np.log, np.exp) if parameter.scale == "log" else (np.array, np.array)
        low, median, high = np.quantile(there(fits[parameter.name]), [0.16, 0.5, 0.84])
        reach = 1.96 * np.sqrt(2) * (high - low) / 2
        interval = back([median - reach, median + reach])
        assert NARROW_PRIOR[parameter.name] == pytest.approx(interval, rel=0.05)


@pytest.mark.slow
def test_the_published_fits_score_their_published_loss(published, reference_dir):
    moves = read_moves(reference_dir / "data" / "data_hvh.txt", as_published=True)
    score = summarise_losses(score_fits(moves, MAIN, published, repeats=2))
    assert score["moves"] == 5482
    assert score["nll_per_move"] == pytest.approx(2.0035, abs=0.025)
