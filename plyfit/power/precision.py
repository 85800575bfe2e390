"""How much people differ in a measure, and how well some number of moves shows one person's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from plyfit.errors import PlyfitError, unknown
from plyfit.fitting.posterior import Posterior
from plyfit.population.pooled import Pooled, pool_rows
from plyfit.power.people import scaled
from plyfit.results.tables import KEY

MOVES_A_GAME = 8.0
_LEAST = 1e-3

# From `python benchmarks/power.py FOLDER calibrate`: `sd`, the `error` at _MOVES, and `caution`.
_MOVES = 120
_DEFAULTS = {
    "pruning_threshold": (0.509, 0.499, 1.47),
    "stopping_prob": (0.867, 1.18, 1.28),
    "feature_drop": (0.129, 0.164, 1.09),
    "lapse_rate": (0.533, 0.732, 1.89),
    "passive_scale": (0.454, 0.389, 1.2),
    "center_weight": (0.304, 0.265, 1.07),
    "w_two_connected": (0.321, 0.456, 1.31),
    "w_two_unconnected": (0.344, 0.45, 1.29),
    "w_three": (1.36, 1.81, 1.44),
    "planning_depth": (1.3, 1.47, 1.21),
    "branching_factor": (5.4, 4.48, 1.31),
    "iterations": (0.854, 1.09, 1.25),
    "heuristic_quality": (0.083, 0.0805, 1.13),
    "heuristic_quality_fixed_scale": (0.0708, 0.0689, 1.12),
}
_FALL = 0.40
"""The error falls with this power of the moves: less than 0.5, since parameters trade off."""


@dataclass(frozen=True)
class Precision:
    """All in the measure's units, or in its logarithm's."""

    measure: str
    sd: float
    """Of people's true values."""
    error: float
    """The SD of an estimate that no prior shrinks, from `moves` moves."""
    moves: float
    moves_a_game: float
    source: str
    caution: float = 1
    """The error that a pooled test allows for, over the true one."""
    sd_interval: tuple[float, float] | None = None

    def error_at(self, moves: float) -> float:
        return self.error * (self.moves / moves) ** _FALL


def default_precision(measure: str) -> Precision:
    """For the model `main` on 9x4, from simulated people who were fitted."""
    if measure not in _DEFAULTS:
        raise PlyfitError(f"without a --pilot: {unknown('measure', measure, _DEFAULTS)}")
    sd, error, caution = _DEFAULTS[measure]
    source = "plyfit's default population of simulated players"
    return Precision(measure, sd, error, _MOVES, MOVES_A_GAME, source, caution)


def pooled(posteriors: Sequence[Posterior]) -> Pooled:
    return pool_rows(pd.DataFrame([each.key for each in posteriors], columns=KEY), posteriors, None)


def error_of(study: Pooled, measure: str) -> tuple[float, float]:
    """The `error` and the `caution` of a study's posteriors. No true value is needed."""
    population = study.in_population[0].from_the_prior(measure)
    left = np.mean([each.normal_scores(measure).var() for each in study.in_population])
    error = math.sqrt(left / max(1 - left, _LEAST))  # what narrows the population so far
    # A test works on the prior's scale, and leaves all other parameters as wide as their prior.
    prior = study.posteriors[0].from_the_prior(measure)
    spread = ndtri((prior.searchsorted(population) + 0.5) / (len(prior) + 1)).var()
    widths = np.array([each.normal_scores(measure).var() for each in study.posteriors])
    noise = widths / np.maximum(1 - widths, _LEAST)
    allowed = math.sqrt(1 / np.mean(spread / (spread + noise)) - 1)
    return error * scaled(measure, population).std(), max(allowed / error, 1)
