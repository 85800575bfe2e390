from plyfit.analysis import predict_moves
from plyfit.paper.quantities import rows_of_model
from plyfit.study.job import Job


def main(job: Job, samples: int) -> None:
    model = job.model()
    fits = rows_of_model(job.read("fits"), model=model.name)
    predictions = predict_moves(
        job.read("moves"),
        fits,
        model,
        samples=samples,
        early_stop=0,
        seed=job.seed,
        threads=job.threads,
    )
    job.write("predictions", predictions)
