"""One person against a norm group: a percentile, with an interval.

In each draw of the model, the person's value is placed among new people of the norms who have the
same covariates. So the interval holds what is unknown of the person, and of the norms.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from plyfit.data import UNIT
from plyfit.data.context import counted
from plyfit.data.covariates import loosely
from plyfit.errors import PlyfitError, unknown
from plyfit.formula import Formula, Variable
from plyfit.models.policy import Floats
from plyfit.population.curves import people_like
from plyfit.population.diagnostics import interval
from plyfit.population.estimands import Row
from plyfit.population.predictors import NeededTerms, imagined
from plyfit.population.summary import own_values, surrogate_weights, weighted_interval
from plyfit.results.posteriors import ENDS
from plyfit.results.tables import KEY
from plyfit.stats.design import Untestable, build_design, variable_values
from plyfit.stats.effects import person_numbers
from plyfit.stats.formatting import listed, number
from plyfit.stats.numbers import as_people
from plyfit.stats.remarks import MOVES_RATIO
from plyfit.stats.settings import Norms

if TYPE_CHECKING:
    from plyfit.population.sampler import Sampler

USUAL_MEASURES = ("planning_depth", "feature_drop", "heuristic_quality")
FEWEST_MOVES, FEWEST_PEOPLE = 20, 5
NOT_PLACED = "not placed: "
_LEAST_NARROWED = 0.05


class Placing:
    """Who of the model's units gives a question's norms, and who is placed against them."""

    def __init__(self, question: Norms, table: pd.DataFrame) -> None:
        self._question, asked = question, question.rows_of(table)
        is_norm, people = _in_group(asked, question), question.people
        is_named = asked["participant"].isin(people) | as_people(asked)["participant"].isin(people)
        self._placed = asked.index[is_named if people else ~is_norm]
        if self._placed.empty:
            raise PlyfitError("statistics.norms: no one is outside the group. Name some `people`")
        # To place most of a group is to ask where its members lie within it.
        if (is_norm & is_named).sum() <= is_norm.sum() / 2:
            is_norm &= ~is_named
        self._norms = asked.index[is_norm]
        self.block = NeededTerms(asked.index, question.covariates().terms, marked=self._norms)
        """Those outside the norms have a mean and a spread of their own, so no one is pulled in."""

    def rows(
        self, sampler: "Sampler", fitted: Sequence[str], level: float, refusal: str = ""
    ) -> Iterator[Row]:
        """A row for each person and measure. Without a percentile, `note` says why."""
        question, population = self._question, sampler.population
        table, covariates = population.table, question.covariates()
        columns = list(dict.fromkeys(each.column for each in covariates.predictors))
        names = question.measures or [n for n in USUAL_MEASURES if n in fitted] or fitted
        known = [name for name in names if name in fitted]
        values, weights = own_values(sampler, known), surrogate_weights(sampler)
        group = listed([f"{k} is {listed(v, 'or')}" for k, v in question.group.items()] or [""])
        moves = pd.Series([each.moves for each in sampler.posteriors], table.index)

        @cache
        def alike(norms: tuple[int, ...], *own: Any) -> dict[str, Floats]:
            change = dict(zip(columns, own, strict=True))
            (units,) = imagined(table, population.units, pd.Index(norms), covariates, [change])
            return people_like(population, units, known)

        for row, place in zip(self._placed, table.index.get_indexer(self._placed), strict=True):
            posterior, own = sampler.posteriors[place], table.loc[row, columns]
            about = table.loc[row, KEY].to_dict() | {"moves": moves[row], "level": level}
            about |= {"covariates": _described(own.dropna()), "norm_group": group}
            for name in names:
                found = about | {"quantity": name}
                try:
                    if refusal or name not in known:
                        raise Untestable(refusal or f"this study gives no pooled value of {name}")
                    if moves[row] < FEWEST_MOVES:
                        few = counted(moves[row], "move")
                        raise Untestable(f"it takes {FEWEST_MOVES} moves, and there are only {few}")
                    if posterior.normal_scores(name).std() > 1 - _LEAST_NARROWED:
                        raise Untestable("this person's moves taught next to nothing about it")
                    norms = _norm_group(table, row, self._norms, covariates)
                    people = alike(tuple(norms), *own)[name]
                    found |= _standing(values[name][:, place], weights[:, place], people, level)
                    found["norm_people"] = len(set(person_numbers(table.loc[norms])))
                    notes = list(_cautions(table, row, norms, moves, columns))
                except Untestable as reason:
                    notes = [f"{NOT_PLACED}{reason}"]
                yield found | {"note": "; ".join(notes)}


def _standing(own: Floats, weights: Floats, people: Floats, level: float) -> Row:
    """`people` has a row of the norms' values for each of the person's draws."""
    percentiles = 100 * (people < own[:, None]).mean(axis=1)
    _, low, high = weighted_interval(percentiles, weights, level)
    # The mean is the chance that someone of the norms is lower. Unlike the median, it stays
    # moderate while their spread is unknown.
    mean = np.clip(np.average(percentiles, weights=weights), low, high)
    found = {"percentile": mean, "percentile_low": low, "percentile_high": high}
    found |= dict(zip(ENDS, weighted_interval(own, weights, level), strict=True))
    found |= dict(
        zip(("norm_median", "norm_low", "norm_high"), interval(people, level), strict=True)
    )
    return found | {"norm_mean": np.median(people.mean(axis=1))}


def _in_group(table: pd.DataFrame, question: Norms) -> pd.Series:
    inside = pd.Series(True, table.index)
    for column, wanted in question.group.items():
        labels = variable_values(table, Variable(column, "C"))
        spellings = {loosely(each): each for each in labels.cat.categories}
        for value in wanted:
            if loosely(value) not in spellings:
                raise PlyfitError(f"statistics.norms: {unknown(column, value, spellings)}")
        inside &= labels.isin([spellings[loosely(value)] for value in wanted])
    return inside


def _described(values: pd.Series) -> str:
    return ", ".join(
        f"{name} {value if isinstance(value, str) else format(value, 'g')}"
        for name, value in values.items()
    )


def _norm_group(table: pd.DataFrame, row: int, norms: pd.Index, covariates: Formula) -> pd.Index:
    """The rows of the norms that are in this row's condition, and have the covariates."""
    conditions, needed = table.loc[norms, "condition"], FEWEST_PEOPLE
    if (is_same := conditions == table.loc[row, "condition"]).any():
        norms = norms[is_same]
    elif conditions.nunique() > 1:
        raise Untestable(
            "the norm group has several conditions, none this one: name one in `group`"
        )
    for each in covariates.predictors:
        if pd.isna(variable_values(table, each)[row]):
            raise Untestable(f"this person has no value of {each.column}")
    if covariates.terms and len(norms):
        design = build_design(table.loc[norms.union([row])], covariates)
        norms, needed = norms.intersection(design.data.index), needed + len(design.contrasts)
    if len(norms) < needed:
        raise Untestable(f"it takes a norm group of {needed} people, and this has {len(norms)}")
    return norms


def _cautions(
    table: pd.DataFrame, row: int, norms: pd.Index, moves: pd.Series, columns: list[str]
) -> Iterator[str]:
    for column in columns:
        values = table.loc[norms, column]
        is_number = pd.api.types.is_numeric_dtype(values)
        if is_number and not values.min() <= table.loc[row, column] <= values.max():
            span = f"{number(values.min())} to {number(values.max())}"
            yield f"this person's {column} lies outside the norm group's, {span}"
    if moves[norms].median() >= MOVES_RATIO * moves[row]:
        yield "this person made far fewer moves than the norms, so less is known of them"
    for name in UNIT[::2]:
        if table.loc[row, name] not in table.loc[norms, name].tolist():
            yield f"the norm group played in another {name}"
