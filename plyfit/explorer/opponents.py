"""Opponents: which of them can play a board, and their moves."""

import math
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from plyfit.arena.referee import legal_choice
from plyfit.errors import PlyfitError, unknown
from plyfit.explorer.contents import Contents
from plyfit.explorer.questions import InPosition, ModelChoice, Name, OnBoard, Seed
from plyfit.games.board import Board
from plyfit.games.game import View
from plyfit.players import Choice, Forfeit, Player, make_player
from plyfit.players.lookup import ModelPlayer
from plyfit.players.perfect import Perfect
from plyfit.players.strategy import StrategyPlayer
from plyfit.players.strategy_model import StrategyPlanner
from plyfit.players.uct import Uct
from plyfit.seeds import derive_seed
from plyfit.settings import Settings

MOST_SECONDS = 10
MOST_ITERATIONS = 2_000_000
MOST_SEARCHED = 300_000
MOST_GAMES_IN_PLAY = 4
STAND_IN_ITERATIONS = 100_000


class _PerfectInTime(Perfect):
    """An opening can take minutes to solve. Rather than forfeit, this lets `uct` move."""

    def choose(self, view: View, rng: Random) -> Choice:
        try:
            return super().choose(view, rng)
        except Forfeit:
            return Uct(self.game, iterations=STAND_IN_ITERATIONS).choose(view, rng)


class Opponent(Settings):
    """A request picks from these fields. It never gives a player's text, which could name code."""

    kind: Literal["uct", "model", "perfect", "strategy", "search", "random", "left-to-right"]
    iterations: Annotated[int, Field(ge=1, le=MOST_ITERATIONS)] | None = None
    seconds: Annotated[float, Field(gt=0, le=MOST_SECONDS)] | None = None
    model: ModelChoice = ModelChoice()
    strategy: Name = ""

    def build(self, contents: Contents, board: Board) -> Player:
        match self.kind:
            case "uct":
                return Uct(board, iterations=self.iterations, seconds=self.seconds)
            case "model":
                return ModelPlayer(*self.model.resolve(contents, board))
            case "strategy":
                if self.strategy not in contents.strategies:
                    raise PlyfitError(unknown("strategy", self.strategy, contents.strategies))
                return StrategyPlayer(board, contents.strategies[self.strategy], {}, reads=True)
            case "perfect":
                return _PerfectInTime(board, seconds=self.seconds or MOST_SECONDS)
            case "search":
                width = max(len(board.start().actions()), 2)
                depth = min(board.search_depth, int(math.log(MOST_SEARCHED, width)))
                return make_player(f"search:depth={depth}", board)
        return make_player(self.kind, board)


class OpponentTurn(InPosition):
    opponent: Opponent
    seed: Seed = 0
    """Also names the game, so that a strategy file remembers its earlier moves in it."""


class Opponents:
    """The players of the last few games. One that is thinking is in no other thread's reach."""

    def __init__(self) -> None:
        self._idle: dict[str, Player] = {}
        self._lock = threading.Lock()

    def move(self, contents: Contents, ask: OpponentTurn) -> dict[str, Any]:
        state = ask.board.state(ask.black, ask.white)
        rng = Random(derive_seed(ask.seed, ask.black, ask.white))
        with self._borrow(contents, ask) as player:
            try:
                choice = legal_choice(player, state.view(state.to_move), rng)
            except Forfeit as failure:
                return {"forfeit": str(failure)}
        return {
            "square": choice.action,
            "values": dict(choice.values),
            "visits": dict(choice.visits),
            "nodes": choice.nodes,
            "reads": choice.reads,
            "output": choice.output,
        }

    @contextmanager
    def _borrow(self, contents: Contents, ask: OpponentTurn) -> Iterator[Player]:
        key = ask.model_dump_json(exclude={"black", "white"})
        with self._lock:
            player = self._idle.pop(key, None)
        player = player or ask.opponent.build(contents, ask.board)
        try:
            yield player
        finally:
            with self._lock:
                surplus = [self._idle.pop(key)] if key in self._idle else []
                self._idle[key] = player
                surplus += [self._idle.pop(old) for old in list(self._idle)[:-MOST_GAMES_IN_PLAY]]
            for each in surplus:
                each.close()

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.popitem()[1].close()


def find_unfit(contents: Contents, ask: OnBoard) -> dict[str, dict[str, str]]:
    """The strategy files and the models that cannot play the board, each with the reason."""

    def try_file(path: Path) -> str | None:
        return _first_move_fault(path, ask.board, path.stat().st_mtime if path.exists() else 0)

    with ThreadPoolExecutor() as pool:
        faults = zip(
            contents.strategies, pool.map(try_file, contents.strategies.values()), strict=True
        )
        strategies = {name: fault for name, fault in faults if fault}
    models = {}
    for name in contents.model_names:
        try:
            model, _ = ModelChoice(name=name).resolve(contents, ask.board)
        except PlyfitError as error:
            models[name] = str(error)
        else:
            if isinstance(model.planner, StrategyPlanner) and name in strategies:
                models[name] = strategies[name]
    return {"strategies": strategies, "models": models}


@lru_cache(maxsize=256)
def _first_move_fault(path: Path, board: Board, modified: float) -> str | None:
    """Only running a file shows what it can play. It is run again once it has been `modified`."""
    try:
        with StrategyPlayer(board, path, {}) as player:
            player.play(board.start(), seed=0)
    except PlyfitError as failure:
        return f"{path.name} {failure}"
    return None
