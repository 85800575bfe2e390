from plyfit.report.captions import check_figures
from plyfit.report.gallery import save_gallery
from plyfit.results.labels import labelled
from plyfit.study.job import Job


def main(job: Job, models: list[str], labels: dict[str, str]) -> None:
    declared = [job.model(name) for name in models]
    figures = check_figures(job.read("fits"), {model.name: model for model in declared})
    with labelled(labels):
        save_gallery(figures, job.output("folder"), job.output("captions"))
