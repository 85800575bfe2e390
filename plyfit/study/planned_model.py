"""A model as a job is told of it."""

from dataclasses import dataclass

from plyfit.errors import PlyfitError
from plyfit.fitting import FitSettings
from plyfit.likelihood import LearntLikelihood
from plyfit.models.model import Model
from plyfit.provenance import digest
from plyfit.study.batch_job import CHANGED
from plyfit.study.job import Job


@dataclass(frozen=True)
class PlannedModel:
    """A model as it was declared when the run was planned, and how to fit it."""

    name: str
    declaration: str
    settings: FitSettings

    @classmethod
    def of(cls, name: str, model: Model, settings: FitSettings) -> "PlannedModel":
        return cls(name, digest(model.fingerprint()), settings.for_model(model))

    def load(self, job: Job) -> Model:
        model = job.model(self.name)
        if digest(model.fingerprint()) != self.declaration:
            raise PlyfitError(CHANGED)
        return model

    def likelihood(self, job: Job) -> LearntLikelihood | None:
        """The model's own among the job's `likelihoods`. It has none if a shipped one serves."""
        own = (path for path in job.inputs("likelihoods") if path.name.split(".")[0] == self.name)
        return next(map(LearntLikelihood.load, own), None)
