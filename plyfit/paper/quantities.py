"""What the paper's figures and numbers need, beyond the statistics of any study."""

import pandas as pd

from plyfit.data import UNIT
from plyfit.paper.published import HUMAN_VS_HUMAN, MAIN, RELIABILITIES, Reported
from plyfit.results.fits import fold_means
from plyfit.results.measures import title_of
from plyfit.stats.effects import estimate_effects
from plyfit.stats.numbers import correlation

PARAMETERS = list(RELIABILITIES)

LESIONS = {
    "no_pruning": "pruning_threshold",
    "no_tree": "stopping_prob",
    "no_feature_drop": "feature_drop",
    "no_passive_scale": "passive_scale",
    "no_center": "center_weight",
    "no_two_connected": "w_two_connected",
    "no_two_unconnected": "w_two_unconnected",
    "no_three": "w_three",
    "no_four": "w_four",
}
"""Each model that takes a parameter away from the main one, with that parameter."""


def rows_of_model(
    table: pd.DataFrame, experiment: str = HUMAN_VS_HUMAN, model: str = MAIN
) -> pd.DataFrame:
    """The rows of one experiment and model."""
    return table[(table["experiment"] == experiment) & (table["model"] == model)]


def caption_of(measure: str) -> str:
    """A measure's title, or a parameter's name as words."""
    return title_of(measure).replace("_", " ").capitalize()


def slope(participants: pd.DataFrame, measure: str) -> Reported:
    """The change in `measure` for each unit of the condition, with an intercept for each person."""
    if participants.empty:
        return Reported()
    effect = estimate_effects(participants, f"{measure} ~ numeric(condition)").iloc[0]
    return Reported(effect["estimate"], effect["se"])


def reliabilities(refits: pd.DataFrame) -> pd.Series:
    """For each parameter, Pearson's r over people between the two sides of the check `seed`."""
    first, second = (refits[refits["side"] == side].set_index(UNIT) for side in (1, 2))
    return first[PARAMETERS].corrwith(second[PARAMETERS], method=correlation)


def fold_trade_offs(fits: pd.DataFrame) -> pd.DataFrame:
    """How parameters move together between one person's folds: r of their ranks within people.

    Ranks, because a weight that the data do not bound can be in the hundreds of thousands.
    """
    by_person = rows_of_model(fits).groupby(UNIT)[PARAMETERS]
    return by_person.rank().div(by_person.transform("count") + 1).corr(method=correlation)


def lesion_trade_offs(fits: pd.DataFrame) -> pd.DataFrame:
    """Which parameters (columns) make up for the one that a lesion (rows) takes away.

    A cell is Spearman's r over people, between the main model's value of the lost parameter and
    how much the lesion raises the other one.
    """

    def means(model: str) -> pd.DataFrame:
        return fold_means(rows_of_model(fits, model=model), PARAMETERS).set_index(UNIT)[PARAMETERS]

    main, rows = means(MAIN), {}
    for lesion, lost in LESIONS.items():
        if len(changes := (means(lesion) - main).dropna(how="all")):
            ranks = main.loc[changes.index, lost].rank()
            rows[lesion] = [correlation(ranks, changes[name].rank()) for name in PARAMETERS]
    return pd.DataFrame.from_dict(rows, orient="index", columns=PARAMETERS)
