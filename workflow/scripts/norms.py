from plyfit.fitting.posterior import PosteriorSettings
from plyfit.io.storage import atomic_path
from plyfit.population.norms import against_norms
from plyfit.report.finished_study import are_simulated
from plyfit.report.norms_page import norms_pages
from plyfit.report.notices import about_the_data
from plyfit.stats.settings import Norms
from plyfit.study.job import Job
from plyfit.study.posterior_job import read_posteriors


def main(job: Job, norms: list[Norms], settings: PosteriorSettings, is_rough: bool) -> None:
    people = job.read("participants")
    table = against_norms(
        people,
        read_posteriors(job),
        norms,
        level=settings.level,
        draws=settings.draws // 2,
        seed=job.seed,
    )
    for name, html in norms_pages(table, list(about_the_data(are_simulated(people), is_rough))):
        with atomic_path(job.output("pages") / name) as partial:
            partial.write_text(html, encoding="utf-8")
    job.write("norms", table, csv="norms_csv")
