"""Monte Carlo tree search: in C for N-in-a-row, and in Python for every other game."""

import math
import time
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat

from plyfit.engine.uct import MOST_ITERATIONS, Tree
from plyfit.games.board import FOUR_IN_A_ROW, Board
from plyfit.games.game import CHANCE, OVER, Action, Game, View, draw_chance, roll_out
from plyfit.models.model import Model
from plyfit.models.parameters import Parameter
from plyfit.models.policy import Policy
from plyfit.players.player import Choice, Player, board_state
from plyfit.players.sampling import LAPSE_RATE, MoveSampler, SampledPolicy

ITERATIONS = 10_000
EXPLORATION = 0.6


class Uct(Player):
    """Monte Carlo tree search with random rollouts."""

    def __init__(
        self,
        game: Game,
        *,
        iterations: Annotated[int, Field(ge=1, le=MOST_ITERATIONS)] | None = None,
        seconds: PositiveFloat | None = None,
        exploration: NonNegativeFloat = EXPLORATION,
    ) -> None:
        super().__init__(game)
        self.iterations = iterations or (MOST_ITERATIONS if seconds else ITERATIONS)
        self.seconds = seconds or math.inf
        self.exploration = exploration
        self._tree = Tree(game, exploration, self.iterations) if isinstance(game, Board) else None

    def choose(self, view: View, rng: Random) -> Choice:
        deadline = time.monotonic() + self.seconds
        if self._tree is None:
            return self._search_any_game(view, rng, deadline)
        state = board_state(view)
        seed = rng.getrandbits(64)
        square, done = self._tree.search(state.black, state.white, seed, self.iterations, deadline)
        moves = self._tree.moves()
        return Choice(
            square,
            values={move: value for move, _, value in moves},
            visits={move: visits for move, visits, _ in moves},
            nodes=done,
        )

    def _search_any_game(self, view: View, rng: Random, deadline: float) -> Choice:
        nodes: dict[Hashable, _Node] = {}
        for _ in range(self.iterations if len(view.actions()) > 1 else 1):
            self._iterate(nodes, view, rng)
            if time.monotonic() >= deadline:
                break
        root = next(iter(nodes.values()))
        values = {action: root.totals[action] / count for action, count in root.visits.items()}
        best = max(values, key=lambda action: (root.visits[action], values[action]))
        return Choice(best, values, dict(root.visits), nodes=sum(root.visits.values()))

    def _iterate(self, nodes: dict[Hashable, "_Node"], view: View, rng: Random) -> None:
        """A node is what its mover knows, so nobody in the tree acts on another's secrets."""
        state = view.sample(rng)
        path: list[tuple[_Node, int, Action]] = []
        is_new = False
        while not is_new and state.to_move != OVER and len(path) < self.game.move_limit:
            if state.to_move == CHANCE:
                state = state.after(draw_chance(state, rng))
                continue
            # With the depth in the key, a game that repeats itself makes no cycle.
            key = state.view(state.to_move), len(path)
            if key not in nodes:
                actions = state.actions()
                nodes[key] = _Node(untried=rng.sample(actions, len(actions)))
            node = nodes[key]
            is_new = bool(node.untried)
            weight = self.exploration * 2 * self.game.top_score
            action = node.untried.pop() if is_new else node.select(weight)
            path.append((node, state.to_move, action))
            state = state.after(action)
        scores = roll_out(self.game, state, rng)
        for node, seat, action in path:
            node.visits[action] = node.visits.get(action, 0) + 1
            node.totals[action] = node.totals.get(action, 0) + scores[seat]


@dataclass(slots=True)
class _Node:
    untried: list[Action]
    visits: dict[Action, int] = field(default_factory=dict)
    totals: dict[Action, float] = field(default_factory=dict)

    def select(self, exploration: float) -> Action:
        """The action with the highest upper confidence bound."""
        visits, totals = self.visits, self.totals
        reach = exploration * math.sqrt(math.log(sum(visits.values())))
        return max(
            visits, key=lambda each: totals[each] / visits[each] + reach / visits[each] ** 0.5
        )


class UctPlanner:
    """`uct` as a hypothesis about people."""

    def policy(self, board: Board, values: Mapping[str, float]) -> Policy:
        sampler = partial(_sampler, board, values["iterations"])
        return SampledPolicy(board, values["lapse_rate"], sampler, move_work=40, node_work=2)

    def fingerprint(self) -> str:
        return f"uct {EXPLORATION} 6698d355f4e3ea27"  # Stored fits are named by this text.


@contextmanager
def _sampler(board: Board, iterations: float) -> Iterator[MoveSampler]:
    tree = Tree(board, EXPLORATION, math.ceil(iterations))

    def sample(black: int, white: int, key: int) -> tuple[int, int]:
        # Rounding at random makes the likelihood continuous in the budget.
        return tree.search(black, white, key, int(iterations + key % 65536 / 65536))

    yield sample


_BUDGET = Parameter(
    "iterations",
    "Rollouts before each move",
    start=200,
    bounds=(2, 10_000),
    plausible=(30, 1000),
    scale="log",
    domain=(1, MOST_ITERATIONS),
)
_DESCRIPTION = "Monte Carlo tree search with random rollouts and no features"
UCT = Model("uct", _DESCRIPTION, FOUR_IN_A_ROW, (_BUDGET, LAPSE_RATE), UctPlanner())
