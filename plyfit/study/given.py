"""Fits that were made elsewhere, used in place of fitting."""

import logging
import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd
from pydantic import Field

from plyfit.data import UNIT
from plyfit.data.fits import read_fits
from plyfit.data.schema import describe_unit
from plyfit.errors import InputError, PlyfitError, Problem
from plyfit.fitting import FitSettings, chance_losses, score_fits, summarise_losses
from plyfit.fitting.flags import with_flags
from plyfit.fitting.scoring import held_out_others, values_of
from plyfit.models.builtin import BUILT_IN, MAIN
from plyfit.models.model import Model
from plyfit.results.fits import NO_LOSSES
from plyfit.results.migrations import were_seeded_by_id
from plyfit.results.tables import FOLD, stack
from plyfit.settings import Settings

logger = logging.getLogger(__name__)


class GivenFits(Settings):
    """Tables of fits to use as they are. A model that has given fits is not fitted."""

    path: Path
    """A table or a folder: plyfit's own fits, the published ones, or a lab's old ones."""
    model: str | None = None
    """Which of the study's models they belong to. By default, the one that the table names."""
    experiment: str | None = None
    """Which experiment they belong to. By default, the one that the table names."""
    rescore: int = Field(0, ge=0)
    """Score each fold's held-out moves afresh, with this many repeats. 0 keeps the given losses."""

    _text_is = "path"


def read_given_fits(
    sources: Sequence[GivenFits], models: Mapping[str, Model], units: pd.DataFrame
) -> pd.DataFrame:
    """The given fits of these models and units, checked, with each source's `rescore`."""
    renamed = {each.path.name.lower() for each in sources if each.model}
    table = stack(_read_source(each, models, units, renamed) for each in sources)
    if (twice := table.duplicated(FOLD)).any():
        *unit, model, fold = table.loc[twice, FOLD].iloc[0]
        raise PlyfitError(
            f"given_fits: two fits of {model} to fold {fold} of {describe_unit(*unit)}"
        )
    for name, rows in table.groupby("model"):
        if missing := len(units) - len(rows.drop_duplicates(UNIT)):
            logger.warning(f"{missing} of {len(units)} units have no given fit of model {name}.")
    return table


def _read_source(
    source: GivenFits, models: Mapping[str, Model], units: pd.DataFrame, renamed: set[str]
) -> pd.DataFrame:
    def refuse(cause: str) -> InputError:
        return InputError([Problem(str(source.path), None, cause)])

    table = read_fits(source.path)
    spelled = {name.lower(): name for name in models}
    table["model"] = [spelled.get(name.lower(), name) for name in table["model"]]
    # macOS stores an accent apart from its letter.
    known = set(units["participant"])
    ids = {unicodedata.normalize("NFC", who): who for who in sorted(known)}
    table["participant"] = [
        who if who in known else ids.get(unicodedata.normalize("NFC", who), who)
        for who in table["participant"]
    ]
    if source.model and table["model"].nunique() > 1:
        raise refuse(f"holds several models, so they cannot all be '{source.model}'")
    if chosen := models.get(source.model or ""):
        _check_budget(table, chosen, source.path)
    table = table.assign(**source.model_dump(include={"model", "experiment"}, exclude_none=True))
    wanted = table["model"].isin(list(models))
    others = [name for name in table.loc[~wanted, "model"].unique() if f"fit_{name}" not in renamed]
    advice = "To use a folder fit_NAME, give it an entry of its own in given_fits, with `model`"
    if not wanted.any():
        found = _with_folders(table["model"].unique())
        raise refuse(f"holds fits of {found}, but the config's `models` lists none. {advice}")
    if others:
        afresh = [name for name in models if name not in set(table["model"])]
        logger.warning(
            f"{source.path}: passed over the fits of {_with_folders(others)}, which the config's "
            f"`models` does not list. {advice}."
            + f" Unless given elsewhere, {', '.join(afresh)} will be fitted afresh."
            * bool(afresh)
        )
    matched = table[wanted].merge(units[UNIT], on=UNIT)
    if matched.empty:
        raise refuse(
            f"none of these fits belongs to anyone in the data. The fits start with "
            f"{table[UNIT].iloc[0].to_dict()}, the data with {units[UNIT].iloc[0].to_dict()}"
        )
    try:
        for row in matched.to_dict("records"):
            values_of(row, models[row["model"]])
    except PlyfitError as error:
        raise refuse(str(error)) from None
    return matched.assign(rescore=source.rescore)


def _with_folders(names: Iterable[str]) -> str:
    return ", ".join(name if name in BUILT_IN else f"{name} (fit_{name})" for name in names)


def _check_budget(table: pd.DataFrame, model: Model, path: Path) -> None:
    """Speak up if the fits' stopping probability would mean other searches in `model`."""
    name, program = table.reindex(columns=["model", "fitted_by"]).astype(object).fillna("").iloc[0]
    made = BUILT_IN.get(name, MAIN if program else model)
    old, new = (getattr(each.planner, "budget", None) for each in (made, model))
    if old != new and name != model.name:
        cause = (
            f"{path}: these are fits of model {name}, whose budget of iterations is {old}. That of "
            f"{model.name} is {new}, which gives other losses and planning depths"
        )
        if program and name in BUILT_IN:
            raise PlyfitError(f"{cause}. Leave out `model`, and list {name} under `models`")
        logger.warning(f"{cause}. Check `model` in given_fits.")


def rescore(
    given: pd.DataFrame, moves: pd.DataFrame, model: Model, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One model's given fits, with flags and any fresh held-out losses, and those by move."""
    fits = given[given["model"] == model.name].dropna(axis="columns", how="all")
    if were_seeded_by_id(fits) and held_out_others(fits, moves, model):
        raise PlyfitError(
            f"the given fits of {model.name} held out other moves than this study's folds do. Set "
            "fit.folds_seeded_by to `id`, with the seed and the folds that they were made with"
        )
    # They may be given as another model, for which their network cannot predict.
    fits = fits.drop(columns="likelihood_kl", errors="ignore")
    losses = stack(
        [NO_LOSSES]
        + [
            score_fits(moves.merge(rows[UNIT].drop_duplicates()), model, rows, repeats=n, seed=seed)
            for n, rows in fits[fits["rescore"] > 0].groupby("rescore")
        ]
    )
    fits = fits.assign(rescored=fits.pop("rescore") > 0).set_index(FOLD)
    counts = moves.assign(model=model.name).groupby(FOLD).size()
    fits = fits.assign(test_nll=fits.get("test_nll", math.nan), n_test=fits.get("n_test", counts))
    for fold, own in losses.groupby(FOLD):
        fresh = summarise_losses(own)
        fits.loc[fold, ["test_nll", "test_se"]] = fresh["nll_per_move"], fresh["se"]
        fits.loc[fold, "capped_moves"] = fresh["capped_moves"]
    space, by_unit = FitSettings().space(model), moves.groupby(UNIT)
    flagged = (
        with_flags(own, space, chance_losses(by_unit.get_group(unit), model.board))
        for unit, own in fits.reset_index().groupby(UNIT, sort=False)
    )
    return stack(flagged), losses
