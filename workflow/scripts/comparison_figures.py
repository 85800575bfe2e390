from itertools import chain

from plyfit.report.captions import departure_figures, model_figures
from plyfit.report.finding_figures import depth_figures, finding_figures
from plyfit.report.gallery import save_gallery
from plyfit.results.labels import labelled
from plyfit.stats.settings import Comparison
from plyfit.study.job import Job


def main(job: Job, comparisons: list[Comparison], baseline: str, labels: dict[str, str]) -> None:
    people, curves = job.read("participants"), job.read("curves") if job.inputs("curves") else None
    figures = chain(
        finding_figures(comparisons, people, job.read("effects"), curves),
        depth_figures(people, baseline),
        model_figures(
            job.read("fits"), baseline, job.read("boards"), job.board, job.read("held_out")
        ),
        departure_figures(job.read("departures"), job.read("examples"), job.board),
    )
    with labelled(labels):
        save_gallery(figures, job.output("folder"), job.output("captions"))
