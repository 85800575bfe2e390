"""Columns that several tabular formats share."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyfit.data import cells, ids, marks
from plyfit.data.context import Context, TimeUnit
from plyfit.data.schema import ABSENT, FIELDS, Columns
from plyfit.data.table import Table
from plyfit.games.board import Board

COLOUR = ("color", "colour")
FOLD = ("fold", "cross_validation_group", "group_id", "group")
OUTCOMES = ("win", "loss", "draw")

_CONDITIONS = ("session_number", "time_limit")
_TIMES = ("response_time", "reaction_time", "rt", "time")
_UNIT_SUFFIXES: dict[str, TimeUnit | None] = {
    **dict.fromkeys(("_ms", "_(ms)", "_[ms]", "(ms)"), "ms"),
    **dict.fromkeys(("_s", "_(s)", "_[s]", "(s)", "_sec", "_seconds"), "s"),
    "": None,
}
_LEAST_MEDIAN_MS = 100
# A lab's 4x9 is our 9x4.
_BOARD_NAME = re.compile(r"(?!4x9$)[1-9][0-9]?x[1-9][0-9]?(-k[0-9]+)?(-gravity)?")


def bitboards(table: Table) -> Columns:
    return {side: table.parse(side, cells.bitboard, np.uint64) for side in ("black", "white")}


def string_boards(table: Table, context: Context, black: str, white: str) -> Columns:
    if (context.board.columns, context.board.rows) != (9, 4):
        raise table.error(f"holds 9x4 boards, but the board is set to {context.board}")
    return {"black": _board_strings(table, black), "white": _board_strings(table, white)}


def _board_strings(table: Table, name: str) -> NDArray[np.uint64]:
    """Bitboards from strings whose character k is square 35 − k: that is, binary numbers.

    Lost leading zeros therefore do no harm, unless what dropped them also rounded the number.
    """
    digits = cells.SPREADSHEET_DIGITS
    short = [cell for cell in table.distinct(name) if len(cell) < 36]
    unrounded = any(re.fullmatch(f"1[01]{{{digits - 1},}}10*", cell) for cell in short)
    kept_zeros = any(len(cell) == 36 and cell[0] == "0" for cell in table.distinct(name))

    def parse(cell: str) -> int:
        cell = cell.removeprefix("'")
        if cells.is_scientific(cell):
            raise cells.CellError(f"was made a number by a spreadsheet. {cells.EXPORT_AGAIN}")
        if not 0 < len(cell) <= 36 or cell.strip("01") or (len(cell) < 36 and kept_zeros):
            raise cells.CellError("is not a board string of 36 characters, each 0 or 1")
        if short and not kept_zeros and not unrounded and len(cell) > digits:
            lost = f"has lost its leading zeros, and perhaps all but {digits} of its digits"
            raise cells.CellError(f"{lost}. {cells.EXPORT_AGAIN}")
        return int(cell, 2)

    return table.parse(name, parse, np.uint64)


def response_times(table: Table, context: Context, unit: TimeUnit | None) -> Any:
    """Seconds. `unit` is the format's own, for the column `response_time`."""
    names = {time + suffix: each for time in _TIMES for suffix, each in _UNIT_SUFFIXES.items()}
    if not (name := table.find(names)):
        return np.nan
    unit = names[name] or (unit if name == "response_time" else None) or context.time_unit
    times = table.numbers(name, _times_are_grouped(table, name, unit))
    if unit is None and (positive := times[times > 0]).size:
        unit = "ms" if np.median(positive) >= _LEAST_MEDIAN_MS else "s"
        word, other = ("milliseconds", "s") if unit == "ms" else ("seconds", "ms")
        advice = f"If that is wrong, set the time unit to {other}"
        context.note(table.file, f"no time unit is given; assuming {word} ({unit}). {advice}")
    return times / 1000 if unit == "ms" else times


def _times_are_grouped(table: Table, name: str, unit: TimeUnit | None) -> bool | None:
    """Moves take about 2.150 s or 2,150 ms, so the unit can settle what the file leaves open."""
    column, shown = table.given(name), table.groups_thousands(name)
    doubtful = list(filter(cells.is_doubtful, column))
    wholes = sum(map(str.isdigit, column))
    if len({cell[-4] for cell in doubtful}) != 1 or len(doubtful) + wholes < len(column):
        return shown
    if unit == "s" or not (unit or wholes):
        return False  # Without a unit, either reading gives the same seconds.
    # Among seconds, a whole number such as 120 is a time limit or a code, and there are few.
    bare = sum(len(cell) == 3 for cell in column)
    is_ms = unit or bare > 2 or bare == 2 >= len(doubtful)
    is_ms = is_ms or ("," in doubtful[0] and marks.looks_grouped(column, ","))
    return bool(is_ms and np.median(list(map(len, doubtful))) < len("843.125")) or shown


def folds(table: Table, context: Context) -> Any:
    if not (name := table.find(FOLD)):
        return ABSENT
    if name == "group" and not table.holds_numbers(name):
        context.note(table.file, "the column 'group' does not hold folds, and is not used")
        return ABSENT
    values = table.parse(name, _count_or_absent, np.int64)
    if (values[~table.faulty] == 0).any():
        context.note(table.file, "folds count from 0 here; 1 is added to each")
        values[values != ABSENT] += 1
    return values


def published_conditions(table: Table) -> Any:
    """The session or the time limit, as `2` rather than `2.0`."""
    labels = [np.full(len(table), "", object)]
    labels += [table.parse(name, _plain_label) for name in _CONDITIONS if name in table.names]
    return np.array(["/".join(filter(None, row)) for row in zip(*labels, strict=True)], object)


def published_id(cell: str) -> str:
    """The published tables number people, so `2.0` can only be 2."""
    return cells.identifier(cell.removesuffix(".0") if cells.is_number(cell) else cell)


def _plain_label(cell: str) -> str:
    text = f"{cells.finite_number(cell):g}" if cells.is_number(cell) else cells.label(cell)
    return "" if cells.is_missing(cell) else text


def _count_or_absent(cell: str) -> int:
    if cells.is_missing(cell):
        return ABSENT
    if (value := cells.small_number(cell)) < 0:
        raise cells.CellError("is negative")
    return value


def _games(table: Table) -> NDArray[np.int64]:
    """Games keep their numbers. Games with names are numbered as they appear."""
    if all(map(cells.is_number, names := table.given("game"))):
        return table.parse("game", _count_or_absent, np.int64)
    numbers = {name: number for number, name in enumerate(names, 1)}
    return table.parse("game", lambda cell: numbers.get(cell, ABSENT), np.int64)


def _outcome(cell: str) -> str | None:
    if cell.lower() not in OUTCOMES and not cells.is_missing(cell):
        raise cells.CellError("is not win, loss or draw")
    return cell.lower() if cell.lower() in OUTCOMES else None


def check_board(table: Table, context: Context) -> None:
    """A table may name its board, in a Parquet file's stamp or in a column."""
    named = table.distinct("board") if "board" in table.names else []
    for name in filter(None, [table.game, *filter(_BOARD_NAME.fullmatch, named)]):
        if context.board_is_open:
            context.board, context.board_is_open = Board.parse(name), False
        if Board.parse(name) != context.board:
            raise table.error(f"holds moves of {name}, but the board is set to {context.board}")


def _optional(table: Table, field: str, name: Any, parser: Callable[[str], Any]) -> Columns:
    return {field: table.parse(name, parser, FIELDS[field][0])} if name in table.names else {}


def labels(table: Table) -> Columns:
    """The optional columns that any table may have. Those that no one has read are the lab's."""
    columns = _optional(table, "practice", table.find(["practice", "is_practice"]), cells.truth)
    columns |= _optional(table, "experiment", "experiment", cells.label)
    columns |= _optional(table, "condition", "condition", cells.label)
    for name in [name for name in table.unread if table.names.count(name) == 1]:
        text = table.parse(name, str)
        if table.holds_numbers(name) and table.groups_thousands(name) is not None:
            plain = map(repr, table.numbers(name).tolist())
            text[:] = [each.removesuffix(".0").removesuffix("nan") for each in plain]
        if any(text) or name != "started":
            columns[f"own_{name}" if name in (*FIELDS, *COLOUR) else name] = text
    return columns


def finish(table: Table, context: Context, given: Columns, unit: TimeUnit | None = None) -> Columns:
    """Add the optional columns that the table has to `given`, and drop the rows with problems."""
    check_board(table, context)
    columns = {"response_time": response_times(table, context, unit), "fold": folds(table, context)}
    if table.game:
        context.stored.add(table.file)
    if "participant" not in given and "black" in given:
        opens = np.diff(table.parts, prepend=0) > 0
        goes_on = (np.bitwise_count(given["black"] | given["white"])[opens] > 1).any()
        name = ids.of_moves(table, context, goes_on)
        columns |= _optional(table, "participant", name, cells.identifier)
    columns |= _optional(table, "colour", table.find(COLOUR), cells.colour)
    columns |= _optional(table, "opponent", "opponent", lambda cell: cells.label(cell) or None)
    columns |= _optional(table, "outcome", "outcome", _outcome)
    if "game" in table.names:
        columns["game"] = _games(table)
    if "started" in table.names and table.holds_numbers("started"):
        columns["started"] = table.numbers("started")
    columns |= labels(table) | given | {"line": table.lines}
    context.problems += table.problems
    return {name: each[~table.faulty] if np.ndim(each) else each for name, each in columns.items()}
