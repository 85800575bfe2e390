"""The report's tables of mediation, norms, the selection of models and their departures."""

import pandas as pd

from plyfit.data.context import counted
from plyfit.measures.departures import FEWEST_PEOPLE, LEAST_GAIN
from plyfit.report.questions import UNCERTAIN, departure_title, percentile, probability, standing
from plyfit.report.tables import WHO, Table, interval_texts, text_table
from plyfit.results.measures import title_of
from plyfit.stats.formatting import p_value


def mediation(rows: pd.DataFrame) -> Table:
    table = rows.assign(
        path=rows["path"].str.capitalize(), interval=interval_texts(rows), p=rows["p"].map(p_value)
    )
    headers = {"path": "Path", "contrast": "Contrast", "design": "Design", "people": "n"}
    headers |= {"estimate": "Estimate", "interval": "95% interval", "p": "p"}
    return text_table(table[rows["path"] != ""], headers, "interval p")


def norms(rows: pd.DataFrame) -> Table:
    standings = rows.apply(standing, axis=1)
    ends = rows[["percentile_low", "percentile_high"]].map(percentile).to_numpy()
    table = rows.assign(
        quantity=rows["quantity"].map(title_of),
        percentile=rows["percentile"].mask(standings == UNCERTAIN).map(percentile),
        interval=[f"{low} to {high}" * bool(low) for low, high in ends],
        standing=standings,
    )
    headers = WHO | {"quantity": "Measure", "percentile": "Percentile", "interval": "Its interval"}
    headers |= {"standing": "That is", "norm_people": "Norm group", "note": "Note"}
    return text_table(table, headers, "percentile interval")


def model_selection(rows: pd.DataFrame) -> Table:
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


def departures(rows: pd.DataFrame) -> Table:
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
