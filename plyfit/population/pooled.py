"""The study as one model: plausible values for everyone, from which effects are tested."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, product
from typing import Any

import numpy as np
import pandas as pd

from plyfit.errors import PlyfitError
from plyfit.fitting.posterior import Posterior
from plyfit.formula import Formula
from plyfit.likelihood.blas import one_thread
from plyfit.models.policy import Floats
from plyfit.population.plausible import check_contrasts, plausible_scores, posterior_of_rows
from plyfit.population.population import Population, learn_population
from plyfit.results.measures import MEASURES_WITH_INTERVALS
from plyfit.results.tables import KEY
from plyfit.seeds import derive_seed
from plyfit.stats.design import build_design
from plyfit.stats.effects import person_numbers
from plyfit.stats.remarks import MOVES_RATIO
from plyfit.stats.terms import People

NUMBER_OF_MOVES = "the number of moves"

_CLEAR = 2.576
"""In SDs of its posterior, an effect whose 99% interval leaves out 0."""
_ASKED = 16
"""So many units' measures show what an effect does to a measure."""


@dataclass(frozen=True, eq=False)
class Pooled:
    """Some rows of the participants table, with what it takes to pool them."""

    table: pd.DataFrame
    posteriors: Sequence[Posterior]
    predictors: Floats
    terms: Sequence[str]
    """The term of each column of `predictors`."""
    count: int
    """Of draws."""
    seed: int
    width: float

    @property
    def main_quantities(self) -> list[str]:
        main = (*self.posteriors[0].prior.names, *MEASURES_WITH_INTERVALS)
        return [name for name in quantities_of(self.posteriors) if name in main]

    @property
    def trades_off(self) -> bool:
        return len(self.posteriors[0].prior) > 1

    def draws(self, quantity: str) -> Floats:
        """Plausible values of a quantity, as if nothing else had an effect: draws × rows."""
        person, seed = person_numbers(self.table), derive_seed(self.seed, "pool", quantity)
        scores = plausible_scores(
            self.posteriors, quantity, self.predictors, person, self.count, seed, self.width
        )
        pairs = zip(self.posteriors, scores.T, strict=True)
        return np.column_stack([each.at_normal_scores(quantity, own) for each, own in pairs])

    @cached_property
    def population(self) -> Population:
        """The model of all parameters together."""
        person, seed = person_numbers(self.table), derive_seed(self.seed, "population")
        return learn_population(
            self.posteriors, person, self.count, seed, self.width, self.predictors
        )

    @cached_property
    def in_population(self) -> list[Posterior]:
        """Each row's posterior with that population in place of the prior."""
        found = self.population
        expected = found.design @ found.coefficients
        spread = np.sqrt((found.spreads**2).mean(axis=0) + expected.var(axis=(0, 1)))
        return [
            replace(each, points=points, centre=found.centres.mean(axis=0), spread=spread)
            for each, points in zip(self.posteriors, found.points.swapaxes(0, 1), strict=True)
        ]

    def joint_draws(self, quantity: str) -> Floats:
        """As `draws`, but from the model of all parameters."""
        return np.column_stack(
            [each.quantity(quantity, each.points) for each in self.in_population]
        )

    @cached_property
    def clearly_changed(self) -> dict[str, list[str]]:
        """For each term that clearly changes any, those quantities.

        With such a term, `draws` would pass its effect on to all that trade off with them. The
        number of moves counts too: `draws` leaves other parameters at the prior, which pulls
        harder on fewer moves.
        """
        if not self.trades_off:
            return {}
        varies = np.ptp(self.predictors, axis=0) > 0
        terms = list(compress(self.terms, varies))
        found: dict[str, list[str]] = defaultdict(list)
        with one_thread():
            effects = self.population.coefficients.swapaxes(0, 1)[1:]
            for (term, effect), name in product(
                zip(terms, effects, strict=True), self.main_quantities
            ):
                change = self._change_in(name, effect)
                if abs(change.mean()) > _CLEAR * change.std() and name not in found[term]:
                    found[term].append(name)
        lengths = np.log([each.moves for each in self.posteriors])
        for term, column in zip(terms, self.predictors.T[varies], strict=True):
            high = column > column.mean()
            gap = abs(lengths[high].mean() - lengths[~high].mean())
            if gap >= math.log(MOVES_RATIO) and NUMBER_OF_MOVES not in found[term]:
                found[term].append(NUMBER_OF_MOVES)
        return dict(found)

    def _change_in(self, quantity: str, effect: Floats) -> Floats:
        """Draws of what an effect on the parameters does to a quantity, on any scale."""
        if quantity in (prior := self.posteriors[0].prior).names:
            return effect @ prior.mixing[:, prior.index(quantity)]
        asked = self.in_population[:: math.ceil(len(self.posteriors) / _ASKED)]
        higher, lower = (
            np.mean([each.measure(quantity, each.points + half) for each in asked], axis=0)
            for half in (effect / 2, -effect / 2)
        )
        return higher - lower

    def trusted_draws(self, quantity: str) -> Floats:
        """For what rests on all terms at once."""
        return self.joint_draws(quantity) if self.clearly_changed else self.draws(quantity)

    def values_without_effects(self, rows: pd.DataFrame, seed: int) -> pd.DataFrame:
        """For each of `rows`, parameters drawn from the population, whatever its predictors."""
        rng, person, found = np.random.default_rng(seed), person_numbers(rows), self.population
        draw, prior = rng.integers(len(found.centres)), self.posteriors[0].prior
        own, shared = rng.standard_normal((2, len(person), len(prior)))
        levels = zip(np.sqrt(found.variances[draw]), (own, shared[person]), strict=False)
        points = found.centres[draw] + sum(spread * offsets for spread, offsets in levels)
        return rows[KEY].assign(**dict(zip(prior.names, prior.values(points).T, strict=True)))


def quantities_of(posteriors: Sequence[Posterior]) -> list[str]:
    """The parameters and measures that all of these posteriors have."""
    if not posteriors:
        return []
    measures = [n for n in posteriors[0].measures if all(n in p.measures for p in posteriors)]
    return [*posteriors[0].prior.names.tolist(), *measures]


def posteriors_of(table: pd.DataFrame, posteriors: Iterable[Posterior]) -> dict[Any, Posterior]:
    """By index, the posterior of each row of a participants table that has one."""
    return posterior_of_rows(table, posteriors).to_dict()


def pool_rows(
    table: pd.DataFrame,
    posteriors: Iterable[Posterior],
    given: Formula | None,
    *,
    draws: int = 500,
    seed: int = 0,
    width: float = 1.0,
) -> Pooled:
    """Pool the rows of one model's participants that have a posterior and `given`'s predictors.

    Plausible values tell truly only of `given`'s terms, and of one quantity at a time.
    """
    own = posteriors_of(table, posteriors)
    table = table.loc[list(own)]
    predictors, terms = np.zeros((len(table), 0)), []
    if given and given.terms:
        design = build_design(table, given)
        table, predictors = table.loc[design.data.index], design.matrix
        terms = [each.term for each in design.contrasts]
    people = People(person_numbers(table))
    # What varies both within and between people may have a different effect in each way.
    within = people.deviations(predictors)
    between = predictors - within
    between[:, np.ptp(between, axis=0) <= 1e-9 * np.ptp(predictors, axis=0)] = 0
    parts = np.column_stack([within, between])
    check_contrasts(parts)
    chosen = [own[row] for row in table.index]
    if any(each.prior != chosen[0].prior for each in chosen):
        raise PlyfitError("only posteriors with the same bounds and prior can be pooled")
    return Pooled(table, chosen, parts, 2 * terms, draws, seed, width)
