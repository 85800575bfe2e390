"""What a study found, in sentences."""

import re
from collections.abc import Iterator

import pandas as pd

from plyfit.data.context import counted
from plyfit.measures.estimates import (
    is_pooled,
    main_quantities,
)
from plyfit.population.effects import TRADE_OFF
from plyfit.report.questions import of_departures, of_mediation, of_norms, of_selection
from plyfit.results.measures import MEASURES_WITH_INTERVALS, title_of
from plyfit.results.tables import PERSON
from plyfit.stats.formatting import in_a_sentence, listed, number, p_value, source_of
from plyfit.stats.numbers import as_people

ALPHA = 0.05
MOST_EFFECTS = 12
_MOST_RIVALS = 3
TABLES = (
    *("participants", "comparisons", "model_comparison", "intervals", "pooled_effects"),
    *("mediation", "norms", "model_selection", "departures"),
)
"""What `findings` takes."""


def findings(
    participants: pd.DataFrame,
    comparisons: pd.DataFrame,
    model_comparison: pd.DataFrame,
    intervals: pd.DataFrame | None = None,
    pooled_effects: pd.DataFrame | None = None,
    *,
    mediation: pd.DataFrame | None = None,
    norms: pd.DataFrame | None = None,
    model_selection: pd.DataFrame | None = None,
    departures: pd.DataFrame | None = None,
) -> list[str]:
    """The main results of the tables of these names: group tests, planning, then models.

    An effect counts as found if its corrected p value is below 0.05. Pooled effects lead.
    """
    if participants.empty:
        return []
    baseline = participants["model"].iloc[0]
    effects = _of_comparisons(comparisons, baseline, "comparisons.csv")
    if pooled_effects is not None and is_pooled(pooled_effects).any():
        effects = _of_pooled_effects(pooled_effects, comparisons, baseline)
    return [
        *effects,
        *(() if mediation is None else of_mediation(mediation)),
        *(() if norms is None else of_norms(norms)),
        *_of_planning(participants[participants["model"] == baseline], baseline),
        *(() if intervals is None else _of_intervals(intervals)),
        *_of_models(model_comparison, baseline),
        *(() if model_selection is None else of_selection(model_selection)),
        *(() if departures is None else of_departures(departures, baseline)),
    ]


def _of_planning(units: pd.DataFrame, model: str) -> Iterator[str]:
    def of_people(*names: str) -> pd.DataFrame:
        rows = as_people(units.reindex(columns=[*PERSON, *names]).dropna(subset=list(names)))
        return rows.groupby(PERSON, dropna=False)[list(names)].mean()

    if len(depth := of_people("planning_depth")["planning_depth"]):
        span = f", from {depth.min():.1f} to {depth.max():.1f}" * (len(depth) > 1)
        yield (
            f"In model {model}, planning depth is {depth.mean():.1f} moves on "
            f"average over {counted(len(depth), 'participant')}{span}."
        )
    if len(losses := of_people("test_nll", "chance_nll")):
        loss, chance = losses.mean()
        verdict = "better" if loss < chance else "no better"
        yield (
            f"Model {model} predicts held-out moves {verdict} than chance on average: its loss is "
            f"{loss:.2f} nats per move, and that of chance {chance:.2f}."
        )
    if len(hits := of_people("accuracy", "chance_accuracy")):
        accuracy, chance = hits.mean()
        yield (
            f"The most likely move of model {model} is the one played {accuracy:.0%} of the time; "
            f"by chance it would be {chance:.0%}."
        )


def _of_intervals(intervals: pd.DataFrame) -> Iterator[str]:
    """How well one person is known, by the first model that has posteriors."""
    for model in intervals["model"][:1]:
        rows = intervals[intervals["model"] == model]
        if len(depth := rows[rows["quantity"] == "planning_depth"]):
            yield (
                f"By model {model}, the {100 * depth['level'].iloc[0]:g}% interval of one "
                f"participant's planning depth is typically "
                f"{(depth['high'] - depth['low']).median():.1f} moves wide."
            )
        counts = rows["mostly_prior"].groupby(rows["quantity"]).agg(["sum", "size"])
        # A person's depth is what gets quoted, so even one that is only the prior's is told.
        untaught = [
            f"{in_a_sentence(name)} (for {count} of {units})"
            for name, (count, units) in counts.loc[main_quantities(rows)].iterrows()
            if count >= (1 if name in MEASURES_WITH_INTERVALS else units / 2)
        ]
        if untaught:
            yield (
                f"A participant's moves taught less than the prior about {listed(untaught, 'or')}: "
                "there, estimates and intervals come from the prior."
            )


def _of_pooled_effects(pooled: pd.DataFrame, plain: pd.DataFrame, baseline: str) -> Iterator[str]:
    """The test on best fits stands in where the pooled model has none."""
    outcome, contrast = ["comparison", "outcome"], ["term", "contrast", "design"]
    stand_ins = plain.dropna(subset="p").merge(pooled.loc[pooled["term"] == "", outcome])
    replaced = pooled.set_index(outcome).index.isin(stand_ins.set_index(outcome).index)
    table = pd.concat([pooled[~replaced], stand_ins], ignore_index=True)
    yield from _of_comparisons(table, baseline, "pooled_effects.csv")

    def named(rows: pd.DataFrame) -> str:
        pairs = rows[["term", "outcome"]].drop_duplicates().to_numpy()
        names = [f"{_name_of(term)} on {in_a_sentence(name)}" for term, name in pairs]
        more = len(names) - _MOST_RIVALS
        return listed(names[:_MOST_RIVALS] + [f"{more} more"] * (more > 0))

    both = pooled[is_pooled(pooled)].merge(plain, on=outcome + contrast, suffixes=("", "_plain"))
    differing = both[(both["p_adjusted"] < ALPHA) != (both["p_adjusted_plain"] < ALPHA)]
    yield (
        "Tests of parameters and planning measures are from the pooled model, which allows for "
        "what is unknown of each participant."
        + (f" It cannot test {named(stand_ins)}: that is from best fits." if len(stand_ins) else "")
        + (f" The test on best fits disagrees about {named(differing)}." if len(differing) else "")
    )


def _of_models(table: pd.DataFrame, baseline: str) -> Iterator[str]:
    rivals = table[table["model"] != baseline].dropna(subset="p_adjusted")
    is_clear = rivals["p_adjusted"] < ALPHA
    verdicts = {
        f"better than {baseline}": rivals[is_clear & (rivals["difference"] < 0)],
        f"worse than {baseline}": rivals[is_clear & (rivals["difference"] > 0)],
        f"neither clearly better nor clearly worse than {baseline}": rivals[~is_clear],
    }
    for verdict, rows in verdicts.items():
        if len(rivals) > _MOST_RIVALS and len(rows) > 1:
            yield f"Models {listed(rows['model'])} predict {verdict}."
            continue
        for _, row in rows.iterrows():
            yield (
                f"Model {row['model']} predicts {verdict}: its loss minus that of {baseline} is "
                f"{number(row['difference'])} ({_evidence(row)})."
            )


def _p(raw: float, corrected: float) -> str:
    shown = p_value(corrected)
    return f"{'corrected ' * bool(raw != corrected)}p {'' if shown[0] == '<' else '= '}{shown}"


def _evidence(row: pd.Series) -> str:
    interval = f"95% interval {number(row['low'])} to {number(row['high'])}"
    return f"{interval}, {_p(row['p'], row['p_adjusted'])}"


def _of_comparisons(table: pd.DataFrame, baseline: str, file: str) -> Iterator[str]:
    # Tables that were stored without these columns are by least squares, with no omnibus tests.
    table = table.assign(**{name: table.get(name, 0) for name in ("method", "omnibus_df1")})
    found, others = [], []
    for _, rows in table.groupby("comparison"):
        about, tested = rows.iloc[0], rows.dropna(subset="p")
        # Two comparisons can share an outcome and a term, and differ in all else.
        asides = [f"from {source_of(about)}"] * bool(
            about["experiment"] or about["model"] != baseline
        )
        is_repeated = table.merge(rows[["outcome", "term"]])["comparison"].nunique() > 1
        asides += [f"in comparison {about['comparison']}"] * is_repeated
        asides += ["by robust regression"] * bool(about["method"] == "robust")
        aside = f", {' '.join(asides)}" if asides else ""
        unclear: dict[str, list[str]] = {}
        for (outcome, term), own in tested.groupby(["outcome", "term"], sort=False):
            if sentences := list(_of_term(own, aside)):
                found += sentences
            elif (best := own.loc[own["p"].idxmin()])["p"] < ALPHA:
                others.append(
                    f"The effect of {_name_of(term)} on {in_a_sentence(outcome)}{aside} is not "
                    f"clear after correction ({_p(best['p'], best['p'])} before it, and "
                    f"{p_value(best['p_adjusted'])} after)."
                )
            else:
                unclear.setdefault(_name_of(term), []).append(in_a_sentence(outcome))
        for outcomes in unclear.values():
            terms = listed((term for term, its in unclear.items() if its == outcomes), "or")
            others.append(
                f"There is no clear effect of {terms} on {listed(outcomes, 'or')}{aside}."
            )
        others += [
            f"In comparison {about['comparison']}, {in_a_sentence(outcome)} was {note}."
            for outcome, note in rows.loc[rows["term"] == "", ["outcome", "note"]].to_numpy()
        ]
        codes = tested["note"].str.extract(r"([^; ][^;]*if they are groups[^;]*)")[0].dropna()
        others += [f"Note that {each}." for each in codes.unique()]
    sentences = found + list(dict.fromkeys(others))
    yield from sentences[:MOST_EFFECTS]
    if len(sentences) > MOST_EFFECTS:
        more = max(len(found) - MOST_EFFECTS, 0)
        among = f", among them {counted(more, 'more clear effect')}" * bool(more)
        yield f"The other tests are in {file}{among}."


def _name_of(term: str) -> str:
    return f"the interaction of {listed(term.split(':'))}" if ":" in term else term


def _of_term(rows: pd.DataFrame, aside: str) -> Iterator[str]:
    """The term as a whole if it has several contrasts, and each contrast that is clear."""
    outcome = rows["outcome"].iloc[0]
    subject = title_of(outcome) if title_of(outcome) != outcome else f"The value of {outcome}"
    for design, own in rows.groupby("design", sort=False):
        where = f" {design} people" * (rows["design"].nunique() > 1) + aside
        first = own.iloc[0]
        if first["omnibus_df1"] > 1 and first["omnibus_p_adjusted"] < ALPHA:
            f = f"F({first['omnibus_df1']:g}, {number(first['omnibus_df2'])})"
            evidence = _p(first["omnibus_p"], first["omnibus_p_adjusted"])
            yield (
                f"{subject} depends on {_name_of(first['term'])}{where} "
                f"({f} = {number(first['omnibus_f'])}, {evidence})."
            )
        for _, row in own[own["p_adjusted"] < ALPHA].iterrows():
            claim, is_size = _claim(row)
            if is_size and row["estimate"] < 0:
                row["low"], row["high"] = -row["high"], -row["low"]
            doubt = " Parameters that trade off with it may be the cause: see the table's note."
            doubt *= TRADE_OFF in row["note"]
            yield f"{subject} {claim}{where} ({_evidence(row)}).{doubt}"


def _claim(row: pd.Series) -> tuple[str, bool]:
    """What a contrast says, and whether that gives its size with the direction in words."""
    term, contrast, estimate = row["term"], row["contrast"], row["estimate"]
    size, is_up = number(abs(estimate)), estimate > 0
    if row["effect_kind"] in ("d", "dz") and ":" not in term:
        level, _, reference = contrast.removesuffix(", in mean rank").partition(" − ")
        size += " ranks" * (row["method"] == "rank")
        direction = "higher" if is_up else "lower"
        return f"is {size} {direction} where {term} is {level} than where it is {reference}", True
    if row["method"] == "rank":
        direction = "rises" if is_up else "falls"
        return f"{direction} with {term}, with a rank coefficient of {number(estimate)}", False
    if power := re.fullmatch(r"I\((.*)\^\d\)", term):
        return f"curves with {power[1]}: the coefficient of {term} is {number(estimate)}", False
    if contrast.startswith("per unit") and "is that where" not in row["note"]:
        return f"{'rises' if is_up else 'falls'} by {size} {contrast}", True
    at_zero = f" where {term} is 0" * ("is that where" in row["note"])
    return f"depends on {_name_of(term)}: “{contrast}” is {number(estimate)}{at_zero}", False
