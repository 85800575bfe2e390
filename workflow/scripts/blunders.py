from plyfit.data import UNIT
from plyfit.measures.blunders import blunder_rates
from plyfit.results.tables import read_table, stack
from plyfit.study.batch_job import files_made
from plyfit.study.job import Job


def main(job: Job) -> None:
    solved = stack(map(read_table, files_made(job.inputs("solved"))))
    judged = job.read("moves").merge(solved, "left", [*UNIT, "black", "white", "square"])
    job.write("moves", judged)
    job.write("rates", blunder_rates(judged), csv="csv")
