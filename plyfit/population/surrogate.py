"""A cheap surrogate of a unit's learnt log-likelihood: a peak less a sum of squares.

The squares are of a small network's outputs, so the surrogate can follow a curved ridge or a
plateau, but never rise for ever. It is fitted to the likelihood's own values, so no prior has to be
divided out.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
import optax
from scipy.special import chdtri

from plyfit.fitting.importance import importance_sample
from plyfit.fitting.posterior import Posterior
from plyfit.likelihood.autodiff import jax, jnp
from plyfit.models.policy import Floats
from plyfit.population.model import search_axes, without_planning

_HIDDEN, _POINTS = 32, 2048
_STEPS, _BATCHES, _BATCH, _RATE = 3000, 64, 128, 0.03
MOST_POINTS = _BATCHES * _BATCH * 3 // 4
_WIDER, _ESS = 2.0, 50
_BEYOND = 0.001
"""The share of the prior that lies outside its bulk."""
_NEAR_THE_PEAK = 6.0
"""In nats. Further down, only the relative error counts."""


class Network(NamedTuple):
    """`hidden` and `direct` have their bias as a last row. A study's has units on a first axis."""

    hidden: Any
    direct: Any
    outputs: Any
    peak: Any

    def __call__(self, points: Any) -> Any:
        """The log-likelihood of each row of `points`."""
        bent = (1 + _affine(self.hidden, points) ** 2) ** 0.5
        terms = _affine(self.direct, points) + bent @ self.outputs
        return self.peak - (terms**2).sum(axis=-1) / 2


def _affine(matrix: Any, rows: Any) -> Any:
    return rows @ matrix[..., :-1, :] + matrix[..., -1:, :]


@dataclass(frozen=True, eq=False)
class Surrogate:
    """One unit's network, and the likelihood's values that it was fitted to."""

    whitened: Network
    whitening: Floats
    """Takes (point, 1) to the network's (inputs, 1)."""
    points: Any
    values: Any
    peak: float

    @classmethod
    def of(cls, posterior: Posterior) -> Self:
        """Fitted around the unit's own posterior, and so the same in every study."""
        if posterior not in _FITTED:
            rng, size = np.random.default_rng(0), len(posterior.prior)
            points = around(posterior.points, _POINTS, rng)
            search = search_axes(posterior.prior.names.tolist())
            short = rng.standard_normal((len(search), _POINTS // 8))
            points[::8] = without_planning(points[::8].T, short, search).T
            # One who does not plan may have any search in the population.
            points[1::16] += (
                (rng.standard_normal((_POINTS // 16, size)) - points[1::16]) @ search.T @ search
            )
            if len(search):
                others = around(_if_not_planning(posterior, search, rng), _POINTS // 2, rng)
                points = np.vstack([points, others])
            values, scale = exact(posterior, points), np.linalg.inv(_root(points)).T
            whitening = np.block([[scale, np.zeros((size, 1))], [-points.mean(axis=0) @ scale, 1]])
            start = Network(
                0.3 * rng.standard_normal((size + 1, _HIDDEN)),
                0.6 * np.eye(size + 1, size),
                0.02 * rng.standard_normal((_HIDDEN, size)),
                np.zeros(()),
            )
            fresh = cls(start, whitening, points[:0], values[:0], values.max())
            _FITTED[posterior] = fresh._trained(points, values, rng.permutation(len(points)), 1)
        return _FITTED[posterior]

    @property
    def network(self) -> Network:
        """It takes points, and gives log-likelihoods less `peak`."""
        hidden, direct, *others = self.whitened
        return Network(self.whitening @ hidden, self.whitening @ direct, *others)

    def refitted(self, posterior: Posterior, points: Floats, rng: np.random.Generator) -> Self:
        """Trained further: for three quarters at these points, and longer if they are more."""
        known = len(self.points)
        rows = np.r_[rng.choice(known, len(points) // 3), known + np.arange(len(points))]
        effort = min(len(points) / MOST_POINTS + 1 / 8, 1)
        return self._trained(points, exact(posterior, points), rng.permutation(rows), effort)

    def _trained(self, points: Floats, values: Floats, rows: Any, effort: float) -> Self:
        points = np.vstack([self.points, points], dtype=np.float32)
        values = np.hstack([self.values, values - self.peak], dtype=np.float32)
        inputs = points @ self.whitening[:-1, :-1] + self.whitening[-1, :-1]
        batches = np.resize(rows, (_BATCHES, _BATCH))
        found = _descended(
            self.whitened,
            inputs[batches],
            values[batches],
            round(effort * _STEPS),
            effort * _RATE,
        )
        return type(self)(Network(*map(np.array, found)), self.whitening, points, values, self.peak)


_FITTED: WeakKeyDictionary[Posterior, Any] = WeakKeyDictionary()
_TRUSTED: WeakKeyDictionary[Posterior, tuple[float, float]] = WeakKeyDictionary()


def exact(posterior: Posterior, points: Floats) -> Floats:
    """What a surrogate stands for: the learnt log-likelihood, as far as it can be trusted.

    Far outside the prior the network can promise tens of nats that the engine does not give, and
    heavy tails would let a person collect them. So no point fits better than the unit's own best
    draw, and beyond both the prior's bulk and those draws, the prior's own decline applies.
    """
    if posterior not in _TRUSTED:
        own = posterior.points
        reach = max(chdtri(own.shape[1], _BEYOND), (own**2).sum(axis=1).max())
        _TRUSTED[posterior] = _learnt(posterior, own).max(), reach
    best, reach = _TRUSTED[posterior]
    excess = ((points**2).sum(axis=1) - reach).clip(0)
    return np.minimum(_learnt(posterior, points), best) - excess / 2


def _learnt(posterior: Posterior, points: Floats) -> Floats:
    return posterior.log_probabilities(points).sum(axis=1, dtype=float)


def _if_not_planning(posterior: Posterior, search: Floats, rng: np.random.Generator) -> Floats:
    """Draws given a short search. Extreme weights can stand in for planning, and heavy tails let a
    person have them, so the prior of the other parameters is widened."""

    def placed(scores: Floats) -> Floats:
        return without_planning(_WIDER * scores.T, search @ scores.T, search).T

    size = len(posterior.prior)
    found = importance_sample(lambda scores: exact(posterior, placed(scores)), size, _ESS, rng)
    return placed(found.resampled(_POINTS, rng))


def around(
    draws: Floats, count: int, rng: np.random.Generator, weights: Floats | None = None
) -> Floats:
    """Draws that are shaken, some a little and some far, to cover a posterior and its slopes."""
    shaken = rng.standard_normal((count, draws.shape[1])) @ _root(draws).T
    chosen = rng.choice(draws, count, p=None if weights is None else weights / weights.sum())
    return chosen + rng.uniform(0, 0.8, (count, 1)) * shaken


def _root(draws: Floats) -> Any:
    covariance = np.atleast_2d(np.cov(draws.T))
    return np.linalg.cholesky(covariance + 1e-8 * np.eye(len(covariance)))


@jax.jit
def _descended(start: Network, inputs: Any, values: Any, steps: Any, rate: Any) -> Network:
    optimiser = optax.adam(lambda step: rate * jnp.cos(step / steps * jnp.pi / 2) ** 2, b2=0.99)

    def loss(network: Network, batch: Any) -> Any:
        pair = network(inputs[batch]), values[batch]
        near = (_NEAR_THE_PEAK * jnp.arcsinh(each / _NEAR_THE_PEAK) for each in pair)
        return optax.huber_loss(*near).mean()

    def step(number: Any, carried: Any) -> Any:
        network, state = carried
        updates, state = optimiser.update(jax.grad(loss)(network, number % len(inputs)), state)
        return optax.apply_updates(network, updates), state

    return jax.lax.fori_loop(0, steps, step, (start, optimiser.init(start)))[0]
