"""Effects from the study as one model.

Each draw of the pooled model gives everyone plausible values, which get the test that
`estimate_effects` would give them. An effect's posterior is the mixture of those tests' t
distributions, so it holds both the spread between people and what is unknown of each.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from plyfit.fitting.posterior import Posterior
from plyfit.formula import Formula, Variable, parse_formula
from plyfit.measures.estimates import NOT_POOLED
from plyfit.models.policy import Floats
from plyfit.population.pooled import Pooled, pool_rows, posteriors_of, quantities_of
from plyfit.results.comparisons import EFFECTS
from plyfit.stats import remarks
from plyfit.stats.design import Untestable, outcome_values
from plyfit.stats.effects import (
    Question,
    corrected,
    effect_rows,
    omnibus_test,
)
from plyfit.stats.formatting import listed
from plyfit.stats.regression import Estimate
from plyfit.stats.settings import Comparison, Method

Row = dict[str, Any]

_BATCHES, _MOST_NOISE = 10, 0.2
"""The sampler's own error, from the means of batches of draws, may be this share of the SE."""

_CLEAR = 0.05

TOO_FEW_DRAWS = "another seed would give a visibly different estimate: raise posterior.draws"
TRADE_OFF = "this may belong to other parameters: if all are free to differ, it is"
ALL_FREE = "all parameters were free to differ, given a clear effect on"


def pool_effects(
    participants: pd.DataFrame,
    posteriors: Sequence[Posterior],
    comparisons: Sequence[Comparison],
    correction: str = "holm",
    *,
    draws: int = 500,
    seed: int = 0,
    width: float = 1.0,
) -> pd.DataFrame:
    """As `run_comparisons`, but each effect carries every person's uncertainty.

    `width` multiplies the scales of the population's prior.
    """
    rows = [
        {"comparison": place, "model": each.model, "experiment": each.experiment or "", **row}
        for place, each in enumerate(comparisons, 1)
        for row in _effects(each.rows_of(participants), posteriors, each, draws, seed, width)
    ]
    table = pd.DataFrame(rows, columns=["comparison", "model", "experiment", *EFFECTS])
    return corrected(table, correction)


def _effects(
    table: pd.DataFrame,
    posteriors: Sequence[Posterior],
    comparison: Comparison,
    draws: int,
    seed: int,
    width: float,
) -> Iterator[Row]:
    formula, table = parse_formula(comparison.formula), table.reset_index(drop=True)
    # This also checks the formula and the table.
    plain = effect_rows(table, comparison.formula, comparison.method)
    own = posteriors_of(table, posteriors)
    uncertain = quantities_of(list(own.values()))
    predictors = [each for each in formula.predictors if each.column in uncertain]
    known_terms = tuple(term for term in formula.terms if not set(term) & set(predictors))
    models: dict[Formula, Pooled] = {}

    for outcome in formula.outcomes:
        about = {"formula": comparison.formula, "outcome": str(outcome)}
        if not predictors and outcome.column not in uncertain:
            same = (row for row in plain if row["outcome"] == str(outcome))
            yield from (row | {"note": _joined(NOT_POOLED, row["note"])} for row in same)
            continue
        try:
            if len({each.column for each in (outcome, *predictors)} & set(uncertain)) > 1:
                raise Untestable("the pooled model relates no fitted value to another")
            # Plausible values of a predictor must know the outcome, or its slope would shrink.
            extra = (Variable(outcome.column, outcome.function or "numeric"),)
            given = Formula((), (*known_terms, extra) if predictors else known_terms)
            if given not in models:
                models[given] = pool_rows(
                    table, own.values(), given, draws=draws, seed=seed, width=width
                )
            pooled = models[given]
            left_out = [f"{len(table) - len(own)} without a posterior are left out"]
            notes = [
                *left_out[: len(own) < len(table)],
                *remarks.on_rows(table.loc[list(own)], pooled.table.index, given.predictors),
            ]
            quantity = (predictors or [outcome])[0].column
            test = partial(_tested, pooled.table, quantity, formula, outcome, comparison.method)
            found = list(_safest(partial(test, notes=notes), pooled, quantity, bool(predictors)))
        except Untestable as reason:
            found = [{"term": "", "contrast": "", "note": f"not tested: {reason}"}]
        yield from (about | {"method": comparison.method} | row for row in found)


def _safest(
    test: Callable[[Floats], list[Row]], pooled: Pooled, quantity: str, is_predictor: bool
) -> Iterator[Row]:
    """A quantity is tested alone, which has more power, unless the term clearly changes any."""
    changed = pooled.clearly_changed
    everything = list(dict.fromkeys(chain(*changed.values())))
    together = cache(lambda: test(pooled.joint_draws(quantity)))
    for place, alone in enumerate(test(pooled.draws(quantity))):
        # Every slope of a regression rests on the plausible values of its fitted predictor.
        if names := everything if is_predictor else changed.get(alone["term"]):
            row = together()[place]
            yield row | {"note": _joined(row["note"], f"{ALL_FREE} {listed(names)}")}
        elif pooled.trades_off and alone["p"] < _CLEAR:
            yield _with_trade_off(alone, together()[place])
        else:
            yield alone


def _with_trade_off(alone: Row, together: Row) -> Row:
    """Warn of a clear effect that the model of all parameters does not bear out."""
    low, high = together["low"], together["high"]
    if low * high > 0 and low <= alone["estimate"] <= high:
        return alone
    numbers = f"{together['estimate']:.2g} (95% interval {low:.2g} to {high:.2g})"
    return alone | {"note": _joined(alone["note"], f"{TRADE_OFF} {numbers}")}


def _tested(
    table: pd.DataFrame,
    quantity: str,
    formula: Formula,
    outcome: Variable,
    method: Method,
    draws: Floats,
    notes: list[str],
) -> list[Row]:
    """The formula's rows for one outcome, over these plausible values of one `quantity`."""
    question = None
    answers: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for values in draws:
        if not (question and outcome == Variable(quantity)):
            table = table.assign(**{quantity: values})
            values = outcome_values(table, outcome).to_numpy()
        if not (question and outcome.column == quantity):
            question = Question(table, formula, method)
        for row in question.answers(outcome, values, notes, with_parts=False):
            answers[row["term"], row["contrast"], row["design"]].append(row)
    return [_mixed(rows) for rows in answers.values()]


def _mixed(rows: list[Row]) -> Row:
    """One contrast's row, from its row for each draw."""
    draws = pd.DataFrame(rows)
    row = rows[0] | draws[["estimate", "df", "standardised"]].mean().to_dict()
    row["effect_size"] = draws["effect_size"].median()  # a draw with no spread makes d unbounded
    if draws["p"].isna().any():
        return row | dict.fromkeys(_OF_THE_TEST, math.nan)
    estimates, errors, df = (draws[name].to_numpy() for name in ("estimate", "se", "df"))
    row["se"] = math.sqrt((errors**2).mean() + estimates.var())
    row["t"] = row["estimate"] / row["se"]
    batches = [each.mean() for each in np.array_split(estimates, _BATCHES)]
    if np.std(batches, ddof=1) / math.sqrt(_BATCHES) > _MOST_NOISE * row["se"]:
        row["note"] = _joined(row["note"], TOO_FEW_DRAWS)
    row["low"], row["high"], row["p"] = mixture_interval(estimates, errors, df)
    scales = draws.eval("(standardised_high - standardised_low) / (high - low)").to_numpy()
    standardised = mixture_interval(draws["standardised"].to_numpy(), errors * scales, df)
    row["standardised_low"], row["standardised_high"] = standardised[:2]
    if row.get("omnibus_df1") == 1:
        row |= {"omnibus_f": row["t"] ** 2, "omnibus_p": row["p"]}
    elif "whole_term" in row:
        terms: list[Estimate] = draws["whole_term"].dropna().tolist()
        values = np.array([each.values for each in terms])
        covariance = np.mean([each.covariance for each in terms], axis=0) + np.cov(values.T)
        row |= omnibus_test(terms[0]._replace(values=values.mean(axis=0), covariance=covariance))
    return row


_OF_THE_TEST = [
    name
    for name in EFFECTS
    if name in ("se", "t", "p") or name.endswith(("low", "high", "_p", "_f"))
]


def mixture_interval(centres: Floats, scales: Floats, df: Floats) -> tuple[float, float, float]:
    """The 95% interval of an even mixture of t distributions, and twice its share beyond 0."""
    from scipy.optimize import brentq
    from scipy.special import stdtr, stdtrit

    def below(value: float, share: float = 0) -> float:
        return float(stdtr(df, (value - centres) / scales).mean()) - share

    reach = stdtrit(df, 0.99) * scales
    span = (centres - reach).min(), (centres + reach).max()
    low, high = (brentq(below, *span, args=(s,), xtol=1e-9 * scales.min()) for s in (0.025, 0.975))
    return low, high, 2 * min(below(0), float(stdtr(df, centres / scales).mean()))


def _joined(*notes: str) -> str:
    return "; ".join(filter(None, notes))
