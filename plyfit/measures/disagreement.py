"""The positions on which two models disagree most."""

import numpy as np
import pandas as pd

from plyfit.games.board import Board
from plyfit.measures.predictions import probabilities, probability_columns
from plyfit.results.tables import MOVE


def differing_boards(
    first: pd.DataFrame, second: pd.DataFrame, board: Board, count: int = 3
) -> pd.DataFrame:
    """The `count` positions on which two tables of `predict_moves` differ most.

    Each has two rows, one from each table, with its `rank` and the total variation `distance`
    between the two predictions: 0 if they are the same, 1 if they share no square.
    """
    shared = first[MOVE].merge(second[MOVE])
    first, second = shared.merge(first), shared.merge(second)
    distance = abs(probabilities(first, board) - probabilities(second, board)).sum(axis=1) / 2
    ranked = first.assign(distance=distance).sort_values("distance", ascending=False, kind="stable")
    top = ranked.drop_duplicates(["black", "white"]).index[:count]
    columns = [*MOVE, "model", "black", "white", "square", *probability_columns(board)]
    pairs = pd.concat(
        table.loc[top, columns].assign(rank=np.arange(len(top)) + 1, distance=distance[top])
        for table in (first, second)
    )
    return pairs.sort_values("rank", kind="stable", ignore_index=True)
