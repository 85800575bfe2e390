from pathlib import Path

import pandas as pd

from plyfit.fitting import fit_moves
from plyfit.study.batch_job import Batch, checkpoints_of, store
from plyfit.study.job import Job
from plyfit.study.planned_model import PlannedModel


def main(job: Job, batch: Batch, model: PlannedModel, folds: list[int] | None) -> None:
    player, likelihood = model.load(job), model.likelihood(job)

    def make(moves: pd.DataFrame, fits: Path, held_out: Path, traces: Path) -> None:
        given = moves, player, model.settings, job.seed
        fit = fit_moves(
            *given, folds=folds, checkpoints=checkpoints_of(fits), likelihood=likelihood
        )
        store(job, fit.losses, held_out)
        store(job, fit.traces, traces)
        store(job, fit.fits, fits)

    batch.run(job, make)
