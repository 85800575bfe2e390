"""Sampling the model: a pilot run on each unit's surrogate, which is then refitted and checked."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import expit, log_expit, logsumexp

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
_ROUGH, _MISJUDGED = 1.0, 0.03
"""A surrogate is refitted while its error has so large an SD in nats, or moves the chance that its
unit plans so far. Whether a doubtful unit plans sways depth more than all else."""
_FAR_OFF = 4
"""At so many times those limits, the draws are not kept."""
_CHECKED, _KNOTS, _FEWEST_NEAR = 100, 256, 4
_REPEAT_BLOCKS = 2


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
            if not (is_off := self._misfit(_CHECKED) > 1).any():
                break
            self._refit(is_off, MOST_POINTS)
        self.population = replace(self.population, typical=self._typical())
        for restarts in range(_MOST_RESTARTS + 1):
            self.population, self.divergences = replace(self.population, draws={}), 0
            self.extend()
            # A longer run can find a corner in which a surrogate is still wrong.
            misfit = self._misfit(_CHECKED)
            if restarts == _MOST_RESTARTS or misfit.max() < _FAR_OFF:
                break
            self._refit(misfit > 1, MOST_POINTS)

    def extend(self) -> None:
        """Add as many draws as were asked for at first."""
        before = self.population.draws
        self._chains, draws = self._chains.run(self._data(), self._rng, self._blocks)
        draws |= {name: np.concatenate([before[name], draws[name]], axis=1) for name in before}
        self.population = replace(self.population, draws=draws)
        self.divergences += self._chains.divergences
        self.__dict__.pop("own", None)

    def repeated(self, **changes: Any) -> Population:
        """A shorter sample under other `Assumptions`."""
        assumed = self.population.assumed._replace(**changes)
        data, rng = self._data(assumed), self.population.generator("repeat", *changes)
        chains, _ = self._chains.run(data, rng, warm_up=True)
        draws = chains.run(data, rng, min(_REPEAT_BLOCKS, self._blocks))[1]
        return replace(self.population, draws=draws, assumed=assumed)

    @cached_property
    def own(self) -> tuple[Floats, Floats]:
        """Each unit's points at `SOME_DRAWS`, and its surrogate's error there."""
        both, surrogates, odds = self._both_ways(SOME_DRAWS)
        does_not = odds > self.population.generator("plans").logistic(size=odds.shape)
        points = np.where(does_not[..., None], both[1], both[0])
        errors = self._exact(points) - np.where(does_not, surrogates[1], surrogates[0])
        return points, errors - errors.mean(axis=0)

    @property
    def rough_units(self) -> int:
        return int((self.own[1].std(axis=0) > _ROUGH).sum())

    def _misfit(self, most: int) -> Floats:
        """Each surrogate's errors at some draws, as a multiple of what is allowed."""
        both, surrogates, odds = self._both_ways(most)
        errors = np.array([self._exact(each) for each in both]) - surrogates
        whole = logsumexp(log_expit([-odds, odds]) + errors, axis=0)
        moved = (expit(odds + errors[1] - errors[0]) - expit(odds)).mean(axis=0)
        return np.maximum(whole.std(axis=0) / _ROUGH, abs(moved) / _MISJUDGED)

    def _refit(self, is_asked: Any, count: int) -> None:
        """At `count` points around each unit's draws, mostly where it plans or not as they say."""
        both, _, odds = self._both_ways(SOME_DRAWS)
        weights = np.sqrt(expit([-odds, odds])) + 0.1
        for unit in np.flatnonzero(is_asked).tolist():
            own = weights[..., unit]
            points = [
                around(draws[:, unit], int(count * each.sum() / own.sum()), self._rng, each)
                for draws, each in zip(both, own, strict=True)
            ]
            given = self.posteriors[unit], np.vstack(points), self._rng
            self._surrogates[unit] = self._surrogates[unit].refitted(*given)
        self._warm_up()

    def _both_ways(self, most: int) -> tuple[tuple[Floats, Floats], Floats, Floats]:
        """Draws × units: points with planning and without, their surrogates, and the odds."""
        population = self.population
        both, networks = population.own_points(most), [each.network for each in self._surrogates]
        found = np.array([[each(own[:, n]) for n, each in enumerate(networks)] for own in both])
        found = found.swapaxes(1, 2)
        draws = map(population.draw, population.places(most))
        before = np.array([non_planner_odds(each, population.units) for each in draws])
        return both, found, before + found[1] - found[0]

    def _exact(self, points: Floats) -> Floats:
        return np.transpose([exact(each, points[:, n]) for n, each in enumerate(self.posteriors)])

    def _warm_up(self) -> None:
        self._chains, draws = self._chains.run(self._data(), self._rng, warm_up=True)
        self.population = replace(self.population, draws=draws)
        self.warm_up += BLOCK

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
