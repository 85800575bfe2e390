from plyfit.population.artefacts import artefact_table
from plyfit.population.study import EFFECTS, pool_study
from plyfit.stats.settings import StatisticsSettings
from plyfit.study.job import Job
from plyfit.study.posterior_job import read_posteriors


def main(job: Job, statistics: StatisticsSettings, draws: int) -> None:
    people, simulated = job.read("participants"), read_posteriors(job, "simulated")
    without = pool_study(
        people, simulated, statistics, draws=draws, seed=job.seed, wanted=[EFFECTS]
    )
    table = artefact_table(job.read("effects"), without["pooled_effects"])
    job.write("artefacts", table, csv="artefacts_csv")
