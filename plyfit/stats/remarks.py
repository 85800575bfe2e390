"""What the `note` of a test says: what was done, and what could mislead."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from plyfit.formula import Formula, Term, Variable
from plyfit.results.tables import PERSON
from plyfit.stats.design import Contrast, outcome_values, variable_values
from plyfit.stats.formatting import listed, number
from plyfit.stats.numbers import as_people
from plyfit.stats.terms import DesignLayout

MOVES_RATIO = 1.5
"""Numbers of moves that differ by this factor can pass for a difference between people."""
_FAR, _FEW = 2, 0.1
"""A value is far if its gap to the others is so many times their range, and so few have it."""
_MOST_CODES = 8
_MATTERS = 1.5
"""An error variance that is wrong by this factor turns 5% false positives into 11%, or 2%."""


def obstacle(contrast: Contrast, data: pd.DataFrame, person: NDArray[np.integer]) -> str:
    """The code of what leaves a contrast to one person, or a few, to decide."""
    for variable, level in contrast.levels:
        if len(set(person[data[variable] == level])) == 1:
            return "group_of_one"
    for values in (data[each] for each in contrast.variables if data[each].dtype != "category"):
        distinct = np.unique(values)
        cut = np.diff(distinct).argmax() + 1
        for far, rest in ((distinct[cut:], distinct[:cut]), (distinct[:cut], distinct[cut:])):
            are_few = len(set(person[values.isin(far)])) <= max(1, _FEW * len(set(person)))
            if are_few and distinct[cut] - distinct[cut - 1] > _FAR * np.ptp(rest):
                return "far_covariate"
    return ""


def on_rows(table: pd.DataFrame, used: pd.Index, names: Collection[str]) -> Iterator[str]:
    if missing := len(table) - len(used):
        yield f"{missing} of {len(table)} rows lack a value and are left out"
    is_rated = "elo" in names and "elo_pool" in table and "elo_pool" not in names
    if is_rated and (pools := table["elo_pool"][used].nunique()) > 1:
        yield f"the ratings come from {pools} pools that never met, and do not compare across them"


def on_groups(
    table: pd.DataFrame, used: pd.Index, outcome: Variable, predictors: list[Variable]
) -> Iterator[str]:
    rows = as_people(table.loc[used])
    for variable in predictors:
        if (groups := variable_values(table, variable)[used]).dtype == "category":
            values = outcome_values(table, outcome)[used]
            yield from _on_spreads(rows[PERSON].assign(group=groups, value=values), variable)


def _on_spreads(rows: pd.DataFrame, variable: Variable) -> Iterator[str]:
    """A pooled variance misleads where groups differ both in spread and in size."""
    means = rows.groupby([*PERSON, "group"], observed=True, dropna=False)["value"].mean()
    if means.index.droplevel("group").has_duplicates:
        return
    groups = means.groupby("group", observed=True).agg(["var", "size"]).query("size > 2")
    if not groups["var"].sum() or groups["size"].max() < _MATTERS * groups["size"].min():
        return
    pooled = np.average(groups["var"], weights=groups["size"] - 1)
    first, *others = groups.itertuples()
    for other in others:
        own = first.var / first.size + other.var / other.size
        ratio = own / (pooled / first.size + pooled / other.size)
        if not 1 / _MATTERS < ratio < _MATTERS:
            spreads = (
                f"{each.Index} has an SD of {number(each.var**0.5)} in {each.size} people"
                for each in (first, other)
            )
            yield (
                f"tests between people assume one spread, but in {variable}, {listed(spreads)}, "
                f"so the p value of their difference may be too {'small' if ratio > 1 else 'large'}"
            )


def on_layout(layout: DesignLayout, term: Term, design: str) -> Iterator[str]:
    plan, people, name = layout.plans[term], layout.people, ":".join(map(str, term))
    varies = f"{name} varies within {plan.changers} of {people.count} people"
    if design == "both":
        yield f"{varies}, so the estimates within and between people are weighted by precision"
    elif len(plan.designs) > 1:
        yield f"{name} varies both within and between people, and has a separate test of each"
    elif design == "between" and plan.changers:
        yield f"{varies}, which gives no test of its own, so it is tested on everyone's means"
    elif design == "within" and (alone := people.count - people.repeated):
        yield f"{name} is tested within people, which {alone} with only one row cannot add to"
    for other, its in layout.plans.items():
        if other == term or len(other) > 1 or not its.changers:
            continue
        if design != "within" and set(its.columns) & set(layout.between):
            yield f"tests between people hold each person's mean of {other[0]} constant"
        if design == "within" and not set(its.columns) & set(layout.within):
            yield f"tests within people include the change in {other[0]}"


def on_coding(term: Term, formula: Formula, data: pd.DataFrame) -> Iterator[str]:
    variable = term[0]
    if len(term) > 1 and not all(formula.has_margin(term, each) for each in term):
        whole = " * ".join(map(str, term))
        yield f"as in R, this term takes in its missing parts: for the interaction, write {whole}"
    if len(term) > 1 or data[variable].dtype == "category":
        return
    same = (each for each in formula.predictors if each.column == variable.column)
    powers = [each for each in same if each.function == "I"]
    if variable.function == "poly":
        yield f"the trends of {variable} are orthogonal and of length 1, as in R"
    elif powers and variable.function in ("", "numeric"):
        yield f"beside {powers[0]}, the slope of {variable} is that where {variable} is 0"
    elif not variable.function:
        codes = np.unique(data[variable])
        if 2 < len(codes) <= min(_MOST_CODES, len(data) / 2) and (codes == codes.round()).all():
            yield (
                f"{variable} has only the values {listed(f'{code:g}' for code in codes)}, which "
                f"are taken as amounts with one slope: if they are groups, write C({variable})"
            )
