from plyfit.fitting.posterior import PosteriorSettings
from plyfit.measures.estimates import with_other_estimates
from plyfit.population.study import pool_study
from plyfit.stats.settings import StatisticsSettings
from plyfit.study.job import Job
from plyfit.study.posterior_job import read_posteriors


def main(job: Job, statistics: StatisticsSettings, settings: PosteriorSettings) -> None:
    tables = pool_study(
        job.read("participants"),
        read_posteriors(job),
        statistics,
        settings.level,
        draws=settings.draws // 2,
        seed=job.seed,
    )
    for name in tables.keys() & job.output_files:
        job.write(name, tables[name], csv=f"{name}_csv" if job.outputs(f"{name}_csv") else None)
    intervals = with_other_estimates(job.read("own"), job.read("best_fits"), tables["people"])
    job.write("intervals", intervals, csv="intervals_csv")
