"""Calls into the engine's searches. engine/search/api.h says what each does."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from plyfit.engine._native import ffi, lib
from plyfit.engine.binding import Geometry, c_board, chosen_kernel, run_interruptibly

PLANNERS = ("best_first", "fixed_depth", "mcts", "mcts_balanced")
RULE_KINDS = ("bonus", "keep", "priority", "stop")
TRACE_WIN: int = lib.PF_TRACE_WIN
TIME_BINS: int = lib.PF_TIME_BINS

FEATURE = np.dtype([("pieces", "u8"), ("spaces", "u8"), ("min_empty", "i4"), ("group", "i4")])

_WEIGHTS = {"groups", "center", "opening_bonus", "searcher_scale", "opponent_scale"}

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]


class PositionBatch(Protocol):
    """Legal, unfinished positions."""

    @property
    def black(self) -> NDArray[np.uint64]: ...
    @property
    def white(self) -> NDArray[np.uint64]: ...
    @property
    def occurrence(self) -> NDArray[np.uint64]: ...


class OwnRules(Protocol):
    """A lab's rules, compiled."""

    pointers: list[Any]

    def explain(self, failure: Any) -> Exception:
        """The error for a `pf_rule_failure`."""


def _pointer(c_type: str, array: NDArray[Any]) -> Any:
    return ffi.from_buffer(f"{c_type}[]", array)


class FeatureLayout:
    """Features (an array of FEATURE) arranged for searching."""

    def __init__(self, board: Geometry, features: NDArray[np.void]) -> None:
        handle = lib.pf_layout_new(c_board(board), _pointer("pf_feature", features), len(features))
        if not handle:
            raise MemoryError
        self.handle = ffi.gc(handle, lib.pf_layout_free)
        self.squares = board.columns * board.rows
        self.feature_count = len(features)


class NativeSearch:
    """A `pf_model`. `groups` has a row (active, passive, drop) for each group of features."""

    def __init__(
        self,
        layout: FeatureLayout,
        *,
        planner: str,
        groups: Floats,
        center: Floats,
        opening_bonus: Floats,
        noise: NDArray[np.int16],
        numbers: Mapping[str, float],
    ) -> None:
        self._layout = layout
        # C does not own these, so they must live as long as the model does.
        self._arrays = {
            "groups": _pointer("pf_group", groups),
            "center": _pointer("double", center),
            "opening_bonus": _pointer("double", opening_bonus),
            "noise": _pointer("int16_t", noise),
        }
        fields = {
            "layout": layout.handle,
            "group_count": len(groups),
            "noise_size": len(noise) - lib.PF_MAX_SQUARES,
            "planner": PLANNERS.index(planner),
            "kernel": chosen_kernel(for_search=True),
        }
        self._model = ffi.new("pf_model *", {**fields, **self._arrays, **numbers})
        self._models: NDArray[np.uint8] | None = None
        self._varying: dict[str, NDArray[Any]] = {}

    def follow(self, rules: OwnRules, values: Floats) -> None:
        """From now on, search by these rules, with these `rule_values`."""
        self._rules, self._failure = rules, ffi.new("pf_rule_failure *")
        self._arrays["rule_values"] = self._model.rule_values = _pointer("double", values)
        self._model.rules, self._model.rule_failure = rules.pointers, self._failure

    def varying(self, count: int, fields: Mapping[str, NDArray[Any]]) -> "NativeSearch":
        """This search for a batch of `count` positions, with a row of `fields` for each."""
        varied = copy.copy(self)
        varied._varying = {name: np.ascontiguousarray(rows) for name, rows in fields.items()}
        varied._models = np.tile(np.frombuffer(ffi.buffer(self._model), np.uint8), (count, 1))
        for name, rows in varied._varying.items():
            if rows.ndim > 1:
                column = rows.ctypes.data + rows.strides[0] * np.arange(count, dtype=np.intp)
            else:
                column = rows.astype(np.intc if type(getattr(self._model, name)) is int else float)
            first, size = ffi.offsetof("pf_model", name), column.itemsize
            varied._models[:, first : first + size] = column.view(np.uint8).reshape(count, size)
        return varied

    def simulate(
        self, batch: PositionBatch, samples: int, seed: int, threads: int
    ) -> tuple[Counts, Floats]:
        """Counts by square, and the sums of `pf_tree_sums`, for each position."""
        bins = TIME_BINS if "time_edges" in self._varying else 1
        counts = np.zeros((len(batch.black), self._layout.squares * bins), np.int64)
        sums = np.zeros((len(batch.black), 4))

        def call(part: Any, rows: slice, stop: Any) -> int:
            outputs = _pointer("int64_t", counts[rows]), _pointer("pf_tree_sums", sums[rows])
            return lib.pf_simulate(self._model, part, samples, *outputs, stop)

        self._run(call, batch, seed, threads)
        return counts, sums

    def count_hits(
        self, batch: PositionBatch, moves: Counts, samples: Counts, seed: int
    ) -> tuple[Counts, Counts]:
        """Hits and work for each position."""
        hits, work = np.zeros((2, len(moves)), np.int64)

        def call(part: Any, rows: slice, stop: Any) -> int:
            arrays = (_pointer("int64_t", array[rows]) for array in (moves, samples, hits, work))
            return lib.pf_count_hits(self._model, part, *arrays, stop)

        self._run(call, batch, seed, threads=1)
        return hits, work

    def advance_ibs(
        self,
        batch: PositionBatch,
        moves: Counts,
        state: NDArray[np.void],
        seed: int,
        until_draws: Counts,
        cap: int,
        threads: int,
    ) -> None:
        def call(part: Any, rows: slice, stop: Any) -> int:
            return lib.pf_advance_ibs(
                self._model,
                part,
                _pointer("int64_t", moves[rows]),
                _pointer("pf_ibs_state", state[rows]),
                _pointer("int64_t", until_draws[rows]),
                cap,
                stop,
            )

        self._run(call, batch, seed, threads)

    def trace(
        self, batch: PositionBatch, sample: int, seed: int, step_limit: int
    ) -> tuple[Any, Sequence[Any], NDArray[np.bool_]]:
        """The `pf_trace` of the first position, its `pf_step`s, and which features it dropped."""
        dropped = np.zeros(self._layout.feature_count, np.bool_)
        flags, steps = _pointer("uint8_t", dropped), ffi.new("pf_step[]", step_limit)
        trace = ffi.new("pf_trace *", {"dropped": flags, "steps": steps, "step_limit": step_limit})
        self._run(
            lambda part, _, stop: lib.pf_trace_search(self._model, part, sample, trace, stop),
            batch,
            seed,
            threads=1,
        )
        return trace, steps, dropped

    def squares_searched(
        self, batch: PositionBatch, iterations: int, seed: int
    ) -> NDArray[np.uint8]:
        """The last square of each line that the first position's first search expands."""
        _, steps, _ = self.trace(batch, 0, seed, iterations)
        raw = np.frombuffer(ffi.buffer(steps), np.uint8).reshape(iterations, -1)
        lengths = raw.view(np.intc)[:, 0]
        below_root = np.flatnonzero(lengths)
        return raw[below_root, ffi.offsetof("pf_step", "path") + lengths[below_root] - 1]

    def _run(
        self, call: Callable[[Any, slice, Any], int], batch: PositionBatch, seed: int, threads: int
    ) -> None:
        """Run `call(pf_batch, rows, stop)` over all rows."""
        columns = [
            np.ascontiguousarray(each, np.uint64)
            for each in (batch.black, batch.white, batch.occurrence)
        ]
        count = len(batch.black)
        # Positions differ greatly in cost, so threads take small parts until none is left.
        size = max(1, count if threads == 1 else count // (16 * threads))
        parts = iter(range(0, count, size))

        def work(stop: Any) -> None:
            for first in parts:
                rows = slice(first, min(first + size, count))
                pointers = [_pointer("uint64_t", column[rows]) for column in columns]
                part = ffi.new("pf_batch *", (rows.stop - first, *pointers, int(seed) % 2**64))
                if self._models is not None:
                    part.models = _pointer("pf_model", self._models[rows])
                    part.weights_vary = not _WEIGHTS.isdisjoint(self._varying)
                status = call(part[0], rows, stop)
                if status == lib.PF_NO_MEMORY:
                    raise MemoryError("a search needs more memory than there is")
                if status == lib.PF_RULE_FAILED:
                    failed.append(rows)
                    stop[0] = 1

        failed: list[slice] = []
        run_interruptibly([work] * min(threads, count))
        if failed:
            error = self._rules.explain(self._failure)
            self._failure.is_set = False
            raise error
