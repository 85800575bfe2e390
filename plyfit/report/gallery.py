"""A folder of figures, with their titles and captions in a JSON file beside it."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from plyfit.data import write_csv
from plyfit.figures.style import fix_layout, save_figure
from plyfit.io.storage import write_file


@dataclass(frozen=True)
class CaptionedFigure:
    """A figure with what a reader needs to know of it."""

    name: str
    """Its file's name, without `.png`, `.pdf`, `.svg` or `.csv`."""
    section: str
    """The part of the report that shows it."""
    title: str
    caption: str
    figure: Figure
    data: pd.DataFrame
    """What it shows."""
    dpi: int | None = None


def save_gallery(figures: Iterable[CaptionedFigure], folder: Path, captions: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    entries = []
    for each in figures:
        fix_layout(each.figure)
        path = folder / f"{each.name}.png"
        save_figure(each.figure, path, *map(path.with_suffix, (".pdf", ".svg")), dpi=each.dpi)
        write_csv(each.data, path.with_suffix(".csv"))
        entries.append(
            {
                "file": path.relative_to(captions.parent).as_posix(),
                "inches": each.figure.get_figwidth(),
                # With this, the captions change whenever a picture does.
                "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
                **{name: getattr(each, name) for name in ("section", "title", "caption")},
            }
        )
    write_file(json.dumps(entries, indent=1), captions)
