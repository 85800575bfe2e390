from pathlib import Path

import pandas as pd

from plyfit.data import UNIT
from plyfit.fitting import PosteriorSettings, simulate_moves
from plyfit.fitting.folds import unit_of
from plyfit.seeds import derive_seed
from plyfit.study.batch_job import Batch
from plyfit.study.job import Job
from plyfit.study.planned_model import PlannedModel
from plyfit.study.posterior_job import store_posterior


def main(job: Job, batch: Batch, model: PlannedModel, settings: PosteriorSettings) -> None:
    player, truth = model.load(job), job.read("truth")

    def make(moves: pd.DataFrame, path: Path) -> None:
        own = truth.merge(moves[UNIT][:1].assign(model=player.name))
        (drawn,) = own.filter(player.names).to_dict("records")
        seed = derive_seed(job.seed, *unit_of(moves), "no effect")
        simulated = simulate_moves(moves, player, model.settings.frozen | drawn, seed)
        store_posterior(job, simulated, path, model, settings)

    batch.run(job, make)
