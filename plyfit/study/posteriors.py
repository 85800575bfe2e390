"""The `posterior` section as the rules see it: which posteriors there are, and their names."""

import math
from typing import Any

from plyfit.errors import PlyfitError
from plyfit.provenance import FIT_VERSION, digest
from plyfit.study.plan import SHORT_SECONDS, Study
from plyfit.study.statistics import StatisticsPlan
from plyfit.study.unit_job import CHANGED

# In CPU seconds, for a strong player on a slow node.
SECONDS_A_MOVE, SECONDS_A_POOLED_UNIT = 0.02, 6.0


class PosteriorPlan:
    """Like a fit, a posterior is named by all that decides it, and so is made once."""

    def __init__(self, study: Study, statistics: StatisticsPlan) -> None:
        self._study, self._statistics = study, statistics
        self.models = study.posterior_models
        self.settings = study.config.posterior_settings
        self._model_keys = {name: self._model_key(name) for name in self.models}

    def _model_key(self, name: str) -> str:
        config, model = self._study.config, self._study.models[name]
        return digest(
            (config.seed, name, model.fingerprint(), self._statistics.positions_key),
            config.fit.for_model(model).model_dump(include={"bounds", "frozen", "prior"}),
            (self.settings.effort, self.settings.draws, FIT_VERSION),
        )

    def key(self, model: str, unit: str) -> str:
        moves = self._study.units[unit].digest_for(self._study.models[model])
        weights = self._study.likelihoods.digest(model)
        return digest("posterior", moves, self._model_keys[model], weights)

    def likelihood_files(self, model: str) -> list[str]:
        return list(self._study.likelihoods.files(model).values())

    def files(self, *models: str) -> list[str]:
        """The posteriors of those of these models that have any."""
        return [
            f"results/posteriors/{model}/{unit}.{self.key(model, unit)}.npz"
            for model in self.models
            if model in models
            for unit in self._study.units
        ]

    def files_without_effects(self) -> list[str]:
        """The posteriors of simulated people, for each model that is compared."""
        return [
            f"results/artefacts/{model}/{unit}.npz"
            for model in self.models
            if model in self._statistics.compared_models
            for unit in self._study.units
        ]

    def moves_file(self, wildcards: Any) -> str:
        """As `Study.moves_file`."""
        model, unit, units = wildcards.model, wildcards.unit, self._study.units
        if unit not in units or wildcards.key != self.key(model, unit):
            raise PlyfitError(CHANGED)
        return units[unit].file

    def _seconds(self, wildcards: Any) -> float:
        seconds = SECONDS_A_MOVE * self.settings.effort * self._study.units[wildcards.unit].moves
        return seconds + 2

    def priority(self, wildcards: Any) -> int:
        """That of its fit, so that people are finished one after another."""
        return self._study.priority(wildcards)

    def is_short(self, wildcards: Any) -> bool:
        return self._seconds(wildcards) <= SHORT_SECONDS

    def minutes(self, wildcards: Any, attempt: int) -> int:
        """A time limit for one posterior. Each retry gets twice as long."""
        return math.ceil(2 + self._seconds(wildcards) / 60) * 2 ** (attempt - 1)

    def pooling_minutes(self, wildcards: Any, attempt: int) -> int:
        """Likewise for pooling every model, and reading each question's effects."""
        pools = len(self.models) + len(self._statistics.comparisons + self._statistics.mediations)
        units = pools * len(self._study.units) * self.settings.draws / 1000
        return math.ceil(10 + units * SECONDS_A_POOLED_UNIT / 60) * 2 ** (attempt - 1)

    def pooling_megabytes(self, wildcards: Any, attempt: int) -> int:
        units = len(self.models) * len(self._study.units)
        moves = len(self.models) * sum(unit.moves for unit in self._study.units.values())
        return (1500 + units * (1000 + self.settings.draws) // 2000 + moves // 150) * attempt
