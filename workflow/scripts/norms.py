from plyfit.io.storage import write_file
from plyfit.report.finished_study import are_simulated
from plyfit.report.norms_page import norms_pages
from plyfit.report.notices import about_the_data
from plyfit.results.labels import labelled
from plyfit.study.job import Job


def main(job: Job, is_rough: bool, labels: dict[str, str]) -> None:
    people = job.read("participants")
    cautions = list(about_the_data(are_simulated(people), is_rough))
    with labelled(labels):
        for name, html in norms_pages(job.read("norms"), cautions, people):
            write_file(html, job.output("pages") / name)
