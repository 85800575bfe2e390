"""The numbers of van Opheusden et al., Nature 618 (2023), and of the fits published with it."""

import math
from typing import NamedTuple

from plyfit.measures.summaries import SUMMARIES


class Reported(NamedTuple):
    """A number, with its standard error if there is one."""

    value: float = math.nan
    se: float = math.nan


MAIN = "main"
HUMAN_VS_HUMAN, LEARNING, TIME_PRESSURE = "human-vs-human", "learning", "time pressure"
PEOPLE = {HUMAN_VS_HUMAN: 40, LEARNING: 30, TIME_PRESSURE: 30}

LOSSES = {
    "main": 1.997,
    "no_center": 2.056,
    "no_two_connected": 2.068,
    "no_two_unconnected": 2.021,
    "no_three": 2.244,
    "no_four": 2.008,
    "no_feature_drop": 2.050,
    "no_passive_scale": 2.002,
    "no_pruning": 2.032,
    "no_tree": 2.016,
    "no_noise": 2.063,
    "fixed_iterations": 1.987,
    "fixed_depth": 2.015,
    "fixed_branching": 1.963,
    "tile_drop": 2.015,
    "optimal_weights": 2.031,
    "mcts": 2.107,
    "orientation_weights": 1.987,
    "orientation_drop": 1.995,
    "type_drop": 1.990,
    "triangle": 1.985,
    "opponent_scaling": 1.983,
}
"""Held-out loss per move in the human-vs-human experiment: the unweighted mean of its folds."""

MEANS = {
    "accuracy": Reported(0.408, 0.014),
    "chance_accuracy": Reported(0.047),
    "response_time_r": Reported(0.351, 0.029),
    "heuristic_quality": Reported(0.4967),
}
"""Over the human-vs-human participants."""

SUMMARY_CORRELATIONS = dict(
    zip(SUMMARIES, (0.88, 0.94, 0.90, 0.89, 0.85, 0.58, 0.83, 0.72, 0.89, 0.93), strict=True)
)
"""Between the model and the person, over those participants."""

RELIABILITIES = {
    "pruning_threshold": 0.62,
    "stopping_prob": 0.69,
    "feature_drop": 0.74,
    "lapse_rate": -0.04,
    "passive_scale": 0.71,
    "center_weight": 0.93,
    "w_two_connected": 0.92,
    "w_two_unconnected": 0.71,
    "w_three": 0.72,
    "w_four": 0.67,
}
"""Correlations between two independent fits of those participants."""

SLOPES = {
    LEARNING: {
        "planning_depth": Reported(0.255, 0.061),
        "feature_drop": Reported(-0.0119, 0.0028),
        "heuristic_quality": Reported(-0.0067, 0.0020),
    },
    TIME_PRESSURE: {
        "planning_depth": Reported(0.042, 0.018),
        "feature_drop": Reported(0.0027, 0.0010),
        "heuristic_quality": Reported(0.00086),
    },
}
"""The change with each session, or each second of the time limit."""
