"""The main commands as functions.

Wherever one takes a path, it also takes what that file would hold: a table or a dictionary.
"""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pydantic import ValidationError

from plyfit.data import read_moves, read_positions, suited_to, with_predictors
from plyfit.data.context import TimeUnit
from plyfit.data.fits import read_fits
from plyfit.data.predictors import report_gaps
from plyfit.errors import PlyfitError, unknown
from plyfit.fitting import Fit, FitSettings, fit_moves, score_fits, score_moves, summarise_losses
from plyfit.games.board import FOUR_IN_A_ROW, Board
from plyfit.io.progress import Progress
from plyfit.models import Model, Positions, read_parameters
from plyfit.models.formulas import STONES, predictors_of
from plyfit.players import find_model
from plyfit.settings import explain

log = logging.getLogger(__name__)

Table: TypeAlias = str | Path | pd.DataFrame
Values: TypeAlias = str | Path | Mapping[str, float]

_PROGRESS_STEPS = 20


@dataclass(frozen=True)
class Score:
    """How well parameters predict moves. Losses are negative log-likelihoods: lower is better."""

    nll_per_move: float
    se: float
    """The standard error that sampling gave `nll_per_move`."""
    moves: int
    chance_nll_per_move: float
    capped_moves: int
    """Moves that the model never played within the cap on draws. Their loss is too low."""
    losses: pd.DataFrame = field(repr=False, compare=False)
    """A row for each move."""


def init(folder: str | Path) -> None:
    """Lay out a study in `folder`. Run it there with `snakemake --cores all`."""
    from plyfit.study.layout import create_study

    create_study(Path(folder))


def convert(
    path: str | Path, *, board: str | Board = FOUR_IN_A_ROW, time_unit: TimeUnit | None = None
) -> pd.DataFrame:
    """The moves in a file, folder or glob of any known format, checked for legality."""
    return read_moves(path, _board(board), time_unit=time_unit)


def simulate(
    positions: Table,
    model: str | Model = "main",
    params: Values | None = None,
    *,
    samples: int = 1000,
    seed: int = 0,
    threads: int = 1,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Let a model play `samples` times in each position, by default with its start values.

    `positions` needs the columns `black` and `white`. The result has a row for each: the mean
    `depth` (with `depth_sd`), `iterations` and `branching`, and in `n0`, `n1`, ... how often each
    square was played.
    """
    model, values = _with_values(_model(model), params)
    policy = model.policy(values)
    if not isinstance(positions, pd.DataFrame):
        positions = read_positions(positions, model.board)
    positions = _with_columns(positions, "black", "white")
    if "square" in positions or any(each.column in positions for each in model.predictors):
        positions = with_predictors(positions, model)
    elif held := [each.column for each in predictors_of(model.effects) if each != STONES]:
        log.warning("The positions have no %s, so each is held at its mean.", ", ".join(held))
    batch = Positions.of(positions)
    batch.check(model.board)

    parts = []
    steps = min(_PROGRESS_STEPS, -(-len(batch) // (4 * threads)))
    for rows in np.array_split(np.arange(len(batch)), steps):
        parts.append(policy.simulate(batch[rows], samples, seed, threads=threads))
        if progress:
            progress(len(parts), steps)
    counts = np.concatenate([part.counts for part in parts])
    trees = {
        name: np.concatenate([getattr(part, name) for part in parts])
        for name in ("depth", "depth_sd", "iterations", "branching")
    }
    played = {f"n{square}": column for square, column in enumerate(counts.T)}
    return pd.DataFrame(
        {"black": batch.black, "white": batch.white, "samples": samples, **trees, **played}
    )


def score(
    moves: Table,
    model: str | Model = "main",
    params: Values | None = None,
    *,
    fits: Table | None = None,
    repeats: int = 20,
    seed: int = 0,
    experiment: str | None = None,
    participant: str | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> Score:
    """Score moves with one set of `params`, or each fold with its own row of `fits`."""
    model = _model(model)
    if (params is None) == (fits is None):
        raise PlyfitError("give either params or fits")
    options: dict[str, Any] = {
        "repeats": repeats,
        "seed": seed,
        "threads": threads,
        "progress": progress,
    }
    if fits is None:
        model, values = _with_values(model, params)
        table = _selected(moves, model.board, experiment, participant)
        losses = score_moves(table, model, values, **options)
    else:
        rows = fits if isinstance(fits, pd.DataFrame) else read_fits(fits)
        # The published fits name their experiment and count people from 1; its raw files do not.
        named = "" not in set(rows["experiment"])
        table = _selected(moves, model.board, experiment, participant, as_published=named)
        losses = score_fits(table, model, rows, **options)
    summary: dict[str, Any] = summarise_losses(losses)
    return Score(**summary, losses=losses)


def fit(
    moves: Table,
    model: str | Model = "main",
    preset: str = "fast",
    *,
    seed: int = 0,
    experiment: str | None = None,
    participant: str | None = None,
    fold: int | None = None,
    checkpoints: str | Path | None = None,
    progress: Progress | None = None,
    threads: int | None = None,
    **settings: Any,
) -> Fit:
    """Fit a model to each participant, with cross-validation. `.fits` has a row for each fold.

    `settings` are the keys of the config's `fit` section, such as `frozen={"lapse_rate": 0.05}`.
    Finished folds are kept in the folder `checkpoints`, and not fitted again. `threads` changes
    no number, and by default is all cores.
    """
    model = _model(model)
    try:
        checked = FitSettings.model_validate({"preset": preset, **settings})
    except ValidationError as error:
        raise PlyfitError("\n".join(explain(error))) from None
    table = _selected(moves, model.board, experiment, participant)
    table, model = with_predictors(table, model), suited_to(table, model)
    report_gaps(table)
    checked.check([model])
    folds = None if fold is None else [fold]
    threads = threads or os.cpu_count() or 1
    return fit_moves(
        table,
        model,
        checked,
        seed,
        folds=folds,
        checkpoints=checkpoints,
        progress=progress,
        threads=threads,
    )


def _board(board: str | Board) -> Board:
    return Board.parse(board) if isinstance(board, str) else board


def _model(model: str | Model) -> Model:
    return find_model(model) if isinstance(model, str) else model


def _with_values(model: Model, params: Values | None) -> tuple[Model, Mapping[str, float]]:
    if isinstance(params, str | Path):
        return read_parameters(params, model)
    return model, model.start if params is None else dict(params)


def _with_columns(table: pd.DataFrame, *needed: str) -> pd.DataFrame:
    if missing := [name for name in needed if name not in table]:
        raise PlyfitError(f"the table has no column {', '.join(missing)}")
    if table.empty:
        raise PlyfitError("the table has no rows")
    return table


def _selected(
    source: Table,
    board: Board,
    experiment: str | None,
    participant: str | None,
    *,
    as_published: bool = False,
) -> pd.DataFrame:
    """The moves of the experiment and the participant, where they are given."""
    if isinstance(source, pd.DataFrame):
        moves, place = _with_columns(source, "black", "white", "square"), ""
        unnamed = {
            name: "" for name in ("experiment", "participant", "condition") if name not in moves
        }
        moves = moves.assign(**unnamed, fold=moves.get("fold", pd.NA)).astype({"fold": "Int64"})
    else:
        moves = read_moves(source, board, as_published=as_published or bool(experiment))
        place = f"{source}: "
    for column, wanted in (("experiment", experiment), ("participant", participant)):
        if wanted is not None:
            known = [str(name) for name in moves[column].unique() if name != ""]
            moves = moves[moves[column].astype(str) == str(wanted)]
            if moves.empty:
                raise PlyfitError(place + unknown(column, str(wanted), known))
    return moves
