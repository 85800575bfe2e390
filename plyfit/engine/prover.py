"""The C prover. Here, as in Allis's rules, White is the side that moves first."""

from functools import partial
from typing import Literal, NamedTuple, get_args

from plyfit.engine.binding import Geometry, c_board, ffi, lib, run_interruptibly
from plyfit.errors import PlyfitError

# The names follow the order of the enumerations in engine/prover/api.h.
Verdict = Literal["unknown", "white", "not-white", "black"]
Phase = Literal["tactics", "conspiracy", "depth-first"]
DenialKind = Literal["never all", "all late", "columns late"]
Rule = Literal[
    "Claimeven",
    "Baseinverse",
    "Vertical",
    "Aftereven",
    "Lowinverse",
    "Highinverse",
    "Baseclaim",
    "Before",
    "Specialbefore",
    "Odd threat",
    "Threat combination",
]

_VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
_NO_LIMIT = 2**64 - 1


class Denial(NamedTuple):
    """The squares (a bitboard) on which one of the opponent's lines fails, and how."""

    line: int
    kind: DenialKind
    squares: int


class Instance(NamedTuple):
    """A `pf_instance`, whose fields are bitboards, with the lines that it refutes."""

    rule: Rule
    reserved: int
    claimevens: int
    verticals: int
    a: int
    b: int
    c: int
    groups: tuple[int, ...]
    denials: list[Denial]


class ProofSearch(NamedTuple):
    """A `pf_proof`."""

    verdict: Verdict
    phase: Phase
    square: int
    nodes: int


class NativeProver:
    """One prover and its table, for one thread at a time, on a board that the rules hold on."""

    def __init__(self, board: Geometry, table_bytes: int) -> None:
        pointer = lib.pf_prover_new(c_board(board), min(table_bytes, _NO_LIMIT))
        if pointer == ffi.NULL:
            raise PlyfitError(f"there is not enough memory for a table of {table_bytes >> 20} MB")
        self._prover = ffi.gc(pointer, lib.pf_prover_free)
        self._cover = ffi.new("pf_cover *")

    def forget(self) -> None:
        """Drop what earlier searches found."""
        lib.pf_prover_forget(self._prover)

    def by_rules(self, white: int, black: int) -> Verdict:
        """What the rules alone prove."""
        return _VERDICTS[lib.pf_prove_by_rules(self._prover, white, black, self._cover)]

    def last_cover(self) -> list[Instance]:
        """The instances behind the last verdict of `by_rules`."""
        cover = self._cover
        instances = [
            Instance(
                get_args(Rule)[one.rule],
                one.reserved,
                one.claimevens,
                one.verticals,
                one.a,
                one.b,
                one.c,
                groups=tuple(filter(None, one.groups)),
                denials=[],
            )
            for one in cover.instances[0 : cover.instance_count]
        ]
        for one in cover.refutations[0 : cover.refutation_count]:
            denial = Denial(one.line, get_args(DenialKind)[one.denial.kind], one.denial.squares)
            instances[one.instance].denials.append(denial)
        return instances

    def by_search(
        self, white: int, black: int, max_nodes: float, max_seconds: float
    ) -> ProofSearch:
        """Search until there is a verdict or a limit is reached. The limits may be infinite."""
        nodes = int(min(max_nodes, _NO_LIMIT))
        search = partial(lib.pf_prove_by_search, self._prover, white, black, nodes)
        (proof,) = run_interruptibly([search], max_seconds)
        phase = get_args(Phase)[proof.phase]
        return ProofSearch(_VERDICTS[proof.verdict], phase, proof.square, proof.nodes)
