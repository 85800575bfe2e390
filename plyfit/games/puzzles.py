"""Puzzles: positions in which exactly one move wins."""

import logging
from collections.abc import Callable, Iterator
from random import Random
from typing import Annotated, Any

import pandas as pd
from pydantic import Field, PositiveInt

from plyfit.errors import PlyfitError
from plyfit.games.board import Board, BoardState
from plyfit.games.game import OVER
from plyfit.games.solving import Solver, plies_to_win
from plyfit.seeds import derive_seed
from plyfit.settings import OneOrMore, Settings

logger = logging.getLogger(__name__)

PATIENCE = 2000
"""The search ends after this many games in a row without a new puzzle."""
OVERSIGHT = 0.1
"""How often a game leaves a threat unblocked. Without that there would be no wins in one."""


class PuzzleSettings(Settings):
    """The target `puzzles`: positions in which exactly one move wins."""

    depths: Annotated[
        tuple[PositiveInt, ...],
        OneOrMore,
    ] = Field(default=(2, 3, 4, 5), min_length=1)
    """How many moves the winner needs against the best defence, the last one included."""
    count: int = Field(default=10, ge=1)
    """Puzzles of each depth."""
    max_nodes: int = Field(default=200_000, ge=1)
    """Pass over a position that this many nodes don't settle."""


def generate_puzzles(
    board: Board,
    settings: PuzzleSettings,
    seed: int,
    progress: Callable[[float, float], None] | None = None,
) -> pd.DataFrame:
    """Puzzles from random games, at most one a game: `depth`, `black`, `white`, winning `square`.

    `position` is the position as commands take it. With gravity, `column` is the winning one, from
    1. If a depth is too rare on the board, a notice says so and there are fewer puzzles of it.
    """
    if (deepest := max(settings.depths)) > (board.squares + 1) // 2:
        raise PlyfitError(f"no puzzle on {board} has depth {deepest}: no one gets that many moves")
    solver = Solver(board, table_mb=32, max_nodes=settings.max_nodes)
    rng = Random(derive_seed(seed, "puzzles"))
    missing = dict.fromkeys(settings.depths, settings.count)
    puzzles: dict[tuple[int, int], dict[str, Any]] = {}
    total, idle_games = sum(missing.values()), 0
    while len(puzzles) < total and idle_games < PATIENCE:
        idle_games += 1
        for state, played in reversed(list(_random_game(board, rng))):
            black, white = state.black, state.white
            score = solver.score(black, white)
            if score is None:
                break  # earlier positions are harder still
            depth = (plies_to_win(board, len(played), score) + 1) // 2
            if score <= 0 or not missing.get(depth) or (black, white) in puzzles:
                continue
            square = _only_win(solver, black, white)
            if square is None or (depth > 1 and square in state.threats(1 - state.to_move)):
                continue  # a forced block is no puzzle
            puzzles[black, white] = _describe(board, depth, black, white, square, played)
            missing[depth] -= 1
            idle_games = 0
            break
        if progress:
            progress(len(puzzles), total)
    for depth, count in missing.items():
        if count:
            found = f"{settings.count - count} of {settings.count}"
            logger.warning("found only %s puzzles of depth %d on %s", found, depth, board)
    table = pd.DataFrame(
        sorted(puzzles.values(), key=lambda puzzle: puzzle["depth"]),
        columns=list(_describe(board, 0, 0, 0, 0, ())),
        dtype=object,
    )
    return table.astype({"black": "uint64", "white": "uint64"}).infer_objects()


def _random_game(board: Board, rng: Random) -> Iterator[tuple[BoardState, tuple[int, ...]]]:
    """The position and the squares played, at each turn after the first fifth of a game."""
    state = board.start()
    played: tuple[int, ...] = ()
    while state.to_move != OVER:
        if 5 * len(played) >= board.squares:
            yield state, played
        blocks = list(state.threats(1 - state.to_move)) if rng.random() > OVERSIGHT else []
        square = rng.choice(blocks or state.actions())
        state, played = state.after(square), (*played, square)


def _only_win(solver: Solver, black: int, white: int) -> int | None:
    results = solver.move_results(black, white)
    may_win = [square for square, result in results.items() if result in (1, None)]
    return may_win[0] if len(may_win) == 1 else None


def _describe(
    board: Board, depth: int, black: int, white: int, square: int, played: tuple[int, ...]
) -> dict[str, Any]:
    puzzle = {"depth": depth, "black": black, "white": white, "square": square}
    if not board.gravity:
        return {**puzzle, "position": f"{black} {white}"}
    columns = [str(each % board.columns + 1) for each in played]
    position = ("," if board.columns > 9 else "").join(columns)
    return {**puzzle, "position": position, "column": square % board.columns + 1}
