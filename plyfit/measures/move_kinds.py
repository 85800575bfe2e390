"""Kinds of position and of move that a person can name, and so add to a model."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from plyfit.data.predictors import last_moves
from plyfit.games.board import Board
from plyfit.models import Positions

Marks = NDArray[np.bool_]
_DIRECTIONS = ("along a row", "along a column", "along a diagonal")


def kinds_of(moves: pd.DataFrame, board: Board) -> tuple[dict[str, Marks], dict[str, Marks]]:
    """Which rows are of each kind of position, and which legal squares of each kind of move."""

    def flags(bitboards: NDArray[np.uint64]) -> NDArray[np.float32]:
        squares = np.arange(board.squares, dtype=np.uint64)
        return (bitboards[:, None] >> squares & 1).astype(np.float32)

    positions = Positions.of(moves)
    own, other = map(flags, positions.by_turn())
    own_last, reply = map(flags, last_moves(moves))
    rows, columns = np.divmod(np.arange(board.squares), board.columns)
    adjacent = np.maximum(abs(rows - rows[:, None]), abs(columns - columns[:, None])) == 1
    lines = flags(np.array(board.lines, np.uint64))
    ours, theirs = own @ lines.T, other @ lines.T
    heights, widths = (
        np.array([np.ptp(each[line > 0]) for line in lines]) for each in (rows, columns)
    )
    directions = heights == 0, widths == 0, (heights > 0) & (widths > 0)

    def open_lines(count: Marks) -> NDArray[np.float32]:
        """For each square, how many of the marked lines go through it."""
        return count.astype(np.float32) @ lines

    threatening = (ours == board.k - 2) & (theirs == 0)
    menacing = (theirs == board.k - 2) & (ours == 0)
    from_the_middle = columns - (board.columns - 1) / 2
    squares = {
        "win at once": open_lines(ours == board.k - 1) > 0,
        "block a threat": open_lines(theirs == board.k - 1) > 0,
        "make a threat": open_lines(threatening) > 0,
        "block a line before it is a threat": open_lines(menacing) > 0,
        "play next to the opponent's last move": reply @ adjacent > 0,
        "play next to their own last move": own_last @ adjacent > 0,
        "play next to their own stones": own @ adjacent > 0,
        "play next to the opponent's stones": other @ adjacent > 0,
        "play away from all stones": (own + other) @ adjacent == 0,
        "play in the middle columns": abs(from_the_middle) <= board.columns / 6,
        "play in the outermost columns": columns % (board.columns - 1 or 1) == 0,
        "play in the top or bottom row": rows % (board.rows - 1 or 1) == 0,
        "play left of the middle": from_the_middle < 0,
        "play above the middle": rows < (board.rows - 1) / 2,
    }
    for name, along in zip(_DIRECTIONS, directions, strict=True):
        squares[f"make a threat {name}"] = open_lines(threatening & along) > 0
        squares[f"block early {name}"] = open_lines(menacing & along) > 0
    legal = positions.legal_moves(board)
    squares = {name: marked & legal for name, marked in squares.items()}

    stones = (own + other).sum(axis=1)
    early, late = round(board.squares / 6), round(board.squares / 2)
    can_win, must_block = (squares[name].any(axis=1) for name in ("win at once", "block a threat"))
    situations = {
        "in any position": stones >= 0,
        "with no threat on the board": ~can_win & ~must_block,
        "when they must block": must_block & ~can_win,
        "when both sides have a threat": must_block & can_win,
        f"with fewer than {early} stones on the board": stones < early,
        f"with {early} to {late - 1} stones on the board": (stones >= early) & (stones < late),
        f"with {late} or more stones on the board": stones >= late,
        "as the first player": stones % 2 == 0,
        "as the second player": stones % 2 == 1,
    }
    return situations, squares
