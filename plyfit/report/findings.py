"""What a study found: a sentence for each question, with how far to trust it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from plyfit.data.context import counted
from plyfit.formula import Variable, parse_formula
from plyfit.measures.estimates import main_quantities
from plyfit.measures.margins import ends_of, is_mostly_prior
from plyfit.report.balance import imbalances_along
from plyfit.report.claims import (
    ALPHA,
    SURE,
    codes_in,
    is_clear,
    predictors_in_words,
    sentence,
    share_text,
)
from plyfit.report.effects import AskedEffect, effects_asked
from plyfit.report.finished_study import Results
from plyfit.report.questions import of_mediation, of_norms, of_sessions
from plyfit.results.labels import label_of
from plyfit.results.measures import FITTED, PLAY
from plyfit.results.population import REPEATS
from plyfit.results.tables import PERSON
from plyfit.stats.formatting import listed, to_known_digits
from plyfit.stats.numbers import as_people

DEPTH = "planning_depth"
_MOST_RIVALS = 3
_POOLED = "In the population"
_WHAT_DEPTH_RESTS_ON = (
    "Moves say little about how long a search is, so a depth rests much on the bounds of the "
    "stopping probability and on the fit's prior. It does not compare with depths from other fits, "
    "published ones included."
)
_WHAT_PLAY_SHOWS = (
    "These say what people would play, so they depend less on the prior than depth does. Foresight "
    "rises with a longer search, but also with attention to threats."
)


class Finding(NamedTuple):
    name: str
    """That of its figure, if it has one."""
    sentence: str
    trust: Sequence[str] = ()
    rivals: Sequence[str] = ()
    """What else differs with the predictor."""
    is_headline: bool = True


def findings(results: Results) -> list[Finding]:
    """The comparisons in the config's order and the other questions, then what has no answer."""
    if results.participants.empty:
        return []
    sessions = results.sessions[~results.sessions["model"].isin(results.unconverged)]
    found = [
        *_of_comparisons(results),
        *(
            Finding("", text, is_headline=not codes_in(rows["obstacle"]))
            for _, rows in results.mediation.groupby("mediation")
            for text in of_mediation(rows)
        ),
        *(Finding("", text) for text in of_norms(results.norms)),
        *_of_measures(results),
        *(Finding("", text) for text in of_sessions(sessions)),
    ]
    return sorted(found, key=lambda each: not each.is_headline)


def _of_comparisons(results: Results) -> Iterator[Finding]:
    table, asked = results.effects, effects_asked(results.setup.statistics.comparisons)
    for name, effect in asked.items():
        if len(rows := effect.rows_in(table).dropna(subset="p")):
            curve = effect.curves_in(results.curves)
            is_plain = curve["by"].astype(object).fillna("").eq("") & curve["predictor"].eq(
                effect.predictors[0].column
            )
            text = sentence(effect, rows, curve[is_plain])
            text = _with_scope(text, rows.iloc[0], results)
            if codes_in(rows["obstacle"]):
                yield Finding(name, text, is_headline=False)
            else:
                rivals = list(_rivals(results, effect))
                yield Finding(name, text, list(_trust(results, effect, rows)), rivals)
    for _, row in (
        table[table["p"].isna()].drop_duplicates(["comparison", "outcome", "term"]).iterrows()
    ):
        of = f" on {row['contrast']}" * bool(row["term"])
        reason = row["note"].removeprefix("not tested: ")
        outcome = label_of(row["outcome"], row["experiment"]).name
        text = f"Comparison {row['comparison']} has no test of {outcome}{of}: {reason}."
        yield Finding("", text, is_headline=False)


def _with_scope(text: str, about: pd.Series, results: Results) -> str:
    """Two findings on one effect must say how they differ."""
    is_one_of_several = about["experiment"] and results.moves["experiment"].nunique() > 1
    scope = [f"experiment {about['experiment']}"] * bool(is_one_of_several)
    scope += [f"model {about['model']}"] * (about["model"] != results.models[0].name)
    alike = ["model", "experiment", "outcome", "term"]
    if (
        results.effects[results.effects[alike].eq(about[alike]).all(axis=1)]["comparison"].nunique()
        > 1
    ):
        scope.append(f"comparison {about['comparison']}")
    return f"In {', '.join(scope)}: {text}" if scope else text


def _trust(results: Results, effect: AskedEffect, rows: pd.DataFrame) -> Iterator[str]:
    first, formula = rows.iloc[0], parse_formula(effect.comparison.formula)
    own = [each.column for each in effect.predictors]
    others = dict.fromkeys(
        label_of(v.column, first["experiment"]).name
        for v in formula.predictors
        if v.column not in own
    )
    yield (
        f"It rests on {counted(int(rows['people'].max()), 'participant')}"
        + (f", and is adjusted for {listed(others)}." if others else ".")
    )
    columns = [effect.outcome.column, *own]
    model = next(each for each in results.models if each.name == first["model"])
    if not first["pooled"] and {*model.names, *FITTED}.intersection(columns):
        yield "It takes each participant's estimate as exact, which the pooled model would not."
    if first["pooled"] and {*model.names, *FITTED}.intersection(own):
        yield "The priors flatten a strong slope on a fitted value, so the true one may be steeper."
    if first["method"] == "robust":
        yield "Outliers were given less weight."
    clear = rows[rows["p_adjusted"] < ALPHA]
    repeated = [code for code in REPEATS if clear[code].count()]
    if held := [REPEATS[code] for code in repeated if code not in codes_in(rows["fails"])]:
        yield f"It also holds {listed(held)}."
    if not is_clear(rows) and not (share := rows["share_negligible"].min(skipna=False)) >= SURE:
        if len(rows) == 1 and pd.notna(share):
            limit = effect.label(effect.outcome).amount(f"{first['negligible']:g}")
            yield (
                f"The probability that it lies within ±{limit} is {share_text(share)}, which is "
                "too little to conclude that there is no effect."
            )
        else:
            yield "An effect that is not clear may still exist."
    check = effect.rows_in(results.comparisons).dropna(subset="p")
    if first["pooled"] and len(check) and is_clear(check) != is_clear(rows):
        yield (
            f"A test on own estimates finds {'no' if is_clear(rows) else 'a'} clear effect, but "
            "those are pulled towards the prior, so it is only a check."
        )
    # The rows of the wider prior have no p value.
    if len(simulated := effect.rows_in(results.artefacts).dropna(subset="p")):
        yield (
            "A study simulated without this effect shows one, so it may be an artefact."
            if is_clear(simulated)
            else "A study simulated without this effect shows none."
        )
    units = effect.comparison.rows_of(results.participants)
    if count := is_mostly_prior(units, *columns).sum():
        yield f"The own estimate is mostly the prior's in {count} of {len(units)} cases."
    if rows["note"].ne("").any():
        yield "Its table, under Effects, has remarks."


def _rivals(results: Results, effect: AskedEffect) -> Iterator[str]:
    """The other parameters that clearly change, but for those with a finding of their own."""
    asked = map(str, parse_formula(effect.comparison.formula).outcomes)
    rows = effect.rows_in(results.rivals, any_outcome=True).dropna(subset="p")
    rows = rows[~rows["outcome"].isin(list(asked)) & rows["obstacle"].eq("")]
    rows = rows[: len(rows) * effect.rows_in(results.effects)["pooled"].any()]
    names = rows[rows["p_adjusted"] < ALPHA].sort_values("p", kind="stable")["outcome"].unique()
    for name in names[:_MOST_RIVALS]:
        yield sentence(replace(effect, outcome=Variable(name)), rows[rows["outcome"] == name])
    if more := [label_of(name).name for name in names[_MOST_RIVALS:]]:
        yield f"There are also clear effects of {predictors_in_words(effect)} on {listed(more)}."
    if len(effect.predictors) == 1:
        units = effect.comparison.rows_of(results.participants)
        yield from imbalances_along(effect.predictors[0], units, results.moves)


def _of_measures(results: Results) -> Iterator[Finding]:
    """The first model's planning depth, and then how people would play."""
    model = results.models[0].name
    units, intervals = (
        table[table["model"] == model] for table in (results.participants, results.intervals)
    )
    if text := _average(results, DEPTH):
        pulled = (
            "Own estimates, as in the figure, are pulled towards the prior, so their mean differs."
        )
        trust = [
            _WHAT_DEPTH_RESTS_ON,
            *[pulled] * text.startswith(_POOLED),
            *([] if results.setup.data.as_population else _of_intervals(intervals)),
        ]
        units = units.dropna(subset=DEPTH)
        if count := results.shows_no_search(units).sum():
            trust.append(
                f"In {count} of {len(units)} cases there is too little evidence that searching "
                "changes the moves, so the depth may be none."
            )
        yield Finding(DEPTH, text, trust)
    if texts := [text for name in reversed(PLAY) if (text := _average(results, name))]:
        yield Finding("", " ".join(texts).replace(f". {_POOLED},", ", and"), [_WHAT_PLAY_SHOWS])


def _average(results: Results, name: str) -> str:
    """The population's mean, or else that of people's own estimates, and never both."""
    model, label = results.models[0].name, label_of(name)
    rows = results.population[results.population["quantity"] == name]
    rows = rows[~rows["model"].isin(results.unconverged)].dropna(subset="mean")
    rows, units, intervals = (
        table[table["model"] == model]
        for table in (rows, results.participants.dropna(subset=name), results.intervals)
    )
    parts = []
    for _, row in rows.assign(estimate=rows["mean"]).iterrows():
        mean, low, high = to_known_digits(row)
        parts.append(
            f"{label.amount(mean)} ({100 * row['level']:g}% interval {low} to {high})"
            + f" in experiment {row['experiment']}" * (len(rows) > 1)
        )
    if parts:
        return f"{_POOLED}, {label.name} averages {listed(parts)}."
    if results.setup.data.as_population:
        return _of_populations(units, name, results.setup.posterior.level)
    own = as_people(units).groupby(PERSON, dropna=False)[name].mean()
    digits = 2 if name == "best_move_rate" else 1
    mean, low, high = (f"{each:.{digits}f}" for each in (own.mean(), own.min(), own.max()))
    return (
        f"{label.subject} averages {label.amount(mean)} over {counted(len(own), 'participant')}"
        + f", from {low} to {high}" * (len(own) > 1)
        + ", by their own estimates" * bool(len(intervals))
        + ", each averaged over their conditions" * (len(units) > len(own))
        + "."
    ) * bool(len(own))


def _of_populations(units: pd.DataFrame, name: str, level: float) -> str:
    label, parts = label_of(name), []
    apart = [key for key in ("experiment", "condition") if units[key].nunique() > 1]
    rows = units[apart].assign(estimate=units[name], **ends_of(units, name))
    for (_, row), is_prior in zip(rows.iterrows(), is_mostly_prior(units, name), strict=True):
        size, low, high = to_known_digits(row)
        doubt = ", and mostly the prior's" * is_prior
        parts.append(
            label.amount(size)
            + f" ({100 * level:g}% interval {low} to {high}{doubt})" * bool(low)
            + "".join(f" in {key} {row[key]}" for key in apart)
        )
    return f"{label.subject} is {listed(parts)}, for everyone as one player." if parts else ""


def _of_intervals(rows: pd.DataFrame) -> Iterator[str]:
    """How well one person is known."""
    if len(depth := rows[rows["quantity"] == DEPTH]):
        width = label_of(DEPTH).amount(f"{(depth['high'] - depth['low']).median():.1f}")
        level = f"{100 * depth['level'].iloc[0]:g}%"
        yield f"The {level} interval of one participant's own estimate is typically {width} wide."
    counts = rows["mostly_prior"].groupby(rows["quantity"]).agg(["sum", "size"])
    # A person's depth is what gets quoted, so even one that is only the prior's is told.
    if untaught := [
        f"{label_of(name).name} ({count} of {units})"
        for name, (count, units) in counts.loc[main_quantities(rows)].iterrows()
        if count >= (1 if name == DEPTH else units / 2)
    ]:
        yield f"Some own estimates are mostly the prior's: {listed(untaught)}."
