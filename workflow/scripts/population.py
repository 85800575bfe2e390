from plyfit.fitting.posterior import PosteriorSettings
from plyfit.population.summary import population_tables
from plyfit.stats.settings import Comparison
from plyfit.study.job import Job
from plyfit.study.posterior_job import read_posteriors


def main(job: Job, comparisons: list[Comparison], settings: PosteriorSettings) -> None:
    population, people = population_tables(
        read_posteriors(job),
        job.read("sheet"),
        comparisons,
        settings.level,
        draws=settings.draws // 2,
        seed=job.seed,
    )
    job.write("population", population, csv="population_csv")
    job.write("people", people)
