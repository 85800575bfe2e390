"""What a network learns from: the engine's moves, in positions from games of varied players."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyfit.likelihood.prior import Prior
from plyfit.models.habit import HABIT_RATE
from plyfit.models.model import Model
from plyfit.models.parameters import PARAMETERS
from plyfit.models.policy import Floats, Policy
from plyfit.models.positions import HABITS, LAST_MOVE, OWN_LAST_MOVE, Positions
from plyfit.models.search import TreeSearch
from plyfit.models.times import TIME_PRIOR
from plyfit.seeds import derive_seed

POSITIONS, POINTS = 256, 128
"""A block's size. Each position is played once at each point."""

_GAMES_A_PAIR = 8
_LAPSES = (0.0, 0.0, 0.02, 0.05, 0.2)
"""Of the players whose games give the positions."""
_WIDER = 1.2
"""The SD of the points, in SDs of the prior: people run to the edge of what was learnt."""
_ANYWHERE = {0.0: 0.76, 0.2: 0.2, 1.0: 0.04}
"""A parameter's chance to lie anywhere in the region, and the share of points with that chance."""
_LESIONED = 0.12


@dataclass(frozen=True, eq=False)
class SimulationDesign:
    """Where a model is simulated. The bounds of `prior` are the region that gets learnt."""

    model: Model
    prior: Prior
    lesions: Sequence[Mapping[str, float]] = ()

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Rows of values: most from around the prior, and the rest from all over the region."""
        prior = self.prior
        values = prior.values(_WIDER * rng.standard_normal((count, len(prior))))
        chance = rng.choice(list(_ANYWHERE), (count, 1), p=list(_ANYWHERE.values()))
        anywhere = prior.unscaled(rng.uniform(prior.lowest, prior.highest, values.shape))
        values = np.where(rng.random(values.shape) < chance, anywhere, values)
        for row in np.flatnonzero(rng.random(count) < _LESIONED * bool(self.lesions)):
            for name, value in self.lesions[int(rng.integers(len(self.lesions)))].items():
                values[row, prior.names == name] = value
        return values

    def policy(self, values: Floats, lapse_rate: float = 0.0) -> Policy:
        """By default without lapses, which a likelihood mixes in exactly."""
        named = dict(zip(self.prior.names.tolist(), values.tolist(), strict=True))
        lapses = {"lapse_rate": lapse_rate} if "lapse_rate" in self.model.names else {}
        return self.model.policy(named | lapses)


def search_alone(model: Model, free: Iterable[str]) -> Model:
    """The model without formulas, habits or times, with these parameters free even if fixed."""
    if isinstance(model.planner, TreeSearch):
        model = model.with_effects(()).without(HABIT_RATE, *TIME_PRIOR)
    return model.adding(*(PARAMETERS[n] for n in (*free, "lapse_rate") if n in model.fixed))


class Block(NamedTuple):
    """Positions, each played once at each of some points."""

    black: NDArray[np.uint64]
    white: NDArray[np.uint64]
    last_moves: NDArray[np.int8]
    """The opponent's last square and the mover's, or -1: positions × 2."""
    values: Floats
    squares: NDArray[np.uint8]
    """Positions × points, as is `iterations`."""
    iterations: NDArray[np.float32]
    trees: Floats
    """Each point's mean depth, branching and iterations."""

    @property
    def positions(self) -> Positions:
        return _positions(self.black, self.white, self.last_moves)


def simulate_block(design: SimulationDesign, seed: int) -> Block:
    rng = np.random.default_rng(seed)
    black, white, last_moves = _played(design, POSITIONS, rng)
    positions, values = _positions(black, white, last_moves), design.draw(POINTS, rng)
    found = [
        design.policy(point).simulate(positions, 1, derive_seed(seed, number))
        for number, point in enumerate(values)
    ]
    return Block(
        black,
        white,
        last_moves,
        values,
        np.array([each.counts.argmax(axis=1) for each in found], np.uint8).T,
        np.array([each.iterations for each in found], np.float32).T,
        np.mean([(each.depth, each.branching, each.iterations) for each in found], axis=2),
    )


def played_positions(design: SimulationDesign, count: int, rng: np.random.Generator) -> Positions:
    """Some positions from games between players of the design."""
    return _positions(*_played(design, count, rng))


def _positions(black: Any, white: Any, last_moves: Any) -> Positions:
    predictors = dict(zip((LAST_MOVE, OWN_LAST_MOVE), last_moves.T.astype(float), strict=True))
    predictors |= dict.fromkeys(HABITS, np.full(len(black), -1.0))
    return replace(Positions.from_bitboards(black, white), predictors=predictors)


def _played(design: SimulationDesign, count: int, rng: np.random.Generator) -> list[Any]:
    games: list[tuple[Any, ...]] = []
    while sum(len(black) for black, *_ in games) < 4 * count:
        players = [design.policy(each, rng.choice(_LAPSES)) for each in design.draw(2, rng)]
        games.append(_play(players, int(rng.integers(2**63))))
    columns = [np.concatenate(each) for each in zip(*games, strict=True)]
    # Openings repeat, and games between unequal players are short.
    weights = 2.0 + np.bitwise_count(columns[0] | columns[1])
    kept = rng.choice(len(weights), count, replace=False, p=weights / weights.sum())
    return [each[kept] for each in columns]


def _play(players: Sequence[Policy], seed: int) -> tuple[Any, ...]:
    """Every position of some games between two players."""
    board = players[0].board
    lines, seen = np.array(board.lines, np.uint64), []
    stones, last = np.zeros((2, _GAMES_A_PAIR), np.uint64), np.full((_GAMES_A_PAIR, 2), -1, np.int8)
    for ply in range(board.squares):
        seen.append((*stones.copy(), last))
        counts = players[ply % 2].simulate(_positions(stones[0], stones[1], last), 1, seed).counts
        squares = counts.argmax(axis=1)
        stones[ply % 2] |= np.uint64(1) << squares.astype(np.uint64)
        goes_on = (stones[ply % 2, :, None] & lines != lines).all(axis=1)
        stones, last = stones[:, goes_on], np.column_stack([squares, last[:, 0]])[goes_on]
        if not goes_on.any():
            break
    black, white, last_moves = map(np.concatenate, zip(*seen, strict=True))
    return black, white, last_moves.astype(np.int8)
