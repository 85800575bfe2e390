"""The exact solver."""

import math
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

from plyfit.engine.binding import Geometry, c_board, chosen_kernel, ffi, lib, run_interruptibly
from plyfit.errors import PlyfitError

MAX_TABLE_MB = 262_144
NO_NODE_LIMIT = 2**63

# Most tasks end within a few milliseconds, sooner than it pays to start threads for them.
_QUICK_NODES = 20_000


@dataclass
class Budget:
    """What is left for searching: nodes, and time up to a deadline on the monotonic clock."""

    nodes: int = NO_NODE_LIMIT
    deadline: float = math.inf

    @property
    def seconds(self) -> float:
        return self.deadline - time.monotonic()


class NativeSolver:
    """A board and a transposition table, which is kept from one position to the next."""

    def __init__(self, board: Geometry, table_mb: int, threads: int) -> None:
        solver = lib.pf_solver_new(c_board(board), table_mb, chosen_kernel())
        if solver == ffi.NULL:
            raise PlyfitError(f"there is not enough memory for a table of {table_mb} MB")
        self._solver = ffi.gc(solver, lib.pf_solver_free, size=table_mb << 20)
        self._threads = threads
        self.nodes = 0

    def solve(self, mover: int, other: int, lower: int, upper: int, budget: Budget) -> int | None:
        """The score of an unfinished position, clipped to the bounds, or None if `budget` ends."""
        if budget.seconds <= 0:
            return None

        def task(max_nodes: int, *, shared: bool) -> Any:
            return ffi.new("pf_solver_task *", (mover, other, lower, upper, shared, max_nodes))

        tasks = [task(min(budget.nodes, _QUICK_NODES), shared=False)]
        lib.pf_solve(self._solver, tasks[0], ffi.new("int *"))
        self._charge(tasks, budget)
        lower, upper = tasks[0].lower, tasks[0].upper
        if lower < upper and budget.nodes:
            threads = min(self._threads, budget.nodes)
            tasks = [task(budget.nodes // threads, shared=threads > 1) for _ in range(threads)]
            self._race(tasks, budget)
            self._charge(tasks, budget)
        return next((each.lower for each in tasks if each.lower == each.upper), None)

    def _race(self, tasks: list[Any], budget: Budget) -> None:
        """Run each task on a thread, until one is done or the time is up."""

        def run(task: Any, stop: Any) -> None:
            lib.pf_solve(self._solver, task, stop)
            if task.lower == task.upper:
                stop[0] = 1

        run_interruptibly([partial(run, task) for task in tasks], budget.seconds)

    def _charge(self, tasks: list[Any], budget: Budget) -> None:
        spent = sum(task.nodes for task in tasks)
        self.nodes += spent
        budget.nodes -= spent
