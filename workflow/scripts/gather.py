from plyfit.results.tables import read_table, stack
from plyfit.study.batch_job import FIT_TABLES, files_made
from plyfit.study.job import Job


def main(job: Job) -> None:
    files = files_made(job.inputs("batches"))
    for name in job.output_files:
        own = (path for path in files if "".join(path.suffixes[1:]) == FIT_TABLES[name])
        job.write(name, stack(map(read_table, own)))
