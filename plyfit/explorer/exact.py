"""Exact values and proofs, as far as they can be had in a moment."""

from dataclasses import asdict
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field

from plyfit.explorer.contents import Contents
from plyfit.explorer.questions import InPosition, Square
from plyfit.games.board import Board
from plyfit.games.proofs import Prover
from plyfit.games.solving import Solver

SOLVER_SECONDS = 1
MOST_PROOF_SECONDS = 10


class Played(InPosition):
    square: Square


class Proving(InPosition):
    seconds: Annotated[float, Field(gt=0, le=MOST_PROOF_SECONDS)] = 1


@lru_cache(maxsize=2)
def _solver(board: Board) -> Solver:
    """Its table outlives a request, so asking again carries on where the last one stopped."""
    return Solver(board, max_seconds=SOLVER_SECONDS)


def solve(_: Contents, ask: InPosition) -> dict[str, Any]:
    results = _solver(ask.board).move_results(ask.black, ask.white)
    return {"results": [results.get(square) for square in range(ask.board.squares)]}


def judge(_: Contents, ask: Played) -> dict[str, int | None]:
    """The mover's result with best play, and with the move that they made."""
    solver = _solver(ask.board)
    after = solver.move_results(ask.black, ask.white, [ask.square])[ask.square]
    return {
        "before": after if after in (1, None) else solver.result(ask.black, ask.white),
        "after": after,
    }


def prove(_: Contents, ask: Proving) -> dict[str, Any]:
    prover = Prover(ask.board, table_mb=32, max_seconds=ask.seconds)
    explanation = prover.explain(ask.black, ask.white)
    return {
        "verdict": explanation.proof.verdict,
        "sentences": explanation.sentences,
        "variation": explanation.variation,
        "claims": [asdict(claim) for claim in explanation.claims],
    }
