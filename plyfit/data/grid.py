"""Finding the table in a file: its separator or sheet, and the row on which it starts."""

import csv
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain, dropwhile, groupby, islice
from statistics import mode

import numpy as np

from plyfit.data import cells
from plyfit.data.binary_tables import parquet_table, workbook_sheets
from plyfit.data.stray_rows import below_header, refuse_short_rows
from plyfit.data.table import UNCLOSED, NumberedRow, Table, column_key
from plyfit.io.files import MAX_LINE_LENGTH, InputFile

SEPARATORS = "\t;,| "

_SAMPLE_ROWS = 30
_CLOSING_ROW = ["END OF FILE"]  # Gorilla's


class Grid:
    """A text, .xlsx or Parquet file as rows of text.

    A *view* is one way to see the file: a separator, or the name of a sheet. The caller says what
    its header or rows look like, and that settles the view.
    """

    def __init__(self, file: InputFile) -> None:
        self.file = file

    @cached_property
    def _sheets(self) -> dict[str, list[NumberedRow]]:
        return workbook_sheets(self.file)

    @cached_property
    def _parquet(self) -> Table:
        table = parquet_table(self.file)
        table.note = self.file.note
        return table

    def _raw_rows(self, view: str) -> Iterable[NumberedRow]:
        return self._sheets[view] if self.file.kind == "xlsx" else self._text_rows(view)

    def rows(self, view: str, lengths: list[int] | None = None) -> Iterator[NumberedRow]:
        """The rows that hold something, without stray spaces or empty cells at their ends.

        `lengths` is filled, by line, with the number of cells as they were saved.
        """
        for line, raw in self._raw_rows(view):
            row = list(map(str.strip, raw))
            while row and not row[-1]:
                row.pop()
            if row and row != _CLOSING_ROW:
                if lengths is not None:
                    lengths += [len(raw)] * (line + 1 - len(lengths))
                yield line, row

    @cached_property
    def samples(self) -> dict[str, list[NumberedRow]]:
        """The first rows of each view. Spaces come last, for when nothing else fits."""
        views = list(self._sheets) if self.file.kind == "xlsx" else []
        if self.file.kind == "text":
            # Without tabs in the file, the first view is of whole lines.
            views = [each for each in SEPARATORS if each == "\t" or each in self.file.head]
        return {view: list(islice(self.rows(view), _SAMPLE_ROWS)) for view in views}

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing but spaces and separators."""
        text = "".join(cell for rows in self.samples.values() for _, row in rows for cell in row)
        return self.file.kind in ("text", "xlsx") and not text.strip(SEPARATORS)

    @cached_property
    def _possible_headers(self) -> list[tuple[str, int, list[str]]]:
        """Rows that don't start with a number, as most lines of data do under some separator."""
        numbered = {at for rows in self.samples.values() for at, row in rows if row[0].isdigit()}
        return [
            (view, line, [column_key(cell) for cell in row])
            for view, sample in self.samples.items()
            for line, row in sample
            if line not in numbered or self.file.kind == "xlsx"
        ]

    def with_header(self, *required: Collection[str]) -> Table | None:
        """The table whose header has one name from each collection, if there is one."""

        def fits(keys: list[str]) -> bool:
            return all(not set(names).isdisjoint(keys) for names in required)

        if self.file.kind == "parquet":
            return self._parquet if fits(self._parquet.names) else None
        found = [each for each in self._possible_headers if fits(each[2])]
        if not found:
            return None
        self._refuse_several_sheets({view for view, _, _ in found})
        view, start, first = max(found, key=lambda each: (each[0] != " ", len(each[2])))
        known = {name for names in required for name in names}
        anchor = next(cell for cell in dict(self.samples[view])[start] if column_key(cell) in known)
        lengths: list[int] = []
        header: NumberedRow = (start, [])

        def header_of(row: NumberedRow) -> NumberedRow:
            """Files that were glued together each bring their own."""
            nonlocal header
            if anchor in row[1] or row[1][0].startswith("\ufeff"):
                keys = list(map(column_key, row[1]))
                is_alike = 2 * len({*keys} & {*first}) > min(len({*keys}), len({*first}))
                if is_alike and fits(keys) and row[0] != start + 1:  # That is a survey's second.
                    header = row[0], keys
            return header

        parts = []
        rows = dropwhile(lambda row: row[0] < start, self.rows(view, lengths))
        for (line, keys), part in groupby(rows, header_of):
            body = below_header(islice(part, 1, None), keys, known)
            # Columns without a name are ignored. In text, more cells than that mean a shifted row.
            if self.file.kind == "xlsx":
                body = ((at, row[: len(keys)]) for at, row in body if any(row[: len(keys)]))
            table = Table.from_rows(self.file.name, keys + [""] * (lengths[line] - len(keys)), body)
            if self.file.kind == "text":
                refuse_short_rows(table, np.array([lengths[at] for at in table.lines], int))
            parts.append(table)
        return self._finished(Table.stacked(parts), view)

    def view_where(self, fits: Callable[[list[str]], bool]) -> str | None:
        """The view in which most rows with numbers fit."""
        found = []
        for view, sample in self.samples.items():
            fitting = sum(fits(_trim_left(row)) for _, row in sample)
            if fitting and 2 * fitting >= sum(not _is_title(row) for _, row in sample):
                found.append(view)
        self._refuse_several_sheets(found)
        return found[0] if found else None

    def without_header(
        self, fits: Callable[[list[str]], bool], names: Callable[[int], list[str]]
    ) -> Table | None:
        """The table of rows that fit, if there is one. `names` gives that many column names."""
        if (view := self.view_where(fits)) is None:
            return None
        rows = [row for _, row in self.samples[view] if fits(_trim_left(row))]
        margin, width = mode((len(row) - len(_trim_left(row)), len(row)) for row in rows)
        columns = [""] * margin + names(width - margin)
        return self._finished(Table.from_rows(self.file.name, columns, self.body(view)), view)

    def _finished(self, table: Table, view: str) -> Table:
        table.separator, table.note = view if self.file.kind == "text" else "", self.file.note
        return table

    def body(self, view: str) -> Iterator[NumberedRow]:
        """The rows of a table without a header, from below any title."""
        return dropwhile(lambda row: _is_title(row[1]), self.rows(view))

    def _refuse_several_sheets(self, views: Collection[str]) -> None:
        if self.file.kind == "xlsx" and len(views) > 1:
            cause = f"has tables on several sheets ({', '.join(sorted(views))})"
            raise self.file.error(f"{cause}. Save each as a file of its own")

    def _text_rows(self, separator: str) -> Iterator[NumberedRow]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
        with self.file.open_text() as stream:
            lines = (line.replace("\t", " ") for line in stream) if separator == " " else stream
            reader = csv.reader(chain(lines, UNCLOSED), delimiter=separator, skipinitialspace=True)
            line, is_spaced = 1, f"{separator} " in self.file.head.partition("\n")[0]
            try:
                for row in reader:
                    # An unclosed quotation mark may be the fault of a wrong separator, so it
                    # is reported only by the table that is read in the end.
                    if reader.line_num > line and _swallows_rows(row, separator, is_spaced):
                        yield line, [*row, UNCLOSED]
                    elif row != [UNCLOSED]:
                        yield line, row
                    line = reader.line_num + 1
            except csv.Error:
                yield line, [UNCLOSED]


def _swallows_rows(row: list[str], separator: str, is_spaced: bool) -> bool:
    """Whether the later lines of a cell are rows, which two stray quotation marks enclose."""
    for at, cell in enumerate(row):
        text = cell if is_spaced else cell.replace(f"{separator} ", " ")  # As in prose.
        later = [line for line in text.split("\n")[1:] if line.strip()]
        if 2 * sum(line.count(separator) >= max(at, 1) for line in later) > len(later):
            return True
    return False


def _trim_left(row: list[str]) -> list[str]:
    return row if row[0] else row[next(at for at, cell in enumerate(row) if cell) :]


def _is_title(row: list[str]) -> bool:
    """Whether a row above a table without a header is words, rather than a damaged row of data."""
    return not cells.is_number(_trim_left(row)[0]) and sum(map(cells.is_number, row)) < 2
