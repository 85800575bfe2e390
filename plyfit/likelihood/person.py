"""One person's learnt likelihood: from parameter values to each move's log-probability.

The network's terms for the person's positions are worked out once. Any number of values then cost
one matrix product. Lapses, habits, formulas and the parameters of times enter exactly.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from plyfit.engine.search import TIME_BINS
from plyfit.likelihood import network
from plyfit.likelihood.prior import Prior
from plyfit.models.formulas import Link, shifted
from plyfit.models.habit import HABIT_RATE
from plyfit.models.parameters import Range
from plyfit.models.policy import Counts, Floats
from plyfit.models.times import TIME_PRIOR, mean_budget, time_numbers
from plyfit.results.posteriors import nested, part_of

_CELLS = 200_000
"""The logits that are worked out at once, so that they stay in the processor's cache."""
_MOVES_AT_ONCE, _TIMES_AT_ONCE = 100, 24
_BY_MOVE = ("rivals", "choices", "predictors", "played", "time_bounds", "habits", "repeated")


class Variation(NamedTuple):
    """How a parameter varies. Each coefficient has its column of the predictors."""

    parameter: str
    link: Link
    limits: Range
    coefficients: dict[str, int]


@dataclass(frozen=True, eq=False)
class MoveLikelihood:
    """What `plyfit.fitting.move_likelihood` gives. Its arrays have a row for each move."""

    weights: Mapping[str, NDArray[np.float32]]
    """Of the half of the network that sees parameters."""
    region: Prior
    fixed: Mapping[str, float]
    formulas: tuple[Variation, ...]
    rivals: NDArray[np.float16]
    """Each legal square's terms less those of the square that was played. Illegal ones follow."""
    choices: Counts
    predictors: Floats
    played: NDArray[np.float32]
    """The terms of the square that was played, from which the length of its search follows."""
    time_bounds: Floats
    """The logarithms of the seconds between which its time lay: infinite, if it has none."""
    habits: NDArray[np.float32]
    """`habit_shares`, in the order of `rivals`. It has no columns if the model has no habits."""
    repeated: NDArray[np.float32]
    """The share of the square that was played."""

    def __len__(self) -> int:
        return len(self.choices)

    def __getitem__(self, rows: NDArray[np.bool_] | NDArray[np.integer]) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in _BY_MOVE})

    def without_times(self) -> Self:
        return replace(self, time_bounds=np.full((len(self), 2), [-np.inf, np.inf]))

    def log_probabilities(self, values: Mapping[str, Any], xp: Any = np) -> Any:
        """Points × moves, for an array of points for each parameter that is not fixed.

        With `xp=jax.numpy`, JAX can differentiate it.
        """
        values = {name: xp.reshape(each, -1) for name, each in {**self.fixed, **values}.items()}
        parts = []
        for rows in self._alike:
            varied = self._varied(values, self.predictors[rows[0]], xp)
            points = self.region.standardised(varied, xp).astype(np.float32)
            terms = network.point_terms(self.weights, points, xp)
            searched = self._searched(rows, terms[0], xp)
            bins = np.ones((len(rows), 1), int)
            if np.isfinite(bounds := self.time_bounds[rows]).any():
                searched = searched * self._timed(rows, terms[1:], values, varied, xp)
                bins[np.isfinite(bounds).any(axis=1)] = TIME_BINS
            if self.habits.size:
                habits, rate = self.habits[rows].sum(axis=1, keepdims=True), varied[HABIT_RATE]
                searched = (1 - rate * habits) * searched + rate * self.repeated[rows, None] / bins
            lapsed = 1 / self.choices[rows, None] / bins
            lapse_rate = varied.get("lapse_rate", 0)
            parts.append(xp.log(lapse_rate * lapsed + (1 - lapse_rate) * searched + 1e-30))
        return xp.concatenate(parts)[np.argsort(np.concatenate(self._alike))].T

    def sample(self, values: Mapping[str, Any], rng: np.random.Generator) -> Counts:
        """Points × moves: which of its position's legal squares the model plays, counted from 0."""
        chosen = []
        for rows in np.array_split(np.arange(len(self)), len(self) // _MOVES_AT_ONCE + 1):
            up_to = self[rows].square_probabilities(values).cumsum(axis=1)
            totals = up_to[:, -1:]
            chosen.append((up_to < totals * rng.random(totals.shape)).sum(axis=1))
        return np.concatenate(chosen).T

    def square_probabilities(self, values: Mapping[str, Any]) -> NDArray[np.float32]:
        """What might have been played, whatever its time: moves × legal squares first × points."""
        from scipy.special import softmax

        values = {name: np.reshape(each, -1) for name, each in {**self.fixed, **values}.items()}
        squares, parts = self.rivals.shape[1], []
        for rows in self._alike:
            varied = self._varied(values, self.predictors[rows[0]], np)
            points = self.region.standardised(varied).astype(np.float32)
            terms = network.point_terms(self.weights, points)[0]
            logits = self.rivals[rows].astype(np.float32) @ terms.T
            choices, rate = self.choices[rows, None, None], np.float32(varied.get("lapse_rate", 0))
            is_legal = np.arange(squares)[:, None] < choices
            searched = softmax(np.where(is_legal, logits, -np.inf), axis=1)
            if self.habits.size:
                habits = self.habits[rows, :, None] * np.float32(varied[HABIT_RATE])
                searched = habits + (1 - habits.sum(axis=1, keepdims=True)) * searched
            parts.append(rate * np.float32(is_legal / choices) + (1 - rate) * searched)
        return np.concatenate(parts)[np.argsort(np.concatenate(self._alike))]

    def gradient(self, values: Mapping[str, float]) -> dict[str, Floats]:
        """The derivative of each move's log-probability by each of `values`."""
        import jax

        slopes = jax.jacfwd(lambda at: self.log_probabilities(at, jax.numpy)[0])
        found = jax.jit(slopes)({name: float(value) for name, value in values.items()})
        return {name: np.array(found[name], float) for name in values}

    def tree_sizes(self, values: Mapping[str, Any]) -> Floats:
        """Mean depth, branching and iterations on the network's own positions: points × 3."""
        values = {**self.fixed, **values}
        points = self.region.standardised(values).astype(np.float32)
        sizes = np.exp(network.log_tree_sizes(self.weights, points), dtype=float)
        return sizes * (1 - np.reshape(values.get("lapse_rate", 0), (-1, 1)))

    @cached_property
    def _alike(self) -> list[NDArray[np.intp]]:
        """The moves that share their search's values, from the most choices to the fewest."""
        searched = (each for each in self.formulas if each.parameter not in TIME_PRIOR)
        places = sorted(place for each in searched for place in each.coefficients.values())
        order = np.argsort(-self.choices, kind="stable")
        kinds = np.unique(self.predictors[order][:, places], axis=0, return_inverse=True)[1].ravel()
        return [order[kinds == kind] for kind in range(kinds.max() + 1)]

    def _varied(
        self, values: Mapping[str, Any], predictors: Any, xp: Any, of_times: bool = False
    ) -> dict[str, Any]:
        """The values after the formulas of times, or else after all others."""
        varied = dict(values)
        for parameter, link, limits, coefficients in self.formulas:
            if (parameter in TIME_PRIOR) == of_times:
                shift = sum(values[name] * predictors[at] for name, at in coefficients.items())
                varied[parameter] = shifted(values[parameter], shift, link, limits, xp)
        return varied

    def _searched(self, rows: NDArray[np.intp], terms: Any, xp: Any) -> Any:
        """The chance that a search plays each move: moves × points."""
        size, parts = max(_CELLS // (self.rivals.shape[1] * len(terms)), 1), []
        for first in range(0, len(rows), size):
            some = rows[first : first + size]
            choices = self.choices[some]
            rivals = self.rivals[some, : choices[0]].astype(np.float32)
            logits = rivals.reshape(-1, rivals.shape[2]) @ terms.T
            odds = xp.exp(logits.clip(-60, 60)).reshape(len(some), choices[0], -1)
            is_legal = (np.arange(choices[0]) < choices[:, None, None]).astype(np.float32)
            parts.append(1 / (is_legal @ odds)[:, 0])
        return xp.concatenate(parts)

    def _timed(
        self,
        rows: NDArray[np.intp],
        terms: Any,
        values: Mapping[str, Any],
        varied: Mapping[str, Any],
        xp: Any,
    ) -> Any:
        """The chance of each move's time given its square, summed over the search's lengths."""
        iterations = (2 ** network.LOG2_LENGTHS[:, None] * mean_budget(varied)).astype(np.float32)
        flat, parts = terms.reshape(-1, terms.shape[2]), []
        for some in np.array_split(rows, len(rows) // _TIMES_AT_ONCE + 1):
            known = np.hstack([self.time_bounds[some].clip(-1e3, 1e3), self.predictors[some]])
            kinds, kind_of = np.unique(known, axis=0, return_inverse=True)
            low, high, *predictors = kinds.T[..., None, None].astype(np.float32)
            # An iteration takes as long when a formula shortens the search.
            numbers = time_numbers(self._varied(values, predictors, xp, of_times=True))
            numbers = {name: each.astype(np.float32) for name, each in numbers.items()}
            usual = xp.log(numbers["base_time"] + numbers["iteration_time"] * iterations)
            slope = 0.5 / numbers["time_scale"]
            within = abs(xp.tanh((high - usual) * slope) - xp.tanh((low - usual) * slope))
            logits = (self.played[some] @ flat.T).reshape(len(some), len(terms), -1)
            odds = xp.exp(logits - logits.max(axis=1, keepdims=True))
            parts.append((odds * within[kind_of.ravel()]).sum(axis=1) / (2 * odds.sum(axis=1)))
        return xp.concatenate(parts)

    def arrays(self) -> dict[str, Any]:
        """What `from_arrays` takes."""
        return {
            **nested("weights", self.weights),
            **nested("region", self.region.arrays()),
            "model": json.dumps([self.fixed, self.formulas]),
            **{name: getattr(self, name) for name in _BY_MOVE},
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        fixed, formulas = json.loads(str(arrays["model"]))
        return cls(
            part_of(arrays, "weights"),
            Prior(**part_of(arrays, "region")),
            fixed,
            tuple(Variation(*each) for each in formulas),
            *(arrays[name] for name in _BY_MOVE),
        )
