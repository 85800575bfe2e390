"""Evidence that a model fits, from its posteriors alone: no folds, and no further searches."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from plyfit.data import UNIT
from plyfit.data.schema import describe_unit
from plyfit.errors import PlyfitError
from plyfit.fitting.importance import RELIABLE_K
from plyfit.fitting.posterior import Posterior
from plyfit.games.board import Board
from plyfit.likelihood import MoveLikelihood
from plyfit.measures.intervals import median_and_ends
from plyfit.measures.summaries import SUMMARIES, square_statistics
from plyfit.models import Positions
from plyfit.models.policy import Floats
from plyfit.results.posteriors import MODEL_FIT, PREDICTIVE_CHECKS
from plyfit.seeds import derive_seed

_REPLICATIONS = 400


def model_fit(posteriors: Iterable[Posterior]) -> pd.DataFrame:
    """A row for each posterior: its leave-one-out loss, and the evidence that the person searches.

    The loss is by Pareto-smoothed importance sampling (Vehtari, Gelman and Gabry, 2017).
    """
    return pd.DataFrame(map(_fit_of, posteriors), columns=MODEL_FIT)


def _fit_of(posterior: Posterior) -> list[object]:
    from scipy.special import logsumexp

    joint = posterior.log_probabilities(posterior.points).astype(float)
    likelihood, values = _likelihood_of(posterior), posterior.prior.named(posterior.points)
    # A move is left out together with its time, but the loss is the move's, as in `test_nll`.
    is_timed = np.isfinite(likelihood.time_bounds).any()
    of_moves = likelihood.without_times().log_probabilities(values) if is_timed else joint
    efficiency = min(posterior.ess / len(joint), 1)
    weights, ks = zip(*(_left_out(move, efficiency) for move in joint.T), strict=True)
    losses = pd.Series(-logsumexp(np.array(weights) + of_moves.T, axis=1))

    evidence = np.nan
    if "stopping_prob" in values and _holds_without_search(likelihood):
        formulas = tuple(each for each in likelihood.formulas if each.parameter != "stopping_prob")
        at_once = values | {"stopping_prob": np.ones(len(joint))}
        without = replace(likelihood, formulas=formulas).log_probabilities(at_once)
        # The posterior mean of a likelihood ratio is a Bayes factor.
        evidence = -logsumexp((without - joint).sum(axis=1), b=1 / len(joint))
    chance, high = np.log(likelihood.choices).mean(), sum(not k <= RELIABLE_K for k in ks)
    return [*posterior.key, len(losses), losses.mean(), losses.sem(), chance, high, evidence]


def _left_out(log_likelihoods: Floats, efficiency: float) -> tuple[Floats, float]:
    """The draws' log weights without one move, and their Pareto k."""
    from arviz_stats.base import array_stats
    from scipy.special import log_softmax

    raw = log_softmax(-log_likelihoods)
    if np.ptp(log_likelihoods) < 1:  # no weight is thrice another, so there is no tail to smooth
        return raw, 0.0
    try:
        with np.errstate(all="ignore"):
            weights, k = array_stats.psislw(log_likelihoods, r_eff=efficiency)
    except ValueError:  # the whole tail is one draw, repeated
        return raw, np.inf
    return weights, float(k)


def _holds_without_search(likelihood: MoveLikelihood) -> bool:
    region = likelihood.region
    return bool(np.isclose(region.bounds[1, region.index("stopping_prob")], 1))


def _likelihood_of(posterior: Posterior) -> MoveLikelihood:
    if posterior.likelihood is None:
        raise PlyfitError("this posterior was stored without its likelihood: run its study again")
    return posterior.likelihood


def predictive_checks(
    posteriors: Iterable[Posterior],
    moves: pd.DataFrame,
    board: Board,
    level: float = 0.95,
    seed: int = 0,
) -> pd.DataFrame:
    """For each model, experiment and summary statistic: its mean over moves, seen and predicted.

    In each replication, everyone plays their own positions again at one draw of their posterior.
    `p` is twice the share of replications that lie as far out as what was seen, on its side.
    """
    places = moves.groupby(UNIT).indices
    sums: dict[tuple[str, str], Floats] = {}
    for posterior in posteriors:
        *unit, model = posterior.key
        own = moves.iloc[places.get(tuple(unit), [])]
        rng = np.random.default_rng(derive_seed(seed, "predictive checks", *posterior.key))
        found = _replicated(posterior, own, board, rng)
        sums[model, unit[0]] = sums.get((model, unit[0]), 0) + found
    rows = []
    for key, table in sums.items():
        for name, (count, observed, *replicated) in zip(SUMMARIES, table.T, strict=True):
            if count:
                ends = np.quantile(replicated, median_and_ends(level)) / count
                gaps = np.round(np.array(replicated) - observed, 6)
                beyond = min((gaps >= 0).sum(), (gaps <= 0).sum())
                p = min(2 * (beyond + 1) / (len(gaps) + 1), 1)
                rows.append([*key, name, int(count), level, observed / count, *ends, p])
    return pd.DataFrame(rows, columns=PREDICTIVE_CHECKS)


def _replicated(
    posterior: Posterior, moves: pd.DataFrame, board: Board, rng: np.random.Generator
) -> Floats:
    """For each statistic, a column: the moves that have it, its sum, and each replication's."""
    likelihood, positions = _likelihood_of(posterior), Positions.of(moves)
    legal = positions.legal_moves(board)
    if not np.array_equal(legal.sum(axis=1), likelihood.choices):
        raise PlyfitError(f"the posterior of {describe_unit(*posterior.key[:3])} has other moves")
    points = np.resize(posterior.points, (_REPLICATIONS, len(posterior.prior)))
    chosen = likelihood.sample(posterior.prior.named(points), rng)
    each = np.arange(len(moves))
    squares = np.vstack([moves["square"], np.argsort(~legal, kind="stable")[each, chosen]])
    statistics = square_statistics(positions, board)[each, squares]
    return np.vstack([np.isfinite(statistics[0]).sum(axis=0), np.nansum(statistics, axis=1)])
