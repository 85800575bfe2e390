"""The positions in which a move tells most about one measure of a person.

The learnt likelihood gives each simulated person's chance of every move in many positions. The test
is put together one position at a time, so that other traits can hardly pass for the measure.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from plyfit.errors import PlyfitError
from plyfit.games.solving import Solver
from plyfit.likelihood.recipe import is_too_slow
from plyfit.likelihood.simulations import Design, played_positions
from plyfit.measures.play import likelihood_in
from plyfit.models import Model, Positions
from plyfit.models.policy import Floats
from plyfit.power.people import Population, measuring

_PEOPLE, _CANDIDATES, _AT_ONCE = 300, 10_000, 200
_APART = 6
"""Positions differ on this many squares at least, so that none is recognised as a repeat."""
_SOLVER_NODES = 1000


def telling_positions(
    model: Model,
    population: Population,
    measure: str,
    count: int,
    rng: np.random.Generator,
    progress: Callable[[float, float], None],
    effort: float = 1,
) -> pd.DataFrame:
    """`black` and `white` of `count` positions, the most telling first."""
    if is_too_slow(model):
        raise PlyfitError(f"{model.name} plays too slowly for its likelihood to be learnt")
    prior = population.prior
    direction = population.root @ population.trend(measure, measuring(measure, model, prior))[1]
    points, batches = population.draw(_PEOPLE, rng), max(round(effort * _CANDIDATES / _AT_ONCE), 1)
    tried, explained = list[tuple[int, int]](), []
    for done in range(batches):
        progress(done, batches)
        # Games like those that the likelihood learnt from: elsewhere its errors would look telling.
        positions = played_positions(Design(model, prior), _AT_ONCE, rng)
        tried += zip(positions.black.tolist(), positions.white.tolist(), strict=True)
        explained.append(explained_by_moves(positions, model, population, points))
    solver = Solver(model.board, table_mb=4, max_nodes=_SOLVER_NODES)

    def suits(row: int, earlier: Sequence[int]) -> bool:
        (black, white), others = tried[row], (tried[each] for each in earlier)
        if any((black ^ b | white ^ w).bit_count() < _APART for b, w in others):
            return False
        # Where all moves are equal, the model's way of breaking ties would pass for planning.
        results = set(solver.move_results(black, white).values())
        return None in results or len(results) > 1

    chosen = [tried[row] for row in _together(np.concatenate(explained), direction, count, suits)]
    return pd.DataFrame(chosen, columns=["black", "white"], dtype="uint64")


def explained_by_moves(
    positions: Positions, model: Model, population: Population, points: Floats
) -> Floats:
    """For each position, the covariance of these people's standard scores that a move explains."""
    chances = likelihood_in(positions, model).square_probabilities(population.prior.named(points))
    scores = population.standardised(points)
    sums = chances @ scores / np.sqrt(len(points) * chances.sum(axis=2, keepdims=True) + 1e-30)
    return sums.swapaxes(1, 2) @ sums


def _together(
    information: Floats, direction: Floats, count: int, suits: Callable[[int, Sequence[int]], bool]
) -> list[int]:
    """One by one, the positions that take most from what is still unknown along `direction`."""
    chosen: list[int] = []
    is_left = np.ones(len(information), bool)
    while len(chosen) < count:
        if not is_left.any():
            raise PlyfitError(f"only {len(chosen)} distinct positions were found. Raise --effort")
        unknown = np.linalg.solve(np.eye(len(direction)) + information[chosen].sum(0), direction)
        ranked = np.argsort(-(information @ unknown @ unknown), kind="stable")
        for row in ranked[is_left[ranked]].tolist():
            is_left[row] = False
            if suits(row, chosen):
                chosen.append(row)
                break
    return chosen
