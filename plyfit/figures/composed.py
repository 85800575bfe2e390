"""Several panels as one figure, at a journal's size."""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plyfit.figures.style import styled

DPI = 300
_MILLIMETRES_AN_INCH = 25.4
_PANEL_SHAPE = 0.85
_FOR_PRINT: dict[Any, Any] = {
    **dict.fromkeys(("font.size", "axes.labelsize", "legend.title_fontsize"), 7),
    **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), 6),
    "lines.linewidth": 1,
    "lines.markersize": 3,
}


@styled()
def compose(
    rows: Sequence[Sequence[Callable[[Axes], None] | None]],
    letters: str,
    width: float,
    height: float | None = None,
) -> Figure:
    """Each function draws a panel, and None leaves a gap. Sizes are in millimetres."""
    columns = max(map(len, rows))
    height = height or _PANEL_SHAPE * width / columns * len(rows)
    figure = Figure(figsize=(width / _MILLIMETRES_AN_INCH, height / _MILLIMETRES_AN_INCH))
    grid = figure.add_gridspec(len(rows), columns)
    cells = [(grid[y, x], draw) for y, row in enumerate(rows) for x, draw in enumerate(row) if draw]
    with matplotlib.rc_context(_FOR_PRINT):
        for letter, (cell, draw) in zip(letters, cells, strict=False):
            axes = figure.add_subplot(cell)
            draw(axes)
            axes.tick_params(labelsize=_FOR_PRINT["xtick.labelsize"])
            axes.set_title(letter * (len(cells) > 1), loc="left", weight="bold", size=8)
    figure.align_ylabels()
    return figure
