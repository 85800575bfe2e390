import numpy as np
import pandas as pd
import pytest

from plyfit.analysis import standard_positions
from plyfit.fitting import FitSettings
from plyfit.games.board import CONNECT_FOUR, FOUR_IN_A_ROW, Board
from plyfit.games.solving import Solver, plies_to_win
from plyfit.measures import standard
from plyfit.measures.play import PlayMeasure
from plyfit.models import get_model
from plyfit.models.formulas import read_formula
from plyfit.power.people import measuring

MAIN = get_model("main")


def check_against_the_solver(table, board):
    solver = Solver(board, table_mb=8)
    for black, white, best, line in table[["black", "white", "best", "line"]].values.tolist():
        results, state = solver.move_results(black, white), board.state(black, white)
        assert best == sum(1 << s for s in results if results[s] == max(results.values()))
        assert len(set(results.values())) > 1
        if line:
            scores = solver.move_scores(black, white).values()
            plies = [plies_to_win(board, (black | white).bit_count(), s) for s in scores if s < 0]
            assert line in [min(each // 2, 6) for each in plies]
        else:
            assert not state.threats(0) and not state.threats(1)


@pytest.mark.parametrize("board", [FOUR_IN_A_ROW, CONNECT_FOUR], ids=str)
def test_the_shipped_positions_are_rightly_solved(board):
    table = standard_positions(board)
    assert table.groupby("line").size().tolist() == [240, *[40] * 6]
    fullest = np.argsort(np.bitwise_count(table["black"] | table["white"]))
    check_against_the_solver(table.iloc[fullest].groupby("line").tail(3).astype(object), board)


@pytest.mark.slow
def test_the_command_makes_the_shipped_positions():
    made = standard.make_positions(FOUR_IN_A_ROW)
    pd.testing.assert_frame_equal(made, standard_positions(FOUR_IN_A_ROW))


def test_another_boards_positions_are_made_once(monkeypatch, tmp_path):
    board, make = Board.parse("3x3-k3"), standard.make_positions
    monkeypatch.setattr(standard, "user_cache_path", tmp_path.joinpath)
    monkeypatch.setattr(standard, "make_positions", lambda board: make(board, 100))
    made = standard_positions.__wrapped__(board)
    assert set(made["line"]) == {0, 1, 2, 3}
    check_against_the_solver(made.astype(object), board)
    monkeypatch.delattr(standard, "make_positions")
    pd.testing.assert_frame_equal(standard_positions.__wrapped__(board), made)


def test_a_board_on_which_no_move_matters_has_no_measures(monkeypatch):
    board = Board.parse("4x1")
    monkeypatch.setattr("plyfit.measures.play.standard_positions", lambda _: made)
    made = standard.make_positions(board, 20)
    assert not PlayMeasure.all_of(get_model("main", board))


def test_foresight_is_0_for_guessing_and_6_for_perfect_play():
    foresight = PlayMeasure.all_of(MAIN)["foresight"]
    blind = dict.fromkeys(MAIN.names, 0) | {"stopping_prob": 1, "pruning_threshold": 1e-6}
    assert foresight.by_engine(blind | {"passive_scale": 1}, 40, 0) == pytest.approx(0, abs=0.1)
    assert foresight.weights.mean() - foresight.guessed == pytest.approx(6)


def test_foresight_follows_search_and_only_the_best_move_rate_follows_lapses():
    changes = [{}, {"stopping_prob": 0.5}, {"lapse_rate": 0.5}]
    people = pd.DataFrame(MAIN.start | {"stopping_prob": 0.01} | each for each in changes)
    found = {}
    for name, measure in PlayMeasure.all_of(MAIN).items():
        found[name] = [measure.by_engine(each, 10, 0) for each in people.to_dict("records")]
        slack = {"foresight": 0.3, "best_move_rate": 0.03}[name]
        assert measure.by_network(people.to_dict("list")) == pytest.approx(found[name], abs=slack)
    usual, brief, careless = found["foresight"]
    assert usual == careless > brief + 0.4
    assert found["best_move_rate"][2] < 0.7 * found["best_move_rate"][0]


def test_a_formula_on_a_persons_own_predictor_is_taken_at_their_mean():
    effects = read_formula("feature_drop + lapse_rate ~ load", {p.name: p for p in MAIN.parameters})
    model = MAIN.with_effects([each for own in effects.values() for each in own])
    values = model.start | {"stopping_prob": 0.1} | {each.name: 0.5 for each in model.effects}
    plain = {name: values[name] for name in MAIN.names}
    for own, usual in zip(*(PlayMeasure.all_of(m).values() for m in (model, MAIN)), strict=True):
        assert own.by_engine(values, 1, 0) == usual.by_engine(plain, 1, 0)
        at = [{name: [value] for name, value in each.items()} for each in (values, plain)]
        assert own.by_network(at[0]) == pytest.approx(usual.by_network(at[1]), abs=1e-4)


def test_a_study_can_be_planned_for_foresight():
    prior = FitSettings().space(MAIN).prior
    points = np.outer([-1, 1], np.linalg.inv(prior.mixing)[prior.index("stopping_prob")])
    long, brief = measuring("foresight", MAIN, prior)(points)
    assert long > brief + 0.3
