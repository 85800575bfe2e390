from plyfit.data import write_csv
from plyfit.figures import save_figure
from plyfit.paper.figures import FIGURES
from plyfit.study.job import Job


def main(job: Job) -> None:
    files = job.outputs("files")
    tables = {name: job.read(name) for name in job.input_files}
    figure, data = FIGURES[files[0].stem](**tables)
    save_figure(figure, *files)
    write_csv(data, job.output("data"))
