"""The people whom a study is planned for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from plyfit.data import DataSettings
from plyfit.errors import PlyfitError, unknown
from plyfit.likelihood.prior import Prior
from plyfit.measures.play import PlayMeasure, likelihood_in
from plyfit.measures.reference import choose_positions
from plyfit.measures.trees import heuristic_quality
from plyfit.models import Model, Positions, SearchPolicy
from plyfit.models.parameters import PARAMETERS
from plyfit.models.policy import Floats
from plyfit.models.search import TreeSearch
from plyfit.population.model import SPREAD_PRIOR
from plyfit.results.measures import FITTED, PLAY, QUALITY, SEARCH

CROWD = 2000
"""The people from whom a measure's spread and slopes are taken."""


@dataclass(frozen=True, eq=False)
class AssumedPopulation:
    """A normal distribution of points, in the coordinates in which `prior` is standard normal."""

    prior: Prior
    centre: Floats
    root: Floats
    """Takes standard normal rows to people's offsets from the centre."""

    @classmethod
    def expected(cls, prior: Prior) -> Self:
        """The one that the model of a study expects before it has seen any moves."""
        shape, rate = SPREAD_PRIOR
        return cls(prior, np.zeros(len(prior)), shape / rate * np.eye(len(prior)))

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Points with exactly the population's mean and covariance, which spares most noise."""
        normal = rng.standard_normal((count, len(self.prior)))
        return self.centre + count**0.5 * np.linalg.qr(normal - normal.mean(axis=0))[0] @ self.root

    def standardised(self, points: Floats) -> Floats:
        return (points - self.centre) @ np.linalg.inv(self.root)

    def trend(self, measure: str, at: Callable[[Floats], Floats]) -> tuple[float, Floats, float]:
        """Of the measure that `at` gives at points: its SD, `slopes` and `curvature`."""
        points = self.draw(CROWD, np.random.default_rng(0))
        values = np.log(at(points)) if is_logarithmic(measure) else at(points)
        if not np.ptp(values) > 0:
            raise PlyfitError(f"{measure} does not vary among these people")
        offsets, scores = points - self.centre, (values - values.mean()) / values.std()
        slopes = np.linalg.lstsq(offsets, scores)[0]
        # Stein's identity, on what the slopes leave.
        curvature = (scores - offsets @ slopes) @ (self.standardised(points) ** 2).sum(1) / CROWD
        return values.std(), slopes, curvature


def is_logarithmic(measure: str) -> bool:
    """Whether people's values differ by factors, so that effects are in their logarithm."""
    parameter = PARAMETERS.get(measure)
    return measure == "iterations" or (parameter is not None and parameter.scale == "log")


def measuring(measure: str, model: Model, prior: Prior) -> Callable[[Floats], Floats]:
    """What gives a parameter or a measure at points of `prior`."""
    known = [*prior.names.tolist(), *FITTED * isinstance(model.planner, TreeSearch)]
    if measure not in known:
        raise PlyfitError(f"model {model.name}: {unknown('measure', measure, known)}")
    if measure in prior.names:
        return lambda points: prior.named(points)[measure]
    if measure in PLAY:
        if not (play := PlayMeasure.all_of(model).get(measure)):
            raise PlyfitError(f"the solver found no positions for {measure} on {model.board}")
        return lambda points: play.by_network(prior.named(points))
    if measure in SEARCH:
        opening = Positions.from_bitboards(0, 0)
        if not model.policy(model.start).simulate(opening, 20, 0).depth.any():
            raise PlyfitError(f"model {model.name} does not plan, so it has no {measure}")
        likelihood = likelihood_in(opening, model)
        return lambda points: likelihood.tree_sizes(prior.named(points))[:, SEARCH.index(measure)]
    reference = choose_positions("paper", model.board, DataSettings())
    positions, truth = Positions.of(reference), reference["value"].to_numpy()
    positions.check(model.board)

    def quality(values: Floats) -> float:
        policy = model.policy(dict(zip(prior.names, values, strict=True)))
        assert isinstance(policy, SearchPolicy)
        return heuristic_quality(policy, positions, truth)[QUALITY.index(measure)]

    return lambda points: np.apply_along_axis(quality, 1, prior.values(points))
