"""The population of each experiment, its people's pooled values, and how stable they are."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from plyfit.fitting.posterior import Posterior
from plyfit.measures.intervals import PRIORS_SHARE, median_and_ends
from plyfit.models.policy import Floats
from plyfit.population.diagnostics import diagnostics, interval, p_of, with_ends
from plyfit.population.draws import SOME_DRAWS
from plyfit.population.estimands import Row
from plyfit.population.model import non_planner_odds
from plyfit.population.predictors import Predictors
from plyfit.results.tables import KEY, stack
from plyfit.stats.terms import People

if TYPE_CHECKING:
    from plyfit.population.sampler import Sampler

FEWEST_PEOPLE = 8
FEW_PEOPLE = f"with fewer than {FEWEST_PEOPLE} people, this rests largely on the prior"
FAR_OUT = "this lies outside the middle 95% of the prior, so its size may rest on a bound"
UNBOUNDED = "the moves show only that this is {}, and not how far"
_FEWEST_REPEATED = 3


def population_rows(
    sampler: "Sampler", names: Sequence[str], level: float
) -> tuple[list[Row], list[Row]]:
    """The rows of population.csv, and those of sessions.csv."""
    if not names:
        return [], []
    population = sampler.population
    table, person, prior = population.table, population.units.person, population.typical.prior
    experiments = {
        name: _Experiment(person[rows], table["condition"].to_numpy()[rows], rows)
        for name, rows in table.groupby("experiment", sort=False).indices.items()
    }
    found: dict[str, list[Floats]] = {name: [] for name in experiments}
    rng = population.generator("means")
    for values in population.studies(names, SOME_DRAWS):
        stacked = np.array([values[name] for name in names])
        for name, each in experiments.items():
            found[name].append(each.moments(stacked[..., each.rows], rng))

    rows, sessions = [], []
    for experiment, each in experiments.items():
        people = each.people
        for name, (means, sds, stability) in zip(
            names, np.transpose(found[experiment]), strict=True
        ):
            about = {"model": table["model"].iloc[0], "experiment": experiment, "quantity": name}
            ends: Row = dict(zip(("mean", "low", "high"), interval(means, level), strict=True))
            ends["p"] = p_of(means) if name in prior.names[prior.bounds[0] < 0] else np.nan
            ends |= with_ends("sd", sds, level) | diagnostics(means, population.chains)
            _, low, high = interval(population.typical.from_the_prior(name))
            notes = {
                FEW_PEOPLE: people.count < FEWEST_PEOPLE,
                FAR_OUT: not low < ends["mean"] < high,
            }
            note = "; ".join(text for text, is_true in notes.items() if is_true)
            own = [sampler.posteriors[row] for row in each.rows]
            if notes[FAR_OUT] and _are_flat(own, name):
                ends = {"note": UNBOUNDED.format("high" if ends["mean"] > high else "low")}
            rows.append(about | {"people": people.count, "level": level, "note": note} | ends)
            if people.repeated >= _FEWEST_REPEATED and name in table and "mean" in ends:
                seen = each.intraclass(table[name].to_numpy(float)[each.rows][None, None])[0]
                ends = dict(zip(("stability", "low", "high"), interval(stability), strict=True))
                sessions.append(about | {"people": people.repeated, "reliability": seen} | ends)
    return rows, sessions


def _are_flat(posteriors: Sequence[Posterior], name: str) -> bool:
    """Where most people's likelihoods are flat, the network's slight tilt is all that is pooled.

    It is the same for everyone, so it adds up to a narrow interval that means nothing.
    """
    return bool(np.median([each.normal_scores(name).var() for each in posteriors]) > PRIORS_SHARE)


class _Experiment:
    """Its methods take quantities × copies × units."""

    def __init__(self, person: np.ndarray, condition: np.ndarray, rows: np.ndarray) -> None:
        self.people, self.rows = People(person), rows
        self._conditions = People(pd.factorize(condition, use_na_sentinel=False)[0])

    def moments(self, values: Floats, rng: np.random.Generator) -> Floats:
        """The mean, the SD and the stability. The mean allows for another sample's predictors."""
        people, mean = self.people, values.mean(axis=(1, 2))
        parts = (people.means(values.mean(axis=1).T) - mean).T * people.rows / people.rows.sum()
        student = np.sqrt(people.count / rng.chisquare(max(people.count - 1, 1)))
        mean += student * parts @ rng.standard_normal(people.count)
        stability = self.intraclass(values) if people.repeated else np.nan * mean
        return np.array([mean, values.std(axis=(1, 2)), stability])

    def intraclass(self, values: Floats) -> Floats:
        """The correlation between two sessions of one person, around the conditions' means."""
        people, flat = self.people, values.transpose(2, 0, 1)
        centred = flat - self._conditions.means(flat.mean(axis=2))[self._conditions.of_row, :, None]
        pairs = people.rows * (people.rows - 1)
        sums, squares = ((people.means(each).T * people.rows).T for each in (centred, centred**2))
        variance = np.tensordot(people.rows - 1, squares, 1).mean(axis=1) / pairs.sum()
        return (sums**2 - squares).sum(axis=0).mean(axis=1) / pairs.sum() / variance


def own_values(sampler: "Sampler", names: Sequence[str]) -> dict[str, Floats]:
    """Draws × units of each quantity, from the study's own people."""
    points = sampler.own[0]
    by_draw = [sampler.population.values(each, names) for each in points]
    return {name: np.array([each[name] for each in by_draw]) for name in names}


def pooled_people(sampler: "Sampler", names: Sequence[str], level: float) -> pd.DataFrame:
    """Each unit's draws are weighted by its likelihood over its surrogate."""
    weights = surrogate_weights(sampler)

    def tables() -> Iterator[pd.DataFrame]:
        for name, draws in own_values(sampler, names).items():
            found = weighted_interval(draws, weights, level)
            ends = dict(zip(("pooled", "pooled_low", "pooled_high"), found, strict=True))
            yield sampler.population.table[KEY].assign(quantity=name, **ends)

    return stack(tables())


def weighted_interval(draws: Floats, weights: Floats, level: float) -> Floats:
    shares = median_and_ends(level)
    return np.quantile(draws, shares, axis=0, weights=weights, method="inverted_cdf")


def sampling_row(sampler: "Sampler", predictors: Predictors) -> Row:
    """What was sampled, and how well."""
    population, errors = sampler.population, sampler.own[1].std(axis=0)
    table, units, places = population.table, population.units, population.places()
    odds = np.array([non_planner_odds(population.draw(each), units) for each in places])
    share = np.median((1 / (1 + np.exp(-odds))).mean(axis=1))
    return {
        "model": table["model"].iloc[0],
        "experiment": table["experiment"].iloc[0] * (table["experiment"].nunique() == 1),
        "people": len(units.first_unit),
        "units": len(table),
        "predictors": " + ".join(predictors.terms),
        "own_slopes": " + ".join(predictors.slopes),
        "non_planners": share if len(population.search) else np.nan,
        "chains": population.chains,
        "warm_up": sampler.warm_up,
        "draws": len(places),
        "divergences": sampler.divergences,
        "surrogate_error": np.median(errors),
        "worst_surrogate_error": errors.max(),
    }


def surrogate_weights(sampler: "Sampler") -> Floats:
    """Draws × units, truncated at the root of their number times their mean (Ionides, 2008)."""
    errors = sampler.own[1]
    weights = np.exp(errors - errors.max(axis=0))
    return np.minimum(weights, weights.mean(axis=0) * np.sqrt(len(weights)))
