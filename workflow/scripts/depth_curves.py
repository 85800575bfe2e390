from plyfit.measures.depth_curves import depth_curves
from plyfit.report.gallery import save_gallery
from plyfit.report.varying import curve_figures
from plyfit.study.job import Job


def main(job: Job) -> None:
    model, tables = job.model(), (job.read("fits"), job.read("moves"))
    curves = depth_curves(*tables, model, job.read("reference"), seed=job.seed, threads=job.threads)
    job.write("curves", curves, csv="curves_csv")
    save_gallery(curve_figures(model, curves), job.output("folder"), job.output("captions"))
