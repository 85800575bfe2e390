from plyfit.data import write_csv
from plyfit.io.storage import write_file
from plyfit.paper.comparison import as_markdown, compare_with_paper
from plyfit.study.job import Job


def main(job: Job) -> None:
    comparison = compare_with_paper(**{name: job.read(name) for name in job.input_files})
    write_file(as_markdown(comparison), job.output("page"))
    write_csv(comparison, job.output("table"))
