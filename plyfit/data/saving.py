"""Names and CSV files that are safe whatever people's ids are."""

import hashlib
import json
import re
import unicodedata
from pathlib import Path

import pandas as pd

from plyfit.data import cells
from plyfit.io.storage import write_file

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_PLAIN_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]")
_LONGEST_NAME = 60


def safe_name(*ids: str) -> str:
    """A readable file name for an id, or for several such as (experiment, participant, condition).

    Different ids get names that differ even where letter case is ignored. A name holds only
    letters, digits, `-` and `_`, and depends on no other participant's id.
    """
    given = [each for each in ids if each]
    # A plain name is the id itself, so it can go only to one pattern of blanks: the middle id.
    is_alone = len(given) == 1 and ids[len(ids) // 2] == given[0]
    name = "_".join(given)
    if (
        is_alone
        and len(name) <= _LONGEST_NAME
        and _PLAIN_NAME.fullmatch(name)
        and not _WINDOWS_DEVICE.fullmatch(name)
    ):
        return name
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", unaccented)[:_LONGEST_NAME].strip("-_")
    digest = hashlib.blake2b(json.dumps(ids).encode(), digest_size=5).hexdigest()
    return f"{readable or 'id'}_{digest}"


def _as_text(value: object) -> object:
    is_formula = (
        isinstance(value, str)
        and value.lstrip(" '").startswith(_FORMULA_STARTS)
        and not cells.is_number(value)
    )
    return f"'{value}" if is_formula else value


def without_guard(cell: str) -> str:
    """A cell as it was before `write_csv` guarded it."""
    return cell[1:] if _as_text(cell[1:]) == cell else cell


def guarded_csv(table: pd.DataFrame) -> str:
    guarded = table.rename(columns=_as_text)
    for name in guarded.select_dtypes(exclude=["number", "bool", "datetime"]):
        guarded[name] = guarded[name].astype(object).map(_as_text)
    return guarded.to_csv(index=False, lineterminator="\r\n")


def spreadsheet_csv(table: pd.DataFrame) -> str:
    text = guarded_csv(table)
    return text if text.isascii() else f"\ufeff{text}"


def write_csv(table: pd.DataFrame, path: str | Path) -> None:
    """Write CSV for a spreadsheet: an apostrophe goes before text that it would run as a formula.

    The file starts with a byte-order mark only if it needs one for Excel to show its accents.
    """
    write_file(spreadsheet_csv(table), path)
