"""Which terms vary within people and which between them, and so where each is tested.

This follows from the predictors alone, never from an outcome.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from plyfit.formula import Term
from plyfit.models.policy import Floats
from plyfit.stats.design import Design, Untestable
from plyfit.stats.regression import Ints, is_full_rank, rank_of

FEWEST_PEOPLE = 5
"""Fewer do not give a test of their own, where most people give one in the other way."""
FEWEST_TO_WEIGH = 10
"""The noise within fewer people is known too roughly to weigh their estimate against others'."""
LEAST_SHARE = 0.05
"""Of a covariate's variance, for a slope of its own within or between people."""
MOST_PEOPLE = 0.75
"""If it varies within this share of people, it has a slope within people in any case."""


class People:
    """Whose each row is."""

    def __init__(self, person: Ints) -> None:
        _, self.first_row, self.of_row, self.rows = np.unique(
            person, return_index=True, return_inverse=True, return_counts=True
        )
        self.count = len(self.rows)
        self.repeated = int((self.rows > 1).sum())

    def means(self, values: Floats) -> Floats:
        totals = np.zeros((self.count, *values.shape[1:]))
        np.add.at(totals, self.of_row, values)
        return (totals.T / self.rows).T

    def deviations(self, values: Floats) -> Floats:
        return _tidy(values - self.means(values)[self.of_row], values)

    def changing(self, values: Floats) -> NDArray[np.bool_]:
        """For each person, whether their values differ."""
        return self.means(values != values[self.first_row][self.of_row]) > 0


def _tidy(part: Floats, whole: Floats) -> Floats:
    """Rounding errors must not pass for variation."""
    return np.where(abs(part) > 1e-11 * abs(whole).max(axis=0), part, 0)


@dataclass(frozen=True, eq=False)
class TermTest:
    """How a term is tested."""

    columns: list[int]
    designs: list[str]
    """`within`, `between` or `both`. A covariate may have a test of each of the first two."""
    changers: int
    """The people in whom it varies."""
    is_covariate: bool
    follows_condition: bool
    has_few_changers: bool
    """They add to the estimate between people, but are too few to show the noise within people."""

    def uses(self, stratum: str) -> bool:
        if self.has_few_changers:
            return stratum == "between"
        return stratum in self.designs or "both" in self.designs


class DesignLayout:
    """A design split into people's means and the deviations from them, with each term's test."""

    def __init__(self, design: Design, people: People, condition: Ints, robust: bool) -> None:
        self.design, self.people, self.robust = design, people, robust
        data, conditions = design.data, People(condition)
        self._numbers = {each: _numbers(data[each]) for each in data}
        self._changing = {each: people.changing(own) for each, own in self._numbers.items()}
        self._set_by_condition = {
            each for each, own in self._numbers.items() if not conditions.changing(own).any()
        }
        self._covariates = {each for each in data if data[each].dtype != "category"}
        self._covariates -= self._set_by_condition

        self.deviations = people.deviations(design.matrix)
        self.varying: list[int] = np.flatnonzero(self.deviations.any(axis=0)).tolist()
        means = people.means(design.matrix)
        self.means = _tidy(means - means.mean(axis=0), design.matrix)

        columns: dict[Term, list[int]] = {}
        for place, contrast in enumerate(design.contrasts):
            columns.setdefault(contrast.variables, []).append(place)
        self.plans = {term: self._plan(term, own) for term, own in columns.items()}
        # Age grows in step with the session, and then has only its slope between people.
        for plan in reversed(self.plans.values()):
            if len(plan.designs) > 1 and not self._adds_within(plan):
                plan.designs.remove("within")

        self.within = self._within_columns()
        """The columns that have a coefficient within people: those tested, and those held."""
        self.between = self._between_columns()
        self.borrowed = [
            each
            for each in self.tested("within")
            if each not in self.between and self.means[:, each].any()
        ]
        """Those whose effect within people is taken out of people's means. Else someone who lacks
        a condition would seem to differ from the others by its effect."""

    def tested(self, stratum: str) -> list[int]:
        return [each for plan in self.plans.values() if plan.uses(stratum) for each in plan.columns]

    def _plan(self, term: Term, columns: list[int]) -> TermTest:
        varying = [each for each in term if self._changing[each].any()]
        factors = tuple(each for each in varying if each not in self._covariates)
        changes = np.any([self._changing[each] for each in factors or term], axis=0)
        changers = int(changes.sum())
        within = is_full_rank(self.deviations[:, columns])
        within &= changers >= min(
            FEWEST_TO_WEIGH if factors else FEWEST_PEOPLE, self.people.count - changers
        )
        if not factors:
            designs = self._of_covariate(columns, changes) if within else ["between"]
        elif self._can_compare(factors, columns, ~changes):
            designs = ["both" if within else "between"]
        else:
            designs = ["within" if is_full_rank(self.deviations[:, columns]) else "between"]
        are_few = bool(factors) and designs == ["between"] and not self.robust
        are_few = are_few and is_full_rank(self.deviations[:, self.varying])
        return TermTest(
            columns,
            ["both"] if are_few else designs,
            changers,
            is_covariate=bool(varying) and not factors,
            follows_condition=bool(varying) and self._set_by_condition.issuperset(varying),
            has_few_changers=are_few,
        )

    def _of_covariate(self, columns: list[int], changes: NDArray[np.bool_]) -> list[str]:
        """Where it has a slope: first where most of its variance is."""
        inside = (self.deviations[:, columns] ** 2).sum(axis=0)
        share = np.mean(inside / (inside + self.people.rows @ self.means[:, columns] ** 2))
        if share < LEAST_SHARE and changes.mean() < MOST_PEOPLE:
            return ["between"]
        if share > 1 - LEAST_SHARE or not is_full_rank(self.means[:, columns]):
            return ["within"]
        return ["within", "between"] if share > 0.5 else ["between", "within"]

    def _can_compare(self, factors: Term, columns: list[int], stayers: NDArray[np.bool_]) -> bool:
        """Whether those who have only one level give a test among themselves.

        If they all have the same one, they say how dropouts differ, and nothing of the levels.
        """
        rows = self.people.first_row[stayers]
        return (
            len(rows) >= min(FEWEST_PEOPLE, self.people.count - len(rows) + 1)
            and all(len(set(self._numbers[each][rows])) > 1 for each in factors)
            and is_full_rank(self.means[:, columns])
        )

    def _adds_within(self, plan: TermTest) -> bool:
        tested = self.tested("within")
        others = [each for each in tested if each not in plan.columns]
        gain = rank_of(self.deviations[:, tested]) - rank_of(self.deviations[:, others])
        return gain == len(plan.columns)

    def _within_columns(self) -> list[int]:
        people, tested = self.people, self.tested("within")
        room = len(people.of_row) - people.count
        if tested and (room <= len(tested) or (people.rows.max() > 2 and people.repeated < 3)):
            raise Untestable(
                f"there are too few people with several conditions ({people.repeated}) for these "
                "terms"
            )
        return _with_others(self.deviations, tested, self.varying)[: max(room - 1, 0)]

    def _between_columns(self) -> list[int]:
        if not (kept := self.tested("between")):
            return []
        if len(kept) < self.people.count - 1:
            plans = (plan for plan in self.plans.values() if not plan.follows_condition)
            kept = _with_others(self.means, kept, [each for plan in plans for each in plan.columns])
        if len(kept) >= self.people.count - 1:
            raise Untestable(f"there are too few people ({self.people.count}) for these terms")
        return kept


def _numbers(values: pd.Series) -> Floats:
    return (values.cat.codes if values.dtype == "category" else values).to_numpy(float)


def _with_others(matrix: Floats, tested: list[int], others: list[int]) -> list[int]:
    """The `tested` columns, and those `others` that do not follow from them."""
    if not is_full_rank(matrix[:, tested]):
        raise Untestable("the terms cannot be told apart, since some follow from the others")
    kept = list(tested)
    for each in others:
        if each not in kept and is_full_rank(matrix[:, [*kept, each]]):
            kept.append(each)
    return kept
