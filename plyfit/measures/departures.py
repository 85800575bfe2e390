"""Where a model fails: kinds of move that people play more or less often than it expects.

Each kind of move is tested in each kind of position, over people. The kinds overlap, so they are
ranked one at a time: the model is given a bias for the worst one, and the rest are tested again.
"""

import numpy as np
import pandas as pd

from plyfit.data.predictors import last_moves
from plyfit.games.board import Board
from plyfit.measures.move_kinds import Marks, kinds_of
from plyfit.measures.predictions import probabilities
from plyfit.models import Positions
from plyfit.models.policy import Floats
from plyfit.results.comparisons import DEPARTURES
from plyfit.stats.effects import person_numbers
from plyfit.stats.numbers import adjusted
from plyfit.stats.regression import Ints

FEWEST_PEOPLE, MOST_RANKED, EXAMPLES = 5, 4, 3
LEAST_GAIN = 0.005
"""In nats per move. Less is within what imperfect fits leave, and not worth a parameter."""
_ALPHA = 0.05
_FLOOR = 0.002
"""The share of random moves mixed in for a gain, since no simulation may have played a move."""


def find_departures(predictions: pd.DataFrame, board: Board) -> pd.DataFrame:
    """A row for each kind of `position` and `move` in one model's `predict_moves`.

    `observed` and `expected` are shares of the `moves` that offered both such a move and another.
    The clear departures have a `rank`, and the `gain` in loss per move that a bias would bring.
    """
    if predictions.empty:
        return pd.DataFrame(columns=DEPARTURES)
    situations, squares = kinds_of(predictions, board)
    legal = Positions.of(predictions).legal_moves(board)
    person, played = person_numbers(predictions), predictions["square"].to_numpy()
    chosen = {name: each[np.arange(len(played)), played] for name, each in squares.items()}
    offered = {
        name: each.any(axis=1) & (legal & ~each).any(axis=1) for name, each in squares.items()
    }
    cases = {
        (position, move): rows
        for position, situation in situations.items()
        for move in squares
        if len(rows := np.flatnonzero(situation & offered[move]))
    }
    if not cases:
        return pd.DataFrame(columns=DEPARTURES)

    def tested(shares: Floats) -> tuple[pd.DataFrame, dict[str, Floats]]:
        expected = {name: np.einsum("ms,ms->m", shares, each) for name, each in squares.items()}
        table = pd.DataFrame(
            [
                _test(chosen[k][rows], expected[k][rows], person[rows])
                for (_, k), rows in cases.items()
            ],
            pd.MultiIndex.from_tuples(cases, names=["position", "move"]),
        )
        return table.assign(p_adjusted=adjusted(table["p"], "holm")), expected

    shares = probabilities(predictions, board)
    table = tested(shares)[0].assign(rank=np.nan, gain=np.nan)
    shares = (1 - _FLOOR) * shares + _FLOOR * legal / legal.sum(axis=1, keepdims=True)
    for rank in range(1, MOST_RANKED + 1):
        if not (is_open := (table["p_adjusted"] < _ALPHA) & table["rank"].isna()).any():
            break
        left, expected = tested(shares)
        is_open &= (left["p_adjusted"] < _ALPHA) & (left["difference"] * table["difference"] > 0)
        biases = {
            case: _best_bias(chosen[case[1]][cases[case]], expected[case[1]][cases[case]])
            for case in table.index[is_open]
        }
        worst = max(biases, key=lambda case: biases[case][1], default=None)
        if worst is None or (gain := biases[worst][1] / len(played)) < LEAST_GAIN:
            break
        table.loc[worst, ["rank", "gain"]] = rank, gain
        rows = cases[worst]
        shares[rows] *= np.exp(biases[worst][0] * squares[worst[1]][rows])
        shares /= shares.sum(axis=1, keepdims=True)
    table = table.reset_index().assign(model=predictions["model"].iloc[0])
    return table.sort_values(["rank", "p"], ignore_index=True)[DEPARTURES]


def _test(chosen: Marks, expected: Floats, person: Ints) -> dict[str, float]:
    """People are the unit, but their spread is never taken as less than chance would give."""
    from scipy.special import stdtr, stdtrit

    moves = np.bincount(person)
    people, difference = np.count_nonzero(moves), chosen.mean() - expected.mean()
    row = {"people": people, "moves": len(chosen), "difference": difference}
    row |= {"observed": chosen.mean(), "expected": expected.mean()}
    if people < FEWEST_PEOPLE:
        return row | dict.fromkeys(("low", "high", "p"), np.nan)
    residuals = np.bincount(person, chosen - expected) - moves * difference
    variance = max(residuals @ residuals * people / (people - 1), expected @ (1 - expected), 1)
    se = np.sqrt(variance) / len(chosen)
    margin, p = stdtrit(people - 1, 0.975) * se, 2 * stdtr(people - 1, -abs(difference) / se)
    return row | {"low": difference - margin, "high": difference + margin, "p": p}


def _best_bias(chosen: Marks, expected: Floats) -> tuple[float, float]:
    """The log odds to add to a kind of move, and the log-likelihood that this gains."""
    from scipy.optimize import minimize_scalar

    def loss(bias: float) -> float:
        return np.log1p(expected * np.expm1(bias)).sum() - bias * chosen.sum()

    best = minimize_scalar(loss, bounds=(-8, 8), options={"xatol": 1e-3})
    return best.x, -best.fun


def departure_examples(
    departures: pd.DataFrame, predictions: pd.DataFrame, board: Board
) -> pd.DataFrame:
    """For each ranked departure, the rows of `predictions` that show it best, of different people.

    They gain its `rank`, and as bitboards the squares of its `kind` and the opponent's `last` move.
    """
    situations, squares = kinds_of(predictions, board)
    shares, moves = probabilities(predictions, board), np.arange(len(predictions))
    bits = np.uint64(1) << np.arange(board.squares, dtype=np.uint64)
    table = predictions.assign(last=last_moves(predictions)[1], person=person_numbers(predictions))
    found = []
    for each in departures.dropna(subset="rank").itertuples():
        kind = squares[each.move]
        surplus = kind[moves, predictions["square"]] - (shares * kind).sum(axis=1)
        rows = table.assign(rank=each.rank, kind=kind @ bits, surplus=surplus * each.difference)
        rows = rows[situations[each.position] & (rows["surplus"] > 0)]
        rows = rows.sort_values("surplus", ascending=False, kind="stable")
        found.append(rows.drop_duplicates("person").drop_duplicates(["black", "white"])[:EXAMPLES])
    return pd.concat(found, ignore_index=True)
