"""Strategy files as models, with the parameters that they declare."""

import hashlib
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal, Self

from pydantic import ValidationError, model_validator

from plyfit.errors import InputError, PlyfitError, Problem
from plyfit.games.board import CONNECT_FOUR, Board
from plyfit.models.model import Model
from plyfit.models.parameters import Parameter, Range
from plyfit.models.policy import Policy
from plyfit.players.player import Forfeit
from plyfit.players.sampling import LAPSE_RATE, MoveSampler, SampledPolicy
from plyfit.players.strategy import StrategyPlayer
from plyfit.settings import Settings, explain

RESERVED = ("lapse_rate", "seconds", "reads", "params", "fits")


class _Declared(Settings):
    start: float
    bounds: Range
    scale: Literal["linear", "log", "logit"] = "linear"
    description: str = ""

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        low, high = self.bounds
        if not low < self.start < high:
            raise ValueError("start must lie strictly between the bounds, the lower one first")
        if (self.scale != "linear" and low <= 0) or (self.scale == "logit" and high >= 1):
            raise ValueError("a log scale needs bounds above 0, and a logit scale also below 1")
        return self

    def parameter(self, name: str) -> Parameter:
        low, high = ((self.start + 3 * bound) / 4 for bound in self.bounds)
        return Parameter(name, self.description, self.start, self.bounds, (low, high), self.scale)


class _Declaration(Settings):
    parameters: dict[str, _Declared]
    board: str | None
    files: list[Path]


def strategy_model(path: Path, board: Board | None = None) -> Model:
    """The file as a model: its parameters and a lapse rate, on its own board or Connect Four."""
    try:
        with StrategyPlayer(CONNECT_FOUR, path, {}) as player:
            reply = player.load(0)
        declared = _Declaration(**{key: reply[key] for key in _Declaration.model_fields})
    except Forfeit as failure:
        raise PlyfitError(f"{path} {failure}") from None
    except ValidationError as error:
        raise InputError(Problem(str(path), None, cause) for cause in explain(error)) from None
    if taken := [name for name in declared.parameters if name in RESERVED]:
        raise PlyfitError(f"{path}: plyfit itself uses the name '{taken[0]}'. Choose another")
    parameters = [each.parameter(name) for name, each in declared.parameters.items()]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in declared.files)).hexdigest()
    return Model(
        name=path.stem,
        description=f"The strategy file {path.name}",
        board=board or (Board.parse(declared.board) if declared.board else CONNECT_FOUR),
        parameters=(*parameters, LAPSE_RATE),
        planner=StrategyPlanner(path.resolve(), digest),
    )


@dataclass(frozen=True)
class StrategyPlanner:
    path: Path
    digest: str
    """Of the file and the siblings that it imports."""

    def policy(self, board: Board, values: Mapping[str, float]) -> Policy:
        own = {name: value for name, value in values.items() if name != "lapse_rate"}
        return SampledPolicy(board, values["lapse_rate"], partial(self._sampler, board, own))

    def fingerprint(self) -> str:
        return self.digest

    @contextmanager
    def _sampler(self, board: Board, values: Mapping[str, float]) -> Iterator[MoveSampler]:
        player, lock = _shared_player(self, board, os.getpid())

        def sample(black: int, white: int, key: int) -> tuple[int, int]:
            try:
                return player.play(board.state(black, white), key >> 32, fresh=True).action, 0
            except Forfeit as failure:
                where = f"in the position '{black} {white}'"
                raise PlyfitError(f"{self.path.name} {failure}, {where}") from None

        with lock:
            player.values = values
            yield sample


@lru_cache(maxsize=4)
def _shared_player(
    planner: StrategyPlanner, board: Board, process_id: int
) -> tuple[StrategyPlayer, threading.Lock]:
    """A fit makes thousands of policies, too many to start a process for each."""
    return StrategyPlayer(board, planner.path, {}), threading.Lock()
