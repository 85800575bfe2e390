"""The selection of models across people."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln

from plyfit.report.questions import of_selection
from plyfit.stats.model_selection import random_effects, select_models


def test_selection_matches_a_sum_over_all_assignments():
    evidence = -9.0 * (np.arange(3) != np.array([0, 0, 0, 0, 0, 1, 2])[:, None])
    whose = np.array(list(product(range(3), repeat=7)))
    counts = 1 + (whose[..., None] == np.arange(3)).sum(axis=1)
    fit = np.exp(evidence[np.arange(7), whose].sum(axis=1))
    weights = fit * np.exp(gammaln(counts).sum(axis=1) - gammaln(10) + gammaln(3))
    risk = fit.sum() / 3**7 / (fit.sum() / 3**7 + weights.sum())
    rng = np.random.default_rng(0)
    draws = rng.gamma(counts[rng.choice(len(whose), 100_000, p=weights / weights.sum())])
    most = np.bincount(draws.argmax(axis=1)) / len(draws)

    found = random_effects(evidence - 300)
    assert found["omnibus_risk"][0] == pytest.approx(risk, abs=0.003)
    assert found["frequency"].tolist() == pytest.approx(
        weights @ counts / weights.sum() / 10, 0.003
    )
    assert found["protected_exceedance"].tolist() == pytest.approx(
        (1 - risk) * most + risk / 3, abs=0.004
    )


def test_selection_sums_a_persons_shared_folds_and_three_people_decide_nothing():
    rows = product([*"abc"], ["1", "2"], [1, 2], ["good", "poor"])
    fits = pd.DataFrame(rows, columns=["participant", "condition", "fold", "model"])
    fits = fits.assign(experiment="", n_test=50, test_nll=2 + 0.1 * (fits["model"] == "poor"))
    table = select_models(fits.drop(index=1))
    assert table[["model", "people"]].to_numpy().tolist() == [["good", 3], ["poor", 3]]
    assert table["protected_exceedance"][0] == pytest.approx(15 / 16 * 2 / 3 + 1 / 6, abs=1e-4)
    assert next(of_selection(table)).startswith("No model is clearly the most common")
    assert select_models(fits.assign(n_test=np.nan)).empty
    assert select_models(fits[fits["model"] == "good"]).empty
