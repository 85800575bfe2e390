"""How much people differ in a measure, and how much their moves tell of their parameters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from plyfit.fitting import FitSettings
from plyfit.measures.play import likelihood_in
from plyfit.measures.reference import simulated_positions
from plyfit.models import Positions, get_model
from plyfit.models.policy import Floats
from plyfit.power.people import AssumedPopulation, measuring

MOVES_A_GAME = 8.0
PEOPLE = 100
"""Whose information stands for that of a whole population."""
_GAMES = 40
_STEP = 0.05


@dataclass(frozen=True, eq=False)
class Precision:
    """A linear, Gaussian stand-in for some people and their likelihoods."""

    measure: str
    sd: float
    """Of people's true values, in the measure's units or in its logarithm's."""
    slopes: Floats
    """Of the measure, in SDs, along each coordinate."""
    curvature: float
    """The slope of its mean, in SDs, along the logarithm of people's spread."""
    population: AssumedPopulation
    information: Floats
    """For each of some people, the Fisher information of one move about their point."""
    source: str
    moves_a_game: float = MOVES_A_GAME
    sd_interval: tuple[float, float] | None = None

    @property
    def cause(self) -> tuple[str, Floats]:
        """The parameter that moves the measure most, and the shift in it that adds one SD."""
        prior = self.population.prior
        axes = np.linalg.inv(prior.mixing)
        place = abs(axes @ self.slopes).argmax()
        return str(prior.names[place]), axes[place] / (axes[place] @ self.slopes)

    def with_sd(self, sd: float) -> Self:
        """If people lay closer together, or further apart."""
        population = replace(self.population, root=self.population.root * sd / self.sd)
        return replace(self, sd=sd, slopes=self.slopes * self.sd / sd, population=population)

    def about_the_mean(self, moves: float, spreads: Floats) -> Floats:
        """A person's information about the population's mean, at these multiples of its spread."""
        sizes, directions = self._eigen
        weights = moves * sizes / (1 + moves * np.outer(spreads**2, sizes))
        return np.tensordot(weights, directions, 1) / len(self.information)

    def noise(self, moves: float) -> float:
        """The variance of a person's error over that of people's true values."""
        shared = self.population.root.T @ self.population.root @ self.slopes
        explained = shared @ self.about_the_mean(moves, np.ones(1))[0] @ shared
        return float(1 / max(explained, 1e-12) - 1)

    @cached_property
    def _eigen(self) -> tuple[Floats, Floats]:
        """Everyone's information as a sum of parts that the population's spread does not mix."""
        root = self.population.root
        sizes, vectors = np.linalg.eigh(root @ self.information @ root.T)
        rows = np.linalg.solve(root, vectors).swapaxes(1, 2).reshape(-1, len(root))
        return sizes.ravel().clip(0), rows[:, :, None] * rows[:, None]


def simulated_precision(measure: str, population: AssumedPopulation | None = None) -> Precision:
    """Of players of the model `main` on 9x4, in the positions of simulated games."""
    model = get_model("main")
    population = population or AssumedPopulation.expected(FitSettings().space(model).prior)
    prior = population.prior
    trend = population.trend(measure, measuring(measure, model, prior))
    likelihood = likelihood_in(Positions.of(simulated_positions(model.board, _GAMES)), model)

    def roots(points: Floats) -> Floats:
        return 2 * np.sqrt(likelihood.square_probabilities(prior.named(points))).T

    points = population.draw(PEOPLE, np.random.default_rng(0))
    information = np.array([squared_slopes(roots, each) for each in points]) / len(likelihood)
    source = "simulated players around the centre of plyfit's default prior"
    return Precision(measure, *trend, population, information, source)


def squared_slopes(function: Callable[[Floats], Floats], point: Floats) -> Floats:
    """J'J for the function's Jacobian J at the point.

    That is the Fisher information if the function gives twice the roots of all possible moves'
    probabilities, and an estimate of it if it gives the log-probabilities of those played.
    """
    values = function(point + _STEP * np.eye(len(point) + 1, len(point)))
    slopes = (values[:-1] - values[-1]).reshape(len(point), -1) / _STEP
    return slopes @ slopes.T
