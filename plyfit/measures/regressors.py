"""What the search behind each move was probably like, to regress on brain signals or gaze."""

from dataclasses import replace

import numpy as np
import pandas as pd

from plyfit.data import UNIT, with_predictors
from plyfit.fitting.folds import seed_of
from plyfit.likelihood import LearntLikelihood
from plyfit.measures.predictions import predict_moves
from plyfit.models import Model, Positions, SearchPolicy
from plyfit.models.policy import Floats
from plyfit.results.fits import ALL_MOVES
from plyfit.results.measures import GIVEN_MOVE, OF_PREDICTION
from plyfit.results.tables import FOLD, MOVE

_FEWEST = 10
"""With fewer searches, a standard error would mean little."""
_MOST_TRIES = 400
"""For each search that is wanted. It bounds the cost of a move that the model hardly ever plays."""


def move_regressors(
    moves: pd.DataFrame,
    fits: pd.DataFrame,
    model: Model,
    *,
    samples: int = 500,
    seed: int = 0,
    threads: int = 1,
    likelihood: LearntLikelihood | None = None,
) -> pd.DataFrame:
    """A row for each of `moves` that has a fit: its fold's, or else the one of all moves.

    It has the `surprise`, `entropy` and `value` of `predict_moves`. For a model that searches, it
    also describes the searches that end in the move: `samples` / 10 of them and at least 10,
    if that many can be found.
    """
    moves = with_predictors(moves, model).assign(move=moves.groupby(UNIT).cumcount())
    with_folds = fits[fits["fold"].ne(ALL_MOVES).fillna(True)].set_index(UNIT).index
    moves["fold"] = moves["fold"].where(moves.set_index(UNIT).index.isin(with_folds), ALL_MOVES)
    predicted = predict_moves(
        moves,
        fits,
        model,
        samples=samples,
        early_stop=0,
        seed=seed,
        threads=threads,
        likelihood=likelihood,
    )
    table = moves.filter([*MOVE, "game", "run", "onset"]).merge(predicted, on=MOVE)
    first = [*FOLD, "move", "game", "run", "onset", "black", "white", "square", "response_time"]
    table = table.filter([*first, *OF_PREDICTION])

    rows, folds = [], moves.groupby([*UNIT, "fold"]).indices
    for fit in fits.to_dict("records"):
        own = moves.iloc[folds.get(tuple(fit[name] for name in [*UNIT, "fold"]), [])]
        policy = model.policy({name: fit[name] for name in model.names})
        if len(own) and isinstance(policy, SearchPolicy):
            positions, draws = Positions.of(own), seed_of(own, seed, "given move")
            for row, (*name, square) in enumerate(own[[*MOVE, "square"]].itertuples(index=False)):
                found = given_move(policy, positions[row : row + 1], square, samples // 10, draws)
                rows.append(dict(zip(MOVE, name, strict=True)) | found)
    return table.merge(pd.DataFrame(rows), "left", MOVE) if rows else table


def given_move(
    policy: SearchPolicy, position: Positions, square: int, wanted: int, seed: int
) -> dict[str, float]:
    """Means over the searches of one position that play `square`, found by rejection sampling.

    Lapses and habits search nothing. They count by their expected number, which is known exactly.
    """
    position.check(policy.board)
    lapse_rate = np.mean(policy.lapse_rates(position))
    lapses_a_try = lapse_rate / position.legal_moves(policy.board).sum()
    unsearched_a_try = lapses_a_try + (1 - lapse_rate) * policy.habits(position)[0, square]
    wanted, tries, hits = max(wanted, _FEWEST), 0, np.zeros(0, int)
    while len(hits) + tries * unsearched_a_try < wanted and tries < wanted * _MOST_TRIES:
        more = np.arange(tries, tries := tries + max(wanted, tries // 2))
        found = policy.count_hits(_repeated(position, more), np.full(len(more), square), 1, seed)
        hits = np.append(hits, more[(found.hits > 0) & (found.work > 0)])

    # `count_hits` never lapses. Run again, each of these either lapses or is the same search.
    kept = _repeated(position, hits)
    trees = policy.simulate(kept, 1, seed)
    searched = trees.iterations > 0
    visited = policy.squares_searched(kept[searched], trees.iterations[searched], seed)
    total = searched.sum() + tries * unsearched_a_try
    if total < 1:  # nothing explains the move
        return {"searches": 0}
    row = {"searches": searched.sum(), "lapse_given_move": tries * lapses_a_try / total}
    sizes = trees.depth[searched], trees.iterations[searched], visited.sum(axis=1)
    for name, values in zip(GIVEN_MOVE, sizes, strict=True):
        row[name], row[f"{name}_se"] = _ratio(values, total, tries)
    row |= {f"searched_{place}": n / total for place, n in enumerate(visited.sum(axis=0))}
    if policy.planner.algorithm != "best_first":  # the others keep no record of their squares
        return {name: row[name] for name in row if not name.startswith(("squares", "searched"))}
    return row


def _repeated(position: Positions, numbers: np.ndarray) -> Positions:
    """Copies of a position. Each number names a search, whichever others are run with it."""
    copies = position[np.zeros(len(numbers), int)]
    return replace(copies, occurrence=copies.occurrence << np.uint64(32) | numbers.astype("u8"))


def _ratio(values: Floats, total: float, tries: int) -> tuple[float, float]:
    """The mean over `total` searches and lapses, and its standard error by the delta method."""
    mean, count = values.sum() / total, len(values)
    if count < 2:
        return mean, np.nan
    residuals = values - mean
    variance = (residuals @ residuals - residuals.sum() ** 2 / tries) * count / (count - 1)
    return mean, np.sqrt(max(variance, 0)) / total
