from pathlib import Path

import pandas as pd

from plyfit.data import UNIT
from plyfit.fitting import fit_moves, simulate_unit
from plyfit.results.tables import stack
from plyfit.seeds import derive_seed
from plyfit.study.batch_job import Batch, checkpoints_of, store
from plyfit.study.job import Job
from plyfit.study.planned_model import PlannedModel


def main(job: Job, batch: Batch, model: PlannedModel, rivals: list[PlannedModel]) -> None:
    true, everyone = model.load(job), job.read("fits")
    seed = derive_seed(job.seed, "model recovery", true.name)

    def make(moves: pd.DataFrame, path: Path) -> None:
        fits = everyone.merge(moves[UNIT][:1])
        if len(fits):  # a table of given fits may leave a unit out
            simulated = simulate_unit(moves, true, fits, seed)
            fits = stack(
                fit_moves(
                    simulated,
                    rival.load(job),
                    rival.settings,
                    seed,
                    checkpoints=checkpoints_of(path),
                    likelihood=rival.likelihood(job),
                ).fits
                for rival in rivals
            )
        store(job, fits.assign(true_model=model.name), path)

    batch.run(job, make)
