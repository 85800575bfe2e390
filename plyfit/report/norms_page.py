"""One person against norms, on a page that prints on one sheet."""

from collections.abc import Iterator, Sequence

import pandas as pd

from plyfit.data import UNIT, safe_name
from plyfit.data.context import counted
from plyfit.provenance import __version__
from plyfit.report.page import template
from plyfit.report.question_tables import rests_on_prior
from plyfit.report.questions import UNCERTAIN, covariates, norm_group, percentile, standing
from plyfit.report.tables import effect_notes
from plyfit.results.labels import label_of
from plyfit.stats.formatting import number, to_one_precision


def norms_pages(
    norms: pd.DataFrame,
    cautions: Sequence[tuple[str, str]] = (),
    participants: pd.DataFrame | None = None,
) -> Iterator[tuple[str, str]]:
    """The file name and HTML of a page for each question and person of `against_norms`."""
    page = template("norms.html")
    norms = norms.assign(
        mostly_prior=participants is not None and rests_on_prior(norms, participants)
    )
    columns = [] if participants is None else participants.columns.tolist()
    for (place, *unit), rows in norms.groupby(["norms", *UNIT], sort=False):
        about = rows.iloc[0]
        facts = [
            f"{label_of(name, about['experiment']).name} {about[name]}"
            for name in ("experiment", "condition")
            if about[name]
        ]
        facts += [counted(about["moves"], "move"), f"model {about['model']}"]
        html = page.render(
            about=about,
            group=norm_group(about, columns),
            covariates=covariates(about, columns),
            facts=[*facts, f"plyfit {__version__}"],
            cautions=cautions,
            size=number(rows["norm_people"].max()),
            uncertain=UNCERTAIN,
            level=f"{100 * about['level']:g}%",
            rows=[row for _, row in rows.iterrows()],
            notes=effect_notes(rows.assign(outcome=rows["quantity"])),
            **{each.__name__: each for each in (to_one_precision, percentile, standing, label_of)},
        )
        yield f"{place}/{safe_name(*unit)}.html", html
