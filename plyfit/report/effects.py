"""What the comparisons ask: one effect for each outcome and set of related terms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from plyfit.data import safe_name
from plyfit.formula import Term, Variable, parse_formula
from plyfit.results.labels import Label, label_of
from plyfit.results.population import POOLED_EFFECTS
from plyfit.stats.settings import Comparison


@dataclass(frozen=True)
class AskedEffect:
    """It gets one finding, and one figure."""

    number: int
    comparison: Comparison
    outcome: Variable
    terms: tuple[Term, ...]
    """All of the same columns, such as `age` and `I(age^2)`."""

    @property
    def predictors(self) -> Term:
        return min(self.terms, key=lambda term: sum(each.power for each in term))

    @property
    def is_curve(self) -> bool:
        return len(self.terms) > 1 or any(each.function in ("poly", "s") for each in self.terms[0])

    def label(self, variable: Variable) -> Label:
        is_raw = self.is_curve and variable != self.outcome
        return label_of(variable.column if is_raw else variable, self.comparison.experiment)

    def rows_in(self, table: pd.DataFrame, any_outcome: bool = False) -> pd.DataFrame:
        """Its rows of a table of effects."""
        terms = [":".join(map(str, term)) for term in self.terms]
        is_own = table["outcome"].eq(str(self.outcome)) | any_outcome
        return table[table["comparison"].eq(self.number) & table["term"].isin(terms) & is_own]

    def curves_in(self, curves: pd.DataFrame) -> pd.DataFrame:
        """Its outcome's rows of the population's curves."""
        return curves[
            curves["comparison"].eq(self.number) & curves["outcome"].eq(str(self.outcome))
        ]


def effects_asked(comparisons: Sequence[Comparison]) -> dict[str, AskedEffect]:
    """By the name of their figures. An outcome's first effect has the plain one."""
    found: dict[str, AskedEffect] = {}
    for number, comparison in enumerate(comparisons, 1):
        formula = parse_formula(comparison.formula)
        related: dict[frozenset[str], list[Term]] = {}
        for term in formula.terms:
            related.setdefault(frozenset(each.column for each in term), []).append(term)
        for outcome in formula.outcomes:
            for place, terms in enumerate(related.values()):
                by = "_by_" + "_and_".join(each.column for each in terms[0])
                name = f"{number}_{file_name(str(outcome) + by * bool(place))}"
                found[name] = AskedEffect(number, comparison, outcome, tuple(terms))
    return found


def as_effects(table: pd.DataFrame) -> pd.DataFrame:
    """A table of regressions, or of pooled effects, with all the columns of the latter."""
    table = table.reindex(columns=[*POOLED_EFFECTS, *{"df"} - POOLED_EFFECTS.keys()])
    texts = ["experiment", "term", "contrast", "kind", "fails", "obstacle", "left_out", "note"]
    table[texts] = table[texts].astype(object).fillna("")
    return table.assign(pooled=table["pooled"].eq(True))


def contrast_of(row: pd.Series) -> str:
    """A row's contrast, with each slope's step in the predictor's label and unit."""
    return re.sub(
        r"per unit of ([^(),]+(?:\([^()]*\))?)",
        lambda match: f"per {label_of(match[1], row['experiment']).step}",
        row["contrast"],
    )


def file_name(name: str) -> str:
    return name if re.fullmatch("[a-z0-9_]{1,60}", name) else safe_name(name)
