"""Figures 2 and 3: how well the model predicts people, and how their planning changes."""

import math

import pandas as pd
from matplotlib.axes import Axes

from plyfit.data import UNIT
from plyfit.figures.behaviour import draw_against_chance, draw_response_times, response_time_marks
from plyfit.figures.boards import board_marks, draw_position
from plyfit.figures.style import BLUE, ORANGE, label_panel, panels, styled
from plyfit.games.board import FOUR_IN_A_ROW
from plyfit.measures.predictions import probabilities, stones_on
from plyfit.paper.comparison import written
from plyfit.paper.figures.drawn import Drawn, by_panel
from plyfit.paper.published import LEARNING, SLOPES, TIME_PRESSURE, Reported
from plyfit.paper.quantities import caption_of, rows_of_model, slope

_EXAMPLE_STONES = 12
_CONDITIONS = {LEARNING: "Session", TIME_PRESSURE: "Time limit (s)"}


@styled()
def figure_2(participants: pd.DataFrame, predictions: pd.DataFrame) -> Drawn:
    """A typical prediction, each person's accuracy, and response times against search length."""
    people, moves = rows_of_model(participants), rows_of_model(predictions)
    figure, (board, accuracy, curve, ranked) = panels(4, columns=2, size=(4.0, 2.7))
    example = _draw_example(board, moves)
    draw_against_chance(accuracy, people, "accuracy", "chance_accuracy")
    accuracy.legend(accuracy.collections, ["Model", "Chance"], loc="upper left")
    draw_response_times(curve, ranked, moves, FOUR_IN_A_ROW)
    label_panel(board, "a", "Predicted (%), and played (ring)")
    label_panel(accuracy, "b", f"Moves predicted: {people['accuracy'].mean():.1%}")
    label_panel(curve, "e", "Response times")
    label_panel(
        ranked, "f", f"Their correlation with search: {people['response_time_r'].mean():.2f}"
    )
    scores = people[[*UNIT, "accuracy", "chance_accuracy"]].sort_values("accuracy")
    means, units = response_time_marks(moves, FOUR_IN_A_ROW)
    return Drawn(figure, by_panel({"a": example, "b": scores, "e": means, "f": units}))


def _draw_example(axes: Axes, moves: pd.DataFrame) -> pd.DataFrame:
    """Of some positions in the middle game, the one whose move has the median probability."""
    distance = (stones_on(moves) - _EXAMPLE_STONES).abs()
    middle = moves[distance == distance.min()]
    shares = probabilities(middle, FOUR_IN_A_ROW)
    row = shares[range(len(middle)), middle["square"]].argsort(kind="stable")[len(middle) // 2]
    move = middle.iloc[row]
    draw_position(axes, FOUR_IN_A_ROW, move["black"], move["white"], shares[row], move["square"])
    axes.set_anchor("N")
    return board_marks(middle.iloc[[row]], FOUR_IN_A_ROW)


@styled()
def figure_3(participants: pd.DataFrame) -> Drawn:
    """Depth, dropping and quality by session and time limit, with the paper's slopes."""
    figure, grid = panels(6, columns=3, size=(3.1, 2.7))
    cells = [(experiment, measure) for experiment in SLOPES for measure in SLOPES[experiment]]
    data = {}
    for axes, letter, (experiment, measure) in zip(grid, "bcdfgh", cells, strict=True):
        people = rows_of_model(participants, experiment)
        ours = slope(people, measure)
        label_panel(axes, letter, "" if math.isnan(ours.value) else f"Slope {written(ours)}")
        axes.set(xlabel=_CONDITIONS[experiment], ylabel=caption_of(measure))
        trend = _trend(people, measure, SLOPES[experiment][measure])
        data[letter] = trend.assign(
            experiment=experiment, measure=measure, slope=ours.value, slope_se=ours.se
        )
        if len(people):
            _draw_trend(axes, trend)
        else:
            axes.text(0.5, 0.5, f"No data on {experiment}", ha="center", va="center")
            axes.set(xticks=[], yticks=[])
    drawn = max((axes.get_legend_handles_labels() for axes in grid), key=lambda each: len(each[0]))
    figure.legend(*drawn, loc="outside lower center", ncols=2, reverse=True)
    return Drawn(figure, by_panel(data))


def _trend(people: pd.DataFrame, measure: str, published: Reported) -> pd.DataFrame:
    values = people[measure].groupby(people["condition"].astype(float))
    trend = values.agg(mean="mean", se="sem").reset_index()
    steps = trend["condition"] - trend["condition"].mean()
    return trend.assign(published_line=trend["mean"].mean() + published.value * steps)


def _draw_trend(axes: Axes, trend: pd.DataFrame) -> None:
    steps, means, errors, line = trend[["condition", "mean", "se", "published_line"]].to_numpy().T
    axes.errorbar(steps, means, errors, fmt="o-", color=BLUE, label="Mean ± standard error")
    axes.plot(steps, line, "--", color=ORANGE, label="The paper's slope, through our mean")
    axes.set_xticks(steps)
