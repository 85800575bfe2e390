"""Rows that stand among a table's data, but are not data or not whole."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from plyfit.data import cells
from plyfit.data.context import counted
from plyfit.data.table import NumberedRow, Table, column_key
from plyfit.errors import Problem

_SURVEY_KEYS = {"responseid", "startdate", "recordeddate"}
_UNIT = re.compile(r"[(\[].*[)\]]|ms|s|sec(onds)?|years?|kg|cm|[-%]|")
_TOTAL = r"(grand |sub-?)?totaa?l(s|e|es|t)?|summ?[ae]?|gesamt\w*|somme|итого|合计|合計"
_STATISTIC = r"mean|average|avg|mittelwert|moyenne|median|s\.?d\.?|stdev|min|max|count|n"

is_summary = re.compile(f"({_TOTAL}|{_STATISTIC}):?", re.I).fullmatch
"""Whether a cell names a row that a person adds below a table."""


def below_header(
    rows: Iterator[NumberedRow], names: list[str], known: Collection[str]
) -> Iterator[NumberedRow]:
    """Without the rows that go on with the header: units, or Qualtrics' questions and keys."""
    first = list(islice(rows, 2))
    labels = {name.replace("_", "") for name in known} | _SURVEY_KEYS

    def is_header(row: list[str]) -> bool:
        words = (column_key(cell).replace("_", "") for cell in row)
        is_named = any(
            word == name.replace("_", "") and word in labels
            for word, name in zip(words, names, strict=False)
        )
        is_keys = row[-1].startswith('{"ImportId"')
        is_units = len(row) > 1 and all(map(_UNIT.fullmatch, row))
        return is_keys or is_units or (is_named and not any(map(cells.is_number, row)))

    extra = max((at for at, (_, row) in enumerate(first, 1) if is_header(row)), default=0)
    return chain(first[extra:], rows)


def drop_non_trials(table: Table, names: list[str]) -> None:
    """Rows in which these columns are all blank, as PsychoPy logs each screen; and a last total."""
    is_blank = np.ones(len(table), bool)
    for name in reversed(names):
        blanks = [cell for cell in table.distinct(name) if cell.lower() in cells.BLANKS]
        is_blank &= np.isin(table.texts(name), blanks) if blanks else False
        if not is_blank.any():
            break
    for column in table.columns if len(table) > 1 else []:
        label = column[-1].as_py()
        if re.fullmatch(f"({_TOTAL}):?", label, re.I) and column.to_pylist().count(label) == 1:
            is_blank[-1] = True
    if is_blank.any():
        place = f"{table.file}, line {table.lines[is_blank][0]}"
        table.note(place, f"passed over {counted(is_blank.sum(), 'row')} with no board or move")
        table.drop(is_blank)


def refuse_short_rows(table: Table, lengths: NDArray[np.int64]) -> None:
    """Editors trim empty cells from the end of a line, so a short row needs an odd cell too."""
    is_short = lengths < (usual := np.sort(lengths)[len(lengths) // 2] if len(lengths) else 0)
    if not is_short.any():
        return
    is_total = np.array([bool(is_summary(cell)) for cell in table.columns[0].to_pylist()])
    is_odd, shape = np.zeros(len(table), bool), cache(_shape)
    for column in table.columns:
        texts = column.to_numpy()
        sound = set(texts[~is_short])
        shapes = set(map(shape, sound))
        longest = max(map(_digits, sound))
        is_odd[is_short] |= [
            not cells.is_missing(cell)
            and (shape(cell) not in shapes or _digits(cell) > longest + 1)
            for cell in texts[is_short]
        ]
    is_odd &= ~is_total
    for line, length in zip(table.lines[is_odd], lengths[is_odd], strict=True):
        cause = f"has {length} cells where most rows have {usual}: a separator or a cell is missing"
        table.problems.append(Problem(table.file, int(line), cause))
    table.drop(is_odd)


def _shape(cell: str) -> str:
    """`9` for a number, `a` for words, and `a 9` for both."""
    if cells.is_number(cell):
        return "9"
    return re.sub(r"[^\W\d]+([ '-][^\W\d]+)*", "a", re.sub(r"\d+", "9", cell))


def _digits(cell: str) -> int:
    return len(re.split("[.,]", cell)[0]) if cells.is_number(cell) else 0
