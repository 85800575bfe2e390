"""jsPsych's own exports, as JSON or CSV: a record a trial, of which some are games."""

import json
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from plyfit.data import cells, ids
from plyfit.data.context import Context
from plyfit.data.formats import common, jatos, json_values, jspsych
from plyfit.data.formats.event_log import OUTCOMES
from plyfit.data.formats.recorder import Recorder
from plyfit.data.grid import Grid
from plyfit.data.schema import Columns
from plyfit.data.table import Table, column_key

_READ = {"solution", "player_color", "all_move_rt", "level", "result", *ids.USUAL}


def read(grid: Grid, context: Context) -> Columns | None:
    if (entries := _entries(grid, context)) is None:
        return None
    recorder, key = Recorder(context), jatos.telling_key(entries := list(entries))
    games: list[tuple[int, jatos.JatosRecord]] = []
    for who, line, record in jatos.with_owners(entries, grid.file, context, key):
        trial = {column_key(key): value for key, value in record.items() if not _is_blank(value)}
        kind = jspsych.kind_of(trial)
        if "solution" not in trial or not ("player_color" in trial or "free" in kind):
            continue
        if jspsych.is_puzzle("", trial):
            context.note(grid.file.name, jspsych.NO_PUZZLES)
            continue
        game = recorder.new_game(who)
        game.practice = "practice" in kind
        game.outcome = OUTCOMES.get(column_key(str(trial.get("result"))))
        if "result" in trial and not game.outcome:
            unknown = f"the result {cells.quoted(str(trial['result']))} is not win, loss or draw"
            context.note(grid.file.name, f"{unknown}, so only the board gives the outcome")
        games.append((line, trial))
        with context.reporting(grid.file.name, line):
            lists = {name: _as_list(trial.get(name)) for name in ("solution", "all_move_rt")}
            played = trial | lists | {"all_move_RT": lists["all_move_rt"]}
            # Many trials may share a line, so the recorder is given the trial's place.
            jspsych.replay(played, game, recorder, context, len(games) - 1)
    context.note(grid.file.name, jspsych.TIMES)

    columns = recorder.columns()
    table = _other_fields(grid.file.name, games)
    labels = {name: each[columns["line"]] for name, each in common.labels(table).items()}
    table.raise_problems()
    practice = np.logical_or(columns["practice"], labels.get("practice", False))
    return columns | labels | {"practice": practice, "line": table.lines[columns["line"]]}


def _entries(grid: Grid, context: Context) -> Iterable[jatos.JatosEntry] | None:
    file = grid.file
    if file.kind == "json":
        is_trials = '"trial_type"' in file.head and not re.search(r'"free_play"\s*:', file.head)
        return jatos.results(file) if is_trials else None
    if (table := grid.with_header(["solution"], ["player_color"])) is None:
        return None
    columns = {name: table.parse(name, str) for name in list(table.unread)}
    context.problems += table.problems
    return (
        (table.parts[row], line, {name: each[row] for name, each in columns.items()})
        for row, line in enumerate(table.lines.tolist())
    )


def _is_blank(value: Any) -> bool:
    return value in (None, []) or (isinstance(value, str) and cells.is_missing(value.strip()))


def _as_list(value: Any) -> Any:
    """In CSV, a list is JSON in a cell."""
    return json_values.of_cell(value) if isinstance(value, str) and value[0] == "[" else value


def _other_fields(file: str, games: list[tuple[int, jatos.JatosRecord]]) -> Table:
    names = list(dict.fromkeys(name for _, trial in games for name in trial if name not in _READ))
    rows = (
        (line, [*(_as_cell(trial.get(name, "")) for name in names), ""]) for line, trial in games
    )
    return Table.from_rows(file, [*names, ""], rows)


def _as_cell(value: Any) -> str:
    if isinstance(value, str):
        return value.strip().encode(errors="replace").decode()  # JSON allows half a character.
    return json.dumps(value, separators=(",", ":"))
