"""Figure 1: the game, the features of the value function, and one search."""

from itertools import count

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from plyfit.figures.boards import draw_position
from plyfit.figures.style import BLACK, GREY, ORANGE, label_panel, styled
from plyfit.games.board import FOUR_IN_A_ROW
from plyfit.models import Positions, SearchPolicy, get_model
from plyfit.models.trace import Trace
from plyfit.paper.figures.drawn import Drawn, by_panel

Node = tuple[int, ...]
"""The moves that lead to it."""

_BLACK, _WHITE = (
    sum(1 << square for square in side) for side in ((5, 12, 13, 14, 27), (6, 11, 15, 16, 24))
)
_SEARCH = {"stopping_prob": 1 / 25, "pruning_threshold": 2.5, "feature_drop": 0, "lapse_rate": 0}
_SEED = 1
_SAMPLES = 1000
_FEATURES = {
    "Connected two": "0110",
    "Unconnected two": "1010",
    "Three": "1101",
    "Four": "1111",
}


@styled()
def figure_1() -> Drawn:
    """A position, the features of the value function, and a tree that the model grows."""
    model = get_model("fixed_iterations")
    policy = model.policy(model.start | _SEARCH)
    assert isinstance(policy, SearchPolicy)
    trace = policy.trace(_BLACK, _WHITE, _SEED)

    figure = Figure(figsize=(10, 5.6))
    axes = figure.subplot_mosaic("abc;ddd", height_ratios=[1, 1.9])
    counts = policy.simulate(Positions.from_bitboards(_BLACK, _WHITE), _SAMPLES, _SEED).counts[0]
    draw_position(axes["a"], FOUR_IN_A_ROW, _BLACK, _WHITE, counts / _SAMPLES)
    _draw_features(axes["b"])
    _draw_plan(axes["c"], trace.steps[-1].principal_variation)
    _draw_tree(axes["d"], trace)
    label_panel(axes["a"], "a", "Black to move: the model's choices (%)")
    label_panel(axes["b"], "b", "Features of the value function")
    label_panel(axes["c"], "c", "The plan that one search found")
    label_panel(axes["d"], "d", f"That search's tree after {trace.iterations} iterations")
    position = {"black": _BLACK, "white": _WHITE}
    choices = {"square": range(len(counts)), "probability": counts / _SAMPLES}
    plan = trace.steps[-1].principal_variation
    nodes = [
        {"path": " ".join(map(str, node)), "moves_ahead": len(node), "across": across}
        for node, across in tree_layout(trace).items()
    ]
    tables = {
        "a": pd.DataFrame({**position, **choices}),
        "c": pd.DataFrame({**position, "square": plan, "moves_ahead": range(1, len(plan) + 1)}),
        "d": pd.DataFrame(nodes),
    }
    return Drawn(figure, by_panel(tables))


def _draw_features(axes: Axes) -> None:
    for row, (name, template) in enumerate(_FEATURES.items()):
        stones = [column for column, cell in enumerate(template) if cell == "1"]
        axes.scatter(
            range(4), [row] * 4, 400, "white", marker="s", edgecolors="0.75", linewidths=0.5
        )
        axes.scatter(stones, [row] * len(stones), 200, BLACK)
        axes.text(4, row, name, va="center")
    axes.set(aspect=1, xlim=(-1, 8), ylim=(3.5, -0.5))
    axes.set_axis_off()


def _draw_plan(axes: Axes, plan: Node) -> None:
    draw_position(axes, FOUR_IN_A_ROW, _BLACK, _WHITE)
    for number, square in enumerate(plan, 1):
        row, column = divmod(square, FOUR_IN_A_ROW.columns)
        fill, ink = (BLACK, "white") if number % 2 else ("white", BLACK)
        axes.scatter(column, row, 300, fill, edgecolors=ORANGE, linewidths=1.8)
        axes.text(column, row, str(number), color=ink, ha="center", va="center_baseline")


def tree_layout(trace: Trace) -> dict[Node, float]:
    """Each node's place across the page: leaves evenly spaced, and parents above their children."""
    children = {step.path: list(step.children) for step in trace.steps}
    places: dict[Node, float] = {}
    leaves = count()

    def place(node: Node) -> float:
        below = [place((*node, move)) for move in children.get(node, [])]
        places[node] = (below[0] + below[-1]) / 2 if below else next(leaves)
        return places[node]

    place(())
    return places


def _draw_tree(axes: Axes, trace: Trace) -> None:
    places = tree_layout(trace)
    points = {node: (across, len(node)) for node, across in places.items()}
    edges = [(points[node[:-1]], point) for node, point in points.items() if node]
    axes.add_collection(LineCollection(edges, color=GREY, linewidth=0.7, zorder=0))
    plan = trace.steps[-1].principal_variation
    line = np.array([points[plan[:length]] for length in range(len(plan) + 1)])
    axes.plot(
        *line.T, color=ORANGE, linewidth=2.5, zorder=1, label="The plan (principal variation)"
    )
    for parity, fill, mover in ((1, BLACK, "Black"), (0, "white", "White")):
        own = np.array(
            [point for node, point in points.items() if node and len(node) % 2 == parity]
        )
        across, down = own.T
        axes.scatter(across, down, 36, fill, edgecolors=BLACK, lw=0.8, label=f"{mover} moves")
    axes.scatter(places[()], 0, 40, GREY, marker="s", label="The position")
    axes.set(xticks=[], yticks=range(1, max(map(len, points)) + 1), ylabel="Moves ahead")
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4)
