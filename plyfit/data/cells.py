"""Values from the text of one cell. An error's message follows the quoted cell."""

import math
import re
import unicodedata
from contextlib import suppress
from decimal import Decimal

SPREADSHEET_DIGITS = 15
"""How many digits of a number a spreadsheet keeps."""

NO_COLOUR = -99
NO_RESPONSE = -(2**62)

DOUBT = "may have decimals or a thousands separator"
EXPORT_AGAIN = (
    "Use the original export without saving it from a spreadsheet, or import it there with "
    "every column set to Text and export it again"
)

BLANKS = frozenset(["", "na", "n/a", "nan", "<na>", "null", "none", "-", "."])
_NUMBER = re.compile(r"[-+]?[.,]?[0-9]([0-9.,]|[ '’\u00a0\u202f][0-9]{3})*([eE][-+]?[0-9]+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’\s])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_TIMED_OUT = re.compile(r"timed?.?out|no.?(response|move)|miss(ed|ing)?|undefined", re.I)
# `#N/A`, `#WERT!`, `#¿NOMBRE?`, `#DIV/0!`, a column too narrow, and LibreOffice's `Err:502`.
_ERROR = re.compile(
    r"#([¡¿]?[^\W\d][\w/ .]*[!?]|\w/\w|NV|YOK|BRAK|HIÁNYZIK|NEN\w+|NEDOST\w+|GETTING_DATA|##+)"
    r"|(Err|Fehler):[57]\d\d",
    re.I,
)
_COLOURS = {"black": 0, "b": 0, "white": 1, "w": 1}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

is_scientific = re.compile(r"([0-9])(?:[.,]([0-9]+))?[eE]\+?([0-9]{1,3})").fullmatch
is_doubtful = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}").fullmatch
"""Whether a number's mark could start decimals or group thousands, as in `1,250`."""


class CellError(ValueError):
    """A cell or a JSON record does not hold what it should."""

    def about(self, column: str, cell: str) -> str:
        return f"{column} {quoted(cell)} {self}" if cell else f"{column} {self}"


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 70 else cell[:67] + "...")


def is_error(cell: str) -> bool:
    """Whether a spreadsheet, in any language, put this in place of a formula's value."""
    return cell.startswith(("#", "Err:", "Fehler:")) and bool(_ERROR.fullmatch(cell))


def is_missing(cell: str) -> bool:
    return cell.lower() in BLANKS or is_error(cell)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def grouping_mark(cell: str) -> str:
    """The mark that may group a number's thousands, or ""."""
    return match[1] if (match := _GROUPED.fullmatch(cell.replace("−", "-"))) else ""


def whole_number(cell: str) -> int:
    """An integer, also as `8192.0` or `16,777,216`, but never one that has lost digits."""
    if len(cell) <= 20 and cell.isascii() and cell.isdigit():
        return int(cell)
    if match := is_scientific(cell):
        if len(match[2] or "") < int(match[3]):
            raise CellError(f"has lost digits: a spreadsheet rounded it. {EXPORT_AGAIN}")
        cell = format(Decimal(cell.replace(",", ".")), "f")
    if is_doubtful(cell) and cell.endswith("000"):
        raise CellError(f"{DOUBT}. Save it as plain digits")
    cell = cell.replace(grouping_mark(cell), "").replace("−", "-")
    if match := re.fullmatch(r"([-+]?[0-9]{1,20})([.,]0*)?", cell):
        return int(match[1])
    raise CellError("is not a whole number" if cell else "is empty")


def small_number(cell: str) -> int:
    """An integer that counts or numbers something."""
    if abs(value := whole_number(cell)) >= 2**63:
        raise CellError("is too large")
    return value


def bitboard(cell: str) -> int:
    if len(cell) > 20 and not cell.strip("01"):
        raise CellError(
            "is a board string, and its bit order cannot be told here. If character k is square "
            "35 − k, as in the OSF table, use a header with black_pieces, white_pieces and move; "
            "else write the board as an integer whose bit k is square k"
        )
    if not 0 <= (value := whole_number(cell)) < 2**64:
        raise CellError("is not a bitboard of at most 64 squares")
    return value


def square(cell: str) -> int:
    return NO_RESPONSE if is_missing(cell) or _TIMED_OUT.fullmatch(cell) else small_number(cell)


def square_of_bit(cell: str) -> int:
    if cell in ("0", "-1") or is_missing(cell) or _TIMED_OUT.fullmatch(cell):
        return NO_RESPONSE
    if (value := bitboard(cell)).bit_count() != 1:
        raise CellError("is not a power of two: in this format a move is 2^square")
    return value.bit_length() - 1


def colour(cell: str) -> int:
    """0 for black and 1 for white. Any other integer is left for the rules to refuse."""
    with suppress(CellError):
        return _COLOURS[cell.lower()] if cell.lower() in _COLOURS else small_number(cell)
    raise CellError("is not Black, White, 0 or 1")


def seat(cell: str) -> int:
    if (value := colour(cell)) not in (0, 1):
        raise CellError("is not Black, White, 0 or 1")
    return value


def label(cell: str) -> str:
    if "\n" in cell:
        raise CellError("runs over several lines: a quotation mark is probably not closed")
    # Two spellings that no one can tell apart must not make two people.
    return unicodedata.normalize("NFC", cell).replace("\xa0", " ")


def identifier(cell: str) -> str:
    if not cell:
        raise CellError("is empty")
    return label(cell)


def truth(cell: str) -> bool:
    if not is_missing(cell) and cell.lower() not in _TRUTHS:
        raise CellError("is not true or false")
    return _TRUTHS.get(cell.lower(), False)


def finite_number(cell: str, is_grouped: bool = False) -> float:
    """A finite number, or NaN for a blank. `is_grouped` says what a doubtful mark means."""
    text = cell.replace(grouping_mark(cell), "") if is_grouped or not is_doubtful(cell) else cell
    with suppress(ValueError):
        value = float(text.replace(",", ".").replace("−", "-"))
        if math.isfinite(value) and "_" not in cell:
            return value
    if not is_missing(cell):
        raise CellError("is not a number")
    return math.nan
