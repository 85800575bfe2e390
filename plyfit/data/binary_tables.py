"""The cells of .xlsx and Parquet files as text, so that one parser serves every kind of table."""

import io
import json
import warnings
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from plyfit.data.cells import SPREADSHEET_DIGITS
from plyfit.data.table import NumberedRow, Table, column_key
from plyfit.errors import InputError
from plyfit.io.files import InputFile
from plyfit.provenance import FORMAT_VERSION


def workbook_sheets(file: InputFile) -> dict[str, list[NumberedRow]]:
    """The rows of an .xlsx file's visible sheets."""
    import openpyxl

    content, sheets = io.BytesIO(file.read_bytes()), {}
    try:
        members = (archive := zipfile.ZipFile(content)).infolist()
        if not any(member.filename.startswith("xl/") for member in members):
            raise file.unrecognised("is a zip archive, not an .xlsx file. Unpack it first")
        file.check_size(sum(member.file_size for member in members))
        # The reader that spares memory does not see merged cells.
        is_plain = not any(b"mergeCell" in archive.read(member) for member in members)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(content, read_only=is_plain, data_only=True)
            for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
                if is_plain:
                    sheet.reset_dimensions()  # Some programs state a size that cuts the table.
                rows = [[*map(_as_text, values)] for values in sheet.iter_rows(values_only=True)]
                for area in [] if is_plain else sheet.merged_cells.ranges:
                    _spread(rows[area.min_row - 1 : area.max_row], area.min_col - 1, area.max_col)
                sheets[sheet.title] = list(enumerate(rows, 1))
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise file.error(f"is damaged or cut short, or is no .xlsx file ({error})") from error
    return sheets


def _spread(rows: list[list[str]], left: int, right: int) -> None:
    """Give merged cells the value that they show. A title or a footnote stays one cell."""
    if right - left == 1 or any(rows[0][:left] + rows[0][right:]):
        for row in rows:
            row[left:right] = [rows[0][left]] * (right - left)


def _as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, int | float) and abs(value) >= 10**SPREADSHEET_DIGITS:
        return f"{value:.{SPREADSHEET_DIGITS - 1}E}"  # Its last digits cannot be trusted.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).removesuffix(" 00:00:00")


def parquet_table(file: InputFile) -> Table:
    """A Parquet file's plain columns. Its rows stand for lines, counted from 1."""
    import pyarrow.parquet as pq

    try:
        source = pq.ParquetFile(pa.BufferReader(file.read_bytes()))
        groups = map(source.metadata.row_group, range(source.num_row_groups))
        file.check_size(sum(group.total_byte_size for group in groups))
        stored = source.read()
        plain = [at for at, field in enumerate(stored.schema) if not pa.types.is_nested(field.type)]
        columns = [_column_as_text(stored.column(at)) for at in plain]
    except (pa.ArrowException, OSError) as error:
        raise file.error(f"cannot be read as Parquet ({error})") from error
    stamp = json.loads((stored.schema.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    if stamp.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise file.error("was written by a newer plyfit. Upgrade plyfit to read it")
    names = [column_key(stored.column_names[at]) for at in plain]
    table = Table(file.name, names, columns, np.arange(1, len(stored) + 1))
    table.game = stamp.get("game")
    return table


def _column_as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type):
        # Pandas stores integers as floats when some are missing.
        values = column.to_numpy()
        known = values[~np.isnan(values)]
        exact = np.abs(known) < 2 ** (np.finfo(values.dtype).nmant + 1)
        column = pa.chunked_array([pa.array(values, from_pandas=True)])
        if (exact & (known == np.round(known))).all():
            column = column.cast(pa.int64())
    return pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))
