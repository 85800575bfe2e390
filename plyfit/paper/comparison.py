"""Each published number beside a study's own, with a verdict."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from plyfit.measures.summaries import SUMMARIES, summary_correlations
from plyfit.paper import published
from plyfit.paper.published import HUMAN_VS_HUMAN, LEARNING, PEOPLE, Reported
from plyfit.paper.quantities import caption_of, reliabilities, rows_of_model, slope
from plyfit.stats.numbers import mean_interval

LOSS_MARGIN = 0.035
"""Both losses come from the same people, so the error over people (0.05) would be too lenient."""

NOT_MEASURED = "not measured"

Compared = dict[str, Any]


def compare_with_paper(
    participants: pd.DataFrame,
    fits: pd.DataFrame,
    summaries: pd.DataFrame,
    refits: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """A row for each published number: `published`, `ours`, their errors, and a `verdict`.

    Two numbers agree if they are within `margin`: two standard errors, the published one's where
    there is one. A study of only some of an experiment's people gets no verdict.
    """
    people = rows_of_model(participants)
    summary_r = summary_correlations(rows_of_model(summaries)).rename(SUMMARIES)
    refit_r = pd.Series() if refits is None else reliabilities(refits)
    return pd.DataFrame(
        [
            *_means(people),
            *_correlations(
                "Model-person r",
                {SUMMARIES[name]: r for name, r in published.SUMMARY_CORRELATIONS.items()},
                summary_r,
                len(people),
            ),
            *_slopes(participants),
            *_correlations("r between two fits", published.RELIABILITIES, refit_r, len(people)),
            *_losses(fits),
        ]
    )


def _means(people: pd.DataFrame) -> Iterator[Compared]:
    for measure, theirs in published.MEANS.items():
        mean = mean_interval(people[measure])
        yield _row("Mean", caption_of(measure), theirs, Reported(mean.mean, mean.se), mean.n)


def _correlations(
    kind: str, theirs: dict[str, float], ours: pd.Series, people: int
) -> Iterator[Compared]:
    for name, value in theirs.items():
        r = ours.get(name, math.nan)
        se = (1 - r**2) / math.sqrt(people - 3) if people > 3 else math.nan
        yield _row(kind, name, Reported(value), Reported(r, se), people)


def _slopes(participants: pd.DataFrame) -> Iterator[Compared]:
    for experiment, slopes in published.SLOPES.items():
        rows = rows_of_model(participants, experiment)
        kind = "Slope a session" if experiment == LEARNING else "Slope a second of time limit"
        for measure, theirs in slopes.items():
            people = rows["participant"].nunique()
            yield _row(kind, caption_of(measure), theirs, slope(rows, measure), people, experiment)


def _losses(fits: pd.DataFrame) -> Iterator[Compared]:
    # A loss without an error was only read from a published table: it reproduces nothing.
    scored = fits.reindex(columns=fits.columns.union(["test_se"])).dropna(subset="test_se")
    for model, theirs in published.LOSSES.items():
        folds = rows_of_model(scored, model=model)
        ours = Reported(folds["test_nll"].mean())
        people = folds["participant"].nunique()
        yield _row("Held-out loss", model, Reported(theirs), ours, people, margin=LOSS_MARGIN)


def _row(
    kind: str,
    quantity: str,
    theirs: Reported,
    ours: Reported,
    people: int,
    experiment: str = HUMAN_VS_HUMAN,
    margin: float | None = None,
) -> Compared:
    margin = margin or 2 * (ours.se if math.isnan(theirs.se) else theirs.se)
    if math.isnan(ours.value):
        verdict = NOT_MEASURED
    elif people < PEOPLE[experiment]:
        verdict = f"only {people} of {PEOPLE[experiment]} people"
    elif abs(ours.value - theirs.value) <= margin:
        verdict = "agrees"
    else:
        verdict = "higher" if ours.value > theirs.value else "lower"
    return {
        "experiment": experiment,
        "kind": kind,
        "quantity": quantity,
        "published": theirs.value,
        "published_se": theirs.se,
        "ours": ours.value,
        "our_se": ours.se,
        "margin": margin,
        "verdict": verdict,
    }


def written(number: Reported) -> str:
    """A number with its error, to two digits of that error."""
    if math.isnan(number.value):
        return ""
    if not number.se > 0:
        return f"{number.value:.4g}".replace("-", "−")
    decimals = max(1 - math.floor(math.log10(number.se)), 0)
    return f"{number.value:.{decimals}f} ± {number.se:.{decimals}f}".replace("-", "−")


def as_markdown(comparison: pd.DataFrame) -> str:
    """The measured rows of `compare_with_paper`, as a table to read."""
    lines = ["| | Quantity | Published | Ours | Verdict |", "|---|---|---|---|---|"]
    measured = comparison[comparison["verdict"] != NOT_MEASURED]
    kinds = measured["kind"].mask(measured["kind"].duplicated(), "")
    for kind, row in zip(kinds, measured.itertuples(), strict=True):
        theirs, ours = Reported(row.published, row.published_se), Reported(row.ours, row.our_se)
        cells = kind, row.quantity, written(theirs), written(ours), row.verdict
        lines.append(f"| {' | '.join(cells)} |")
    if missing := len(comparison) - len(measured):
        lines += ["", f"{missing} more published numbers were {NOT_MEASURED} in this run."]
    return "\n".join(lines) + "\n"
