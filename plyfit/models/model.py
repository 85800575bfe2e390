"""A model is one declaration: its board, its parameters, and how their values become a policy."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from plyfit.errors import PlyfitError, unknown
from plyfit.formula import Variable
from plyfit.games.board import Board
from plyfit.models.attention import attended
from plyfit.models.features import LINE_MEANINGS, line_groups, lone_stones
from plyfit.models.formulas import Effect, column_of, predictors_of
from plyfit.models.habit import HABIT_RATE
from plyfit.models.parameters import Parameter, Range
from plyfit.models.policy import Policy
from plyfit.models.positions import HABITS, TIME_BIN, TIME_EDGES
from plyfit.models.priors import DEFAULT_PRIOR
from plyfit.models.rules import Rules
from plyfit.models.search import TreeSearch


class Planner(Protocol):
    """Turns values into a policy."""

    def policy(self, board: Board, values: Mapping[str, float]) -> Policy:
        """The policy for checked values of all parameters, fixed ones included."""

    def fingerprint(self) -> str:
        """Text that changes whenever the planner's declaration, or a user's code in it, does."""


@dataclass(frozen=True)
class Model:
    """A model of how a person chooses moves."""

    name: str
    description: str
    board: Board
    parameters: tuple[Parameter, ...]
    """What fitting estimates."""
    planner: Planner
    fixed: Mapping[str, float] = field(default_factory=dict)
    """Values that the declaration sets."""
    prior: Mapping[str, Range] = field(default_factory=DEFAULT_PRIOR.copy)
    """For a parameter, the interval that holds 95% of its prior. Others get a wide one."""

    @property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    @property
    def start(self) -> dict[str, float]:
        """Typical values."""
        return {parameter.name: parameter.start for parameter in self.parameters}

    @property
    def effects(self) -> tuple[Effect, ...]:
        """The terms of its formulas."""
        return self.planner.effects if isinstance(self.planner, TreeSearch) else ()

    @property
    def rules(self) -> Rules | None:
        """A lab's own rules for its search."""
        return self.planner.rules if isinstance(self.planner, TreeSearch) else None

    @property
    def has_times(self) -> bool:
        """Whether it is fitted to response times too."""
        return self._search_has("thinking_time")

    @property
    def has_habits(self) -> bool:
        """Whether it may repeat a move of an earlier game, without a search."""
        return self._search_has(HABIT_RATE)

    def _search_has(self, name: str) -> bool:
        return isinstance(self.planner, TreeSearch) and name in {*self.names, *self.fixed}

    def jointly(self) -> "Model":
        """The model as fitting samples it: with each move's time, if it has times."""
        if not self.has_times:
            return self
        assert isinstance(self.planner, TreeSearch)
        return replace(self, planner=replace(self.planner, joint=True))

    @property
    def predictors(self) -> list[Variable]:
        """What it needs to know of each move besides its board."""
        times = map(Variable, (TIME_BIN, *TIME_EDGES) if self.has_times else ())
        last_moves = attended({*self.names, *self.fixed})
        last_moves += map(Variable, self.rules.columns if self.rules else ())
        habits = map(Variable, HABITS if self.has_habits else ())
        return [*predictors_of(self.effects), *dict.fromkeys(last_moves), *habits, *times]

    @property
    def columns(self) -> list[str]:
        """What a fit sees of the moves besides their positions and squares, where they have it."""
        return list(map(column_of, self.predictors))

    @property
    def needs_spreads(self) -> bool:
        return any(each.spread is None and each.name in self.names for each in self.effects)

    def with_effects(self, effects: Iterable[Effect]) -> "Model":
        """A model whose formulas have these terms. A coefficient that was adjusted stays so."""
        assert isinstance(self.planner, TreeSearch)
        old, new = ({each.name: each for each in terms} for terms in (self.effects, effects))
        stock = {name for name, each in old.items() if each.coefficient() in self.parameters}
        fresh = [each for name, each in new.items() if name not in old or name in stock]
        model = self.without(*old.keys() - new).adding(*(each.coefficient() for each in fresh))
        prior = {
            name: span for name, span in self.prior.items() if name not in old or name in stock
        }
        return replace(
            model,
            planner=replace(self.planner, effects=tuple(new.values())),
            prior=prior | {each.name: each.prior() for each in fresh},
        )

    def with_spreads(self, spreads: Mapping[str, float]) -> "Model":
        """A model whose coefficients suit predictors that vary by so much within a person."""
        if not (spreads and self.needs_spreads):
            return self
        return self.with_effects(each.with_spread(spreads) for each in self.effects)

    def check(self, values: Mapping[str, float]) -> dict[str, float]:
        """`values` as floats, if they are exactly what the model needs and it can run with them."""
        for name, value in values.items():
            if name in self.fixed and value != self.fixed[name]:
                raise PlyfitError(
                    f"model {self.name} fixes {name} at {self.fixed[name]:g}: leave it out"
                )
            if name not in self.fixed and name not in self.names:
                raise PlyfitError(f"model {self.name}: {unknown('parameter', name, self.names)}")
        if missing := [name for name in self.names if name not in values]:
            raise PlyfitError(f"model {self.name} needs a value for {', '.join(missing)}")
        return {each.name: each.check(values[each.name]) for each in self.parameters}

    def policy(self, values: Mapping[str, float]) -> Policy:
        """The model with these values for its parameters."""
        return self.planner.policy(self.board, {**self.fixed, **self.check(values)})

    def on(self, board: Board) -> "Model":
        """The model on another board. Its lines, unless they were redefined, take that length."""
        if board.k == self.board.k or not isinstance(self.planner, TreeSearch):
            return replace(self, board=board)
        lines = ((*line_groups(k), lone_stones(k)) for k in (self.board.k, board.k))
        pairs = zip(*lines, strict=True)
        moved = {(old.name, old.patterns): new.patterns for old, new in pairs}
        groups = tuple(
            replace(each, patterns=moved.get((each.name, each.patterns), each.patterns))
            for each in self.planner.groups
        )
        idle = {each.weight for each in groups} - {each.weight for each in groups if each.patterns}
        parameters = tuple(
            replace(each, description=LINE_MEANINGS.get(each.name, each.description))
            for each in self.parameters
        )
        planner = replace(self.planner, groups=groups)
        model = replace(self, board=board, parameters=parameters, planner=planner)
        return model.fixing(**{name: 0 for name in self.names if name in idle})

    def fixing(self, **values: float) -> "Model":
        """A model in which these parameters are constants."""
        free = tuple(parameter for parameter in self.parameters if parameter.name not in values)
        return replace(self, parameters=free, fixed={**self.fixed, **values})

    def adding(self, *parameters: Parameter) -> "Model":
        """A model with these parameters too. Each replaces anything of its name."""
        free = {each.name: each for each in (*self.parameters, *parameters)}
        fixed = {name: value for name, value in self.fixed.items() if name not in free}
        return replace(self, parameters=tuple(free.values()), fixed=fixed)

    def without(self, *names: str) -> "Model":
        """A model that has none of these parameters, free or fixed."""
        free = tuple(parameter for parameter in self.parameters if parameter.name not in names)
        fixed = {name: value for name, value in self.fixed.items() if name not in names}
        return replace(self, parameters=free, fixed=fixed)

    def fingerprint(self) -> str:
        """Text that changes whenever a change of the declaration could change a fit."""
        numbers = [
            (each.name, each.start, each.bounds, each.plausible, each.scale)
            for each in self.parameters
        ]
        parts = (str(self.board), numbers, sorted(self.fixed.items()), self.planner.fingerprint())
        return repr(parts)
