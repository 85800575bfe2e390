"""Each experiment's population, and the pooled estimate of each of its people."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from plyfit.data import UNIT
from plyfit.fitting.posterior import Posterior
from plyfit.formula import Formula, Term, Variable, parse_formula
from plyfit.likelihood.blas import one_thread
from plyfit.measures.intervals import median_and_ends
from plyfit.population.pooled import Pooled, pool_rows, quantities_of
from plyfit.results.posteriors import POOLED, POPULATION
from plyfit.results.tables import KEY, stack
from plyfit.seeds import derive_seed
from plyfit.stats.design import Untestable, complete_rows
from plyfit.stats.effects import person_numbers
from plyfit.stats.settings import Comparison

FEWEST_PEOPLE = 8
FEW_PEOPLE = f"with fewer than {FEWEST_PEOPLE} people, this rests largely on the prior"

_IMAGINED = 48
"""People for each draw of the population. Each is measured by another unit's emulator."""


def population_tables(
    posteriors: Sequence[Posterior],
    sheet: pd.DataFrame,
    comparisons: Sequence[Comparison] = (),
    level: float = 0.95,
    *,
    draws: int = 500,
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The mean and SD of each quantity in each experiment; and each unit's pooled estimates.

    A unit is pooled with those like it: in its condition, and in the columns of the `sheet` that
    the `comparisons` name.
    """
    units = pd.DataFrame([each.key for each in posteriors], columns=KEY)
    units = units.merge(sheet.drop(columns="model", errors="ignore"), how="left", on=UNIT)
    rows, people = [], []
    for (model, experiment), table in units.groupby(["model", "experiment"], sort=False):
        asked = [each for each in comparisons if each.experiment in (None, experiment)]
        given = Formula((), tuple(_terms(table, asked)))
        try:
            pooled = pool_rows(table, posteriors, given, draws=draws, seed=seed)
        except Untestable:  # as when two comparisons name the same groups differently
            pooled = pool_rows(table, posteriors, None, draws=draws, seed=seed)
        about = {"model": model, "experiment": experiment, "level": level}
        with one_thread():
            rows += [about | row for row in _summaries(pooled, level, seed)]
            people += [
                pooled.table[KEY].assign(
                    quantity=name, pooled=np.median(pooled.joint_draws(name), axis=0)
                )
                for name in pooled.main_quantities
            ]
    return pd.DataFrame(rows, columns=POPULATION), stack(people)[POOLED]


def _terms(table: pd.DataFrame, comparisons: Sequence[Comparison]) -> Iterator[Term]:
    """The condition and the comparisons' predictors, where they vary and everyone has them."""
    named = (each for c in comparisons for each in parse_formula(c.formula).predictors)
    by_column = {each.column: each for each in (Variable("condition"), *named)}
    for variable in (each for name, each in by_column.items() if name in table):
        try:
            if len(complete_rows(table, Formula((), ((variable,),)))) == len(table):
                yield (variable,)
        except Untestable:
            continue


def _summaries(pooled: Pooled, level: float, seed: int) -> Iterator[dict[str, Any]]:
    from scipy.special import ndtr, ndtri

    population, prior = pooled.population, pooled.posteriors[0].prior
    rng = np.random.default_rng(derive_seed(seed, "imagined"))
    # The same evenly spread people for every draw, so that only the population's doubt remains.
    even = ndtri((np.arange(_IMAGINED) + 0.5) / _IMAGINED)
    standard = rng.permuted(even[:, None].repeat(len(prior), axis=1) / even.std(), axis=0)
    asked = np.resize(rng.permutation(len(pooled.posteriors)), _IMAGINED)
    expected = (population.design[asked] @ population.coefficients).swapaxes(0, 1)
    # Whichever units were asked, their mean is the population's.
    expected += population.centres - expected.mean(axis=0)
    points = expected + population.spreads * standard[:, None]
    values = prior.named(points)
    people, shares = len(np.unique(person_numbers(pooled.table))), median_and_ends(level)

    for name in quantities_of(pooled.posteriors):
        if name not in values:
            values[name] = np.array(
                [
                    pooled.posteriors[n].measure(name, own)
                    for n, own in zip(asked.tolist(), points, strict=True)
                ]
            )
        means, sds = values[name].mean(axis=0), values[name].std(axis=0)
        can_be_zero = name in prior.names[prior.bounds[0] < 0]
        yield {
            "quantity": name,
            "people": people,
            **dict(zip(("mean", "low", "high"), np.quantile(means, shares), strict=True)),
            "p": 2 * ndtr(-abs(means.mean()) / means.std()) if can_be_zero else np.nan,
            **dict(zip(("sd", "sd_low", "sd_high"), np.quantile(sds, shares), strict=True)),
            "note": FEW_PEOPLE * (people < FEWEST_PEOPLE),
        }
