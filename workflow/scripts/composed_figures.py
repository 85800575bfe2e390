from plyfit.report.finding_figures import composed_figures
from plyfit.report.gallery import save_gallery
from plyfit.report.settings import ReportSettings
from plyfit.results.labels import labelled
from plyfit.stats.settings import Comparison
from plyfit.study.job import Job


def main(job: Job, comparisons: list[Comparison], settings: ReportSettings) -> None:
    tables = {name: job.read(name) for name in job.input_files}
    figures = composed_figures(settings.figures, comparisons, **tables)
    with labelled(settings.labels):
        save_gallery(figures, job.output("folder"), job.output("captions"))
