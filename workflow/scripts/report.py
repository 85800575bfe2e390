from plyfit.data import write_csv
from plyfit.io.storage import write_file
from plyfit.report.finished_study import Results, Setup
from plyfit.report.methods import methods_page
from plyfit.report.page import findings_page, render_report
from plyfit.report.priors import prior_table
from plyfit.results.labels import labelled
from plyfit.study.job import Job


def main(job: Job, setup: Setup) -> None:
    models = [job.model(name) for name in setup.models]
    tables = {name: job.read(name) for name in job.input_files.keys() - {"captions"}}
    results = Results(setup, job.seed, models, **tables)
    with labelled(setup.labels):
        texts = {
            "findings": findings_page(results),
            "methods": methods_page(results),
            "page": render_report(results, job.inputs("captions")),
        }
    write_csv(prior_table(results), job.output("priors"))
    for name, text in texts.items():
        write_file(text, job.output(name))
