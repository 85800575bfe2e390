from pathlib import Path

import pandas as pd

from plyfit.data import UNIT
from plyfit.fitting import CHECKS
from plyfit.study.batch_job import Batch, checkpoints_of, store
from plyfit.study.job import Job
from plyfit.study.planned_model import PlannedModel


def main(job: Job, batch: Batch, model: PlannedModel) -> None:
    check, everyone = CHECKS[job.wildcards["stage"].removeprefix("paper_")], job.read("fits")

    def make(moves: pd.DataFrame, path: Path) -> None:
        fits = everyone.merge(moves[UNIT][:1])
        if len(fits):  # a table of given fits may leave a unit out
            given = moves, model.load(job), fits, model.settings, job.seed
            fits = check(*given, checkpoints=checkpoints_of(path), likelihood=model.likelihood(job))
        store(job, fits, path)

    batch.run(job, make)
