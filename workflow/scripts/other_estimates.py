from plyfit.measures.estimates import with_other_estimates
from plyfit.study.job import Job


def main(job: Job) -> None:
    table = with_other_estimates(job.read("own"), job.read("best_fits"), job.read("pooled"))
    job.write("intervals", table, csv="intervals_csv")
