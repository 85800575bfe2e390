"""What the jobs that make or read posteriors share."""

from pathlib import Path

import pandas as pd

from plyfit.errors import PlyfitError
from plyfit.fitting.posterior import Posterior, PosteriorSettings, fit_posterior
from plyfit.io.storage import atomic_path
from plyfit.measures.intervals import with_measures
from plyfit.results.posteriors import read_arrays, write_arrays
from plyfit.study.batch_job import files_made
from plyfit.study.job import Job
from plyfit.study.planned_model import PlannedModel

# Whether the download of the reference positions failed is not known when keys are made.
_STOOD_IN = "simulated_positions_stood_in"


def store_posterior(
    job: Job,
    moves: pd.DataFrame,
    path: Path,
    planned: PlannedModel,
    settings: PosteriorSettings,
) -> None:
    """Fit one unit's posterior, and write it with its measures."""
    model, reference = planned.load(job), job.read("reference")
    fit, likelihood = planned.settings, planned.likelihood(job)
    posterior = fit_posterior(moves, model, fit, settings, job.seed, likelihood=likelihood)
    measured = with_measures(
        posterior, model, reference, fit, job.seed, settings.effort, likelihood
    )
    with atomic_path(path) as partial:
        measured.save(partial)
        write_arrays(read_arrays(partial) | {_STOOD_IN: "problem" in reference.attrs}, partial)


def check_positions(paths: list[Path], reference: pd.DataFrame) -> None:
    """Raise an error unless all of these posteriors were measured on `reference`."""
    stood_in = "problem" in reference.attrs
    if any(read_arrays(path).get(_STOOD_IN, stood_in) != stood_in for path in paths):
        raise PlyfitError(
            "the paper's positions could be downloaded in one run and not in another, so planning "
            "depths would not compare. Set statistics.positions to `paper` or `simulated`"
        )


def read_posteriors(job: Job, name: str = "posteriors") -> list[Posterior]:
    return [Posterior.load(path) for path in files_made(job.inputs(name))]
