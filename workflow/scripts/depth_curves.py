from plyfit.measures.depth_curves import depth_curves
from plyfit.report.captions import curve_figures
from plyfit.report.gallery import save_gallery
from plyfit.results.labels import labelled
from plyfit.study.job import Job


def main(job: Job, labels: dict[str, str]) -> None:
    model, tables = job.model(), (job.read("fits"), job.read("moves"))
    curves = depth_curves(*tables, model, job.read("reference"), seed=job.seed, threads=job.threads)
    job.write("curves", curves, csv="curves_csv")
    with labelled(labels):
        save_gallery(curve_figures(model, curves), job.output("folder"), job.output("captions"))
