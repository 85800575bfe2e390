"""The tables that come from posteriors, set beside those that come from best fits."""

import pandas as pd

from plyfit.measures.intervals import TAUGHT_NOTHING
from plyfit.results.measures import MEASURES, MEASURES_WITH_INTERVALS
from plyfit.results.posteriors import ENDS
from plyfit.results.tables import KEY

NOT_POOLED = "not pooled, since nothing in it has a posterior"


def with_intervals(
    participants: pd.DataFrame, intervals: pd.DataFrame, pooled: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The participants table with `X_median`, `X_low` and `X_high`, and any `X_pooled`.

    A column that the table already has keeps its name, and the new one starts with `posterior_`.
    """
    endings = ENDS if pooled is None else [*ENDS, "pooled"]
    if pooled is not None:
        intervals = intervals.merge(pooled, "left", [*KEY, "quantity"])
    wide = intervals.pivot(index=KEY, columns="quantity", values=endings)
    wide = wide.reindex(pd.MultiIndex.from_frame(participants[KEY]))
    added = {}
    for quantity in main_quantities(intervals):
        for ending in endings:
            name = f"{quantity}_{ending}"
            while name in participants:
                name = f"posterior_{name}"
            added[name] = wide[ending, quantity].to_numpy()
    place = participants.columns.get_loc("flags")
    own, of_the_sheet = participants.iloc[:, :place], participants.iloc[:, place:]
    return pd.concat([own, pd.DataFrame(added, participants.index), of_the_sheet], axis=1)


def main_quantities(intervals: pd.DataFrame) -> list[str]:
    """Planning depth, heuristic quality and the parameters, as far as the table has them."""
    names = []
    for _, rows in intervals.groupby("model", sort=False):
        own = rows["quantity"].unique().tolist()
        # A model such as `uct` has its iterations as a parameter, and no other measure of a search.
        is_searched = "branching_factor" in own
        names += [n for n in own if n not in MEASURES or (n == "iterations" and not is_searched)]
    measured = [name for name in MEASURES_WITH_INTERVALS if intervals["quantity"].eq(name).any()]
    return [*measured, *dict.fromkeys(names)]


def taught_nothing(intervals: pd.DataFrame) -> pd.Series:
    """For each row of the intervals table, whether it is about the same as the prior's."""
    return intervals["note"].str.contains(TAUGHT_NOTHING, regex=False)


def is_pooled(effects: pd.DataFrame) -> pd.Series:
    """For each row of the pooled effects, whether it is a test that the pooled model made."""
    return effects["p"].notna() & ~effects["note"].fillna("").astype(str).str.contains(NOT_POOLED)
