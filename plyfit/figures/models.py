"""Models against each other."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from plyfit.figures.style import BLACK, BLUE, GREY, draw_dots, panels, spread, styled
from plyfit.measures.margins import difference_margins, ends_around
from plyfit.results.tables import PERSON
from plyfit.stats.model_comparison import compare_models, loss_differences


@styled()
def plot_model_comparison(
    fits: pd.DataFrame, baseline: str, *, people: bool = True, held_out: pd.DataFrame | None = None
) -> Figure:
    """Each model's held-out loss minus `baseline`'s with a 95% interval, and the people it wins.

    `people` adds a dot for each person, and `held_out`, the loss of each move, their intervals.
    """
    table = compare_models(fits, baseline)
    rows = np.arange(len(table))
    figure = Figure(figsize=(8, 1.1 + len(table) * (0.45 if len(table) < 8 else 0.24)))
    losses, wins = figure.subplots(1, 2, sharey=True, width_ratios=[3, 1])
    losses.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    if people:
        differences = loss_differences(fits, baseline).assign(margin=np.nan)
        if held_out is not None:
            margins = difference_margins(held_out, baseline)
            differences = differences.drop(columns="margin").join(margins, on=[*PERSON, "model"])
        for row, model in enumerate(table["model"]):
            if model != baseline:
                own = differences[differences["model"] == model]
                ends = ends_around(own["difference"], own["margin"])
                draw_dots(losses, own["difference"], row + spread(len(own), 0.3), x_ends=ends)
    margin = table["high"] - table["difference"]
    losses.errorbar(table["difference"], rows, xerr=margin, fmt="D", color=BLACK)
    losses.set_yticks(rows, table["model"])
    losses.set(
        xlabel=f"Held-out loss per move, minus that of {baseline} (lower is better)",
        ylim=(len(table) - 0.4, -0.6),
    )
    wins.bar_label(wins.barh(rows, table["wins"], 0.6, color=BLUE), fmt="{:.4g}", padding=2)
    wins.set_xlabel("People won")
    wins.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure


@styled()
def plot_confusion(confusion: pd.DataFrame) -> Figure:
    """A `confusion_matrix`, shaded by each cell's share of its row."""
    side = 2.2 + 0.5 * len(confusion.columns)
    figure, (axes,) = panels(1, size=(side + 0.3, side))
    shares = confusion.div(confusion.sum(axis=1), axis=0).to_numpy()
    axes.imshow(shares, vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(confusion.to_numpy()):
        color = "white" if shares[row, column] > 0.55 else BLACK
        axes.text(column, row, f"{count:.4g}", color=color, ha="center", va="center")
    axes.set_xticks(range(confusion.shape[1]), confusion.columns, rotation=35, ha="right")
    axes.set_yticks(range(confusion.shape[0]), confusion.index)
    axes.set(xlabel="Best model on held-out moves", ylabel="Model that made the moves")
    axes.spines[:].set_visible(False)
    return figure
