"""Elo ratings of a study's participants, from the games that they played."""

import re
from collections.abc import Iterable, Mapping

import pandas as pd

from plyfit.arena.elo import rate
from plyfit.arena.ladder import ANCHORS
from plyfit.data import COMPUTER, UNIT
from plyfit.results.measures import RATING

_SCORES = {"win": 1.0, "draw": 0.5, "loss": 0.0}


def rate_participants(
    moves: pd.DataFrame, anchors: Mapping[str, float] | None = None
) -> pd.DataFrame:
    """Rate each person in each condition, and each computer level, best first.

    `moves` may also be a dataset's `games`, which include those of which only the result is known.
    The columns are the unit's, `elo`, `elo_se`, `elo_pool` and `games`. A computer has its name as
    `participant`, and is one player in all conditions. Numbered levels are tied to their
    neighbours. `anchors` fixes ratings by id or by a computer's name. Levels of the browser task
    keep their measured ratings, unless `anchors` names a player and so sets a scale of its own.
    Games without an opponent or an outcome don't count; with no others, the table is empty.
    """
    games = _games(moves)
    if games.empty:
        empty = pd.DataFrame(columns=[*UNIT, *RATING, "games"])
        return empty.astype(dict.fromkeys(UNIT, str) | dict.fromkeys([*RATING, "games"], float))
    units = {repr(unit): unit for unit in {*games["first"], *games["second"]}}
    ids = {unit[1] for unit in units.values()}
    known = anchors if anchors and ids & anchors.keys() else ANCHORS
    fixed = {name: known[unit[1]] for name, unit in units.items() if unit[1] in known}
    ladder = [repr(("", level, "")) for level in numbered_levels(ids)]
    named = games.assign(first=games["first"].map(repr), second=games["second"].map(repr))
    table = rate(named, fixed, ladder).table.rename(columns={"se": "elo_se", "pool": "elo_pool"})
    players = pd.DataFrame([units[name] for name in table["player"]], columns=UNIT)
    return players.join(table[[*RATING, "games"]])


def numbered_levels(players: Iterable[str]) -> list[str]:
    """The computers that are named by a number, in its order; if none, the browser task's levels.

    The two kinds of number don't compare, so they are never mixed.
    """
    names = set(players)
    levels = {name for name in names if re.fullmatch(rf"{COMPUTER}-?\d+(\.\d+)?", name)}
    return sorted(levels or names & ANCHORS.keys(), key=lambda name: (level_number(name), name))


def level_number(name: str) -> float:
    """The number of one of `numbered_levels`."""
    return float(name.split()[-1])


def _games(moves: pd.DataFrame) -> pd.DataFrame:
    """Each game once, though a game between two participants is in the moves of both."""
    known = moves.dropna(subset=["game", "opponent", "outcome"]).drop_duplicates([*UNIT, "game"])
    rows, conditions = [], {}
    if not (units := known[UNIT].drop_duplicates()).duplicated(UNIT[:2]).any():
        conditions = units.set_index(UNIT[:2])["condition"].to_dict()  # Groups may meet each other.
    for game in known.itertuples():
        own = (game.experiment, game.participant, game.condition)
        person = (game.experiment, game.opponent)
        other = (*person, conditions.get(person, game.condition))
        if game.opponent.startswith(COMPUTER):
            other = ("", game.opponent, "")
        score, began = _SCORES[game.outcome], game.move_number % 2 == 1
        if own != other:
            rows.append((own, other, score, began) if began else (other, own, 1 - score, began))
    games = pd.DataFrame(rows, columns=["first", "second", "score", "told_by_first"])
    games["occurrence"] = games.groupby(list(games.columns)).cumcount()
    return games.drop_duplicates(["first", "second", "score", "occurrence"])
