"""Reading fitted parameters, whoever fitted them."""

import logging
from pathlib import Path

import pandas as pd

from plyfit.data import paths
from plyfit.data.context import Context
from plyfit.data.fits import ninarow, old, own, published
from plyfit.data.grid import Grid
from plyfit.data.schema import describe_unit
from plyfit.errors import InputError, PlyfitError, Problem
from plyfit.games.board import FOUR_IN_A_ROW
from plyfit.io.files import InputFile, UnrecognisedFile
from plyfit.results.fits import ALL_MOVES
from plyfit.results.tables import FOLD, KEY

logger = logging.getLogger(__name__)


def read_fits(path: str | Path) -> pd.DataFrame:
    """A row for each unit, model and fold, with the parameters by name and the losses known.

    `path` is a file, folder or glob of plyfit's own tables, the paper's, ninarow's or older fits.
    A parameter that a row's model lacks is NaN, and so is a published loss that is no estimate.
    """
    context = Context(FOUR_IN_A_ROW)
    files = paths.find_files(path)
    in_folders = any(map(_is_one_fit, files))
    tables = _read_folders(files, context) if in_folders else _read_tables(files, context)
    tables = [table for table in tables if len(table)]
    if context.problems or not tables:
        raise InputError(context.problems or [Problem(str(path), None, "holds no fits")])

    fits = pd.concat(tables).astype({**dict.fromkeys(KEY, "str"), "fold": "Int64"})
    if repeated := [
        Problem(
            row.file,
            None if in_folders else row.Index,
            f"a second fit of {row.model} to fold {row.fold} of participant "
            f"{describe_unit(row.experiment, row.participant, row.condition)}",
        )
        for row in fits.loc[fits.duplicated(FOLD), [*FOLD, "file"]].itertuples()
    ]:
        raise InputError(repeated)
    for notice in context.notices:
        logger.warning(notice)
    return fits[[*FOLD, *fits.columns.drop([*FOLD, "file"])]].reset_index(drop=True)


def _is_one_fit(path: Path) -> bool:
    return old.is_params(path) or ninarow.is_ninarow_result(path)


def _read_folders(files: list[Path], context: Context) -> list[pd.DataFrame]:
    """A file a fold. Only its siblings tell how many moves it was trained on."""
    rows = []
    for path in filter(_is_one_fit, files if files[1:] else files[0].parent.iterdir()):
        try:
            row = old.read(path, context) if old.is_params(path) else ninarow.read(path)
            rows.append({**row, "experiment": "", "condition": "", "file": str(path)})
        except PlyfitError as error:
            context.problems += getattr(error, "problems", [Problem(str(path), None, str(error))])
    if (fits := pd.DataFrame(rows)).empty:
        return []
    fits.loc[fits["fold"] == ALL_MOVES, ["test_nll", "n_test"]] = float("nan")
    held_out = fits.groupby(["participant", "model"])["n_test"]
    others = held_out.transform("sum") - fits["n_test"].fillna(0)
    n_train = others.where((held_out.transform("count") == fits.pop("folds")) & (others > 0))
    fits = fits.assign(train_nll=fits.pop("train_sum") / n_train, n_train=n_train)
    return [fits[fits["file"].isin(map(str, files))]]


def _read_tables(files: list[Path], context: Context) -> list[pd.DataFrame]:
    tables = []
    for path in files:
        try:
            tables.append(_read_table(Grid(InputFile(path)), context).assign(file=str(path)))
        except UnrecognisedFile as error:
            if len(files) == 1:
                context.problems += error.problems
            context.note(str(path), "passed over: not a table of fits")
        except InputError as error:
            context.problems += error.problems
    return tables


def _read_table(grid: Grid, context: Context) -> pd.DataFrame:
    for module in (own, published):
        if (fits := module.read(grid, context)) is not None:
            return fits
    found = "the file is empty" if grid.is_empty else "is not a table of fits"
    raise grid.file.unrecognised(
        f"{found}: it needs the columns participant, model, fold and the model's parameters", 1
    )
