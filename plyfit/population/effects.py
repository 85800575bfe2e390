"""A comparison's effects, read from the model of the study."""

from collections.abc import Collection, Iterator, Sequence
from operator import itemgetter

import numpy as np
import pandas as pd

from plyfit.formula import Formula, Variable
from plyfit.models.policy import Floats
from plyfit.population.diagnostics import p_of, with_ends
from plyfit.population.estimands import Estimand, Row, losses_without, note_failure
from plyfit.population.projection import Projected, Projection
from plyfit.stats import remarks
from plyfit.stats.design import Untestable
from plyfit.stats.effects import other_references, outcome_rows, person_numbers
from plyfit.stats.settings import Comparison


def effects_on(
    outcome: Variable,
    formula: Formula,
    comparison: Comparison,
    table: pd.DataFrame,
    fitted: Collection[str],
) -> list[Estimand]:
    """The formula's contrasts, then any further pairs of levels. `table` has the model's units."""
    rows = comparison.rows_of(table).index
    projection = Projection(table, rows, outcome, formula, fitted, comparison.method)
    used = table.loc[projection.split.rows]
    found = [_estimand(projection, range(len(projection.split.columns)), comparison)]
    for other, is_new in other_references(used, formula) if comparison.pairwise else ():
        again = Projection(table, used.index, outcome, other, fitted, comparison.method)
        places = [n for n, each in enumerate(again.split.columns) if is_new(each.contrast)]
        found.append(_estimand(again, places, comparison))
    return found


def _estimand(projection: Projection, places: Collection[int], comparison: Comparison) -> Estimand:
    split, rows = projection.split, list[Row]()
    for place in places:
        _, contrast, _, design = split.columns[place]
        data, term = split.design.data, contrast.variables
        label = contrast.label
        if comparison.method == "rank":
            label = (
                f"{label}, in mean rank" if contrast.is_difference else f"with {term[0]}, in ranks"
            )
        rows += [
            {
                "outcome": str(projection.outcome),
                "term": contrast.term,
                "contrast": label,
                "kind": contrast.kind,
                "design": design,
                "people": split.people.repeated if design == "within" else split.people.count,
                "pooled": True,
                "obstacle": projection.obstacle(contrast),
                "note": "; ".join(remarks.on_coding(term, projection.formula, data)),
                "column": place,
            }
        ] * bool(design)
    if not rows:
        raise Untestable(f"{projection.outcome} does not vary within people, as the terms do")
    columns = [row["column"] for row in rows]
    return Estimand([projection], lambda coefficients: coefficients[0][..., columns], rows)


def finished_rows(estimands: Sequence[Estimand], comparison: Comparison) -> Iterator[Row]:
    """One outcome's rows, term by term, with their sizes and the test of each whole term."""
    term_of = itemgetter("term", "design")
    terms = [*map(term_of, estimands[0].rows)]
    for term in dict.fromkeys(terms):
        is_own = np.array([each == term for each in terms])
        omnibus = _omnibus(estimands[0].draws[:, is_own])
        for estimand in estimands:
            for row, draws in zip(estimand.rows, estimand.draws.T, strict=True):
                if term_of(row) == term:
                    yield row | omnibus | _sizes(row, draws, estimand.fits[0], comparison)


def _sizes(row: Row, draws: Floats, fit: Projected, comparison: Comparison) -> Row:
    if row["kind"] == "difference":
        sizes, kind = draws / fit.residual_sd, "d"
    else:
        explained = draws * fit.own_sd[:, row["column"]]
        sizes, kind = explained / np.hypot(explained, fit.residual_sd), "partial r"
    found = {
        "t": row["estimate"] / row["se"],
        "effect_kind": kind,
        **with_ends("effect_size", sizes),
    }
    found |= with_ends("standardised", draws * fit.standardised[:, row["column"]])
    if limit := comparison.negligible.get(row["outcome"]):
        found |= {"negligible": limit, "share_negligible": (abs(draws) < limit).mean()}
    return found


def _omnibus(draws: Floats) -> Row:
    """Wald's test on the posterior's mean and covariance."""
    from scipy.special import chdtrc

    if (count := draws.shape[1]) == 1:
        return {"omnibus_df1": 1, "omnibus_p": p_of(draws)}
    scores = draws.mean(axis=0) / draws.std(axis=0)
    distance = scores @ np.linalg.pinv(np.corrcoef(draws.T)) @ scores
    return {"omnibus_df1": count, "omnibus_p": chdtrc(count, distance)}


def regression_rows(
    table: pd.DataFrame, outcome: Variable, formula: Formula, comparison: Comparison
) -> list[Row]:
    """The rows of an outcome and terms that hold no fitted value, and who carries a finding."""
    from scipy.special import stdtr

    key, person = itemgetter("term", "contrast", "design"), person_numbers(table)
    rows = [row | {"pooled": False} for row in outcome_rows(table, outcome, formula, comparison)]
    tested = [row for row in rows if np.isfinite(row.get("p", np.nan))]
    limit = comparison.negligible.get(str(outcome), 0)
    for row in tested if limit else ():
        ends = stdtr(row["df"], (np.array([-limit, limit]) - row["estimate"]) / row["se"])
        row |= {"negligible": limit, "share_negligible": ends[1] - ends[0]}
    clear = {key(row): row for row in tested if row["p"] < 0.05 and not row["obstacle"]}
    for estimand in effects_on(outcome, formula, comparison, table, ()) if clear else ():
        (projection,) = estimand.projections
        influence = projection.fit({}, np.ones(projection.people)).influence
        for asked in (each for each in estimand.rows if key(each) in clear):
            row = clear[key(asked)]
            losses = losses_without(estimand, asked | row, influence[:, asked["column"]])
            is_kept = person != losses.argmax()
            again = outcome_rows(
                table[is_kept].reset_index(drop=True), outcome, formula, comparison
            )
            without = next((each for each in again if "p" in each and key(each) == key(row)), {})
            row |= {f"one_person_{end}": without.get(end, np.nan) for end in ("low", "high")}
            row["one_person"] = without.get("estimate", np.nan)
            row["left_out"] = table["participant"][~is_kept].iloc[0]
            note_failure(row, "one_person")
    return rows
