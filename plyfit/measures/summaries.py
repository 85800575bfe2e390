"""Summary statistics of the chosen square, for people, a model and chance."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from plyfit.data import UNIT
from plyfit.games.board import Board
from plyfit.measures.predictions import probabilities, stones_on
from plyfit.models import Positions
from plyfit.models.policy import Floats
from plyfit.stats.numbers import correlation, weighted_means

SUMMARIES = {
    "distance_to_center": "Distance to the centre",
    "distance_to_own": "Distance to own stones",
    "distance_to_opponent": "Distance to opposing stones",
    "distance_to_own_center": "Distance to own centre of mass",
    "distance_to_opponent_center": "Distance to opposing centre of mass",
    "own_neighbors": "Own neighbours",
    "opponent_neighbors": "Opposing neighbours",
    "threats_made": "Threats made",
    "threats_blocked": "Threats blocked",
    "winning_moves": "Winning moves",
}
"""Each statistic's column and title."""

SOURCES = ("person", "model", "chance")
_MOVES_AT_ONCE = 5000


def square_statistics(positions: Positions, board: Board) -> Floats:
    """Each of `SUMMARIES` if the mover played each square: positions × squares × statistics."""
    own, other = (_flags(stones, board) for stones in positions.by_turn())
    places = np.column_stack(np.divmod(np.arange(board.squares), board.columns))
    steps = places[:, None] - places
    distances = np.linalg.norm(steps, axis=2)
    adjacent = abs(steps).max(axis=2) == 1
    lines = _flags(np.array(board.lines, np.uint64), board)
    own_on_line, other_on_line = own @ lines.T, other @ lines.T

    def distance_to(points: Floats) -> Floats:
        return np.linalg.norm(places - points[:, None], axis=2)

    with np.errstate(invalid="ignore"):  # a player with no stones has no distance to them
        own_share, other_share = (side / side.sum(axis=1, keepdims=True) for side in (own, other))
    statistics = [
        distance_to(np.tile(places.mean(axis=0), (len(own), 1))),
        own_share @ distances,
        other_share @ distances,
        distance_to(own_share @ places),
        distance_to(other_share @ places),
        own @ adjacent,
        other @ adjacent,
        ((own_on_line == board.k - 2) & (other_on_line == 0)) @ lines,
        (other_on_line == board.k - 1) @ lines,
        (own_on_line == board.k - 1) @ lines > 0,
    ]
    return np.stack(statistics, axis=2)


def _flags(bitboards: NDArray[np.uint64], board: Board) -> Floats:
    return (bitboards[:, None] >> np.arange(board.squares, dtype=np.uint64) & 1).astype(float)


def summary_statistics(predictions: pd.DataFrame, board: Board) -> pd.DataFrame:
    """Means of `SUMMARIES` for each unit, model, `source` and number of `stones`.

    `source` is the person, the model or chance, all in the same positions. `moves` counts these.
    """
    means = np.empty((len(SOURCES), len(predictions), len(SUMMARIES)))
    for first in range(0, len(predictions), _MOVES_AT_ONCE):
        part = predictions[first : first + _MOVES_AT_ONCE]
        positions = Positions.of(part)
        legal = positions.legal_moves(board)
        choices = [
            np.eye(board.squares)[part["square"]],
            probabilities(part, board),
            legal / legal.sum(axis=1, keepdims=True),
        ]
        means[:, first : first + len(part)] = np.einsum(
            "cms,mst->cmt", choices, square_statistics(positions, board)
        )
    by_move = pd.concat(
        predictions[[*UNIT, "model"]].assign(
            source=source,
            stones=stones_on(predictions),
            **dict(zip(SUMMARIES, values.T, strict=True)),
        )
        for source, values in zip(SOURCES, means, strict=True)
    )
    groups = by_move.groupby([*UNIT, "model", "source", "stones"])
    return groups.mean().assign(moves=groups.size()).reset_index()


def summaries_by_unit(summaries: pd.DataFrame) -> pd.DataFrame:
    """One model's `summary_statistics` over all of a unit's moves, indexed by source and unit."""
    return weighted_means(summaries, ["source", *UNIT], list(SUMMARIES), "moves")


def summary_correlations(summaries: pd.DataFrame) -> pd.Series:
    """For each statistic, Pearson's r over units between the person and one model."""
    means = summaries_by_unit(summaries)
    return means.loc["person"].corrwith(means.loc["model"], method=correlation)
