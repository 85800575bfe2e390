"""Likelihoods that are learnt for other models."""

from dataclasses import replace

import numpy as np
import pytest

from plyfit.data import with_predictors
from plyfit.fitting import FitSettings, fit_moves, simulate_moves
from plyfit.games.board import Board
from plyfit.likelihood import LearntLikelihood, training
from plyfit.likelihood.observed import Observed
from plyfit.likelihood.recipe import LARGEST_KL, is_too_slow
from plyfit.models import get_model
from plyfit.models.declaration import Declaration
from plyfit.players import find_model
from plyfit.study.layout import ROOT

MAIN = get_model("main")
TIMED = Declaration(response_times=True, parameters={"stopping_prob": {"bounds": (0.02, 1)}}).build(
    "timed", MAIN
)
TIMES = {"stopping_prob": 0.1, "base_time": 1, "thinking_time": 8, "time_noise": 0.3}
BRIEF = FitSettings(learning_effort=0.1)


def test_only_the_model_and_its_region_name_a_likelihood():
    def key(model="triangle", **settings):
        return FitSettings(**settings).recipe(get_model(model)).key

    narrower = {
        "bounds": {"w_three": (1, 5)},
        "frozen": {"w_four": 9},
        "prior": {"w_three": (2, 4)},
    }
    assert key() == key(folds=3, effort=2, preset="thorough") == key(**narrower)
    others = key("ninarow"), key(learning_effort=2), key(bounds={"w_triangle": (-50, 50)})
    assert len({key(), *others}) == 4


def test_wider_bounds_learn_a_wider_region():
    recipe = FitSettings(bounds={"w_three": (0, 900)}, frozen={"center_weight": -20}).recipe(MAIN)
    bounds = {each.name: each.bounds for each in recipe.model.parameters}
    assert (bounds["w_three"][1], bounds["center_weight"][0]) == (900, -20)


def test_players_are_left_to_pybads():
    slow = find_model(str(ROOT / "strategies/watchful.py"))
    assert is_too_slow(slow) and not FitSettings().samples(slow)
    assert not FitSettings().samples(find_model("uct"))


@pytest.fixture(scope="module")
def timed():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("plyfit.likelihood.recipe._ROUNDS", 1)
        return BRIEF.recipe(TIMED).likelihood()


def test_a_stopped_job_ends_with_the_same_weights_on_other_cores(timed, tmp_path, monkeypatch):
    def stop(done, total):
        if done > 0.8 * total:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "_SAVED_EVERY", 20)
    monkeypatch.setattr("plyfit.likelihood.recipe._ROUNDS", 1)
    recipe, path, seen = BRIEF.recipe(TIMED), tmp_path / "timed.npz", []
    with pytest.raises(KeyboardInterrupt):
        recipe.learn(path, 2, stop)
    assert not path.exists()
    recipe.learn(path, 2, lambda done, _: seen.append(done))
    assert LearntLikelihood.load(path).digest == timed.digest
    assert len(seen) < 80  # of 90 steps
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.slow
def test_times_have_the_engines_distribution(moves):
    timed = FitSettings(learning_effort=0.5).recipe(TIMED).likelihood()
    values = TIMED.start | TIMES | {"lapse_rate": 0.2}
    played = with_predictors(simulate_moves(moves, TIMED, values, 2), TIMED)
    observed = Observed.of(played, TIMED.board)
    likelihood, joint = timed.of_moves(observed, TIMED), observed.for_fitting(TIMED)
    given_move = likelihood.log_probabilities(
        values
    ) - likelihood.without_times().log_probabilities(values)
    counts = TIMED.jointly().policy(values).simulate(joint.positions, 1000, 1).counts
    own = counts.reshape(120, 36, 4)[np.arange(120), observed.squares]
    shares = own[np.arange(120), joint.squares % 4] / own.sum(axis=1)
    errors = abs(np.array([np.exp(given_move[0]), np.full(120, 1 / 4)]) - shares)
    learnt, blind = errors[:, own.sum(axis=1) > 100].mean(axis=1)
    assert learnt < blind / 2


def test_a_formula_gives_each_move_its_own_thinking_time(timed, moves):
    model = Declaration(formulas="thinking_time ~ load").build("slowed", TIMED)
    values, load = TIMED.start | TIMES, np.arange(120) % 3
    played = simulate_moves(moves, TIMED, values, 1).assign(load=load)
    observed = Observed.of(with_predictors(played, model), model.board)
    found = timed.of_moves(observed, model).log_probabilities(values | {"thinking_time_by_load": 1})
    each = timed.of_moves(observed, TIMED).log_probabilities(
        values | {"thinking_time": values["thinking_time"] * np.exp([-1, 0, 1])}
    )
    assert found[0] == pytest.approx(each[load, np.arange(120)], abs=1e-3)


def test_a_fit_learns_from_the_times_and_reports_their_loss_apart(timed, moves):
    values = TIMED.start | TIMES
    played = simulate_moves(moves, TIMED, values, 1)
    played.loc[:4, "response_time"] = np.nan
    frozen = {name: each for name, each in values.items() if name != "thinking_time"}
    found = fit_moves(played, TIMED, FitSettings(folds=2, frozen=frozen), likelihood=timed)
    assert found.fits["thinking_time"].between(5.5, 11).all()  # the prior's median is 3
    assert found.fits["n_times"].sum() == 115
    assert 0.5 < found.fits["time_nll"].mean() < 1.1 * np.log(4)
    assert set(found.fits["likelihood"]) == {timed.digest}


def test_a_network_that_the_engine_contradicts_is_flagged(shipped, moves):
    wrong = replace(shipped, weights={**shipped.weights, "point 3": shipped.weights["point 3"] * 0})
    fits = (
        fit_moves(moves, MAIN, FitSettings(folds=2), likelihood=each).fits
        for each in (shipped, wrong)
    )
    assert [each["network_disagrees"].all() for each in fits] == [False, True]


@pytest.mark.slow
def test_a_likelihood_for_another_board_is_close_to_the_engine():
    assert (
        FitSettings().recipe(get_model("main", Board.parse("5x5-k4"))).likelihood().kl < LARGEST_KL
    )


@pytest.mark.slow
def test_a_likelihood_learns_what_a_labs_own_rule_does(moves, tmp_path):
    (tmp_path / "top.py").write_text("def bonus(move, up):\n    return up * (move.square < 9)\n")
    declared = Declaration(base="no_tree", rules="top.py", parameters={"up": {"bounds": (-3, 3)}})
    model = declared.build("top", get_model("no_tree"), tmp_path)
    played = simulate_moves(moves, model, model.start | {"up": 2}, 1)
    row = fit_moves(played, model, FitSettings(learning_effort=0.3), folds=[0]).fits.iloc[0]
    assert 1.3 < row["up"] < 2.7 and not row["network_disagrees"]


@pytest.mark.slow
def test_a_model_with_nothing_to_learn_but_its_moves_can_be_fitted(moves):
    searched = {name: value for name, value in MAIN.start.items() if name != "lapse_rate"}
    model = TIMED.fixing(**searched | {"stopping_prob": 0.1})
    played = simulate_moves(moves, model, {n: (model.start | TIMES)[n] for n in model.names}, 1)
    row = fit_moves(played, model, BRIEF, folds=[0]).fits.iloc[0]
    assert row["lapse_rate"] < 0.1 and 5 < row["thinking_time"] < 12
