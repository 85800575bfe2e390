"""The report's tables, as text."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from plyfit.data import COMPUTER, UNIT
from plyfit.data.populations import as_members
from plyfit.measures.estimates import main_quantities
from plyfit.measures.flags import fit_flags, pressing_units
from plyfit.measures.margins import ends_of, is_mostly_prior
from plyfit.models import Model
from plyfit.report.effects import contrast_of
from plyfit.report.finished_study import Results
from plyfit.results.labels import label_of
from plyfit.results.measures import MEASURES_WITH_INTERVALS
from plyfit.results.population import OBSTACLES, REPEATS
from plyfit.results.tables import KEY, PERSON
from plyfit.stats.formatting import listed, number, p_value, to_known_digits
from plyfit.stats.numbers import as_people, mean_interval

MOST_ROWS = 400
_SCORES = [
    *("test_nll", "loo_nll", "chance_nll", "accuracy", "chance_accuracy", "response_time_r"),
    "time_nll",
]
_SIZE = ["effect_kind", "effect_size", "effect_size_low", "effect_size_high"]
PRIOR_MARK = "†"


@dataclass(frozen=True)
class TextTable:
    headers: list[str]
    rows: list[list[str]]
    is_number: list[bool]
    hidden: int
    """How many more rows there are."""


def interval_texts(rows: pd.DataFrame) -> list[str]:
    return [
        f"[{number(low)}, {number(high)}]" if low < high else ""
        for low, high in rows[["low", "high"]].to_numpy(float)
    ]


def with_estimates(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with their `estimate` and `interval` as text, in the digits of the findings."""
    cells = [to_known_digits(row) for _, row in rows.iterrows()]
    return rows.assign(
        estimate=pd.Series([size for size, _, _ in cells], rows.index, str),
        interval=pd.Series(
            [f"[{low}, {high}]" * bool(low) for _, low, high in cells], rows.index, str
        ),
    )


def contrasts(rows: pd.DataFrame) -> pd.Series:
    return pd.Series([contrast_of(row) for _, row in rows.iterrows()], rows.index, str)


def titles(rows: pd.DataFrame, column: str) -> pd.Series:
    pairs = rows.reindex(columns=[column, "experiment"]).to_numpy()
    return pd.Series([label_of(*pair).title for pair in pairs], rows.index, str)


def varying(rows: pd.DataFrame, *names: str) -> dict[str, str]:
    """The headers of those columns that tell rows apart."""
    return {name: label_of(name).title for name in names if rows[name].nunique() > 1}


def who(rows: pd.DataFrame) -> dict[str, str]:
    return {"participant": "Participant"} | varying(rows, "experiment", "condition")


def text_table(rows: pd.DataFrame, headers: Mapping[str, str], numbers: str = "") -> TextTable:
    """The columns of `headers` that are not blank. `numbers` names text that aligns as numbers."""
    columns = {}
    for name in filter(rows.columns.__contains__, headers):
        is_number = pd.api.types.is_numeric_dtype(rows[name])
        shown = rows[name].iloc[:MOST_ROWS]
        cells = [number(x) if is_number else "" if pd.isna(x) else str(x) for x in shown]
        if any(cells):
            columns[name] = cells, is_number or name in numbers.split()
    return TextTable(
        [headers[name] for name in columns],
        [list(row) for row in zip(*(cells for cells, _ in columns.values()), strict=True)],
        [is_number for _, is_number in columns.values()],
        max(len(rows) - MOST_ROWS, 0),
    )


def overview(results: Results) -> TextTable:
    """Means over people with their standard errors: a row a model."""

    def mean_and_error(values: pd.Series) -> str:
        mean = mean_interval(values)
        if not mean.se > 0:
            return number(mean.mean)
        digits = min(max(1 - math.floor(math.log10(mean.se)), 0), 4)
        return f"{mean.mean:.{digits}f} ± {mean.se:.{digits}f}".replace("-", "−")

    units = results.participants
    if len(results.model_fit):
        units = units.merge(results.model_fit[[*KEY, "loo_nll"]], "left", KEY)
    names = [name for name in _SCORES if name in units and units[name].count()]
    people = as_people(units).groupby(["model", *PERSON], sort=False)[names].mean()
    table = people.groupby("model", sort=False).agg(mean_and_error) if names else people[:0]
    headers = {"model": "Model"} | {name: label_of(name).title for name in names}
    return text_table(table.reset_index(), headers, " ".join(names))


def data(results: Results) -> TextTable:
    moves = as_members(results.moves)
    groups = moves.groupby(["experiment", "condition"])
    per_person = moves.groupby(UNIT).size().groupby(["experiment", "condition"])
    table = groups.agg(
        people=("participant", "nunique"),
        moves=("square", "size"),
        time=("response_time", "median"),
    ).assign(fewest=per_person.min(), median=per_person.median())
    headers = {
        **varying(results.moves, "experiment", "condition"),
        "people": "Participants",
        "moves": "Moves",
        "median": "Median moves a person",
        "fewest": "Fewest",
        "time": "Median response time (s)",
    }
    return text_table(table.reset_index(), headers)


def exclusion_totals(results: Results) -> TextTable:
    groups = results.exclusions.groupby("reason", sort=False)
    people = results.exclusions.drop_duplicates(["reason", *PERSON])["reason"].value_counts()
    table = groups[["moves"]].sum().assign(people=people).reset_index()
    return text_table(table, {"reason": "Reason", "people": "Participants", "moves": "Moves"})


def exclusions(results: Results) -> TextTable:
    headers = who(results.exclusions) | {"reason": "Reason", "moves": "Moves", "detail": "Detail"}
    return text_table(results.exclusions, headers)


def effects(rows: pd.DataFrame) -> TextTable:
    rows = rows[rows["p"].notna()]
    table = with_estimates(rows).assign(
        outcome=titles(rows, "outcome"),
        contrast=contrasts(rows),
        p=rows["p"].map(p_value),
        p_adjusted=rows["p_adjusted"].map(p_value),
        whole=rows["omnibus_p_adjusted"].where(rows["omnibus_df1"] > 1).map(p_value),
        test=[
            "" if pd.isna(df) else f"t({df:.3g}) = {t:.2f}".replace("-", "−")
            for t, df in rows.reindex(columns=["t", "df"]).to_numpy()
        ],
        size=[
            ""
            if pd.isna(size)
            else (f"{kind} = {size:z.2f}" + f" [{low:z.2f}, {high:z.2f}]" * pd.notna(low)).replace(
                "-", "−"
            )
            for kind, size, low, high in rows.reindex(columns=_SIZE).to_numpy()
        ],
    )
    headers = {"outcome": "Outcome", "contrast": "Contrast", "design": "Design", "people": "n"}
    headers |= {"estimate": "Estimate", "interval": "95% interval", "test": "Test", "p": "p"}
    headers |= {
        "p_adjusted": "Corrected p",
        "whole": "That of the whole term",
        "size": "Effect size",
    }
    headers |= {"obstacle": "No finding, since"}
    table = table.replace({"obstacle": OBSTACLES})
    return text_table(table, headers, "estimate interval test p p_adjusted whole size")


def repeats(rows: pd.DataFrame) -> TextTable:
    """Each effect's diagnostics, and its estimate under each of `REPEATS`."""
    rows = rows.dropna(subset=["r_hat", *REPEATS], how="all")
    table = rows.assign(
        outcome=titles(rows, "outcome"),
        contrast=contrasts(rows),
        r_hat=rows["r_hat"].map("{:.3f}".format, na_action="ignore").astype(object),
        ess=rows["ess"].astype(float).round(),
        mc_error=rows["mc_error"].map(_one_digit, na_action="ignore").astype(object),
    )
    headers = {"outcome": "Outcome", "contrast": "Contrast", **varying(rows, "design")}
    headers |= {"r_hat": "R-hat", "ess": "Effective draws", "mc_error": "Monte Carlo error"}
    for code, how in REPEATS.items():
        own = with_estimates(
            rows.assign(estimate=rows[code], low=rows[f"{code}_low"], high=rows[f"{code}_high"])
        )
        table[code] = (own["estimate"] + " " + own["interval"]).str.strip()
        headers[code] = how[0].upper() + how[1:]
    numbers = " ".join(["r_hat", "mc_error", *REPEATS])
    return text_table(table, headers | {"left_out": "That person"}, numbers)


def _one_digit(value: float) -> str:
    return np.format_float_positional(value, 1, fractional=False, trim="-")


def effect_notes(rows: pd.DataFrame) -> list[str]:
    """Each remark once, with the outcomes that it is about."""
    notes = rows.assign(note=rows["note"].fillna("").str.split("; ")).explode("note")
    about = notes[notes["note"] != ""].groupby("note", sort=False)["outcome"].unique()
    return [
        f"{listed(label_of(each).subject for each in outcomes)}: {note}."
        for note, outcomes in about.items()
    ]


def model_comparison(results: Results) -> TextTable:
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


def parameters(results: Results, model: Model) -> TextTable:
    """Each parameter's quartiles over units, and how many of them press on a bound."""
    units = results.participants[results.participants["model"] == model.name]
    pressed = pressing_units(results.fits[results.fits["model"] == model.name])
    rows = [
        {
            "label": label_of(each.name).title,
            "name": each.name,
            "meaning": each.description,
            "median": units[each.name].median(),
            "quartiles": " to ".join(map(number, units[each.name].quantile([0.25, 0.75]))),
            "at_bounds": f"{pressed[each.name]} of {len(units)}" if each.name in pressed else "",
        }
        for each in model.parameters
    ]
    headers = {
        "label": "Parameter",
        "name": "Its column",
        "meaning": "Meaning",
        "median": "Median",
        "quartiles": "Quartiles",
        "at_bounds": "Press on a bound",
    }
    if model.name in results.population["model"].values:  # which has the one number of each
        del headers["median"], headers["quartiles"]
    elif len(units) == 1:
        headers["median"] = "Estimate"
        del headers["quartiles"]
    return text_table(pd.DataFrame(rows), headers, "quartiles at_bounds")


def population(results: Results, model: Model) -> TextTable:
    """Each experiment's mean and spread of the parameters and main measures."""
    rows = results.population[results.population["model"] == model.name]
    rows = rows[rows["quantity"].isin(main_quantities(rows))]
    spread = with_estimates(
        rows[[]].assign(estimate=rows["sd"], low=rows["sd_low"], high=rows["sd_high"])
    )
    table = with_estimates(rows.assign(estimate=rows["mean"])).assign(
        name=titles(rows, "quantity"), sd=spread["estimate"], sd_interval=spread["interval"]
    )
    headers = {
        "name": "Of",
        **varying(rows, "experiment"),
        "estimate": "Mean",
        "interval": "Its interval",
        "sd": "SD",
        "sd_interval": "Its interval",
        "note": "Note",
    }
    return text_table(table, headers, "estimate interval sd sd_interval")


def intervals(results: Results, model: Model) -> TextTable:
    """For each parameter and measure, how much one unit's moves typically taught."""
    rows = results.intervals[results.intervals["model"] == model.name]
    rows = rows.assign(width=rows["high"] - rows["low"])
    groups = rows.groupby("quantity")
    table = groups[["width", "narrowed"]].median()
    table = table.assign(
        name=[label_of(name).title for name in table.index],
        narrowed=table["narrowed"].map("{:.0%}".format),
        untaught=groups["mostly_prior"].agg(lambda each: f"{each.sum()} of {len(each)}"),
    )
    headers = {"name": "Of", "width": "Width"}
    headers |= {"narrowed": "Narrowed by", "untaught": "Mostly the prior's"}
    return text_table(table.loc[main_quantities(rows)], headers, "narrowed untaught")


def priors(table: pd.DataFrame) -> TextTable:
    texts = table.map(
        lambda cell: f"{cell:g}".replace("-", "−") if isinstance(cell, float) else cell,
        na_action="ignore",
    ).astype(object)
    headers = {name: name.replace("_", " ").capitalize() for name in table} | {"sd": "SD"}
    return text_table(texts, headers, " ".join(table.select_dtypes("number")))


def stop_reasons(results: Results) -> TextTable:
    fits = results.fits.reindex(columns=["model", "stop_reason"])
    groups = fits.assign(flagged=fit_flags(results.fits) != "").groupby(list(fits), sort=False)
    table = groups["flagged"].agg(["size", "sum"]).reset_index()
    headers = {"model": "Model", "stop_reason": "Why it stopped", "size": "Fits", "sum": "Flagged"}
    return text_table(table, headers)


def fits(results: Results) -> TextTable:
    """Every fit, the flagged ones first."""
    table = results.fits.assign(flags=fit_flags(results.fits))
    headers = who(table) | {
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


def participants(results: Results) -> TextTable:
    """The first model's rows. The page gets mailed, so of the sheet it has only what is used."""
    rows = results.participants[results.participants["model"] == results.models[0].name]
    used = results.setup.statistics.columns()
    sheet = [name for name in rows.columns[rows.columns.get_loc("flags") + 1 :] if name in used]
    shown = dict.fromkeys(
        [*MEASURES_WITH_INTERVALS, *sorted(used.intersection(results.models[0].names))]
    )
    table = rows.round({"elo": 0})
    for name in shown:
        own = with_estimates(ends_of(rows, name).assign(estimate=rows[name]))
        mark = is_mostly_prior(rows, name).map({True: PRIOR_MARK, False: ""})
        if name == "planning_depth":
            mark += results.shows_no_search(rows).map({True: "‡", False: ""})
        table[name] = (own["estimate"] + mark + " " + own["interval"]).str.strip()
    names = [*shown, *sheet, "moves", "test_nll", "accuracy", "blunder_rate", "elo"]
    headers = who(rows) | {name: label_of(name).title for name in names} | {"flags": "Flags"}
    # Depth comes early, so that a phone shows it.
    first = dict.fromkeys(
        name for name in ("participant", "condition", names[0]) if name in headers
    )
    return text_table(table, {name: headers[name] for name in [*first, *headers]}, " ".join(shown))


def computers(results: Results) -> TextTable:
    rows = results.ratings[results.ratings["participant"].str.startswith(COMPUTER)]
    headers = {
        "participant": "Opponent",
        "games": "Games",
        "elo": "Elo",
        "elo_se": "Standard error",
    }
    return text_table(rows.round(), headers)
