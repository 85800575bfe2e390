"""The work that is done for each unit, dealt into batches: a job's start costs as much as a fit."""

import math
import posixpath
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from plyfit.errors import PlyfitError
from plyfit.fitting.settings import PRESETS
from plyfit.paper.published import HUMAN_VS_HUMAN
from plyfit.provenance import FIT_VERSION, digest, fit_key
from plyfit.results.measures import FITTED
from plyfit.study.batch_job import CHANGED, FIT_TABLES, Batch, Task
from plyfit.study.layout import installation
from plyfit.study.plan import Study
from plyfit.study.statistics import StatisticsPlan
from plyfit.study.units import PlannedUnit

LISTS = "results/batches"
CHECKS = ("recovery", "seed", "halves", "model_recovery", "paper_seed")
STAGES = {
    "fit": ("results/fits", tuple(FIT_TABLES.values())),
    "posterior": ("results/posteriors", (".npz",)),
    "artefacts": ("results/artefacts", (".npz",)),
    "solve": ("results/blunders/solved", (".parquet",)),
    **{check: (f"results/checks/{check}", (".parquet",)) for check in CHECKS},
}
"""Each kind of work, with the folder and the endings of a unit's files."""

FEWEST_UNITS, MOST_UNITS, MOST_SECONDS = 8, 32, 1200
"""Of a full batch. In between, there are as many batches as units in each, to keep cores busy."""
# CPU seconds that one move takes, for a strong player on a slow node: in a fold for each repeat of
# its scoring and in PyBADS, in a posterior, and for each node that the solver may visit.
SCORING_SECONDS, OPTIMISING_SECONDS, POSTERIOR_SECONDS, NODE_SECONDS = 0.003, 10.0, 0.02, 1e-6


class Batches:
    """A rule of batches has the wildcards `stage`, `batch` and, unless it solves, `model`.

    A batch is named by its number and a digest of its units' keys. So a job on a cluster, which
    reads the config again, finds out if that was edited meanwhile.
    """

    def __init__(self, study: Study, statistics: StatisticsPlan) -> None:
        self._study, self._config = study, study.config
        self._dealt = cache(self._deal)
        self._posterior = self._config.posterior_settings
        self._posterior_keys = {
            name: digest(
                (self._config.seed, name, model.fingerprint(), statistics.positions_key),
                self._config.fit.for_model(model).model_dump(include={"bounds", "frozen", "prior"}),
                (self._posterior.effort, self._posterior.draws, FITTED, FIT_VERSION),
            )
            for name, model in study.models.items()
            if name in study.posterior_models
        }

    def lists(self, stage: str, *models: str) -> list[str]:
        """The outputs of this stage's batches, in the order of the models and the units."""
        return [
            posixpath.join(LISTS, stage, model, f"{name}.txt")
            for model in models or [""] * (stage == "solve")
            for name in self._dealt(stage, model)
        ]

    def batch(self, wildcards: Any) -> Batch:
        stage, model = wildcards["stage"], wildcards.get("model", "")
        if not (tasks := self._dealt(stage, model).get(wildcards["batch"])):
            raise PlyfitError(CHANGED)
        folder, endings = STAGES[stage]
        return Batch(
            posixpath.relpath(f"{folder}/{model}", f"{LISTS}/{stage}/{model}"), endings, tasks
        )

    def units(self, wildcards: Mapping[str, str]) -> list[PlannedUnit]:
        """Those of any job: none, unless it is a batch."""
        is_batch = wildcards.get("stage") in STAGES and wildcards.get("batch")
        tasks = self.batch(wildcards).tasks if is_batch else []
        return [self._study.units[task.unit] for task in tasks]

    def likelihoods(self, wildcards: Any) -> list[str]:
        """What a batch needs to have been learnt."""
        if wildcards.stage in ("posterior", "artefacts"):
            return self._study.learnt_files(wildcards.model)
        return self._study.likelihood_files(*self._fitted(wildcards.stage, wildcards.model))

    def priority(self, wildcards: Any) -> int:
        """Long jobs start first, so that no core waits for one at the end."""
        return round(self._batch_seconds(wildcards))

    def minutes(self, wildcards: Any, attempt: int) -> int:
        """A time limit. Each retry gets twice as long."""
        return math.ceil(2 + self._batch_seconds(wildcards) / 60) * 2 ** (attempt - 1)

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        """For one unit's work, everyone's moves, and the Snakemake that wraps a cluster's job."""
        most = max(unit.moves for unit in self.units(wildcards))
        return (1000 + most // 20 + self._study.moves // 2000) * attempt

    def _deal(self, stage: str, model: str) -> dict[str, list[Task]]:
        units = list(self._units(stage))
        full = min(max(math.isqrt(len(units)), FEWEST_UNITS), MOST_UNITS)
        size = math.ceil(len(units) / max(1, math.ceil(len(units) / full)))
        batches: list[list[Task]] = []
        total = math.inf
        for unit in units:
            total += (seconds := self._seconds(stage, model, unit))
            if total > MOST_SECONDS or len(batches[-1]) == size:
                batches.append([])
                total = seconds
            batches[-1].append(Task(unit.name, unit.version, self._key(stage, model, unit)))
        return {f"{number}-{digest(each)}": each for number, each in enumerate(batches, 1)}

    def _units(self, stage: str) -> Iterator[PlannedUnit]:
        units = self._study.units
        if stage == "paper_seed":
            return (unit for unit in units.values() if unit.experiment == HUMAN_VS_HUMAN)
        return (units[name] for name in (self._study.checked_units if stage in CHECKS else units))

    def _key(self, stage: str, model: str, unit: PlannedUnit) -> str | None:
        study = self._study
        if stage == "fit":
            return study.fit_key(model, unit.name)
        if stage == "posterior":
            moves = unit.digest_for(study.models[model])
            return digest(stage, moves, self._posterior_keys[model], study.weights(model))
        if stage == "solve":
            budget = self._config.solver.model_dump(exclude={"blunders"})
            return digest(stage, unit.digest, str(self._config.board), budget, installation())
        if stage in CHECKS:
            fitters = [study.fitter_key(name, unit.name) for name in self._fitted(stage, model)]
            return fit_key("check", study.fit_key(model, unit.name), fitters)
        return None  # the study without effects follows from everyone

    def _fitted(self, stage: str, model: str) -> list[str]:
        return list(self._study.checked_models) if stage == "model_recovery" else [model]

    def _batch_seconds(self, wildcards: Any) -> float:
        stage, model = wildcards.stage, wildcards.get("model", "")
        return sum(self._seconds(stage, model, unit) for unit in self.units(wildcards))

    def _seconds(self, stage: str, model: str, unit: PlannedUnit) -> float:
        if stage == "solve":
            return NODE_SECONDS * self._config.solver.max_nodes * unit.moves
        if stage in ("posterior", "artefacts"):
            return 2 + POSTERIOR_SECONDS * self._posterior.effort * unit.moves
        fit, seconds = self._config.fit, 0.0
        preset = PRESETS[fit.preset]
        for name in self._fitted(stage, model):
            is_optimised = name not in self._study.sampled or unit.experiment in fit.no_prior_for
            seconds += SCORING_SECONDS * preset.repeats
            seconds += OPTIMISING_SECONDS * preset.optimiser_effort * is_optimised
        return seconds * fit.effort * unit.moves * (fit.folds + fit.all_moves)
