"""What all result tables share: the columns that name a row, and their stamped Parquet files."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from plyfit.errors import PlyfitError
from plyfit.io.storage import atomic_path
from plyfit.provenance import FORMAT_VERSION, __version__

UNIT = ["experiment", "participant", "condition"]
"""The columns that name a unit of fitting."""
PERSON = ["experiment", "participant"]
"""The columns that name a person. Ids restart in each experiment."""
KEY = [*UNIT, "model"]
FOLD = [*KEY, "fold"]
MOVE = [*UNIT, "move"]
"""The columns that name a move: `move` counts a unit's rows from 0."""
EVERYONE = "(everyone)"
"""The participant of a unit that is a whole population."""
MEMBER = "played by"
"""The column that then tells whose a move is. The space keeps it apart from a lab's own."""


def write_table(table: pd.DataFrame, path: str | Path, *, seed: int, game: str) -> None:
    """Store `table` as Parquet. The stamp goes in the metadata, which pandas reads as `attrs`."""
    stamped = table.copy(deep=False)
    stamped.attrs = {
        **table.attrs,
        "format_version": FORMAT_VERSION,
        "plyfit_version": __version__,
        "seed": int(seed),
        "game": game,
    }
    with atomic_path(path) as partial:
        stamped.to_parquet(partial, index=False)


def read_table(path: str | Path) -> pd.DataFrame:
    """Read a table that plyfit stored. Its stamp is in `attrs`."""
    try:
        table = pd.read_parquet(path)
    except (OSError, ValueError) as error:
        raise PlyfitError(f"{path}: cannot be read as Parquet: {error}") from error
    if table.attrs.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise PlyfitError(
            f"{path}: written by plyfit {table.attrs.get('plyfit_version')} in a newer format. "
            "Upgrade plyfit to read it."
        )
    return table


def without_empty_columns(table: pd.DataFrame) -> pd.DataFrame:
    """For a spreadsheet. A table with no rows keeps its header."""
    return table.loc[:, (table.notna() & ~table.isin([""])).any()] if len(table) else table


def kind_of_unit(table: pd.DataFrame) -> str:
    """What its rows were fitted as."""
    return "population" if EVERYONE in set(table.get("participant", ())) else "participant"


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Unit by unit. Each unit's rows keep their order."""
    return table.sort_values(UNIT, kind="stable", ignore_index=True)


def stack(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The tables, one below the other. A column that only some have stays by its neighbour."""
    given = list(tables)
    filled = [table for table in given if len(table)] or given[:1]
    columns: list[str] = []
    for names in dict.fromkeys(tuple(table.columns) for table in filled):
        place = 0
        for name in names:
            if name not in columns:
                columns.insert(place, name)
            place = columns.index(name) + 1
    return pd.concat(filled, ignore_index=True)[columns]
