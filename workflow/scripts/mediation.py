from plyfit.population.mediation import mediate
from plyfit.stats.settings import Mediation
from plyfit.study.job import Job
from plyfit.study.posterior_job import read_posteriors


def main(job: Job, mediations: list[Mediation], draws: int) -> None:
    people, posteriors = job.read("participants"), read_posteriors(job)
    table = mediate(people, posteriors, mediations, draws=draws, seed=job.seed)
    job.write("mediation", table, csv="mediation_csv")
