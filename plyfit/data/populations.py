"""Everyone of an experiment and condition as one unit, for people with too few moves to fit."""

import pandas as pd

from plyfit.data.games import games_of
from plyfit.results.tables import EVERYONE, MEMBER, UNIT


def as_populations(moves: pd.DataFrame) -> pd.DataFrame:
    """The moves with `EVERYONE` as their participant, and with who played each as its `MEMBER`.

    Each person's moves stand together, since the row before a move shows the last ones. Games are
    numbered through, since each person's own numbers would clash. A file's folds go, since they
    part a person's moves.
    """
    order = moves.groupby(UNIT, sort=False).ngroup().argsort(kind="stable")
    moves = moves.iloc[order].reset_index(drop=True)
    sides = moves[UNIT].assign(game=games_of(moves))
    games = sides.groupby(list(sides), sort=False).ngroup().astype("Int64") + 1
    no_folds = pd.Series(pd.NA, moves.index, "Int64")
    members = {MEMBER: moves["participant"]}
    return moves.assign(participant=EVERYONE, fold=no_folds, game=games, **members)


def as_members(table: pd.DataFrame) -> pd.DataFrame:
    """A table of a population's moves, with who played each as its participant again."""
    if MEMBER not in table:
        return table
    return table.assign(participant=table[MEMBER]).drop(columns=MEMBER)
