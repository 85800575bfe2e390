"""The prover: the rules first, then a search with the rules at its leaves."""

import math
import threading
import time

from plyfit.engine.prover import NativeProver, ProofSearch, Verdict
from plyfit.engine.solver import NO_NODE_LIMIT, Budget
from plyfit.errors import PlyfitError
from plyfit.games.board import CONNECT_FOUR, Board, squares_of
from plyfit.games.proofs.narration import Evidence, narrate
from plyfit.games.proofs.results import Explanation, Proof
from plyfit.games.solving import DEFAULT_TABLE_MB

Position = tuple[int, int]


class Prover:
    """Decides whether White, who moves first, wins a position of Connect Four, and says why.

    The board needs gravity, an even number of rows and lines of four. `max_nodes` and
    `max_seconds` limit the search of each position, which then ends in `unknown`; `rules_only`
    allows no search. No result depends on the positions that came before.

    >>> from plyfit.games.notation import parse_position
    >>> Prover().prove(*parse_position(CONNECT_FOUR, "34444445")).verdict
    'not-white'
    """

    def __init__(
        self,
        board: Board = CONNECT_FOUR,
        *,
        rules_only: bool = False,
        table_mb: float = DEFAULT_TABLE_MB,
        max_nodes: int | None = None,
        max_seconds: float | None = None,
    ) -> None:
        _check_board(board)
        if not 0 < table_mb < math.inf:
            raise PlyfitError(f"the table's size must be a positive number of MB, not {table_mb}")
        for unit, limit in (("nodes", max_nodes), ("seconds", max_seconds)):
            if limit is not None and not limit > 0:
                raise PlyfitError(f"a budget of {unit} must be positive, not {limit}")
        self._board = board
        self._rules_only = rules_only
        self._max_nodes = max_nodes or NO_NODE_LIMIT
        self._max_seconds = max_seconds or math.inf
        self._native = NativeProver(board, 0 if rules_only else int(table_mb * 2**20))
        self._lock = threading.Lock()

    def prove(self, first: int, second: int) -> Proof:
        """The verdict on a position: the bitboards of the first mover and of the second."""
        with self._lock:
            return self._prove((int(first), int(second)))  # they may be NumPy's integers

    def explain(self, first: int, second: int) -> Explanation:
        """The verdict with its reasons. Retracing a search has a budget of its own, as large."""
        position = int(first), int(second)
        with self._lock:
            proof = self._prove(position)
            evidence = Evidence(start=position, end=position)
            if proof.verdict != "unknown":
                budget = self._new_budget()
                if proof.method != "rules" and not _favours_mover(proof.verdict, position):
                    self._answer_each_move(evidence, budget)
                self._follow_variation(evidence, budget)
            return narrate(self._board, proof, evidence)

    def _new_budget(self) -> Budget:
        return Budget(self._max_nodes, time.monotonic() + self._max_seconds)

    def _prove(self, position: Position) -> Proof:
        self._board.check_position(*position)
        started, budget = time.perf_counter(), self._new_budget()
        verdict = self._native.by_rules(*position)
        if verdict != "unknown" or self._rules_only:
            return Proof(verdict, "rules", 1, time.perf_counter() - started)
        budget.nodes -= 1
        self._native.forget()
        search = self._search(position, budget)
        return Proof(search.verdict, search.phase, 1 + search.nodes, time.perf_counter() - started)

    def _search(self, position: Position, budget: Budget) -> ProofSearch:
        seconds = budget.seconds
        search = self._native.by_search(*position, budget.nodes if seconds > 0 else 0, seconds)
        budget.nodes -= search.nodes
        return search

    def _answer_each_move(self, evidence: Evidence, budget: Budget) -> None:
        first, second = evidence.start
        for move in squares_of(self._board.legal_moves(first | second)):
            position = _after(evidence.start, move)
            if not self._is_over(position):
                search = self._search(position, budget)
                if search.verdict == "unknown":
                    evidence.cut_short = True
                else:
                    evidence.answers.append((move, search.square))
        evidence.answers.sort(key=lambda answer: answer[0] % self._board.columns)

    def _follow_variation(self, evidence: Evidence, budget: Budget) -> None:
        """Play the proof against the defence that cost it most, until the rules can take over."""
        while not self._is_over(evidence.end):
            evidence.end_verdict = self._native.by_rules(*evidence.end)
            if evidence.end_verdict != "unknown":
                evidence.cover = self._native.last_cover()
                return
            search = self._search(evidence.end, budget)
            if search.verdict == "unknown":
                evidence.cut_short = True
                return
            evidence.variation.append(search.square)
            evidence.end = _after(evidence.end, search.square)

    def _is_over(self, position: Position) -> bool:
        return sum(position) == self._board.full or any(map(self._board.winning_line, position))


def _check_board(board: Board) -> None:
    if not board.gravity:
        need = "gravity (for Connect Four's relatives, add --gravity)"
    elif board.rows % 2:
        need = "an even number of rows"
    elif board.k != 4:
        need = "lines of four"
    else:
        return
    raise PlyfitError(
        f"Allis's rules don't hold on {board}: they need {need}. `plyfit solve` takes any board"
    )


def _white_moves(position: Position) -> bool:
    return position[0].bit_count() == position[1].bit_count()


def _favours_mover(verdict: Verdict, position: Position) -> bool:
    return (verdict == "white") == _white_moves(position)


def _after(position: Position, square: int) -> Position:
    first, second = position
    return (
        (first | 1 << square, second) if _white_moves(position) else (first, second | 1 << square)
    )
