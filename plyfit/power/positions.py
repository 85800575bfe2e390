"""The positions in which a move tells most about one measure of a person.

The test is a Bayesian c-optimal design, found by coordinate exchange: each position in turn gives
way to a candidate that leaves less unknown of the measure, whatever a person's other parameters.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from plyfit.data.legality import impossible_positions
from plyfit.errors import PlyfitError
from plyfit.games.board import Board
from plyfit.games.solving import Solver
from plyfit.likelihood.recipe import is_too_slow
from plyfit.likelihood.simulations import SimulationDesign, played_positions
from plyfit.measures.play import likelihood_in
from plyfit.models import Model, Positions
from plyfit.models.policy import Counts, Floats
from plyfit.power.people import AssumedPopulation, is_logarithmic, measuring

Stones = NDArray[np.uint64]
"""Positions × the bitboards of black and white."""

_PEOPLE, _STEP, _ROUNDS = 150, 0.5, 5
_BATCHES, _BATCH, _VARIED = 15, 200, 80
_APART, SOLVER_NODES = 6, 1000


class Criterion:
    """What moves tell of a measure in each of some people, in a normal approximation."""

    def __init__(
        self, model: Model, population: AssumedPopulation, measure: str, people: Floats
    ) -> None:
        self.model, self.population, self.people = model, population, people
        self._axes = np.eye(people.shape[1])[:, None]
        at = measuring(measure, model, population.prior)
        scaled = (lambda points: np.log(at(points))) if is_logarithmic(measure) else at
        self.wanted = self._slopes(scaled, self._axes).T
        if not self.wanted.any():
            raise PlyfitError(f"{measure} does not vary among these people")

    def information(self, stones: Stones) -> Floats:
        """Fisher's, in the population's SDs: positions × people × coordinates × coordinates."""
        scores = self._scores(stones, self._axes).transpose(0, 3, 2, 1)
        return scores @ scores.swapaxes(2, 3)

    def unknown(self, information: Floats, people: Counts | slice = slice(None)) -> Floats:
        """Each person's posterior covariance of the measure with their coordinates."""
        precision = self._axes[:, 0] + information
        return np.linalg.solve(precision, self.wanted[people, :, None])[..., 0].astype(float)

    def gains(self, stones: Stones, information: Floats) -> Floats:
        """What one more move takes from the measure's posterior variance: positions × people."""
        unknown = self.unknown(information)
        sizes = np.linalg.norm(unknown, axis=1) + 1e-30
        return (self._scores(stones, unknown / sizes[:, None]) ** 2).sum(axis=(1, 2)) * sizes**2

    def _scores(self, stones: Stones, directions: Floats) -> Floats:
        likelihood = likelihood_in(Positions.from_bitboards(*stones.T), self.model)
        chances, named = likelihood.square_probabilities, self.population.prior.named
        return self._slopes(lambda points: 2 * np.sqrt(chances(named(points))), directions)

    def _slopes(self, function: Callable[[Floats], Floats], directions: Floats) -> Floats:
        """Central differences. The last two axes are directions × people."""
        steps = _STEP * directions @ self.population.root
        ends = np.reshape([self.people + steps, self.people - steps], (-1, len(self._axes)))
        slopes = np.subtract(*np.split(function(ends), 2, axis=-1)) / (2 * _STEP)
        return slopes.reshape(*slopes.shape[:-1], -1, len(self.people))


def telling_positions(
    model: Model,
    population: AssumedPopulation,
    measure: str,
    count: int,
    rng: np.random.Generator,
    progress: Callable[[float, float], None],
    effort: float = 1,
) -> pd.DataFrame:
    """`black` and `white` of `count` positions, the most telling first."""
    if is_too_slow(model):
        raise PlyfitError(f"{model.name} plays too slowly for its likelihood to be learnt")
    board, prior = model.board, population.prior
    criterion = Criterion(model, population, measure, population.draw(_PEOPLE, rng))
    batches = range(max(round(effort * _BATCHES), 3))
    games = [played_positions(SimulationDesign(model, prior), _BATCH, rng) for _ in batches]
    played = np.concatenate([np.c_[each.black, each.white] for each in games])
    solver = Solver(board, table_mb=4, max_nodes=SOLVER_NODES)

    test, gains = np.zeros((count, 2), np.uint64), np.full(count, np.nan)
    information = np.zeros((count, _PEOPLE, len(prior), len(prior)))
    for visit in range(visits := count * max(round(effort * _ROUNDS), 1)):
        progress(visit, visits)
        place, is_filled = visit % count, ~np.isnan(gains)
        if is_filled[place]:
            tried = np.vstack([test[place], variations(test[place], board, rng)])
        else:
            tried = _some(played, len(played) // 20, suit(played, place, board), rng)
        is_filled[place], information[place] = False, 0
        if not len(tried := tried[are_apart(tried, test[is_filled], board).all(axis=1)]):
            continue
        gain = criterion.gains(tried, information.sum(axis=0)).mean(axis=1)
        for row in np.lexsort((-gain, ~suit(tried, place, board))):
            if matters(tried[row], solver):
                test[place], gains[place] = tried[row], gain[row]
                information[place] = criterion.information(tried[[row]])[0]
                break
    if missing := np.isnan(gains).sum():
        raise PlyfitError(f"only {count - missing} distinct positions were found. Raise --effort")
    return pd.DataFrame(test[np.argsort(-gains)], columns=["black", "white"])


def suit(stones: Stones, place: int, board: Board) -> NDArray[np.bool_]:
    """Of every ten places in a test, one is kept for each quarter of the game."""
    quarters = 4 * np.bitwise_count(stones).sum(axis=1, dtype=int) // board.squares
    return (quarters == place % 10) | (place % 10 >= 4)


def matters(stones: Stones, solver: Solver) -> bool:
    """Where all moves are equal, the model's way of breaking ties would pass for planning."""
    results = set(solver.move_results(*stones.tolist()).values())
    return None in results or len(results) > 1


def are_apart(stones: Stones, others: Stones, board: Board) -> NDArray[np.bool_]:
    """Positions × others: whether no one would take the two for the same, even in a mirror."""
    grid = np.arange(board.squares, dtype=np.uint64).reshape(-1, board.columns)
    mirrors = np.reshape([grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]], (4, -1))
    images = (others[..., None] >> grid.ravel() & 1) @ (1 << mirrors.T)
    differing = np.bitwise_or.reduce(stones[:, None, :, None] ^ images, axis=2)
    return np.bitwise_count(differing).min(axis=2) >= _APART


def variations(stones: Stones, board: Board, rng: np.random.Generator) -> Stones:
    """Possible positions that differ from this one on a square or two."""
    varied = np.tile(stones, (30 * _VARIED, 1))
    for _ in range(2):
        square = 1 << rng.integers(board.squares, size=(len(varied), 1), dtype=np.uint64)
        varied = varied & ~square | square * (rng.integers(3, size=square.shape) == [0, 1])
    varied = np.unique(varied[~impossible_positions(board, *varied.T)], axis=0)
    is_moved = np.bitwise_count(varied).sum(axis=1) == np.bitwise_count(stones).sum()
    return _some(varied, _VARIED, is_moved, rng)


def _some(
    stones: Stones, count: int, is_favoured: NDArray[np.bool_], rng: np.random.Generator
) -> Stones:
    """A sample without replacement, in which some have ten times the weight."""
    return stones[np.argsort(rng.exponential(np.where(is_favoured, 0.1, 1)))[:count]]
