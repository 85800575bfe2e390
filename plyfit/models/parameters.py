"""A model's parameters: what each means, and where fitting looks for it."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from plyfit.errors import PlyfitError

Range = tuple[float, float]
Scale = Literal["linear", "log", "logit", "asinh"]


@dataclass(frozen=True)
class Parameter:
    """One number of a model. `bounds` limit fitting only; `domain` limits loading and scoring."""

    name: str
    description: str
    start: float
    bounds: Range
    plausible: Range
    """Where most people's values lie."""
    scale: Scale = "linear"
    """The units in which steps of one size matter about equally."""
    domain: Range = (-math.inf, math.inf)

    def check(self, value: float) -> float:
        """`value` as a float, if the model can run with it."""
        try:
            number = float(value)
        except (TypeError, ValueError):
            number = math.nan
        if not math.isfinite(number) or isinstance(value, bool):
            raise PlyfitError(f"parameter {self.name} must be a finite number, not {value!r}")
        low, high = self.domain
        if not low <= number <= high:
            allowed = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
            raise PlyfitError(
                f"parameter {self.name} is out of bounds: {number:g} is not {allowed}"
            )
        return number


def weight(name: str, description: str, start: float, plausible: Range | None = None) -> Parameter:
    """A weight, in units of the noise's standard deviation. Large ones differ by their ratios."""
    plausible = plausible or (start - 1.5, start + 1.5)
    bounds = min(plausible[0], 0) - 10, max(plausible[1], 0) + 10
    return Parameter(name, description, start, bounds, plausible, "asinh")


def drop_rate(name: str, what: str) -> Parameter:
    return Parameter(name, f"Chance of overlooking {what}", 0.2, (0, 1), (0.02, 0.5), domain=(0, 1))


def _factor(name: str, description: str) -> Parameter:
    return Parameter(name, description, 1, (0.25, 4), (0.5, 2), "log", (0, math.inf))


CORNERS = ("top_left", "top_right", "bottom_left", "bottom_right")

# Starts are near the medians of the published fits.
_ALL = (
    Parameter(
        "pruning_threshold",
        "Moves this far below the best are not explored",
        5,
        (0.1, 100),
        (1, 9),
        "log",
        domain=(0, math.inf),
    ),
    Parameter(
        "stopping_prob",
        "Chance of stopping after each iteration",
        0.005,
        (0.001, 1),
        (0.002, 0.1),
        "log",
        (1e-5, 1),
    ),
    drop_rate("feature_drop", "a feature for a whole search"),
    Parameter(
        "lapse_rate", "Chance of a random move", 0.02, (0.0001, 1), (0.01, 0.4), "log", (0, 1)
    ),
    replace(
        _factor("passive_scale", "Factor on the features of the player who is not to move"),
        bounds=(0.02, 6),
        plausible=(0.2, 1.5),
    ),
    weight("center_weight", "Worth of a stone, over its distance from the centre", 0.675, (0, 1.5)),
    *(
        replace(weight(f"w_{name}", f"Worth of {what}", start, plausible), bounds=(-10, highest))
        for name, what, start, plausible, highest in (
            ("two_connected", "two neighbours on an open line", 1, (0.5, 5), 40),
            ("two_unconnected", "two stones apart on an open line", 0.35, (0, 4), 40),
            ("three", "three on an open line", 3.2, (2, 20), 150),
            ("four", "four in a row", 15, (5, 500), 30_000),
        )
    ),
    weight("w_triangle", "Worth of a triangle with room to grow", 0.2, (-0.4, 0.8)),
    weight("w_phantom", "Worth of three on a diagonal that is too short to win", 0.5),
    weight("defensive_weight", "Extra worth of the threes of the player to move", 0, (-2, 4)),
    *(
        weight(f"opening_{corner}", f"Bonus for opening {corner.replace('_', ' ')}", 0)
        for corner in CORNERS
    ),
    weight("near_last_move", "Bonus for a move, over its distance from the last", 1, (0, 2)),
    weight("in_line_with_own_move", "Bonus for a move in line with one's last", 0.3, (-0.2, 0.8)),
    Parameter(
        "last_move_focus",
        "Odds ratio of overlooking a feature without a stone of the last two moves, to one with",
        4.5,
        (0.25, 100),
        (2.4, 9),
        "log",
        domain=(1e-6, 1e6),
    ),
    Parameter(
        "habit_rate",
        "Chance of repeating a move that one has often made with the same stones",
        0.6,
        (0, 1),
        (0.35, 0.85),
        domain=(0, 1),
    ),
    Parameter("weight_scale", "Factor on all weights", 1, (0, 10), (0.4, 2), domain=(0, math.inf)),
    _factor("vertical_scale", "Factor on vertical features"),
    _factor("diagonal_scale", "Factor on diagonal features"),
    _factor("opponent_scale", "The opponent's features over the searcher's own"),
    *(
        drop_rate(f"drop_{way}", f"a {way} feature")
        for way in ("horizontal", "vertical", "diagonal")
    ),
    *(
        drop_rate(f"drop_{group}", f"a feature of group {group}")
        for group in ("two_connected", "two_unconnected", "three", "four")
    ),
    drop_rate("tile_drop", "a square at each expansion"),
    Parameter("branching", "Moves kept at each expansion", 5, (1, 10), (2, 9), domain=(1, 64)),
    Parameter("depth", "Plies searched", 3, (1, 6), (1.5, 4.5), domain=(0, 64)),
    Parameter(
        "exploration",
        "Weight of exploration in selecting a move",
        0.5,
        (0, 10),
        (0.1, 2),
        domain=(0, math.inf),
    ),
)

PARAMETERS = {parameter.name: parameter for parameter in _ALL}
"""Every parameter that the searches understand."""
