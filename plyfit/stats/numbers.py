"""Small statistics that are NaN, with no warning, where the data cannot give them."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from plyfit.data import person_of
from plyfit.data.populations import as_members


def as_people(table: pd.DataFrame) -> pd.DataFrame:
    """The table with each id of a run, such as `101:R_x7`, replaced by that of its person.

    A population's moves go back to its members.
    """
    table = as_members(table)
    ids = table["participant"].astype(str)
    return table.assign(participant=ids.map({each: person_of(each) for each in ids.unique()}))


class Mean(NamedTuple):
    """A mean with its standard error, 95% interval, and two-sided p value against 0."""

    mean: float
    se: float
    low: float
    high: float
    p: float
    n: int


def correlation(first: ArrayLike, second: ArrayLike) -> float:
    """Pearson's r over the pairs that are complete."""
    pairs = np.array([first, second], float)
    pairs = pairs.compress(np.isfinite(pairs).all(axis=0), axis=1)
    if pairs.shape[1] < 3 or not np.ptp(pairs, axis=1).all():
        return math.nan
    return float(np.corrcoef(pairs)[0, 1])


def mean_interval(values: ArrayLike) -> Mean:
    """The mean of the values that are not missing, by Student's t."""
    from scipy.special import stdtr, stdtrit

    known = pd.Series(values, dtype=float).dropna()
    mean, se, df = known.mean(), known.sem(), len(known) - 1
    margin = stdtrit(df, 0.975) * se
    p = 2 * stdtr(df, -abs(mean) / se) if se > 0 else math.nan
    return Mean(mean, se, mean - margin, mean + margin, p, len(known))


def weighted_means(
    table: pd.DataFrame, by: list[str], columns: list[str], weight: str
) -> pd.DataFrame:
    """Means of `columns` for each group of `by`. A missing value has no weight."""
    groups = [table[name] for name in by]
    totals = table[columns].mul(table[weight], axis=0).groupby(groups).sum(min_count=1)
    return totals / table[columns].notna().mul(table[weight], axis=0).groupby(groups).sum()


def in_natural_order(labels: Iterable[str]) -> list[str]:
    """The distinct labels, sorted so that 5 comes before 10."""

    def key(label: str) -> list[str | float]:
        parts = re.split(r"(\d+(?:\.\d+)?)", label)
        return [float(part) if place % 2 else part for place, part in enumerate(parts)]

    return sorted(sorted(set(labels)), key=key)


def adjusted(p_values: pd.Series, method: str) -> pd.Series:
    """P values corrected for there being several. Missing ones are not counted as tests."""
    tested = p_values.dropna().astype(float)
    if method == "none" or len(tested) < 2:
        return p_values.astype(float)
    from statsmodels.stats.multitest import multipletests

    corrected = multipletests(tested, method=method)[1]
    return pd.Series(corrected, tested.index).reindex(p_values.index)
