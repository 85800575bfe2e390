"""Models that search over a value function made of features, in the C engine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyfit.engine.search import TIME_BINS, NativeSearch
from plyfit.errors import PlyfitError
from plyfit.games.board import Board
from plyfit.models.attention import attended, attention
from plyfit.models.features import LINE_GROUPS, FeatureGroup
from plyfit.models.formulas import Effect, values_at
from plyfit.models.habit import HABIT_RATE, habit_shares
from plyfit.models.heuristic import Heuristic, feature_set, weigh
from plyfit.models.noise import standard_noise, tie_breaking_noise
from plyfit.models.parameters import CORNERS
from plyfit.models.policy import Counts, Floats, Hits, Policy, Simulation
from plyfit.models.positions import Positions
from plyfit.models.rules import Rules, running
from plyfit.models.times import draw_times, time_edges, time_numbers
from plyfit.models.trace import Trace, read_step

Algorithm = Literal["best_first", "fixed_depth", "mcts", "mcts_balanced"]
BudgetKind = Literal["geometric", "fixed", "fixed_plus_one"]

NO_PRUNING = 10_000.0
"""A pruning threshold of this or more prunes nothing, as in the lab's files."""


@dataclass(frozen=True)
class TreeSearch:
    """The planner of every built-in model."""

    groups: tuple[FeatureGroup, ...] = LINE_GROUPS
    algorithm: Algorithm = "best_first"
    budget: BudgetKind = "geometric"
    """How `stopping_prob` p sets the iterations: geometric, floor(1/p), or one more than that."""
    noisy: bool = True
    effects: tuple[Effect, ...] = field(default=(), repr=False)
    """The terms of the model's formulas."""
    joint: bool = field(default=False, repr=False)
    """Whether a sample is a square with the bin of its time: see plyfit.models.times."""
    rules: Rules | None = field(default=None, repr=False)
    win_value: float = field(default=0, repr=False)
    """If above 0, a line wins only if its value reaches this, so a dropped four goes unseen."""

    def policy(self, board: Board, values: Mapping[str, float]) -> "SearchPolicy":
        return SearchPolicy(board, self, values)

    def fingerprint(self) -> str:
        extras = [*self.effects, self.rules and self.rules.text, self.win_value]
        return repr(self) + "".join(repr(each) for each in extras if each)


class SearchPolicy(Policy):
    """A search model with values for its parameters. `heuristic` has its values and gains."""

    def __init__(self, board: Board, planner: TreeSearch, values: Mapping[str, float]) -> None:
        self.board = board
        self.planner = planner
        self.parameters = dict(values)
        self.lapse_rate = values["lapse_rate"]
        self.heuristic = Heuristic(feature_set(board, planner.groups), values)
        self._noise = standard_noise() if planner.noisy else tie_breaking_noise()
        self._search = NativeSearch(
            self.heuristic.features.layout,
            planner=planner.algorithm,
            groups=self.heuristic.weights,
            center=self._center(values),
            opening_bonus=self._opening_bonus(values),
            noise=self._noise.table,
            numbers=self._numbers(values),
        )
        if rules := planner.rules:
            self._search.follow(running(rules, board.columns, self._noise.unit), rules.pack(values))

    def __reduce__(self) -> tuple[Any, ...]:
        return SearchPolicy, (self.board, self.planner, self.parameters)

    # These four take numbers, or arrays with an entry for each position, which then add an axis.

    def _center(self, values: Mapping[str, Any]) -> NDArray[np.float64]:
        weight = values["center_weight"] * values.get("weight_scale", 1)
        return np.multiply.outer(weight, self.heuristic.features.centrality)

    def _opening_bonus(self, values: Mapping[str, Any]) -> NDArray[np.float64]:
        bonus = np.zeros(self.board.squares)
        corners = (0, self.board.columns - 1, self.board.squares - self.board.columns, -1)
        for name, square in zip(CORNERS, corners, strict=True):
            if f"opening_{name}" in values:
                unit = np.eye(self.board.squares)[square]
                bonus = bonus + np.multiply.outer(values[f"opening_{name}"], unit)
        return bonus

    def _groups(self, values: Mapping[str, Any]) -> NDArray[np.float64]:
        cells = [cell for kind in self.heuristic.features.kinds for cell in weigh(*kind, values)]
        varied = {place: cell for place, cell in enumerate(cells) if isinstance(cell, np.ndarray)}
        groups = self.heuristic.weights.ravel()
        if varied:
            groups = np.tile(groups, (len(next(iter(varied.values()))), 1))
            groups[:, list(varied)] = np.transpose(list(varied.values()))
        return groups

    def _numbers(self, values: Mapping[str, Any]) -> dict[str, Any]:
        stopping, scale = values.get("stopping_prob", 1), values.get("opponent_scale", 1)
        threshold = values.get("pruning_threshold", NO_PRUNING)
        extra = {"fixed": 0, "fixed_plus_one": 1}.get(self.planner.budget)
        return {
            "searcher_scale": 2 / (1 + scale),
            "opponent_scale": 2 * scale / (1 + scale),
            "unit": self._noise.unit,
            "win_value": self.planner.win_value,
            "lapse_rate": values["lapse_rate"],
            "stopping_prob": stopping,
            "iterations": 0 if extra is None else np.int64(1 / stopping) + extra,
            "early_stop": int(min(values.get("early_stop", 0), 2**30)),
            "pruning_threshold": np.where(threshold < NO_PRUNING, threshold, np.inf)[()],
            **{
                name: values.get(name, 0)
                for name in ("branching", "tile_drop", "depth", "exploration")
            },
        }

    def _search_of(self, positions: Positions) -> NativeSearch:
        """The search, with each position's own values from formulas, earlier moves and times."""
        repeats, rules = HABIT_RATE in self.parameters, self.planner.rules
        remembers = attended(self.parameters) or repeats or (rules and rules.columns)
        if not (self.planner.effects or remembers or self.planner.joint):
            return self._search
        varied = values_at(self.planner.effects, self.parameters, positions, self.board)
        values = {**self.parameters, **varied}
        numbers = self._numbers(values)
        fields = {name: each for name, each in numbers.items() if isinstance(each, np.ndarray)}
        if not varied.keys() <= numbers.keys():
            tables = {
                "groups": self._groups(values),
                "center": self._center(values),
                "opening_bonus": self._opening_bonus(values),
            }
            fields |= {name: each for name, each in tables.items() if each.ndim > 1}
        fields |= attention(values, positions, self.board)
        if repeats:
            fields["habits"] = self.habits(positions)
        if self.planner.joint:
            times = self._time_numbers(varied)
            fields |= {name: np.full(len(positions), each) for name, each in times.items()}
            fields["time_edges"] = time_edges(positions)
        if rules and (packed := rules.pack(values, positions)).ndim > 1:
            fields["rule_values"] = packed
        return self._search.varying(len(positions), fields)

    def _time_numbers(self, varied: Mapping[str, Any]) -> dict[str, Any]:
        # An iteration takes as long when a formula shortens the search.
        own = {name: each for name, each in varied.items() if name != "stopping_prob"}
        return time_numbers({**self.parameters, **own})

    def lapse_rates(self, positions: Positions) -> Floats | float:
        varied = values_at(self.planner.effects, self.parameters, positions, self.board)
        return varied.get("lapse_rate", self.lapse_rate)

    def habits(self, positions: Positions) -> Floats:
        """Unless the player lapses, the chance of each move by habit: positions × squares."""
        if HABIT_RATE not in self.parameters:
            return np.zeros((len(positions), self.board.squares))
        varied = values_at(self.planner.effects, self.parameters, positions, self.board)
        rates = varied.get(HABIT_RATE, self.parameters[HABIT_RATE])
        return np.reshape(rates, (-1, 1)) * habit_shares(positions, self.board)

    def draw_times(self, positions: Positions, iterations: Floats, seed: int) -> Floats:
        """A response time for each position's search. The model must have times."""
        varied = values_at(self.planner.effects, self.parameters, positions, self.board)
        return draw_times(self._time_numbers(varied), iterations, seed)

    def legal_squares(self, positions: Positions, squares: ArrayLike) -> Counts:
        if not self.planner.joint:
            return super().legal_squares(positions, squares)
        outcomes = np.array(squares, dtype=np.int64, ndmin=1)
        super().legal_squares(positions, outcomes // TIME_BINS)
        return outcomes

    def with_early_stop(self, iterations: int) -> "SearchPolicy":
        """A best-first search that also stops once its best move has stood for `iterations`."""
        return SearchPolicy(self.board, self.planner, {**self.parameters, "early_stop": iterations})

    def simulate(
        self, positions: Positions, samples: int, seed: int, *, threads: int = 1
    ) -> Simulation:
        if samples < 1:
            raise PlyfitError(f"the number of samples must be at least 1, not {samples}")
        positions.check(self.board)
        counts, sums = self._search_of(positions).simulate(positions, samples, seed, threads)
        depth, depth_squared, iterations, branching = sums.T
        spread = np.maximum(depth_squared - depth**2 / samples, 0) / max(samples - 1, 1)
        return Simulation(
            counts, depth / samples, np.sqrt(spread), iterations / samples, branching / samples
        )

    def count_hits(
        self, positions: Positions, squares: ArrayLike, samples: ArrayLike, seed: int
    ) -> Hits:
        wanted = np.full(len(positions), samples, np.int64)
        return Hits(
            *self._search_of(positions).count_hits(
                positions, self.legal_squares(positions, squares), wanted, seed
            )
        )

    def advance_ibs(
        self,
        positions: Positions,
        squares: Counts,
        state: NDArray[np.void],
        seed: int,
        *,
        until_draws: Counts,
        cap: int,
        threads: int,
    ) -> None:
        self._search_of(positions).advance_ibs(
            positions, squares, state, seed, until_draws, cap, threads
        )

    def squares_searched(
        self, positions: Positions, iterations: Floats, seed: int
    ) -> NDArray[np.bool_]:
        """Where each position's first search, which has these `iterations`, tries a stone and looks
        further: positions × squares. Only a best-first search keeps that record."""
        searched = np.zeros((len(positions), self.board.squares), bool)
        for row, count in enumerate(iterations if self.planner.algorithm == "best_first" else ()):
            own = positions[row : row + 1]
            searched[row, self._search_of(own).squares_searched(own, int(count), seed)] = True
        return searched

    def trace(
        self, black: int, white: int, seed: int, *, sample: int = 0, max_steps: int = 5000
    ) -> Trace:
        """Record the search that `simulate` runs as sample number `sample` of this position."""
        self.board.check_position(black, white)
        position = Positions.from_bitboards(black, white)
        trace, steps, dropped = self._search_of(position).trace(position, sample, seed, max_steps)
        recorded = min(trace.iterations, max_steps) if self.planner.algorithm == "best_first" else 0
        return Trace(
            move=trace.move,
            lapsed=bool(trace.lapsed),
            root_value=trace.root_value / self._noise.unit,
            iterations=trace.iterations,
            depth=trace.depth,
            dropped=self.heuristic.describe(dropped),
            steps=[read_step(steps[index], self._noise.unit) for index in range(recorded)],
        )
