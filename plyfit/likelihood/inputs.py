"""What a network sees of a position. Arrays are squares (or lines) × positions × inputs."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyfit.games.board import Board, squares_of
from plyfit.likelihood.simulations import SimulationDesign
from plyfit.models.attention import FOCUS, pulls
from plyfit.models.heuristic import centrality, feature_set
from plyfit.models.positions import LAST_MOVE, OWN_LAST_MOVE, Positions
from plyfit.models.search import TreeSearch

Singles = NDArray[np.float32]

SQUARE_INPUTS, LINE_INPUTS = 22, 9
_ANCHORS = 64


class Inputs(NamedTuple):
    squares: Any
    lines: Any
    legal: Any
    """Squares × positions, as is `empty`."""
    empty: Any


@lru_cache(maxsize=8)
def incidence(board: Board) -> Singles:
    """Which squares lie on which winning line: lines × squares."""
    return _bits(np.array(board.lines, np.uint64), board).T


def board_inputs(positions: Positions, board: Board) -> Inputs:
    """The open lines by kind, and for each square, how many of each kind run through it."""
    on_line, (own, other) = incidence(board), (_bits(each, board) for each in positions.by_turn())
    empty, legal = 1 - own - other, positions.legal_moves(board).T
    places = np.array([list(squares_of(line)) for line in board.lines])
    at_place = np.eye(board.squares, dtype=np.float32)[places.ravel()].T

    kinds, beside = [(on_line @ empty == board.k)], []
    for stones, rivals in ((own, other), (other, own)):
        held = stones[places] * (on_line @ rivals == 0)[:, None]
        count, joined = held.sum(axis=1), (held[:, 1:] * held[:, :-1]).any(axis=1)
        lacks = np.where(count > 0, board.k - count, 0)
        kinds += [lacks >= 3, (lacks == 2) & joined, (lacks == 2) & ~joined, lacks == 1]
        # Whether a move next to a lone stone makes a connected two.
        padded = np.pad(held * (lacks >= 3)[:, None], ((0, 0), (1, 1), (0, 0)))
        beside.append(at_place @ (padded[:, 2:] + padded[:, :-2]).reshape(places.size, -1))
    lines = np.stack(kinds, axis=-1).astype(np.float32)
    through = np.tensordot(on_line.T, lines, 1) * empty[..., None]

    wins = [(through[..., kind] > 0) & legal for kind in (4, 8)]
    left = empty.sum(axis=0)
    further = [
        *(each / 2 for each in beside),
        *wins,
        *(each.sum(axis=0) > most for each in wins for most in (0, 1)),
        centrality(board)[:, None],
        legal,
        left / board.squares,
        1 / left,
        left % 2,
    ]
    columns = np.stack(np.broadcast_arrays(*further), axis=-1)
    squares = np.concatenate([through / 2, columns], axis=-1) * empty[..., None]
    return Inputs(squares.astype(np.float32), lines, legal, empty)


def model_inputs(positions: Positions, design: SimulationDesign) -> Singles:
    """All that could matter of a square to a model other than `main` on 9x4."""
    model, board = design.model, design.model.board
    down, across = np.divmod(np.arange(board.squares), board.columns)
    down, across = (2 * down + 1) / board.rows - 1, (2 * across + 1) / board.columns - 1
    columns = [each[None] for each in (down, across, down * across, abs(down), abs(across))]
    for name in (LAST_MOVE, OWN_LAST_MOVE):
        if name in model.columns:
            last = positions.remembered(name)
            columns += [each[last] for each in pulls(board).values()]
    if FOCUS in {*model.names, *model.fixed}:
        columns += _recent_lines(positions, board)
    if isinstance(model.planner, TreeSearch):
        columns += list(feature_set(board, model.planner.groups).changes(positions) / 2)
    if model.rules or not isinstance(model.planner, TreeSearch):
        columns += _signature(positions, design)
    return (np.stack(np.broadcast_arrays(*columns)) * positions.legal_moves(board)).T.astype(
        np.float32
    )


def _recent_lines(positions: Positions, board: Board) -> list[Any]:
    """How many open lines each square shares with each last move, by the stones that they lack."""
    on_line, columns = incidence(board), []
    own, other = (on_line @ _bits(each, board) for each in positions.by_turn())
    for name, stones, rivals in ((LAST_MOVE, other, own), (OWN_LAST_MOVE, own, other)):
        last = positions.remembered(name)
        is_open = on_line[:, last] * (last >= 0) * (rivals == 0)
        columns += [(is_open * (stones == board.k - lack)).T @ on_line for lack in (1, 2, 3)]
        columns.append(np.broadcast_to(last[:, None] >= 0, columns[-1].shape))
    return columns


def _signature(positions: Positions, design: SimulationDesign) -> list[Any]:
    """For a model whose workings are unknown: how often it plays each square at some fixed points,
    and how that goes with each parameter."""
    points = np.random.default_rng(0).standard_normal((_ANCHORS, len(design.prior)))
    once = replace(positions, occurrence=np.zeros_like(positions.occurrence))
    played = np.array(
        [
            design.policy(values).simulate(once, 1, seed).counts
            for seed, values in enumerate(design.prior.values(points))
        ]
    )
    scores, shares = points @ design.prior.mixing, played.mean(axis=0)
    return [shares, np.sqrt(shares), *np.tensordot(scores.T, played - shares, 1) * 2 / _ANCHORS]


def _bits(bitboards: NDArray[np.uint64], board: Board) -> Singles:
    return (bitboards >> np.arange(board.squares, dtype=np.uint64)[:, None] & 1).astype(np.float32)
