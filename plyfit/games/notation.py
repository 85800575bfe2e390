"""Positions as text: columns from 1 on a board with gravity, else two bitboards."""

import re
from collections.abc import Iterator

from plyfit.errors import PlyfitError
from plyfit.games.board import Board


def drop_square(board: Board, occupied: int, column: int) -> int | None:
    """Where a stone dropped in `column` (from 0) lands, or None if the column is full."""
    from_bottom = range(board.squares - board.columns + column, -1, -board.columns)
    return next((square for square in from_bottom if not occupied >> square & 1), None)


def parse_position(board: Board, text: str, *, may_be_over: bool = False) -> tuple[int, int]:
    """The bitboards (black, white) that `text` describes.

    With gravity, one digit is one move; on boards of 10 or more columns, put commas between moves.
    """
    if board.gravity:
        bits = [1 << square for square in squares_played(board, text.strip(), may_be_over)]
        return sum(bits[::2]), sum(bits[1::2])
    match = re.fullmatch(r"\s*([0-9]{1,20})[\s,]+([0-9]{1,20})\s*", text)
    if not match:
        raise PlyfitError(f"a position on {board} is two bitboards, 'black white', not '{text}'")
    black, white = int(match[1]), int(match[2])
    board.check_position(black, white, may_be_over=may_be_over)
    return black, white


def squares_played(board: Board, text: str, may_be_over: bool) -> Iterator[int]:
    """Where each stone lands, for the columns of a game with gravity."""
    moves = text.split(",") if text and ("," in text or board.columns > 9) else list(text)
    columns = {str(column + 1): column for column in range(board.columns)}
    stones = [0, 0]
    for index, move in enumerate(moves):
        name = f"move {index + 1}"
        if move.strip() not in columns:
            raise PlyfitError(f"{name} is '{move}', but columns run from 1 to {board.columns}")
        square = drop_square(board, stones[0] | stones[1], columns[move.strip()])
        if square is None:
            raise PlyfitError(f"{name} plays in column {move}, which is full")
        stones[index % 2] |= 1 << square
        won = board.winning_line(stones[index % 2])
        may_end_here = may_be_over and index == len(moves) - 1
        if (won or index + 1 == board.squares) and not may_end_here:
            how = "wins" if won else "fills the board"
            raise PlyfitError(f"the game is already finished: {name} (column {move}) {how}")
        yield square
