"""The table of results: one row for each person, condition and model."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import numpy as np
import pandas as pd

from plyfit.data import UNIT
from plyfit.errors import PlyfitError
from plyfit.fitting import chance_losses
from plyfit.measures.flags import (
    LEAST_EVIDENCE,
    NO_SEARCH,
    ONLY_OPENINGS,
    fit_flags,
    joined,
    only_openings,
)
from plyfit.models import Model
from plyfit.results.fits import fold_means
from plyfit.results.measures import MEASURES
from plyfit.results.posteriors import BEST_FIT
from plyfit.results.tables import KEY
from plyfit.stats.model_comparison import held_out_folds
from plyfit.stats.numbers import in_natural_order, weighted_means


def own_columns(models: Iterable[Model]) -> list[str]:
    """The columns that plyfit fills, in their order."""
    parameters = dict.fromkeys(name for model in models for name in model.names)
    for name in parameters:
        if name in ("estimate", *MEASURES, "mostly_prior", "flags") and name != "iterations":
            raise PlyfitError(
                f"{name} is the name of a column in the results. Give the parameter another name"
            )
    return list(dict.fromkeys([*KEY, "estimate", *parameters, *MEASURES, "mostly_prior", "flags"]))


def sheet_names(covariates: Iterable[str], models: Iterable[Model]) -> dict[str, str]:
    """What the sheet's columns are called in the results: as typed, unless the name is taken."""
    taken = own_columns(models)
    return {name: f"sheet_{name}" if name in taken else name for name in covariates}


def participant_table(
    fits: pd.DataFrame,
    moves: pd.DataFrame,
    sheet: pd.DataFrame,
    models: Sequence[Model],
    measures: Iterable[pd.DataFrame] = (),
) -> pd.DataFrame:
    """Fold-averaged best fits, the held-out loss, `measures`, flags and the sheet's columns.

    Each table of `measures` has a row for each unit, or for each unit and model.
    """
    parameters = pd.concat(
        fold_means(fits[fits["model"] == model.name], model.names) for model in models
    )
    losses = weighted_means(held_out_folds(fits), KEY, ["test_nll"], "n_test").reset_index()
    timed = fits.reindex(columns=[*KEY, "time_nll", "n_times"])
    times = weighted_means(timed, KEY, ["time_nll"], "n_times").reset_index()
    chance = moves[UNIT].assign(chance_nll=chance_losses(moves, models[0].board)).groupby(UNIT)
    counts = chance.mean().assign(moves=chance.size()).reset_index()
    flags = fits[KEY].assign(fit_flags=fit_flags(fits)).groupby(KEY).agg(joined).reset_index()
    renamed = sheet_names(sheet.columns.drop([*UNIT, "flags"]), models)

    table = reduce(
        lambda left, right: left.merge(
            right, "left", [name for name in KEY if name in right], suffixes=("", "_measured")
        ),
        [losses, times, counts, *measures, flags, sheet.rename(columns=renamed)],
        parameters,
    )
    if "iterations_measured" in table:
        # It is a parameter of some models, and is measured for the others.
        table["iterations"] = table["iterations"].fillna(table.pop("iterations_measured"))
    units = pd.MultiIndex.from_frame(table[UNIT])
    openers = only_openings(moves, models[0].board).reindex(units, fill_value=False)
    doubts = {
        ONLY_OPENINGS: openers.to_numpy(),
        NO_SEARCH: table.reindex(columns=["search_evidence"]).iloc[:, 0] < LEAST_EVIDENCE,
    }
    raised = [np.where(is_raised, flag, "") for flag, is_raised in doubts.items()]
    table["flags"] = list(
        map(joined, zip(table["flags"], *raised, table["fit_flags"], strict=True))
    )
    orders: Mapping[str, list[str]] = {name: in_natural_order(table[name]) for name in UNIT} | {
        "model": [model.name for model in models]
    }
    table = table.sort_values(
        KEY, key=lambda column: pd.Index(orders[column.name]).get_indexer(column), ignore_index=True
    )
    table = table.assign(estimate=BEST_FIT, mostly_prior="")
    return table.reindex(columns=[*own_columns(models), *renamed.values()])
