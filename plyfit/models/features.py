"""Features: the patterns of stones that a model values, and where they lie on a board."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from plyfit.games.board import DIRECTIONS, Board

Offsets = tuple[tuple[int, int], ...]


class Feature(NamedTuple):
    """A player has it when they hold all `pieces` and at least `min_empty` `spaces` are empty."""

    pieces: int
    spaces: int
    min_empty: int
    direction: str = ""


@dataclass(frozen=True)
class Template:
    """A string such as `0110`, laid on every run of its length: 1s are pieces and 0s spaces."""

    cells: str

    def lay(self, board: Board) -> Iterator[Feature]:
        # A single square is the same in every direction.
        for direction in DIRECTIONS if len(self.cells) > 1 else [""]:
            for run in board.runs(len(self.cells), direction or "horizontal"):
                pieces, spaces = (
                    sum(
                        1 << square
                        for square, cell in zip(run, self.cells, strict=True)
                        if cell == kind
                    )
                    for kind in "10"
                )
                yield Feature(pieces, spaces, spaces.bit_count(), direction)


@dataclass(frozen=True)
class Shape:
    """(row, column) offsets, laid wherever the pieces and at least `min_empty` spaces fit."""

    pieces: Offsets
    spaces: Offsets
    min_empty: int

    def lay(self, board: Board) -> Iterator[Feature]:
        top, left = (self.pieces + self.spaces)[0]
        for square in range(board.squares):
            row, column = divmod(square, board.columns)
            pieces = _on_board(board, self.pieces, row - top, column - left)
            spaces = _on_board(board, self.spaces, row - top, column - left)
            if pieces.bit_count() == len(self.pieces) and spaces.bit_count() >= self.min_empty:
                yield Feature(pieces, spaces, self.min_empty)


def _on_board(board: Board, offsets: Offsets, row: int, column: int) -> int:
    return sum(
        1 << (row + down) * board.columns + column + across
        for down, across in offsets
        if 0 <= row + down < board.rows and 0 <= column + across < board.columns
    )


@dataclass(frozen=True)
class Squares:
    """Stones on these very squares."""

    squares: tuple[int, ...]

    def lay(self, board: Board) -> Iterator[Feature]:
        if max(self.squares) < board.squares:
            yield Feature(sum(1 << square for square in set(self.squares)), 0, 0)


@dataclass(frozen=True)
class CornerDiagonals:
    """Three stones on a diagonal that is too short for a fourth."""

    def lay(self, board: Board) -> Iterator[Feature]:
        for direction in ("down_right", "down_left"):
            longer = [set(run) for run in board.runs(4, direction)]
            for run in board.runs(3, direction):
                if not any(line.issuperset(run) for line in longer):
                    yield from Squares(run).lay(board)


Pattern = Template | Shape | Squares | CornerDiagonals


@dataclass(frozen=True)
class FeatureGroup:
    """Features that share a weight, which is the value of the parameter named `weight`."""

    name: str
    weight: str
    patterns: tuple[Pattern, ...]


def _templates(name: str, cells: str) -> FeatureGroup:
    return FeatureGroup(name, f"w_{name}", tuple(map(Template, cells.split())))


LINE_GROUPS = (
    _templates("two_connected", "1100 0110 0011"),
    _templates("two_unconnected", "1010 0101 1001"),
    _templates("three", "1110 1101 1011 0111"),
    _templates("four", "1111"),
)

LINE_MEANINGS = {
    "w_two_connected": "Worth of an open line that lacks two stones, with the rest side by side",
    "w_two_unconnected": "Worth of an open line that lacks two stones, and is not connected",
    "w_three": "Worth of an open line that lacks one stone",
    "w_four": "Worth of a whole line",
}
"""What their weights are for lines of any length."""


def line_groups(k: int) -> tuple[FeatureGroup, ...]:
    """`LINE_GROUPS` where k in a row win: a four is a whole line, a three lacks one stone, and a
    two lacks two. It is connected if its stones are several, and all side by side."""
    if k == 4:
        return LINE_GROUPS
    found: dict[str, list[str]] = {group.name: [] for group in LINE_GROUPS}
    for lacks, name in enumerate(("four", "three", "two_unconnected")[:k]):
        for gaps in combinations(range(k), lacks):
            cells = "".join("0" if place in gaps else "1" for place in range(k))
            is_connected = lacks == 2 and k > 3 and "0" not in cells.strip("0")
            found["two_connected" if is_connected else name].append(cells)
    return tuple(_templates(name, " ".join(cells)) for name, cells in found.items())


def lone_stones(k: int) -> FeatureGroup:
    """One stone on an open line of k. Where k is below 4, `line_groups` has those already."""
    lines = ("0" * place + "1" + "0" * (k - 1 - place) for place in range(k if k > 3 else 0))
    return _templates("one", " ".join(lines))


_TRIANGLES: tuple[tuple[Offsets, Offsets], ...] = (
    (((0, 0), (1, -1), (1, 0)), ((-1, 0), (-1, 1), (1, -2), (1, 1), (2, -2), (2, 0))),
    (((0, 0), (1, 0), (1, 1)), ((-1, -1), (-1, 0), (1, -1), (1, 2), (2, 0), (2, 2))),
    (((0, 0), (0, 1), (1, 0)), ((-1, 0), (-1, 2), (0, -1), (0, 2), (2, -1), (2, 0))),
    (((0, 0), (0, 1), (1, 1)), ((-1, -1), (-1, 1), (0, -1), (0, 2), (2, 1), (2, 2))),
    (((0, 0), (1, 1), (2, 0)), ((0, 1), (0, 2), (1, -1), (1, 0), (2, 1), (2, 2))),
    (((0, 0), (0, 2), (1, 1)), ((-1, 1), (0, 1), (1, 0), (1, 2), (2, 0), (2, 2))),
    (((0, 0), (1, -1), (1, 1)), ((-1, -1), (-1, 1), (0, -1), (0, 1), (1, 0), (2, 0))),
    (((0, 0), (1, -1), (2, 0)), ((0, -2), (0, -1), (1, 0), (1, 1), (2, -2), (2, -1))),
    (((0, 0), (0, 1), (1, -1)), ((-1, 1), (0, -2), (0, -1), (1, 0), (1, 1), (2, -2))),
    (((0, 0), (1, -1), (2, -1)), ((-1, -1), (-1, 1), (0, -1), (1, 0), (2, -2), (2, 0))),
    (((0, 0), (1, 0), (2, 1)), ((0, -1), (0, 1), (1, 1), (2, 0), (3, 0), (3, 2))),
    (((0, 0), (0, 1), (1, 2)), ((-1, 0), (0, 2), (0, 3), (1, 0), (1, 1), (2, 3))),
)

TRIANGLES = FeatureGroup("triangle", "w_triangle", tuple(Shape(*each, 3) for each in _TRIANGLES))
PHANTOMS = FeatureGroup("phantom", "w_phantom", (CornerDiagonals(),))
