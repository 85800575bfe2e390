from plyfit.analysis import tree_statistics
from plyfit.results.tables import KEY, stack
from plyfit.stats.settings import StatisticsSettings
from plyfit.study.job import Job
from plyfit.study.unit_cache import CACHE, by_unit


def main(job: Job, models: list[str], settings: StatisticsSettings) -> None:
    fits, tables = job.read("fits"), []
    for name in models:
        model = job.model(name)
        if len(own := fits[fits["model"] == model.name]):
            table = by_unit(
                CACHE / job.output("fits") / name,
                tree_statistics,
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
