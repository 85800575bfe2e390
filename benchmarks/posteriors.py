"""Fit and keep the posteriors that the benchmarks of intervals and pooling share."""

import time
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from plyfit.data import UNIT
from plyfit.fitting.posterior import Posterior, fit_posterior
from plyfit.measures.intervals import with_measures
from plyfit.measures.reference import paper_positions
from plyfit.models import get_model
from plyfit.results.tables import KEY


def kept_posteriors(moves: pd.DataFrame, folder: Path, reference: Path) -> list[Posterior]:
    """Each unit's posterior under `main`. Those that `folder` holds are not fitted again."""
    model, positions = get_model("main"), paper_positions(reference / "data")
    posteriors = []
    for unit, own in moves.groupby(UNIT, sort=False):
        if not (path := folder / f"{'.'.join(unit)}.npz").exists():
            started = time.process_time()
            with_measures(fit_posterior(own, model), model, positions).save(path)
            print(f"{path.stem}: {time.process_time() - started:.1f} CPU s", flush=True)
        posteriors.append(Posterior.load(path))
    return posteriors


def table_of(posteriors: Sequence[Posterior]) -> pd.DataFrame:
    """A participants table of their medians."""
    return pd.DataFrame(
        dict(zip(KEY, each.key, strict=True)) | each.values().median().to_dict()
        for each in posteriors
    )
