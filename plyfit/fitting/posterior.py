"""The posterior of a model's parameters, given all moves of one unit."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from plyfit.data import UNIT, suited_to, with_predictors
from plyfit.errors import PlyfitError
from plyfit.fitting.emulator import Emulator
from plyfit.fitting.folds import seed_of, unit_of
from plyfit.fitting.importance import RELIABLE_K, WeightedDraws, importance_sample
from plyfit.fitting.settings import FitSettings
from plyfit.likelihood import LearntLikelihood, MoveLikelihood
from plyfit.likelihood.blas import one_thread
from plyfit.likelihood.observed import Observed
from plyfit.likelihood.prior import Prior
from plyfit.models.model import Model
from plyfit.models.policy import Floats
from plyfit.results.measures import LIMITS, SEARCH
from plyfit.results.posteriors import nested, part_of, read_arrays, write_arrays
from plyfit.settings import Settings

_PRIOR_DRAWS = 2000
_ESS, _FEWEST = 400, 50
"""The effective sample size of a posterior at an effort of 1, and at any effort."""


class PosteriorSettings(Settings):
    """Intervals for each person, from all of their moves. `fit` gives bounds and frozen values."""

    level: float = Field(default=0.95, ge=0.5, le=0.99)
    """The share of the posterior that an interval holds."""
    effort: float = Field(default=1.0, ge=0.01, le=100)
    """Multiplies the effective sample size, which is 400, and the searches behind the measures."""
    draws: int = Field(default=1000, ge=200, le=20_000)
    """Draws to keep for each person. Each of the pooled model's four chains gets half as many."""


@dataclass(frozen=True, eq=False)
class Posterior:
    """What one unit's moves say of a model. Points are in the coordinates of `prior`."""

    key: tuple[str, ...]
    """The experiment, participant, condition and model."""
    moves: int
    prior: Prior
    points: Floats
    """The draws."""
    settled: bool = True
    """Whether the sampler reached its effective sample size, with a Pareto k of at most 0.7."""
    ess: float = np.nan
    pareto_k: float = np.nan
    likelihood: MoveLikelihood | None = None
    """None in a posterior of the first format."""
    measures: Mapping[str, Emulator] = field(default_factory=dict)
    """What `measure` works from."""
    _before: dict[str, Floats] = field(default_factory=dict, init=False, repr=False)

    def values(self, points: Floats | None = None) -> pd.DataFrame:
        """The parameters and measures at `points`. By default, at the draws."""
        names = [*self.prior.names.tolist(), *self.measures]
        return pd.DataFrame(self.quantities(names, self.points if points is None else points))

    def log_probabilities(self, points: Floats) -> Floats:
        """Each move's log-likelihood: points × moves."""
        if self.likelihood is None:
            raise PlyfitError(
                "this posterior was stored without its likelihood, so it has only its draws and "
                "intervals. Run its study again for the rest"
            )
        return self.likelihood.log_probabilities(self.prior.named(points))

    def measure(self, name: str, points: Floats) -> Floats:
        """One measure, such as planning depth, at `points`."""
        return self.quantity(name, points)

    def from_the_prior(self, quantity: str) -> Floats:
        """In order, the values of a parameter or measure at many draws from the prior."""
        if quantity not in self._before:
            points = np.random.default_rng(0).standard_normal((_PRIOR_DRAWS, len(self.prior)))
            before = self.quantity(quantity, points)
            self._before[quantity] = np.sort(before)
        return self._before[quantity]

    def normal_scores(self, quantity: str) -> Floats:
        """The draws of a quantity, on the scale on which its prior is a standard normal."""
        from scipy.special import ndtri

        if quantity in self.prior.names:
            return self.points @ self.prior.mixing[:, self.prior.index(quantity)]
        before, after = self.from_the_prior(quantity), self.measure(quantity, self.points)
        return ndtri((np.searchsorted(before, after) + 0.5) / (len(before) + 1))

    def at_normal_scores(self, quantity: str, scores: Floats) -> Floats:
        """The values that have these `normal_scores`."""
        from scipy.special import ndtr

        if quantity in self.prior.names:
            every = scores[:, None].repeat(len(self.prior), axis=1)
            return self.prior.at_scores(every)[:, self.prior.index(quantity)]
        return np.quantile(self.from_the_prior(quantity), ndtr(scores))

    def quantity(self, name: str, points: Floats) -> Floats:
        """One parameter or measure at `points`."""
        return self.quantities([name], points)[name]

    def quantities(self, names: Collection[str], points: Floats) -> dict[str, Floats]:
        """Some parameters and measures at `points`."""
        found = self.prior.named(points)
        measured = {n: self.measures[n](points)[:, 0] for n in names if n in self.measures}
        measured |= {n: measured[n].clip(*LIMITS[n]) for n in LIMITS if n in measured}
        searched = [name for name in measured if name in SEARCH]
        if self.likelihood is None:  # the first format holds their roots
            measured |= {name: measured[name] ** 2 for name in searched}
        elif searched:
            sizes = self.likelihood.tree_sizes(found).T
            measured |= {n: measured[n].clip(0) * sizes[SEARCH.index(n)] for n in searched}
        return {name: (found | measured)[name] for name in names}

    def save(self, path: str | Path) -> None:
        """Store all of it, as an `.npz` file."""
        arrays = {name: getattr(self, name) for name in ("key", "points", *_NUMBERS)}
        arrays |= nested("prior", self.prior.arrays())
        arrays |= nested("likelihood", self.likelihood.arrays() if self.likelihood else {})
        for name, emulator in self.measures.items():
            arrays |= nested(f"measures/{name}", emulator.arrays())
        write_arrays(arrays, path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read what `save` stored, in this release or an earlier one."""
        arrays = read_arrays(path)
        likelihood, measures = part_of(arrays, "likelihood"), part_of(arrays, "measures")
        numbers: dict[str, Any] = {name: arrays[name].item() for name in _NUMBERS}
        return cls(
            key=tuple(arrays["key"].tolist()),
            prior=Prior(**part_of(arrays, "prior")),
            points=arrays["points"],
            likelihood=MoveLikelihood.from_arrays(likelihood) if likelihood else None,
            measures={
                name: Emulator.from_arrays(part_of(measures, name))
                for name in dict.fromkeys(each.split("/")[0] for each in measures)
            },
            **numbers,
        )


_NUMBERS = ("moves", "settled", "ess", "pareto_k")


def move_likelihood(
    moves: pd.DataFrame, model: Model, fit: FitSettings | None = None
) -> MoveLikelihood:
    """The learnt likelihood of these moves, as a function of the parameters that `fit` leaves free.

    It holds within the bounds of `fit`. Its `log_probabilities` and `gradient` take their values.
    """
    moves, model, fit = with_predictors(moves, model), suited_to(moves, model), fit or FitSettings()
    learnt = fit.recipe(model).likelihood()
    return learnt.of_moves(Observed.of(moves, model.board), model, fit.space(model).frozen)


def fit_posterior(
    moves: pd.DataFrame,
    model: Model,
    fit: FitSettings | None = None,
    settings: PosteriorSettings | None = None,
    seed: int = 0,
    *,
    checkpoints: str | Path | None = None,
    threads: int = 1,
    likelihood: LearntLikelihood | None = None,
) -> Posterior:
    """The posterior for the moves of one experiment, participant and condition.

    Without a `likelihood`, it takes the shipped one or learns one, as `fit_moves` does.
    """
    moves, model = with_predictors(moves, model), suited_to(moves, model)
    fit, settings = fit or FitSettings(), settings or PosteriorSettings()
    if (units := len(moves[UNIT].drop_duplicates())) != 1:
        raise PlyfitError(f"a posterior is of one person in one condition, but there are {units}")
    if not len(space := fit.space(model)):
        raise PlyfitError(f"model {model.name} has no parameter to fit, so it has no posterior")
    learnt = likelihood or fit.recipe(model).likelihood(checkpoints, threads)
    own = learnt.of_moves(Observed.of(moves, model.board), model, space.frozen)
    rng = np.random.default_rng(seed_of(moves, seed, "posterior"))
    found, settled = sample_posterior(own, space.prior, _ESS * settings.effort, rng)
    key, draws = (*unit_of(moves), model.name), found.resampled(settings.draws, rng)
    return Posterior(key, len(moves), space.prior, draws, settled, found.ess, found.pareto_k, own)


def sample_posterior(
    likelihood: MoveLikelihood, prior: Prior, ess: float, rng: np.random.Generator
) -> tuple[WeightedDraws, bool]:
    """Weighted draws with this effective sample size, and whether they can be trusted."""

    def of_all_moves(points: Floats) -> Floats:
        return likelihood.log_probabilities(prior.named(points)).sum(axis=1, dtype=float)

    ess = max(ess, _FEWEST)
    with one_thread():
        found = importance_sample(of_all_moves, len(prior), ess, rng)
    return found, found.ess >= ess and found.pareto_k <= RELIABLE_K
