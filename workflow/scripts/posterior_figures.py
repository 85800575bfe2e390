from plyfit.report.captions import interval_figures
from plyfit.report.gallery import save_gallery
from plyfit.results.labels import labelled
from plyfit.study.job import Job


def main(job: Job, models: list[str], labels: dict[str, str]) -> None:
    figures = interval_figures(job.read("intervals"), map(job.model, models))
    with labelled(labels):
        save_gallery(figures, job.output("folder"), job.output("captions"))
