from plyfit.analysis import exact_values
from plyfit.data import DataSettings
from plyfit.measures.reference import choose_positions
from plyfit.study.job import Job


def main(job: Job, source: str | None, data: DataSettings, max_nodes: int | None, key: str) -> None:
    reference = choose_positions(source, job.board, data)
    if max_nodes:
        reference = exact_values(reference, job.board, max_nodes)
        reference.attrs["values"] = "exact"
    reference.attrs["key"] = key
    job.write("reference", reference)
