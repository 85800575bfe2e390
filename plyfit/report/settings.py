"""The `report` section of a study's config."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from plyfit.settings import OneOrMore, Settings

GAP = "."
_MILLIMETRES = {"single": 89, "double": 183}


class ComposedFigure(Settings):
    """The figures of several findings as the panels of one, at a journal's size."""

    panels: Annotated[tuple[Annotated[tuple[str, ...], OneOrMore], ...], OneOrMore]
    """Rows of names, such as `1_planning_depth`. The report gives each figure's name. A plain list
    is one row, and `.` leaves a gap."""
    width: Literal["single", "double"] | Annotated[float, Field(ge=30, le=1000)] = "double"
    """One column of a journal (89 mm), two (183 mm), or a number of millimetres."""
    height: float | None = Field(default=None, ge=20, le=1000)
    """In millimetres. By default, panels are nearly square."""
    letters: str = Field(default="", pattern=r"^\w*$")
    """One for each panel, row by row. By default a, b, c and so on."""
    people: bool = True
    """`false` leaves out each person's dot and the centiles, and so shows the means larger."""

    @field_validator("panels", mode="before")
    @classmethod
    def _one_row(cls, given: Any) -> Any:
        is_flat = isinstance(given, Sequence) and all(isinstance(each, str) for each in given)
        return [given] if is_flat else given

    @model_validator(mode="after")
    def _has_a_letter_each(self) -> Self:
        if not self.names():
            raise ValueError("name at least one panel")
        if len(self.names()) > len(letters := self.letters or ascii_lowercase):
            raise ValueError(f"there are {len(self.names())} panels and {len(letters)} letters")
        return self

    def names(self) -> list[str]:
        return [name for row in self.panels for name in row if name != GAP]

    @property
    def millimetres(self) -> float:
        return _MILLIMETRES[self.width] if isinstance(self.width, str) else self.width


class ReportSettings(Settings):
    """How the report and the figures name things, and figures for a journal."""

    labels: dict[str, Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] = (
        Field(default_factory=dict)
    )
    """For a column, its name as in a sentence and any unit: `{age: age (years)}`. A key such as
    `learning.condition` holds for the comparisons of that experiment."""
    figures: dict[Annotated[str, StringConstraints(pattern=r"^[\w-]{1,60}$")], ComposedFigure] = (
        Field(default_factory=dict)
    )
    """By the name of its files in `results/figures/composed/`, each figure to compose."""
