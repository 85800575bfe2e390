"""How a run went, for the sheet and for the page that shows progress."""

from collections import Counter
from statistics import median
from typing import Any

from plyfit.data.task.events import (
    GAMES,
    Answers,
    End,
    Event,
    Finish,
    GameEvent,
    MoveEvent,
    Puzzle,
    Quiz,
    Start,
    Visible,
)

_ENOUGH_MOVES = 20
_HASTY_MILLISECONDS = 500
_MANY_QUIZ_ERRORS = 5
_MANY_RELOADS = 5
_MANY_TIMEOUTS = 3
_LONG_AWAY_MILLISECONDS = 300_000
_LOSING_STREAK = 10


class Tally:
    """Takes a run's events one at a time."""

    def __init__(self, start: Start) -> None:
        self.start = start
        self.counts: Counter[str] = Counter()
        self.elapsed = self._away = 0.0
        self.answers: dict[str, Any] = {}
        self.code: str | None = None
        self._thoughts: list[float] = []
        self._is_practice = False

    def add(self, event: Event) -> None:
        self.elapsed = event.elapsed
        self.counts[event.type] += 1
        match event:
            case GameEvent() | Puzzle():
                self._is_practice = isinstance(event, GameEvent) and event.practice
            case MoveEvent() if not self._is_practice:
                self.counts["turns"] += 1
                if event.thought is not None:
                    self._thoughts.append(event.thought)
            case End() if not self._is_practice:
                self.counts[event.outcome or "puzzles done"] += 1
                self.counts["timeouts"] += event.timed_out
            case Quiz():
                self.counts["quiz errors"] += not event.correct
            case Visible():
                self._away += event.away
            case Answers():
                self.answers = event.answers
            case Finish():
                self.code = event.code

    @property
    def conditions(self) -> list[str]:
        """Those that the study named, in this person's order."""
        return [name for name in self.start.conditions if name not in ("", GAMES)]

    @property
    def games(self) -> int:
        """Finished ones, without practice."""
        return self.counts["win"] + self.counts["draw"] + self.counts["loss"]

    @property
    def median_thought(self) -> float | None:
        """In seconds."""
        return median(self._thoughts) / 1000 if self._thoughts else None

    def columns(self) -> dict[str, Any]:
        """The answers and the `RUN_COLUMNS`."""
        return self.answers | {
            "assigned": ", ".join(self.conditions) or None,
            "completed": "no" if self.code is None else "yes",
            "quiz_errors": float(self.counts["quiz errors"]),
            "reloads": float(self.counts["reload"]),
            "hidden_seconds": round(self._away / 1000, 1),
            "timeouts": float(self.counts["timeouts"]),
            "code": self.code,
            "study_id": self.start.study_id or None,
            "session_id": self.start.session_id or None,
        }

    def warnings(self) -> list[str]:
        counts, thoughts = self.counts, self._thoughts
        is_hasty = len(thoughts) >= _ENOUGH_MOVES and median(thoughts) < _HASTY_MILLISECONDS
        signs = {
            f"most moves took under {_HASTY_MILLISECONDS / 1000:g} s": is_hasty,
            f"{counts['quiz errors']} errors in the quiz": (
                counts["quiz errors"] >= _MANY_QUIZ_ERRORS
            ),
            f"{counts['reload']} reloads": counts["reload"] >= _MANY_RELOADS,
            f"ran out of time {counts['timeouts']} times": counts["timeouts"] >= _MANY_TIMEOUTS,
            f"had the page hidden for {self._away / 60_000:.0f} minutes": (
                self._away >= _LONG_AWAY_MILLISECONDS
            ),
            f"lost all {self.games} games": self.games == counts["loss"] >= _LOSING_STREAK,
        }
        return [sign for sign, shows in signs.items() if shows]
