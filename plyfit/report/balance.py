"""Groups that differ in how much, or against whom, they played. Either can pass for an effect."""

from collections.abc import Iterator
from itertools import chain

import pandas as pd

from plyfit.data import COMPUTER, UNIT
from plyfit.data.task.events import PUZZLES
from plyfit.formula import Variable
from plyfit.measures.ratings import level_number, numbered_levels
from plyfit.results.labels import label_of
from plyfit.stats.design import variable_values
from plyfit.stats.formatting import number
from plyfit.stats.remarks import MOVES_RATIO

SHARE_GAP = 0.3
"""In the share of moves that were played against one kind of opponent."""
LEVEL_GAP = 0.5
"""In the computer's mean level, in SDs of the level over all moves."""


def imbalances(participants: pd.DataFrame, moves: pd.DataFrame) -> list[str]:
    """A sentence for each imbalance between the conditions of an experiment."""
    in_games = participants[participants["condition"] != PUZZLES].groupby("experiment")
    found = (imbalances_along(Variable("condition"), rows, moves) for _, rows in in_games)
    return list(dict.fromkeys(chain.from_iterable(found)))


def imbalances_along(variable: Variable, units: pd.DataFrame, moves: pd.DataFrame) -> Iterator[str]:
    """Likewise between the levels of a predictor. A number splits at its median."""
    values = variable_values(units, variable)
    if values.dtype != "category":
        values = pd.to_numeric(units[variable.column])
        # The median may be the highest value, as with two codes.
        cut = min(values.median(), values[values < values.max()].max())
        halves = {False: f"at most {number(cut)}", True: f"above {number(cut)}"}
        values = (values.dropna() > cut).map(halves)
    groups = units[UNIT].assign(group=values.astype(object)).drop_duplicates().dropna()
    own = moves[[*UNIT, "opponent"]].merge(groups)
    if own["group"].nunique() > 1 and variable.column != "moves":
        name = label_of(variable.column, units["experiment"].iloc[0]).name
        yield from chain(_of_moves(name, own), _of_opponents(name, own))


def _of_moves(name: str, moves: pd.DataFrame) -> Iterator[str]:
    medians = moves.groupby(["group", *UNIT]).size().groupby("group").median()
    if medians.max() >= MOVES_RATIO * medians.min():
        yield f"The median number of moves is {_extremes(name, medians, '{:g}')}."


def _of_opponents(name: str, moves: pd.DataFrame) -> Iterator[str]:
    moves = moves.dropna(subset="opponent")
    if moves.empty:
        return
    opponents, groups = moves["opponent"], moves["group"]
    numbered = numbered_levels(opponents.unique())
    levels = opponents.map({each: level_number(each) for each in numbered})
    means = levels.groupby(groups).mean()
    if means.max() - means.min() > LEVEL_GAP * levels.std() > 0:
        yield f"The computer's mean level is {_extremes(name, means, '{:.1f}')}."
    kinds = opponents.where(opponents.str.startswith(COMPUTER), "people")
    shares = pd.crosstab(groups, kinds.mask(levels.notna(), "the computer"), normalize="index")
    if (gaps := shares.max() - shares.min()).max() >= SHARE_GAP:
        kind = gaps.idxmax()
        yield f"The share of moves against {kind} is {_extremes(name, shares[kind], '{:.0%}')}."


def _extremes(name: str, by_group: pd.Series, form: str) -> str:
    return (
        f"{form.format(by_group.min())} where {name} is {by_group.idxmin()}, and "
        f"{form.format(by_group.max())} where it is {by_group.idxmax()}"
    )
