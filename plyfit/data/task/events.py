"""The events of a run. The server accepts, and the reader expects, exactly these."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter

MOST_QUESTIONS = 50
MOST_PUZZLES = 1000
MOST_CONDITIONS = 8
LONGEST_ANSWER = 2000
LONGEST_PROCEDURE = 10_000

PREVIEW_SESSION = "^0[0-9a-z]{8,14}$"
"""The SESSION_ID that Prolific's preview makes up. A real one has 24 hexadecimal digits."""

PUZZLES, GAMES = "puzzles", "games"
"""The condition of moves in puzzles, and that of games beside them if the study names none."""
RUN_COLUMNS = (
    *("assigned", "completed", "quiz_errors", "reloads", "hidden_seconds", "timeouts"),
    *("code", "study_id", "session_id"),
)
"""What the sheet gets beside the answers."""
TAKEN_NAMES = ("experiment", "participant", "condition", "flags", "model", "fold", *RUN_COLUMNS)


def _fits_64_bits(digits: str) -> str:
    if int(digits) >> 64:
        raise ValueError(f"{digits} is not a bitboard")
    return digits


def _is_free(name: str) -> str:
    if not re.fullmatch("[a-z][a-z0-9_]{0,39}", name):
        raise ValueError("a name is a letter and then small letters, digits or _, 40 at most")
    if name in TAKEN_NAMES:
        raise ValueError(f"the results have a column '{name}' of their own. Choose another name")
    return name


Hex = Annotated[str, Field(pattern="^[0-9a-f]{16,64}$")]
ShortText = Annotated[str, Field(max_length=100, pattern=r"^[^\x00-\x1f]*$")]
Id = Annotated[str, Field(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]*$")]
QuestionName = Annotated[str, AfterValidator(_is_free)]
Answer = Annotated[str, Field(max_length=LONGEST_ANSWER, pattern=r"^[^\x00]*$")] | float | None
Count = Annotated[int, Field(ge=0, le=10**6)]
Milliseconds = Annotated[float, Field(ge=0, le=1e14)]
Square = Annotated[int, Field(ge=0, lt=64)]
Bitboard = Annotated[str, Field(pattern="^[0-9]{1,20}$"), AfterValidator(_fits_64_bits)]
"""As text, since JavaScript's numbers hold only 53 bits."""


class TaskRecord(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class _Event(TaskRecord):
    plyfit: Literal[1]
    """The version of this format."""
    run: Hex
    n: Count
    """Its place in the run, from 0."""
    loaded: Milliseconds
    """When the page was loaded, by the computer's calendar."""
    elapsed: Milliseconds
    """For how long the run had been in view, by the monotonic clock."""


class Start(_Event):
    type: Literal["start"]
    participant: Id
    pilot: bool
    board: Annotated[str, Field(pattern="^[0-9a-z-]{3,30}$")]
    conditions: Annotated[tuple[ShortText, ...], Field(min_length=1, max_length=MOST_CONDITIONS)]
    """This person's, in order."""
    procedure: Annotated[str, Field(max_length=LONGEST_PROCEDURE, pattern=r"^[^\x00-\x1f]*$")]
    """The methods text of the settings that were in force."""
    study_id: ShortText
    session_id: ShortText

    @property
    def is_pilot(self) -> bool:
        """A page of an earlier plyfit did not mark Prolific's preview."""
        is_unfilled = self.study_id.startswith("{{") and self.session_id.startswith("{{")
        is_made_up = len(self.study_id) == 24 and re.match(PREVIEW_SESSION, self.session_id)
        return self.pilot or is_unfilled or bool(is_made_up)


class Mark(_Event):
    type: Literal["hidden", "reload"]


class Visible(_Event):
    type: Literal["visible"]
    away: Milliseconds


class Page(_Event):
    """A page of text was left."""

    type: Literal["page"]
    name: Annotated[str, Field(max_length=200)]


class Quiz(_Event):
    type: Literal["quiz"]
    item: Count
    square: Square
    correct: bool


class GameEvent(_Event):
    type: Literal["game"]
    condition: ShortText
    practice: bool
    seat: Literal[0, 1]
    level: Count
    opponent: Id
    seed: Annotated[int, Field(ge=0, lt=2**53)]


class Puzzle(_Event):
    type: Literal["puzzle"]
    puzzle: Count
    """Its place in the file, from 1."""


class MoveEvent(_Event):
    type: Literal["move"]
    of: Count
    """The number of the event that began the game or puzzle."""
    black: Bitboard
    white: Bitboard
    square: Square
    thought: Milliseconds | None
    """None if the browser stopped without notice during the turn."""
    interrupted: bool
    input: Literal["mouse", "touch", "pen", "keyboard"]


class Reply(_Event):
    type: Literal["reply"]
    of: Count
    square: Square


class End(_Event):
    type: Literal["end"]
    of: Count
    outcome: Literal["win", "loss", "draw"] | None
    timed_out: bool


class Answers(_Event):
    type: Literal["answers"]
    answers: Annotated[dict[QuestionName, Answer], Field(max_length=MOST_QUESTIONS)]


class Finish(_Event):
    type: Literal["finish"]
    code: ShortText


Event = Annotated[
    Start
    | Mark
    | Visible
    | Page
    | Quiz
    | GameEvent
    | Puzzle
    | MoveEvent
    | Reply
    | End
    | Answers
    | Finish,
    Field(discriminator="type"),
]
EVENT: TypeAdapter[Event] = TypeAdapter(Event)
