from plyfit.analysis import exact_values
from plyfit.data import DataSettings
from plyfit.measures.reference import choose_positions
from plyfit.measures.standard import standard_positions
from plyfit.study.job import Job


def main(job: Job, source: str | None, data: DataSettings, max_nodes: int | None, key: str) -> None:
    standard_positions(job.board)  # on a new board, they are made here and not by every job
    reference = choose_positions(source, job.board, data)
    if max_nodes:
        reference = exact_values(reference, job.board, max_nodes)
        reference.attrs["values"] = "exact"
    reference.attrs["key"] = key
    job.write("reference", reference)
