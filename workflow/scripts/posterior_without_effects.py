from plyfit.data import UNIT
from plyfit.fitting import PosteriorSettings, simulate_moves
from plyfit.fitting.folds import unit_of
from plyfit.results.tables import read_table
from plyfit.seeds import derive_seed
from plyfit.study.job import Job
from plyfit.study.posterior_job import store_posterior
from plyfit.study.unit_job import PlannedModel


def main(job: Job, moves_file: str, model: PlannedModel, settings: PosteriorSettings) -> None:
    moves, player = read_table(job.input("units") / moves_file), model.load(job)
    (drawn,) = (
        job.read("truth")
        .merge(moves[UNIT][:1].assign(model=player.name))
        .filter(player.names)
        .to_dict("records")
    )
    seed = derive_seed(job.seed, *unit_of(moves), "no effect")
    simulated = simulate_moves(moves, player, model.settings.frozen | drawn, seed)
    store_posterior(job, simulated, job.read("reference"), model, settings)
