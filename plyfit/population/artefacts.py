"""Is an effect an artefact? Its test in a study that has no effect, and under a wider prior."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd

from plyfit.fitting.posterior import Posterior
from plyfit.formula import Formula, parse_formula
from plyfit.measures.estimates import is_pooled
from plyfit.population.effects import pool_effects
from plyfit.population.pooled import pool_rows, quantities_of
from plyfit.results.tables import stack
from plyfit.seeds import derive_seed
from plyfit.stats.design import Untestable
from plyfit.stats.effects import corrected
from plyfit.stats.settings import Comparison

NO_EFFECT, WIDER_PRIOR = "no effect", "wider prior"
WIDTH = 3


def values_without_effects(
    participants: pd.DataFrame,
    posteriors: Sequence[Posterior],
    comparison: Comparison,
    draws: int,
    seed: int,
) -> pd.DataFrame:
    """Parameters for a comparison's units, from its population less the formula's effects."""
    rows, fitted = comparison.rows_of(participants), quantities_of(posteriors)
    terms = parse_formula(comparison.formula).terms
    known = tuple(term for term in terms if all(each.column not in fitted for each in term))
    try:
        pooled = pool_rows(rows, posteriors, Formula((), known), draws=draws, seed=seed)
    except Untestable:  # the comparison's own row says why
        pooled = pool_rows(rows, posteriors, None, draws=draws, seed=seed)
    return pooled.values_without_effects(rows, derive_seed(seed, NO_EFFECT))


def artefact_table(
    participants: pd.DataFrame,
    posteriors: Sequence[Posterior],
    simulated: Mapping[int, Sequence[Posterior]],
    comparisons: Sequence[Comparison],
    correction: str,
    draws: int,
    seed: int,
) -> pd.DataFrame:
    """Each pooled effect again for each `check`.

    `simulated` has, by a comparison's number, the posteriors of its study without effects.
    """
    pooled = partial(pool_effects, participants, correction=correction, draws=draws, seed=seed)
    tests = (
        pooled(simulated.get(number, []), [each]).assign(comparison=number)
        for number, each in enumerate(comparisons, 1)
    )
    wider = pooled(posteriors, comparisons, width=WIDTH)
    without = corrected(stack([wider[:0], *tests]), correction)
    table = stack([without.assign(check=NO_EFFECT), wider.assign(check=WIDER_PRIOR)])
    return table.loc[is_pooled(table), ["check", *wider.columns]].reset_index(drop=True)
