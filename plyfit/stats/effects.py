"""Differences between groups and conditions, and effects of covariates. The person is the unit.

With two groups or two conditions, the tests are Student's t tests.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from plyfit.data import UNIT
from plyfit.errors import PlyfitError
from plyfit.formula import Formula, Term, Variable, parse_formula
from plyfit.results.comparisons import EFFECTS
from plyfit.results.tables import PERSON
from plyfit.stats import remarks
from plyfit.stats.design import (
    Contrast,
    Design,
    Untestable,
    complete_rows,
    design_of,
    outcome_values,
    variable_values,
)
from plyfit.stats.formatting import number
from plyfit.stats.numbers import adjusted, as_people
from plyfit.stats.regression import Estimate
from plyfit.stats.settings import Comparison, Method, check_method
from plyfit.stats.strata import Strata
from plyfit.stats.terms import DesignLayout, People, TermTest

_FEWEST_DF = 2


def estimate_effects(
    participants: pd.DataFrame,
    formula: str,
    *,
    correction: str = "holm",
    method: Method = "least_squares",
) -> pd.DataFrame:
    """A row for each outcome and contrast of `formula`, with its interval, test and effect size.

    `participants` has one row for each person and condition. `correction` is a method of
    statsmodels' `multipletests`, or `none`. `method` may also be `robust`, for Huber's regression,
    or `rank`, for Spearman's correlation. Each row has the standardised coefficient, and the
    omnibus test of its whole term. An outcome that cannot be tested gets a row with the reason in
    `note`.
    """
    check_method(method, parse_formula(formula))
    rows = effect_rows(participants, Comparison(formula=formula, method=method))
    return corrected(pd.DataFrame(rows, columns=EFFECTS), correction)


def run_comparisons(
    participants: pd.DataFrame, comparisons: Sequence[Comparison], correction: str
) -> pd.DataFrame:
    """The effects of all of a config's comparisons, numbered from 1, and corrected together."""
    rows = [
        {"comparison": place, "model": each.model, "experiment": each.experiment or "", **row}
        for place, each in enumerate(comparisons, 1)
        for row in effect_rows(each.rows_of(participants), each)
    ]
    table = pd.DataFrame(rows, columns=["comparison", "model", "experiment", *EFFECTS])
    return corrected(table, correction)


def corrected(table: pd.DataFrame, correction: str) -> pd.DataFrame:
    """Contrasts are one family of tests, and whole terms another."""
    term = table.filter(["comparison", "outcome", "term", "design"])
    of_terms = adjusted(table["omnibus_p"].mask(term.duplicated()), correction)
    return table.assign(
        p_adjusted=adjusted(table["p"], correction),
        omnibus_p_adjusted=of_terms.ffill().where(table["omnibus_p"].notna()),
    )


def person_numbers(participants: pd.DataFrame) -> np.ndarray:
    """For each row, a number that stands for its person."""
    return as_people(participants).groupby(PERSON, dropna=False).ngroup().to_numpy()


def check_table(participants: pd.DataFrame, formula: Formula) -> None:
    formula.check(list(participants.columns))
    if participants.duplicated(UNIT).any():
        raise PlyfitError(
            "a comparison takes one row for each person and condition: choose one model, and "
            "average its folds"
        )


def effect_rows(participants: pd.DataFrame, comparison: Comparison) -> list[dict[str, Any]]:
    check_table(participants, formula := parse_formula(comparison.formula))
    table = participants.reset_index(drop=True)
    about = {"formula": comparison.formula, "method": comparison.method}
    return [
        about | row
        for outcome in formula.outcomes
        for row in outcome_rows(table, outcome, formula, comparison)
    ]


def outcome_rows(
    table: pd.DataFrame, outcome: Variable, formula: Formula, comparison: Comparison
) -> list[dict[str, Any]]:
    """A row for each contrast, or else one that says why there is none."""
    try:
        values = outcome_values(table, outcome).to_numpy()
        question = TestedTerms(table[~np.isnan(values)], formula, comparison.method)
        names = [each.column for each in (outcome, *formula.predictors)]
        notes = [*remarks.on_rows(table, question.rows, names)]
        notes += remarks.on_groups(table, question.rows, outcome, formula.predictors)
        found = list(question.answers(outcome, values[question.rows], notes))
        used = table.loc[question.rows]
        for other, is_new in other_references(used, formula) if comparison.pairwise else ():
            rows = TestedTerms(used, other, comparison.method).answers(
                outcome, values[used.index], notes
            )
            found += [row for row in rows if is_new(row["coded"])]
    except Untestable as reason:
        note = f"not tested: {reason}"
        found = [{"term": "", "contrast": "", "obstacle": "untestable", "note": note}]
    terms = [row["term"] for row in found]
    found.sort(key=lambda row: terms.index(row["term"]))
    return [{"outcome": str(outcome)} | row for row in found]


def other_references(
    table: pd.DataFrame, formula: Formula
) -> Iterator[tuple[Formula, Callable[[Contrast], bool]]]:
    """The formula with other reference levels for a term's factors, and what tells the contrasts
    that this adds: those of later levels with the references."""
    for term in formula.terms:
        coded = {v: variable_values(table, v) for v in term if formula.has_margin(term, v)}
        levels = {
            variable: values.cat.remove_unused_categories().cat.categories.tolist()
            for variable, values in coded.items()
            if values.dtype == "category"
        }
        for places in list(product(*(range(len(each) - 1) for each in levels.values())))[1:]:
            swapped, earlier = {}, set()
            for (variable, own), place in zip(levels.items(), places, strict=True):
                swapped[variable] = Variable(variable.column, "C", own[place])
                earlier |= {(swapped[variable], level) for level in own[:place]}
            terms = tuple(tuple(swapped.get(each, each) for each in t) for t in formula.terms)
            changed = terms[formula.terms.index(term)]
            yield Formula(formula.outcomes, terms), partial(_is_new, changed, earlier)


def _is_new(term: Term, earlier: set[tuple[Variable, str]], contrast: Contrast) -> bool:
    return contrast.variables == term and earlier.isdisjoint(contrast.levels)


class TestedTerms:
    """A formula's terms, on the rows that have their values."""

    def __init__(self, table: pd.DataFrame, formula: Formula, method: Method) -> None:
        data = complete_rows(table, formula)
        self.rows, table = data.index, table.loc[data.index]
        self._people = people = People(person_numbers(table))
        condition = pd.factorize(table["condition"])[0]
        self._data = data
        self._is_ranked = method == "rank"
        if self._is_ranked:
            # If only the outcome varies within people, it is their means that are ranked.
            if len(data.assign(person=people.of_row).drop_duplicates()) == people.count:
                data, condition = data.iloc[people.first_row], condition[people.first_row]
                people = People(np.arange(people.count))
            data = data.apply(lambda each: each if each.dtype == "category" else each.rank())
        self._layout = DesignLayout(design_of(data, formula), people, condition, method == "robust")
        self._coding = {
            term: [] if self._is_ranked else list(remarks.on_coding(term, formula, data))
            for term in formula.terms
        }

    def answers(
        self, outcome: Variable, values: np.ndarray, notes: list[str]
    ) -> Iterator[dict[str, Any]]:
        layout = self._layout
        if not np.ptp(values):
            raise Untestable(f"{outcome} does not vary among the people who have all values")
        if self._is_ranked:
            values = values if layout.people is self._people else self._people.means(values)
            values = pd.Series(values).rank().to_numpy()
        strata = Strata(layout, values)
        for term, plan in layout.plans.items():
            for design in plan.designs:
                omnibus = omnibus_test(strata.estimate(plan, plan.columns, design))
                shared = [*notes, *remarks.on_layout(layout, term, design), *self._coding[term]]
                if len(plan.columns) > 1 and not omnibus.get("omnibus_df2", 0) > 0:
                    shared.append("there are too few people for an omnibus test")
                for column in plan.columns:
                    row = self._row(strata, plan, column, design, values)
                    own = _remarks_on_row(row, strata, plan, column)
                    yield row | omnibus | {"note": "; ".join([*shared, *own])}

    def _row(
        self, strata: Strata, plan: TermTest, column: int, design: str, values: np.ndarray
    ) -> dict[str, Any]:
        people, contrast = self._layout.people, self._layout.design.contrasts[column]
        row = _t_test(strata.estimate(plan, [column], design))
        row |= {"term": contrast.term, "contrast": contrast.label, "design": design}
        row |= {"kind": contrast.kind, "coded": contrast}
        row["obstacle"] = remarks.obstacle(contrast, self._data, self._people.of_row)
        row["people"] = people.repeated if design == "within" else people.count
        row |= _effect_size(contrast, row, strata)
        row |= _standardised(row, self._layout.design.factors[column], values, people)
        return row | _in_ranks(row, contrast, self._layout.design) if self._is_ranked else row


def _remarks_on_row(
    row: dict[str, Any], strata: Strata, plan: TermTest, column: int
) -> Iterator[str]:
    if math.isnan(row["p"]):
        yield f"too few people have the values that a test of {row['contrast']} needs"
    elif row["df"] < _FEWEST_DF:
        yield "so few people can line up by chance, and the interval then looks far too narrow"
    elif row["design"] == "both":
        parts = (_t_test(strata.estimate(plan, [column], each)) for each in ("within", "between"))
        within, between = (f"{number(each['estimate'])} ± {number(each['se'])}" for each in parts)
        yield f"{row['contrast']} is {within} within people and {between} between them"


def _t_test(found: Estimate) -> dict[str, Any]:
    from scipy.special import stdtr, stdtrit

    estimate, df = found.values[0], round(found.df, 9)
    se = math.sqrt(found.covariance[0, 0]) if df > 0 else math.nan
    margin, t = stdtrit(df, 0.975) * se, estimate / se if se else math.nan
    interval = {"low": estimate - margin, "high": estimate + margin}
    return {
        "estimate": estimate,
        "se": se,
        **interval,
        "t": t,
        "df": df,
        "p": 2 * stdtr(df, -abs(t)),
    }


def omnibus_test(found: Estimate) -> dict[str, Any]:
    from scipy.special import fdtrc

    if not (found.df > 0 and np.diag(found.covariance).all()):
        return {}
    (f, df), count = found.omnibus(), len(found.values)
    degrees = {"omnibus_df1": count, "omnibus_df2": round(df, 9)}
    return {"omnibus_f": f, **degrees, "omnibus_p": fdtrc(count, df, f)}


def _effect_size(contrast: Contrast, row: dict[str, Any], strata: Strata) -> dict[str, Any]:
    if not contrast.is_difference:
        size, kind = row["t"] / math.sqrt(row["t"] ** 2 + row["df"]), "partial r"
    elif row["design"] == "within":
        size, kind = row["estimate"] / (strata.residual_sd["within"] * math.sqrt(2)), "dz"
    else:
        size, kind = row["estimate"] / strata.residual_sd["between"], "d"
    return {"effect_size": size, "effect_kind": kind}


def _standardised(
    row: dict[str, Any], factors: list[np.ndarray], values: np.ndarray, people: People
) -> dict[str, Any]:
    """With the outcome and numeric predictors in standard deviations. Levels stay as they are."""
    outcome, *predictors = (
        np.std(people.means(each) if row["design"] == "between" else each, ddof=1)
        for each in (values, *factors)
    )
    scale = math.prod(predictors) / outcome
    return {"standardised": row["estimate"] * scale} | {
        f"standardised_{end}": row[end] * scale for end in ("low", "high")
    }


def _in_ranks(row: dict[str, Any], contrast: Contrast, design: Design) -> dict[str, Any]:
    """A slope of ranks means little until it is standardised. Alone, it is then Spearman's r."""
    if contrast.is_difference:
        return {"contrast": f"{contrast.label}, in mean rank"}
    r, ends = row["standardised"], [row["standardised_low"], row["standardised_high"]]
    se = (ends[1] - ends[0]) / (row["high"] - row["low"]) * row["se"]
    kind = "partial rank r"
    if len(design.contrasts) == 1 and row["people"] == len(design.data) > 3 and abs(r) < 1:
        # Fisher's interval, with Bonett and Wright's variance for ranks.
        se_z = math.sqrt((1 + r**2 / 2) / (row["people"] - 3))
        ends = [math.tanh(math.atanh(r) + z * se_z) for z in (-1.959964, 1.959964)]
        kind, se = "Spearman's r", se_z * (1 - r**2)
    names = ("low", "high", "standardised_low", "standardised_high")
    label = f"with {contrast.term}, in ranks"
    found = {"contrast": label, "estimate": r, "se": se, "effect_kind": kind}
    return found | dict(zip(names, ends * 2, strict=True))
