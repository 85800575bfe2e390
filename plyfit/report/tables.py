"""The report's tables, as text."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from plyfit.data import COMPUTER, UNIT
from plyfit.measures.estimates import main_quantities
from plyfit.measures.flags import fit_flags
from plyfit.models import Model
from plyfit.report.finished_study import Results
from plyfit.results.measures import MEASURES, MEASURES_WITH_INTERVALS, title_of
from plyfit.results.tables import KEY, PERSON
from plyfit.stats.formatting import listed, number, p_value
from plyfit.stats.numbers import as_people, mean_interval

MOST_ROWS = 400
_HEADLINE = [
    *("test_nll", "chance_nll", "accuracy", "chance_accuracy", "planning_depth"),
    *("branching_factor", "heuristic_quality", "heuristic_quality_fixed_scale", "response_time_r"),
    "time_nll",
]
WHO = {name: name.capitalize() for name in UNIT}


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: list[list[str]]
    is_number: list[bool]
    hidden: int
    """How many more rows there are."""


def interval_texts(rows: pd.DataFrame, prefix: str = "") -> list[str]:
    return [
        f"[{number(low)}, {number(high)}]" if low < high else ""
        for low, high in rows[[f"{prefix}low", f"{prefix}high"]].to_numpy(float)
    ]


def text_table(rows: pd.DataFrame, headers: Mapping[str, str], numbers: str = "") -> Table:
    """The columns of `headers` that are not blank. `numbers` names text that aligns as numbers."""
    columns = {}
    for name in filter(rows.columns.__contains__, headers):
        is_number = pd.api.types.is_numeric_dtype(rows[name])
        shown = rows[name].iloc[:MOST_ROWS]
        cells = [number(x) if is_number else "" if pd.isna(x) else str(x) for x in shown]
        if any(cells):
            columns[name] = cells, is_number or name in numbers.split()
    return Table(
        [headers[name] for name in columns],
        [list(row) for row in zip(*(cells for cells, _ in columns.values()), strict=True)],
        [is_number for _, is_number in columns.values()],
        max(len(rows) - MOST_ROWS, 0),
    )


def overview(results: Results) -> Table:
    """Means over people with their standard errors: a row a model."""

    def mean_and_error(values: pd.Series) -> str:
        mean = mean_interval(values)
        if not mean.se > 0:
            return number(mean.mean)
        digits = min(max(1 - math.floor(math.log10(mean.se)), 0), 4)
        return f"{mean.mean:.{digits}f} ± {mean.se:.{digits}f}".replace("-", "−")

    names = [name for name in _HEADLINE if results.has(name)]
    people = as_people(results.participants).groupby(["model", *PERSON], sort=False)[names].mean()
    table = people.groupby("model", sort=False).agg(mean_and_error)
    if len(table) > len(names):
        headers = {"model": "Model"} | {name: MEASURES[name] for name in names}
        return text_table(table.reset_index(), headers, " ".join(names))
    turned = table.T.rename(index=MEASURES).rename_axis("").reset_index()
    return text_table(turned, {name: name for name in turned}, " ".join(table.index))


def data(results: Results) -> Table:
    groups = results.moves.groupby(["experiment", "condition"], sort=False)
    per_person = results.moves.groupby(UNIT).size().groupby(["experiment", "condition"])
    table = groups.agg(
        people=("participant", "nunique"),
        moves=("square", "size"),
        time=("response_time", "median"),
    ).assign(fewest=per_person.min(), median=per_person.median())
    headers = {
        **WHO,
        "people": "Participants",
        "moves": "Moves",
        "median": "Median moves a person",
        "fewest": "Fewest",
        "time": "Median response time (s)",
    }
    return text_table(table.reset_index(), headers)


def exclusion_totals(results: Results) -> Table:
    groups = results.exclusions.groupby("reason", sort=False)
    people = results.exclusions.drop_duplicates(["reason", *PERSON])["reason"].value_counts()
    table = groups[["moves"]].sum().assign(people=people).reset_index()
    return text_table(table, {"reason": "Reason", "people": "Participants", "moves": "Moves"})


def exclusions(results: Results) -> Table:
    headers = WHO | {"reason": "Reason", "moves": "Moves", "detail": "Detail"}
    return text_table(results.exclusions, headers)


def effects(rows: pd.DataFrame) -> Table:
    table = rows.assign(
        outcome=rows["outcome"].map(title_of),
        interval=interval_texts(rows),
        beta=[
            "" if pd.isna(beta) or method == "rank" else f"{beta:.2f}".replace("-", "−")
            for method, beta in rows[["method", "standardised"]].to_numpy()
        ],
        df=rows["df"].round(1),
        p=rows["p"].map(p_value),
        p_adjusted=rows["p_adjusted"].map(p_value),
        size=[
            "" if pd.isna(size) else f"{kind} = {size:.2f}".replace("-", "−")
            for kind, size in rows[["effect_kind", "effect_size"]].to_numpy()
        ],
    )
    headers = {
        "outcome": "Outcome",
        "contrast": "Contrast",
        "design": "Design",
        "people": "n",
        "estimate": "Estimate",
        "interval": "95% interval",
        "beta": "β",
        "t": "t",
        "df": "df",
        "p": "p",
        "p_adjusted": "Corrected p",
        "size": "Effect size",
    }
    return text_table(table[rows["p"].notna()], headers, "interval beta p p_adjusted size")


def omnibus_tests(rows: pd.DataFrame) -> Table:
    """The terms that have several contrasts."""
    terms = rows[rows["omnibus_df1"] > 1].drop_duplicates(["outcome", "term", "design"])
    table = terms.assign(
        outcome=terms["outcome"].map(title_of),
        df=[f"{a:g}, {number(b)}" for a, b in terms[["omnibus_df1", "omnibus_df2"]].to_numpy()],
        p=terms["omnibus_p"].map(p_value),
        p_adjusted=terms["omnibus_p_adjusted"].map(p_value),
    )
    headers = {"outcome": "Outcome", "term": "Term", "design": "Design", "omnibus_f": "F"}
    headers |= {"df": "df", "p": "p", "p_adjusted": "Corrected p"}
    return text_table(table, headers, "df p p_adjusted")


def artefacts(rows: pd.DataFrame) -> Table:
    """Some of `Results.checked_effects`: each effect beside its two checks."""
    table = rows.assign(outcome=rows["outcome"].map(title_of))
    headers = {"outcome": "Outcome", "contrast": "Contrast"}
    headers |= {"design": "Design"} if rows["design"].nunique() > 1 else {}
    words = len(headers)
    checks = {"": "Pooled effect", "_without": "With no effect", "_wider": "With a wider prior"}
    for ending, title in checks.items():
        own = rows[[f"{name}{ending}" for name in ("estimate", "low", "high")]]
        own = own.set_axis(["estimate", "low", "high"], axis=1)
        cells = zip(own["estimate"], interval_texts(own), strict=True)
        table[f"effect{ending}"] = [f"{number(size)} {ends}".strip() for size, ends in cells]
        table[f"p{ending}"] = rows[f"p_adjusted{ending}"].map(p_value)
        headers |= {f"effect{ending}": title, f"p{ending}": "p"}
    return text_table(table, headers, " ".join(list(headers)[words:]))


def effect_notes(rows: pd.DataFrame) -> list[str]:
    """Each remark once, with the outcomes that it is about."""
    notes = rows.assign(note=rows["note"].fillna("").str.split("; ")).explode("note")
    about = notes[notes["note"] != ""].groupby("note", sort=False)["outcome"].unique()
    return [f"{listed(map(title_of, outcomes))}: {note}." for note, outcomes in about.items()]


def model_comparison(results: Results) -> Table:
    rows, baseline = results.model_comparison, results.models[0].name
    is_baseline = rows["model"] == baseline
    table = rows.assign(
        difference=rows["difference"].mask(is_baseline),
        interval=interval_texts(rows),
        p_adjusted=rows["p_adjusted"].map(p_value),
        beats_baseline=rows["beats_baseline"].mask(is_baseline),
    )
    headers = {
        "model": "Model",
        "people": "n",
        "test_nll": "Held-out loss",
        "difference": f"Minus {baseline}",
        "interval": "95% interval",
        "p_adjusted": "Corrected p",
        "beats_baseline": f"Beats {baseline} for",
        "wins": "Best for",
    }
    return text_table(table, headers, "interval p_adjusted")


def parameters(results: Results, model: Model) -> Table:
    """Each parameter's quartiles over units, the bounds used, and how many fits ended on them."""
    units = results.participants[results.participants["model"] == model.name]
    fits = results.fits[results.fits["model"] == model.name].reindex(
        columns=["bounds", "at_bounds"]
    )
    used = [json.loads(text) for text in fits["bounds"].dropna()[:1]]
    at_bounds = fits["at_bounds"].dropna().astype(str).str.split(",").explode().str.strip()
    rows = [
        {
            "name": each.name,
            "meaning": each.description,
            "median": units[each.name].median(),
            "quartiles": " to ".join(map(number, units[each.name].quantile([0.25, 0.75]))),
            "bounds": "".join(_bounds(bounds.get(each.name)) for bounds in used),
            "at_bounds": (at_bounds == each.name).sum() if used else math.nan,
        }
        for each in model.parameters
    ]
    headers = {
        "name": "Parameter",
        "meaning": "Meaning",
        "median": "Median",
        "quartiles": "Quartiles",
        "bounds": "Bounds",
        "at_bounds": "Fits at a bound",
    }
    return text_table(pd.DataFrame(rows), headers, "quartiles bounds")


def population(results: Results, model: Model) -> Table:
    """Each experiment's mean and spread of the parameters and main measures."""
    rows = results.population[results.population["model"] == model.name]
    rows = rows[rows["quantity"].isin(main_quantities(rows))]
    table = rows.assign(
        name=rows["quantity"].map(title_of),
        interval=interval_texts(rows),
        sd_interval=interval_texts(rows, "sd_"),
    )
    headers = {
        "experiment": "Experiment",
        "name": "Of",
        "mean": "Mean",
        "interval": "Its interval",
        "sd": "SD",
        "sd_interval": "Its interval",
        "note": "Note",
    }
    return text_table(table, headers, "interval sd_interval")


def intervals(results: Results, model: Model) -> Table:
    """For each parameter and measure, how much one unit's moves typically taught."""
    rows = results.intervals[results.intervals["model"] == model.name]
    rows = rows.assign(width=rows["high"] - rows["low"], untaught=rows["mostly_prior"])
    groups = rows.groupby("quantity")
    table = groups[["width", "narrowed", "prior_low", "prior_high"]].median()
    table = table.assign(
        name=table.index.map(title_of),
        prior=interval_texts(table, "prior_"),
        narrowed=table["narrowed"].map("{:.0%}".format),
        untaught=groups["untaught"].agg(lambda each: f"{each.sum()} of {len(each)}"),
    )
    headers = {
        "name": "Of",
        "width": "Width of an interval",
        "prior": "The prior's interval",
        "narrowed": "Narrowed by",
        "untaught": "Mostly the prior's",
    }
    return text_table(table.loc[main_quantities(rows)], headers, "prior narrowed untaught")


def _bounds(limits: list[float] | None) -> str:
    return f"{limits[0]:g} to {limits[1]:g}".replace("-", "−") if limits else "frozen"


def stop_reasons(results: Results) -> Table:
    fits = results.fits.reindex(columns=["model", "stop_reason"])
    groups = fits.assign(flagged=fit_flags(results.fits) != "").groupby(list(fits), sort=False)
    table = groups["flagged"].agg(["size", "sum"]).reset_index()
    headers = {"model": "Model", "stop_reason": "Why it stopped", "size": "Fits", "sum": "Flagged"}
    return text_table(table, headers)


def fits(results: Results) -> Table:
    """Every fit, the flagged ones first."""
    table = results.fits.assign(flags=fit_flags(results.fits))
    headers = WHO | {
        "model": "Model",
        "fold": "Fold",
        "train_nll": "Training loss",
        "test_nll": "Held-out loss",
        "stop_reason": "Why it stopped",
        "flags": "Flags",
    }
    return text_table(
        table.sort_values("flags", key=lambda flags: flags == "", kind="stable"), headers
    )


def participants(results: Results) -> Table:
    """The first model's rows. The page gets mailed, so of the sheet it has only what is used."""
    rows = results.participants[results.participants["model"] == results.models[0].name]
    used = results.setup.statistics.columns()
    sheet = [name for name in rows.columns[rows.columns.get_loc("flags") + 1 :] if name in used]
    headers = WHO | {name: title_of(name) for name in (*sheet, "moves", "test_nll", "accuracy")}
    for name in MEASURES_WITH_INTERVALS:
        own = rows[KEY].merge(results.intervals[results.intervals["quantity"] == name], "left", KEY)
        cells = zip(own["median"], interval_texts(own), strict=True)
        column = f"{name} posterior"
        rows = rows.assign(**{column: [f"{number(m)} {ends}".strip() for m, ends in cells]})
        headers |= {name: title_of(name), column: "Its posterior"}
    headers |= {name: title_of(name) for name in ("blunder_rate", "elo")} | {"flags": "Flags"}
    return text_table(rows.round({"elo": 0}), headers)


def computers(results: Results) -> Table:
    rows = results.ratings[results.ratings["participant"].str.startswith(COMPUTER)]
    headers = {
        "participant": "Opponent",
        "games": "Games",
        "elo": "Elo",
        "elo_se": "Standard error",
    }
    return text_table(rows.round(), headers)
