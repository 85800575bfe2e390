"""The report's tables of mediation, sessions, norms, and how well the models fit."""

import pandas as pd

from plyfit.data.context import counted
from plyfit.measures.departures import FEWEST_PEOPLE, LEAST_GAIN
from plyfit.measures.summaries import SUMMARIES
from plyfit.report.questions import UNCERTAIN, departure_title, percentile, probability, standing
from plyfit.report.tables import (
    PRIOR_MARK,
    TextTable,
    contrasts,
    interval_texts,
    text_table,
    titles,
    varying,
    who,
    with_estimates,
)
from plyfit.results.labels import label_of
from plyfit.results.tables import KEY
from plyfit.stats.formatting import listed, p_value, to_one_precision


def mediation(rows: pd.DataFrame) -> TextTable:
    table = with_estimates(rows[rows["path"] != ""]).assign(
        contrast=contrasts(rows),
        path=rows["path"].str.capitalize(),
        mediator=[
            listed(label_of(each).name for each in names.split(" + "))
            for names in rows.loc[rows["path"] != "", "mediator"]
        ],
        p=rows["p"].map(p_value),
    )
    headers = {"path": "Path", "mediator": "Through", "contrast": "Contrast", "design": "Design"}
    headers |= {"people": "n", "estimate": "Estimate", "interval": "95% interval", "p": "p"}
    return text_table(table, headers, "estimate interval p")


def sessions(rows: pd.DataFrame) -> TextTable:
    texts = (
        rows[["stability", "low", "high", "reliability"]]
        .map(lambda r: f"{r:z.2f}".replace("-", "−"))
        .astype(str)
    )
    table = rows.assign(
        quantity=titles(rows, "quantity"),
        estimate=texts["stability"],
        interval="[" + texts["low"] + ", " + texts["high"] + "]",
        reliability=texts["reliability"],
    )
    headers = {"quantity": "Of", **varying(rows, "model", "experiment"), "people": "n"}
    headers |= {
        "estimate": "True values",
        "interval": "95% interval",
        "reliability": "Own estimates",
    }
    return text_table(table, headers, "estimate interval reliability")


def norms(rows: pd.DataFrame, participants: pd.DataFrame) -> TextTable:
    standings = rows.apply(standing, axis=1)
    ends = rows[["percentile_low", "percentile_high"]].map(percentile).to_numpy()
    table = rows.assign(
        quantity=titles(rows, "quantity")
        + rests_on_prior(rows, participants).map({True: f" {PRIOR_MARK}", False: ""}),
        percentile=rows["percentile"].mask(standings == UNCERTAIN).map(percentile),
        interval=[f"{low} to {high}" * bool(low) for low, high in ends],
        standing=standings,
    )
    headers = who(rows) | {
        "quantity": "Measure",
        "percentile": "Percentile",
        "interval": "Its interval",
    }
    headers |= {"standing": "That is", "norm_people": "Norm group", "note": "Note"}
    return text_table(table, headers, "percentile interval")


def rests_on_prior(norms: pd.DataFrame, participants: pd.DataFrame) -> pd.Series:
    """For each row of the norms, whether the person's own estimate is mostly the prior's."""
    names = norms[KEY].merge(participants.reindex(columns=[*KEY, "mostly_prior"]), "left")[
        "mostly_prior"
    ]
    pairs = zip(norms["quantity"], names.astype(object).fillna(""), strict=True)
    return pd.Series([name in each.split(",") for name, each in pairs], norms.index, bool)


def predictive_table(rows: pd.DataFrame) -> TextTable:
    cells = [
        to_one_precision(four) for four in rows[["observed", "predicted", "low", "high"]].to_numpy()
    ]
    table = rows.assign(
        statistic=rows["statistic"].replace(SUMMARIES),
        observed=[each[0] for each in cells],
        predicted=[each[1] for each in cells],
        interval=[f"[{low}, {high}]" for *_, low, high in cells],
    )
    headers = {
        "statistic": "Statistic",
        **varying(rows, "experiment"),
        "observed": "People",
        "predicted": "Model",
    }
    return text_table(table, headers | {"interval": "Its interval"}, "observed predicted interval")


def model_selection(rows: pd.DataFrame) -> TextTable:
    shares = {
        "frequency": "Expected share of people",
        "exceedance": "Most common",
        "protected_exceedance": "Protected",
        "omnibus_risk": "Omnibus risk",
    }
    table = rows.assign(**rows[list(shares)].map(probability))
    table["omnibus_risk"] = table["omnibus_risk"][:1]
    return text_table(table, {"model": "Model", "people": "n"} | shares, " ".join(shares))


def departures_verdict(rows: pd.DataFrame) -> str:
    """What one model's rows come to."""
    if not (tests := rows["p"].count()):
        return f"not tested, which takes {FEWEST_PEOPLE} participants"
    if found := rows["rank"].count():
        return f"{counted(found, 'departure')}, in {counted(tests, 'test')}"
    return f"no clear departure of {LEAST_GAIN} nats a move or more, in {counted(tests, 'test')}"


def departures(rows: pd.DataFrame) -> TextTable:
    ranked = rows.dropna(subset="rank")
    table = ranked.assign(
        title=[departure_title(row) for _, row in ranked.iterrows()],
        **ranked[["observed", "expected"]].map("{:.1%}".format),
        interval=interval_texts(100 * ranked[["low", "high"]]),
        p_adjusted=ranked["p_adjusted"].map(p_value),
    )
    headers = {"rank": "Rank", "title": "Departure", "moves": "Moves", "observed": "People"}
    headers |= {"expected": "Model", "interval": "95% interval of the gap, in points"}
    headers |= {"p_adjusted": "Corrected p", "gain": "Nats a move to gain"}
    return text_table(table, headers, "observed expected interval p_adjusted")
