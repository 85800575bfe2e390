from plyfit.errors import PlyfitError
from plyfit.study.batch_job import CHANGED
from plyfit.study.job import Job
from plyfit.study.planned_model import PlannedModel
from plyfit.study.progress import reported_beside


def main(job: Job, model: PlannedModel) -> None:
    recipe, path = model.settings.recipe(model.load(job)), job.output("likelihood")
    if recipe.key != job.wildcards["key"]:
        raise PlyfitError(CHANGED)
    with reported_beside(path) as progress:
        recipe.learn(path, job.threads, progress)
