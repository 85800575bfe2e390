"""The events that the web task logs, whether they are stored as psiTurk rows or as JSON."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from plyfit.data import cells, ids
from plyfit.data.cells import CellError, is_number
from plyfit.data.context import Context
from plyfit.data.formats import jatos, json_values
from plyfit.data.formats.json_values import milliseconds, opponent, parse
from plyfit.data.formats.recorder import Recorder, SeenGame
from plyfit.data.grid import Grid
from plyfit.data.schema import Columns
from plyfit.data.table import column_key

OUTCOMES = {
    **dict.fromkeys(("user_win", "win"), "win"),
    **dict.fromkeys(("opponent_win", "loss", "lose"), "loss"),
    **dict.fromkeys(("draw", "tie"), "draw"),
}
_USED = {"start_game", "your_turn", "user_move", "end_game", "user_win", "opponent_win", "draw"}

_key = lru_cache(1024)(column_key)


def read_json(grid: Grid, context: Context) -> Columns | None:
    """The participant is in `credentials`, or in an id record among the events."""
    file = grid.file
    if file.kind != "json" or '"event_type"' not in file.head or '"free_play"' in file.head:
        return None
    log = EventLog(context)
    key = "" if '"credentials"' in file.head else jatos.telling_key(jatos.results(file))
    if key and not context.id_columns:
        context.note(file.name, ids.OTHER_NAME.format(key))
    for who, line, event in jatos.with_owners(jatos.results(file), file, context, key):
        try:  # Entering `context.reporting` for each event would be slow.
            log.add(who, line, event)
        except CellError as error:
            context.refuse(file.name, str(error), line)
    return log.columns()


def read_psiturk(grid: Grid, context: Context) -> Columns | None:
    """trialdata.csv has no header: worker:assignment, row number, time, a JSON event."""
    view = grid.view_where(lambda row: len(row) > 3 and row[3][:1] == "{" and is_number(row[1]))
    if view is None:
        return None
    log = EventLog(context)
    margin = next(row.index(next(filter(None, row))) for _, row in grid.samples[view] if row[3:])
    for line, row in grid.body(view):
        with context.reporting(grid.file.name, line):
            if len(row) < margin + 4:
                raise CellError("is not a row of four cells: id, row number, time and a JSON event")
            who, _, logged, text = row[margin : margin + 4]
            log.add(json_values.json_identifier(who), line, json_values.of_cell(text), logged)
    return log.columns()


@dataclass(slots=True)
class _Run:
    """How far one participant's log has got."""

    started: float = math.nan
    prompted: float = math.nan
    game: SeenGame | None = None
    """The game in play, from the participant's first move in it."""
    stones: int = 0
    practice: bool = False
    opponent: str | None = None


class EventLog(Recorder):
    """Events must come in each person's own order. Their times may jump, so they are not sorted."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._runs: dict[str, _Run] = defaultdict(_Run)

    def add(self, participant: str, line: int, event: Any, logged: Any = None) -> None:
        """Take an event. `logged` is the time to use if it has none of its own."""
        kind = _key(str(event.get("event_type"))) if isinstance(event, dict) else None
        run = self._runs[participant]
        if kind not in _USED:
            return
        time = event.get("event_time", logged)
        if not isinstance(time, int) or abs(time) > 2**53:
            time = parse(time, "event_time", milliseconds)
        if 1e9 < time < 1e10:  # A date in seconds. In milliseconds it would be in 1970.
            time *= 1000
        if math.isnan(run.started):
            run.started = time / 1000
        info = event["event_info"] if isinstance(event.get("event_info"), dict) else {}

        if kind == "your_turn":
            run.prompted = time
        elif kind == "user_move":
            self._move(participant, run, line, info, time)
        elif kind == "start_game":
            if run.game is not None:
                run.game, run.prompted = None, math.nan
            run.practice = parse(info.get("is_practice"), "is_practice", cells.truth)
            run.opponent = opponent(info)
        elif run.game is not None:
            result = _key(str(info.get("result"))) if kind == "end_game" else kind
            run.game.outcome = OUTCOMES.get(result, run.game.outcome)
            run.game.opponent = run.game.opponent or opponent(info)

    def _move(self, who: str, run: _Run, line: int, info: dict[str, Any], time: float) -> None:
        elapsed, run.prompted = time - run.prompted, math.nan
        black, white = self._bitboard(info, "bp"), self._bitboard(info, "wp")
        square = parse(info.get("tile"), "tile", cells.square)
        given = info.get("user_color")
        colour = cells.NO_COLOUR if given is None else parse(given, "user_color", cells.colour)
        stones = (black | white).bit_count()
        # The start of a game is not always logged.
        if run.game is None or stones <= run.stones or run.game.outcome:
            run.game = game = self.new_game(who)
            game.practice, game.opponent, game.started = run.practice, run.opponent, run.started
        run.stones = stones
        self.record(run.game, line, black, white, square, elapsed, colour)

    def _bitboard(self, info: dict[str, Any], name: str) -> int:
        """Character k is square k."""
        text, size = info.get(name), self._context.board.squares
        if not isinstance(text, str) or len(text) != size or text.strip("01"):
            raise CellError(f"{name} {text!r:.70} is not a board string of {size} 0s and 1s")
        return int(text[::-1], 2)

    def columns(self) -> Columns:
        for who in self._runs:
            if not self._context.games[who]:
                self._context.note(f"participant '{who}'", "has events, but made no move")
        return super().columns()
