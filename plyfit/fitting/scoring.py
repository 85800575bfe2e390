"""How well given parameters predict moves."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from plyfit.data import UNIT, with_predictors
from plyfit.data.schema import describe_unit
from plyfit.errors import PlyfitError
from plyfit.fitting.folds import assign_folds, has_folds, seed_of
from plyfit.fitting.settings import FitSettings
from plyfit.io.progress import Progress
from plyfit.likelihood.ibs import estimate
from plyfit.likelihood.observed import Observed, chance_losses
from plyfit.models.model import Model
from plyfit.results.fits import ALL_MOVES, LOSSES
from plyfit.results.migrations import were_seeded_by_id
from plyfit.results.tables import MEMBER
from plyfit.seeds import derive_seed

log = logging.getLogger(__name__)

_FOLD = [*UNIT, "fold"]
_Key = tuple[Any, ...]
_MOVES_AT_ONCE = 500


def score_moves(
    moves: pd.DataFrame,
    model: Model,
    values: Mapping[str, float],
    *,
    repeats: float = 20,
    seed: int = 0,
    threads: int = 1,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Estimate each move's loss (`nll`) and its `variance`, with one set of parameter values.

    The total is as precise as with `repeats` repeats of inverse binomial sampling for every move.
    Rows keep the order and the index of `moves`.
    """
    if moves.empty:
        raise PlyfitError("there are no moves to score")
    policy = model.policy(values)
    observed = Observed.of(with_predictors(moves, model), model.board)
    # Moves that were simulated with the same seed would otherwise be hit at the first try.
    draws, parts = derive_seed(seed, "score"), []
    for first in range(0, len(observed), _MOVES_AT_ONCE):
        batch = observed[first : first + _MOVES_AT_ONCE]
        parts.append(estimate(policy, batch, repeats, draws, threads))
        if progress:
            progress(first + len(batch), len(observed))
    return loss_table(moves, model).assign(**pd.concat(parts).set_axis(moves.index))


def loss_table(moves: pd.DataFrame, model: Model) -> pd.DataFrame:
    """The columns of a table of losses that say which move a row is about."""
    return moves[UNIT].assign(
        model=model.name,
        fold=moves["fold"],
        move=moves.groupby(UNIT, sort=False).cumcount(),
        black=moves["black"],
        white=moves["white"],
        square=moves["square"],
        chance_nll=chance_losses(moves, model.board),
        **moves.filter([MEMBER]),
    )


def score_fits(
    moves: pd.DataFrame,
    model: Model,
    fits: pd.DataFrame,
    *,
    repeats: float = 20,
    seed: int = 0,
    threads: int = 1,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Like `score_moves`, scoring each fold with the row of `fits` for its unit and fold.

    Moves that have no such row are left out, with a notice. Moves without folds are dealt into
    them again, with the seed that plyfit's own fits record.
    """
    fits = _usable(fits, model)
    moves = _with_folds(with_predictors(moves, model), fits)
    table = loss_table(moves, model)
    folds = moves.groupby(_FOLD, sort=False).indices
    rows = _matching_rows(folds, fits, model)
    if others := held_out_others(fits, moves, model):
        log.warning(
            "The fit for %s held out other moves than these, so it may have seen some of them. "
            "A study's own folds are in its results/moves.parquet.",
            _describe(others[0]),
        )

    parts = []
    for key, row in rows.items():
        own, values = moves.iloc[folds[key]], values_of(row, model)
        draws = seed_of(own, seed)
        scored = score_moves(own, model, values, repeats=repeats, seed=draws, threads=threads)
        parts.append(scored[list(LOSSES)].set_axis(folds[key]))
        if progress:
            progress(len(parts), len(rows))
    found = pd.concat(parts).sort_index()
    return table.iloc[found.index].assign(**{name: found[name].to_numpy() for name in found})


def values_of(row: Mapping[str, Any], model: Model) -> dict[str, float]:
    """The checked parameters in a row of fits."""
    try:
        return model.check({name: row[name] for name in model.names if name in row})
    except PlyfitError as error:
        key = tuple(row[name] for name in _FOLD)
        raise PlyfitError(f"the fit for {_describe(key)}: {error}") from None


def _usable(fits: pd.DataFrame, model: Model) -> pd.DataFrame:
    """The model's fits that held something out and have all its parameters."""
    names = list(fits["model"].unique()) if "model" in fits else [model.name]
    if model.name in names:
        fits = fits[fits["model"] == model.name] if len(names) > 1 else fits
    elif len(names) > 1:
        raise PlyfitError(f"the fits are of {', '.join(names)}, and none of model {model.name}")
    elif any(names):
        log.warning("The fits are of model %s, but are scored as model %s.", names[0], model.name)
    if missing := [name for name in model.names if name not in fits]:
        raise PlyfitError(f"the fits lack {', '.join(missing)}, which model {model.name} needs")
    fits = fits[fits["fold"] != ALL_MOVES].dropna(subset=[*model.names, "fold"])
    if fits.empty:
        raise PlyfitError(f"no fit has a held-out fold and all parameters of model {model.name}")
    return fits


def held_out_others(fits: pd.DataFrame, moves: pd.DataFrame, model: Model) -> list[_Key]:
    """The folds that differ in `moves`, as the chance loss that a fit records shows."""
    chance = loss_table(moves, model).groupby(_FOLD)["chance_nll"].mean()
    recorded = fits.reindex(columns=[*_FOLD, "chance_nll"]).to_numpy()
    return [tuple(key) for *key, own in recorded if abs(own - chance.get(tuple(key), own)) > 1e-6]


def _with_folds(moves: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    if has_folds(moves):
        return moves
    if "seed" in fits and fits["seed"].nunique() == 1:
        settings = FitSettings(folds_seeded_by="id" if were_seeded_by_id(fits) else "moves")
        return assign_folds(moves, settings, int(fits["seed"].dropna().iloc[0]))
    if moves["fold"].isna().any():
        raise PlyfitError("the moves have no folds to match the fits with")
    return moves


def _matching_rows(
    folds: dict[_Key, np.ndarray], fits: pd.DataFrame, model: Model
) -> dict[_Key, dict[str, Any]]:
    rows = {}
    for row in fits.to_dict("records"):
        key = tuple(row[name] for name in _FOLD)
        if key in rows:
            raise PlyfitError(f"there are two fits for {_describe(key)}")
        if key in folds:
            rows[key] = row
            values_of(row, model)
    missing = [key for key in folds if key not in rows]
    if not rows:
        raise PlyfitError(
            f"no fit matches the moves, which start with {_describe(missing[0])}; "
            f"the fits start with {_describe(tuple(fits[_FOLD].iloc[0]))}"
        )
    if missing:
        log.warning(
            "Left out %d moves in %d folds that have no fit, such as %s.",
            sum(len(folds[key]) for key in missing),
            len(missing),
            _describe(missing[0]),
        )
    return rows


def _describe(key: _Key) -> str:
    return f"participant {describe_unit(*key[:-1])}, fold {key[-1]}"
