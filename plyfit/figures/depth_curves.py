"""Planning depth against the predictors of a model's formulas."""

import pandas as pd
from matplotlib.figure import Figure

from plyfit.data import UNIT
from plyfit.figures.style import BLUE, GREY, panels, shortened, styled
from plyfit.results.labels import label_of

MOST_LINES = 60


@styled()
def plot_depth_curves(curves: pd.DataFrame) -> Figure:
    """A panel for each predictor of `depth_curves`, with a line for each person and their mean."""
    predictors = curves.groupby("predictor", sort=False)
    figure, grid = panels(len(predictors), columns=3, size=(2.9, 2.5))
    for axes, (name, rows) in zip(grid, predictors, strict=True):
        lines = rows.pivot_table("planning_depth", "value", UNIT)
        axes.plot(lines.iloc[:, :MOST_LINES], color=GREY, linewidth=0.6, alpha=0.6)
        axes.plot(lines.mean(axis=1), "o-", color=BLUE, linewidth=2)
        axes.set(
            xlabel=shortened(label_of(name).title, 32),
            ylim=(0, 1.05 * curves["planning_depth"].max()),
        )
        if len(lines) <= 3:
            axes.set_xticks(lines.index)
    grid[0].set_ylabel(label_of("planning_depth").title)
    return figure
