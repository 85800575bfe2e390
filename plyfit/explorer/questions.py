"""What requests have in common, with the limits on what they may ask."""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from plyfit.errors import PlyfitError
from plyfit.explorer.contents import Contents
from plyfit.games.board import MAX_SQUARES, Board
from plyfit.models import Model, Positions
from plyfit.settings import Settings
from plyfit.study.config import NamedBoard

Name = Annotated[str, Field(max_length=200)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Square = Annotated[int, Field(ge=0, lt=MAX_SQUARES)]
Bitboard = Annotated[int, Field(ge=0, lt=2**MAX_SQUARES)]
"""The page sends these as text, since JavaScript's numbers hold only 53 bits."""

WORK_LIMITS = {
    "stopping_prob": (1e-4, math.inf),
    "depth": (-math.inf, 6),
    "iterations": (-math.inf, 100_000),
}
"""Within these, one search takes a fraction of a second on any board."""


class OnBoard(Settings):
    board: NamedBoard


class InPosition(OnBoard):
    """A position from which play can go on."""

    black: Bitboard = 0
    white: Bitboard = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.board.check_position(self.black, self.white)
        return self

    @property
    def batch(self) -> Positions:
        return Positions.from_bitboards(self.black, self.white)


class ModelChoice(Settings):
    """A model with its typical values or a participant's, and any that the user has changed."""

    name: Name = "main"
    person: Name | None = None
    fold: int | None = None
    values: dict[Name, Annotated[float, Field(ge=-1e9, le=1e9)]] = Field(default={})

    def resolve(self, contents: Contents, board: Board) -> tuple[Model, dict[str, float]]:
        model = contents.model(self.name, board)
        base = contents.person(self.person).values(model, self.fold) if self.person else model.start
        values = model.check({**base, **self.values})
        for name, value in {**model.fixed, **values}.items():
            low, high = WORK_LIMITS.get(name, (value, value))
            if not low <= value <= high:
                limit = f"below {low:g}" if value < low else f"above {high:g}"
                raise PlyfitError(
                    f"with {name} {limit} a search takes too long for the explorer. "
                    "`plyfit simulate` has no such limit"
                )
        return model, values
