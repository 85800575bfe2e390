"""A figure of the paper with its data."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure


class Drawn(NamedTuple):
    figure: Figure
    data: pd.DataFrame
    """What it shows."""


def by_panel(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One table, with each panel's letter in `panel`. Bitboards stay whole numbers."""
    parts = {letter: table.convert_dtypes() for letter, table in tables.items()}
    return pd.concat(parts, names=["panel"]).reset_index("panel").reset_index(drop=True)
