"""The draws of the model, and the people and the studies that each of them stands for."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from plyfit.fitting.posterior import Posterior
from plyfit.models.policy import Floats
from plyfit.population.model import (
    Assumptions,
    Units,
    non_planner_odds,
    points_of,
    search_axes,
    without_planning,
)
from plyfit.seeds import derive_seed

SOME_DRAWS = 500
"""What is costly to work out, and is no finding of its own, takes only about so many draws."""
POINTS = "(points)"
"""Among the names of quantities, it asks for the points themselves."""
_SIMULATED, _COPIES = 2400, (16, 48)
"""A draw's study is simulated so often that it has about so many units, within these limits."""


@dataclass(frozen=True, eq=False)
class Population:
    """A sample from the posterior of the model."""

    table: pd.DataFrame
    """The rows of the participants table that were pooled."""
    units: Units
    draws: dict[str, Floats]
    """For each of the model's variables, chains × draws × its own shape."""
    assumed: Assumptions
    typical: Posterior
    """Its prior and its measures are everyone's."""
    seed: int

    @property
    def chains(self) -> int:
        return len(self.draws["centre"])

    @cached_property
    def search(self) -> Floats:
        return search_axes(self.typical.prior.names.tolist())

    @property
    def copies(self) -> int:
        return 2 * int(np.clip(_SIMULATED / len(self.table), *_COPIES) / 2)

    def places(self, most: int | None = None) -> list[tuple[int, int]]:
        """The chain and the number of every draw, or of `most` that are evenly spread."""
        length = self.draws["centre"].shape[1]
        every = max(length * self.chains // most, 1) if most else 1
        return [(chain, n) for chain in range(self.chains) for n in range(0, length, every)]

    def draw(self, place: tuple[int, int]) -> dict[str, Any]:
        return {name: each[place] for name, each in self.draws.items()}

    def own_points(self, most: int | None = None) -> tuple[Floats, Floats]:
        """Where the study's own units lie if they plan, and if not: draws × units × coordinates."""
        draws, given = (
            map(self.draw, self.places(most)),
            (self.units, self.search, self.assumed.floor),
        )
        pairs = [(points_of(each, *given, np), each["short"]) for each in draws]
        points, short = map(np.array, zip(*pairs, strict=True))
        return points.swapaxes(1, 2), without_planning(points, short, self.search).swapaxes(1, 2)

    def studies(
        self,
        names: Collection[str],
        most: int | None = None,
        units: Units | None = None,
        copies: int | None = None,
    ) -> Iterator[dict[str, Floats]]:
        """For each draw, the true values of new people with the same predictors: copies × units.

        Half of the copies mirror the others, which takes out most of the noise of simulating.
        """
        units, half = units or self.units, (copies or self.copies) // 2
        for place in self.places(most):
            draw, rng = self.draw(place), self.generator("people", *place)
            for level, (*before, count) in units.offset_shapes("session" in draw).items():
                shape = half, *before, self.search.shape[1], count
                offsets = rng.standard_t(2 + draw["tails"], shape)
                draw[level] = np.concatenate([offsets, -offsets])
            points = points_of(draw, units, self.search, self.assumed.floor, np)
            if len(self.search):
                # Evenly spaced chances give each unit nearly its share of copies that do not plan.
                turns = rng.permuted(np.tile(np.arange(2 * half), (len(units.person), 1)), axis=1).T
                chances = (turns + rng.random(turns.shape)) / (2 * half)
                does_not = np.log(chances / (1 - chances)) < non_planner_odds(draw, units)
                short = rng.standard_normal((2 * half, len(self.search), len(units.person)))
                points = np.where(
                    does_not[:, None], without_planning(points, short, self.search), points
                )
            yield self.values(points.swapaxes(1, 2), names)

    def values(self, points: Floats, names: Collection[str]) -> dict[str, Floats]:
        """Parameters and measures at points, which have their coordinates on the last axis."""
        found = self.typical.quantities(
            [name for name in names if name != POINTS], points.reshape(-1, points.shape[-1])
        )
        found = {name: each.reshape(points.shape[:-1]) for name, each in found.items()}
        return found | ({POINTS: points} if POINTS in names else {})

    def generator(self, *labels: str | int) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self.seed, "population", *labels))


def quantities_of(posteriors: Collection[Posterior]) -> list[str]:
    """The parameters and measures that all of these posteriors have."""
    names = [[*each.prior.names.tolist(), *each.measures] for each in posteriors]
    return [name for name in next(iter(names), []) if all(name in own for own in names)]
