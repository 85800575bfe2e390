"""Sentences on norms, mediation, sessions, the selection of models and their departures."""

import math
import re
from collections.abc import Iterable, Iterator

import pandas as pd

from plyfit.data.context import counted
from plyfit.population.mediation import INDIRECT, TOTAL
from plyfit.population.norms import NOT_PLACED
from plyfit.report.claims import codes_in, failing
from plyfit.results.labels import label_of
from plyfit.results.population import OBSTACLES
from plyfit.stats.formatting import listed, to_known_digits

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


def norm_group(row: pd.Series, columns: Iterable[str]) -> str:
    """Who the norms of a row are, with labels for the `columns` that it names."""
    return _relabelled(row["norm_group"], ", | and ", " is ", columns, row["experiment"])


def covariates(row: pd.Series, columns: Iterable[str]) -> str:
    """What the norms of a row are adjusted to, with labels for the `columns` that it names."""
    return _relabelled(row["covariates"], ", ", " ", columns, row["experiment"])


def _relabelled(text: str, gaps: str, verb: str, columns: Iterable[str], experiment: str) -> str:
    """`text` has a column, `verb` and a value between its `gaps`. The values stay as they are."""

    def in_words(match: re.Match[str]) -> str:
        label = label_of(match[2], experiment)
        value = match[3] if label.title == label.subject else label.amount(match[3])
        return f"{match[1]}{label.name}{verb}{value}"

    names = "|".join(map(re.escape, sorted(columns, key=len, reverse=True))) or "(?!)"
    until_next = f"(?=(?:{gaps})(?:{names}){verb}|$)"
    return re.sub(f"(^|{gaps})({names}){verb}(.*?){until_next}", in_words, text)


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
    """`mediator` joins all mediators by + in the rows that are about them all."""
    for (place, contrast), rows in table.groupby(
        ["mediation", "contrast"], sort=False, dropna=False
    ):
        about = rows.iloc[0]
        if not about["path"]:
            yield f"Mediation {place} was {about['note']}."
            continue
        if obstacles := codes_in(rows["obstacle"]):
            why = listed(OBSTACLES[code] for code in obstacles)
            yield f"Mediation {place} gives no finding for “{contrast}”: {why}."
            continue
        total = rows[rows["path"] == TOTAL].iloc[0]
        indirect = {row["mediator"]: row for _, row in rows[rows["path"] == INDIRECT].iterrows()}
        cause, outcome = (
            label_of(about[name], about["experiment"]) for name in ("cause", "outcome")
        )
        names = {each: label_of(each).name for each in total["mediator"].split(" + ")}
        step = f"per {cause.step}" if contrast.startswith("per unit") else f"for “{contrast}”"
        whole = indirect[total["mediator"]]
        is_clear = whole["low"] * whole["high"] > 0
        parts = [f"{_with_interval(indirect[each])} through {name}" for each, name in names.items()]
        yield (
            f"There is {'an' if is_clear else 'no clear'} indirect link from {cause.name} to "
            f"{outcome.name} through {listed(names.values())}: {_with_interval(whole)} of the "
            f"whole {outcome.amount(to_known_digits(total)[0])} {step}"
            + f", with {listed(parts)}" * (len(parts) > 1)
            + f"{failing(rows[rows['path'] == INDIRECT])}."
            + " These are medians, which need not add up." * (len(parts) > 1)
            + " That alone does not show a cause." * bool(is_clear)
        )


def _with_interval(row: pd.Series) -> str:
    return "{} (95% interval {} to {})".format(*to_known_digits(row))


def of_sessions(table: pd.DataFrame) -> Iterator[str]:
    """Of planning depth, or else of the first quantity. The table has the others."""
    first = table.dropna(subset="stability").sort_values(
        "quantity", key=lambda q: q != "planning_depth", kind="stable"
    )
    for _, row in first[:1].iterrows():
        low, high, true, own = (
            f"{row[n]:z.2f}".replace("-", "−") for n in ("low", "high", "stability", "reliability")
        )
        name = label_of(row["quantity"]).name
        where = f" of experiment {row['experiment']}" * (table["experiment"].nunique() > 1)
        yield (
            f"Between sessions or conditions{where}, people's true {name} "
            f"correlates at {true} (95% interval {low} to {high}); their own estimates, which also "
            f"hold error, correlate at {own}."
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
