from typing import Any

from plyfit.analysis import predict_moves, prediction_scores, summary_statistics, tree_statistics
from plyfit.measures.predictions import TRUST
from plyfit.results.fits import fold_means
from plyfit.results.measures import FITTED
from plyfit.results.tables import KEY, in_order
from plyfit.stats.settings import StatisticsSettings
from plyfit.study.job import Job


def main(job: Job, settings: StatisticsSettings) -> None:
    model = job.model()
    every, moves = in_order(job.read("fits")), in_order(job.read("moves"))
    fits = every[[*KEY, "fold", *model.names]]
    shared: dict[str, Any] = {"model": model, "seed": job.seed, "threads": job.threads}
    trees = tree_statistics(
        fits,
        reference=job.read("reference"),
        samples=settings.depth_samples,
        every=settings.depth_every,
        **shared,
    )
    predictions = predict_moves(
        moves[moves["experiment"].isin(settings.predict)] if settings.predict else moves,
        every.reindex(columns=[*fits, *TRUST]),
        likelihood=job.likelihood(),
        samples=settings.samples,
        early_stop=settings.early_stop,
        **shared,
    )
    scores = prediction_scores(predictions, job.board)
    job.write("trees", trees)
    job.write("predictions", predictions, csv="predictions_csv")
    job.write("summaries", summary_statistics(predictions, job.board))
    job.write("scores", fold_means(trees, FITTED).merge(scores, "left", KEY))
