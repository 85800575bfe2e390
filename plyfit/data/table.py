"""A table of text whose columns are parsed one at a time, collecting every problem on the way."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from plyfit.data import cells, marks
from plyfit.errors import InputError, Problem
from plyfit.io.files import Note, log_note

NumberedRow = tuple[int, list[str]]
"""A line number and the cells that start on that line."""

UNCLOSED = "\0"
"""Ends a cell whose quotation mark is never closed. No text file holds this character."""

MAX_COLUMNS = 16_384
MOST_LISTED = 1000
"""Problems listed for one column. The rest are counted."""

_CODE = re.compile(r"0[0-9]+|[-+]?[0-9]{16,}")
_ROWS_A_BATCH = 256  # Rows that live longer make the garbage collector double the time.


def column_key(name: str) -> str:
    """A column's name without regard to letter case, spaces or hyphens."""
    return "_".join(name.lower().replace("-", " ").replace("_", " ").strip("#\ufeff").split())


class Table:
    """Named columns of text. A row with a problem is marked in `faulty`."""

    def __init__(
        self, file: str, names: list[str], columns: list[pa.ChunkedArray], lines: NDArray[np.int64]
    ) -> None:
        self.file = file
        self.names = names
        self.lines = lines
        self.problems: list[Problem] = []
        self.faulty = np.zeros(len(lines), dtype=bool)
        self.game: str | None = None
        """The game that a stored table is stamped with."""
        self.separator = ""
        self.note: Note = log_note
        self.parts = np.zeros(len(lines), dtype=int)
        """For each row, how often the header has come again above it."""
        self.unread = dict.fromkeys(filter(None, names))
        self._columns = dict(zip(names, columns, strict=True))
        self._twice = {n for at, n in enumerate(names) if not columns[at].equals(self._columns[n])}

    @classmethod
    def from_rows(cls, file: str, names: list[str], rows: Iterable[NumberedRow]) -> "Table":
        if (width := len(names)) > MAX_COLUMNS:
            cause = f"has over the limit of {MAX_COLUMNS:,} columns"
            raise InputError([Problem(file, None, cause)])
        lines: list[int] = []
        problems = []
        chunks: list[list[pa.Array]] = [[] for _ in names]
        remaining = iter(rows)
        while batch := list(islice(remaining, _ROWS_A_BATCH)):
            kept = []
            for line, row in batch:
                if row[-1].endswith(UNCLOSED):
                    problems.append(Problem(file, line, "a quotation mark is never closed here"))
                elif len(row) > width:
                    cause = f"has {len(row)} cells, but the table has {width} columns"
                    problems.append(Problem(file, line, cause))
                else:
                    lines.append(line)
                    kept.append(row if len(row) == width else row + [""] * (width - len(row)))
            for chunk, column in zip(chunks, zip(*kept, strict=True), strict=False):
                chunk.append(pa.array(column, pa.string()))
        columns = [pa.chunked_array(chunk, pa.string()) for chunk in chunks]
        table = cls(file, names, columns, np.array(lines, dtype=np.int64))
        table.problems = problems
        return table

    @classmethod
    def stacked(cls, parts: list["Table"]) -> "Table":
        """One below the other, by the names of their columns."""
        table = parts[0]
        if len(parts) > 1:
            names = list(dict.fromkeys(name for part in parts for name in part.names if name))
            columns = [
                pa.chunked_array(
                    [each for part in parts for each in part._or_blank(name).chunks], pa.string()
                )
                for name in names
            ]
            table = cls(table.file, names, columns, np.concatenate([part.lines for part in parts]))
            table.problems = [problem for part in parts for problem in part.problems]
            table.parts = np.repeat(np.arange(len(parts)), list(map(len, parts)))
            table._twice = {name for part in parts for name in part._twice}
        return table

    def _or_blank(self, name: str) -> pa.ChunkedArray:
        return self._columns.get(name, pa.chunked_array([[""] * len(self)], pa.string()))

    @property
    def columns(self) -> list[pa.ChunkedArray]:
        return [column for name, column in self._columns.items() if name]

    def drop(self, rows: NDArray[np.bool_]) -> None:
        self._columns = {name: column.filter(~rows) for name, column in self._columns.items()}
        self.lines, self.faulty, self.parts = (
            each[~rows] for each in (self.lines, self.faulty, self.parts)
        )

    def texts(self, name: str) -> NDArray[Any]:
        """A column as it was typed."""
        return self._column(name).to_numpy()

    def put(self, name: str, texts: Iterable[str]) -> None:
        self.names += [name] * (name not in self.names)
        self._columns[name] = pa.chunked_array([list(texts)], pa.string())

    def tell(self, name: str, cell: str, message: str) -> None:
        about = self.about(name, cell, message)
        self.note(f"{about.file}, line {about.line}", about.cause)

    def __len__(self) -> int:
        return len(self.lines)

    def error(self, cause: str) -> InputError:
        return InputError([Problem(self.file, None, cause)])

    def about(self, name: str, cell: str, cause: str) -> Problem:
        """Something about a cell, placed on the first line that has it."""
        line = self.lines[self._column(name).index(cell).as_py()]
        return Problem(self.file, int(line), cells.CellError(cause).about(name, cell))

    def find(self, names: Iterable[str]) -> str | None:
        """The first of `names` that is a column."""
        return next((name for name in names if name in self.names), None)

    def _column(self, name: str) -> pa.ChunkedArray:
        if name in self._twice:
            raise self.error(f"has two columns named '{name}'")
        return self._columns[name]

    def distinct(self, name: str) -> list[str]:
        """The different cells of a column, in order of appearance."""
        return self._column(name).unique().to_pylist()

    def given(self, name: str) -> list[str]:
        return [cell for cell in self.distinct(name) if not cells.is_missing(cell)]

    def parse(
        self, name: str, parser: Callable[[str], Any], dtype: DTypeLike = object
    ) -> NDArray[Any]:
        """A column's values. `parser` sees each distinct cell once and may raise a CellError."""
        self.unread.pop(name, None)
        encoded = self._column(name).combine_chunks().dictionary_encode()
        codes = encoded.indices.to_numpy()
        values, causes = [], {}
        for code, cell in enumerate(encoded.dictionary.to_pylist()):
            is_error = cells.is_error(cell)
            try:
                values.append(parser("" if is_error else cell))
                if is_error:
                    self.tell(name, cell, "is a spreadsheet's error, and read as a missing value")
            except cells.CellError as error:
                values.append(0)
                fault = cells.CellError("is a spreadsheet's error") if is_error else error
                causes[code] = fault.about(name, cell)
        rows = np.flatnonzero(np.isin(codes, list(causes)))
        self.faulty[rows] = True
        for listed, row in enumerate(rows[: MOST_LISTED + 1]):
            more = f"{len(rows) - listed:,} more cells of {name} cannot be read from here on"
            cause = causes[codes[row]] if listed < MOST_LISTED else more
            self.problems.append(Problem(self.file, int(self.lines[row]), cause))
        return np.fromiter(values, dtype, len(values))[codes]

    def rewrite(self, name: str, change: Callable[[str], str]) -> None:
        self.put(name, map(cache(change), self.texts(name)))

    def groups_thousands(self, name: str) -> bool | None:
        """Whether `1,250` in this column is 1250, or None if the file does not show it."""
        others = (cell for each in self._columns.values() for cell in each[:1000].to_pylist())
        return marks.groups_thousands(self.distinct(name), self.separator, others)

    def numbers(self, name: str, is_grouped: bool | None = None) -> NDArray[np.float64]:
        """A column of numbers, in whichever notation it uses; NaN where one is missing."""
        if is_grouped is None and (is_grouped := self.groups_thousands(name)) is None:
            cell = next(filter(cells.is_doubtful, self.distinct(name)))
            advice = f"For decimals, write {cell}0 here. For thousands, save the column unformatted"
            self.problems.append(self.about(name, cell, f"{cells.DOUBT}. {advice}"))
        return self.parse(
            name, partial(cells.finite_number, is_grouped=bool(is_grouped)), np.float64
        )

    def holds_numbers(self, name: str) -> bool:
        """Whether a column has numbers and no other text. `007` and 16 digits or more are codes."""
        try:
            given = [
                cell for cell in self.distinct(name) if not np.isnan(cells.finite_number(cell))
            ]
        except cells.CellError:
            return False
        return bool(given) and not any(map(_CODE.fullmatch, given))

    def raise_problems(self) -> None:
        if self.problems:
            raise InputError(sorted(self.problems, key=lambda problem: problem.line or 0))
