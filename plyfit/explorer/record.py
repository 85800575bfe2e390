"""Games played on the page, as a moves table."""

from collections import Counter
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field

from plyfit.arena.moves import moves_table
from plyfit.arena.referee import Move, Record
from plyfit.data import COMPUTER
from plyfit.data.saving import spreadsheet_csv
from plyfit.errors import PlyfitError
from plyfit.explorer.contents import Contents
from plyfit.explorer.questions import Name, OnBoard, Square
from plyfit.games.board import MAX_SQUARES, Board
from plyfit.games.game import OVER
from plyfit.settings import Settings

Participant = Annotated[str, Field(max_length=200, pattern=r"\S")]


class Finished(Settings):
    opponent: Name
    seat: Literal[0, 1]
    moves: Annotated[list[Square], Field(max_length=MAX_SQUARES)]
    seconds: Annotated[
        list[Annotated[float, Field(ge=0, le=1e9)] | None], Field(max_length=MAX_SQUARES)
    ]
    """For each move, or null where it was not timed."""
    participant: Participant | None = None
    """By default, the table's."""
    number: Annotated[int, Field(ge=1, le=10**6)] | None = None
    """By default, its place among that participant's games in the table."""
    given: Annotated[int, Field(ge=0)] = 0
    """How many of the first moves were set up, not played."""
    stopped: bool = False
    """Whether it was ended early."""


class Download(OnBoard):
    participant: Participant
    games: Annotated[list[Finished], Field(min_length=1, max_length=1000)]


def tabulate(_: Contents, ask: Download) -> dict[str, str]:
    """People's own moves, as CSV. Their opponents' would be fitted as participants too."""
    played: Counter[str] = Counter()
    tables = []
    for game in ask.games:
        participant = (game.participant or ask.participant).strip()
        if participant.startswith(COMPUTER):
            raise PlyfitError(
                f"an id that starts with '{COMPUTER}' names a program. Choose another"
            )
        played[participant] += 1
        moves = _own_moves(ask.board, participant, game)
        tables.append(moves.assign(game=game.number or played[participant]))
    table = pd.concat(tables, ignore_index=True).assign(board=str(ask.board))
    return {"csv": spreadsheet_csv(table)}


def _own_moves(board: Board, participant: str, game: Finished) -> pd.DataFrame:
    state, moves = board.start(), []
    times = dict(enumerate(game.seconds))
    for index, square in enumerate(game.moves):
        if state.to_move == OVER or square not in state.actions():
            raise PlyfitError(f"move {index + 1}, on square {square}, is not legal")
        moves.append(Move(state.to_move, square, "", len(state.actions()), times.get(index)))
        state = state.after(square)
    if state.to_move == game.seat and not game.stopped:
        raise PlyfitError("a game has not finished")
    opponent = COMPUTER + game.opponent
    names = (opponent, participant) if game.seat else (participant, opponent)
    record = Record(names, tuple(moves), state.scores(), state)
    table = moves_table([record], experiment="explorer").iloc[game.given :]
    own = table[table["participant"] == participant]
    # A game that was cut short, as by an opponent's forfeit, says nothing of the person's strength.
    return own if state.to_move == OVER else own.assign(outcome=None)
