"""Sentences on norms, mediation, the selection of models and their departures from people."""

import math
from collections.abc import Iterator

import pandas as pd

from plyfit.data.context import counted
from plyfit.population.mediation import INDIRECT, TOTAL
from plyfit.population.norms import NOT_PLACED
from plyfit.stats.formatting import in_a_sentence, number

CLEAR = 0.95
"""The protected exceedance probability from which a model counts as the most common."""
UNCERTAIN = "too uncertain to say"
_MOST_DEPARTURES, _MOST_REASONS = 2, 3

MEDIATION_ASSUMES = (
    "These are associations. They show that the mediator carries the effect only if the cause "
    "comes first and the outcome last, nothing left out (such as motivation or practice) drives "
    "two of the three, the relations are straight lines, and the mediator counts alike at every "
    "level of the cause. The data cannot check that. Where mediator and outcome come from the same "
    "games, as a fitted depth and Elo do, a good day raises both."
)


def probability(value: float) -> str:
    """Two digits, and never a certainty."""
    return "> .99" if value > 0.99 else "< .01" if value < 0.01 else f"{value:.2f}"[1:]


def percentile(value: float) -> str:
    """The far tails rest on the norms being normal, so they get no digits."""
    return (
        ""
        if math.isnan(value)
        else "< 1"
        if value < 1
        else "> 99"
        if value > 99
        else f"{value:.0f}"
    )


def standing(row: pd.Series) -> str:
    """What the interval of a row of the norms table allows one to say."""
    low, high = row["percentile_low"], row["percentile_high"]
    if math.isnan(low):
        return ""
    if high < 5 or low > 95:
        return f"unusually {'low' if high < 5 else 'high'}"
    if high < 50 or low > 50:
        return f"{'below' if high < 50 else 'above'} the norms' middle"
    if low > 5 and high < 95:
        return "within the usual range"
    return UNCERTAIN


def of_norms(table: pd.DataFrame) -> Iterator[str]:
    for place, rows in table.groupby("norms"):
        placed = rows.dropna(subset="percentile")
        which = f" {place}" * (table["norms"].nunique() > 1)
        if placed.empty:
            reasons = rows["note"].str.removeprefix(NOT_PLACED).unique()[:_MOST_REASONS]
            yield f"No one could be placed against norms{which}: {'; '.join(reasons)}."
            continue
        unusual = placed.apply(standing, axis=1).str.startswith("unusually").sum()
        yield (
            f"Against norms{which}, the whole interval lies below 5 or above 95 for {unusual} of "
            f"{counted(len(placed), 'percentile')}. results/norms/ has a page for each person."
        )


def of_mediation(table: pd.DataFrame) -> Iterator[str]:
    for place, rows in table.groupby("mediation"):
        about = rows.iloc[0]
        if not about["path"]:
            yield f"Mediation {place} was {about['note']}."
            continue
        mediator, outcome = (in_a_sentence(about[name]) for name in ("mediator", "outcome"))
        for contrast, own in rows.groupby("contrast", sort=False):
            indirect, total = (own[own["path"] == path].iloc[0] for path in (INDIRECT, TOTAL))
            size, low, high = map(number, indirect[["estimate", "low", "high"]])
            is_clear = indirect["low"] * indirect["high"] > 0
            yield (
                f"There is {'an' if is_clear else 'no clear'} indirect link from {about['cause']} "
                f"to {outcome} through {mediator}: for “{contrast}”, {size} (95% interval {low} "
                f"to {high}), where the whole link is {number(total['estimate'])}."
                + " That alone does not show a cause."
                * bool(is_clear)
            )


def of_selection(table: pd.DataFrame) -> Iterator[str]:
    for _, best in table[:1].iterrows():
        shown = probability(best["protected_exceedance"])
        evidence = f"protected exceedance probability {'= ' * (shown[0] == '.')}{shown}"
        if best["protected_exceedance"] >= CLEAR:
            yield f"Across people, {best['model']} is the most common model ({evidence})."
        else:
            yield f"No model is clearly the most common (for {best['model']}, {evidence})."


def departure_title(row: pd.Series) -> str:
    how = "more" if row["difference"] > 0 else "less"
    where = "" if row["position"] == "in any position" else f", {row['position']}"
    return f"People {row['move']} {how} often{where}"


def of_departures(table: pd.DataFrame, model: str) -> Iterator[str]:
    ranked = table[(table["model"] == model) & (table["rank"] <= _MOST_DEPARTURES)]
    for _, row in ranked.iterrows():
        yield (
            f"{departure_title(row)}: {row['observed']:.0%} of the time that they can, where model "
            f"{model} expects {row['expected']:.0%}."
        )
