"""Habit: a person who has held the same stones before may repeat a move, without searching."""

import numpy as np

from plyfit.games.board import Board
from plyfit.models.policy import Floats
from plyfit.models.positions import HABITS, Positions

HABIT_RATE = "habit_rate"
_HALF_FORMED = 3
"""So many earlier moves give a habit half its strength, in the paper's learning experiment."""


def habit_shares(positions: Positions, board: Board) -> Floats:
    """Each square's chance of being repeated, over `habit_rate`: positions × squares.

    The n moves that are remembered and legal each get 1 / (n + 3), so a habit grows with use.
    """
    counts = np.zeros((len(positions), board.squares + 1))
    for column in HABITS:
        counts[np.arange(len(positions)), positions.remembered(column)] += 1
    counts = counts[:, :-1] * positions.legal_moves(board)
    return counts / (counts.sum(axis=1, keepdims=True) + _HALF_FORMED)
