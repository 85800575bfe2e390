"""Compiles a lab's own rules, with numba, into the `pf_own_rule`s of engine/search/api.h.

The engine asks once for each node. The loops here go over its moves, and the compiler builds the
lab's function into them, so a field that it does not read costs nothing.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.cpython.unsafe import numbers
from numba.np.unsafe import ndarray

from plyfit.engine._native import ffi
from plyfit.engine.search import RULE_KINDS as KINDS

VIEW = np.dtype([(name, np.int64) for name, _ in ffi.typeof("pf_view").fields], align=True)

_MOST_BONUS = 2.0**23 - 1
_NO_VALUE = -(2**25)  # of an empty rank


class CandidateMove(NamedTuple):
    """What `bonus` sees."""

    square: int
    row: int
    column: int
    ply: int
    own: int
    other: int
    previous: int
    last_move: int
    own_last_move: int
    draw: float


def _extended(name: str, base: type, **fields: type) -> Any:
    return NamedTuple(name, list((base.__annotations__ | fields).items()))


Candidate = _extended("Candidate", CandidateMove, value=float, best=float)
"""What `keep` sees."""

Branch = _extended("Branch", Candidate, visits=int, parent_visits=int)
"""What `priority` sees."""


class SearchProgress(NamedTuple):
    """What `stop` sees."""

    square: int
    best: float
    second: float
    iterations: int
    stood: int
    depth: int
    own: int
    other: int
    last_move: int
    own_last_move: int


SEES: dict[str, Any] = dict(
    zip(KINDS, (CandidateMove, Candidate, Branch, SearchProgress), strict=True)
)

# Their stated types count an argument that numba supplies.
trailing_zeros: Any = numbers.trailing_zeros
to_fixed_tuple: Any = ndarray.to_fixed_tuple

_inline = numba.njit(forceinline=True)
# numba passes a record as a pointer.
_SIGNATURE = numba.int64(
    numba.from_dtype(VIEW),
    *map(numba.types.CPointer, (numba.float64, numba.int32, numba.int32, numba.int32)),
)


@_inline
def _draw(view: Any, label: int) -> float:
    """As pf_unit(pf_derive()), under labels that the engine leaves free."""
    x = np.uint64(view.key) + np.uint64(0x9E3779B97F4A7C15) * np.uint64(256 + label)
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((x ^ x >> np.uint64(31)) >> np.uint64(11))) * 2.0**-53


def _sight(kind: str, columns: int, unit: int) -> Any:
    """Makes the first argument of a rule of this kind. `values` start with the last two moves."""
    stream = 64 * KINDS.index(kind)
    places = np.array([divmod(square, columns) for square in range(64)], np.int64)

    @_inline
    def move(view: Any, values: Any, square: int, iterations: int) -> tuple[Any, ...]:
        last, own_last = int(values[0]), int(values[1])
        previous = view.previous if view.ply else last
        draw = _draw(view, 256 * iterations + stream + square)
        row, column = places[square, 0], places[square, 1]
        own, other, ply = view.own, view.other, view.ply
        return square, row, column, ply, own, other, previous, last, own_last, draw

    def bonus(view: Any, values: Any, ranks: Any, visits: Any, square: int) -> Any:
        return CandidateMove(*move(view, values, square, 0))

    def keep(view: Any, values: Any, ranks: Any, visits: Any, square: int) -> Any:
        worth = (ranks[square] >> 6) / unit, view.best / unit
        fields = move(view, values, square, 0) + worth
        return Candidate(*fields)

    def priority(view: Any, values: Any, ranks: Any, visits: Any, square: int) -> Any:
        seen = visits[square] * (view.expanded >> square & 1)
        worth = (ranks[square] >> 6) / unit, view.best / unit, seen, view.visits
        fields = move(view, values, square, view.iterations) + worth
        return Branch(*fields)

    def stop(view: Any, values: Any, ranks: Any, visits: Any, square: int) -> Any:
        second = -math.inf if view.second == _NO_VALUE else view.second / unit
        lead = square, view.best / unit, second, view.iterations, view.stood, view.depth
        game = view.own, view.other, int(values[0]), int(values[1])
        fields = lead + game
        return SearchProgress(*fields)

    return _inline(dict(zip(KINDS, (bonus, keep, priority, stop), strict=True))[kind])


def _loop(kind: str, sight: Any, rule: Any, first: int, count: int, unit: int) -> Any:
    """The `pf_own_rule` of a function whose parameters are `count` values from `first` on."""
    is_chance = kind in ("keep", "stop")

    @_inline
    def answer(view: Any, values: Any, ranks: Any, visits: Any, square: int) -> float:
        own = to_fixed_tuple(numba.carray(values, first + count)[first:], count)
        arguments = (sight(view, values, ranks, visits, square),) + own  # noqa: RUF005
        try:
            given = rule(*arguments) * 1.0
        except Exception:
            given = math.nan
        if not (0 <= given <= 1 if is_chance else given == given):
            view.failed = square + 1
            return 0.0
        return given

    def bonus(view: Any, values: Any, ranks: Any, visits: Any, answers: Any) -> int:
        moves = view.moves
        while moves:
            square = trailing_zeros(moves)
            given = answer(view, values, ranks, visits, square) * unit
            answers[square] = np.rint(max(min(given, _MOST_BONUS), -_MOST_BONUS))
            moves &= moves - 1
        return 0

    def keep(view: Any, values: Any, ranks: Any, visits: Any, answers: Any) -> int:
        moves, kept = view.moves, 0
        while moves:
            square = trailing_zeros(moves)
            chance = answer(view, values, ranks, visits, square)
            stays = _draw(view, 192 + square) < chance if 0 < chance < 1 else chance > 0
            kept |= int(stays) << square
            moves &= moves - 1
        return kept

    def priority(view: Any, values: Any, ranks: Any, visits: Any, answers: Any) -> int:
        chosen = view.move
        highest = answer(view, values, ranks, visits, chosen)
        moves = view.moves & ~(1 << chosen)
        while moves:
            square = trailing_zeros(moves)
            given = answer(view, values, ranks, visits, square)
            chosen = square if given > highest else chosen
            highest = given if given > highest else highest
            moves &= moves - 1
        return chosen

    def stop(view: Any, values: Any, ranks: Any, visits: Any, answers: Any) -> int:
        chance = answer(view, values, ranks, visits, view.move)
        return int(_draw(view, 256 * view.iterations + 192) < chance)

    loops = dict(zip(KINDS, (bonus, keep, priority, stop), strict=True))
    return numba.cfunc(_SIGNATURE)(loops[kind])


def compiled(function: Callable[..., Any]) -> Any:
    """A lab's function, to be compiled on first use. An index out of range is an error in it."""
    return numba.njit(boundscheck=True, forceinline=True)(function)


def fault_in(kind: str, rule: Any, count: int) -> str | None:
    """Compiles a rule with `count` parameters, and says why if that fails."""
    seen = SEES[kind](*(each() for each in SEES[kind].__annotations__.values()))
    arguments = (numba.typeof(seen), *[numba.float64] * count)
    try:
        rule.compile(arguments)
    except Exception as error:  # Not all of numba's errors share a class.
        return str(error)
    answer = rule.overloads[arguments].signature.return_type
    if not isinstance(answer, numba.types.Boolean | numba.types.Integer | numba.types.Float):
        return "every way through it must end by returning one number, True or False"
    return None


class CompiledRules:
    """`rules` has each kind's compiled function, and its place in the model's `rule_values`."""

    def __init__(self, rules: Mapping[str, tuple[Any, range]], columns: int, unit: int) -> None:
        self._places = {kind: places for kind, (_, places) in rules.items()}
        self._sights = {kind: _sight(kind, columns, unit) for kind in rules}
        self._loops = {
            kind: _loop(kind, self._sights[kind], rule, places.start, len(places), unit)
            for kind, (rule, places) in rules.items()
        }
        addresses = (self._loops[kind].address if kind in rules else 0 for kind in KINDS)
        self.pointers = [ffi.cast("pf_own_rule", address) for address in addresses]

    def failed_call(self, failure: Any) -> tuple[str, Sequence[Any]]:
        """The kind of rule that a `pf_rule_failure` is of, and the arguments that it had."""
        kind = KINDS[failure.kind]
        view = np.frombuffer(ffi.buffer(ffi.addressof(failure.view)), VIEW)[0]
        values = np.array(list(failure.values[0 : self._places[kind].stop]))
        ranks, visits = (np.array(list(each), np.int32) for each in (failure.ranks, failure.visits))
        seen = self._sights[kind](view, values, ranks, visits, view["failed"] - 1)
        return kind, [seen, *values[self._places[kind]].tolist()]
