"""JSON, read one value at a time and within a limit on depth."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from plyfit.data import cells
from plyfit.data.cells import CellError
from plyfit.data.schema import COMPUTER
from plyfit.io.files import InputFile

MAX_JSON_DEPTH = 100

T = TypeVar("T")

_TOO_DEEP = f"the JSON is nested more deeply than the limit of {MAX_JSON_DEPTH} levels"
_BLOCK = 1 << 20
_GAP = re.compile(r"[\s,]*")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        key = next(key for key, value in pairs if record.pop(key, pairs) is pairs)
        raise CellError(f"the key {cells.quoted(key)} is given twice")
    return record


PLAIN = json.JSONDecoder()
CAREFUL = json.JSONDecoder(object_pairs_hook=_without_repeats)
"""Slower, for files in which a key is a participant: a repeated key would lose one."""


def decode(text: str, start: int = 0, decoder: json.JSONDecoder = PLAIN) -> tuple[Any, int]:
    """The value that starts at `start`, and where it ends."""
    try:
        value, end = decoder.raw_decode(text, start)
    except RecursionError:
        raise CellError(_TOO_DEEP) from None
    if text.count("{", start, end) + text.count("[", start, end) > MAX_JSON_DEPTH:
        level = [] if isinstance(value, str) else [value]
        for _ in range(MAX_JSON_DEPTH):
            inside = (each.values() if isinstance(each, dict) else each for each in level)
            level = [item for items in inside for item in items if isinstance(item, dict | list)]
        if level:
            raise CellError(_TOO_DEEP)
    return value, end


def of_cell(text: str) -> Any:
    try:
        return decode(text)[0]
    except ValueError as error:
        raise CellError(f"is not valid JSON, or a spreadsheet has cut it short: {error}") from None


def records(file: InputFile, decoder: json.JSONDecoder = PLAIN) -> Iterator[tuple[int, int, Any]]:
    """For each item of an array, or value outside one: the brackets so far, its line and itself."""
    with file.open_text() as stream:
        text, line = stream.read(_BLOCK), 1
        at = counted_to = brackets = 0
        while True:
            at = _GAP.match(text, at).end()  # type: ignore[union-attr]
            line += text.count("\n", counted_to, at)
            counted_to = at
            if text.startswith("[]"[brackets % 2], at):
                brackets, at = brackets + 1, at + 1
                continue
            try:
                value, at = decode(text, at, decoder)
            except json.JSONDecodeError as error:
                # The value may only be cut by the end of the block.
                if more := stream.read(max(_BLOCK, len(text) - at)):
                    text, at, counted_to = text[at:] + more, 0, 0
                    continue
                if at == len(text) and brackets % 2 == 0:
                    return
                cause = "it is cut short" if error.pos == len(text) else error.msg
                line += text.count("\n", at, error.pos)
                raise file.error(f"is not valid JSON: {cause}", line) from None
            except ValueError as error:
                raise file.error(str(error), line) from None
            yield brackets, line, value


def json_identifier(value: Any) -> str:
    text = str(value).strip() if isinstance(value, str | int) else ""
    if not text or re.search("[\0\n\r\ud800-\udfff]", text):
        raise CellError(f"{value!r:.70} is not a participant's id")
    return text


def opponent(record: dict[str, Any]) -> str | None:
    """The computer of a record's `level`."""
    level = record.get("level")
    if isinstance(level, str) and cells.is_scientific(level):
        level = cells.finite_number(level)
    return (
        None if level in (None, "") else COMPUTER + json_identifier(str(level)).removesuffix(".0")
    )


def milliseconds(cell: str) -> float:
    if cells.is_doubtful(cell) and "," in cell:
        raise CellError(cells.DOUBT)
    return cells.finite_number(cell)


def parse(value: Any, name: str, parser: Callable[[str], T]) -> T:
    """A value read as a cell would be, so that 13 and "13" are alike, and null is blank."""
    cell = "" if value is None else str(value).strip()
    try:
        return parser(cell)
    except CellError as error:
        raise CellError(error.about(name, cell)) from None
