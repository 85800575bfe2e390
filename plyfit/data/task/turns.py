"""From runs to rows: one for each move, and one for each turn in which the time ran out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from plyfit.data.cells import NO_RESPONSE
from plyfit.data.context import Context
from plyfit.data.schema import ABSENT, COMPUTER, Columns, run_name
from plyfit.data.task.events import PUZZLES, End, Event, GameEvent, MoveEvent, Puzzle, Reply
from plyfit.data.task.runs import Run, take_runs
from plyfit.errors import PlyfitError
from plyfit.games.board import Board

RUN = "task_run"
"""A column that ties rows to `context.runs` until the dataset is made."""


def is_timeout(rows: pd.DataFrame) -> pd.Series:
    """Such a row has no square. It keeps a game that has no move of the person's."""
    return (rows["square"] == NO_RESPONSE) & (rows[RUN].notna() if RUN in rows else False)


def take_turns(context: Context) -> list[Columns]:
    """The rows of the events that were set aside. Each run's tally goes into the context."""
    parts = []
    runs = take_runs(context)
    runs_of: Counter[str] = Counter()
    for run in sorted(runs, key=_precedence):
        start = run.tally.start
        if not _is_on_board(run, context):
            continue
        if not (rows := list(_turns(run.events))):
            if not start.is_pilot:
                context.note(f"participant '{start.participant}'", "began a run, but made no move")
            continue
        runs_of[person := "pilot " * start.is_pilot + start.participant] += 1
        context.runs[key := f"run {start.run}"] = run.tally
        columns: Columns = {column: [row[column] for row in rows] for column in rows[0]}
        for side in ("black", "white"):
            columns[side] = np.array(columns[side], np.uint64)
        if not any(columns["puzzle"]):
            del columns["puzzle"]
        about = {"participant": run_name(person, runs_of[person]), "started": start.loaded / 1000}
        parts.append(columns | about | {RUN: key, "file": run.file})
    return sorted(parts, key=lambda part: (part["started"], part[RUN]))


def _precedence(run: Run) -> tuple[bool, float]:
    """A person's own id goes to the first run that they finished, or else to their longest."""
    tally = run.tally
    return tally.start.is_pilot, -tally.counts["turns"] if tally.code is None else -np.inf


def _is_on_board(run: Run, context: Context) -> bool:
    start = run.tally.start
    try:
        board = Board.parse(start.board)
    except PlyfitError as error:
        context.refuse(run.file, f"run {start.run}: {error}")
        return False
    if context.board_is_open:
        context.board, context.board_is_open = board, False
    if board != context.board:
        cause = f"played on {board}, but the board is set to {context.board}"
        if start.is_pilot:
            context.note(f"pilot '{start.participant}'", f"left out: it was {cause}")
        else:
            context.refuse(run.file, f"'{start.participant}' {cause}")
    return board == context.board


def _turns(events: list[Event]) -> Iterator[dict[str, Any]]:
    ends = {event.of: event for event in events if isinstance(event, End)}
    games = [event for event in events if isinstance(event, GameEvent)]
    rounds = {
        game.n: {
            "condition": game.condition,
            "game": number,
            "practice": game.practice,
            "opponent": COMPUTER + game.opponent,
            "outcome": ends[game.n].outcome if game.n in ends else None,
            "puzzle": "",
        }
        for number, game in enumerate(games, 1)
    }
    no_game = {"game": ABSENT, "practice": False, "opponent": None, "outcome": None}
    for puzzle in (event for event in events if isinstance(event, Puzzle)):
        rounds[puzzle.n] = {"condition": PUZZLES, **no_game, "puzzle": str(puzzle.puzzle)}

    played = defaultdict(list)
    for event in events:
        if not isinstance(event, MoveEvent | Reply | End) or event.of not in rounds:
            continue
        timed_out = event.of in ends and ends[event.of].timed_out
        row = rounds[event.of] | {"timed_out": str(int(timed_out))}
        if isinstance(event, MoveEvent):
            yield row | {
                "black": int(event.black),
                "white": int(event.white),
                "square": event.square,
                "response_time": np.nan if event.thought is None else event.thought / 1000,
                "interrupted": str(int(event.interrupted)),
                "input": event.input,
            }
        if not isinstance(event, End):
            played[event.of].append(1 << event.square)
        elif timed_out:
            black, white = (sum(set(played[event.of][seat::2])) for seat in (0, 1))
            nothing = {"response_time": np.nan, "interrupted": "", "input": ""}
            yield row | {"black": black, "white": white, "square": NO_RESPONSE} | nothing
