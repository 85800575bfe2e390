"""What all figures share: the style file, a grid of panels, and a few kinds of marks."""

import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import (
    FixedFormatter,
    FixedLocator,
    LogLocator,
    NullLocator,
    StrMethodFormatter,
)
from numpy.typing import ArrayLike

from plyfit.io.storage import atomic_path
from plyfit.models.policy import Floats
from plyfit.results.labels import label_of
from plyfit.stats.numbers import correlation

STYLE = Path(__file__).with_name("plyfit.mplstyle")
BLUE, ORANGE, GREY, BLACK = "C0", "C1", "0.55", "0.1"
FINDING_SIZE = (3.9, 2.8)
"""In inches. Its labels can be read on a phone."""
FEWEST_DOTS = 5
"""For a correlation or a band. Fewer can line up by chance, and would look certain."""
_NO_LAYOUT: dict[Any, bool] = {"figure.constrained_layout.use": False}
_UNDATED = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


@contextmanager
def styled() -> Iterator[None]:
    """Use plyfit's style within a `with` block, or as `@styled()` within a function."""
    with matplotlib.style.context(["default", STYLE]):
        yield


@styled()
def save_figure(figure: Figure, *paths: str | Path, dpi: float | None = None) -> None:
    """Save a figure, whole or not at all, in the format that each path's suffix names."""
    for path in map(Path, paths):
        # Or saving would give a figure whose layout was fixed a layout engine again.
        with atomic_path(path) as partial, matplotlib.rc_context(_NO_LAYOUT):
            figure.savefig(partial, dpi=dpi, metadata=_UNDATED.get(path.suffix))


@styled()
def fix_layout(figure: Figure) -> None:
    """Lay a finished figure out once. Otherwise that is most of the work of saving each format."""
    figure.set_dpi(matplotlib.rcParams["savefig.dpi"])
    engine = figure.get_layout_engine()
    axes_shown = [axis for axes in figure.axes if axes.axison for axis in (axes.xaxis, axes.yaxis)]
    if engine:
        engine.execute(figure)
    with matplotlib.rc_context(_NO_LAYOUT):
        figure.set_layout_engine(None)
    for axis in axes_shown:
        formatter, ticks = axis.get_major_formatter(), axis.get_majorticklocs().tolist()
        labels = formatter.format_ticks(ticks)
        if not formatter.get_offset():
            axis.set(major_locator=FixedLocator(ticks), major_formatter=FixedFormatter(labels))
        if not axis.label.get_text():
            axis.set_label_coords(0, 0)  # or its place is worked out from every tick's size


def panels(
    count: int, columns: int = 5, size: tuple[float, float] = (2.0, 1.9)
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels, each `size` inches, in even rows of at most `columns`."""
    rows = math.ceil(count / columns)
    columns = math.ceil(count / rows)
    figure = Figure(figsize=(columns * size[0], rows * size[1]))
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[index]) for index in range(count)]


def label_panel(axes: Axes, letter: str, title: str = "") -> None:
    axes.set_title(letter, loc="left", weight="bold", size=11)
    axes.set_title(title)


def use_log_scale(axis: Axis, values: ArrayLike) -> None:
    """A logarithmic axis with plain numbers, if `values` are positive and span enough for one."""
    low, high = np.nanmin(values), np.nanmax(values)
    if low > 0 and high / low > 8:
        axis.axes.set(**{"xscale" if axis is axis.axes.xaxis else "yscale": "log"})
        axis.set_major_locator(LogLocator(subs=(1, 3) if high / low < 60 else (1,)))
        axis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axis.set_minor_locator(NullLocator())


def spread(count: int, width: float = 0.2) -> Floats:
    """Offsets within ±`width` that keep dots apart, and are the same in every run."""
    return ((np.arange(count) * 0.618 + 0.5) % 1 - 0.5) * 2 * width


def draw_dots(
    axes: Axes,
    x: ArrayLike,
    y: ArrayLike,
    color: str = BLUE,
    x_ends: ArrayLike | None = None,
    y_ends: ArrayLike | None = None,
    hollow: ArrayLike = False,
) -> None:
    """A dot for each person: smaller and fainter when there are many.

    `x_ends` and `y_ends` have a row for each, with the ends of an interval or NaN. `hollow` marks
    the estimates that are mostly the prior's.
    """
    few = np.size(x) <= 60
    look: dict[str, Any] = {
        "color": color,
        "linewidth": 0.8 if few else 0.5,
        "alpha": 0.35 if few else 0.12,
    }
    for draw, at, ends in ((axes.hlines, y, x_ends), (axes.vlines, x, y_ends)):
        spans = np.empty((0, 2)) if ends is None else np.asarray(ends, float)
        if (known := np.isfinite(spans).all(axis=1)).any():
            draw(np.asarray(at, float)[known], *spans[known].T, zorder=0.5, **look)
    is_hollow = np.broadcast_to(np.asarray(hollow, bool), np.size(x))
    faces, edges = np.where(is_hollow, "white", color).tolist(), 0.8 * is_hollow
    size, alpha = (16, 0.75) if few else (7, 0.5)
    axes.scatter(x, y, size, facecolor=faces, edgecolor=color, alpha=alpha, linewidths=edges)


def draw_agreement(
    axes: Axes,
    x: pd.Series,
    y: pd.Series,
    title: str,
    log: bool = False,
    x_ends: ArrayLike | None = None,
) -> None:
    """Two measurements of one thing, with the line on which they are equal and Pearson's r."""
    draw_dots(axes, x, y, x_ends=x_ends)
    both = pd.concat([x, y]).dropna()
    if log and len(both):
        use_log_scale(axes.xaxis, both)
        use_log_scale(axes.yaxis, both)
    if axes.get_xscale() == "log":
        x, y = np.log(x), np.log(y)
    edges = (*axes.get_xlim(), *axes.get_ylim())
    limits = min(edges), max(edges)
    axes.plot(limits, limits, color=GREY, linewidth=0.8, zorder=0)
    r = correlation(x, y) if min(x.count(), y.count()) >= FEWEST_DOTS else math.nan
    axes.set(xlim=limits, ylim=limits, title=title + ("\n" if math.isnan(r) else f"\nr = {r:.2f}"))


def panel_title(column: str) -> str:
    return textwrap.fill(shortened(label_of(column).title, 44), 20)


def shortened(label: str, most: int = 24) -> str:
    return label if len(label) <= most else f"{label[: most - 1]}…"
