from collections import defaultdict

from plyfit.fitting import Posterior
from plyfit.population.artefacts import artefact_table
from plyfit.stats.settings import Comparison
from plyfit.study.job import Job
from plyfit.study.posterior_job import read_posteriors


def main(job: Job, comparisons: list[Comparison], correction: str, draws: int) -> None:
    simulated = defaultdict(list)
    for path in job.inputs("simulated"):
        simulated[int(path.parents[1].name)].append(Posterior.load(path))
    people, posteriors = job.read("participants"), read_posteriors(job)
    table = artefact_table(people, posteriors, simulated, comparisons, correction, draws, job.seed)
    job.write("artefacts", table, csv="artefacts_csv")
