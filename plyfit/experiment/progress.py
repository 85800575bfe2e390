"""What the researcher's page shows of each run."""

import threading
import time
from collections import Counter
from typing import Any

from plyfit.data.task.events import EVENT, Start
from plyfit.data.task.tally import Tally
from plyfit.experiment.store import Store

_EVENTS_AT_A_TIME = 500
"""Few enough that participants' saves hardly wait."""


class RunsProgress:
    """Reads each event once, however often it is asked."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._tallies: dict[str, Tally] = {}
        self._last = 0
        self._lock = threading.Lock()

    def runs(self) -> list[dict[str, Any]]:
        with self._lock:
            while self._read_on():
                pass
            seen = dict(self._rows("SELECT run, seen FROM runs"))
            self._tallies = {run: each for run, each in self._tallies.items() if run in seen}
            ids = Counter((t.start.participant, t.start.pilot) for t in self._tallies.values())
            return [
                _describe(tally, seen[run], ids[tally.start.participant, tally.start.pilot])
                for run, tally in self._tallies.items()
            ]

    def _rows(self, query: str, *values: int) -> list[Any]:
        return self._store.do(lambda database: database.execute(query, values).fetchall())

    def _read_on(self) -> bool:
        query = "SELECT id, body FROM events WHERE id > ? ORDER BY id LIMIT ?"
        rows = self._rows(query, self._last, _EVENTS_AT_A_TIME)
        for number, body in rows:
            self._last = number
            if isinstance(event := EVENT.validate_json(body), Start):
                self._tallies[event.run] = Tally(event)
            self._tallies[event.run].add(event)
        return len(rows) == _EVENTS_AT_A_TIME


def _describe(tally: Tally, seen: float, runs_with_id: int) -> dict[str, Any]:
    return {
        "participant": tally.start.participant,
        "pilot": tally.start.is_pilot,
        "conditions": tally.conditions,
        "code": tally.code,
        "results": [tally.counts[outcome] for outcome in ("win", "draw", "loss")],
        "puzzles": tally.counts["puzzles done"],
        "timeouts": tally.counts["timeouts"],
        "minutes": tally.elapsed / 60_000,
        "idle_minutes": (time.time() - seen) / 60,
        "median_seconds": tally.median_thought,
        "warnings": tally.warnings() + [f"{runs_with_id} runs have this id"] * (runs_with_id > 1),
    }
