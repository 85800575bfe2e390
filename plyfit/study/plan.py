"""The study as the rules see it: which fits there are, and what each is called."""

import math
from functools import cached_property
from pathlib import Path
from typing import Any

from plyfit.errors import PlyfitError, unknown
from plyfit.fitting.settings import PRESETS
from plyfit.games.board import FOUR_IN_A_ROW
from plyfit.likelihood.recipe import is_too_slow
from plyfit.models import all_models
from plyfit.models.model import Model
from plyfit.players import find_model
from plyfit.provenance import digest, fit_key
from plyfit.results.fits import ALL_MOVES
from plyfit.seeds import derive_seed
from plyfit.stats.formatting import listed
from plyfit.study.config import StudyConfig
from plyfit.study.inputs import summarise_inputs
from plyfit.study.likelihoods import LikelihoodPlan
from plyfit.study.unit_job import CHANGED, PlannedModel

# CPU seconds that one move adds to the fit of one fold, for a strong player on a slow node:
# for each repeat of its scoring, and in PyBADS.
SCORING_SECONDS, OPTIMISING_SECONDS = 0.003, 10.0
SHORT_SECONDS = 120
"""Up to this estimate, a job on a cluster shares its start-up with others."""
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
        self._sampled = {name for name, model in self.models.items() if config.fit.samples(model)}
        self.likelihoods = LikelihoodPlan(self.models, config.fit)
        self._model_keys = {name: digest(config.seed, each) for name, each in self._planned.items()}
        self.checked_models = [self._planned[name] for name in config.checks.models or self.models]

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
        needed = {*self._sampled.intersection(self.fitted_models), *self.posterior_models}
        return [n for n in self.models if n in needed and not self.likelihoods.is_ready(n)]

    def awaiting_likelihoods(self) -> list[Path]:
        """The tables whose inputs cannot be named yet. Snakemake would take them to be current."""
        due = self._unlearnt()
        tables = [f"fits/{name}" for name in due if name in self._sampled]
        tables += ["statistics/own_intervals"] * any(name in self.posterior_models for name in due)
        checked = self._sampled.intersection(each.name for each in self.checked_models)
        if not all(map(self.likelihoods.is_ready, checked)):
            tables += [f"checks/{name}" for name in ("recovery", "reliability", "model_recovery")]
        return [Path(f"results/{name}.parquet") for name in tables]

    def _superseded(self, model: str) -> int:
        """How many of the units that are due to be fitted have been fitted before."""
        stored = {path.name for path in Path("results/fits", model).glob("*.parquet")}
        fitted = {name.split(".")[0] for name in stored} & self.units.keys()
        if model in self._sampled and not self.likelihoods.is_ready(model):
            return len(fitted)
        return sum(Path(self.fit_file(model, unit)).name not in stored for unit in fitted)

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
        return fit_key("fit", self._fitter_key(model, unit), self.folds)

    def _fitter_key(self, model: str, unit: str) -> list[str]:
        weights = self.likelihoods.digest(model) if model in self._sampled else ""
        return [self.units[unit].digest_for(self.models[model]), self._model_keys[model], weights]

    def refitted(self, check: str, model: str) -> list[str]:
        """The models that a check of `model` fits."""
        return [each.name for each in self.checked_models] if check == "model_recovery" else [model]

    def check_key(self, check: str, model: str, unit: str) -> str:
        """Likewise for a check of that fit."""
        fitters = [self._fitter_key(name, unit) for name in self.refitted(check, model)]
        return fit_key("check", self.fit_key(model, unit), fitters)

    def likelihood_files(self, *models: str) -> list[str]:
        """What fits of these models need to have been learnt."""
        return list(self.likelihoods.files(*filter(self._sampled.__contains__, models)).values())

    def fit_file(self, model: str, unit: str) -> str:
        """The table that holds a unit's fits."""
        if model in self.given_models:
            return f"results/fits/{model}.parquet"
        return f"results/fits/{model}/{unit}.{self.fit_key(model, unit)}.parquet"

    def fit_files(self, model: str) -> list[str]:
        return [self.fit_file(model, unit) for unit in self.units]

    def check_files(self, *checks: str) -> list[str]:
        return [
            f"results/checks/{check}/{model}/{unit}.{self.check_key(check, model, unit)}.parquet"
            for check in checks
            for model in (each.name for each in self.checked_models)
            for unit in self.checked_units
        ]

    def moves_file(self, wildcards: Any) -> str:
        """The file of a job's moves, if the job's key is still right.

        A job on a cluster reads the config again when it starts. If that was edited meanwhile,
        it must not store the new result under the old name.
        """
        model, unit, check = wildcards.model, wildcards.unit, wildcards.get("check")
        if unit not in self.units or wildcards.key != (
            self.check_key(check, model, unit) if check else self.fit_key(model, unit)
        ):
            raise PlyfitError(CHANGED)
        return self.units[unit].file

    def planned_model(self, wildcards: Any) -> PlannedModel:
        return self._planned[wildcards.model]

    def _seconds(self, wildcards: Any) -> float:
        fit, unit, seconds = self.config.fit, self.units[wildcards.unit], 0.0
        preset = PRESETS[fit.preset]
        for model in self.refitted(wildcards.get("check"), wildcards.model):
            seconds += SCORING_SECONDS * preset.repeats
            is_optimised = model not in self._sampled or unit.experiment in fit.no_prior_for
            seconds += OPTIMISING_SECONDS * preset.optimiser_effort * is_optimised
        return seconds * fit.effort * unit.moves * (fit.folds + fit.all_moves)

    def priority(self, wildcards: Any) -> int:
        """Long jobs start first, so that no core waits for one at the end. Of a unit's models,
        those with more parameters take longer."""
        return round(100 * self._seconds(wildcards)) + len(self.models[wildcards.model].names)

    def is_short(self, wildcards: Any) -> bool:
        return self._seconds(wildcards) <= SHORT_SECONDS

    def minutes(self, wildcards: Any, attempt: int) -> int:
        """A time limit for fitting one unit. Each retry gets twice as long."""
        return math.ceil(2 + self._seconds(wildcards) / 60) * 2 ** (attempt - 1)

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        """Memory for one unit's fit, and for the Snakemake processes that wrap it on a cluster."""
        return (1000 + self.units[wildcards.unit].moves // 20) * attempt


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
