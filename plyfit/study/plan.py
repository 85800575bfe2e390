"""The study as the rules see it: which fits there are, and what each is called."""

import math
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from plyfit.errors import PlyfitError, unknown
from plyfit.games.board import FOUR_IN_A_ROW
from plyfit.likelihood import LearntLikelihood
from plyfit.likelihood.recipe import is_too_slow
from plyfit.models import all_models
from plyfit.models.model import Model
from plyfit.players import find_model
from plyfit.provenance import digest, fit_key
from plyfit.results.fits import ALL_MOVES
from plyfit.seeds import derive_seed
from plyfit.stats.formatting import listed
from plyfit.study.batch_job import Task
from plyfit.study.config import StudyConfig
from plyfit.study.inputs import summarise_inputs
from plyfit.study.planned_model import PlannedModel

LEARNING_MINUTES = 90
"""For all rounds of learning a likelihood, on one core of a slow node."""
FIRST = 10**12
"""The priority of a job that others wait for, or that works through every unit."""


class Study:
    """A checked config with its models and data. Making one finds every mistake it can."""

    def __init__(self, config: StudyConfig) -> None:
        self.config = config
        self.is_demo = config.is_demo
        declared = _find_models(config)
        self.inputs = summarise_inputs(config, declared)
        self.models = {
            name: model.with_spreads(self.inputs.spreads) for name, model in declared.items()
        }
        try:
            config.fit.check(list(self.models.values()))
        except PlyfitError as error:
            raise config.error(["fit"], error) from None
        self.covariates = self.inputs.covariates
        self.units = {unit.name: unit for unit in self.inputs.units}
        self.moves = sum(unit.moves for unit in self.inputs.units)
        self.given_models = [name for name in self.models if name in self.inputs.given_fits]
        self.fitted_models = [name for name in self.models if name not in self.inputs.given_fits]
        self.folds = None if config.cross_validate else [ALL_MOVES]
        """The folds to fit, if not all."""
        self.posterior_models = [
            name
            for name in self.fitted_models
            if config.posterior.enabled
            and name in (config.posterior.models or config.statistics.models or self.models)
            and len(config.fit.space(self.models[name]))
            and (name in config.posterior.models or not is_too_slow(self.models[name]))
        ]
        self._planned = {
            name: PlannedModel.of(name, model, config.fit) for name, model in self.models.items()
        }
        self.sampled = {name for name, model in self.models.items() if config.fit.samples(model)}
        """The models that are fitted through a learnt likelihood."""
        self._recipes = {name: config.fit.recipe(model) for name, model in self.models.items()}
        self._model_keys = {name: digest(config.seed, each) for name, each in self._planned.items()}
        self.checked_models = {
            name: self._planned[name] for name in config.checks.models or self.models
        }
        self.weights = cache(self._weights)

    def notices(self) -> list[str]:
        """What the user should hear at the start of every run."""
        notices = list(self.inputs.notices)
        if self.is_demo:
            notices.append(
                "This is the demo: its participants are simulated. Put your own files in data/raw/ "
                "and they are used instead."
            )
        if self.config.fit.preset == "demo" and self.fitted_models:
            notices.append("The demo preset makes short, rough fits: they are not for publication.")
        if due := self._unlearnt():
            notices.append(
                f"The likelihood of {listed(due)} is learnt first, from simulations. That takes "
                "some minutes for a model, once."
            )
        if superseded := sum(map(self._superseded, self.fitted_models)):
            notices.append(
                f"{superseded} of the study's fits are made again, since their moves, their "
                "settings or plyfit's method have changed. The old ones stay in results/fits/."
            )
        return notices

    def _unlearnt(self) -> list[str]:
        needed = {*self.sampled.intersection(self.fitted_models), *self.posterior_models}
        return [
            name
            for name in self.models
            if name in needed and not all(Path(path).exists() for path in self.learnt_files(name))
        ]

    def _superseded(self, model: str) -> int:
        """How many of the units that are due to be fitted have been fitted before."""
        stored = {path.name for path in Path("results/fits", model).glob("*.parquet")}
        fitted = {name.split(".")[0] for name in stored} & self.units.keys()
        with suppress(PlyfitError):  # the likelihood is still to be learnt
            fitted -= {
                path.name.split(".")[0] for path in self.fit_files(model) if path.name in stored
            }
        return len(fitted)

    @cached_property
    def checked_units(self) -> list[str]:
        """The units to check. Each draws its own lot, so a newcomer displaces one at most."""
        by_lot = sorted(self.units, key=lambda name: derive_seed(self.config.seed, "checks", name))
        return sorted(by_lot[: self.config.checks.participants])

    def fit_key(self, model: str, unit: str) -> str:
        """Names all that decides a fit: its moves, model, settings, seed and likelihood."""
        if model in self.given_models:
            moves = self.units[unit].digest_for(self.models[model])
            return digest(moves, self._model_keys[model], self.inputs.given_fits[model])
        return fit_key("fit", self.fitter_key(model, unit), self.folds)

    def fitter_key(self, model: str, unit: str) -> list[str]:
        weights = self.weights(model) if model in self.sampled else ""
        return [self.units[unit].digest_for(self.models[model]), self._model_keys[model], weights]

    def fit_files(self, model: str) -> list[Path]:
        """Each unit's table of fits. They have no names until the likelihood is learnt."""
        weights = [LearntLikelihood.load(path).digest for path in self.likelihood_files(model)]
        tasks = (
            Task(name, unit.version, self.fit_key(model, name)) for name, unit in self.units.items()
        )
        return [Path("results/fits", model, f"{task.stem(weights)}.parquet") for task in tasks]

    def _weights(self, model: str) -> str:
        """Names a shipped likelihood, or the recipe of one whose weights only a job can know."""
        recipe = self._recipes[model]
        return recipe.shipped.digest if recipe.shipped else recipe.key

    def learnt_files(self, *models: str) -> list[str]:
        """The likelihood of each of these models that no shipped one covers."""
        own = (name for name in models if not self._recipes[name].shipped)
        return [f"results/likelihoods/{name}.{self._recipes[name].key}.npz" for name in own]

    def likelihood_files(self, *models: str) -> list[str]:
        """Those that fits of these models need."""
        return self.learnt_files(*filter(self.sampled.__contains__, models))

    def planned_model(self, wildcards: Any) -> PlannedModel:
        return self._planned[wildcards.model]

    @property
    def learning_threads(self) -> int:
        """Only the simulations can use several, so several models do better side by side."""
        return max(8 // max(len(self.learnt_files(*self.fitted_models)), 1), 1)

    def learning_minutes(self, wildcards: Any, attempt: int) -> int:
        return math.ceil(10 + LEARNING_MINUTES * self.config.fit.learning_effort) * attempt


def _find_models(config: StudyConfig) -> dict[str, Model]:
    # A broken declaration is reported even if it isn't used yet.
    boards = {name: model.board for name, model in all_models(config.models_file).items()}
    models = {}
    for index, name in enumerate(config.models):
        if (own := boards.get(name, config.board)) not in (FOUR_IN_A_ROW, config.board):
            cause = f"model {name} is declared for {own}, but the study's board is {config.board}"
            raise config.error(["models", index], cause)
        try:
            models[name] = find_model(name, config.board, config.models_file)
        except PlyfitError as error:
            raise config.error(["models", index], error) from None
    for section in ("checks", "posterior"):
        for name in getattr(config, section).models:
            if name not in models:
                raise config.error([section, "models"], unknown("model", name, models))
    return models
