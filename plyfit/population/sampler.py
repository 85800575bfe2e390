"""Sampling the model on surrogates, which are checked and refitted where the draws lie."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import log_expit, logsumexp

from plyfit.errors import PlyfitError
from plyfit.fitting.emulator import Emulator, emulate
from plyfit.fitting.posterior import Posterior
from plyfit.models.policy import Floats
from plyfit.population.chains import BLOCK, Chains, Data
from plyfit.population.draws import SOME_DRAWS, Population, quantities_of
from plyfit.population.model import (
    Assumptions,
    Units,
    non_planner_odds,
)
from plyfit.population.surrogate import MOST_POINTS, Network, Surrogate, around, exact
from plyfit.seeds import derive_seed

_NO_FLOOR = -30.0
_MOST_REFITS, _MOST_RESTARTS = 4, 2
_ROUGH, _MISJUDGED = 1.0, 0.05
"""A surrogate is refitted while its error has so large an SD in nats, or moves the chance that its
unit plans so far. Whether a doubtful unit plans sways depth more than all else."""
_FAR_OFF = 4
"""At so many times those limits, the draws are not kept."""
_KNOTS, _FEWEST_NEAR = 256, 4
_REPEAT_BLOCKS = 2


class SurrogateCheck(NamedTuple):
    """The surrogates at some draws. Each is planning or not × draws × units."""

    points: Floats
    shares: Floats
    """The logarithm of each way's chance, by the surrogate."""
    errors: Floats
    """The log-likelihood less the surrogate."""

    @property
    def weights(self) -> Floats:
        """What the shares would be by the likelihood, truncated as by Ionides (2008)."""
        logs, draws = self.shares + self.errors, self.shares.shape[1]
        usual = np.median(logsumexp(logs, axis=0), axis=0)
        weights = np.exp(np.minimum(logs - usual, np.log(draws) / 2))
        return weights / weights.sum(axis=0).mean(axis=0)

    @property
    def misfit(self) -> Floats:
        """Each unit's errors, as a multiple of what is allowed."""
        moved = (self.weights[1] - np.exp(self.shares[1])).mean(axis=0)
        whole = logsumexp(self.shares + self.errors, axis=0)
        return np.maximum(whole.std(axis=0) / _ROUGH, abs(moved) / _MISJUDGED)


class Sampler:
    """`population` holds the draws so far."""

    def __init__(
        self,
        table: pd.DataFrame,
        posteriors: Sequence[Posterior],
        units: Units,
        draws: int,
        seed: int,
        width: float = 1.0,
    ) -> None:
        """`draws` are for each chain."""
        if any(each.prior != posteriors[0].prior for each in posteriors):
            raise PlyfitError("only posteriors with the same bounds and prior can be pooled")
        self.posteriors, self._blocks = posteriors, -(-draws // BLOCK)
        self._rng = np.random.default_rng(derive_seed(seed, "chains"))
        self._surrogates = [Surrogate.of(each) for each in posteriors]
        assumed = Assumptions(float(width), _NO_FLOOR, np.ones(len(units.first_unit)))
        self.population = Population(table, units, {}, assumed, posteriors[0], seed)
        self._chains, self.warm_up = Chains.start(self._data(assumed), self._rng), 0

        self._warm_up()
        self._warm_up()
        self._refit(np.ones(len(posteriors), bool), MOST_POINTS // 4)
        for _ in range(_MOST_REFITS - 1):
            if not (is_off := self._check.misfit > 1).any():
                break
            self._refit(is_off, MOST_POINTS)
        self.population = replace(self.population, typical=self._typical())
        for restarts in range(_MOST_RESTARTS + 1):
            self.population, self.divergences = replace(self.population, draws={}), 0
            self.extend()
            # A longer run can find a corner in which a surrogate is still wrong.
            misfit = self._check.misfit
            if restarts == _MOST_RESTARTS or misfit.max() < _FAR_OFF:
                break
            self._refit(misfit > 1, MOST_POINTS)

    def extend(self) -> None:
        """Add as many draws as were asked for at first."""
        before = self.population.draws
        self._chains, draws = self._chains.run(self._data(), self._rng, self._blocks)
        draws |= {name: np.concatenate([before[name], draws[name]], axis=1) for name in before}
        self.divergences += self._chains.divergences
        self._keep(draws)

    def repeated(self, **changes: Any) -> Population:
        """A shorter sample under other `Assumptions`."""
        assumed = self.population.assumed._replace(**changes)
        data, rng = self._data(assumed), self.population.generator("repeat", *changes)
        chains, _ = self._chains.run(data, rng, warm_up=True)
        draws = chains.run(data, rng, min(_REPEAT_BLOCKS, self._blocks))[1]
        return replace(self.population, draws=draws, assumed=assumed)

    @property
    def own(self) -> tuple[Floats, Floats]:
        """Each unit's points at `SOME_DRAWS`, and its surrogate's error there."""
        points, shares, errors = self._check
        plans = self.population.generator("plans").random(shares.shape[1:]) < np.exp(shares[0])
        errors = np.where(plans, errors[0], errors[1])
        return np.where(plans[..., None], points[0], points[1]), errors - errors.mean(axis=0)

    @property
    def rough_units(self) -> int:
        return int((self.own[1].std(axis=0) > _ROUGH).sum())

    @cached_property
    def _check(self) -> SurrogateCheck:
        population = self.population
        both = np.array(population.own_points(SOME_DRAWS))
        rows = both.reshape(-1, *both.shape[2:]).swapaxes(0, 1)
        surrogates = [each.network(own) for each, own in zip(self._surrogates, rows, strict=True)]
        found, true = (
            np.transpose(each).reshape(both.shape[:-1])
            for each in (surrogates, [*map(exact, self.posteriors, rows)])
        )
        draws = map(population.draw, population.places(SOME_DRAWS))
        odds = [non_planner_odds(each, population.units) for each in draws] + found[1] - found[0]
        return SurrogateCheck(both, log_expit([-odds, odds]), true - found)

    def _refit(self, is_asked: Any, count: int) -> None:
        """At `count` points around each unit's draws, and most where its likelihood lies."""
        check = self._check
        weights = np.sqrt(np.maximum(check.weights, np.exp(check.shares))) + 0.1
        for unit in np.flatnonzero(is_asked).tolist():
            own = weights[..., unit]
            points = [
                around(draws[:, unit], int(count * each.sum() / own.sum()), self._rng, each)
                for draws, each in zip(check.points, own, strict=True)
            ]
            given = self.posteriors[unit], np.vstack(points), self._rng
            self._surrogates[unit] = self._surrogates[unit].refitted(*given)
        self._warm_up()

    def _warm_up(self) -> None:
        self._chains, draws = self._chains.run(self._data(), self._rng, warm_up=True)
        self.warm_up += BLOCK
        self._keep(draws)

    def _keep(self, draws: dict[str, Floats]) -> None:
        self.population = replace(self.population, draws=draws)
        self.__dict__.pop("_check", None)

    def _data(self, assumed: Assumptions | None = None) -> Data:
        networks = zip(*(each.network for each in self._surrogates), strict=True)
        stacked, population = Network(*map(np.stack, networks)), self.population
        stacked = stacked._replace(peak=stacked.peak[:, None])
        return Data(population.units, stacked, population.search, assumed or population.assumed)

    def _typical(self) -> Posterior:
        """One set of measures for the study. Each knot averages those of the nearest units."""
        first, rng = self.posteriors[0], self._rng
        asked = np.resize(rng.permutation(len(self.posteriors)), _KNOTS)
        plans, does_not = self.population.own_points()
        draw, is_short = rng.integers(len(plans), size=_KNOTS), np.arange(_KNOTS)[:, None] % 8 == 0
        points = np.where(is_short, does_not[draw, asked], plans[draw, asked])
        points += rng.uniform(0, 0.6, (_KNOTS, 1)) * rng.standard_normal(points.shape)

        distances = cdist(points, [each.points.mean(axis=0) for each in self.posteriors])
        nearest = distances.argsort(axis=1)[:, : max(len(self.posteriors) // 6, _FEWEST_NEAR)]

        def merged(name: str) -> Emulator:
            outputs = np.hstack([each.measures[name](points) for each in self.posteriors])
            means = np.take_along_axis(outputs, nearest, axis=1).mean(axis=1, keepdims=True)
            return emulate(points, means, np.ones(_KNOTS))

        names = quantities_of(self.posteriors)[len(first.prior) :]
        return replace(first, measures={name: merged(name) for name in names})
