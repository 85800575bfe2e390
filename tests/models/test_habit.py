"""Moves that are repeated from earlier games."""

import numpy as np
import pandas as pd
import pytest

from plyfit.data import with_predictors
from plyfit.data.populations import as_populations
from plyfit.data.predictors import report_gaps
from plyfit.fitting import FitSettings, move_likelihood, score_moves
from plyfit.measures.regressors import given_move
from plyfit.models import Positions, get_model
from plyfit.models.declaration import Declaration
from plyfit.models.positions import HABITS

MODEL = Declaration(parameters={"habit_rate": None}).build("mine", get_model("no_tree"))
GAMES = [(0, 13, 1, 22), (0, 14, 2, 22), (8, 0, 9, 30), (5, 6, 7, 20)]


def moves_of(games, who="ab"):
    """The two people swap colours after every second game."""
    return pd.DataFrame(
        {
            "experiment": "",
            "participant": who[(turn + number // 2) % 2],
            "condition": "",
            "fold": 1,
            "game": number + 1,
            "black": sum(1 << square for square in played[:turn:2]),
            "white": sum(1 << square for square in played[1:turn:2]),
            "square": square,
        }
        for number, played in enumerate(games)
        for turn, square in enumerate(played)
    )


def remembered(moves):
    found = with_predictors(moves, MODEL).sort_index()[list(HABITS)].to_numpy().tolist()
    return [[square for square in row if square >= 0] for row in found]


def test_a_person_remembers_their_own_earlier_moves_that_are_still_free():
    # A game's last move shows on no board, so only first moves are remembered here.
    expected = [[], [], [], [], [0], [13], [], [], [14, 13], [0, 0], [], [], [8, 14, 13], [0] * 3]
    assert remembered(moves_of(GAMES))[:14] == expected
    blocked = moves_of([(0, 13, 1, 22), (13, 14, 2, 22)])
    assert remembered(blocked)[5] == []


def test_later_moves_need_the_same_stones():
    games = [(0, 13, 1, 22, 30), (0, 14, 2, 22, 30)]
    found = remembered(moves_of(games))
    assert found[7] == [1]
    assert found[8] == []


def test_habits_come_from_earlier_games_alone_in_any_order_of_rows():
    moves = moves_of(GAMES)
    expected = remembered(moves)
    assert remembered(moves.assign(square=35).sample(frac=1, random_state=1)) == expected
    assert remembered(moves[:8]) == expected[:8]
    assert remembered(moves.drop(columns="game")) == expected


def test_no_one_in_a_population_has_another_s_habits():
    moves = pd.concat([moves_of(GAMES[:1], who) for who in ("ab", "cd")], ignore_index=True)
    assert not any(remembered(as_populations(moves)))


def test_games_in_an_unknown_order_are_named(caplog):
    moves = moves_of(GAMES).drop(columns="game")[::-1]
    report_gaps(with_predictors(moves, MODEL))
    assert "order of games is unknown for participant 'a', 'b'" in caplog.text
    assert not any(remembered(moves))


def test_the_engine_repeats_each_remembered_move_by_its_share():
    position = Positions.of(with_predictors(moves_of(GAMES), MODEL))[12:13]
    values = MODEL.start | {"habit_rate": 0.8, "lapse_rate": 0, "center_weight": -10}
    played = MODEL.policy(values).simulate(position, 5000, 1)
    assert played.counts[0, [13, 14]] / 5000 == pytest.approx(0.8 / 6, abs=0.02)
    assert played.iterations[0] == pytest.approx(0.6, abs=0.02)


def test_a_move_of_habit_has_no_search_behind_it():
    position = Positions.of(with_predictors(moves_of(GAMES), MODEL))[4:5]
    values = MODEL.start | {"habit_rate": 0.5, "lapse_rate": 0.36, "center_weight": 10}
    found = given_move(MODEL.policy(values), position, 0, 50, 1)
    assert found["iterations_given_move"] == 0
    assert found["lapse_given_move"] == pytest.approx(0.01 / (0.01 + 0.64 * 0.5 / 4))


@pytest.mark.parametrize("formulas", [[], ["habit_rate ~ stones"]])
def test_the_shipped_likelihood_takes_habits_exactly(formulas):
    model = Declaration(formulas=formulas).build("mine", MODEL)
    moves = with_predictors(moves_of(GAMES[:2] * 3), model)
    values = model.start | {"habit_rate": 0.7, "lapse_rate": 0.1}
    values |= {each.name: 0.05 for each in model.effects}
    learnt, likelihood = FitSettings().recipe(model).likelihood(), move_likelihood(moves, model)
    assert FitSettings().recipe(model).shipped

    found, has_habit = np.exp(likelihood.log_probabilities(values)[0]), likelihood.repeated > 0
    engine = score_moves(moves[has_habit], model, values, repeats=3000)["nll"]
    assert found[has_habit] == pytest.approx(np.exp(-engine), abs=0.03)
    positions = Positions.of(moves)
    predicted = learnt.predict(positions, model, values)
    assert found == pytest.approx(predicted[np.arange(len(moves)), moves["square"]], rel=0.02)
    legal_first = np.argsort(~positions.legal_moves(model.board), kind="stable")
    expected = np.take_along_axis(predicted, legal_first, axis=1)
    assert likelihood.square_probabilities(values)[..., 0] == pytest.approx(expected, abs=0.005)
