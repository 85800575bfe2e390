"""What the shipped networks have learnt, and how: `main` and its lesions, and `focus_and_habit`."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from plyfit.likelihood.learning import LearningRound
from plyfit.likelihood.prior import Prior
from plyfit.likelihood.simulations import SimulationDesign
from plyfit.models.builtin import BUILT_IN, FOCUS_AND_HABIT, MAIN
from plyfit.models.parameters import Range, Scale
from plyfit.models.search import NO_PRUNING

SEED = 2023
ROUNDS = {
    MAIN.name: (
        LearningRound(blocks=112, steps=5000, rate=0.01, checks=200),
        LearningRound(blocks=448, steps=30_000, rate=0.005, checks=2000),
    ),
    FOCUS_AND_HABIT.name: (LearningRound(blocks=288, steps=18_000, rate=0.003, checks=2000),),
}
"""The second starts from the first's weights, and learns its model's own bounds and prior."""

# For each parameter of main: its scale, the region, and where most simulations lie. These are apart
# from the prior of fits, so that a change to that leaves the weights as they are.
_DESIGN: dict[str, tuple[Scale, Range, Range]] = {
    "pruning_threshold": ("log", (0.05, NO_PRUNING), (0.5, 18)),
    "stopping_prob": ("log", (0.0001, 1), (0.0005, 0.2)),
    "feature_drop": ("linear", (0, 1), (-0.02, 0.56)),
    "passive_scale": ("log", (0, 8), (0.13, 2)),
    "center_weight": ("asinh", (-12, 12), (-0.3, 2.1)),
    "w_two_connected": ("asinh", (-12, 50), (0.3, 7)),
    "w_two_unconnected": ("asinh", (-12, 50), (-0.2, 5)),
    "w_three": ("asinh", (-12, 200), (1.8, 32)),
    "w_four": ("asinh", (-12, 30_000), (4, 900)),
}
_LOADINGS = {
    "passive_scale": -0.6,
    "w_two_connected": 0.8,
    "w_two_unconnected": 0.75,
    "w_three": 0.85,
    "w_four": 0.6,
}
"""Weights are large or small together."""
_LESIONS = (
    *("no_center", "no_two_connected", "no_two_unconnected", "no_three", "no_four"),
    *("no_feature_drop", "no_passive_scale", "no_pruning", "no_tree", "self_only"),
)


def weights_of(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.npz")


@cache
def design() -> SimulationDesign:
    """That of `main`."""
    parameters = [
        replace(each, scale=_DESIGN[each.name][0], bounds=_DESIGN[each.name][1])
        for each in MAIN.parameters
        if each.name in _DESIGN
    ]
    spans = {name: span for name, (_, _, span) in _DESIGN.items()}
    lesions = [BUILT_IN[name].fixed for name in _LESIONS]
    return SimulationDesign(
        MAIN.adding(*parameters), Prior.of(parameters, spans, _LOADINGS), lesions
    )
