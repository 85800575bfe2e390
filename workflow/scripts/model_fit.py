from plyfit.fitting import Posterior
from plyfit.likelihood.blas import one_thread
from plyfit.measures.model_fit import model_fit, predictive_checks
from plyfit.study.batch_job import files_made
from plyfit.study.job import Job


def main(job: Job, level: float) -> None:
    files, moves = files_made(job.inputs("posteriors")), job.read("moves")
    with one_thread():
        job.write("fit", model_fit(map(Posterior.load, files)), csv="fit_csv")
        checks = predictive_checks(map(Posterior.load, files), moves, job.board, level, job.seed)
    job.write("checks", checks, csv="checks_csv")
