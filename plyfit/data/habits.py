"""What a person played in earlier games, when they held the same stones as now."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from plyfit.data.games import games_of
from plyfit.models.positions import HABITS, Positions
from plyfit.results.tables import MEMBER, UNIT


def habit_columns(moves: pd.DataFrame, own_last: NDArray[np.uint64]) -> dict[str, NDArray[np.int8]]:
    """The squares that are still empty, the latest first, and then -1. A game that has no number
    neither has habits nor forms any.

    An earlier move is read from the board after it, as `own_last`. So moves that are simulated in
    these positions leave the habits as they were.
    """
    people = moves.reindex(columns=[*UNIT, MEMBER], fill_value="")
    person = people.groupby(list(people), sort=False, dropna=False).ngroup().tolist()
    games = games_of(moves).to_numpy(float, na_value=np.nan)
    own, other = Positions.of(moves).by_turn()
    order = np.lexsort((np.bitwise_count(own | other), games))
    found = np.full((len(moves), len(HABITS)), -1, np.int8)
    played: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for row in order[np.isfinite(games[order])].tolist():
        stones, theirs, last = int(own[row]), int(other[row]), int(own_last[row])
        earlier = played.get((person[row], stones), [])
        free = [square for square in reversed(earlier) if not theirs >> square & 1][: len(HABITS)]
        found[row, : len(free)] = free
        if last:
            played[person[row], stones ^ last].append(last.bit_length() - 1)
    return dict(zip(HABITS, found.T, strict=True))
