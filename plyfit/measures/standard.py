"""Solved positions in which a move can give the game away. They depend on the board alone.

`python -m plyfit.measures.standard` makes the shipped ones again.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from platformdirs import user_cache_path

from plyfit.games.board import Board, BoardState
from plyfit.games.solving import Solver, plies_to_win
from plyfit.io.storage import atomic_path
from plyfit.likelihood.prior import Prior
from plyfit.likelihood.simulations import SimulationDesign, played_positions
from plyfit.models import Positions
from plyfit.models.builtin import MAIN
from plyfit.models.policy import Floats
from plyfit.models.positions import LAST_MOVE, OWN_LAST_MOVE
from plyfit.models.priors import LOADINGS
from plyfit.provenance import FIT_VERSION
from plyfit.results.measures import LONGEST_LINE

SHIPPED = Path(__file__).with_name("positions")
_ORDINARY, _OF_A_LENGTH, _PEOPLE, _MAX_NODES = 240, 40, 100, 30_000
_LONG_SEARCH = 0.002
_TYPES = dict.fromkeys(["black", "white", "best"], "uint64")
_TYPES |= dict.fromkeys([LAST_MOVE, OWN_LAST_MOVE, "line"], "int64")


@cache
def standard_positions(board: Board) -> pd.DataFrame:
    """The positions of `best_move_rate`, whose `line` is 0, and those of `foresight`.

    `best` is a bitboard of the moves that keep the position's value. `line` is how many moves the
    opponent needs to win after the most tempting mistake. Unless the board's positions are shipped,
    they are made once, and kept in the user's cache folder.
    """
    kept = user_cache_path("plyfit") / "positions" / f"{board}.{FIT_VERSION}.csv"
    for path in (SHIPPED / f"{board}.csv", kept):
        with suppress(OSError):
            return pd.read_csv(path, dtype=_TYPES)
    table = make_positions(board)
    with suppress(OSError), atomic_path(kept) as partial:
        table.to_csv(partial, index=False)
    return table


def make_positions(board: Board, candidates: int = 16_000) -> pd.DataFrame:
    """`standard_positions`, from games between people of the default prior."""
    model, rng = MAIN.on(board), np.random.default_rng(0)
    prior = Prior.of(model.parameters, model.prior, LOADINGS)
    played = played_positions(SimulationDesign(model, prior), candidates, rng)
    last = {name: played.remembered(name) for name in (LAST_MOVE, OWN_LAST_MOVE)}
    table = pd.DataFrame({"black": played.black, "white": played.white, **last})
    solver = Solver(board, table_mb=32, max_nodes=_MAX_NODES)
    table = _solved(table.drop_duplicates(["black", "white"]), solver)
    people = pd.DataFrame(prior.named(rng.standard_normal((_PEOPLE, len(prior)))))

    def shares(some: pd.DataFrame, stopping_prob: float) -> Floats:
        """How often these people play each square, with searches of this length."""
        positions = Positions.of(some)
        fixed = people.assign(stopping_prob=stopping_prob, lapse_rate=0).to_dict("records")
        each = (model.policy(own).simulate(positions, 1, seed) for seed, own in enumerate(fixed))
        return np.mean([simulation.counts for simulation in each], axis=0)

    is_best, unplanned = best_squares(table, board), shares(table, 1)
    is_mistake = Positions.of(table).legal_moves(board) & ~is_best
    tempting = np.where(is_mistake, unplanned, -1).argmax(axis=1).tolist()
    states = [board.state(*row) for row in table[["black", "white"]].to_numpy().tolist()]
    table["line"] = [_line(solver, *each) for each in zip(states, tempting, strict=True)]
    table["unplanned"] = (unplanned * is_best).sum(axis=1)

    # In a drawn position, nothing but seeing the opponent's line tells the best move from the rest.
    traps = table[table["line"] > 0].sort_values("result", kind="stable")
    traps = traps.groupby("line").head(2 * _OF_A_LENGTH)
    gain = (shares(traps, _LONG_SEARCH) * best_squares(traps, board)).sum(axis=1)
    gain = (gain - traps["unplanned"]).round(6).groupby(traps["line"])
    traps = traps[2 * gain.rank(method="first") > gain.transform("size")]

    # Forced blocks are left to foresight. Whether a win at once is missed rests on the prior.
    is_quiet = [not (state.threats(0) or state.threats(1)) for state in states]
    ordinary = table.loc[is_quiet].head(_ORDINARY).assign(line=0)
    chosen = pd.concat([ordinary, traps]).sort_values("line", kind="stable", ignore_index=True)
    return chosen[list(_TYPES)].astype(_TYPES)


def best_squares(table: pd.DataFrame, board: Board) -> NDArray[np.bool_]:
    """Positions × squares."""
    bits = table["best"].to_numpy(np.uint64)[:, None] >> np.arange(board.squares, dtype=np.uint64)
    return (bits & 1).astype(bool)


def _solved(table: pd.DataFrame, solver: Solver) -> pd.DataFrame:
    """The rows in which the move matters, with their `result` and `best` moves."""
    found, stones = {}, np.bitwise_count(table["black"] | table["white"])
    for _, alike in reversed(list(table.groupby(stones))):
        unsettled = 0
        for row, black, white in alike[["black", "white"]].itertuples():
            results = solver.move_results(black, white)
            if None in results.values():
                unsettled += 1
            elif len(values := set(results.values())) > 1:
                result = max(values)  # type: ignore[type-var]
                found[row] = result, sum(1 << s for s in results if results[s] == result)
        if unsettled > max(0.9 * len(alike), 50):
            break  # emptier boards are harder still
    solved = pd.DataFrame(found.values(), list(found), ["result", "best"], dtype=object)
    return table.join(solved, how="inner")


def _line(solver: Solver, state: BoardState, square: int) -> int:
    """How many moves the opponent needs to win after this one. It is 0 if they are not known to."""
    score = solver.move_scores(state.black, state.white, [square])[square]
    if score is None or score >= 0:
        return 0
    stones = (state.black | state.white).bit_count()
    return min(plies_to_win(solver.board, stones, score) // 2, LONGEST_LINE)


if __name__ == "__main__":
    for shipped in sorted(SHIPPED.glob("*.csv")):
        make_positions(Board.parse(shipped.stem)).to_csv(shipped, index=False)
