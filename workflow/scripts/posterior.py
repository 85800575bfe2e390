from plyfit.errors import PlyfitError
from plyfit.fitting.posterior import PosteriorSettings
from plyfit.study.batch_job import CHANGED, Batch
from plyfit.study.job import Job
from plyfit.study.planned_model import PlannedModel
from plyfit.study.posterior_job import store_posterior


def main(
    job: Job, batch: Batch, positions_key: str, model: PlannedModel, settings: PosteriorSettings
) -> None:
    if job.read("reference").attrs.get("key") != positions_key:
        raise PlyfitError(CHANGED)
    batch.run(job, lambda moves, path: store_posterior(job, moves, path, model, settings))
