"""Attention to the last two moves."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from plyfit.data import with_predictors
from plyfit.data.predictors import report_gaps
from plyfit.errors import PlyfitError
from plyfit.games.board import Board
from plyfit.models import Positions, get_model
from plyfit.models.declaration import Declaration

PULLS = {"near_last_move": None, "in_line_with_own_move": None, "last_move_focus": None}
MODEL = Declaration(parameters=PULLS).build("mine", get_model("no_tree"))
PLAYED = [13, 0, 35, 4, 20, 8]


@pytest.fixture
def game():
    def stones(squares):
        return sum(1 << square for square in squares)

    return pd.DataFrame(
        {
            "participant": "ab"[turn % 2],
            "black": stones(PLAYED[:turn:2]),
            "white": stones(PLAYED[1:turn:2]),
            "square": square,
        }
        for turn, square in enumerate(PLAYED)
    )


def test_the_last_moves_come_from_the_boards_and_never_from_the_move_itself(game):
    found = with_predictors(game.assign(square=17), MODEL)
    assert found["last move"].tolist() == [-1, *PLAYED[:-1]]
    assert found["own last move"].tolist() == [-1, -1, *PLAYED[:-2]]


def test_shuffled_moves_need_their_games_numbers(game):
    assert (
        with_predictors(game.assign(game=1)[::-1], MODEL).sort_index()["last move"].iloc[-1] == 20
    )
    with pytest.raises(PlyfitError, match=r"4 of 6 positions.*do not follow from the one before"):
        with_predictors(game[::-1], MODEL)


@pytest.mark.parametrize(
    ("name", "favoured"),
    [
        ("near_last_move", {26, 34}),  # beside square 35
        ("in_line_with_own_move", {1, 2, 3, 9, 18, 27, 10, 20, 30}),  # from square 0
    ],
)
def test_strong_attention_confines_moves_to_its_squares(game, name, favoured):
    values = dict.fromkeys(MODEL.names, 0) | {name: 100, "last_move_focus": 1}
    position = Positions.of(with_predictors(game, MODEL))[3:4]
    assert set(np.flatnonzero(MODEL.policy(values).simulate(position, 300, 1).counts)) == favoured


def test_focus_changes_the_odds_of_overlooking_a_win():
    model = Declaration(parameters={"last_move_focus": None}).build("mine", get_model("no_pruning"))
    values = dict.fromkeys(model.names, 0) | {"stopping_prob": 1, "passive_scale": 1}
    values |= {"w_four": 100, "feature_drop": 0.5, "last_move_focus": 9}
    model = replace(model, fixed={"pruning_threshold": 0.001})
    # Black wins on square 3. Its last stone is in that line, or is not, or is unknown.
    same = Positions.from_bitboards([0b111 | 1 << 35] * 3, [0b11011 << 19] * 3)
    last = {"own last move": np.array([1, 35, -1.0]), "last move": np.array([19, 19, -1.0])}
    counts = model.policy(values).simulate(replace(same, predictors=last), 4000, 1).counts
    overlooked = np.array([0.25, 0.75, 0.5])
    assert counts[:, 3] / 4000 == pytest.approx(1 - overlooked * 27 / 28, abs=0.025)


@pytest.mark.parametrize(
    ("board", "templates"),
    [("3x3-k3", []), ("7x6-gravity", ["1000", "0100"]), ("6x4-k5", ["10000", "01000"])],
)
def test_a_single_stone_counts_on_lines_of_the_winning_length(board, templates):
    model = get_model("focus_and_habit", Board.parse(board))
    assert [each.cells for each in model.planner.groups[-1].patterns[:2]] == templates
    assert ("w_one" in model.names) == bool(templates)


def test_without_a_game_there_is_no_attention(game):
    positions, plain = Positions.of(game[["black", "white"]]), get_model("no_tree")
    found, expected = (
        each.policy(each.start).simulate(positions, 50, 1) for each in (MODEL, plain)
    )
    assert (found.counts == expected.counts).all()


def test_one_person_whose_moves_are_shuffled_is_named(game, caplog):
    others = [game.assign(participant=game["participant"] + str(n)) for n in range(9)]
    report_gaps(with_predictors(pd.concat([*others, game[::-2]]), MODEL))
    assert "often unknown for participant 'b'," in caplog.text
