"""From the questions' terms to the model's predictors, and from those to imagined people."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from plyfit.formula import Formula, Term, Variable
from plyfit.models.policy import Floats
from plyfit.population.model import Units
from plyfit.stats.design import Contrast, Design, Untestable, build_design
from plyfit.stats.effects import person_numbers
from plyfit.stats.regression import is_full_rank
from plyfit.stats.terms import DesignLayout, People

MOST_PREDICTORS, MOST_OWN_SLOPES = 50, 2
_FEWEST_FOR_A_SLOPE = 3
"""With fewer sessions, a person's own slope cannot be told from the noise of a session."""


class SplitColumn(NamedTuple):
    """A column of a design, or its `within` or `between` part."""

    place: int
    contrast: Contrast
    part: str
    design: str
    """How its coefficient is reported. If not at all, it is only held constant."""


@dataclass(frozen=True, eq=False)
class Split:
    """A formula's design, in which what varies within people has a column each way (Mundlak)."""

    design: Design
    people: People
    columns: list[SplitColumn]

    @classmethod
    def of(
        cls, table: pd.DataFrame, formula: Formula, in_both_ways: Collection[Variable] = ()
    ) -> Self:
        """A covariate is split, and so is whatever is `in_both_ways`. Conditions are not, or those
        who had fewer of them would seem to be a group."""
        design = build_design(table, formula)
        rows = table.loc[design.data.index]
        people, columns = People(person_numbers(rows)), []
        layout = DesignLayout(design, people, pd.factorize(rows["condition"])[0], robust=False)
        for term, plan in layout.plans.items():
            parts = {"": plan.designs[0]}
            if len(term) == 1 and term[0] in in_both_ways:
                parts = {part: part for part in ("within", "between")}
            elif plan.is_covariate and "within" in plan.designs:
                parts = {part: part * (part in plan.designs) for part in (*plan.designs, "between")}
            columns += [
                SplitColumn(n, design.contrasts[n], *each)
                for each in parts.items()
                for n in plan.columns
            ]
        kept: list[SplitColumn] = []
        # A part that follows from the others, or that no one has, is left out.
        for column in sorted(columns, key=lambda each: (not each.design, bool(each.part))):
            matrix = cls(design, people, [*kept, column]).matrix()
            centred = matrix - matrix.mean(axis=0)
            varies = np.ptp(matrix[:, -1]) > 1e-9 * np.ptp(design.matrix[:, column.place])
            if varies and is_full_rank(centred):
                kept.append(column)
            elif not column.part:
                raise Untestable(
                    "the terms cannot be told apart, since some follow from the others"
                )
        return cls(design, people, [each for each in columns if each in kept])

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


class NeededTerms(NamedTuple):
    """Some observed terms that a question needs in the model, for some rows."""

    rows: pd.Index
    terms: tuple[Term, ...]
    marked: pd.Index | None = None
    """Rows that have a mean of their own."""


class Predictors:
    """The model's predictors. They span the experiments, the conditions and every block.

    They are made orthogonal, so that naming a thing twice does not widen its prior.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self._table, self._basis = table, np.full((len(table), 1), len(table) ** -0.5)
        self._lengths: list[float] = []
        self.terms: list[str] = []
        self.slopes: dict[str, Floats] = {}
        """Those on which each person has a slope of their own."""
        for names in (["experiment"], ["experiment", "condition"]):
            cells = table.groupby(names, dropna=False).ngroup().to_numpy()
            if table[names[-1]].nunique() > 1:
                self._span(np.eye(cells.max() + 1)[cells], names[-1:])

    def add(self, block: NeededTerms) -> str:
        """Returns why the model cannot take the block, if it cannot."""
        index = self._table.index
        if block.marked is not None:
            self._span(1.0 * index.isin(block.marked)[:, None], ["norm group"])
        if not block.terms:
            return ""
        try:
            split = Split.of(self._table.loc[block.rows], Formula((), block.terms))
        except Untestable as reason:
            return str(reason)
        # Those who lack a value get a mean of their own.
        given = pd.DataFrame(split.matrix(), split.rows).assign(known=1.0)
        matrix = given.reindex(index, fill_value=0.0).to_numpy()
        if not self._span(matrix, [each.contrast.term for each in split.columns]):
            return f"the model of the study takes at most {MOST_PREDICTORS} contrasts in all"
        for (_, contrast, _, design), values in zip(split.columns, matrix.T, strict=False):
            is_line = (design, contrast.kind, len(contrast.variables)) == ("within", "slope", 1)
            has_room = len(self.slopes) < MOST_OWN_SLOPES
            if is_line and has_room and np.median(split.people.rows) >= _FEWEST_FOR_A_SLOPE:
                scaled = values / (2 * values[matrix[:, -1] > 0].std())
                self.slopes.setdefault(contrast.variables[0].column, scaled)
        return ""

    def _span(self, columns: Floats, terms: list[str]) -> bool:
        """By Gram and Schmidt. Returns whether there is room."""
        basis, lengths = self._basis, [*self._lengths]
        for column in columns.T:
            rest = column - basis @ (basis.T @ column)
            if (length := np.linalg.norm(rest)) > 1e-6 * np.linalg.norm(column):
                basis = np.column_stack([basis, rest / length])
                # A step of 1 is from one level to the other, however few have it, or two SDs.
                has_two_levels = len(np.unique(column.round(9))) == 2
                lengths.append(length / (np.ptp(column) if has_two_levels else 2 * rest.std()))
        if has_room := len(lengths) <= MOST_PREDICTORS:
            self._basis, self._lengths = basis, lengths
            self.terms = list(dict.fromkeys(self.terms + terms))
        return has_room

    def units(self) -> Units:
        people, count = People(person_numbers(self._table)), len(self._table)
        predictors = self._basis[:, 1:] * self._lengths
        slopes = np.reshape([*self.slopes.values()], (len(self.slopes), count)).T
        means = people.means(predictors)[people.of_row]
        return Units(predictors, means, slopes, people.of_row, people.first_row)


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

    The formula's other predictors stay. What it leaves out follows by regression on its terms.
    """
    places = table.index.get_indexer(rows)
    known = np.hstack(units[:3])[places]
    shifts = np.zeros((len(changes), *known.shape))
    if formula.terms:
        own = table.loc[rows]
        split, stacked = Split.of(own, formula), [own, *(own.assign(**each) for each in changes)]
        whole = build_design(pd.concat(stacked, ignore_index=True), formula).matrix
        real, *others = whole.reshape(len(stacked), len(rows), -1)
        if real.shape != split.design.matrix.shape:
            raise Untestable("no one of the others has this person's level of a covariate")
        slopes = np.linalg.lstsq(np.c_[split.matrix(real), np.ones(len(rows))], known)[0]
        # A covariate with a slope in each way moves along the first, where most of its variance is.
        first = {each.place: n for n, each in reversed(list(enumerate(split.columns)))}
        shifts = (np.array(others) - real)[..., list(first)] @ slopes[list(first.values())]
    people, ends = People(units.person[places]), np.array([1, 2]) * units.predictors.shape[1]
    moved = (np.hsplit(known + shift, ends) for shift in shifts)
    return [Units._make([*each, people.of_row, people.first_row]) for each in moved]
