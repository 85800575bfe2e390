"""Why a fit or an estimate deserves a second look."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from plyfit.data import UNIT
from plyfit.games.board import Board
from plyfit.results.fits import UNRELIABLE
from plyfit.results.measures import PLAY, SEARCH

NETWORK_DISAGREES = "the engine contradicts the learnt likelihood"
ONLY_OPENINGS = "only opening moves, which do not show how far someone looks ahead"
NO_SEARCH = "too little evidence that searching changes their moves"

LEAST_EVIDENCE = math.log(20)
"""Someone who does not search reaches a Bayes factor of 20 at most once in 20 times."""


def fit_flags(fits: pd.DataFrame) -> pd.Series:
    """For each fit, in words, why it deserves a second look. Empty if there is no reason."""
    names = ["at_bounds", "near_chance", "folds_disagree", "capped_moves"]
    names += ["network_disagrees", "stop_reason"]
    signs = fits.reindex(columns=names).astype(object).fillna(0)
    return pd.Series(
        [
            joined(
                [
                    *(f"{name.strip()} at a bound" for name in (bounds or "").split(",") if name),
                    "loss near chance" if near_chance else "",
                    "folds disagree" if disagree else "",
                    "sampling reached its cap" if capped else "",
                    NETWORK_DISAGREES if contradicted else "",
                    UNRELIABLE if reason == UNRELIABLE else "",
                ]
            )
            for bounds, near_chance, disagree, capped, contradicted, reason in signs.to_numpy()
        ],
        index=fits.index,
        dtype="str",
    )


def joined(flags: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(flag for each in flags for flag in each.split("; ") if flag))


def only_openings(moves: pd.DataFrame, board: Board) -> pd.Series:
    """By unit, whether every move came before either player could have had a winning one."""
    stones = np.bitwise_count(moves["black"] | moves["white"])
    return (stones < 2 * (board.k - 1)).groupby([moves[name] for name in UNIT]).all()


def marked_for_openings(intervals: pd.DataFrame, moves: pd.DataFrame, board: Board) -> pd.DataFrame:
    """The intervals, with the search of those who made only opening moves as `mostly_prior`.

    A search is measured in positions from whole games. Openings hold nothing to find, so the model
    and its prior fill that in, however narrow the interval is.
    """
    openers = only_openings(moves, board).reindex(pd.MultiIndex.from_frame(intervals[UNIT]))
    marked = intervals["quantity"].isin([*SEARCH, *PLAY, "stopping_prob"]) & openers.to_numpy(bool)
    notes = intervals["note"].map(lambda note: joined([ONLY_OPENINGS, note]))
    return intervals.assign(
        mostly_prior=intervals["mostly_prior"] | marked, note=notes.where(marked, intervals["note"])
    )


def pressing_units(fits: pd.DataFrame) -> pd.Series:
    """For each parameter of one model, how many units press on a bound of it in any fold."""
    rows = fits.reindex(columns=[*UNIT, "at_bounds"])
    names = rows.pop("at_bounds").astype(object).fillna("").astype(str).str.findall(r"[^, ]+")
    return rows.assign(name=names).explode("name").drop_duplicates()["name"].value_counts()
