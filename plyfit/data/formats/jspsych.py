"""jsPsych's JSON: games under `free_play`, each with both players' squares in `solution`."""

import re
from collections.abc import Iterator
from typing import Any

from plyfit.data import cells, ids, paths
from plyfit.data.cells import CellError
from plyfit.data.context import Context
from plyfit.data.formats import json_values
from plyfit.data.formats.json_values import milliseconds, parse
from plyfit.data.formats.recorder import Recorder, SeenGame
from plyfit.data.grid import Grid
from plyfit.data.schema import ABSENT, Columns

NO_PUZZLES = "puzzles start from a set position, so they are not games, and are not read"
TIMES = "jsPsych's response times (ms) include the opponent's turn"

_SECTIONS = ("practice", "free_play")
_KINDS = ("trial_type", "type", "task", "phase", "block", "mode", "name", "id")
_SET_POSITION = re.compile(r"puzzle_?(id|index|num|number)?|(start|initial)_?board", re.I)
_UNSET = ("", "false", "none", "[]", "0" * 36)


def read(grid: Grid, context: Context) -> Columns | None:
    file = grid.file
    records = json_values.records(file, json_values.CAREFUL) if file.kind == "json" else []
    if not (people := [person for *_, value in records for person in _people(value, None)]):
        return None
    recorder = Recorder(context)
    seen = set()
    for key, sections in people:
        with context.reporting(file.name):
            is_nameless = key is None or ids.FILENAME in context.id_columns
            who = json_values.json_identifier(
                paths.name_from_path(file.path) if is_nameless else key
            )
            if who in seen:
                raise CellError(f"two records are both named '{who}'. Put each under its own id")
            seen.add(who)
            for section, entry, record in _games(sections, file.name, context):
                game = recorder.new_game(who)
                game.practice = section == "practice"
                place = f"participant '{who}', entry {entry} of {section}: "
                with context.reporting(file.name, None, place):
                    replay(record, game, recorder, context, ABSENT)
            if not context.games[who]:
                context.note(f"participant '{who}'", "has a record, but made no move")
    context.note(file.name, TIMES)
    return recorder.columns()


def _people(value: Any, key: str | None) -> Iterator[tuple[str | None, dict[str, Any]]]:
    """Each record of games, with the key that it sits under."""
    if not isinstance(value, dict):
        return
    if any(section in value for section in _SECTIONS):
        yield key or next((value[name] for name in ids.USUAL if name in value), None), value
    else:
        for inner_key, inner in value.items():
            yield from _people(inner, key if inner_key == "data" else inner_key)


def _games(sections: dict[str, Any], file: str, context: Context) -> Iterator[tuple[str, int, Any]]:
    if sections.get("puzzles"):
        context.note(file, NO_PUZZLES)
    for section in _SECTIONS:
        entries = sections.get(section) or []
        # Firebase stores a list with gaps as an object.
        if not isinstance(entries, dict) or "solution" in entries:
            entries = dict(enumerate(entries if isinstance(entries, list) else [entries]))
        for number, (key, record) in enumerate(entries.items(), 1):
            if is_puzzle(str(key), record if isinstance(record, dict) else {}):
                context.note(file, NO_PUZZLES)
            elif isinstance(record, dict) and record.get("solution", 0) in ("", None, []):
                continue  # The game ended before a move was made.
            elif record is not None and (section == "free_play" or _is_game(record)):
                yield section, number, record


def kind_of(record: dict[str, Any]) -> str:
    return " ".join(str(record[name]) for name in _KINDS if name in record).lower()


def is_puzzle(key: str, record: dict[str, Any]) -> bool:
    given = [name for name, value in record.items() if str(value).lower() not in _UNSET]
    given += ["puzzle"] * (str(record.get("is_puzzle")).lower() in ("true", "1"))
    return "puzzle" in key.lower() + kind_of(record) or any(map(_SET_POSITION.fullmatch, given))


def _is_game(record: Any) -> bool:
    return isinstance(record, dict) and "solution" in record and "player_color" in record


def replay(record: Any, game: SeenGame, recorder: Recorder, context: Context, line: int) -> None:
    if not _is_game(record):
        raise CellError("a game needs solution and player_color")
    solution = record["solution"]
    steps = solution if isinstance(solution, list) else str(solution).strip().rstrip("-").split("-")
    squares = [parse(step, "the solution's square", cells.small_number) for step in steps]
    seat = parse(record["player_color"], "player_color", cells.seat)
    if not isinstance(given := record.get("all_move_RT") or [], list):
        raise CellError("all_move_RT is not a list")
    times = [parse(time, "all_move_RT", milliseconds) for time in given]
    if len(times) != len(squares[seat::2]):
        times = []
        message = "there is not one response time for each move, so the times are missing"
        context.note(f"participant '{game.participant}' game {game.game}", message)
    game.opponent = json_values.opponent(record)
    recorder.replay({seat: game}, line, squares, times)
