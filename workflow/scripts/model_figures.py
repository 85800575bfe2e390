from itertools import chain

from plyfit.report.captions import behaviour_figures, fit_figures
from plyfit.report.gallery import save_gallery
from plyfit.results.labels import labelled
from plyfit.study.job import Job


def main(job: Job, labels: dict[str, str]) -> None:
    model = job.model()
    participants = job.read("participants")
    own = participants[participants["model"] == model.name]
    figures = chain(
        fit_figures(model, own, job.read("fits"), job.read("traces"), job.read("held_out")),
        behaviour_figures(model, own, job.read("predictions"), job.read("summaries")),
    )
    with labelled(labels):
        save_gallery(figures, job.output("folder"), job.output("captions"))
