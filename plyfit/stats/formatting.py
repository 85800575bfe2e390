"""Numbers, lists and group tests in words."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd

from plyfit.results.measures import title_of

METHODS = {
    "least_squares": "least squares",
    "robust": "robust regression (Huber's M-estimate)",
    "rank": "least squares on ranks (for one predictor, Spearman's correlation)",
}


def listed(items: Iterable[str], word: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {word} {last}" if others else last


def number(value: Any) -> str:
    """Three significant digits, and a true minus sign."""
    if pd.isna(value):
        return ""
    whole = math.isinf(value) or value == round(value) or abs(value) >= 99.95
    return (f"{value:,.0f}" if whole else f"{value:#.3g}").replace("-", "−")


def to_one_precision(values: Iterable[float]) -> list[str]:
    """A value and the ends of its interval, with three digits for the largest."""
    values = list(values)
    digits = max(2 - math.floor(math.log10(max(map(abs, values)) or 1)), 0)
    return [f"{each:z,.{digits}f}".replace("-", "−") for each in values]


def in_a_sentence(outcome: str) -> str:
    title = title_of(outcome)
    return title if title == outcome or title.startswith("Elo") else title.lower()


def p_value(p: float) -> str:
    return "" if pd.isna(p) else "< .001" if p < 0.001 else f"{p:.3f}".removeprefix("0")


def source_of(comparison: pd.Series, kind: str = "fits") -> str:
    """Whose fits, or posteriors, a row of the comparisons table is about."""
    experiment = f" in experiment {comparison['experiment']}" if comparison["experiment"] else ""
    return f"the {kind} of model {comparison['model']}{experiment}"


def describe_tests(comparisons: pd.DataFrame, experiments: int = 1) -> list[str]:
    """Sentences for a methods section, on those of a study's comparisons that were tested."""
    tested = comparisons.dropna(subset="p")
    if tested.empty:
        return []
    sentences = [
        f"We tested “{each['formula']}” on {source_of(each)}"
        + ", over all experiments," * (experiments > 1 and not each["experiment"])
        + f" by {METHODS[each['method']]}"
        + " in statsmodels (Seabold & Perktold, 2010)" * (each["method"] == "robust")
        + "."
        for _, each in tested.drop_duplicates("comparison").iterrows()
    ]
    designs = set(tested["design"])
    ways = {
        "The participant was the unit of analysis.": True,
        "Effects between participants were estimated on their means, weighted by precision where "
        "their numbers of conditions differed.": designs - {"within"},
        "Effects within participants were estimated with an intercept for each, and with "
        "bias-reduced standard errors clustered by participant where anyone had more than two "
        "conditions or a covariate was tested.": designs - {"between"},
        "Where only some participants had several levels of a term, the two estimates were "
        "weighted by their precision.": "both" in designs,
        "Covariates that vary within participants were split into each participant's mean and the "
        "deviations from it.": tested["note"].str.contains("person's mean of|test of each").any(),
        "Terms with several contrasts were also tested as a whole, by F tests.": (
            tested["omnibus_df1"] > 1
        ).any(),
    }
    return sentences + [sentence for sentence, is_true in ways.items() if is_true]
