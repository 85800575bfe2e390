"""Attention to the last two moves. A move near them looks better, however far it is searched, and
the features that they are part of are overlooked less often."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from plyfit.formula import Variable
from plyfit.games.board import Board, squares_of
from plyfit.models.policy import Floats
from plyfit.models.positions import LAST_MOVE, OWN_LAST_MOVE, Positions

FOCUS = "last_move_focus"
_BONUSES = {"near_last_move": LAST_MOVE, "in_line_with_own_move": OWN_LAST_MOVE}
"""Each parameter that adds to a move's gain, and the column that it needs."""


def attended(names: Collection[str]) -> list[Variable]:
    """The predictors that these parameters need."""
    return [Variable(each) for name, each in _BONUSES.items() if name in names or FOCUS in names]


def attention(values: Mapping[str, Any], positions: Positions, board: Board) -> dict[str, Any]:
    """The engine's fields for each position. Without their games, these change nothing."""
    fields: dict[str, Any] = {}
    last = {each.column: positions.remembered(each.column) for each in attended(values)}
    if bonuses := [
        np.reshape(values[name], (-1, 1)) * pulls(board)[column][last[column]]
        for name, column in _BONUSES.items()
        if name in values
    ]:
        fields["root_bonus"] = sum(bonuses)
    if FOCUS in values:
        fields["focus"] = np.full(len(positions), np.sqrt(values[FOCUS]))
        fields["last_move"], fields["own_last_move"] = last[LAST_MOVE], last[OWN_LAST_MOVE]
    return fields


@lru_cache(maxsize=8)
def pulls(board: Board) -> dict[str, Floats]:
    """For a move on each square, its pull on each square. The last row is for no move."""
    down, across = np.divmod(np.arange(board.squares), board.columns)
    near, in_line = np.zeros((2, board.squares + 1, board.squares))
    near[:-1] = 1 / np.maximum(np.hypot(down[:, None] - down, across[:, None] - across), 1)
    for line in board.lines:
        squares = list(squares_of(line))
        in_line[np.ix_(squares, squares)] = 1
    return {LAST_MOVE: near, OWN_LAST_MOVE: in_line}
