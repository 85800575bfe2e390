"""Tournaments of two-player games."""

import signal
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from plyfit.arena.elo import rate
from plyfit.arena.referee import Record
from plyfit.arena.series import enter, play_series
from plyfit.errors import PlyfitError
from plyfit.games.catalog import find_game
from plyfit.games.specs import Spec
from plyfit.seeds import derive_seed


@dataclass(frozen=True, eq=False)
class Tournament:
    """The games of a tournament, and its tables."""

    records: Sequence[Record]

    def games(self) -> pd.DataFrame:
        """A row a game: `first`, `second`, first's `score` (1, 0.5 or 0), `moves`, `reason`."""
        rows = [(*each.names, _points(each), len(each.moves), each.reason) for each in self.records]
        return pd.DataFrame(rows, columns=["first", "second", "score", "moves", "reason"])

    def standings(self) -> pd.DataFrame:
        """A row a player, best first: its results, and its Elo rating with a 95% interval."""
        sides = self._sides()
        score = sides["score"]
        results = sides.assign(wins=score == 1, draws=score == 0.5, losses=score == 0, points=score)
        totals = results.groupby("player")[["wins", "draws", "losses", "points"]].sum()
        ratings = rate(self._telling_games()).table.drop(columns="pool")
        ratings["games"] = ratings["player"].map(sides["player"].value_counts())
        return ratings.join(totals, on="player")

    def _telling_games(self) -> pd.DataFrame:
        """Players with no randomness repeat one game on each side, which is evidence only once."""
        plays = [
            repr([move.action for move in each.moves] + [each.scores]) for each in self.records
        ]
        games = self.games().assign(play=plays)
        is_fixed = games.groupby(["first", "second"])["play"].transform("nunique") == 1
        return games[~(is_fixed & games.duplicated())]

    def cross_table(self) -> pd.DataFrame:
        """The points that each row's player took from each column's."""
        return self._sides().pivot_table("score", "player", "opponent", aggfunc="sum")

    def _sides(self) -> pd.DataFrame:
        games = self.games()
        first = games.rename(columns={"first": "player", "second": "opponent"})
        second = games.rename(columns={"second": "player", "first": "opponent"})
        return pd.concat([first, second.assign(score=1 - games["score"])], ignore_index=True)


def _points(record: Record) -> float:
    return 0.5 if record.drawn else float(record.winner == record.names[0])


def pairings(names: Iterable[str], opponents: int | None, seed: int) -> list[tuple[str, str]]:
    """Everyone against everyone, or against about so many `opponents` drawn at random."""
    everyone = sorted(names)
    if opponents is None or opponents >= len(everyone) - 1:
        return list(combinations(everyone, 2))
    # Neighbours in random circles. One circle already links all players; several keep paths short.
    pairs: set[tuple[str, str]] = set()
    for turn in range((opponents + 1) // 2):
        circle = sorted(everyone, key=partial(derive_seed, seed, turn))
        neighbours = zip(circle, circle[1:] + circle[:1], strict=True)
        pairs.update((min(pair), max(pair)) for pair in neighbours)
    return sorted(pairs)


def play_tournament(
    game: str,
    players: Mapping[str, str],
    games: int,
    seed: int,
    *,
    opponents: int | None = None,
    threads: int = 1,
    models_file: str | Path | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Tournament:
    """Let each pair of `players` (name: text, as for `make_player`) play `games` games.

    A pair's games depend on the seed and their names alone: not on order, or on `threads`.
    """
    _check(game, players, models_file)
    pairs = [{name: players[name] for name in pair} for pair in pairings(players, opponents, seed)]
    play = partial(_play_pair, game, games, seed, models_file)
    records: list[Record] = []
    with ExitStack() as stack:
        results: Iterable[list[Record]] = map(play, pairs)
        if (workers := min(threads, len(pairs))) > 1:
            pool = get_context("spawn").Pool(workers, _leave_interrupts_to_the_parent)
            results = stack.enter_context(pool).imap(partial(_unwinding, play), pairs)
        for done, series in enumerate(results, 1):
            records += series
            if progress:
                progress(done, len(pairs))
    return Tournament(records)


def _check(game: str, players: Mapping[str, str], models_file: str | Path | None) -> None:
    """Find mistakes before any game is played."""
    rules = find_game(game)
    if rules.players != 2:
        raise PlyfitError(f"a tournament needs a game for 2, and {rules} is for {rules.players}")
    if len(players) < 2:
        raise PlyfitError("a tournament needs at least two players")
    for name, text in players.items():
        if Spec.parse(text).name == "human":
            raise PlyfitError("tournaments run unattended: play as `human` in `plyfit match`")
        with enter(rules, {name: text}, models_file):
            pass


def _leave_interrupts_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _unwinding(play: Callable[..., list[Record]], pair: Mapping[str, str]) -> list[Record]:
    """If the pool ends during a game, unwind, so that strategies end too."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        return play(pair)
    finally:
        # A worker that is about to wait for work could miss a handler's turn, and wait for ever.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _play_pair(
    game: str, games: int, seed: int, models_file: str | Path | None, pair: Mapping[str, str]
) -> list[Record]:
    rules = find_game(game)
    # With an odd number of games, a coin decides who moves first more often.
    order = sorted(pair, key=partial(derive_seed, seed, *pair))
    with enter(rules, {name: pair[name] for name in order}, models_file) as entrants:
        return list(play_series(rules, entrants, games, derive_seed(seed, *pair)))
