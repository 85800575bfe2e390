"""Boards and pasted positions."""

import re
from typing import Annotated, Any

from pydantic import Field

from plyfit.explorer.contents import Contents
from plyfit.explorer.questions import OnBoard
from plyfit.games.notation import parse_position, squares_played
from plyfit.web.files import board_for_page


class Pasted(OnBoard):
    text: Annotated[str, Field(max_length=500)]


def describe_board(_: Contents, ask: OnBoard) -> dict[str, Any]:
    return board_for_page(ask.board)


def read_position(_: Contents, ask: Pasted) -> dict[str, Any]:
    """The stones to start from, and the moves played from there."""
    board, text = ask.board, ask.text.strip()
    if not text:
        return {"black": "0", "white": "0", "moves": []}
    if not board.gravity:
        black, white = parse_position(board, text, may_be_over=True)
        return {"black": str(black), "white": str(white), "moves": []}
    # Stones that were set up by hand have no order of moves, so bitboards are read here too.
    if match := re.fullmatch(r"([0-9]{1,20}) +([0-9]{1,20})", text):
        board.check_position(int(match[1]), int(match[2]), may_be_over=True)
        return {"black": match[1], "white": match[2], "moves": []}
    return {"black": "0", "white": "0", "moves": [*squares_played(board, text, may_be_over=True)]}
