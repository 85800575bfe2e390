"""The value of a position, in floating point. Searches keep the same sums in fixed point."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyfit.engine.search import FEATURE, FeatureLayout
from plyfit.games.board import Board, squares_of
from plyfit.models.features import FeatureGroup
from plyfit.models.policy import Floats
from plyfit.models.positions import Positions

Bitboards = NDArray[np.uint64]

CENTER_DISTANCE_FLOOR = 0.5
"""A board's very centre counts as this far from itself, as near as any square of 9x4 comes."""


def centrality(board: Board) -> Floats:
    """One over each square's distance from the centre."""
    down, across = np.divmod(np.arange(board.squares), board.columns)
    distance = np.sqrt((down - (board.rows - 1) / 2) ** 2 + (across - (board.columns - 1) / 2) ** 2)
    return 1 / np.maximum(distance, CENTER_DISTANCE_FLOOR)


class FeatureSet:
    """Groups of features laid on a board. A *kind* is a group's features in one direction."""

    def __init__(self, board: Board, groups: tuple[FeatureGroup, ...]) -> None:
        kinds: dict[tuple[FeatureGroup, str], int] = {}
        rows = [
            (*feature[:3], kinds.setdefault((group, feature.direction), len(kinds)))
            for group in groups
            for pattern in group.patterns
            for feature in pattern.lay(board)
        ]
        self.board = board
        self.kinds = list(kinds)
        self.features = np.array(rows, FEATURE)
        self.layout = FeatureLayout(board, self.features)
        self.centrality = centrality(board)

    def held(self, own: Bitboards, other: Bitboards) -> NDArray[np.bool_]:
        """Which features the player with the stones `own` has: positions × features."""
        pieces, spaces = self.features["pieces"], self.features["spaces"]
        empty = np.bitwise_count(spaces & ~(own | other)[:, None])
        return (own[:, None] & pieces == pieces) & (empty >= self.features["min_empty"])

    def tally(self, own: Bitboards, other: Bitboards) -> Floats:
        """A row a position: the player's features counted by kind, then their centrality."""
        membership = np.eye(len(self.kinds), dtype=np.float32)[self.features["group"]]
        tally = np.empty((len(own), len(self.kinds) + 1))
        for first in range(0, len(own), 1024):
            rows = slice(first, first + 1024)
            stones = own[rows, None] >> np.arange(self.board.squares, dtype=np.uint64) & 1
            tally[rows, :-1] = self.held(own[rows], other[rows]) @ membership
            tally[rows, -1] = (stones * self.centrality).sum(axis=1)
        return tally

    def changes(self, positions: Positions) -> Floats:
        """What each move adds to both players' counts by kind: counts × positions × squares."""
        rows, squares = np.nonzero(positions.legal_moves(self.board))
        mover, other = positions.by_turn()
        moved = mover[rows] | np.uint64(1) << squares.astype(np.uint64)
        own = self.tally(moved, other[rows]) - self.tally(mover, other)[rows]
        theirs = self.tally(other[rows], moved) - self.tally(other, mover)[rows]
        changes = np.zeros((2 * len(self.kinds), len(positions), self.board.squares))
        changes[:, rows, squares] = np.hstack([own[:, :-1], theirs[:, :-1]]).T
        return changes


feature_set = lru_cache(maxsize=32)(FeatureSet)


@lru_cache(maxsize=4)
def _tallies(features: FeatureSet, positions: Positions) -> tuple[Floats, Floats]:
    """Cached, since heuristic quality values the same positions under every fit."""
    mover, other = positions.by_turn()
    return features.tally(mover, other), features.tally(other, mover)


@dataclass(frozen=True)
class PlacedFeature:
    """One feature on the board, with its weights for a player who is, and is not, to move."""

    group: str
    direction: str
    pieces: tuple[int, ...]
    spaces: tuple[int, ...]
    active: float
    passive: float


class Heuristic:
    """A feature set with weights."""

    def __init__(self, features: FeatureSet, values: Mapping[str, float]) -> None:
        self.features = features
        self.center_weight = values["center_weight"] * values.get("weight_scale", 1)
        self.weights = np.array([weigh(*kind, values) for kind in features.kinds]).reshape(-1, 3)
        """A row (active, passive, drop rate) for each kind."""
        scale = values.get("opponent_scale", 1)
        self.searcher_scale, self.opponent_scale = 2 / (1 + scale), 2 * scale / (1 + scale)

    def _worth(self, tally: Floats, *, active: bool, scale: float = 1) -> Floats:
        return tally @ np.append(scale * self.weights[:, 0 if active else 1], self.center_weight)

    def values(self, positions: Positions) -> Floats:
        """The value of each position for the player to move."""
        mover, other = _tallies(self.features, positions)
        return self._worth(mover, active=True) - self._worth(other, active=False)

    def gains(self, positions: Positions) -> Floats:
        """What each move gains, with no noise or dropping: positions × squares, NaN if illegal."""
        rows, squares = np.nonzero(positions.legal_moves(self.features.board))
        mover, other = (stones[rows] for stones in positions.by_turn())
        moved = mover | np.uint64(1) << squares.astype(np.uint64)
        own_before, other_before = (tally[rows] for tally in _tallies(self.features, positions))
        own_after, other_after = (
            self.features.tally(moved, other),
            self.features.tally(other, moved),
        )
        gains = np.full((len(positions), self.features.board.squares), np.nan)
        gains[rows, squares] = (
            self._worth(own_after, active=False, scale=self.searcher_scale)
            - self._worth(own_before, active=True, scale=self.searcher_scale)
            - self._worth(other_after, active=True, scale=self.opponent_scale)
            + self._worth(other_before, active=False, scale=self.opponent_scale)
        )
        return gains

    def features_of(self, own: int, other: int) -> list[PlacedFeature]:
        """The features of the player whose stones are the bitboard `own`."""
        stones = np.array([[own], [other]], np.uint64)
        return self.describe(self.features.held(*stones)[0])

    def describe(self, chosen: NDArray[np.bool_]) -> list[PlacedFeature]:
        """The features whose flags are set."""
        return [
            PlacedFeature(
                self.features.kinds[kind][0].name,
                self.features.kinds[kind][1],
                tuple(squares_of(pieces)),
                tuple(squares_of(spaces)),
                *self.weights[kind, :2].tolist(),
            )
            for pieces, spaces, _, kind in self.features.features[chosen].tolist()
        ]


def weigh(group: FeatureGroup, direction: str, values: Mapping[str, Any]) -> tuple[Any, Any, Any]:
    """(active, passive, drop rate). A parameter that the model lacks has no effect.

    Under a formula, a value is an array with an entry for each position.
    """
    kind = f"{group.name}_{direction}" if direction else group.name
    orientation = "diagonal" if direction.startswith("down_") else direction
    if group.weight:
        active = values[group.weight]
        passive = active * values["passive_scale"]
    else:
        active, passive = values[f"active_{kind}"], values[f"passive_{kind}"]
    if group.name == "three":
        active = active + values.get("defensive_weight", 0)
    scale = values.get("weight_scale", 1) * values.get(f"{orientation}_scale", 1)
    rates = (f"drop_{kind}", f"drop_{group.name}", f"drop_{orientation}", "feature_drop")
    return (
        active * scale,
        passive * scale,
        next((values[name] for name in rates if name in values), 0),
    )
