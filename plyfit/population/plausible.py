"""Plausible values of one quantity, by which a regression carries everyone's uncertainty."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from plyfit.fitting.posterior import Posterior
from plyfit.models.policy import Floats
from plyfit.population.pooling import MOST_PREDICTORS, pool
from plyfit.results.tables import KEY
from plyfit.stats.design import Untestable
from plyfit.stats.regression import Ints

FEWEST_SPARE = 4
"""People beyond a regression's coefficients. With fewer, its interval rests on normality alone."""


def posterior_of_rows(table: pd.DataFrame, posteriors: Iterable[Posterior]) -> pd.Series:
    """For each row of a participants table that has one, its posterior."""
    by_key = {each.key: each for each in posteriors}
    keys = table[KEY].itertuples(index=False, name=None)
    return pd.Series([by_key.get(key) for key in keys], table.index, object).dropna()


def has_quantity(posterior: Posterior, quantity: str) -> bool:
    return quantity in posterior.prior.names or quantity in posterior.measures


def check_contrasts(predictors: Floats) -> None:
    if (np.ptp(predictors, axis=0) > 0).sum() > MOST_PREDICTORS:
        raise Untestable(f"a pooled model takes at most {MOST_PREDICTORS} contrasts")


def plausible_scores(
    posteriors: Sequence[Posterior],
    quantity: str,
    predictors: Floats,
    person: Ints,
    draws: int,
    seed: int,
    width: float = 1.0,
) -> Floats:
    """Draws × units of normal scores, from a population that is learnt with these predictors."""
    check_contrasts(predictors)
    scores = [each.normal_scores(quantity) for each in posteriors]
    fewest = min(map(len, scores))
    return pool(
        np.array([each[:fewest] for each in scores]), predictors, person, draws, seed, width
    ).scores
