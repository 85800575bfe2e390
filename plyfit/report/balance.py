"""Groups that differ in how much, or against whom, they played. Either can pass for an effect."""

from collections.abc import Iterator

import pandas as pd

from plyfit.data import COMPUTER, UNIT
from plyfit.formula import Variable, parse_formula
from plyfit.measures.ratings import level_number, numbered_levels
from plyfit.stats.design import variable_values
from plyfit.stats.formatting import number
from plyfit.stats.remarks import MOVES_RATIO
from plyfit.stats.settings import Comparison

SHARE_GAP = 0.3
"""In the share of moves that were played against one kind of opponent."""
LEVEL_GAP = 0.5
"""In the computer's mean level, in SDs of the level over all moves."""


def imbalances(
    participants: pd.DataFrame, moves: pd.DataFrame, comparisons: pd.DataFrame
) -> list[str]:
    """A sentence for each imbalance between conditions, or along a predictor that was tested."""
    found = (
        sentence
        for name, groups in _groupings(participants, comparisons)
        for own in [moves[[*UNIT, "opponent"]].merge(groups.dropna())]
        if own["group"].nunique() > 1
        for check in (_of_moves, _of_opponents)
        for sentence in check(name, own)
    )
    return list(dict.fromkeys(found))


def _groupings(
    participants: pd.DataFrame, comparisons: pd.DataFrame
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each way to split units: its name, and each unit's `group`. A number splits at its median."""
    splits = [(rows, Variable("condition")) for _, rows in participants.groupby("experiment")]
    tested = comparisons.dropna(subset="p").drop_duplicates("comparison")
    for formula, model, experiment in tested[["formula", "model", "experiment"]].to_numpy():
        asked = Comparison(formula=formula, model=model, experiment=experiment or None)
        rows = asked.rows_of(participants)
        splits += [(rows, each) for each in parse_formula(formula).predictors]
    for rows, variable in splits:
        values = variable_values(rows, variable)
        if values.dtype != "category":
            values = pd.to_numeric(rows[variable.column])
            # The median may be the highest value, as with two codes.
            cut = min(values.median(), values[values < values.max()].max())
            halves = {False: f"at most {number(cut)}", True: f"above {number(cut)}"}
            values = (values.dropna() > cut).map(halves)
        if variable.column != "moves":
            yield variable.column, rows[UNIT].assign(group=values.astype(object)).drop_duplicates()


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
