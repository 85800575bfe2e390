"""The prior that a model has unless it declares another, and a narrow one.

For each parameter, a prior gives the interval that holds 95% of it, before bounds cut it off.
docs/method.md gives the source of the first, and docs/fitting.md the risk of the second.
"""

from collections.abc import Mapping

from plyfit.models.parameters import Range

NARROW_PRIOR: dict[str, Range] = {
    "pruning_threshold": (1.0, 17.0),
    "stopping_prob": (0.00015, 0.086),
    "feature_drop": (-0.082, 0.48),
    "lapse_rate": (0.0057, 0.07),
    "passive_scale": (0.35, 2.7),
    "center_weight": (-0.058, 1.6),
    "w_two_connected": (0.44, 1.6),
    "w_two_unconnected": (-0.16, 0.78),
    "w_three": (0.33, 6.3),
    "w_four": (3.4, 27.0),
}
"""From the published fits of the learning and time-pressure experiments."""

DEFAULT_PRIOR: dict[str, Range] = {
    "pruning_threshold": (0.25, 30.0),
    "stopping_prob": (0.0001, 0.4),
    "feature_drop": (0.0, 0.6),
    "lapse_rate": (0.0003, 0.3),
    "passive_scale": (0.08, 2.0),
    "center_weight": (-0.1, 1.8),
    "w_two_connected": (0.4, 7.0),
    "w_two_unconnected": (-0.2, 7.0),
    "w_three": (1.9, 60.0),
    "w_four": (3.0, 10_000.0),
}
"""It has seen the generalization and eye-tracking experiments only: see benchmarks/prior.py."""

LOADINGS = {
    "feature_drop": 0.5,
    "lapse_rate": -0.4,
    "passive_scale": -0.6,
    "w_two_connected": 0.85,
    "w_two_unconnected": 0.8,
    "w_three": 0.9,
    "w_four": 0.65,
}
"""On the one factor that the default prior's parameters share: weights are large together."""


def loadings_under(spans: Mapping[str, Range]) -> dict[str, float]:
    """A parameter with a prior of its own is independent of the others."""
    return {name: each for name, each in LOADINGS.items() if spans.get(name) == DEFAULT_PRIOR[name]}
