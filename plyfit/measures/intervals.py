"""Each person's intervals, and how much their moves taught."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import repeat

import numpy as np
import pandas as pd

from plyfit.fitting import FitSettings
from plyfit.fitting.emulator import emulate
from plyfit.fitting.posterior import Posterior
from plyfit.likelihood import LearntLikelihood
from plyfit.likelihood.blas import one_thread
from plyfit.measures.play import PlayMeasure
from plyfit.measures.trees import heuristic_quality
from plyfit.models import Model, Positions, SearchPolicy
from plyfit.models.policy import Counts, Floats
from plyfit.models.search import TreeSearch
from plyfit.results.measures import QUALITY, SEARCH
from plyfit.results.posteriors import OWN_INTERVALS
from plyfit.seeds import derive_seed

_FROM_THE_PRIOR, _AROUND_THE_DRAWS, _DRAWS = 48, 48, 64
_WIDER = 1.5
_SEARCHES = 20
"""At each point, each in another of the reference positions."""
PRIORS_SHARE = 0.5
"""With a normal prior and likelihood, the prior's weight in the estimate is the posterior's
variance over the prior's. Above a half, the estimate is mostly the prior's."""

MOSTLY_PRIOR = "the estimate rests more on the prior than on the moves"
UNSETTLED = "the sampler did not settle: raise posterior.effort"


def with_measures(
    posterior: Posterior,
    model: Model,
    reference: pd.DataFrame,
    fit: FitSettings | None = None,
    seed: int = 0,
    effort: float = 1.0,
    likelihood: LearntLikelihood | None = None,
) -> Posterior:
    """The posterior with the measures of `tree_statistics` that the model has.

    `likelihood` is as in `fit_posterior`.
    """
    if not isinstance(model.planner, TreeSearch) or posterior.likelihood is None:
        return posterior
    fit = fit or FitSettings()
    prior, frozen = posterior.prior, fit.for_model(model).frozen
    learnt = likelihood or fit.recipe(model).likelihood()
    rng = np.random.default_rng(derive_seed(seed, "measures", *posterior.points[0]))
    draws, centre = posterior.points, posterior.points.mean(axis=0)
    points = np.concatenate(
        [
            rng.standard_normal((_FROM_THE_PRIOR, len(prior))),
            centre + _WIDER * (draws[:_AROUND_THE_DRAWS] - centre),
            draws[-_DRAWS:],
        ]
    )
    everywhere, known = Positions.of(reference), reference.dropna(subset="value")
    everywhere.check(model.board)
    valued, truth = Positions.of(known), known["value"].to_numpy()
    # All points together go through the positions evenly.
    searches = max(round(_SEARCHES * effort), 2)
    order = np.resize(rng.permutation(len(everywhere)), (len(points), searches))

    def measured(values: Floats, rows: Counts, draws: int) -> list[float]:
        policy = model.policy(frozen | dict(zip(prior.names, values, strict=True)))
        assert isinstance(policy, SearchPolicy)
        trees = policy.simulate(everywhere[rows], 1, draws)
        quality = heuristic_quality(policy, valued, truth) if len(known) else [np.nan] * 2
        return [*np.mean([trees.depth, trees.branching, trees.iterations], axis=1), *quality]

    seeds = rng.integers(2**63, size=len(points)).tolist()
    # On the main thread, each call to the engine would start a thread.
    with one_thread(), ThreadPoolExecutor(1) as worker:
        found = np.array(list(worker.map(measured, prior.values(points), order, seeds)))
        varies = np.isfinite(found).all(axis=0) & (np.ptp(found, axis=0) > 1e-9)
        # The network knows how a tree grows with the parameters. The engine corrects it.
        expected = np.ones_like(found)
        expected[:, : len(SEARCH)] = posterior.likelihood.tree_sizes(prior.named(points))
        ratios, weights = found / expected, expected / (1 + expected)
        measures = {
            name: emulate(points, ratios[:, [place]], weights[:, place])
            for place, name in enumerate(SEARCH + QUALITY)
            if name not in model.names and varies[place]
        }
        values, even = frozen | prior.named(points), np.ones(len(points))
        for name, play in PlayMeasure.all_of(model).items():
            played = play.by_network(values, learnt)[:, None]
            if name == "foresight":  # where searching matters most, the network falls short
                order = np.resize(rng.permutation(len(play.positions)), (len(points), 2 * searches))
                each = pd.DataFrame(values).to_dict("records")
                engine = np.c_[list(worker.map(play.by_engine, each, repeat(1), seeds, order))]
                played += emulate(points, engine - played, even)(points)
            if np.ptp(played) > 1e-9:
                measures[name] = emulate(points, played, even)
    return replace(posterior, measures=measures)


def interval_table(posteriors: Iterable[Posterior], level: float = 0.95) -> pd.DataFrame:
    """A row for each posterior and `quantity`, with its interval and the prior's.

    `narrowed` is the share of the prior's spread that the moves took away, on the scale on which
    the prior is normal. `mostly_prior` says that they took away less than half of its variance.
    """
    shares, rows = median_and_ends(level), []
    for posterior in posteriors:
        for name, after in posterior.values().items():
            scores, before = posterior.normal_scores(name), posterior.from_the_prior(name)
            spread = max(scores.std(), 1e-3)
            is_prior, settled = bool(spread**2 > PRIORS_SHARE), bool(posterior.settled)
            note = "; ".join([MOSTLY_PRIOR] * is_prior + [UNSETTLED] * (not settled))
            ends = (*np.quantile(after, shares), *np.quantile(before, shares[1:]))
            rows.append(
                [*posterior.key, name, level, *ends, max(1 - spread, 0), is_prior, settled, note]
            )
    return pd.DataFrame(rows, columns=OWN_INTERVALS)


def median_and_ends(level: float) -> list[float]:
    """The shares of a posterior that lie below its median, and below its interval's ends."""
    return [0.5, (1 - level) / 2, (1 + level) / 2]
