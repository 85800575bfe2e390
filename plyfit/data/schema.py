"""The moves table."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from plyfit.data.cells import NO_COLOUR
from plyfit.results.tables import UNIT

Unit = tuple[str, str, str]

COMPUTER = "computer "
"""Starts the name of an opponent that is a program. Its level follows."""

WITHDRAWN = "(withdrawn)"
"""Stands in a game for a player who withdrew, whose stones the other's positions need."""

ABSENT = -1
"""A fold or game that the file does not give, until the table is built."""

COLUMNS = [
    *UNIT,
    *("fold", "black", "white", "square", "response_time"),
    *("game", "move_number", "opponent", "outcome", "practice", "started"),
]

Columns = dict[str, Any]
"""What a reader returns: an array, or one value for all rows, for some of the `FIELDS`.
Any other key is a lab's own column, as text."""

FIELDS: dict[str, tuple[type, object]] = {
    "experiment": (object, ""),
    "participant": (object, ""),
    "condition": (object, ""),
    "fold": (np.int64, ABSENT),
    "black": (np.uint64, 0),
    "white": (np.uint64, 0),
    "square": (np.int64, 0),
    "response_time": (np.float64, np.nan),
    "game": (np.int64, ABSENT),
    "opponent": (object, None),
    "outcome": (object, None),
    "practice": (bool, False),
    "started": (np.float64, np.nan),
    # These serve checks and messages, and are not part of the moves table.
    "colour": (np.int64, NO_COLOUR),
    "fault": (object, None),
    "file": (object, ""),
    "line": (np.int64, ABSENT),
}

_PLAIN_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]*[1-9])?(e-[0-9]+)?"

# `worker:assignment`, or the same as a folder's name. A dash needs ids as long as a recruiting
# site's, or a response id of Qualtrics, since `sub-01` and `sub-02` are two people.
_RUN = re.compile(
    r"(.+):[0-9]+|([^:]+):.+|([0-9A-Za-z]{10,})-[0-9A-Za-z]{20,}|(.+)-R_[0-9A-Za-z]{15}"
)


def person_of(participant: str) -> str:
    """Whose run an id such as `101:R_x7` names. Any other id names a person itself."""
    match = _RUN.fullmatch(participant)
    return next(filter(None, match.groups())) if match else participant


def run_name(person: str, number: int) -> str:
    """The inverse. The first run has the person's own id, unless that reads as another's run."""
    return person if number == 1 and person_of(person) == person else f"{person}:{number}"


def field_of(columns: Columns, name: str) -> NDArray[Any]:
    """One field as an array, whether the reader gave it or not."""
    dtype, default = FIELDS.get(name, (object, ""))
    return np.broadcast_to(np.asarray(columns.get(name, default), dtype), len(columns["black"]))


def build_table(parts: Sequence[Columns]) -> pd.DataFrame:
    """The `COLUMNS` of what the readers returned, the other `FIELDS`, and the lab's own."""
    table = {}
    for name in dict.fromkeys(chain(FIELDS, *parts)):
        values = np.concatenate([field_of(part, name) for part in parts or [{"black": []}]])
        is_text = values.dtype == object and name != "fault"
        table[name] = column = pd.Series(values, dtype="str" if is_text else values.dtype)
        if name in ("fold", "game"):
            table[name] = column.astype("Int64").mask(values == ABSENT)
        elif name not in FIELDS:
            table[name] = column = column.mask(column == "")
            if column.dropna().str.fullmatch(_PLAIN_NUMBER).all():
                table[name] = pd.to_numeric(column).convert_dtypes()
    table["move_number"] = np.bitwise_count(table["black"] | table["white"]).astype(np.int64) + 1
    table["opponent"] = table["opponent"].mask(table["opponent"] == WITHDRAWN)
    moves = pd.DataFrame({name: table[name] for name in chain(COLUMNS, table)}, copy=False)
    gone = moves["participant"] == WITHDRAWN
    return moves[~gone].reset_index(drop=True) if gone.any() else moves


def units_of(table: pd.DataFrame) -> list[Unit]:
    return list(table[UNIT].drop_duplicates().itertuples(index=False, name=None))


def describe_unit(experiment: str, participant: str, condition: str = "") -> str:
    """A unit as messages name it: `'7' (learning, condition 2)`."""
    details = ", ".join(filter(None, [experiment, condition and f"condition {condition}"]))
    return f"'{participant}' ({details})" if details else f"'{participant}'"
