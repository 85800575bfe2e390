from itertools import chain

from plyfit.report.captions import departure_figures, model_figures
from plyfit.report.finding_figures import depth_figures, finding_figures
from plyfit.report.gallery import save_gallery
from plyfit.results.labels import labelled
from plyfit.results.tables import MEMBER
from plyfit.stats.model_comparison import compared_folds
from plyfit.stats.settings import Comparison
from plyfit.study.job import Job


def main(job: Job, comparisons: list[Comparison], baseline: str, labels: dict[str, str]) -> None:
    people, curves = job.read("participants"), job.read("curves") if job.inputs("curves") else None
    folds, held_out = job.read("fits"), job.read("held_out")
    if MEMBER in held_out:  # a member has too few moves for an interval of their own
        folds, held_out = compared_folds(folds, held_out), held_out[:0]
    figures = chain(
        finding_figures(comparisons, people, job.read("effects"), curves),
        depth_figures(people, baseline),
        model_figures(folds, baseline, job.read("boards"), job.board, held_out),
        departure_figures(job.read("departures"), job.read("examples"), job.board),
    )
    with labelled(labels):
        save_gallery(figures, job.output("folder"), job.output("captions"))
