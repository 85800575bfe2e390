"""One model's fits: where they ended, how they got there, and whether they can be repeated."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from plyfit.data import UNIT
from plyfit.figures.style import (
    BLACK,
    BLUE,
    ORANGE,
    draw_agreement,
    draw_dots,
    panel_title,
    panels,
    shortened,
    spread,
    styled,
    use_log_scale,
)
from plyfit.measures.margins import ends_of, is_mostly_prior
from plyfit.models import Model
from plyfit.results.labels import label_of
from plyfit.results.measures import MEASURES_WITH_INTERVALS
from plyfit.stats.numbers import in_natural_order

MOST_TRACES = 200
_MOST_CONDITIONS = 12


def shown_columns(table: pd.DataFrame, model: Model) -> list[str]:
    """The model's parameters, then the measures that follow from them, where `table` has values."""
    return [
        name
        for name in (*model.names, *MEASURES_WITH_INTERVALS)
        if name in table and table[name].count()
    ]


def has_log_scale(name: str, model: Model) -> bool:
    return any(each.name == name and each.scale == "log" for each in model.parameters)


def _is_logarithmic(name: str, values: pd.Series, model: Model) -> bool:
    """By declaration, or because one huge weight would flatten everyone else's."""
    return has_log_scale(name, model) or values.max() > 50 * values.median()


@styled()
def plot_parameters(participants: pd.DataFrame, model: Model) -> Figure:
    """Each unit's parameters and main measures, by condition, with medians."""
    names, participants = shown_columns(participants, model), participants.reset_index(drop=True)
    groups = participants["condition"]
    if groups.nunique() > _MOST_CONDITIONS:
        groups = groups.str[:0]
    conditions = in_natural_order(groups)
    width = min(1.5 + 0.2 * len(conditions), 3.2)
    figure, grid = panels(len(names), columns=int(10.5 / width), size=(width, 2.0))
    for axes, name in zip(grid, names, strict=True):
        ends, hollow = ends_of(participants, name), is_mostly_prior(participants, name)
        for place, condition in enumerate(conditions):
            own = groups == condition
            values, places = participants.loc[own, name], place + spread(own.sum())
            draw_dots(axes, places, values, y_ends=ends[own], hollow=hollow[own])
            axes.hlines(values.median(), place - 0.33, place + 0.33, color=BLACK)
        if _is_logarithmic(name, participants[name], model):
            use_log_scale(axes.yaxis, ends.assign(fit=participants[name]))
        labels = [shortened(each, 12) for each in conditions] if len(conditions) > 1 else []
        axes.set_xticks(range(len(labels)), labels, rotation=45 * (len("".join(labels)) > 16))
        axes.set(title=panel_title(name), xlim=(-0.6, len(conditions) - 0.4))
    if len(conditions) > 1:
        figure.supxlabel(label_of("condition").title)
    return figure


@styled()
def plot_traces(traces: pd.DataFrame, flagged: pd.DataFrame) -> Figure:
    """The training loss as fitting went on. The folds in `flagged` stand out."""
    fold = [*UNIT, "fold"]
    marked = set(flagged[fold].itertuples(index=False, name=None))
    steps = traces[["searches", "nll"]].to_numpy(float)
    rows = traces.groupby(fold).indices
    figure, (axes,) = panels(1, size=(7, 3))
    for label, color, dashes, keys in (
        ("Not flagged", BLUE, "-", [key for key in rows if key not in marked]),
        ("Flagged", ORANGE, "--", [key for key in rows if key in marked]),
    ):
        if lines := [steps[rows[key]] for key in keys[:: len(keys) // (MOST_TRACES + 1) + 1]]:
            axes.add_collection(
                LineCollection(lines, color=color, ls=dashes, lw=0.7, alpha=0.55, label=label)
            )
    axes.autoscale()
    # A few wild evaluations must not squeeze the rest into a line.
    axes.set_ylim(top=min(axes.get_ylim()[1], 2.5 * np.nanmedian(steps[:, 1])))
    axes.set(xlabel="Moves evaluated", ylabel="Training loss per move")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    figure.legend(loc="outside right center")
    return figure


@styled()
def plot_agreement(
    first: pd.DataFrame, second: pd.DataFrame, model: Model, labels: tuple[str, str]
) -> Figure:
    """Two sets of fits against each other, such as true and recovered. Their rows correspond."""
    names = shown_columns(first, model)
    figure, grid = panels(len(names), columns=4, size=(2.2, 2.2))
    for axes, name in zip(grid, names, strict=True):
        log = _is_logarithmic(name, pd.concat([first[name], second[name]]), model)
        draw_agreement(axes, first[name], second[name], panel_title(name), log)
    figure.supxlabel(labels[0])
    figure.supylabel(labels[1])
    return figure
