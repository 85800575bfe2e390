"""Any player as a policy: inverse binomial sampling needs nothing but sampled moves."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from random import Random
from struct import Struct

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyfit.games.board import Board, squares_of
from plyfit.models.parameters import Parameter
from plyfit.models.policy import Counts, Hits, Policy, Simulation
from plyfit.models.positions import Positions
from plyfit.players.player import Player

MoveSampler = Callable[[int, int, int], tuple[int, int]]
"""(black, white, a random 64-bit key) -> (the square played, the nodes searched)."""

LAPSE_RATE = Parameter(
    "lapse_rate",
    "Probability of a uniformly random move",
    start=0.05,
    bounds=(0.01, 0.99),
    plausible=(0.02, 0.4),
    scale="logit",
    domain=(0, 1),
)

_WHAT_FOR = Struct("<5Q")
_KEYS = Struct("<3Q")


class _Draws:
    """The samples of one position."""

    def __init__(self, policy: Policy, sampler: MoveSampler, seed: int, *position: int) -> None:
        self.sampler, self.lapse_rate = sampler, policy.lapse_rate
        self.black, self.white, occurrence = position
        self.label = (seed % 2**64, self.black, self.white, occurrence)
        self.legal = list(squares_of(policy.board.legal_moves(self.black | self.white)))

    def draw(self, number: int, *, lapses: bool = True) -> tuple[int, int]:
        digest = blake2b(_WHAT_FOR.pack(*self.label, number), digest_size=_KEYS.size).digest()
        lapse, pick, key = _KEYS.unpack(digest)
        if lapses and lapse < self.lapse_rate * 2**64:
            return self.legal[pick % len(self.legal)], 0
        return self.sampler(self.black, self.white, key)


@dataclass(eq=False)
class SampledPolicy(Policy):
    """A policy that asks a player for one move at a time, on one thread."""

    board: Board
    lapse_rate: float
    open_sampler: Callable[[], AbstractContextManager[MoveSampler]]
    move_work: int = 1000
    """What a move costs, in nodes of the engine's search. Fitting draws less of slow players."""
    node_work: int = 100

    def _each(self, positions: Positions, seed: int) -> Iterator[tuple[int, _Draws]]:
        positions.check(self.board)
        columns = positions.black.tolist(), positions.white.tolist(), positions.occurrence.tolist()
        with self.open_sampler() as sampler:
            for row, position in enumerate(zip(*columns, strict=True)):
                yield row, _Draws(self, sampler, int(seed), *position)

    def simulate(
        self, positions: Positions, samples: int, seed: int, *, threads: int = 1
    ) -> Simulation:
        counts = np.zeros((len(positions), self.board.squares), np.int64)
        nodes = np.zeros(len(positions))
        for row, draws in self._each(positions, seed):
            for number in range(samples):
                square, searched = draws.draw(number)
                counts[row, square] += 1
                nodes[row] += searched
        depth, depth_sd, branching, unknown = np.full((4, len(positions)), np.nan)
        iterations = nodes / samples if nodes.any() else unknown
        return Simulation(counts, depth, depth_sd, iterations, branching)

    def count_hits(
        self, positions: Positions, squares: ArrayLike, samples: ArrayLike, seed: int
    ) -> Hits:
        moves = self.legal_squares(positions, squares)
        wanted = np.broadcast_to(samples, len(positions))
        hits, work = np.zeros((2, len(positions)), np.int64)
        for row, draws in self._each(positions, seed):
            drawn = [draws.draw(number, lapses=False) for number in range(wanted[row])]
            hits[row] = [square for square, _ in drawn].count(int(moves[row]))
            work[row] = sum(self.move_work + self.node_work * nodes for _, nodes in drawn)
        return Hits(hits, work)

    def advance_ibs(
        self,
        positions: Positions,
        squares: Counts,
        state: NDArray[np.void],
        seed: int,
        *,
        until_draws: Counts,
        cap: int,
        threads: int,
    ) -> None:
        for row, draws in self._each(positions, seed):
            nll, variance, repeats_left, misses, drawn, capped, work = state[row].item()
            move, limit = int(squares[row]), int(until_draws[row])
            while repeats_left and drawn < limit:
                square, nodes = draws.draw(drawn)
                drawn, work = drawn + 1, work + self.move_work + self.node_work * nodes
                if square != move:
                    misses += 1
                    nll, variance = nll + 1 / misses, variance + 1 / misses**2
                if square == move or misses >= cap:
                    repeats_left, misses, capped = repeats_left - 1, 0, capped + (square != move)
            state[row] = nll, variance, repeats_left, misses, drawn, capped, work


@dataclass(frozen=True)
class PlayerPlanner:
    """Makes a Model's planner of any Player, called as `player(board, **values)`.

    The model's `lapse_rate`, if it has one, is handled here and not passed on.
    """

    player: Callable[..., Player]
    version: str
    """Change this when the player changes, so that its fits are made again."""

    def policy(self, board: Board, values: Mapping[str, float]) -> Policy:
        options = dict(values)
        lapse_rate = options.pop("lapse_rate", 0)
        return SampledPolicy(board, lapse_rate, partial(self._sampler, board, options))

    def fingerprint(self) -> str:
        return self.version

    @contextmanager
    def _sampler(self, board: Board, options: Mapping[str, float]) -> Iterator[MoveSampler]:
        def sample(black: int, white: int, key: int) -> tuple[int, int]:
            state = board.state(black, white)
            player.new_game()
            choice = player.choose(state.view(state.to_move), Random(key))
            return choice.action, choice.nodes

        with self.player(board, **options) as player:
            yield sample
