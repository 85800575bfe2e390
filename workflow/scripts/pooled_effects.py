from plyfit.population.effects import pool_effects
from plyfit.stats.settings import Comparison
from plyfit.study.job import Job
from plyfit.study.posterior_job import read_posteriors


def main(job: Job, comparisons: list[Comparison], correction: str, draws: int) -> None:
    people, posteriors = job.read("participants"), read_posteriors(job)
    effects = pool_effects(people, posteriors, comparisons, correction, draws=draws, seed=job.seed)
    job.write("effects", effects, csv="effects_csv")
