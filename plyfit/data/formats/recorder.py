"""Collecting moves game by game, for the formats that record whole games."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from plyfit.data.context import Context, counted
from plyfit.data.legality import move_fault
from plyfit.data.schema import FIELDS, Columns

_MOVE = ("line", "black", "white", "square", "response_time", "colour")
_PACKED = struct.Struct("qQQqdq")  # A fifth of the memory that tuples would take.


@dataclass(slots=True)
class SeenGame:
    """One game as one participant saw it. What is learnt later applies to all its moves."""

    participant: str
    game: int
    opponent: str | None = None
    outcome: str | None = None
    practice: bool = False
    started: float = np.nan


class Recorder:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._games: list[SeenGame] = []
        self._moves = bytearray()
        self._faults: dict[int, str] = {}

    def new_game(self, participant: str) -> SeenGame:
        self._context.games[participant] += 1
        return SeenGame(participant, self._context.games[participant])

    def record(self, game: SeenGame, *move: float) -> None:
        """Take the values of `_MOVE`, with the time in milliseconds."""
        self._games.append(game)
        self._moves += _PACKED.pack(*move)

    def replay(
        self,
        sides: Mapping[int, SeenGame],
        line: int,
        squares: list[int],
        times: Sequence[float] = (),
    ) -> None:
        """Play a game out, and record the moves and the outcome of the seats in `sides`."""
        board = self._context.board
        lines = board.lines_through
        stones, winner = [0, 0], None
        for index, square in enumerate(squares):
            seat = index % 2
            open_squares = board.legal_moves(stones[0] | stones[1]) if winner is None else 0
            if not (0 <= square < board.squares and open_squares >> square & 1):
                cause = move_fault(board, stones[0], stones[1], square)
                if later := len(squares) - index - 1:
                    cause = f"{cause}; {counted(later, 'later move')} cannot be read"
                self._faults[len(self._games)] = f"at move {index + 1}, {cause}"
                self.record(sides.get(seat) or sides[1 - seat], line, *stones, 0, np.nan, seat)
                return
            if seat in sides:
                time = times[index // 2] if times else np.nan
                self.record(sides[seat], line, *stones, square, time, seat)
            stones[seat] = own = stones[seat] | 1 << square
            for each in lines[square]:
                if own & each == each:
                    winner = seat
        for seat, game in sides.items():
            if winner is not None or len(squares) == board.squares:
                game.outcome = {None: "draw", seat: "win"}.get(winner, "loss")

    def columns(self) -> Columns:
        moves = np.frombuffer(self._moves, [(name, FIELDS[name][0]) for name in _MOVE])
        return {
            **{name: [getattr(game, name) for game in self._games] for name in SeenGame.__slots__},
            **{name: moves[name] for name in _MOVE},
            "response_time": moves["response_time"] / 1000,
            "fault": list(map(self._faults.get, range(len(moves)))),
        }
