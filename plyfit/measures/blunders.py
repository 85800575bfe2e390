"""People's moves against exact values."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
from pydantic import Field

from plyfit.data import UNIT
from plyfit.games.board import Board
from plyfit.games.solving import Solver
from plyfit.settings import Settings

TABLE_MB = 32


class SolverSettings(Settings):
    """Exact values: blunder rates, and the exact option of heuristic quality."""

    blunders: bool = False
    """Add each person's blunder rate to the results. The target `blunders` makes it in any case."""
    max_nodes: int = Field(default=200_000, ge=1)
    """Leave a position unsolved after this many nodes. A million take about half a second."""
    give_up_after: int | None = Field(default=None, ge=1)
    """A person's moves are judged from the fullest board to the emptiest. After this many in a row
    that `max_nodes` do not settle, the rest are not tried. By default all are."""


def exact_values(positions: pd.DataFrame, board: Board, max_nodes: int) -> pd.DataFrame:
    """`positions` with a `value`: 1, 0 or -1 for the mover, NaN if `max_nodes` don't settle it."""
    solver = Solver(board, table_mb=TABLE_MB, max_nodes=max_nodes)
    rows = _rows(positions, "black", "white")
    values = {row: solver.result(*row) for row in _latest_first(rows)}
    return positions.assign(value=np.array([values[row] for row in rows], float))


def judge_moves(
    moves: pd.DataFrame,
    board: Board,
    max_nodes: int,
    *,
    threads: int = 1,
    give_up_after: int | None = None,
) -> pd.DataFrame:
    """`moves` with the mover's exact result (1, 0, -1) before each move and after it.

    The new columns are `result_before`, `result_after` and `blunder`, which is 1 if the move gave
    away a win or a draw and else 0. What `max_nodes` don't settle is NaN. A person's results depend
    neither on the others nor on `threads`. `give_up_after` is as in `SolverSettings`.
    """
    units = list(moves.groupby(UNIT, sort=False, observed=True).indices.values())
    results = np.full((len(moves), 2), np.nan)
    with ThreadPoolExecutor(threads) as pool:
        judged = pool.map(
            partial(_judge, board, max_nodes, give_up_after), (moves.iloc[rows] for rows in units)
        )
        for rows, found in zip(units, judged, strict=True):
            results[rows] = np.array(found, float)
    before, after = results.T
    return moves.assign(result_before=before, result_after=after, blunder=np.sign(before - after))


def blunder_rates(judged: pd.DataFrame) -> pd.DataFrame:
    """A row for each unit of what `judge_moves` returns.

    `solved_share` is the share of its `moves` that were judged. Of those, `blunder_rate` is the
    share that were blunders: `wins_given_away` and `draws_given_away` together.
    """
    blundered = judged["blunder"] == 1
    marked = judged.assign(
        solved=judged["blunder"].notna(),
        win=blundered & (judged["result_before"] == 1),
        draw=blundered & (judged["result_before"] == 0),
    )
    return marked.groupby(UNIT, sort=False, observed=True, as_index=False).agg(
        moves=("solved", "size"),
        solved_share=("solved", "mean"),
        blunder_rate=("blunder", "mean"),
        wins_given_away=("win", "sum"),
        draws_given_away=("draw", "sum"),
    )


def _judge(
    board: Board, max_nodes: int, give_up_after: int | None, moves: pd.DataFrame
) -> list[tuple[int | None, ...]]:
    solver = Solver(board, table_mb=TABLE_MB, max_nodes=max_nodes)
    rows = _rows(moves, "black", "white", "square")
    results: dict[tuple[int, ...], tuple[int | None, ...]] = {}
    unsettled = 0
    for black, white, square in _latest_first(rows):
        after = solver.move_results(black, white, [square])[square]
        # A winning move shows that the position was won; an unsolved one cannot be judged anyway.
        before = after if after in (1, None) else solver.result(black, white)
        results[black, white, square] = (before, after)
        unsettled = unsettled + 1 if before is None else 0
        if unsettled == give_up_after:
            break
    return [results.get(row, (None, None)) for row in rows]


def _rows(table: pd.DataFrame, *columns: str) -> list[tuple[int, ...]]:
    return list(zip(*(table[column].tolist() for column in columns), strict=True))


def _latest_first(rows: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """Each row once. What the table learns late in a game helps with the positions before."""
    return sorted(set(rows), key=lambda row: (-(row[0] | row[1]).bit_count(), row))
