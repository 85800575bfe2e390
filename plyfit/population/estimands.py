"""What a question asks of the draws, and its repeats under other assumptions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from plyfit.models.policy import Floats
from plyfit.population import diagnostics
from plyfit.population.draws import POINTS, Population
from plyfit.population.model import STOPPING
from plyfit.population.projection import Projected, Projection
from plyfit.results.measures import PLAY, SEARCH

if TYPE_CHECKING:
    from plyfit.population.sampler import Sampler

Row = dict[str, Any]

WIDER, HIGHER_FLOOR = 2.0, 2.5
"""The factors on the scales of the population's prior, and on the floor of `stopping_prob`."""
_OBSERVED_DRAWS = 4000
_MARGIN = 2
"""Someone is left out if so many times their influence, to first order, would undo a finding."""


@dataclass(eq=False)
class Estimand:
    """Some rows of a table of results, each a function of some regressions' coefficients."""

    projections: list[Projection]
    combine: Callable[[list[Floats]], Floats]
    """From each regression's coefficients to each row's value, both on the last axis."""
    rows: list[Row]
    draws: Floats = field(init=False)
    """Draws × rows."""
    fits: list[Projected] = field(init=False)
    """Each regression's, with draws on a first axis."""

    @property
    def quantities(self) -> set[str]:
        return {name for each in self.projections for name in each.quantities}


def estimate_from_draws(
    estimands: Sequence[Estimand], population: Population, most: int | None = None
) -> None:
    """Give each its draws, and each of its rows their summary."""
    for estimand, fits in zip(estimands, _fits(estimands, population, most), strict=True):
        estimand.fits, estimand.draws = fits, estimand.combine([f.coefficients for f in fits])
        for row, draws in zip(estimand.rows, estimand.draws.T, strict=True):
            row |= diagnostics.summary_of(draws) | diagnostics.diagnostics(draws, population.chains)


def _fits(
    estimands: Sequence[Estimand], population: Population, most: int | None = None
) -> list[list[Projected]]:
    if not estimands:
        return []
    names = {POINTS}.union(*(each.quantities for each in estimands))
    found: dict[Projection, list[Projected]] = {
        p: [] for each in estimands for p in each.projections
    }
    counted = population.assumed.counted
    for place, values in zip(population.places(most), population.studies(names, most), strict=True):
        normals = population.generator("weights", *place).normal(size=(2, len(counted)))
        for projection, fits in found.items():
            fit = projection.fit(values, counted)
            fits.append(
                fit._replace(
                    coefficients=projection.resampled(fit, *normals), influence=np.zeros(0)
                )
            )
    stacked = {
        p: Projected._make(map(np.array, zip(*fits, strict=True))) for p, fits in found.items()
    }
    return [[stacked[p] for p in each.projections] for each in estimands]


def estimate_from_observed(estimand: Estimand, rng: np.random.Generator) -> None:
    """For one that holds no fitted value, and so needs no model."""
    everyone = np.ones(estimand.projections[0].people)
    normals = rng.normal(size=(_OBSERVED_DRAWS, 2, len(everyone)))
    fits = [(each, each.fit({}, everyone)) for each in estimand.projections]
    draws = estimand.combine([np.array([p.resampled(fit, *n) for n in normals]) for p, fit in fits])
    for row, own in zip(estimand.rows, draws.T, strict=True):
        row |= diagnostics.summary_of(own)


def has_converged(estimands: Sequence[Estimand], population: Sequence[Row], draws: int) -> bool:
    """The rows of the `population` only have to be good enough to show."""
    excess = (diagnostics.LARGEST_R_HAT - 1) * max(diagnostics.FULL_DRAWS / draws, 1)
    if any(row.get("r_hat", 1) > diagnostics.UNCONVERGED for row in population):
        return False
    return all(row["r_hat"] <= 1 + excess for each in estimands for row in each.rows)


def repeat(estimands: Sequence[Estimand], sampler: "Sampler") -> None:
    """Add each row's estimate under a wider prior, another floor and without one person."""
    population = sampler.population

    def again(
        name: str, some: Sequence[Estimand], other: Population, only: Row | None = None
    ) -> None:
        for estimand, fits in zip(some, _fits(some, other), strict=True):
            draws = estimand.combine([each.coefficients for each in fits])
            for row, own in zip(estimand.rows, draws.T, strict=True):
                if only is None or row is only:
                    row |= diagnostics.with_ends(name, own)
                    note_failure(row, name)

    @cache
    def without(person: int) -> Population:
        return sampler.repeated(
            counted=1.0 * (np.arange(len(population.units.first_unit)) != person)
        )

    if estimands:
        again("wider_prior", estimands, sampler.repeated(width=WIDER * population.assumed.width))
    searched = [each for each in estimands if each.quantities & {STOPPING, *SEARCH, *PLAY}]
    if searched and (floor := _higher_floor(population)) is not None:
        again("other_floor", searched, sampler.repeated(floor=floor))
    for estimand in (each for each in estimands if any(map(_is_clear, each.rows))):
        for row, shifts in zip(estimand.rows, _influence(estimand, sampler).T, strict=True):
            losses = losses_without(estimand, row, shifts)
            person, nearer_end = losses.argmax(), min(abs(row["low"]), abs(row["high"]))
            if _is_clear(row) and nearer_end < _MARGIN * losses[person]:
                first = population.table.iloc[population.units.first_unit[person]]
                row["left_out"] = first["participant"]
                again("one_person", [estimand], without(int(person)), row)


def _is_clear(row: Row) -> bool:
    return row["low"] * row["high"] > 0 and not row.get("obstacle")


def losses_without(estimand: Estimand, row: Row, shifts: Floats) -> Floats:
    """About how much nearer to 0 a row's interval moves, or widens, without each person."""
    widening = estimand.projections[-1].widening()
    own = widening[:, row["column"]] if "column" in row else widening.max(axis=1)
    return np.sign(row["estimate"]) * shifts + own * (row["high"] - row["low"]) / 2


def note_failure(row: Row, name: str) -> None:
    """Add a repeat to `fails` if the row's interval leaves out 0, and the repeat's does not."""
    sign = np.sign(row["estimate"])
    ends = [
        min(sign * row[f"{start}low"], sign * row[f"{start}high"]) for start in ("", f"{name}_")
    ]
    if ends[0] > 0 and not ends[1] > 0:
        row["fails"] = ",".join(filter(None, [row.get("fails"), name]))


def _higher_floor(population: Population) -> float | None:
    if not len(population.search):
        return None
    prior, scores = population.typical.prior, np.linspace(-6, 6, 500)
    values = prior.named(np.outer(scores, population.search[0]))[STOPPING]
    floor = HIGHER_FLOOR * values[0]
    return float(np.interp(floor, values, scores)) if floor < values[-1] else None


def _influence(estimand: Estimand, sampler: "Sampler") -> Floats:
    """People × rows: about how far each person moves each estimate.

    It is their influence on the true values' regression, times the factor by which the error of
    measuring those widens the posterior (Louis, 1982).
    """
    population = sampler.population
    values = population.values(sampler.own[0][::2], {POINTS, *estimand.quantities})
    shifts = []
    for draw in range(len(next(iter(values.values())))):
        own = {name: each[[draw]] for name, each in values.items()}
        fits = [each.fit(own, population.assumed.counted) for each in estimand.projections]
        whole = estimand.combine([each.coefficients for each in fits])
        shifts.append(
            whole - estimand.combine([each.coefficients - each.influence for each in fits])
        )
    complete = np.square(shifts).sum(axis=1).mean(axis=0)
    return np.mean(shifts, axis=0) * np.maximum(estimand.draws.var(axis=0) / complete, 1)
