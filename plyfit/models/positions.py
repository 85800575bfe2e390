"""A batch of positions, in the form that policies take."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from plyfit.errors import PlyfitError
from plyfit.games.board import Board

CENTRED = "centred "
"""Starts the name of a column that holds a predictor, less the person's mean of it."""

LAST_MOVE, OWN_LAST_MOVE = "last move", "own last move"
"""The columns with the squares of the opponent's last move and of the mover's; -1 for none."""
HABITS = tuple(f"habit {number}" for number in range(1, 17))
"""Those with the squares that the mover last chose when they held these stones; -1 for none."""
TIME_BIN, TIME_EDGES = "time bin", ("time edge 1", "time edge 2", "time edge 3")
"""Those that hold a response time, as plyfit.data.times makes them."""
UNCENTRED = (LAST_MOVE, OWN_LAST_MOVE, *HABITS, TIME_BIN, *TIME_EDGES)
"""The readers give no column a name with a space, so these are never a lab's own."""


@dataclass(frozen=True, eq=False)
class Positions:
    """Bitboards of unfinished positions. Black is to move where both have as many stones."""

    black: NDArray[np.uint64]
    white: NDArray[np.uint64]
    occurrence: NDArray[np.uint64]
    """How often the same position came earlier. Repeats get random draws of their own."""
    _checked_on: set[Board] = field(default_factory=set, repr=False)
    predictors: Mapping[str, NDArray[np.float64]] | None = None
    """What a model knows of each move besides its board. None if the positions are no one's."""

    @classmethod
    def from_bitboards(cls, black: ArrayLike, white: ArrayLike) -> "Positions":
        blacks, whites = (np.array(side, dtype=np.uint64, ndmin=1) for side in (black, white))
        order = np.lexsort((whites, blacks))
        is_new = np.ones(len(order), dtype=bool)
        is_new[1:] = (np.diff(blacks[order]) != 0) | (np.diff(whites[order]) != 0)
        rank = np.arange(len(order))
        occurrence = np.empty_like(blacks)
        occurrence[order] = rank - np.maximum.accumulate(rank * is_new)
        return cls(blacks, whites, occurrence)

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Positions":
        """The positions in a table's `black` and `white` columns, with its predictors."""
        positions = cls.from_bitboards(table["black"], table["white"])
        predictors = {
            name.removeprefix(CENTRED): table[name].to_numpy(float)
            for name in map(str, table.columns)
            if name.startswith(CENTRED) or name in UNCENTRED
        }
        is_played = "participant" in table and "square" in table
        return replace(positions, predictors=predictors) if predictors or is_played else positions

    def __len__(self) -> int:
        return len(self.black)

    def __getitem__(self, rows: slice | NDArray[np.integer] | NDArray[np.bool_]) -> "Positions":
        """Some of the rows. They draw the same random numbers as they do in the whole batch."""
        return Positions(
            self.black[rows],
            self.white[rows],
            self.occurrence[rows],
            set(self._checked_on),
            self.predictors and {name: each[rows] for name, each in self.predictors.items()},
        )

    def predictor(self, name: str) -> NDArray[np.float64] | None:
        """One of `predictors`. A person's moves must have it, or a fit would silently ignore it."""
        if self.predictors is not None and name not in self.predictors:
            raise PlyfitError(
                f"the model needs each move's {name}: pass the moves through "
                "plyfit.data.with_predictors(moves, model) first"
            )
        return None if self.predictors is None else self.predictors[name]

    def remembered(self, name: str) -> NDArray[np.int64]:
        """The squares in a column of earlier moves: all -1 if the positions are no one's."""
        squares = self.predictor(name)
        return np.full(len(self), -1) if squares is None else squares.astype(np.int64)

    def by_turn(self) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
        """The stones of the player to move, and the other's."""
        black_moves = np.bitwise_count(self.black) == np.bitwise_count(self.white)
        return np.where(black_moves, self.black, self.white), np.where(
            black_moves, self.white, self.black
        )

    def legal_bitboards(self, board: Board) -> NDArray[np.uint64]:
        """The squares where a stone can go, as a bitboard for each position."""
        occupied = self.black | self.white
        return (np.uint64(board.floor) | occupied >> np.uint64(board.columns)) & ~occupied

    def legal_moves(self, board: Board) -> NDArray[np.bool_]:
        """Whether a stone can go on each square: positions × squares."""
        squares = np.arange(board.squares, dtype=np.uint64)
        return (self.legal_bitboards(board)[:, None] >> squares & 1).astype(bool)

    def check(self, board: Board) -> None:
        """Raise an error that names the first position from which play cannot go on."""
        if board in self._checked_on:
            return
        occupied, legal = self.black | self.white, self.legal_bitboards(board)
        lead = np.bitwise_count(self.black) - np.bitwise_count(self.white)
        supported = np.uint64(board.floor) | occupied >> np.uint64(board.columns)
        bad = (
            (self.black & self.white != 0)
            | (occupied & ~supported != 0)
            | (lead > 1)
            | (legal == 0)
        )
        bad |= occupied > np.uint64(board.full)
        for line in np.array(board.lines, np.uint64):
            bad |= (self.black & line == line) | (self.white & line == line)
        for row in np.flatnonzero(bad):
            try:
                board.check_position(int(self.black[row]), int(self.white[row]))
            except PlyfitError as error:
                raise PlyfitError(f"position {row + 1}: {error}") from None
        self._checked_on.add(board)
