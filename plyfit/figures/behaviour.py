"""People's behaviour beside a model's: accuracy, summary statistics and response times."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from plyfit.data import UNIT
from plyfit.figures.style import (
    BLACK,
    GREY,
    ORANGE,
    draw_agreement,
    draw_dots,
    panels,
    styled,
)
from plyfit.games.board import Board
from plyfit.measures.margins import (
    ends_around,
    ends_of,
    loss_margins,
    rank_correlation_ends,
    summary_margins,
)
from plyfit.measures.predictions import prediction_scores, timed_moves
from plyfit.measures.summaries import SUMMARIES, summaries_by_unit
from plyfit.results.tables import PERSON, kind_of_unit
from plyfit.stats.numbers import as_people, weighted_means

_LINES = {"person": (BLACK, "-"), "model": (ORANGE, "--"), "chance": (GREY, ":")}
_TIME_BINS = 8


def _sorted(rows: pd.DataFrame) -> str:
    return f"{kind_of_unit(rows).title()}s, sorted"


def _title(name: str) -> str:
    return textwrap.fill(SUMMARIES[name], 22)


def summaries_by_stones(summaries: pd.DataFrame) -> pd.DataFrame:
    """By source and stones, each statistic's mean over people, and as `X_se` its standard error."""
    binned = as_people(summaries).assign(stones=summaries["stones"] // 2 * 2 + 0.5)
    people = weighted_means(binned, ["source", "stones", *PERSON], list(SUMMARIES), "moves")
    groups = people.groupby(["source", "stones"])
    table = groups.mean().join(groups.sem().add_suffix("_se"))
    return table[groups.size() >= min(3, groups.size().max())]


@styled()
def plot_summaries_by_stones(summaries: pd.DataFrame) -> Figure:
    """One model's `summary_statistics` through the game: the mean over people ± its standard error.

    Stones are binned in twos, so that each point has both colours. Bins that fewer than three
    people reached are left out.
    """
    means = summaries_by_stones(summaries)
    figure, grid = panels(len(SUMMARIES))
    for axes, name in zip(grid, SUMMARIES, strict=True):
        for source, (color, dashes) in _LINES.items():
            mean, error = means.loc[source, name], means.loc[source, f"{name}_se"]
            axes.plot(mean, color=color, linestyle=dashes, label=source.capitalize())
            axes.fill_between(mean.index, mean - error, mean + error, color=color, alpha=0.2, lw=0)
        axes.set_title(_title(name))
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.supxlabel("Stones on the board")
    return figure


def summaries_by_person(summaries: pd.DataFrame) -> pd.DataFrame:
    """By source and unit, each statistic's mean, and as `X_margin` half its bar."""
    means = summaries_by_unit(summaries).reset_index()
    return means.join(summary_margins(summaries).add_suffix("_margin"), on=UNIT)


@styled()
def plot_summaries_by_person(summaries: pd.DataFrame) -> Figure:
    """One model's `summary_statistics` for each unit, against the person's."""
    means, margins = summaries_by_unit(summaries), summary_margins(summaries)
    figure, grid = panels(len(SUMMARIES), size=(2.0, 2.2))
    for axes, name in zip(grid, SUMMARIES, strict=True):
        person, model = means.loc["person", name], means.loc["model", name]
        draw_agreement(axes, person, model, _title(name), x_ends=ends_around(person, margins[name]))
    figure.supxlabel("Person")
    figure.supylabel("Model")
    return figure


def draw_against_chance(
    axes: Axes,
    participants: pd.DataFrame,
    measure: str,
    chance: str,
    ends: pd.DataFrame | None = None,
) -> None:
    """The column `measure` for each unit, sorted, with a dash at the column `chance`."""
    rows = participants.dropna(subset=measure).sort_values(measure)
    rank = np.arange(len(rows)) + 1
    draw_dots(axes, rank, rows[measure], y_ends=None if ends is None else ends.loc[rows.index])
    axes.scatter(rank, rows[chance], marker="_", color=GREY)
    axes.set(xlabel=_sorted(rows), ylim=(0, 1.08 * axes.get_ylim()[1]))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    if measure == "accuracy":
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


@styled()
def plot_against_chance(participants: pd.DataFrame, held_out: pd.DataFrame | None = None) -> Figure:
    """One model's held-out loss and accuracy for each unit, beside those of random moves.

    The losses get intervals from `held_out`, the loss of each move.
    """
    participants = participants.reset_index(drop=True)
    shown = [
        each
        for each in (
            ("test_nll", "chance_nll", "Held-out loss per move (lower is better)"),
            ("accuracy", "chance_accuracy", "Accuracy"),
        )
        if each[0] in participants and participants[each[0]].notna().any()
    ]
    figure, grid = panels(len(shown), size=(4.2, 2.9))
    for axes, (measure, chance, title) in zip(grid, shown, strict=True):
        ends = ends_of(participants, measure)
        if measure == "test_nll" and held_out is not None:
            margins = participants[UNIT].join(loss_margins(held_out), on=UNIT)["margin"]
            ends = ends_around(participants[measure], margins)
        draw_against_chance(axes, participants, measure, chance, ends)
        axes.set_title(title)
    figure.legend(grid[0].collections[-2:], ["Model", "Chance"], loc="outside right center")
    return figure


@styled()
def plot_response_times(predictions: pd.DataFrame, board: Board) -> Figure:
    """Response times against the length of one model's search, and each unit's correlation."""
    figure, (curve, ranked) = panels(2, size=(4.0, 2.9))
    draw_response_times(curve, ranked, predictions, board)
    return figure


def response_time_marks(predictions: pd.DataFrame, board: Board) -> list[pd.DataFrame]:
    """The mean time in each bin of search length, and each unit's correlation."""
    timed = timed_moves(predictions, board)
    rank = timed.groupby(UNIT)["iterations"].rank(pct=True)
    bins = as_people(timed).assign(bin=np.ceil(rank * _TIME_BINS))
    people = bins.groupby(["bin", *PERSON])[["iterations", "response_time"]].mean().groupby("bin")
    means = people.mean().assign(response_time_se=people["response_time"].sem())
    r = prediction_scores(timed, board).set_index(UNIT)["response_time_r"].dropna().sort_values()
    units = rank_correlation_ends(r, timed.groupby(UNIT).size()).assign(response_time_r=r)
    return [means.reset_index(), units.reset_index()]


def draw_response_times(curve: Axes, ranked: Axes, predictions: pd.DataFrame, board: Board) -> None:
    """The two panels of `plot_response_times`."""
    means, units = response_time_marks(predictions, board)
    curve.errorbar("iterations", "response_time", "response_time_se", fmt="o-", data=means)
    curve.set(xlabel="Iterations of the model's search", ylabel="Response time (s)", ylim=(0, None))
    draw_dots(ranked, units.index + 1, units["response_time_r"], y_ends=units[["low", "high"]])
    ranked.axhline(0, color=GREY, linewidth=0.8)
    ranked.set(xlabel=_sorted(predictions), ylabel="Spearman's r")
    ranked.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
