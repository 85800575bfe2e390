from itertools import chain

from plyfit.report.captions import departure_figures, effect_figures, model_figures
from plyfit.report.gallery import save_gallery
from plyfit.stats.settings import Comparison
from plyfit.study.job import Job


def main(job: Job, comparisons: list[Comparison], baseline: str) -> None:
    figures = chain(
        effect_figures(comparisons, job.read("participants"), job.read("comparisons")),
        model_figures(
            job.read("fits"), baseline, job.read("boards"), job.board, job.read("held_out")
        ),
        departure_figures(job.read("departures"), job.read("examples"), job.board),
    )
    save_gallery(figures, job.output("folder"), job.output("captions"))
