"""Dealing a person's moves into the folds of cross-validation."""

import logging

import numpy as np
import pandas as pd

from plyfit.data import UNIT, person_of
from plyfit.data.schema import describe_unit
from plyfit.errors import PlyfitError
from plyfit.fitting.settings import FitSettings
from plyfit.models.policy import Counts
from plyfit.results.tables import MEMBER
from plyfit.seeds import derive_seed

log = logging.getLogger(__name__)


def assign_folds(moves: pd.DataFrame, settings: FitSettings, seed: int) -> pd.DataFrame:
    """`moves` with `fold` filled in. A unit's folds depend only on its rows and `seed`."""
    check_folds(moves, settings)
    folds = np.zeros(len(moves), np.int64)
    overruled = False
    for unit, places in moves.groupby(UNIT, sort=False).indices.items():
        own = moves.iloc[places]
        if settings.folds_by == "file" and has_folds(own):
            folds[places] = own["fold"]
            overruled |= own["fold"].nunique() != settings.folds
        else:
            by_id = settings.folds_seeded_by == "id"
            draws = derive_seed(seed, *unit, "folds") if by_id else seed_of(own, seed, "folds")
            folds[places] = _deal(_groups(own, settings), settings.folds, draws)
    if overruled:
        log.warning(
            "Keeping the data's own folds, which are not %d. For new ones, set folds_by to move.",
            settings.folds,
        )
    return moves.assign(fold=pd.array(folds, dtype="Int64"))


def check_folds(moves: pd.DataFrame, settings: FitSettings) -> None:
    """Raise an error if anyone has fewer moves, or games, than there are folds to deal."""
    counts = {
        unit: _groups(own, settings).max() + 1
        for unit, own in moves.groupby(UNIT, sort=False)
        if not (settings.folds_by == "file" and has_folds(own))
    }
    if short := [unit for unit, count in counts.items() if count < settings.folds]:
        kind = dealt_whole(moves, settings)
        others = f", like {len(short) - 1} more" * (len(short) > 1)
        advice = f", or set data.exclude.min_{kind}" * (kind != "people")
        raise PlyfitError(
            f"participant {describe_unit(*short[0])} has too few {kind} ({counts[short[0]]}) to "
            f"split {settings.folds} ways{others}. Ask for fewer folds{advice}"
        )


def dealt_whole(moves: pd.DataFrame, settings: FitSettings) -> str:
    """What goes into a fold whole. A population is tested on people whom its fit has not seen."""
    if settings.folds_by == "file" and MEMBER in moves:
        return "people"
    return "games" if settings.folds_by == "game" else "moves"


def has_folds(moves: pd.DataFrame) -> bool:
    """Whether the moves are already split."""
    return moves["fold"].notna().all() and moves["fold"].nunique() > 1


def _deal(groups: Counts, hands: int, seed: int) -> Counts:
    """For each move, its hand from 1, when whole groups of moves are dealt evenly."""
    sizes = np.bincount(groups)
    # Sorting hashes, unlike NumPy's shuffle, gives the same order in every version of NumPy.
    order = sorted(range(len(sizes)), key=lambda group: derive_seed(seed, group))
    hand_of, held = np.empty_like(sizes), np.zeros(hands, np.int64)
    for group in order:
        hand_of[group] = held.argmin()
        held[hand_of[group]] += sizes[group]
    return hand_of[groups] + 1


def _groups(moves: pd.DataFrame, settings: FitSettings) -> Counts:
    """Number what is dealt, from 0. Without labels, a game lasts until a stone leaves the board."""
    if (kind := dealt_whole(moves, settings)) == "people":
        return pd.factorize(moves[MEMBER].map(person_of))[0]
    if kind == "moves":
        return np.arange(len(moves))
    if "game" in moves and moves["game"].notna().all():
        return pd.factorize(moves["game"])[0]
    black, white = (moves[side].to_numpy(np.uint64) for side in ("black", "white"))
    lost = (black[:-1] & ~black[1:]) | (white[:-1] & ~white[1:])
    unchanged = (black[:-1] == black[1:]) & (white[:-1] == white[1:])
    return np.concatenate([[0], np.cumsum((lost != 0) | unchanged)])


def seed_of(moves: pd.DataFrame, seed: int, *labels: str | int) -> int:
    """A seed for one person's draws. From their id, it would let a guessed id be confirmed."""
    return derive_seed(
        seed, moves[["black", "white", "square"]].to_csv(index=False, lineterminator=";"), *labels
    )


def unit_of(moves: pd.DataFrame) -> tuple[str, ...]:
    """The experiment, participant and condition that all of `moves` share."""
    units = moves[UNIT].drop_duplicates()
    if len(units) != 1:
        raise PlyfitError(
            f"a fit takes the moves of one experiment, participant and condition, not {len(units)}"
        )
    return tuple(units.iloc[0])
