"""Does a fitted quantity carry an effect? The product of two regressions' slopes, with an interval.

Error in a mediator shrinks its slope and leaves the rest to the direct path. So both regressions
are run on plausible values, which are drawn given the cause, the covariates and the outcome.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from plyfit.fitting.posterior import Posterior
from plyfit.formula import Formula, Variable
from plyfit.likelihood.blas import one_thread
from plyfit.models.policy import Floats
from plyfit.population.plausible import FEWEST_SPARE, has_quantity, posterior_of_rows
from plyfit.population.pooled import pool_rows
from plyfit.results.comparisons import MEDIATION
from plyfit.seeds import derive_seed
from plyfit.stats import remarks
from plyfit.stats.design import Untestable, build_design, outcome_values
from plyfit.stats.effects import person_numbers
from plyfit.stats.regression import Clustered, is_full_rank, regress
from plyfit.stats.settings import Mediation
from plyfit.stats.terms import People

TO_MEDIATOR, FROM_MEDIATOR = "cause to mediator", "mediator to outcome"
INDIRECT, DIRECT, TOTAL = "indirect", "direct", "total"
AS_EXACT = "the mediator has no posterior and is taken as exact, which understates its part"
_DRAWS = 40_000


def mediate(
    participants: pd.DataFrame,
    posteriors: Sequence[Posterior],
    questions: Sequence[Mediation],
    *,
    draws: int = 500,
    seed: int = 0,
) -> pd.DataFrame:
    """A row for each question, contrast of its cause and `path`, with a 95% interval."""
    rows = []
    for place, each in enumerate(questions, 1):
        mediator, outcome = (formula := each.formula()).outcomes
        about = {
            "mediation": place,
            "model": each.model,
            "experiment": each.experiment or "",
            "cause": str(formula.predictors[0]),
            "mediator": str(mediator),
            "outcome": str(outcome),
            "adjusted_for": " + ".join(each.adjust_for),
        }
        table = each.rows_of(participants).reset_index(drop=True)
        try:
            with one_thread():
                found = list(_paths(each, table, posteriors, draws, seed))
        except Untestable as reason:
            found = [{"path": "", "note": f"not estimated: {reason}"}]
        rows += [about | row for row in found]
    return pd.DataFrame(rows, columns=MEDIATION)


def _paths(
    question: Mediation, table: pd.DataFrame, posteriors: Sequence[Posterior], draws: int, seed: int
) -> Iterator[dict[str, Any]]:
    formula = question.formula()
    mediator, outcome = formula.outcomes
    own = posterior_of_rows(table, posteriors)
    for each in (outcome, *formula.predictors):
        if any(has_quantity(posterior, each.column) for posterior in own):
            raise Untestable(f"{each.column} is fitted, and only the mediator may be")
    own = own[[has_quantity(posterior, mediator.column) for posterior in own]]
    known = own.index if len(own) else outcome_values(table, mediator).dropna().index
    outcomes = outcome_values(table, outcome)[known].dropna()
    design = build_design(table.loc[outcomes.index], formula)
    rows = design.data.index
    outcomes, person = outcomes[rows].to_numpy(), person_numbers(table.loc[rows])
    contrasts = [each.label for each in design.contrasts if each.variables == formula.terms[0]]
    stratum = _Stratum(design.matrix, len(contrasts), People(person))

    if len(own):
        known_outcome = (Variable(outcome.column, outcome.function or "numeric"),)
        given = Formula((), (*formula.terms, known_outcome))
        pooled = pool_rows(table.loc[rows], own, given, draws=draws, seed=seed)
        values = pooled.trusted_draws(mediator.column)
        flat = pd.DataFrame({mediator.column: values.ravel()})
        mediators = outcome_values(flat, mediator).to_numpy().reshape(values.shape)
    else:
        mediators = outcome_values(table, mediator)[rows].to_numpy()[None]

    rng, each_draw = np.random.default_rng(derive_seed(seed, "paths")), _DRAWS // len(mediators)
    first = np.concatenate([stratum.slopes(each, each_draw, rng) for each in mediators])
    second = np.concatenate([stratum.slopes(outcomes, each_draw, rng, m) for m in mediators])
    total = stratum.slopes(outcomes, 20 * _DRAWS, rng)
    notes = [*remarks.on_rows(table, rows, [outcome, *formula.predictors])]
    notes += remarks.on_coding(formula.terms[0], formula, design.data)
    notes += [AS_EXACT] * (not len(own))
    about = {"design": stratum.name, "people": stratum.count, "note": "; ".join(notes)}
    for column, contrast in enumerate(contrasts):
        paths = {
            INDIRECT: first[:, column] * second[:, -1],
            DIRECT: second[:, column],
            TOTAL: total[:, column],
            TO_MEDIATOR: first[:, column],
            FROM_MEDIATOR: second[:, -1],
        }
        for path, found in paths.items():
            estimate, low, high = np.quantile(found, [0.5, 0.025, 0.975])
            p = 2 * (min((found > 0).sum(), (found < 0).sum()) + 0.5) / (len(found) + 1)
            ends = {"estimate": estimate, "low": low, "high": high, "p": p}
            yield about | {"contrast": contrast, "path": path} | ends


class _Stratum:
    """Regressions between people or within them, whichever holds more of the cause's variance."""

    def __init__(self, matrix: Floats, causes: int, people: People) -> None:
        self.people, self._causes = people, causes
        changes = people.deviations(matrix)[:, :causes]
        self._is_within = changes.var(axis=0).sum() > matrix[:, :causes].var(axis=0).sum() / 2
        self._repeated = people.rows[people.of_row] > 1
        self.name = "within" if self._is_within else "between"
        self.count = people.repeated if self._is_within else people.count
        parts = self._part(matrix)
        varies = np.ptp(parts, axis=0) > 1e-9 * np.ptp(matrix, axis=0)
        self._design = parts[:, varies]
        if self.count < (needed := varies.sum() + 2 + FEWEST_SPARE):
            raise Untestable(f"it takes {needed} people, and only {self.count} have all values")
        if not (varies[:causes].all() and is_full_rank(self._design)):
            raise Untestable(
                f"the cause and the covariates cannot be told apart {self.name} people"
            )

    def _part(self, values: Floats) -> Floats:
        if self._is_within:
            return self.people.deviations(values)[self._repeated]
        means = self.people.means(values)
        return means - means.mean(axis=0)

    def slopes(
        self, values: Floats, draws: int, rng: np.random.Generator, mediator: Floats | None = None
    ) -> Floats:
        """Draws of the cause's slopes, and then the mediator's, each from its t distribution."""
        design, places = self._design, list(range(self._causes))
        if mediator is not None:
            places.append(design.shape[1])
            design = np.column_stack([design, self._part(mediator)])
            if not is_full_rank(design):
                raise Untestable(f"the mediator has no variation of its own {self.name} people")
        intercepts = self.count if self._is_within else 1
        fit = regress(self._part(values), design, len(design) - intercepts - design.shape[1])
        errors = Clustered(fit, self.people.of_row[self._repeated]) if self._is_within else fit
        found = [errors.estimate([place]) for place in places]
        if not all(each.df > 0 for each in found):
            raise Untestable("a slope rests on one person alone")
        halves = np.array([rng.standard_t(each.df, draws // 2) for each in found])
        mirrored = rng.permuted(np.hstack([halves, -halves]), axis=1).T
        centres, variances = np.array([(each.values[0], each.covariance[0, 0]) for each in found]).T
        return centres + np.sqrt(variances) * mirrored
