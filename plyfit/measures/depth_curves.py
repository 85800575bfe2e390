"""Planning depth against each predictor of a model's formulas."""

from dataclasses import replace

import numpy as np
import pandas as pd

from plyfit.data import UNIT
from plyfit.data.predictors import as_recorded, with_predictors
from plyfit.formula import Variable
from plyfit.models import Model, Policy, Positions
from plyfit.models.formulas import STONES, column_of, predictor_name, predictors_of
from plyfit.models.policy import Floats
from plyfit.models.positions import UNCENTRED
from plyfit.models.times import TIME_PRIOR
from plyfit.results.fits import ALL_MOVES
from plyfit.results.tables import KEY
from plyfit.seeds import derive_seed

COLUMNS = [*KEY, "predictor", "value", "planning_depth"]
_POINTS, _SEARCHES = 5, 600


def depth_curves(
    fits: pd.DataFrame,
    moves: pd.DataFrame,
    model: Model,
    reference: pd.DataFrame,
    *,
    seed: int = 0,
    threads: int = 1,
) -> pd.DataFrame:
    """Each person's `planning_depth` at a few values of each `predictor`, others at their means.

    The positions are the same throughout. Someone for whom a predictor never changed has no curve.
    """
    moves = with_predictors(moves, model).reset_index(drop=True)
    positions = Positions.of(reference[:: max(len(reference) // _SEARCHES, 1)])
    samples, draws = -(-_SEARCHES // len(positions)), derive_seed(seed, "depth curves")
    at_means = {
        predictor_name(each): np.full(len(positions), -1.0 if each.column in UNCENTRED else 0.0)
        for each in model.predictors
        if column_of(each) in moves
    }
    places, rows = moves.groupby(UNIT).indices, []
    for predictor in predictors_of(e for e in model.effects if e.parameter not in TIME_PRIOR):
        recorded, centred = _both_ways(moves, predictor, model)
        grid, label = _grid(recorded), predictor_name(predictor)
        for key, folds in fits.groupby(KEY):
            own = places[key[: len(UNIT)]]
            own = own[np.isfinite(recorded[own])]
            if len(np.unique(recorded[own])) < 2:
                continue
            policies = _policies(folds, model)
            line = np.polyfit(recorded[own], centred[own], 1)
            for value, offset in zip(grid, np.polyval(line, grid), strict=True):
                given = at_means | {label: np.full(len(positions), offset)}
                batch = replace(positions, predictors=given)
                depths = [
                    policy.simulate(
                        batch[first :: len(policies)], samples, draws, threads=threads
                    ).depth
                    for first, policy in enumerate(policies)
                ]
                rows.append([*key, label, value, np.concatenate(depths).mean()])
    return pd.DataFrame(rows, columns=COLUMNS)


def _policies(fits: pd.DataFrame, model: Model) -> list[Policy]:
    """One for each fold, as for a person's reported depth: mean values would search less deep."""
    folds = fits[fits["fold"].ne(ALL_MOVES).fillna(True)]
    return [
        model.policy(row) for row in (folds if len(folds) else fits)[model.names].to_dict("records")
    ]


def _both_ways(moves: pd.DataFrame, predictor: Variable, model: Model) -> tuple[Floats, Floats]:
    """A predictor as it was recorded, and as the model sees it."""
    recorded = as_recorded(moves, predictor, model.board)
    if predictor == STONES and column_of(predictor) not in moves:
        return recorded, recorded - model.board.squares / 3
    centred = moves[column_of(predictor)].to_numpy(float)
    return (centred if predictor.function == "scale" else recorded), centred


def _grid(values: Floats) -> Floats:
    distinct = np.unique(values[np.isfinite(values)])
    low, high = np.nanquantile(values, [0.05, 0.95])
    if len(distinct) <= _POINTS:
        return distinct
    if low == high:
        low, high = distinct[0], distinct[-1]
    return np.linspace(low, high, _POINTS)
