"""Where a model fails, for people who are the model but for one habit."""

import numpy as np
import pandas as pd
import pytest

from plyfit.analysis import predict_moves, simulated_positions
from plyfit.data.predictors import last_moves
from plyfit.figures.boards import plot_departures
from plyfit.games.board import FOUR_IN_A_ROW, squares_of
from plyfit.measures.departures import departure_examples, find_departures
from plyfit.measures.move_kinds import kinds_of
from plyfit.measures.predictions import probabilities
from plyfit.models import get_model
from plyfit.report import question_tables
from plyfit.report.question_tables import departures_verdict
from plyfit.report.questions import of_departures

UNIT = {"experiment": "", "participant": "p", "condition": ""}


def bits(*squares):
    return sum(1 << square for square in squares)


@pytest.fixture(scope="module")
def expected():
    """The model's predictions for 12 people, who share some positions."""
    model = get_model("main")
    moves = simulated_positions(FOUR_IN_A_ROW, 12).assign(**UNIT, fold=1, square=0, response_time=1)
    fits = pd.DataFrame([UNIT | {"fold": 1} | model.start | {"stopping_prob": 0.2}])
    one = predict_moves(moves, fits, model, samples=100, early_stop=0)
    return pd.concat([one.assign(participant=f"p{n}") for n in range(12)], ignore_index=True)


def playing(predictions, weights, seed):
    shares = probabilities(predictions, FOUR_IN_A_ROW) * weights
    lots = np.random.default_rng(seed).exponential(size=shares.shape)
    return predictions.assign(square=(shares / lots).argmax(axis=1))


def test_kinds_of_one_position():
    # Black has 9, 10 and 11, and White, who is to move, has just seen the last of them.
    rows = {"black": [bits(9, 10), bits(9, 10, 11)], "white": [bits(0), bits(0, 35)]}
    moves = pd.DataFrame(rows, dtype=np.uint64).assign(**UNIT, square=[35, 12])
    assert [each.tolist() for each in last_moves(moves)] == [[0, bits(35)], [0, bits(11)]]
    assert not last_moves(moves.assign(participant=["p", "q"]))[1].any()
    in_turn = moves.iloc[[0, 0, 1]].assign(participant=["p", "q", "p"])
    assert last_moves(in_turn)[1].tolist() == [0, 0, bits(11)]
    first_reply = moves[:1].assign(black=np.uint64(bits(9)), white=np.uint64(0))
    assert last_moves(first_reply)[1].tolist() == [bits(9)]
    assert not last_moves(moves[::-1])[1].any()
    situations, squares = kinds_of(moves, FOUR_IN_A_ROW)
    marked = {name: np.flatnonzero(each[1]).tolist() for name, each in squares.items()}
    assert (marked["block a threat"], marked["win at once"]) == ([12], [])
    assert marked["play next to the opponent's last move"] == [1, 2, 3, 12, 19, 20, 21]
    assert marked["play next to their own last move"] == [25, 26, 34]
    assert situations["when they must block"].tolist() == [False, True]
    assert np.flatnonzero(squares["block early along a row"][0]).tolist() == [11, 12]


def test_quiet_on_people_who_are_the_model(expected):
    for seed in range(4):
        found = find_departures(playing(expected, 1, seed), FOUR_IN_A_ROW)
        assert departures_verdict(found).startswith("no clear departure")


def test_finds_a_planted_habit_and_only_that(expected):
    left = np.arange(36) % 9 < 4
    second = (np.bitwise_count(expected["black"] | expected["white"]) % 2).to_numpy(bool)
    people = playing(expected, 1 + 4 * left * second[:, None], 0)
    found = find_departures(people, FOUR_IN_A_ROW)
    (sentence,) = of_departures(found, "main")
    assert sentence.startswith("People play left of the middle more often, as the second player")

    assert question_tables.departures(found).rows[0][1] == sentence.partition(":")[0]

    examples = departure_examples(found, people, FOUR_IN_A_ROW)
    assert examples["participant"].nunique() == 3
    for row in examples.itertuples():
        assert left[row.square]
        assert row.square in squares_of(row.kind)
    assert len(plot_departures({1: sentence}, examples, FOUR_IN_A_ROW).axes) == 3

    few = find_departures(people[people["participant"] < "p2"], FOUR_IN_A_ROW)
    assert departures_verdict(few) == "not tested, which takes 5 participants"
