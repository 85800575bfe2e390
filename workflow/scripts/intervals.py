from plyfit.fitting.posterior import PosteriorSettings
from plyfit.measures.flags import marked_for_openings
from plyfit.measures.intervals import interval_table
from plyfit.study.batch_job import files_made
from plyfit.study.job import Job
from plyfit.study.posterior_job import check_positions, read_posteriors


def main(job: Job, settings: PosteriorSettings) -> None:
    check_positions(files_made(job.inputs("posteriors")), job.read("reference"))
    intervals = interval_table(read_posteriors(job), settings.level)
    job.write("intervals", marked_for_openings(intervals, job.read("moves"), job.board))
