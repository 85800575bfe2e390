from plyfit.population.artefacts import values_without_effects
from plyfit.stats.settings import Comparison
from plyfit.study.job import Job
from plyfit.study.posterior_job import read_posteriors


def main(job: Job, comparison: Comparison, draws: int) -> None:
    people, posteriors = job.read("participants"), read_posteriors(job)
    job.write("truth", values_without_effects(people, posteriors, comparison, draws, job.seed))
