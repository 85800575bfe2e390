"""A cheap surrogate of a unit's learnt log-likelihood: a peak less a sum of squares.

The squares are of a small network's outputs, so the surrogate can follow a curved ridge or a
plateau, but never rise for ever. It is fitted to the likelihood's own values, so no prior has to be
divided out. It has two heads: for a person at a point, and for one who is there but does not plan.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
import optax

from plyfit.fitting.posterior import Posterior
from plyfit.likelihood.autodiff import jax, jnp
from plyfit.models.policy import Floats
from plyfit.population.model import STOPPING, without_planning

_HIDDEN, _POINTS, _NEW_POINTS = 24, 2048, 512
_STEPS, _BATCH, _RATE = 3000, 128, 0.03
_NEAR_THE_PEAK = 6.0
"""In nats. Further down, only the relative error counts."""


class Network(NamedTuple):
    """`hidden` and `direct` have their bias as a last row. A study's has an axis of units too."""

    hidden: Any
    direct: Any
    outputs: Any
    peaks: Any

    def __call__(self, points: Any) -> Any:
        """Both heads' log-likelihoods, for a column for each point: 2 × points."""
        bent = (1 + _affine(self.hidden, points) ** 2) ** 0.5
        terms = _affine(self.direct, points) + _product(self.outputs, bent)
        return self.peaks.reshape(2, -1) - (terms**2).reshape(2, len(points), -1).sum(axis=1) / 2


def _affine(matrix: Any, columns: Any) -> Any:
    return _product(matrix[:-1], columns) + matrix[-1].reshape(matrix.shape[1], -1)


def _product(matrix: Any, columns: Any) -> Any:
    return matrix.T @ columns if matrix.ndim == 2 else _by_unit(matrix, columns)


@jax.custom_vjp
def _by_unit(matrices: Any, columns: Any) -> Any:
    """XLA fuses this sum, and its derivative written likewise, into one quick loop over units."""
    return sum(matrices[row] * columns[row] for row in range(len(matrices)))


_by_unit.defvjp(
    lambda matrices, columns: (_by_unit(matrices, columns), matrices),
    lambda matrices, slopes: (None, _by_unit(matrices.swapaxes(0, 1), slopes)),
)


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
            points = _around(posterior.points, _POINTS, rng)
            # Someone who does not plan may have any stopping_prob in the population.
            anywhere = np.outer(np.arange(_POINTS) % 8 == 0, posterior.prior.names == STOPPING)
            points = np.where(anywhere, rng.standard_normal(points.shape), points)
            values, scale = exact(posterior, points), np.linalg.inv(_root(points)).T
            whitening = np.block([[scale, np.zeros((size, 1))], [-points.mean(axis=0) @ scale, 1]])
            start = Network(
                0.3 * rng.standard_normal((size + 1, _HIDDEN)),
                0.6 * np.tile(np.eye(size + 1, size), 2),
                0.02 * rng.standard_normal((_HIDDEN, 2 * size)),
                values.max(axis=1) - values.max(),
            )
            fresh = cls(start, whitening, points[:0], values[:, :0], values.max())
            _FITTED[posterior] = fresh._trained(points, values, np.arange(_POINTS), 1)
        return _FITTED[posterior]

    @property
    def network(self) -> Network:
        """It takes points, and gives log-likelihoods less `peak`."""
        hidden, direct, *others = self.whitened
        return Network(self.whitening @ hidden, self.whitening @ direct, *others)

    def refitted(self, posterior: Posterior, draws: Floats, rng: np.random.Generator) -> Self:
        """Trained further, as much around these draws as on all that it knew."""
        points = np.vstack([draws, _around(draws, _NEW_POINTS, rng)])[:_NEW_POINTS]
        known, half = len(self.points), _POINTS // 2
        rows = np.r_[rng.choice(known, half, replace=False), known + np.arange(half) % len(points)]
        return self._trained(points, exact(posterior, points), rng.permutation(rows), 1 / 3)

    def _trained(self, points: Floats, values: Floats, rows: Any, effort: float) -> Self:
        points = np.vstack([self.points, points], dtype=np.float32)
        values = np.hstack([self.values, values - self.peak], dtype=np.float32)
        inputs = points @ self.whitening[:-1, :-1] + self.whitening[-1, :-1]
        batches = rows.reshape(-1, _BATCH)
        found = _descended(
            self.whitened,
            inputs[batches].swapaxes(1, 2),
            values[:, batches].swapaxes(0, 1),
            round(effort * _STEPS),
            effort * _RATE,
        )
        return type(self)(Network(*map(np.array, found)), self.whitening, points, values, self.peak)


_FITTED: WeakKeyDictionary[Posterior, Any] = WeakKeyDictionary()


def exact(posterior: Posterior, points: Floats) -> Floats:
    """What a surrogate stands for: 2 × points."""
    stopping = posterior.prior.names == STOPPING
    heads = [points, without_planning(points, stopping)][: 1 + stopping.any()]
    found = [posterior.log_probabilities(each).sum(axis=1, dtype=float) for each in heads]
    return np.array([found[0], found[-1]])


def _around(draws: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Draws that are shaken, some a little and some far, to cover a posterior and its slopes."""
    shaken = rng.standard_normal((count, draws.shape[1])) @ _root(draws).T
    return rng.choice(draws, count) + rng.uniform(0, 0.8, (count, 1)) * shaken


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
