"""Extended Data Figures 1 to 5."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from plyfit.figures.behaviour import (
    plot_summaries_by_person,
    plot_summaries_by_stones,
    summaries_by_person,
    summaries_by_stones,
)
from plyfit.figures.boards import board_marks, plot_boards
from plyfit.figures.models import plot_model_comparison
from plyfit.figures.style import BLACK, BLUE, GREY, ORANGE, label_panel, panels, styled
from plyfit.games.board import FOUR_IN_A_ROW
from plyfit.measures.disagreement import differing_boards
from plyfit.paper.figures.drawn import Drawn, by_panel
from plyfit.paper.published import MAIN, RELIABILITIES
from plyfit.paper.quantities import (
    fold_trade_offs,
    lesion_trade_offs,
    reliabilities,
    rows_of_model,
)
from plyfit.results.tables import PERSON
from plyfit.stats.model_comparison import compare_models

_BOARDS = 3


@styled()
def extended_1(fits: pd.DataFrame) -> Drawn:
    """Every model's held-out loss against the main model's, over all experiments present."""
    figure = plot_model_comparison(fits, MAIN, people=False)
    people = fits.drop_duplicates(PERSON)["experiment"].value_counts().sort_index()
    counts = ", ".join(f"{experiment} ({count})" for experiment, count in people.items())
    figure.suptitle(f"Means and 95% intervals over the people of {counts}")
    shown = ["model", "people", "difference", "low", "high", "wins"]
    return Drawn(figure, compare_models(fits, MAIN)[shown])


@styled()
def extended_2(fits: pd.DataFrame, refits: pd.DataFrame | None = None) -> Drawn:
    """Trade-offs between parameters and, given `refits`, how well two fits agree."""
    matrices = {"Rank correlations between a person's folds": fold_trade_offs(fits)}
    if len(lesions := lesion_trade_offs(fits)):
        matrices["The lost parameter's r with changes in others"] = lesions
    figure, grid = panels(len(matrices) + (refits is not None), size=(5.0, 4.6))
    data = {}
    for axes, letter, (title, matrix) in zip(grid, "ab", matrices.items(), strict=False):
        _draw_correlations(axes, matrix)
        label_panel(axes, letter, title)
        cells = matrix.reset_index(names="row")
        data[letter] = cells.melt("row", var_name="parameter", value_name="r")
    if refits is not None:
        letter, ours = "abc"[len(matrices)], reliabilities(refits)
        _draw_reliabilities(grid[-1], ours)
        label_panel(grid[-1], letter, "Agreement of two independent fits")
        both = pd.DataFrame({"r": ours, "published": pd.Series(RELIABILITIES)})
        data[letter] = both.reset_index(names="parameter")
    return Drawn(figure, by_panel(data))


def _draw_correlations(axes: Axes, matrix: pd.DataFrame) -> None:
    axes.imshow(matrix, cmap="RdBu", vmin=-1, vmax=1)
    for (row, column), r in np.ndenumerate(matrix.to_numpy(float)):
        if np.isfinite(r):
            text = f"{r:z.2f}".replace("0.", ".").replace("-", "−")
            color = "white" if abs(r) > 0.6 else BLACK
            axes.text(column, row, text, color=color, size=7, ha="center", va="center")
    axes.set_xticks(
        range(matrix.shape[1]), matrix.columns, rotation=45, ha="right", rotation_mode="anchor"
    )
    axes.set_yticks(range(matrix.shape[0]), matrix.index)
    axes.spines[:].set_visible(False)
    axes.set_anchor("N")


def _draw_reliabilities(axes: Axes, ours: pd.Series) -> None:
    rows = range(len(ours))
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.scatter(ours, rows, color=BLUE, label="Ours")
    theirs = [RELIABILITIES[name] for name in ours.index]
    axes.scatter(theirs, rows, color=ORANGE, marker="x", label="Published")
    axes.set_yticks(rows, ours.index)
    axes.set(xlabel="Pearson's r over people", xlim=(-1.05, 1.05), ylim=(len(ours) - 0.5, -0.5))
    axes.legend(loc="upper left")


def extended_3(summaries: pd.DataFrame) -> Drawn:
    """Summary statistics of the chosen square, by the number of stones."""
    rows = rows_of_model(summaries)
    return Drawn(plot_summaries_by_stones(rows), summaries_by_stones(rows).reset_index())


def extended_4(summaries: pd.DataFrame) -> Drawn:
    """The same statistics for each person, against the model's."""
    rows = rows_of_model(summaries)
    return Drawn(plot_summaries_by_person(rows), summaries_by_person(rows))


@styled()
def extended_5(predictions: pd.DataFrame, lesioned: pd.DataFrame) -> Drawn:
    """The boards on which each lesion changes the prediction most, below the main model's."""
    rows = [
        boards
        for _, rival in lesioned.groupby("model", sort=False)
        for pairs in [differing_boards(rows_of_model(predictions), rival, FOUR_IN_A_ROW, _BOARDS)]
        for _, boards in pairs.groupby("model", sort=False)
    ]
    figure = plot_boards(pd.concat(rows), FOUR_IN_A_ROW, columns=_BOARDS)
    figure.suptitle("Each model's prediction (%), and the move that was played (ring)")
    return Drawn(figure, board_marks(pd.concat(rows), FOUR_IN_A_ROW))
