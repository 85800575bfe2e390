"""The population's mean and centiles along each predictor of a comparison."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from plyfit.formula import Variable
from plyfit.models.policy import Floats
from plyfit.population.diagnostics import interval
from plyfit.population.draws import SOME_DRAWS, Population
from plyfit.population.estimands import Row
from plyfit.population.model import Units
from plyfit.population.predictors import imagined
from plyfit.population.projection import Projection
from plyfit.results.population import CENTILES
from plyfit.stats.design import variable_values

_GRID, _PEOPLE = 11, 384


def curve_rows(population: Population, projections: Sequence[Projection]) -> Iterator[Row]:
    """For several fitted outcomes on the same observed predictors."""
    rows, formula = projections[0].split.rows, projections[0].formula
    table, names = population.table.loc[rows], [each.outcome.column for each in projections]
    whole = None
    if any(each.outcome.function == "scale" for each in projections):
        (as_they_are,) = imagined(population.table, population.units, rows, formula, [{}])
        whole = people_like(population, as_they_are, names)
    for variable in {each.column: each for each in formula.predictors}.values():
        partners = (other for term in formula.terms if variable in term for other in term)
        by = next((p for p in partners if p != variable and _levels(table, p) is not None), None)
        places = list(product(_places(table, variable), _places(table, by) if by else [(None, "")]))
        changes = [
            {variable.column: value} | ({by.column: other} if by else {})
            for (value, _), (other, _) in places
        ]
        everyone = imagined(population.table, population.units, rows, formula, changes)
        for ((value, level), (_, by_level)), units in zip(places, everyone, strict=True):
            people = people_like(population, units, names)
            about = {"predictor": variable.column, "value": np.nan if level else float(value)}
            about |= {"level": level, "by": by.column if by else "", "by_level": by_level}
            for projection, name in zip(projections, names, strict=True):
                own = projection.transformed(
                    projection.outcome, people[name], (whole or people)[name]
                )
                yield about | {"outcome": str(projection.outcome)} | _summary(own)


def people_like(population: Population, units: Units, names: Sequence[str]) -> dict[str, Floats]:
    """For each quantity, draws × a few hundred new people with the predictors of these units."""
    rows = np.linspace(0, len(units.person) - 1, min(len(units.person), _PEOPLE // 2)).astype(int)
    copies = 2 * (_PEOPLE // 2 // len(rows))
    person = np.arange(len(rows))
    apart = Units._make([*(each[rows] for each in units[:3]), person, person])
    studies = list(population.studies(names, SOME_DRAWS, apart, copies))
    return {name: np.array([each[name].ravel() for each in studies]) for name in names}


def _summary(people: Floats) -> Row:
    centiles = np.median(np.percentile(people, CENTILES, axis=1), axis=1)
    ends = dict(zip(("mean", "low", "high"), interval(people.mean(axis=1)), strict=True))
    return ends | {f"centile_{n}": each for n, each in zip(CENTILES, centiles, strict=True)}


def _levels(table: pd.DataFrame, variable: Variable) -> pd.Series | None:
    values = variable_values(table, variable)
    return values.cat.remove_unused_categories() if values.dtype == "category" else None


def _places(table: pd.DataFrame, variable: Variable) -> list[tuple[Any, str]]:
    """The values at which a predictor is followed, each with its level's name if it is one."""
    column = table[variable.column]
    if (levels := _levels(table, variable)) is not None:
        return [(column[levels == level].iloc[0], level) for level in levels.cat.categories]
    values = np.unique(pd.to_numeric(column))
    grid = values if len(values) <= _GRID else np.linspace(values[0], values[-1], _GRID)
    return [(each, "") for each in grid.tolist()]
