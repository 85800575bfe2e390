"""The report: one HTML file that needs no other, and no network."""

import base64
import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from plyfit.data.context import counted
from plyfit.provenance import __version__
from plyfit.report import question_tables, tables
from plyfit.report.findings import TABLES, findings
from plyfit.report.finished_study import Results
from plyfit.report.methods import CORRECTIONS, methods_paragraph, references
from plyfit.report.notices import cautions, omissions, too_little
from plyfit.report.questions import MEDIATION_ASSUMES
from plyfit.stats.formatting import METHODS, source_of

_CSS_PIXELS_A_PIXEL = 0.7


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
    methods = methods_paragraph(results)
    return (
        template("report.html")
        .render(
            results=results,
            version=__version__,
            cautions=[*cautions(results), *too_little(results.moves)],
            findings=findings(**{name: getattr(results, name) for name in TABLES}),
            omissions=list(omissions(results)),
            counted=counted,
            source_of=source_of,
            test_methods=METHODS,
            tables=tables,
            questions=question_tables,
            mediation_assumes=MEDIATION_ASSUMES,
            figures=_figures_by_section(captions),
            correction=CORRECTIONS[results.setup.statistics.correction],
            methods=methods,
            references=references(methods),
        )
        .lstrip()
    )


def _figures_by_section(captions: Iterable[Path]) -> dict[str, list[dict[str, Any]]]:
    sections = defaultdict(list)
    for path in captions:
        for entry in json.loads(path.read_text(encoding="utf-8")):
            file = path.parent / entry["file"]
            png = file.read_bytes()
            pixels = int.from_bytes(png[16:20], "big")  # the width, in a PNG's header
            sections[entry["section"]].append(
                entry
                | {
                    "file": file.as_posix(),
                    "data": base64.b64encode(png).decode(),
                    "width": round(pixels * _CSS_PIXELS_A_PIXEL),
                }
            )
    return sections
