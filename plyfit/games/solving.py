"""Exact values of positions and moves."""

import math
import time
from collections.abc import Iterable

from plyfit.engine.solver import MAX_TABLE_MB, NO_NODE_LIMIT, Budget, NativeSolver
from plyfit.errors import PlyfitError
from plyfit.games.board import Board, squares_of

__all__ = ["Solver"]

DEFAULT_TABLE_MB = 128


class Solver:
    """Finds the outcome of perfect play on a board, from any unfinished position.

    Values are for the side to move. A *result* is 1, 0 or -1, for a win, draw or loss. A *score*
    has the result's sign, and its size is 1 plus the turns that the winner has to spare: on 7x6, 22
    minus the winner's stones at the end.

    `max_nodes` and `max_seconds` limit each call. What is not settled by then is None, never a
    guess. The table of `table_mb` megabytes is kept between calls, so related positions are solved
    faster by one solver. With one thread and no time limit, the same calls search the same nodes.

    >>> from plyfit.games import CONNECT_FOUR
    >>> from plyfit.games.notation import parse_position
    >>> Solver(CONNECT_FOUR).score(*parse_position(CONNECT_FOUR, "4455"))
    18
    """

    def __init__(
        self,
        board: Board,
        *,
        table_mb: int = DEFAULT_TABLE_MB,
        threads: int = 1,
        max_nodes: int | None = None,
        max_seconds: float | None = None,
    ) -> None:
        if not 1 <= table_mb <= MAX_TABLE_MB:
            raise PlyfitError(f"the table takes 1 to {MAX_TABLE_MB} MB, not {table_mb}")
        limits = {"threads": threads, "max_nodes": max_nodes, "max_seconds": max_seconds}
        for name, limit in limits.items():
            if limit is not None and not 0 < limit < math.inf:
                raise PlyfitError(f"{name} must be a number above 0, not {limit}")
        self.board = board
        self._native = NativeSolver(board, table_mb, threads)
        self._max_nodes = min(int(max_nodes or NO_NODE_LIMIT), NO_NODE_LIMIT)
        self._max_seconds = max_seconds

    @property
    def nodes(self) -> int:
        """The positions searched in all calls so far."""
        return self._native.nodes

    def score(self, black: int, white: int) -> int | None:
        """The position's score."""
        return self._value(black, white, self.board.squares)

    def result(self, black: int, white: int) -> int | None:
        """The position's result, which takes less work than its score."""
        return self._value(black, white, 1)

    def move_scores(
        self, black: int, white: int, squares: Iterable[int] | None = None
    ) -> dict[int, int | None]:
        """The mover's score after each legal move, or each of `squares`, by square."""
        return self._move_values(black, white, squares, self.board.squares)

    def move_results(
        self, black: int, white: int, squares: Iterable[int] | None = None
    ) -> dict[int, int | None]:
        """The mover's result after each legal move, or each of `squares`, by square."""
        return self._move_values(black, white, squares, 1)

    def best_move(self, black: int, white: int, squares: Iterable[int] | None = None) -> int | None:
        """A move that wins soonest, else draws, else loses latest.

        It is the first such move among `squares`, if these are given; None if there is none.
        """
        mover, other = self._sides(black, white)
        moves = self._moves(mover | other, squares)
        budget = self._budget()
        score = self._native.solve(mover, other, -self.board.squares, self.board.squares, budget)
        if score is None:
            return None
        for square in moves:
            value = self._after(mover, other, square, score - 1, score, budget)
            if value != score - 1:
                return None if value is None else square
        return None

    def _value(self, black: int, white: int, limit: int) -> int | None:
        return self._native.solve(*self._sides(black, white), -limit, limit, self._budget())

    def _move_values(
        self, black: int, white: int, squares: Iterable[int] | None, limit: int
    ) -> dict[int, int | None]:
        mover, other = self._sides(black, white)
        budget = self._budget()
        return {
            square: self._after(mover, other, square, -limit, limit, budget)
            for square in self._moves(mover | other, squares)
        }

    def _after(
        self, mover: int, other: int, square: int, lower: int, upper: int, budget: Budget
    ) -> int | None:
        """The mover's score after a move, clipped to the bounds."""
        empty = self.board.squares - (mover | other).bit_count()
        mover |= 1 << square
        won = self.board.winning_line(mover)
        if won or empty == 1:
            return max(lower, min((empty + 1) // 2 if won else 0, upper))
        reply = self._native.solve(other, mover, -upper, -lower, budget)
        return None if reply is None else -reply

    def _sides(self, black: int, white: int) -> tuple[int, int]:
        """The stones of the side to move, and the other side's."""
        black, white = int(black), int(white)  # they may be NumPy's integers
        self.board.check_position(black, white)
        return (black, white) if black.bit_count() == white.bit_count() else (white, black)

    def _moves(self, occupied: int, squares: Iterable[int] | None) -> list[int]:
        legal = list(squares_of(self.board.legal_moves(occupied)))
        moves = legal if squares is None else [int(square) for square in squares]
        if illegal := set(moves).difference(legal):
            raise PlyfitError(f"square {min(illegal)} is not a legal move")
        return moves

    def _budget(self) -> Budget:
        return Budget(self._max_nodes, time.monotonic() + (self._max_seconds or math.inf))


def plies_to_win(board: Board, stones: int, score: int) -> int:
    """How many moves of both sides a decided game lasts from a position with this many `stones`."""
    empty = board.squares - stones
    return 2 * ((empty + 1) // 2 - score) + 1 if score > 0 else 2 * (empty // 2 + score + 1)
