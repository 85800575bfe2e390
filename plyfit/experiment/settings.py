"""The `experiment` section of a study's config."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from plyfit.data.covariates import loosely
from plyfit.data.task import events
from plyfit.experiment.ladder_settings import OpponentSettings
from plyfit.experiment.texts import Texts
from plyfit.settings import OneOrMore, Settings

Seconds = Annotated[float, Field(ge=0.5, le=3600)]
Text = Annotated[str, Field(min_length=1, max_length=50_000)]
Name = Annotated[str, Field(min_length=1, max_length=60, pattern=r"^[^\x00-\x1f]*$")]


class _Typed(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)


class Condition(_Typed):
    """A block of games. What it does not set is as in `experiment`."""

    name: Name
    """Its value in the column `condition`."""
    text: Text | None = None
    """A page to show before its games."""
    seconds_per_move: Seconds | None = None
    """Its time limit. `null` lifts the study's."""
    opponent: OpponentSettings | None = None
    """Its opponent, with the keys of `experiment.opponent`."""


class Puzzles(_Typed):
    """Positions in which people make one move each, after the games."""

    file: Path
    """A table with `black` and `white`, as from `plyfit puzzles` or `plyfit positions`.
    Or `foresight`, for [the short test](../docs/power.md#a-short-test) on 9x4."""
    count: int | None = Field(default=None, ge=1, le=events.MOST_PUZZLES)
    """Each person gets this many, drawn at random. By default all, in a random order."""
    seconds: Seconds | None = None
    """A time limit for each."""

    _text_is = "file"

    @property
    def is_short_test(self) -> bool:
        return self.file == Path("foresight") and not self.file.is_file()


class Question(_Typed):
    """A question at the end. Its answers become a column of the participant sheet."""

    name: events.QuestionName
    """The column: small letters, digits and `_`."""
    text: Text
    """What is asked."""
    choices: tuple[Annotated[str, Field(min_length=1, max_length=200)], ...] = ()
    """The answers to choose one from. If all are numbers, so is the column."""
    range: tuple[float, float] | None = None
    """Asks for a number within these two. Without this or `choices`, the answer is free text."""
    required: bool = True
    """Whether it must be answered."""

    @field_validator("choices", mode="before")
    @classmethod
    def _words_stay_words(cls, given: Any) -> Any:
        if not isinstance(given, list):
            return given
        if None in given or any(isinstance(each, bool) for each in given):
            raise ValueError('put true, false and null in quotes, as in "True"')
        return given

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        if self.choices and self.range:
            raise ValueError("a question has `choices` or a `range`, not both")
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("a range gives its lowest number first")
        _refuse_repeats("choice", self.choices)
        return self


class ExperimentSettings(_Typed):
    """The task of `plyfit experiment`. A text is Markdown, or the name of a .md or .txt file."""

    title: Name = "Board game study"
    """Names the browser's tab, and the study in JATOS."""
    consent: Text | None = None
    """Your consent form. Without one, only pilot runs are possible."""
    instructions: Annotated[tuple[Text, ...], OneOrMore] | None = None
    """A text for each page, in place of plyfit's. A paragraph `[examples]` shows won games."""
    quiz: bool = True
    """Five boards on which to win or to block. Each stays until it is answered rightly."""
    practice: int = Field(default=2, ge=0, le=20)
    """Games to practise with, without a time limit."""
    games: int = Field(default=35, ge=0, le=500)
    """Games in each of a person's conditions."""
    minutes: float | None = Field(default=None, gt=0)
    """Start no further game after so many minutes in a condition."""
    seconds_per_move: Seconds | None = None
    """A time limit. Whoever runs out loses that game."""
    reply_seconds: float = Field(default=1, ge=0, le=60)
    """The pause before the computer's move appears."""
    opponent: OpponentSettings = OpponentSettings()
    conditions: tuple[Condition, ...] = Field(default=(), max_length=events.MOST_CONDITIONS)
    design: Literal["within", "between"] = "within"
    """Everyone does all conditions, in the orders of a balanced Latin square; or one each."""
    puzzles: Puzzles | None = None
    questions: tuple[Question, ...] = Field(default=(), max_length=events.MOST_QUESTIONS)
    ask_id: bool = True
    """Ask for an id if the link has none. With `false`, such people get a random one."""
    completion_code: Name | None = None
    """Shown at the end. By default each person gets their own, which the sheet has as `code`."""
    completion_url: str | None = None
    """A link to offer at the end, such as Prolific's."""
    most_runs: int = Field(default=5000, ge=1)
    """`plyfit experiment serve` turns newcomers away once so many people have begun.
    Pilots do not count."""
    texts: Texts = Texts()

    @field_validator("completion_url")
    @classmethod
    def _is_link(cls, url: str | None) -> str | None:
        if url is not None and not url.lower().startswith(("https://", "http://")):
            raise ValueError("a link starts with https://")
        return url

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        names = [condition.name for condition in self.conditions]
        _refuse_repeats("condition", names)
        _refuse_repeats("question", [question.name for question in self.questions])
        if taken := {events.PUZZLES, events.GAMES}.intersection(map(loosely, names)):
            raise ValueError(f"plyfit names a condition '{min(taken)}' itself. Choose another name")
        if not self.games and (names or not self.puzzles):
            raise ValueError("with `games: 0`, a study needs puzzles and can have no conditions")
        if self.design == "between" and len(names) < 2:
            raise ValueError("`design: between` needs at least two conditions")
        return self

    @property
    def blocks(self) -> list[Condition]:
        """The conditions with all that they inherit, or else one that stands for all games."""
        only = Condition.model_construct(name=events.GAMES if self.puzzles else "")
        return [
            each.model_copy(
                update={
                    "opponent": each.opponent or self.opponent,
                    "seconds_per_move": (
                        each if "seconds_per_move" in each.model_fields_set else self
                    ).seconds_per_move,
                }
            )
            for each in self.conditions or [only]
        ]

    @property
    def orders(self) -> list[list[str]]:
        """The sequences of conditions among which people are divided."""
        names = [block.name for block in self.blocks]
        if self.design == "between" or len(names) == 1:
            return [[name] for name in names]
        # Williams's square: each condition is as often in each place, and after each other one.
        count = len(names)
        first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(count)]
        rows = [[names[(step + shift) % count] for step in first] for shift in range(count)]
        return rows + [row[::-1] for row in rows] * (count % 2)


def _refuse_repeats(kind: str, names: list[str] | tuple[str, ...]) -> None:
    keys = list(map(loosely, names))
    for place, key in enumerate(keys):
        if key in keys[:place]:
            raise ValueError(f"the {kind} '{names[place]}' is given twice")
