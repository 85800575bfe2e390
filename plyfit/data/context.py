"""What the readers of one source share: its settings, and what they have to tell the user."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from plyfit.data.cells import CellError
from plyfit.data.table import column_key
from plyfit.data.task.events import Event
from plyfit.data.task.tally import Tally
from plyfit.errors import InputError, Problem
from plyfit.games.board import FOUR_IN_A_ROW, Board

TimeUnit = Literal["s", "ms"]
RepeatedRows = Literal["refuse", "drop", "keep"]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def some_of(names: Sequence[str], most: int = 3) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


@dataclass
class GameResult:
    """A game of which only the result is known. `score` is that of the player who moved first."""

    file: str
    line: int
    first: str
    second: str
    score: float
    experiment: str = field(default="", compare=False)
    condition: str = field(default="", compare=False)


@dataclass
class Context:
    board: Board = FOUR_IN_A_ROW
    time_unit: TimeUnit | None = None
    """For files that don't state theirs."""
    skip_illegal: bool = False
    as_published: bool = False
    id_column: str | Sequence[str] = ()
    repeated_rows: RepeatedRows = "refuse"
    same_people: bool | None = None
    board_is_open: bool = False
    """Whether the next file may name another board."""
    problems: list[Problem] = field(default_factory=list)
    formats: Counter[str] = field(default_factory=Counter)
    """How many files there are of each format."""
    games: Counter[str] = field(default_factory=Counter)
    """How many games each person has begun, so that numbers run on from file to file."""
    events: list[tuple[str, Event]] = field(default_factory=list)
    """Those of plyfit's own task, each with its file, until all of a source's files are read."""
    runs: dict[str, Tally] = field(default_factory=dict)
    snapshot: dict[str, int] = field(default_factory=dict)
    """As in `DataSettings`."""
    marks: dict[tuple[str, str], set[str]] = field(default_factory=dict)
    """For an id and what Prolific says of it, the submissions of which it says so."""
    results: list[GameResult] = field(default_factory=list)
    stored: set[str] = field(default_factory=set)
    """The files that a study wrote, whose moves were accepted then."""
    _notes: dict[str, dict[str, None]] = field(default_factory=dict)

    @cached_property
    def id_columns(self) -> list[str]:
        named = self.id_column
        return list(map(column_key, [named] if isinstance(named, str) else named))

    def refuse(self, file: object, cause: str, line: int | None = None) -> None:
        self.problems.append(Problem(str(file), line, cause))

    def note(self, subject: object, message: str) -> None:
        """Tell the user something about a file or a person. Equal messages are told once."""
        self._notes.setdefault(message, {})[str(subject)] = None

    @contextmanager
    def reporting(self, file: str, line: int | None = None, place: str = "") -> Iterator[None]:
        """Make a faulty record or file a problem, and go on to the next."""
        try:
            yield
        except CellError as error:
            self.refuse(file, f"{place}{error}", line)
        except InputError as error:
            self.problems += error.problems

    @property
    def notices(self) -> list[str]:
        return [f"{some_of(list(about))}: {message}" for message, about in self._notes.items()]
