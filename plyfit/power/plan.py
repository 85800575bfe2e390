"""The power of a pooled effect, for numbers of people and games.

With normal people and normal likelihoods, the model of the study has a posterior in closed form at
each spread of the population. It learns that spread from the residuals. So for given residuals its
p value depends on the estimate alone, and power is a sum over the residuals' quantiles.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.linalg import norm
from scipy.special import chdtri, ndtr, softmax

from plyfit.models.policy import Floats
from plyfit.population.model import EFFECT_SD, SPREAD_EFFECT_SD, SPREAD_PRIOR
from plyfit.power.precision import Precision

StudyDesign = Literal["between", "within", "slope"]

FEWEST_PEOPLE, MOST_PEOPLE = 6, 10_000
_QUANTILES = (np.arange(40) + 0.5) / 40
_SPREADS = np.linspace(0, 5, 401)[1:]  # what the test considers, in SDs of the population
_MORE = 1.25  # a budget this much larger tells which is the better buy


@dataclass(frozen=True)
class Plan:
    """A question, and what is assumed of its answer."""

    design: StudyDesign
    effect: float
    """A difference in SDs of people's true values; for a slope, the correlation with them."""
    precision: Precision
    correlation: float = 0.7
    """Of a person's true values in two conditions."""
    alpha: float = 0.05
    overhead: float = 5
    """What recruiting and instructing a person costs, in games."""

    @property
    def conditions(self) -> int:
        return 2 if self.design == "within" else 1

    def noise(self, games: float) -> float:
        """The variance of a person's error over that of people's true values."""
        return self.precision.noise(games * self.precision.moves_a_game)

    def cost(self, people: float, games: float) -> float:
        return people * (self.overhead + self.conditions * games)

    def power(self, people: float, games: float) -> float:
        """The chance that p is below `alpha`, with the right sign. `people` counts both groups."""
        # The predictor's sum of squares, in the units that the effect is given in.
        squares, df, unexplained = {
            "between": (people / 4, people - 2, 1),
            "within": (people / 2, people - 1, 1 - self.correlation),
            "slope": (people - 1, people - 2, 1 - self.effect**2),
        }[self.design]
        assumed, actual = self._errors(squares, games, np.append(_SPREADS, unexplained**0.5))
        beliefs = self._beliefs(df, unexplained, self.noise(games))
        low, high = np.zeros(len(_QUANTILES)), np.full(len(_QUANTILES), 8 * assumed.max())
        for _ in range(24):  # bisect for the least estimate that is significant
            middle = (low + high) / 2
            p = 2 * (beliefs * ndtr(-middle[:, None] / assumed[:-1])).sum(axis=1)
            low, high = np.where(p < self.alpha, (low, middle), (middle, high))
        return float(ndtr((abs(self.effect) - high) / actual[-1]).mean())

    def _errors(self, squares: float, games: float, spreads: Floats) -> Floats:
        """At each spread, the effect's posterior SD, and its estimate's SD over studies.

        The prior pulls the estimate towards 0, which is as if both were larger.
        """
        known, slopes, root = self.precision, self.precision.slopes, self.precision.population.root
        span = 2 if self.design == "slope" else 1  # the priors are of effects over two SDs
        each = known.about_the_mean(games * known.moves_a_game, spreads)
        prior = np.eye(len(slopes)) * (span / EFFECT_SD) ** 2
        shared = np.linalg.solve(squares * each + prior, slopes)
        weights = squares * np.einsum("sij,sj->si", each, shared)
        variances = np.array([shared @ slopes, (shared * weights).sum(axis=1)])
        if self.design != "within":
            # The model lets people's spread vary too, which moves the mean of a curved measure.
            told = 2 * squares * spreads**4 * ((root @ each @ root.T) ** 2).sum(axis=(1, 2))
            left = 1 / (told + (span / SPREAD_EFFECT_SD) ** 2)
            variances += known.curvature**2 * np.array([left, told * left**2])
        return np.sqrt(variances) / (abs(weights @ known.cause[1]) + 1e-12)

    def _beliefs(self, df: float, unexplained: float, noise: float) -> Floats:
        """For each quantile of the residuals, the posterior over _SPREADS."""
        (shape, rate), slopes = SPREAD_PRIOR, self.precision.slopes
        sds = _SPREADS * norm(self.precision.population.root @ slopes) / norm(slopes)
        residuals = (unexplained + noise) * chdtri(df, _QUANTILES)[:, None]
        misfit = df * np.log(_SPREADS**2 + noise) + residuals / (_SPREADS**2 + noise)
        return softmax((shape - 1) * np.log(sds) - rate * sds - misfit / 2, axis=1)

    def better_buy(self, people: int, games: int) -> str:
        """Whether `people` or `games` gain more power from a somewhat larger budget."""
        more_games = (_MORE * self.cost(1, games) - self.overhead) / self.conditions
        by_people, by_games = self.power(_MORE * people, games), self.power(people, more_games)
        if abs(by_people - by_games) < 1e-3:
            return "either"
        return "people" if by_people > by_games else "games"

    def people_needed(self, games: int, power: float) -> int | None:
        """The fewest who give this power, in equal groups. None if even MOST_PEOPLE don't."""
        counts = range(FEWEST_PEOPLE, MOST_PEOPLE + 1, 2 if self.design == "between" else 1)
        place = bisect_left(counts, power, key=lambda people: self.power(people, games))
        return counts[place] if place < len(counts) else None

    def if_spread_were(self, sd: float, same_difference: bool) -> "Plan":
        effect = self.effect * (self.precision.sd / sd if same_difference else 1)
        return replace(self, effect=effect, precision=self.precision.with_sd(sd))

    def grid(self, people: Sequence[int], games: Sequence[int]) -> pd.DataFrame:
        """A row for each pair. `reliability` is the share of variance that is not error."""
        return pd.DataFrame(
            {
                "people": count,
                "games": each,
                "moves": round(each * self.precision.moves_a_game),
                "reliability": 1 / (1 + self.noise(each)),
                "power": self.power(count, each),
                "cost": self.cost(count, each),
                "better_buy": self.better_buy(count, each),
            }
            for count in sorted(set(people))
            for each in sorted(set(games))
        )

    def needs(self, games: Sequence[int], power: float) -> pd.DataFrame:
        """The `people` who give this power, and their `cost`, for those `games` where any do."""
        found = ((each, self.people_needed(each, power)) for each in sorted(set(games)))
        rows = [(each, people, self.cost(people, each)) for each, people in found if people]
        return pd.DataFrame(rows, columns=["games", "people", "cost"])
