"""Do some measures carry an effect? Each path is a regression in the population."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from plyfit.formula import Formula, Variable
from plyfit.models.policy import Floats
from plyfit.population.estimands import Estimand, Row
from plyfit.population.projection import Projection
from plyfit.stats import remarks
from plyfit.stats.design import Untestable, outcome_values
from plyfit.stats.settings import Mediation

TO_MEDIATOR, FROM_MEDIATOR = "cause to mediator", "mediator to outcome"
INDIRECT, DIRECT, TOTAL = "indirect", "direct", "total"
AS_EXACT = "a mediator without a posterior is taken as exact, which understates its part"
_FEWEST_SPARE = 4
"""People beyond a regression's coefficients. With fewer, its interval rests on normality alone."""


def about_mediation(question: Mediation) -> Row:
    *mediators, outcome = (formula := question.formula()).outcomes
    return {
        "model": question.model,
        "experiment": question.experiment or "",
        "cause": str(formula.predictors[0]),
        "mediator": " + ".join(map(str, mediators)),
        "outcome": str(outcome),
        "adjusted_for": " + ".join(question.adjust_for),
    }


def regressions_of(question: Mediation) -> list[tuple[Variable, Formula]]:
    """Each mediator and then the outcome on the cause, and last the outcome on all of them."""
    *mediators, outcome = (formula := question.formula()).outcomes
    numbers = tuple((Variable(each.column, each.function or "numeric"),) for each in mediators)
    simple = [(each, Formula((), formula.terms)) for each in formula.outcomes]
    return [*simple, (outcome, Formula((), formula.terms + numbers))]


def paths_of(question: Mediation, table: pd.DataFrame, fitted: Collection[str]) -> Estimand:
    """For each contrast of the cause, the paths of all mediators together and of each."""
    *mediators, _ = (formula := question.formula()).outcomes
    asked = question.rows_of(table)
    known = pd.concat([outcome_values(asked, each) for each in formula.outcomes], axis=1).dropna()
    regressions = regressions_of(question)
    numbers = [*formula.terms[0], *regressions[-1][1].predictors[-len(mediators) :]]
    projections = [
        Projection(table, known.index, *each, fitted, in_both_ways=numbers) for each in regressions
    ]
    simple, whole = projections[-2].split, projections[-1].split
    if simple.people.count < (needed := len(whole.design.contrasts) + 1 + _FEWEST_SPARE):
        raise Untestable(
            f"it takes {needed} people, and only {simple.people.count} have all values"
        )
    causes = [each for each in simple.columns if each.contrast.variables == formula.terms[0]]
    # A cause that varies in both ways is followed where most of its variance is.
    whole_cause = simple.design.matrix[:, [each.place for each in causes]]
    is_within = simple.people.deviations(whole_cause).var() > whole_cause.var(axis=0).mean() / 2
    part = "within" if is_within else "between"
    causes = [each for each in causes if each.part == part]
    if not all(each.design for each in causes):
        raise Untestable("the outcome does not vary within people, as the cause does")
    last = len(whole.design.contrasts) - len(mediators)
    by_column = {(each.place, each.part): place for place, each in enumerate(whole.columns)}
    try:
        seconds = [by_column[last + n, part] for n in range(len(mediators))]
        directs = [by_column[each.place, part] for each in causes]
    except KeyError:
        raise Untestable(f"a mediator has no variation of its own {part} people") from None
    names = list(map(str, mediators))

    def paths(coefficients: list[Floats]) -> Iterator[tuple[int, str, str, Floats]]:
        *firsts, total, both = coefficients
        for number, cause in enumerate(causes):
            place, together = simple.columns.index(cause), " + ".join(names)
            pairs = [(a[..., place], both[..., b]) for a, b in zip(firsts, seconds, strict=True)]
            yield number, together, INDIRECT, np.sum([a * b for a, b in pairs], axis=0)
            yield number, together, DIRECT, both[..., directs[number]]
            yield number, together, TOTAL, total[..., place]
            for name, (first, second) in zip(names, pairs, strict=True):
                if len(names) > 1:
                    yield number, name, INDIRECT, first * second
                yield number, name, TO_MEDIATOR, first
                yield number, name, FROM_MEDIATOR, second

    notes = [*remarks.on_coding(formula.terms[0], formula, simple.design.data)]
    notes += [AS_EXACT] * any(each.column not in fitted for each in mediators)
    people = simple.people
    rows = [
        {
            "mediator": mediator,
            "contrast": (contrast := causes[number].contrast).label,
            "design": part,
            "people": people.repeated if part == "within" else people.count,
            "path": path,
            "obstacle": remarks.obstacle(contrast, simple.design.data, people.of_row),
            "note": "; ".join(notes),
        }
        for number, mediator, path, _ in paths(
            [np.zeros(len(p.split.columns)) for p in projections]
        )
    ]
    return Estimand(projections, lambda each: np.stack([p[-1] for p in paths(each)], axis=-1), rows)
