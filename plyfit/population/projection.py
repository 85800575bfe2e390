"""A regression in the population: least squares on the true values of each draw's simulated people.

Every effect, path and slope is one of these, which is why they agree.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from plyfit.formula import Formula, Variable
from plyfit.models.policy import Floats
from plyfit.population.draws import POINTS
from plyfit.population.predictors import Split
from plyfit.stats import remarks
from plyfit.stats.design import Contrast, Untestable, design_of, outcome_values
from plyfit.stats.effects import person_numbers
from plyfit.stats.settings import Method
from plyfit.stats.terms import People

_HUBER, _ROBUST_STEPS = 1.345, 8
_BELOW_EVERYONE = 100
"""A rare simulated person has a value of 0, which has no logarithm. So none counts as less than the
lowest own estimate over this."""


class Projected(NamedTuple):
    """Each has a column for each column of the split design."""

    coefficients: Floats
    influence: Floats
    """People × columns: what each of the study's people adds to the coefficients."""
    standardised: Floats
    """Multiplies a coefficient to put the outcome and the numeric predictors in SDs."""
    residual_sd: float
    own_sd: Floats
    """Of what the other columns leave unexplained of a column."""


class Projection:
    """One outcome on a formula's terms. Any fitted variable comes from the draws."""

    def __init__(
        self,
        table: pd.DataFrame,
        rows: pd.Index,
        outcome: Variable,
        formula: Formula,
        fitted: Collection[str],
        method: Method = "least_squares",
        in_both_ways: Collection[Variable] = (),
    ) -> None:
        """`table` has all units of the model, and `rows` those that the question is about."""
        self.outcome, self.formula, self._method = outcome, formula, method
        self._fitted = [each for each in formula.predictors if each.column in fitted]
        self.quantities = {each.column for each in (outcome, *self._fitted)} & {*fitted}
        _check(outcome, formula, fitted, table.loc[rows])
        self._floors = table.loc[rows, list(self.quantities)].min() / _BELOW_EVERYONE
        observed = outcome_values(table.loc[rows], outcome).dropna()
        self.split = Split.of(table.loc[observed.index], formula, in_both_ways)
        self._observed = observed[self.split.rows].to_numpy()
        if outcome.column not in fitted and not self.split.people.changing(self._observed).any():
            held = (c._replace(design=c.design.replace("within", "")) for c in self.split.columns)
            self.split = replace(self.split, columns=list(held))
        self._places = table.index.get_indexer(self.split.rows)
        everyone = People(person_numbers(table))
        self._person, self.people = everyone.of_row[self._places], everyone.count
        self._copies: dict[int, tuple[Floats, ...]] = {}
        count = self.split.people.count
        between = sum(each.design != "within" for each in self.split.columns)
        self.df = max(count - 1 - between, 1)

    def fit(self, values: Mapping[str, Floats], counted: Floats) -> Projected:
        """`values` are copies × units. `counted` is 0 for a person who is left out."""
        copies = len(next(iter(values.values()))) if self.quantities else 1
        design, factors, scales, stretches = self._design(values, copies)
        outcome = self._values(self.outcome, values, copies)
        weights = np.tile(counted[self._person], copies)
        for _ in range(_ROBUST_STEPS if self._method == "robust" else 1):
            weighted = design.T * weights
            inverse = np.linalg.pinv(weighted @ design, hermitian=True)
            coefficients = inverse @ (weighted @ outcome)
            residuals = outcome - design @ coefficients
            if self._method == "robust":
                limit = _HUBER * np.median(abs(residuals)) / 0.6745
                weights = (weights > 0) * limit / np.maximum(abs(residuals), limit)
        scores = np.zeros((self.people, len(coefficients)))
        by_unit = (weighted * residuals).reshape(len(coefficients), copies, -1).sum(axis=1)
        np.add.at(scores, self._person, by_unit.T)
        standardised = factors * stretches / outcome.std()
        if self._method == "rank":  # a slope of ranks means little until it is standardised
            is_slope = [not each.contrast.is_difference for each in self.split.columns]
            units = np.where(is_slope, standardised, 1)
            scales, standardised = scales / units, standardised / units
        own_sd = 1 / np.sqrt(inverse.diagonal()[1:] * len(outcome))
        unexplained = residuals.var() - (coefficients[1:] * own_sd) ** 2 @ (stretches**2 - 1)
        return Projected(
            coefficients[1:] / scales,
            (scores @ inverse)[:, 1:] / scales,
            standardised,
            np.sqrt(max(unexplained, 1e-6 * residuals.var())),
            scales * own_sd * stretches,
        )

    def widening(self) -> Floats:
        """People × columns: the share by which an interval grows if a person is left out."""
        matrix, shares = self.split.matrix(), np.zeros((self.people, len(self.split.columns)))
        parts = np.linalg.pinv(matrix - matrix.mean(axis=0)).T ** 2
        np.add.at(shares, self._person, parts / parts.sum(axis=0))
        return (1 - shares).clip(1e-6) ** -0.5 - 1

    def obstacle(self, contrast: Contrast) -> str:
        """The outcome takes the place of a fitted predictor in the model, and is judged as one."""
        data = self.split.design.data.copy()
        for each in self._fitted:
            is_fitted = self.outcome.column in self.quantities
            data[each] = np.arange(len(data)) if is_fitted else self._observed
        return remarks.obstacle(contrast, data, self.split.people.of_row)

    def transformed(self, variable: Variable, values: Floats, everyone: Floats) -> Floats:
        """A fitted quantity's values within the variable's function. `everyone` gives z scores."""
        match variable.function:
            case "log" | "sqrt":
                return getattr(np, variable.function)(values.clip(self._floors[variable.column]))
            case "scale":
                return (values - everyone.mean()) / everyone.std()
        return values**variable.power

    def resampled(self, fit: Projected, weights: Floats, terms: Floats) -> Floats:
        """The coefficients with each person's part added again at random: a wild bootstrap.

        The model takes the study's observed values as given. Another sample would have others,
        which matters wherever they are the outcome, or the formula leaves some out. `weights` and
        `terms` are standard normal for each person, and make a t distribution.
        """
        student = np.sqrt(self.split.people.count / (terms[: self.df] ** 2).sum())
        return fit.coefficients + student * weights @ fit.influence

    def _design(self, values: Mapping[str, Floats], copies: int) -> tuple[Floats, ...]:
        """The design in SDs, with an intercept; each column's factors' SDs multiplied; its SD; and
        the SD of its fitted predictor over that of the part which stands for it."""
        if self._fitted or copies not in self._copies:
            data = self.split.design.data
            data = data.iloc[np.tile(np.arange(len(data)), copies)].reset_index(drop=True)
            stretch = {}
            for each in self._fitted:
                data[each] = found = self._values(each, values, copies)
                if self.outcome.column not in self.quantities:
                    data[each] = part = _linear_part(found, values[POINTS][:, self._places])
                    stretch[each] = found.std() / part.std()
            if self._method == "rank":
                data = data.apply(lambda x: x if x.dtype == "category" else x.rank() / copies)
            person = self._person + self.people * np.arange(copies)[:, None]
            design = design_of(data, self.formula)
            matrix = self.split.matrix(design.matrix, People(person.ravel()))
            scales = matrix.std(axis=0)
            factors = [np.prod([*map(np.std, design.factors[c.place])]) for c in self.split.columns]
            whole = np.c_[np.ones(len(matrix)), (matrix - matrix.mean(axis=0)) / scales]
            stretches = [
                np.prod([stretch.get(each, 1.0) for each in c.contrast.variables])
                for c in self.split.columns
            ]
            self._copies[copies] = whole, np.array(factors), scales, np.array(stretches)
        return self._copies[copies]

    def _values(self, variable: Variable, values: Mapping[str, Floats], copies: int) -> Floats:
        if variable.column not in self.quantities:
            found = np.tile(self._observed, copies)
        else:
            found = values[variable.column][:, self._places].ravel()
            found = self.transformed(variable, found, found)
        return pd.Series(found).rank().to_numpy() / copies if self._method == "rank" else found


def _linear_part(values: Floats, points: Floats) -> Floats:
    """The first stage of two-stage least squares, with the points as instruments.

    The model relates an observed outcome to people's points by straight lines. What is curved in a
    fitted predictor would count as noise, and flatten its slope.
    """
    flat = points.reshape(len(values), -1)
    centred = flat - flat.mean(axis=0)
    return values.mean() + centred @ np.linalg.lstsq(centred.T @ centred, values @ centred)[0]


def _check(
    outcome: Variable, formula: Formula, fitted: Collection[str], table: pd.DataFrame
) -> None:
    """The model relates fitted values to others by straight lines, with one set of correlations."""
    for each in (outcome, *formula.predictors):
        ends = table.get(f"{each.column}_low", pd.Series([0]))
        if each.column in fitted and each.function in ("log", "sqrt") and ends.min() < 0:
            raise Untestable(f"{each.column} may be below 0 for some people, so it has no {each}")
    for term in formula.terms:
        own = [each for each in term if each.column in fitted]
        if len(own) > 1 or any(each.function in ("C", "poly", "s", "I") for each in own):
            raise Untestable("a fitted predictor can have a slope, but no curve, levels or product")
        if own and len(term) > 1 and outcome.column in fitted:
            raise Untestable("two fitted values have one relation for everyone, so no interaction")
