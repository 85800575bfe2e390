"""What a game is like, from a sample of its plays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from plyfit.arena.referee import Record


@dataclass(frozen=True)
class MeanOverGames:
    """A mean over games, and its standard error."""

    mean: float
    se: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "MeanOverGames":
        return cls(fmean(values), stdev(values) / math.sqrt(len(values)))


@dataclass(frozen=True)
class Profile:
    """Lengths and branching count the players' moves, not chance's."""

    games: int
    branching: float
    most_branching: int
    length: MeanOverGames
    shortest: int
    longest: int
    wins: list[MeanOverGames]
    """The share of games won by each seat."""
    draw_rate: MeanOverGames
    first_player_advantage: MeanOverGames | None
    """The first seat's share of wins, less the mean of the others'."""
    first_player_score: MeanOverGames
    unfinished: int
    """Games that ended in a forfeit, or at the limit on moves."""


def profile_of(records: Sequence[Record]) -> Profile:
    """Summarise two or more games."""
    options = [move.options for record in records for move in record.moves] or [0]
    lengths = [len(record.moves) for record in records]
    won = [[float(name == record.winner) for name in record.names] for record in records]
    leads = [first - fmean(others) for first, *others in won if others]
    return Profile(
        games=len(records),
        branching=fmean(options),
        most_branching=max(options),
        length=MeanOverGames.of(lengths),
        shortest=min(lengths),
        longest=max(lengths),
        wins=[MeanOverGames.of(seat) for seat in zip(*won, strict=True)],
        draw_rate=MeanOverGames.of([float(record.drawn) for record in records]),
        first_player_advantage=MeanOverGames.of(leads) if leads else None,
        first_player_score=MeanOverGames.of([record.scores[0] for record in records]),
        unfinished=sum(bool(record.reason) for record in records),
    )
