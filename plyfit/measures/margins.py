"""The interval of each person's value in a figure: from their posterior, or over their moves."""

import numpy as np
import pandas as pd

from plyfit.data import UNIT
from plyfit.measures.summaries import SUMMARIES, summaries_by_unit
from plyfit.results.tables import PERSON
from plyfit.stats.numbers import as_people

_Z = 1.959964


def ends_around(centres: pd.Series, margins: pd.Series) -> pd.DataFrame:
    margins = margins.reindex(centres.index)
    return pd.DataFrame({"low": centres - margins, "high": centres + margins})


def ends_of(participants: pd.DataFrame, column: str) -> pd.DataFrame:
    """`low` and `high` for a column of the participants table, and NaN where it has none."""
    own = participants.loc[:, :"flags"] if "flags" in participants else participants
    if column == "elo" and "elo_se" in own:
        return ends_around(own["elo"], _Z * own["elo_se"])
    if column == "accuracy" and "moves" in own:  # Wilson's interval
        share, added = own["accuracy"], _Z**2 / own["moves"]
        margins = np.sqrt(added * share * (1 - share) + added**2 / 4)
        return ends_around(share + added / 2, margins).div(1 + added, axis=0)
    # The sheet's columns come after the flags, and may have taken the plain name.
    names = {name.removeprefix("posterior_"): name for name in own}
    ends = {end: own.get(names.get(f"{column}_{end}"), np.nan) for end in ("low", "high")}
    return pd.DataFrame(ends, own.index, dtype=float)


def is_mostly_prior(participants: pd.DataFrame, *columns: str) -> pd.Series:
    """For each row, whether its estimate of any of these columns is mostly the prior's."""
    names = participants.reindex(columns=["mostly_prior"])["mostly_prior"].astype(object).fillna("")
    return names.map(lambda each: not set(columns).isdisjoint(each.split(","))).astype(bool)


def _margins(values: pd.DataFrame, by: list[str], column: str) -> pd.Series:
    from scipy.special import stdtrit

    groups = values[column].astype(float).groupby([values[name] for name in by])
    return (groups.sem() * stdtrit(groups.count() - 1, 0.975)).rename("margin")


def loss_margins(held_out: pd.DataFrame) -> pd.Series:
    """By unit, half the 95% interval of one model's mean loss."""
    return _margins(held_out.reindex(columns=[*UNIT, "nll"]).astype({"nll": float}), UNIT, "nll")


def difference_margins(held_out: pd.DataFrame, baseline: str) -> pd.Series:
    """By person and model, half the 95% interval of the mean loss minus `baseline`'s."""
    move = [*UNIT, "move"]
    losses = held_out.reindex(columns=[*move, "model", "nll"]).dropna()
    pairs = losses.merge(losses[losses["model"] == baseline], on=move, suffixes=("", "_base"))
    pairs = as_people(pairs).assign(gap=pairs["nll"] - pairs["nll_base"])
    return _margins(pairs, [*PERSON, "model"], "gap")


def summary_margins(summaries: pd.DataFrame) -> pd.DataFrame:
    """By unit, half the 95% interval of the person's mean minus the model's, for each statistic.

    The moves with one number of stones are one observation.
    """
    from scipy.special import stdtrit

    rows = summaries.set_index(["source", *UNIT, "stones"]).drop(columns="model").sort_index()
    means = summaries_by_unit(summaries)
    gaps = (rows.loc["person"] - rows.loc["model"])[list(SUMMARIES)]
    weights = gaps.notna().mul(rows.loc["person"]["moves"], axis=0)
    overall = (means.loc["person"] - means.loc["model"]).reindex(gaps.index.droplevel("stones"))
    squares = (((gaps - overall.to_numpy()) * weights) ** 2).groupby(UNIT).sum()
    count = gaps.groupby(UNIT).count()
    se = np.sqrt(squares * count / (count - 1)) / weights.groupby(UNIT).sum()
    return se * stdtrit(count - 1, 0.975)


def rank_correlation_ends(correlations: pd.Series, counts: pd.Series) -> pd.DataFrame:
    """Fisher's interval, with Bonett and Wright's variance."""
    r, spare = correlations.clip(-0.999, 0.999), counts.reindex(correlations.index) - 3
    return np.tanh(
        ends_around(np.arctanh(r), _Z * np.sqrt((1 + r**2 / 2) / spare.where(spare > 0)))
    )
