"""The report: one HTML file that needs no other, and no network."""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from plyfit.data.context import counted
from plyfit.provenance import __version__
from plyfit.report import question_tables, tables
from plyfit.report.adequacy import adequacy
from plyfit.report.findings import Finding, findings
from plyfit.report.finished_study import Results
from plyfit.report.methods import methods_paragraphs, references
from plyfit.report.notices import cautions, omissions
from plyfit.report.priors import prior_table
from plyfit.report.questions import MEDIATION_ASSUMES, norm_group
from plyfit.report.study_methods import CORRECTIONS, METHODS
from plyfit.results.labels import label_of

_CSS_PIXELS_AN_INCH = 105
_EVIDENCE = re.compile(r"(\((?:[\d.]+% interval|(?:corrected )?p [<=])[^()]*\))")


def template(name: str) -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(name)


def render_report(results: Results, captions: Iterable[Path]) -> str:
    """The report's HTML. `captions` are the JSON files of the galleries to show."""
    methods, found = methods_paragraphs(results), findings(results)
    return (
        template("report.html")
        .render(
            results=results,
            version=__version__,
            cautions=_cautions_beside(found, results),
            findings=found,
            adequacy=list(adequacy(results)),
            omissions=list(omissions(results)),
            counted=counted,
            label_of=label_of,
            norm_group=norm_group,
            split_evidence=_EVIDENCE.split,
            test_methods=METHODS,
            tables=tables,
            questions=question_tables,
            mediation_assumes=MEDIATION_ASSUMES,
            figures=_figures_by_section(captions),
            correction=CORRECTIONS[results.setup.statistics.correction],
            methods=methods,
            priors=prior_table(results),
            references=references(" ".join(methods)),
        )
        .lstrip()
    )


def findings_page(results: Results) -> str:
    """The findings as plain text, which a run also prints as it ends."""
    found = findings(results)
    # A comparison's outcomes share their rivals, which are told once.
    lines = dict.fromkeys(
        line for each in found for line in (each.sentence, *(f"  {r}" for r in each.rivals))
    )
    warnings = [" ".join(each) for each in _cautions_beside(found, results)]
    return "".join(f"{line}\n" for line in (*lines, *adequacy(results), *warnings))


def _cautions_beside(found: list[Finding], results: Results) -> list[tuple[str, str]]:
    """Without those that already stand next to a finding."""
    told = {" ".join(each.rivals) for each in found}
    return [(head, text) for head, text in cautions(results) if not any(text in t for t in told)]


def _figures_by_section(captions: Iterable[Path]) -> dict[str, list[dict[str, Any]]]:
    sections = defaultdict(list)
    for path in captions:
        for entry in json.loads(path.read_text(encoding="utf-8")):
            file = path.parent / entry["file"]
            data = base64.b64encode(file.read_bytes()).decode()
            width = round(entry["inches"] * _CSS_PIXELS_AN_INCH)
            sections[entry["section"]].append(entry | {"file": file, "data": data, "width": width})
    return sections
