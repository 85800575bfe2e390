"""plyfit's own table of fits, as Parquet or as the CSV that `plyfit fit` prints."""

import numpy as np
import pandas as pd

from plyfit.data import cells
from plyfit.data.context import Context
from plyfit.data.grid import Grid
from plyfit.data.saving import without_guard
from plyfit.data.schema import UNIT
from plyfit.data.table import Table
from plyfit.results.fits import COLUMNS
from plyfit.results.tables import read_table


def read(grid: Grid, context: Context) -> pd.DataFrame | None:
    table = grid.with_header(["participant"], ["model"], ["fold"])
    if table is None:
        return None
    if table.game is not None and grid.file.path.suffix == ".parquet":
        return read_table(grid.file.path).set_axis(table.lines)  # It has its types already.
    columns = {name: _column(table, name) for name in table.names if name}
    table.raise_problems()
    return pd.DataFrame({**dict.fromkeys(UNIT, ""), **columns}, index=table.lines)


def _column(table: Table, name: str) -> np.ndarray:
    if name in (*UNIT, "model"):
        parser = cells.identifier if name in ("participant", "model") else cells.label
        return table.parse(name, lambda cell: without_guard(parser(cell)))
    if name == "fold":
        return table.parse(name, cells.small_number, np.int64)
    dtype = COLUMNS[name].dtype if name in COLUMNS else None
    if dtype is bool:
        return table.parse(name, cells.truth, bool)
    given = table.distinct(name)
    if dtype is int and all(map(str.isdigit, given)):
        return table.parse(name, cells.small_number, np.int64)
    # One number makes it a column of numbers, so that a mistyped parameter is an error.
    if any(map(cells.is_number, given)) or not any(given):
        return table.numbers(name)
    return table.parse(name, without_guard)
