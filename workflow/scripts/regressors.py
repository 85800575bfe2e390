from plyfit.data.bids import bids_events
from plyfit.io.storage import write_file
from plyfit.measures.predictions import TRUST
from plyfit.measures.regressors import move_regressors
from plyfit.results.tables import FOLD, in_order
from plyfit.stats.settings import StatisticsSettings
from plyfit.study.job import Job


def main(job: Job, settings: StatisticsSettings) -> None:
    model, moves = job.model(), in_order(job.read("moves"))
    table = move_regressors(
        moves[moves["experiment"].isin(settings.predict)] if settings.predict else moves,
        in_order(job.read("fits")).reindex(columns=[*FOLD, *model.names, *TRUST]),
        model=model,
        likelihood=job.likelihood(),
        samples=settings.samples,
        seed=job.seed,
        threads=job.threads,
    )
    job.output("events").mkdir(parents=True, exist_ok=True)
    for name, text in bids_events(table):
        write_file(text, job.output("events") / name)
    job.write("table", table, csv="csv")
