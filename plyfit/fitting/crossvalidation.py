"""Cross-validated fits of one model. A unit is one participant in one experiment and condition."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from plyfit.data import UNIT, suited_to, with_predictors
from plyfit.data.schema import describe_unit
from plyfit.errors import PlyfitError
from plyfit.fitting.checkpoints import Checkpoint, checkpointed, identity
from plyfit.fitting.flags import folds_disagree, network_disagrees
from plyfit.fitting.fold_fit import FoldFitter
from plyfit.fitting.folds import assign_folds, seed_of, unit_of
from plyfit.fitting.optimum import Report
from plyfit.fitting.scoring import loss_table
from plyfit.fitting.settings import FitSettings
from plyfit.io.progress import Progress
from plyfit.likelihood import LearntLikelihood
from plyfit.models.model import Model
from plyfit.results.fits import ALL_MOVES, LOSSES, STEPS

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Fit:
    """The fits of one model. Every table starts with the unit, `model` and `fold`."""

    fits: pd.DataFrame
    """A row for each fold: parameters, losses, why fitting stopped, and flags."""
    losses: pd.DataFrame
    """A row for each held-out move, with its loss (`nll`) and that estimate's `variance`."""
    traces: pd.DataFrame
    """A row for each round of the sampler, or step of the optimiser."""


def fit_moves(
    moves: pd.DataFrame,
    model: Model,
    settings: FitSettings | None = None,
    seed: int = 0,
    *,
    folds: Sequence[int] | None = None,
    checkpoints: str | Path | None = None,
    progress: Progress | None = None,
    threads: int = 1,
    likelihood: LearntLikelihood | None = None,
) -> Fit:
    """Fit `model` to each experiment, participant and condition in `moves`, once for each fold.

    `folds` picks some folds; fold 0 is the fit on all moves. A fold's result does not depend on
    which other folds or participants are fitted. Finished folds are kept in the folder
    `checkpoints`, where a call with the same inputs finds them. `progress` is called with
    (done, total). `threads` changes no number. Without a `likelihood`, it takes the shipped one,
    or learns one and keeps it in `checkpoints` or else in the user's cache folder.
    """
    if moves.empty:
        raise PlyfitError("there are no moves to fit")
    moves, model = with_predictors(moves, model), suited_to(moves, model)
    settings = (settings or FitSettings()).for_model(model)
    if folds is None or set(folds) != {ALL_MOVES}:
        moves = assign_folds(moves, settings, seed)
    # Every unit is checked before any time is spent on one.
    plan = [(own, _wanted(folds, own, settings)) for _, own in moves.groupby(UNIT, sort=False)]
    if settings.preset == "demo":
        log.warning("The demo preset makes short, rough fits: they are not for publication.")

    total, finished = sum(len(wanted) for _, wanted in plan), count()

    def next_report() -> Report:
        done = next(finished)
        return lambda share: progress(done + share, total) if progress else None

    folder = None if checkpoints is None else Path(checkpoints)
    parts = []
    for own, wanted in plan:
        applied = settings.for_experiment(unit_of(own)[0])
        if is_sampled := applied.samples(model):
            likelihood = likelihood or applied.recipe(model).likelihood(folder, threads)
        fitter = FoldFitter(own, model, applied, likelihood if is_sampled else None, threads)
        parts.append(_fit(own, wanted, fitter, seed, folder, next_report))
    return Fit(*(pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True)))


def _wanted(asked: Sequence[int] | None, moves: pd.DataFrame, settings: FitSettings) -> list[int]:
    present = sorted(int(fold) for fold in moves["fold"].dropna().unique())
    if asked is None:
        return [ALL_MOVES, *present] if settings.all_moves else present
    if not asked:
        raise PlyfitError("no fold was asked for")
    if absent := set(asked) - {ALL_MOVES, *present}:
        raise PlyfitError(
            f"participant {describe_unit(*unit_of(moves))} has no fold {min(absent)}, "
            f"only {', '.join(map(str, present))}"
        )
    return sorted(set(asked))


def _fit(
    moves: pd.DataFrame,
    folds: list[int],
    fitter: FoldFitter,
    seed: int,
    checkpoints: Path | None,
    next_report: Callable[[], Report],
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The three tables of a Fit, for one unit."""
    unit, space, model, fold_of = unit_of(moves), fitter.space, fitter.space.model, fitter.fold_of
    recorded = fitter.settings.model_dump_json(exclude={"all_moves", "no_prior_for"})
    inputs = [*identity(moves, model), recorded, fitter.weights]
    records: dict[int, Checkpoint] = {}
    for fold in folds:
        fold_seed, report = seed_of(moves[fold_of != fold], seed, fold), next_report()
        records[fold] = checkpointed(
            checkpoints,
            [*inputs, (fold_of == fold).tolist(), fold_seed],
            partial(fitter.fit, fold, fold_seed, report),
        )
        report(1)

    labels = {**dict(zip(UNIT, unit, strict=True)), "model": model.name}
    fits = pd.DataFrame(
        {**labels, "fold": fold, **record["values"], **record["results"]}
        for fold, record in records.items()
    )
    fits.insert(fits.columns.get_loc("preset"), "seed", seed)
    fits["folds_disagree"] = folds_disagree(fits, space)
    fits["network_disagrees"] = network_disagrees(fits)
    fits["settings"] = recorded

    columns = {name: np.zeros(len(moves), kind) for name, kind in LOSSES.items()}
    for fold, record in records.items():
        for name, column in columns.items():
            column[fold_of == fold] = record["losses"][name]
    losses = loss_table(moves, model).assign(**columns)[np.isin(fold_of, folds)]

    types = {**dict.fromkeys(labels, str), "fold": int, **STEPS}
    types |= dict.fromkeys(model.names, float)
    steps = [{**labels, "fold": fold, **step} for fold in folds for step in records[fold]["trace"]]
    return fits, losses, pd.DataFrame(steps, columns=list(types)).astype(types)
