"""One effect in one sentence, from its rows of a table of effects."""

import pandas as pd

from plyfit.report.effects import AskedEffect, contrast_of
from plyfit.results.population import OBSTACLES, REPEATS
from plyfit.stats.formatting import listed, number, p_value, to_known_digits

ALPHA = 0.05
SURE = 0.95
"""From this share of the posterior within the negligible range, an effect counts as none."""
_MOST_CONTRASTS = 3


def p_text(raw: float, corrected: float) -> str:
    shown = p_value(corrected)
    return f"{'corrected ' * bool(raw != corrected)}p {'' if shown[0] == '<' else '= '}{shown}"


def share_text(share: float) -> str:
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def codes_in(cells: pd.Series) -> list[str]:
    return [code for code in dict.fromkeys(",".join(cells).split(",")) if code]


def is_clear(rows: pd.DataFrame) -> bool:
    as_a_whole = rows["omnibus_p_adjusted"].lt(ALPHA) & rows["omnibus_df1"].gt(1)
    return bool((rows["p_adjusted"].lt(ALPHA) | as_a_whole).any())


def predictors_in_words(effect: AskedEffect) -> str:
    names = listed(effect.label(each).name for each in effect.predictors)
    return f"the interaction of {names}" if len(effect.predictors) > 1 else names


def sentence(effect: AskedEffect, rows: pd.DataFrame, curve: pd.DataFrame | None = None) -> str:
    """`curve` has the population's mean along the predictor."""
    outcome = effect.label(effect.outcome)
    if obstacles := codes_in(rows["obstacle"]):
        why = listed(OBSTACLES[code] for code in obstacles)
        return f"There is no finding on {outcome.name} and {predictors_in_words(effect)}: {why}."
    clauses = []
    for design, own in rows.groupby("design", sort=False):
        is_told = design == "within" or rows["design"].nunique() > 1
        where = f" {design} people" * is_told
        if effect.is_curve and len(effect.predictors) == 1:
            clauses.append(_of_curve(effect, own, where, None if is_told else curve))
        elif len(own) > 1:
            clauses.append(_of_several(effect, own, where))
        else:
            clauses.append(_of_one(effect, own.iloc[0], where))
    text = "; it ".join(clauses)
    unclear = f"does not clearly depend on {predictors_in_words(effect)}"
    if text.startswith(unclear):
        text = text.replace(f"; it {unclear}", "; nor does it")
    return f"{outcome.subject} {text}."


def failing(rows: pd.DataFrame, lead: str = "but this") -> str:
    ways = [REPEATS[code] for code in codes_in(rows["fails"])]
    return f", {lead} does not hold {listed(ways, 'or')}" if ways else ""


def _of_one(effect: AskedEffect, row: pd.Series, where: str) -> str:
    outcome, by = effect.label(effect.outcome), predictors_in_words(effect)
    is_none = row["share_negligible"] >= SURE
    is_directed = row["p"] < ALPHA and not is_none
    size, low, high = to_known_digits(row)
    claim = _directed(effect, row, where) if is_directed else ""
    if claim and row["estimate"] < 0:
        _, low, high = to_known_digits(row, sign=-1)
    evidence = f"(95% interval {low} to {high}, {p_text(row['p'], row['p_adjusted'])})"
    if not claim:
        verb = (
            "hardly depends" if is_none else "depends" if is_directed else "does not clearly depend"
        )
        claim = f"{verb} on {by}{where}: {_neutral(effect, row, size)}"
    if is_none:
        limit = outcome.amount(f"{row['negligible']:g}")
        share = share_text(row["share_negligible"])
        return f"{claim} {evidence}, and within ±{limit} with a probability of {share}"
    lead = "but this"
    if is_directed and not row["p_adjusted"] < ALPHA:
        evidence, lead = f"{evidence}, which is not clear after correction for several tests", "and"
    return f"{claim} {evidence}{failing(row.to_frame().T, lead)}"


def _levels(effect: AskedEffect, row: pd.Series) -> tuple[str, str]:
    level, _, reference = row["contrast"].removesuffix(", in mean rank").partition(" − ")
    return f"{effect.label(effect.predictors[0]).name} “{level}”", f"“{reference}”"


def _amount(effect: AskedEffect, row: pd.Series, size: str) -> str:
    return f"{size} ranks" if row["method"] == "rank" else effect.label(effect.outcome).amount(size)


def _directed(effect: AskedEffect, row: pd.Series, where: str) -> str:
    """The size with its direction in words, for the kinds of contrast that have one."""
    is_up = row["estimate"] > 0
    amount = _amount(effect, row, to_known_digits(row, 1 if is_up else -1)[0])
    if len(effect.predictors) > 1:
        return ""
    if row["kind"] == "difference":
        level, reference = _levels(effect, row)
        where = f",{where}" if where else ""
        return (
            f"is {amount} {'higher' if is_up else 'lower'} for {level} than for {reference}{where}"
        )
    if row["method"] == "rank":
        return ""
    step = effect.label(effect.predictors[0]).step
    return f"{'rises' if is_up else 'falls'} by {amount} per {step}{where}"


def _neutral(effect: AskedEffect, row: pd.Series, size: str) -> str:
    amount = _amount(effect, row, size)
    if len(effect.predictors) > 1:
        return f"the contrast {contrast_of(row)} is {amount}"
    if row["kind"] == "difference":
        return f"{' minus '.join(_levels(effect, row))} is {amount}"
    if row["method"] == "rank":
        return f"the rank coefficient is {size}"
    return f"the slope is {amount} per {effect.label(effect.predictors[0]).step}"


def _as_a_whole(effect: AskedEffect, rows: pd.DataFrame, where: str) -> str:
    first, verb = rows.iloc[0], "depends" if is_clear(rows) else "does not clearly depend"
    # The test of the whole term is quoted unless a single contrast overrules it.
    is_quoted = rows["term"].nunique() == 1 and pd.notna(first["omnibus_p"])
    is_quoted &= (first["omnibus_p_adjusted"] < ALPHA) == is_clear(rows)
    evidence = f" ({p_text(first['omnibus_p'], first['omnibus_p_adjusted'])})" if is_quoted else ""
    return f"{verb} on {predictors_in_words(effect)}{where}{evidence}"


def _of_several(effect: AskedEffect, rows: pd.DataFrame, where: str) -> str:
    """The whole term, and the largest of its clear contrasts."""
    if (share := rows["share_negligible"].min(skipna=False)) >= SURE:
        limit = effect.label(effect.outcome).amount(f"{rows['negligible'].iloc[0]:g}")
        return (
            f"hardly depends on {predictors_in_words(effect)}{where}: each contrast lies within "
            f"±{limit} with a probability of at least {min(share, 0.99):.0%}"
        )
    clear = rows[rows["p_adjusted"] < ALPHA].sort_values("estimate", key=abs, ascending=False)
    whole = _as_a_whole(effect, rows, where)
    if clear.empty:
        return whole + f", though no single contrast is clear{failing(rows)}" * is_clear(rows)
    stated = clear[: _MOST_CONTRASTS if len(clear) <= _MOST_CONTRASTS else 1]
    lead = f"depends on {predictors_in_words(effect)}: "
    parts = [_of_one(effect, row, "") for _, row in stated.iterrows()]
    parts = [each.removeprefix(lead) if each.startswith(lead) else f"it {each}" for each in parts]
    return f"{whole}: {'at the most, ' * (len(stated) < len(clear))}{', and '.join(parts)}"


def _of_curve(
    effect: AskedEffect, rows: pd.DataFrame, where: str, curve: pd.DataFrame | None
) -> str:
    """A polynomial's coefficients mean nothing to a reader, so its ends stand in for them."""
    powers = [str(term[0]) for term in effect.terms if term[0].function == "I"]
    is_bend = rows["kind"].eq("bend") | rows["term"].isin(powers)
    bends, slopes = rows[is_bend], rows[~is_bend]
    shape = ""
    if bends["p_adjusted"].count():
        most = bends.loc[[bends["p_adjusted"].idxmin()]]
        p, corrected = most[["p", "p_adjusted"]].iloc[0]
        verb = "bends" if corrected < ALPHA else "does not clearly bend"
        shape = f"; the curve {verb} ({p_text(p, corrected)}){failing(most)}"
    if effect.predictors[0].function == "s" and len(slopes) == 1:
        if slopes["p"].iloc[0] < ALPHA or not is_clear(rows):
            return _of_one(effect, slopes.iloc[0], f"{where} overall") + shape
        neutral = _of_one(effect, slopes.iloc[0], "").partition(": ")[2]
        return f"{_as_a_whole(effect, rows, where)}: overall, {neutral}{shape}"
    course = ""
    if curve is not None and len(curve) and is_clear(rows):
        outcome, along = effect.label(effect.outcome), effect.label(effect.predictors[0])
        curve = curve.sort_values("value", ignore_index=True)
        places = sorted({0, len(curve) - 1, curve["mean"].idxmax(), curve["mean"].idxmin()})
        points = curve.assign(estimate=curve["mean"]).loc[places]
        course = ": on average it is " + listed(
            f"{outcome.amount(to_known_digits(at)[0])} at {along.amount(number(at['value']))}"
            for _, at in points.iterrows()
        )
    return _as_a_whole(effect, rows, where) + course + failing(slopes) + shape
