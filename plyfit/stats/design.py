"""From a formula and a table to a design matrix. Nothing here knows of people or of tests."""

import math
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from plyfit.data.context import some_of
from plyfit.errors import PlyfitError
from plyfit.formula import Formula, Term, Variable
from plyfit.models.policy import Floats
from plyfit.stats.numbers import in_natural_order

MOST_COLUMNS = 500
KNOTS = 4
"""Of a smooth curve, evenly spaced from the lowest value to the highest."""
_TRENDS = ("linear", "quadratic", "cubic", "quartic")


class Untestable(PlyfitError):
    """The data cannot answer the question. The table of results says why."""


@dataclass(frozen=True)
class Contrast:
    """What a column of the design matrix stands for."""

    variables: Term
    label: str
    """Such as `old − young` or `per unit of age`."""
    kind: str
    """`difference` between two levels, `slope`, `bend` of a curve, or `interaction`."""
    levels: tuple[tuple[Variable, str], ...] = ()
    """Those that it rests on."""

    @property
    def is_difference(self) -> bool:
        return self.kind == "difference"

    @property
    def term(self) -> str:
        return ":".join(map(str, self.variables))


@dataclass(frozen=True, eq=False)
class Design:
    """The rows of a table that have all values, ready for a regression."""

    outcomes: list[str]
    data: pd.DataFrame
    """A column for each predictor's `Variable`, with the table's own index."""
    contrasts: list[Contrast]
    matrix: Floats
    """A row for each of `data`, and a column for each of `contrasts`. There is no intercept."""
    factors: list[list[Floats]]
    """For each column, the columns of numeric predictors that were multiplied into it."""


def build_design(table: pd.DataFrame, formula: Formula) -> Design:
    """The design of `formula`'s terms. Raises `Untestable` if the table cannot give one.

    The outcomes need not be columns of the table, as when they are a model's parameters.
    """
    return design_of(complete_rows(table, formula), formula)


def outcome_values(table: pd.DataFrame, outcome: Variable) -> pd.Series:
    """An outcome is a number, even if it is stored as text."""
    number = outcome if outcome.function else Variable(outcome.column, "numeric")
    if (values := variable_values(table, number)).isna().all():
        raise Untestable(f"no one has a value of {outcome}")
    return values


def complete_rows(table: pd.DataFrame, formula: Formula) -> pd.DataFrame:
    """A column for each predictor, with no gaps."""
    columns = {each: variable_values(table, each) for each in formula.predictors}
    for variable, values in columns.items():
        if values.isna().all():
            raise Untestable(f"no one has a value of {variable}")
    data = pd.DataFrame(columns).dropna()
    for variable in columns:
        if (distinct := data[variable].nunique()) < 2:
            raise Untestable(f"{variable} does not vary among the people who have all values")
        if distinct <= {"poly": variable.power, "s": KNOTS - 1}.get(variable.function, 0):
            raise Untestable(f"{variable} needs more than {distinct} different values")
        if data[variable].dtype == "category":
            data[variable] = data[variable].cat.remove_unused_categories()
    return data


def variable_values(table: pd.DataFrame, variable: Variable) -> pd.Series:
    """Floats, or a categorical whose first level is the reference. Blanks are missing."""
    column = table[variable.column]
    is_number = pd.api.types.is_numeric_dtype(column)
    column = column.astype(float) if is_number else column.mask(column == "")
    if variable.function == "C" or not (is_number or variable.function):
        labels = column.map("{:.12g}".format if is_number else str, na_action="ignore")
        levels = in_natural_order(labels.dropna())
        if variable.reference is not None and variable.reference not in levels:
            raise Untestable(
                f"{variable} has no level '{variable.reference}', only {some_of(levels)}"
            )
        levels.sort(key=lambda level: level != variable.reference)
        return labels.astype(pd.CategoricalDtype(levels))
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    if len(words := column[~np.isfinite(numbers)].dropna()):
        raise Untestable(f"{variable.column} holds '{words.iloc[0]}', which is not a number")
    match variable.function:
        case "log" if (numbers <= 0).any():
            raise Untestable(f"{variable.column} is not always above 0, so it has no logarithm")
        case "sqrt" if (numbers < 0).any():
            raise Untestable(f"{variable.column} is sometimes below 0, so it has no square root")
        case "log":
            return np.log(numbers)
        case "sqrt":
            return np.sqrt(numbers)
        case "scale":
            return (numbers - numbers.mean()) / (numbers.std() or 1)
        case "I":
            return numbers**variable.power
    return numbers


class _Column(NamedTuple):
    label: str
    values: Floats
    kind: str
    levels: tuple[str, ...] = ()


def design_of(data: pd.DataFrame, formula: Formula) -> Design:
    """The design of a table of `complete_rows`."""
    contrasts: list[Contrast] = []
    columns, factors = [], []
    for term in formula.terms:
        coded = [_coded(data[each], each, formula.has_margin(term, each)) for each in term]
        if len(contrasts) + math.prod(map(len, coded)) > MOST_COLUMNS:
            raise Untestable(f"the terms have more than {MOST_COLUMNS} contrasts")
        if all(each[0].kind == "level" for each in coded):
            names = list(map(str, term))
            raise Untestable(f"{':'.join(names)} needs its parts too: write {' * '.join(names)}")
        for parts in product(*coded):
            effects = [each for each in parts if each.kind != "level"]
            label = " × ".join(f"({e.label})" if len(effects) > 1 else e.label for e in effects)
            label += "".join(f", where {each.label}" for each in parts if each.kind == "level")
            kind = effects[0].kind if len(effects) == 1 else "interaction"
            levels = (
                (variable, level)
                for variable, each in zip(term, parts, strict=True)
                for level in each.levels
            )
            contrasts.append(Contrast(term, label, kind, tuple(levels)))
            columns.append(math.prod(each.values for each in parts))
            factors.append([each.values for each in parts if not each.levels])
    outcomes = list(map(str, formula.outcomes))
    return Design(outcomes, data, contrasts, np.column_stack(columns), factors)


def _coded(values: pd.Series, variable: Variable, has_margin: bool) -> list[_Column]:
    """Columns are centred, so that beside an interaction a main effect is the average effect.

    As in R, where the rest of the term is not in the formula, each level gets its own column and
    a number keeps its 0.
    """
    if values.dtype == "category":
        levels = values.cat.categories
        if len(levels) > MOST_COLUMNS:
            raise Untestable(f"{variable} has more than {MOST_COLUMNS} levels")
        marks = np.eye(len(levels))[:, values.cat.codes]
        if not has_margin:
            pairs = zip(levels, marks, strict=True)
            return [
                _Column(f"{variable} is {level}", mark, "level", (level,)) for level, mark in pairs
            ]
        return [
            _Column(
                f"{level} − {levels[0]}", mark - 1 / len(levels), "difference", (level, levels[0])
            )
            for level, mark in zip(levels[1:], marks[1:], strict=True)
        ]
    numbers = values.to_numpy()
    if variable.function == "poly":
        from formulaic.transforms import poly

        trends = np.asarray(poly(numbers, variable.power)).T
        return [
            _Column(
                f"{name} trend in {variable.column}", trend, "slope" if name == "linear" else "bend"
            )
            for name, trend in zip(_TRENDS, trends, strict=False)
        ]
    if variable.function == "s":
        line = _Column(f"per unit of {variable.column}", numbers - numbers.mean(), "slope")
        bends = enumerate(_bends(numbers).T, 1)
        return [line, *(_Column(f"bend {n} in {variable.column}", x, "bend") for n, x in bends)]
    return [_Column(f"per unit of {variable}", numbers - has_margin * numbers.mean(), "slope")]


def _bends(numbers: Floats) -> Floats:
    """What a natural cubic spline adds to a line. The line's slope is then the whole curve's."""
    from scipy.interpolate import CubicSpline

    knots = np.linspace(numbers.min(), numbers.max(), KNOTS)
    inner = CubicSpline(knots, np.eye(KNOTS)[:, 1:-1], bc_type="natural")(numbers)
    basis, sizes = np.linalg.qr(np.column_stack([np.ones(len(numbers)), numbers, inner]))
    return (basis * np.sign(sizes.diagonal()))[:, 2:] * math.sqrt(len(numbers))
