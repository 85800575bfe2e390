"""Intervals: a forest plot of effects, and each person's own."""

import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from plyfit.figures.fits import has_log_scale
from plyfit.figures.style import (
    BLUE,
    FINDING_SIZE,
    GREY,
    ORANGE,
    draw_dots,
    panel_title,
    panels,
    shortened,
    styled,
    use_log_scale,
)
from plyfit.measures.estimates import main_quantities
from plyfit.models import Model
from plyfit.results.labels import label_of
from plyfit.results.tables import kind_of_unit

MOST_CONTRASTS, MOST_PEOPLE = 40, 60
_CONTRAST = ["outcome", "term", "contrast", "design"]
_LOOKS = [(BLUE, "D"), (GREY, "o"), (ORANGE, "s"), ("C2", "^")]


@styled()
def plot_forest(effects: Mapping[str, pd.DataFrame]) -> Figure:
    """Standardised effects with their 95% intervals. Each table is one labelled kind of mark.

    The tables are those of `pool_effects` or `estimate_effects`, for one formula. The first
    decides which contrasts are drawn.
    """
    rows = next(iter(effects.values())).dropna(subset="p")[_CONTRAST][:MOST_CONTRASTS]
    figure = Figure(figsize=(6.4, 1.1 + len(rows) * (0.2 + 0.1 * len(effects))))
    axes = figure.add_subplot()
    axes.axvline(0, color="0.3", linewidth=0.7)
    for index, (label, table) in enumerate(effects.items()):
        own, (color, marker) = rows.merge(table, "left"), _LOOKS[index % len(_LOOKS)]
        places = np.arange(len(rows)) + 0.6 * ((index + 0.5) / len(effects) - 0.5)
        axes.hlines(places, own["standardised_low"], own["standardised_high"], color)
        axes.plot(own["standardised"], places, marker, color=color, label=label)
    has_two_designs = rows.duplicated(_CONTRAST[:-1], keep=False)
    labels = [
        f"{shortened(label_of(outcome).subject, 40)}\n"
        + textwrap.shorten(contrast if term in contrast else f"{term}: {contrast}", 60)
        + f", {design} people" * is_twice
        for (outcome, term, contrast, design), is_twice in zip(
            rows.to_numpy(), has_two_designs, strict=True
        )
    ]
    axes.set_yticks(range(len(rows)), labels)
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Standardised effect (β)")
    figure.legend(loc="outside upper right", ncols=2)
    return figure


@styled()
def plot_people(people: pd.DataFrame, quantity: str) -> Figure:
    """Each unit's `value`, in the order given, with its `low` and `high`."""
    figure, (axes,) = panels(1, size=FINDING_SIZE)
    ends, hollow = people[["low", "high"]], people["mostly_prior"]
    draw_dots(axes, range(len(people)), people["value"], y_ends=ends, hollow=hollow)
    axes.set(xlabel="Participants, sorted", ylabel=label_of(quantity).title, xticks=[])
    return figure


@styled()
def plot_intervals(intervals: pd.DataFrame, model: Model | None = None) -> Figure:
    """Each unit's interval, from one model's rows of `interval_table`, over the prior's.

    The parameters that `model` fits on a logarithmic scale are drawn on one.
    """
    names = main_quantities(intervals)
    figure, grid = panels(len(names), columns=4, size=(2.4, 1.8))
    for axes, name in zip(grid, names, strict=True):
        rows = intervals[intervals["quantity"] == name].sort_values("median")
        rows = rows.iloc[np.linspace(0, len(rows) - 1, min(len(rows), MOST_PEOPLE)).round()]
        axes.axhspan(
            rows["prior_low"].median(), rows["prior_high"].median(), color="0.93", zorder=0
        )
        ends, hollow = rows[["low", "high"]], rows["mostly_prior"]
        draw_dots(axes, range(len(rows)), rows["median"], y_ends=ends, hollow=hollow)
        if model and has_log_scale(name, model):
            use_log_scale(axes.yaxis, rows[["low", "high"]].to_numpy())
        axes.set(title=panel_title(name), xticks=[], xlim=(-1, len(rows)))
    figure.supxlabel(f"{kind_of_unit(intervals).title()}s, in order of their medians")
    return figure
