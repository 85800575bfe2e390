"""The participants table has one estimate of each quantity, and the intervals have the others."""

import numpy as np
import pandas as pd
import pytest

from plyfit.measures.estimates import with_intervals, with_other_estimates
from plyfit.results.tables import KEY


@pytest.fixture
def best_fits():
    table = pd.DataFrame({"experiment": "", "participant": [*"aba"], "condition": ""})
    table = table.assign(model=["main", "main", "uct"], estimate="best_fit")
    fitted = {"lapse_rate": [0.1, 0.2, 0.3], "planning_depth": [10, 20, np.nan]}
    return table.assign(**fitted, mostly_prior="", flags="", planning_depth_high="yes")


@pytest.fixture
def intervals(best_fits):
    """Of `main` alone, in another order."""
    units = best_fits.loc[[1, 0], KEY]
    table = pd.concat(
        [
            units.assign(quantity="planning_depth", median=[2, 1], mostly_prior=[True, False]),
            units.assign(quantity="lapse_rate", median=[0.02, 0.01], mostly_prior=[True, False]),
        ],
        ignore_index=True,
    )
    return table.assign(low=table["median"] / 2, high=table["median"] * 2)


def test_a_posterior_takes_the_place_of_its_best_fit(best_fits, intervals):
    table = with_intervals(best_fits, intervals)
    assert list(table.iloc[1, 4:].items()) == [
        ("estimate", "posterior_median"),
        *[("lapse_rate", 0.02), ("lapse_rate_low", 0.01), ("lapse_rate_high", 0.04)],
        *[("planning_depth", 2), ("planning_depth_low", 1), ("posterior_planning_depth_high", 4)],
        ("mostly_prior", "planning_depth,lapse_rate"),
        ("flags", ""),
        ("planning_depth_high", "yes"),
    ]
    assert table.loc[0, ["planning_depth", "mostly_prior"]].tolist() == [1, ""]


def test_a_model_without_posteriors_keeps_its_best_fit(best_fits, intervals):
    row = with_intervals(best_fits, intervals).iloc[2]
    assert row[["estimate", "lapse_rate", "mostly_prior"]].tolist() == ["best_fit", 0.3, ""]
    assert np.isnan(row["lapse_rate_low"])


def test_the_other_estimates_go_to_their_rows(best_fits, intervals):
    pooled = intervals.loc[[3, 0], [*KEY, "quantity"]].assign(pooled=[0.015, 1.5])
    table = with_other_estimates(intervals, best_fits, pooled)
    assert table["median"].tolist() == [2, 1, 0.02, 0.01]
    assert table["best_fit"].tolist() == [20, 10, 0.2, 0.1]
    assert table["pooled"].fillna(0).tolist() == [1.5, 0, 0, 0.015]
