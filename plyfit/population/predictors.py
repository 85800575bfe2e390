"""From the questions' terms to the model's predictors, and from those to people who are imagined."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from plyfit.formula import Formula, Term, Variable
from plyfit.models.policy import Floats
from plyfit.population.model import Units
from plyfit.stats.design import Contrast, Design, Untestable, build_design
from plyfit.stats.effects import person_numbers
from plyfit.stats.terms import Layout, People

MOST_PREDICTORS, MOST_OWN_SLOPES = 50, 2
_FEWEST_FOR_A_SLOPE = 3
"""With fewer sessions, a person's own slope cannot be told from the noise of a session."""


class Column(NamedTuple):
    """A column of a design, or its `within` or `between` part."""

    place: int
    contrast: Contrast
    part: str
    design: str
    """How its coefficient is reported. If not at all, it is only held constant."""


@dataclass(frozen=True, eq=False)
class Split:
    """A formula's design, in which what varies within people has a column for each way (Mundlak)."""

    design: Design
    people: People
    columns: list[Column]

    @classmethod
    def of(cls, table: pd.DataFrame, formula: Formula) -> "Split":
        design = build_design(table, formula)
        rows = table.loc[design.data.index]
        people, columns = People(person_numbers(rows)), []
        layout = Layout(design, people, pd.factorize(rows["condition"])[0], robust=False)
        for plan in layout.plans.values():
            parts = [*plan.designs, "between"][:2] if "within" in plan.designs else [""]
            columns += [
                Column(n, design.contrasts[n], part, reported)
                for part, reported in zip(parts, [*plan.designs, ""], strict=False)
                for n in plan.columns
                if reported or layout.means[:, n].any()
            ]
        return cls(design, people, columns)

    @property
    def rows(self) -> pd.Index:
        return self.design.data.index

    def matrix(self, whole: Floats | None = None, people: People | None = None) -> Floats:
        """The columns, from the design's own matrix or from another with the same contrasts."""
        whole = self.design.matrix if whole is None else whole
        if not any(each.part for each in self.columns):
            return whole[:, [each.place for each in self.columns]]
        within = (people or self.people).deviations(whole)
        parts = {"": whole, "within": within, "between": whole - within}
        return np.column_stack([parts[each.part][:, each.place] for each in self.columns])


class Block(NamedTuple):
    """Some observed terms that a question needs in the model, for some rows."""

    rows: pd.Index
    terms: tuple[Term, ...]
    has_own_slopes: bool = True


def units_of(table: pd.DataFrame, blocks: Iterable[Block]) -> tuple[Units, list[str], list[str]]:
    """The model's predictors, the terms that they span, and those with a slope for each person.

    They span every block, the experiments and the conditions. Their basis is orthogonal, so neither
    a reference level nor naming one thing twice changes the prior.
    """
    people, terms = People(person_numbers(table)), []
    columns, slopes = [np.zeros((len(table), 0))], {}
    for names in (["experiment"], ["experiment", "condition"]):
        cells = table.groupby(names, dropna=False).ngroup().to_numpy()
        columns.append(np.eye(cells.max() + 1)[cells])
        terms += [names[-1]] * (table[names[-1]].nunique() > 1)
    for rows, own, has_own_slopes in blocks:
        try:
            split = Split.of(table.loc[rows], Formula((), own)) if own else None
        except Untestable:  # the question's own row says why
            continue
        if split is None:
            continue
        # Those who lack a value get a mean of their own.
        given = pd.DataFrame(split.matrix(), split.rows).assign(known=1.0)
        columns.append(matrix := given.reindex(table.index, fill_value=0.0).to_numpy())
        terms += [each.contrast.term for each in split.columns]
        if has_own_slopes and np.median(split.people.rows) >= _FEWEST_FOR_A_SLOPE:
            slopes |= {
                each.contrast.variables[0].column: values / (2 * values[matrix[:, -1] > 0].std())
                for each, values in zip(split.columns, matrix.T, strict=False)
                if (each.design, each.contrast.kind) == ("within", "slope")
                and len(each.contrast.variables) == 1
            }
    predictors = _basis(np.hstack(columns))
    if predictors.shape[1] > MOST_PREDICTORS:
        raise Untestable(
            f"the questions, conditions and experiments have {predictors.shape[1]} contrasts "
            f"together, and the model of the study takes at most {MOST_PREDICTORS}"
        )
    named = list(slopes)[:MOST_OWN_SLOPES]
    own_slopes = np.reshape([slopes[name] for name in named], (len(named), len(table))).T
    means = people.means(predictors)[people.of_row]
    units = Units(predictors, means, own_slopes, people.of_row, people.first_row)
    return units, list(dict.fromkeys(terms)), named


def _basis(columns: Floats) -> Floats:
    """By Gram and Schmidt, so that each direction stays near one of the columns."""
    basis = np.full((len(columns), 1), len(columns) ** -0.5)
    for column in columns.T:
        rest = column - basis @ (basis.T @ column)
        if (length := np.linalg.norm(rest)) > 1e-6 * np.linalg.norm(column):
            basis = np.column_stack([basis, rest / length])
    return basis[:, 1:] * len(columns) ** 0.5 / 2


def observed_terms(formula: Formula, outcome: Variable, fitted: Sequence[str]) -> tuple[Term, ...]:
    """What the model needs in order to answer a formula for one outcome.

    An observed outcome takes the place of the fitted predictors: the model then knows how they go
    together, and the regression is read the other way round.
    """
    number = Variable(outcome.column, outcome.function or "numeric")
    swapped = () if outcome.column in fitted else (number,)
    terms: list[Term] = []
    for term in formula.terms:
        known = tuple(each for each in term if each.column not in fitted)
        terms += [known] if known == term else [known, (*swapped, *known)]
    return tuple(sorted(dict.fromkeys(filter(None, terms)), key=len))


def imagined(
    table: pd.DataFrame,
    units: Units,
    rows: pd.Index,
    formula: Formula,
    changes: Sequence[Mapping[str, Any]],
) -> list[Units]:
    """For each change of some columns, the units of `rows` as they would be with those values.

    The formula's other predictors stay. What it leaves out follows by its regression on the formula.
    """
    places = table.index.get_indexer(rows)
    known = np.hstack(units[:3])[places]
    shifts = np.zeros((len(changes), *known.shape))
    if formula.terms:
        own = table.loc[rows]
        split, stacked = Split.of(own, formula), [own, *(own.assign(**each) for each in changes)]
        whole = build_design(pd.concat(stacked, ignore_index=True), formula).matrix
        real, *others = whole.reshape(len(stacked), len(rows), -1)
        slopes = np.linalg.lstsq(np.c_[split.matrix(real), np.ones(len(rows))], known)[0]
        # A covariate with a slope in each way moves along the first, where most of its variance is.
        first = {each.place: n for n, each in reversed(list(enumerate(split.columns)))}
        shifts = (np.array(others) - real)[..., list(first)] @ slopes[list(first.values())]
    people, columns = People(units.person[places]), units.predictors.shape[1]
    return [
        Units(*np.hsplit(known + shift, [columns, 2 * columns]), people.of_row, people.first_row)
        for shift in shifts
    ]
