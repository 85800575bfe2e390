"""The supplementary table of priors and bounds, from the settings that each fit recorded."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from plyfit.fitting import FitSettings
from plyfit.fitting.space import Space
from plyfit.models.priors import loadings_under
from plyfit.report.finished_study import Results
from plyfit.results.dictionary import PRIORS


class AlikeFits(NamedTuple):
    """Fits of one model to one experiment that were made alike."""

    experiment: str
    settings: FitSettings
    space: Space
    is_sampled: bool
    """Whether they came from the learnt likelihood's posterior, rather than from PyBADS."""


def batches(results: Results) -> Iterator[AlikeFits]:
    models, fits = {model.name: model for model in results.models}, results.fits
    recorded = fits.reindex(columns=["model", "experiment", "settings"]).astype(object).fillna("")
    for name, experiment, text in recorded.drop_duplicates().to_numpy():
        if name in results.setup.given_models:
            continue
        if text:
            settings = FitSettings.model_validate_json(text)
        else:  # A study uses only those of its stored fits that its own settings made.
            settings = results.setup.fit.for_model(models[name]).for_experiment(experiment)
        model = models[name]
        yield AlikeFits(experiment, settings, settings.space(model), settings.samples(model))


def prior_table(results: Results) -> pd.DataFrame:
    """Each prior stands once, however many experiments and steps it served."""
    rows = []
    for each in batches(results):
        about = {"model": each.space.model.name, "experiment": each.experiment}
        flat = set() if each.is_sampled else set(each.space.bounds) - set(each.settings.prior)
        starts = {} if each.is_sampled else each.space.start
        rows += [
            about | row | {"used_for": "fits", "start": starts.get(row["parameter"])}
            for row in _rows(each.space, each.settings, flat)
        ]
        if about["model"] in results.posterior_models:
            fit = results.setup.fit.for_model(each.space.model)
            own = _rows(fit.space(each.space.model), fit, set())
            rows += [about | row | {"used_for": "posteriors"} for row in own]
    table = pd.DataFrame(rows, columns=list(PRIORS))
    prior = [name for name in PRIORS if name not in ("experiment", "used_for", "start")]
    joined = {"used_for": lambda uses: " and ".join(uses.unique()), "start": "first"}
    table = (
        table.groupby(["experiment", *prior], sort=False, dropna=False).agg(joined).reset_index()
    )
    table = table[list(PRIORS)]
    shared = table.drop(columns="experiment").drop_duplicates()
    is_shared = len(shared) * table["experiment"].nunique() == len(table)
    return (shared if is_shared else table).dropna(axis=1, how="all" if len(table) else "any")


def _rows(space: Space, settings: FitSettings, flat: set[str]) -> Iterator[dict[str, Any]]:
    prior, loadings = space.prior, loadings_under({**space.model.prior, **settings.prior})
    ends = prior.at_scores(np.outer([-1.959964, 1.959964], np.ones(len(prior))))
    for place, (name, (lowest, highest)) in enumerate(space.bounds.items()):
        numbers = {
            "mean": prior.mean[place],
            "sd": prior.sd[place],
            "loading": loadings.get(name, 0),
        }
        numbers |= {"low": ends[0, place], "high": ends[1, place]}
        normal = {key: float(f"{round(value, 9) + 0:.4g}") for key, value in numbers.items()}
        row = {"parameter": name, "lower_bound": lowest, "upper_bound": highest}
        yield row if name in flat else row | normal | {"scale": str(prior.scales[place])}
    for name, value in space.frozen.items():
        yield {"parameter": name, "held_at": value}
