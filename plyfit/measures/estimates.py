"""One estimate of each quantity in the participants table, and the others beside the intervals."""

import pandas as pd

from plyfit.results.measures import MEASURES, MEASURES_WITH_INTERVALS
from plyfit.results.posteriors import INTERVALS, POSTERIOR_MEDIAN
from plyfit.results.tables import KEY


def with_intervals(best_fits: pd.DataFrame, intervals: pd.DataFrame) -> pd.DataFrame:
    """The participants table with each posterior median in its best fit's place.

    `X_low` and `X_high` follow `X`. If such a name is taken, it starts with `posterior_`.
    """
    table = best_fits.copy()
    units = pd.MultiIndex.from_frame(table[KEY])
    for quantity, rows in intervals.groupby("quantity", sort=False):
        own = rows.set_index(KEY).reindex(units).set_axis(table.index)
        table[quantity] = own["median"].fillna(table[quantity])
        for end in ("high", "low"):
            name = f"{quantity}_{end}"
            while name in table:
                name = f"posterior_{name}"
            table.insert(table.columns.get_loc(quantity) + 1, name, own[end])
    table.loc[units.isin(intervals.set_index(KEY).index), "estimate"] = POSTERIOR_MEDIAN
    undecided = intervals[intervals["mostly_prior"]].groupby(KEY)["quantity"].agg(",".join)
    return table.assign(mostly_prior=[undecided.get(unit, "") for unit in units])


def with_other_estimates(
    intervals: pd.DataFrame, best_fits: pd.DataFrame, pooled: pd.DataFrame
) -> pd.DataFrame:
    """Each unit's own intervals, with its best fit and its pooled value."""
    quantities = intervals["quantity"].unique()
    fitted = best_fits.set_index(KEY)[quantities].rename_axis(columns="quantity").stack()
    table = intervals.join(fitted.rename("best_fit"), on=[*KEY, "quantity"])
    return table.merge(pooled, "left", [*KEY, "quantity"]).reindex(columns=INTERVALS)


def main_quantities(intervals: pd.DataFrame) -> list[str]:
    """The main measures and the parameters, as far as the table has them."""
    names = []
    for _, rows in intervals.groupby("model", sort=False):
        own = rows["quantity"].unique().tolist()
        # A model such as `uct` has its iterations as a parameter, and no other measure of a search.
        is_searched = "branching_factor" in own
        names += [n for n in own if n not in MEASURES or (n == "iterations" and not is_searched)]
    measured = [name for name in MEASURES_WITH_INTERVALS if intervals["quantity"].eq(name).any()]
    return [*measured, *dict.fromkeys(names)]
