"""People whose likelihoods are normal and known, so that the truth is too."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from plyfit.fitting.posterior import Posterior
from plyfit.likelihood.prior import Prior
from plyfit.population.study import pool_study
from plyfit.results.tables import KEY
from plyfit.stats.settings import StatisticsSettings


@dataclass
class Readings:
    senses: np.ndarray
    readings: np.ndarray

    def log_probabilities(self, values):
        return -((np.transpose(list(values.values())) @ self.senses.T - self.readings) ** 2) / 2


class Study:
    """Each unit's `senses` read its true point with an `error` that is standard normal."""

    def __init__(self, true, senses, errors, names=("x", "y"), **columns):
        rng, size = np.random.default_rng(5), len(names)
        ends = np.array([[0.0], [1], [-9], [9]]).repeat(size, axis=1)
        prior = Prior(np.array(names), np.array(["linear"] * size), *ends, np.eye(size))
        defaults = {"participant": np.arange(len(true)).astype(str), "condition": "", "moves": 99}
        table = pd.DataFrame(defaults | columns).assign(experiment="", model="m")
        self.posteriors, senses = [], np.broadcast_to(senses, (len(true), size, size))
        self.readings = (senses @ true[..., None])[..., 0] + errors
        for row, own, reading in zip(table.to_dict("records"), senses, self.readings, strict=True):
            covariance = np.linalg.inv(own.T @ own + np.eye(size))
            points = rng.multivariate_normal(covariance @ own.T @ reading, covariance, 600)
            key, likelihood = tuple(row[name] for name in KEY), Readings(own, reading)
            self.posteriors += [Posterior(key, row["moves"], prior, points, likelihood=likelihood)]
        table[list(names)] = [each.points.mean(axis=0) for each in self.posteriors]
        self.table = table

    def pooled(self, draws=100, with_posteriors=True, **options):
        statistics = {
            kind: [each | {"model": "m"} for each in options.pop(kind, [])]
            for kind in ("comparisons", "mediations", "norms")
        }
        posteriors = self.posteriors * with_posteriors
        return pool_study(
            self.table, posteriors, StatisticsSettings(**statistics), draws=draws, **options
        )


@pytest.fixture(scope="session")
def study_of():
    return Study


@pytest.fixture(scope="session")
def unrelated():
    """Make columns of z scores with no correlation with each other or `given`."""

    def make(count, *given, seed=0):
        normal = np.random.default_rng(seed).standard_normal((len(given[0]), count))
        basis = np.linalg.qr(np.column_stack([np.ones(len(normal)), *given, normal]))[0]
        return basis[:, -count:].T * len(normal) ** 0.5

    return make
