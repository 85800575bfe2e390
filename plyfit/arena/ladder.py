"""The computer opponents of the browser task, and their measured strength.

Studies compare through these ratings, so a level must never change: other players need other names.
"""

from dataclasses import replace

import numpy as np

from plyfit.data import COMPUTER
from plyfit.games.board import FOUR_IN_A_ROW, Board
from plyfit.models import SearchPolicy, get_model
from plyfit.models.builtin import UNTIED_GROUPS
from plyfit.models.catalogue import on_board
from plyfit.models.search import TreeSearch

LEVELS = range(1, 26)
BANDS = [LEVELS[first : first + 5] for first in range(0, len(LEVELS), 5)]
NAME = f"{COMPUTER}ladder "

TYPICAL_ELO = 1500
"""The rating of the model `main` at its typical values, which places the scale."""

# From `python benchmarks/ladder.py elo`.
_MEASURED = (
    860, 904, 940, 1007, 1057,
    1108, 1190, 1224, 1273, 1329,
    1349, 1415, 1455, 1471, 1519,
    1558, 1597, 1640, 1657, 1701,
    1747, 1799, 1816, 1853, 1877,
)  # fmt: skip
ELO = dict(zip(LEVELS, _MEASURED, strict=True))
ANCHORS = {f"{NAME}{level}": float(elo) for level, elo in ELO.items()}

# Levels between these are interpolated. Weak ones still search: with few iterations, more of them
# can make play worse.
_KNOTS = (
    # level, iterations, feature_drop, lapse_rate
    (1, 30, 0.80, 0.62),
    (4, 30, 0.68, 0.42),
    (7, 30, 0.55, 0.25),
    (10, 35, 0.42, 0.14),
    (13, 45, 0.32, 0.08),
    (16, 70, 0.21, 0.035),
    (19, 130, 0.13, 0.012),
    (21, 250, 0.07, 0.004),
    (23, 700, 0.025, 0),
    (24, 1400, 0.01, 0),
    (25, 4000, 0, 0),
)


def level_policy(level: int, board: Board = FOUR_IN_A_ROW) -> SearchPolicy:
    """The model `optimal_weights` with a fixed budget, so that no move takes long."""
    levels, *columns = zip(*_KNOTS, strict=True)
    iterations, drop, lapse = (round(float(np.interp(level, levels, c)), 4) for c in columns)
    # A level never changes, so its lines stay four long on any board that has room for them.
    model = on_board(replace(get_model("optimal_weights"), board=board), board)
    values = {
        "pruning_threshold": 5,
        "weight_scale": 1,
        "stopping_prob": 1 / (int(iterations) + 0.5),
        "feature_drop": drop,
        "lapse_rate": lapse,
    }
    planner = TreeSearch(UNTIED_GROUPS, budget="fixed")
    return SearchPolicy(board, planner, {**model.fixed, **model.check(values)})


def level_name(level: int, board: Board) -> str:
    """A level as an `opponent`. It was rated on 9x4, so elsewhere it is just a number."""
    return f"{NAME if board == FOUR_IN_A_ROW else COMPUTER}{level}"
