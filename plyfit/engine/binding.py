"""The one module that loads the compiled engine, and what every call into it shares."""

import math
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Any, Protocol, TypeVar

from plyfit.engine._native import ffi, lib
from plyfit.errors import PlyfitError, unknown

T = TypeVar("T")

KERNELS = ("portable", "avx2", "avx512")


class Geometry(Protocol):
    """What the engine needs to know of a board."""

    @property
    def columns(self) -> int: ...
    @property
    def rows(self) -> int: ...
    @property
    def k(self) -> int: ...
    @property
    def gravity(self) -> bool: ...


def c_board(board: Geometry) -> Any:
    """The board as a `pf_board`, to pass by value."""
    return ffi.new("pf_board *", (board.columns, board.rows, board.k, board.gravity))[0]


def available_kernels() -> tuple[str, ...]:
    """The kernels that this processor runs, slowest first."""
    return KERNELS[: lib.pf_best_kernel() + 1]


def chosen_kernel(*, for_search: bool = False) -> int:
    """The `pf_kernel` to use: the one that PLYFIT_KERNEL names, else the fastest."""
    available = available_kernels()
    fastest = KERNELS[lib.pf_best_search_kernel()] if for_search else available[-1]
    name = os.environ.get("PLYFIT_KERNEL", "").strip().lower() or fastest
    if name not in KERNELS:
        raise PlyfitError(f"PLYFIT_KERNEL: {unknown('kernel', name, KERNELS)}")
    if name not in available:
        raise PlyfitError(f"PLYFIT_KERNEL: this processor runs {', '.join(available)}, not {name}")
    return KERNELS.index(name)


def source_digest(part: str) -> str:
    """Names the C sources that one folder of the engine, such as `search`, was built from."""
    entries = ffi.string(lib.pf_source_digests()).decode().split(",")
    return dict(entry.split("=") for entry in entries)[part]


def run_interruptibly(calls: Sequence[Callable[[Any], T]], seconds: float = math.inf) -> list[T]:
    """Run each call on a thread of its own, passing it an `int *stop`, and return their results.

    Python sees Ctrl-C only between its own instructions, so the main thread waits here and, when
    interrupted or after `seconds`, raises the flag that the C code polls.
    """
    stop = ffi.new("int *")
    is_main = threading.current_thread() is threading.main_thread()
    if len(calls) == 1 and seconds == math.inf and not is_main:
        return [calls[0](stop)]
    deadline = time.monotonic() + seconds
    with ThreadPoolExecutor(max(len(calls), 1)) as pool:
        try:
            futures = [pool.submit(call, stop) for call in calls]
            # An endless wait cannot be interrupted on every system.
            while (left := deadline - time.monotonic()) > 0:
                done, running = wait(futures, min(left, 0.2), FIRST_EXCEPTION)
                if not running or any(future.exception() for future in done):
                    break
        finally:
            stop[0] = 1
    return [future.result() for future in futures]
