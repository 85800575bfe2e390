"""What a fitted model's searches look like, how well it judges positions, and how it plays."""

import math

import numpy as np
import pandas as pd

from plyfit.measures.play import PlayMeasure
from plyfit.models import Model, Positions, SearchPolicy
from plyfit.models.policy import Floats
from plyfit.models.search import TreeSearch
from plyfit.results.measures import FITTED, LIMITS, QUALITY, SEARCH
from plyfit.seeds import derive_seed
from plyfit.stats.numbers import correlation


def tree_statistics(
    fits: pd.DataFrame,
    model: Model,
    reference: pd.DataFrame,
    *,
    samples: int = 2,
    every: int = 1,
    seed: int = 0,
    threads: int = 1,
) -> pd.DataFrame:
    """`fits` with each row's planning depth, branching, iterations, heuristic quality and play.

    Each row searches every `every`th of the `reference` positions `samples` times, and the
    standard positions of `best_move_rate` and `foresight` twice as often (0 skips the searches).
    Heuristic quality uses all positions that have a value. What a model does not have, such as a
    tree or a heuristic, is NaN.
    """
    searched = Positions.of(reference[::every])
    known = reference.dropna(subset="value")
    valued, truth = Positions.of(known), known["value"].to_numpy()
    play = PlayMeasure.all_of(model) if isinstance(model.planner, TreeSearch) else {}
    rows = np.full((len(fits), len(FITTED)), np.nan)
    for row, fit in zip(rows, fits.to_dict("records"), strict=True):
        values = {name: fit[name] for name in model.names}
        policy = model.policy(values)
        if not isinstance(policy, SearchPolicy):
            continue
        if samples:
            # Everyone's fold gets the same draws, which takes noise out of their differences.
            draws = derive_seed(seed, "trees", str(fit.get("fold")))
            trees = policy.simulate(searched, samples, draws, threads=threads)
            row[: len(SEARCH)] = trees.depth.mean(), trees.branching.mean(), trees.iterations.mean()
            for name, each in play.items():
                found = each.by_engine(values, 2 * samples, draws, threads=threads)
                row[FITTED.index(name)] = np.clip(found, *LIMITS[name])
        if len(known):
            row[len(SEARCH) : len(SEARCH + QUALITY)] = heuristic_quality(policy, valued, truth)
    measured = zip(FITTED, rows.T, strict=True)
    # A model such as `uct` has its iterations as a parameter.
    return fits.assign(**{name: column for name, column in measured if name not in model.names})


def heuristic_quality(policy: SearchPolicy, positions: Positions, truth: Floats) -> list[float]:
    """As the paper's code computes it, and as its text describes it."""
    three, passive, two = (
        policy.parameters.get(name, math.nan)
        for name in ("w_three", "passive_scale", "w_two_connected")
    )
    published_scale = (three + passive * two) / 2 / 0.4 or math.nan
    values = policy.heuristic.values(positions)
    return [correlation(np.tanh(values / scale), truth) for scale in (published_scale, 20)]
