"""A C initialiser: from `alltrials{` on, rows of {{black,white},2^square,colour,ms,id,fold}."""

import re
from collections.abc import Iterator

from plyfit.data.context import Context
from plyfit.data.formats.move_tables import integer_moves
from plyfit.data.grid import Grid
from plyfit.data.schema import Columns
from plyfit.data.table import NumberedRow, Table
from plyfit.io.files import InputFile

_NAMES = ["black", "white", "move", "colour", "time_ms", "participant", "fold"]
_START = re.compile(r"alltrials\s*\{(?=\s*\{\s*\{)")
_END = re.compile(r"\}\s*,?\s*\}")
_LITERAL = re.compile(r"(0x[0-9a-f]{1,32}|0|[1-9][0-9]{0,31})[ul]*", re.I)
_ROW = re.compile(r"([,\s]*+)(?:\{\s*\{([^{}]*)\}([^{}]*)\}|.)")


def read(grid: Grid, context: Context) -> Columns | None:
    if grid.file.kind != "text" or not _START.search(grid.file.head):
        return None
    return integer_moves(Table.from_rows(grid.file.name, _NAMES, _rows(grid.file)), context)


def _rows(file: InputFile) -> Iterator[NumberedRow]:
    text = file.read_text()
    start = _START.search(text)
    end = start and _END.search(text, start.end())
    if not start or not end:
        raise file.error("the table is cut short: it never ends with }}", text.count("\n") + 1)
    line = text.count("\n", 0, start.end()) + 1
    for match in _ROW.finditer(text, start.end(), end.start() + 1):
        line += match[1].count("\n")
        if match[2] is None:
            raise file.error("is not a row such as {{black,white},move,colour,ms,id,fold}", line)
        yield line, [_decimal(cell.strip()) for cell in (match[2] + match[3]).split(",")]
        line += match[0].lstrip(", \t\n").count("\n")


def _decimal(cell: str) -> str:
    return str(int(match[1], 0)) if (match := _LITERAL.fullmatch(cell)) else cell
