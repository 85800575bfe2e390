"""Boards, with what a model expects to be played on them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from numpy.typing import ArrayLike

from plyfit.figures.style import BLACK, GREY, ORANGE, panels, shortened, styled
from plyfit.games.board import Board, squares_of
from plyfit.measures.departures import EXAMPLES
from plyfit.measures.predictions import probabilities, probability_columns, stones_on
from plyfit.results.tables import KEY, MEMBER

LABELLED_FROM = 0.1


def draw_position(
    axes: Axes,
    board: Board,
    black: int,
    white: int,
    shares: ArrayLike | None = None,
    played: int | None = None,
) -> QuadMesh:
    """Draw a position, shade each square by its share (0 to 1), and ring the square `played`.

    A square's centre is at x = its column, y = its row. The result serves a colour bar.
    """

    def centre(square: int) -> tuple[int, int]:
        return square % board.columns, square // board.columns

    shades = np.zeros(board.squares) if shares is None else np.asarray(shares, float)
    mesh = axes.pcolormesh(
        np.arange(board.columns + 1) - 0.5,
        np.arange(board.rows + 1) - 0.5,
        shades.reshape(board.rows, board.columns),
        vmin=0,
        vmax=1,
        edgecolors="0.75",
        linewidth=0.5,
        clip_on=False,
    )
    for stones, color in ((black, BLACK), (white, "white")):
        discs = [Circle(centre(square), 0.36) for square in squares_of(int(stones))]
        axes.add_collection(PatchCollection(discs, facecolor=color, edgecolor=BLACK, linewidth=0.8))
    if played is not None:
        axes.add_patch(Circle(centre(played), 0.42, fill=False, color=ORANGE, linewidth=1.8))
    for square in np.flatnonzero(shades >= LABELLED_FROM).tolist():
        color = "white" if shades[square] > 0.55 else BLACK
        text = f"{100 * shades[square]:.0f}"
        axes.text(*centre(square), text, color=color, size=7, ha="center", va="center_baseline")
    axes.set(aspect=1, xlim=(-0.5, board.columns - 0.5), ylim=(board.rows - 0.5, -0.5))
    axes.set_axis_off()
    return mesh


def board_marks(rows: pd.DataFrame, board: Board) -> pd.DataFrame:
    """The columns of predictions that a board shows."""
    return rows.filter(["rank", *KEY, "black", "white", "square", *probability_columns(board)])


def _panel_size(board: Board) -> tuple[float, float]:
    width = 3.1 * min(board.columns / board.rows / 1.4, 1)
    return width, width * board.rows / board.columns + 0.5


@styled()
def plot_boards(predictions: pd.DataFrame, board: Board, columns: int = 3) -> Figure:
    """A board for each row of `predict_moves`: the model's prediction and the person's move."""
    figure, grid = panels(len(predictions), columns, _panel_size(board))
    rows = zip(predictions.to_dict("records"), probabilities(predictions, board), strict=True)
    for axes, (move, shares), stones in zip(grid, rows, stones_on(predictions), strict=True):
        draw_position(axes, board, move["black"], move["white"], shares, move["square"])
        mover = "white" if stones % 2 else "black"
        who = shortened(move.get(MEMBER, move["participant"]), 18)
        axes.set_title(f"Participant {who}\n{move['model']}, {mover} to move")
    return figure


@styled()
def plot_departures(titles: Mapping[float, str], examples: pd.DataFrame, board: Board) -> Figure:
    """A row of boards for each rank of `departure_examples`, under its title."""
    width, height = _panel_size(board)
    figure = Figure(figsize=(max(EXAMPLES * width, 8), len(titles) * (height + 0.1)))
    parts = figure.subfigures(len(titles), squeeze=False)[:, 0]
    for part, (rank, title) in zip(parts, titles.items(), strict=True):
        part.suptitle(f"{rank:g}. {title}", x=0.01, ha="left", weight="bold", size=9)
        rows = examples[examples["rank"] == rank]
        for place, move in enumerate(rows.to_dict("records")):
            axes, shares = (
                part.add_subplot(1, EXAMPLES, place + 1),
                probabilities(rows, board)[place],
            )
            draw_position(axes, board, move["black"], move["white"], shares, move["square"])
            corners = (divmod(square, board.columns) for square in squares_of(int(move["kind"])))
            frames = [Rectangle((column - 0.46, row - 0.46), 0.92, 0.92) for row, column in corners]
            axes.add_collection(PatchCollection(frames, facecolor="none", edgecolor="C2"))
            for square in squares_of(int(move["last"])):
                axes.plot(*divmod(square, board.columns)[::-1], "o", color=GREY)
            mover = "white" if stones_on(rows).iloc[place] % 2 else "black"
            who = shortened(move.get(MEMBER, move["participant"]), 14)
            axes.set_title(f"Participant {who}, {mover} to move", size=8)
    return figure
