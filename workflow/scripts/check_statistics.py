from plyfit.analysis import tree_statistics
from plyfit.results.tables import KEY, in_order, stack
from plyfit.stats.settings import StatisticsSettings
from plyfit.study.job import Job


def main(job: Job, models: list[str], settings: StatisticsSettings) -> None:
    fits, tables = in_order(job.read("fits")), []
    for name in models:
        model = job.model(name)
        if len(own := fits[fits["model"] == model.name]):
            table = tree_statistics(
                own[[*KEY, "fold", "check", "side", *model.names]],
                model=model,
                reference=job.read("reference"),
                samples=settings.depth_samples,
                every=settings.depth_every,
                seed=job.seed,
                threads=job.threads,
            )
            tables.append(table)
    job.write("fits", stack(tables))
