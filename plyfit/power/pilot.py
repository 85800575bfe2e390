"""The people of a study that has been run, and the precision of a measure among them."""

import logging
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri, softmax

from plyfit.data import UNIT
from plyfit.errors import PlyfitError, unknown
from plyfit.fitting.importance import log_normal
from plyfit.fitting.posterior import Posterior
from plyfit.measures.intervals import median_and_ends
from plyfit.models.policy import Floats
from plyfit.power.people import AssumedPopulation, is_logarithmic
from plyfit.power.precision import PEOPLE, Precision, squared_slopes
from plyfit.results.tables import KEY, read_table

logger = logging.getLogger(__name__)

_SCORES = np.linspace(-5, 5, 1001)
_EMULATORS = 10
"""Each posterior has its own emulator of a measure. The mean of so many serves for everyone."""


class Pilot:
    """One model's results in one experiment, from a study's folder or its `results`."""

    def __init__(self, study: Path, model: str | None, experiment: str | None) -> None:
        self.results = study / "results" if (study / "results").is_dir() else study
        if not (self.results / "population.parquet").is_file():
            raise PlyfitError(
                f"{study} has no results/population.parquet. A pilot is the folder of a study that "
                "has been run with posteriors"
            )
        rows = read_table(self.results / "population.parquet")
        rows = _only(rows, "model", model or next(iter(rows["model"]), None))
        self.summary = _only(rows, "experiment", experiment)
        self.model, self.experiment = self.summary[["model", "experiment"]].iloc[0]
        rows = read_table(self.results / "statistics/pooled_people.parquet")
        self.pooled = rows[(rows["model"] == self.model) & (rows["experiment"] == self.experiment)]
        self.posteriors = _posteriors(self.results / "posteriors" / self.model, self.pooled)
        if (likelihood := self.posteriors[0].likelihood) is None:
            raise PlyfitError(f"{study} has posteriors of an earlier release: run the pilot again")
        self.frozen = likelihood.fixed

    def population(self) -> AssumedPopulation:
        """With the means and SDs of people's pooled scores, and the prior's correlations."""
        prior, level = self.posteriors[0].prior, self.summary["level"].iloc[0]
        half = ndtri(0.5 + level / 2)
        values, means, sds = prior.at_scores(np.outer(_SCORES, np.ones(len(prior)))), [], []
        for name, own in zip(prior.names, values.T, strict=True):
            rows = self.pooled[self.pooled["quantity"] == name]
            ends = rows[["pooled", "pooled_low", "pooled_high"]].to_numpy().T
            if rows.empty:  # the moves leave its size open, so people's own values serve as well
                draws = [each.quantity(name, each.points) for each in self.posteriors]
                ends = np.quantile(draws, median_and_ends(level), axis=1)
            median, low, high = np.interp(ends, own, _SCORES)
            means.append(median.mean())
            # Pooling shrinks people together. What it takes from their spread is in the intervals.
            sds.append(np.sqrt(median.var() + np.mean(((high - low) / (2 * half)) ** 2)))
        axes = np.linalg.inv(prior.mixing)
        return AssumedPopulation(prior, means @ axes, prior.mixing * sds @ axes)

    def precision(self, measure: str) -> Precision:
        found = _only(self.summary, "quantity", measure).iloc[0]
        if pd.isna(found["sd"]):
            raise PlyfitError(f"the pilot gives no spread of {measure}: {found['note']}")
        if found["note"]:
            logger.warning("The pilot's spread of %s: %s.", measure, found["note"])
        sd, low, high = (
            math.sqrt(math.log1p((each / found["mean"]) ** 2)) if is_logarithmic(measure) else each
            for each in found[["sd", "sd_low", "sd_high"]]
        )
        population, some = self.population(), self.posteriors[:_EMULATORS]
        trend = population.trend(
            measure, lambda points: np.mean([each.quantity(measure, points) for each in some], 0)
        )
        people = f"{found['people']} {'person' if found['people'] == 1 else 'people'}"
        source = f"a pilot study of {people}, fitted with the model {self.model}"
        precision = Precision(measure, *trend, population, self._information(population), source)
        moves = read_table(self.results / "moves.parquet")
        games = moves[moves["experiment"] == self.experiment].groupby([*UNIT, "game"]).size()
        length = round(games.mean(), 1) if len(games) else precision.moves_a_game
        return replace(precision.with_sd(sd), moves_a_game=length, sd_interval=(low, high))

    def _information(self, population: AssumedPopulation) -> Floats:
        """From each unit's own moves, at draws of its posterior within the population."""
        rng, found = np.random.default_rng(0), []
        for each in self.posteriors:
            ratios = log_normal(population.standardised(each.points)) - log_normal(each.points)
            count = math.ceil(PEOPLE / len(self.posteriors))
            for point in rng.choice(each.points, count, p=softmax(ratios)):
                found.append(squared_slopes(each.log_probabilities, point) / each.moves)
        return np.array(found)


def _only(rows: pd.DataFrame, column: str, wanted: str | None) -> pd.DataFrame:
    known = rows[column].unique().tolist()
    if wanted is None and len(known) != 1:
        raise PlyfitError(
            f"name one of the pilot's with --{column}: {', '.join(known) or '(none)'}"
        )
    if wanted is not None and wanted not in known:
        raise PlyfitError(f"the pilot: {unknown(column, wanted, known)}")
    return rows if wanted is None else rows[rows[column] == wanted]


def _posteriors(folder: Path, units: pd.DataFrame) -> list[Posterior]:
    """Each unit's latest posterior. The folder also keeps those of earlier runs."""
    files = sorted(folder.glob("*.npz"), key=lambda file: file.stat().st_mtime)
    latest = {each.key: each for each in map(Posterior.load, files)}
    keys = list(units[KEY].drop_duplicates().itertuples(index=False, name=None))
    if not keys or not set(keys) <= set(latest):
        raise PlyfitError(f"{folder} lacks posteriors: run the pilot again")
    return [latest[key] for key in keys]
