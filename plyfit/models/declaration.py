"""What a model of one's own says in models.yaml, and the model that this makes."""

import math
import re
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from plyfit.errors import PlyfitError, unknown
from plyfit.games.board import Board
from plyfit.models.features import FeatureGroup, Pattern, Shape, Squares, Template
from plyfit.models.formulas import Effect, read_formula
from plyfit.models.model import Model
from plyfit.models.parameters import PARAMETERS, Parameter, Range, drop_rate, weight
from plyfit.models.rules import Rules
from plyfit.models.search import Algorithm, BudgetKind, TreeSearch
from plyfit.models.times import TIME_PARAMETERS, TIME_PRIOR
from plyfit.settings import Settings

NINAROW_GROUPS = {
    "2iar_con": "two_connected",
    "2iar_dis": "two_unconnected",
    "3iar": "three",
    "4iar": "four",
}

# What each planner needs, and what means nothing to it.
_NEEDS = {
    "best_first": (("stopping_prob",), ("depth", "exploration")),
    "fixed_depth": (("depth",), ("stopping_prob", "exploration", "branching")),
    "mcts": (
        ("stopping_prob", "exploration"),
        ("depth", "pruning_threshold", "branching", "tile_drop"),
    ),
}

# A rule's own parameter with one of these names would also switch on a built-in mechanism.
_SEARCH_READS = re.compile(
    "|".join({*PARAMETERS, *TIME_PRIOR} - {"depth", "exploration"})
    + "|early_stop|horizontal_scale|(drop|active|passive)_.*"
)


class Mistake(PlyfitError):
    """Something wrong with the value under `keys` of a declaration."""

    def __init__(self, cause: str, *keys: str) -> None:
        super().__init__(cause, *keys)
        self.cause, self.keys = cause, keys


def _group_name(name: str) -> str:
    tidy = name.strip().lower()
    if not re.fullmatch(r"[a-z0-9_]+", tidy):
        raise ValueError(f"a group's name has letters, digits and _ only, unlike '{name}'")
    return NINAROW_GROUPS.get(tidy, tidy)


def _template(given: Any) -> str:
    cells = "".join(map(str, given)) if isinstance(given, list) else str(given)
    if not re.fullmatch("[01]+", cells):
        raise ValueError(f"a template is a row of 0s and 1s, such as 0110, not '{cells}'")
    return cells


def _shape(rows: list[str]) -> list[str]:
    if not re.fullmatch(r"[01.]*[01][01.]*", "".join(rows)):
        raise ValueError(f"a shape is rows of 1 (a stone), 0 (empty) and . (anything), not {rows}")
    return rows


def _listed(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def _ordered(ends: Range) -> Range:
    if ends[0] >= ends[1]:
        raise ValueError(f"the lower end comes first and is below the upper, unlike {list(ends)}")
    return ends


GroupName = Annotated[str, AfterValidator(_group_name)]
Cells = Annotated[str, BeforeValidator(_template)]
Interval = Annotated[Range, AfterValidator(_ordered)]


class GroupDeclaration(Settings):
    """Features that share one weight."""

    templates: list[Cells] = Field(default=[])
    """Laid on every run of their length, in all four directions."""
    shapes: list[Annotated[list[str], AfterValidator(_shape)]] = Field(default=[])
    """Each a list of rows, laid wherever it fits, as drawn."""
    min_empty: int | None = Field(default=None, ge=0)
    """How many of a shape's 0s must be empty. By default, all."""
    squares: list[Annotated[int, Field(ge=0)]] = Field(default=[])
    """A stone on any of these squares is a feature."""

    @model_validator(mode="after")
    def _has_features(self) -> Self:
        if not (self.templates or self.shapes or self.squares):
            raise ValueError("give templates, shapes or squares")
        if self.min_empty is not None and not self.shapes:
            raise ValueError("min_empty applies to shapes only")
        return self

    def patterns(self) -> tuple[Pattern, ...]:
        singles = (Squares((square,)) for square in self.squares)
        return (*map(Template, self.templates), *map(self._laid_out, self.shapes), *singles)

    def _laid_out(self, rows: list[str]) -> Shape:
        pieces, spaces = (
            tuple(
                (r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if cell == kind
            )
            for kind in "10"
        )
        return Shape(pieces, spaces, len(spaces) if self.min_empty is None else self.min_empty)


class ParameterDeclaration(Settings):
    """Where fitting looks for a parameter."""

    start: float | None = None
    bounds: Interval | None = None
    plausible: Interval | None = None

    def applied_to(self, parameter: Parameter) -> Parameter:
        low, high = bounds = self.bounds or parameter.bounds
        for end in bounds:
            parameter.check(end)
        if parameter.scale == "log" and low <= 0:
            raise PlyfitError(
                f"{parameter.name} is fitted on a log scale, so its bounds are above 0"
            )
        start = min(max(parameter.start, low), high) if self.start is None else self.start
        for number in (start, *(self.plausible or ())):
            if not low <= number <= high:
                raise PlyfitError(f"{number:g} lies outside the bounds, {low:g} to {high:g}")
        usual = max(parameter.plausible[0], low), min(parameter.plausible[1], high)
        plausible = self.plausible or (usual if usual[0] < usual[1] else bounds)
        return replace(parameter, start=start, bounds=bounds, plausible=plausible)


class Declaration(Settings):
    """A model, as its changes from another. They apply in the order of these keys."""

    base: str = "main"
    description: str = ""
    board: str | None = None
    planner: Algorithm | None = None
    budget: BudgetKind | None = None
    response_times: bool | None = None
    """Whether to fit each move's time too."""
    templates: dict[GroupName, list[Cells]] | None = None
    """ninarow's dictionary, which replaces all the base's groups."""
    features: dict[GroupName, GroupDeclaration] = Field(default={})
    """Groups to add or redefine. The group NAME has the weight w_NAME."""
    remove: list[GroupName] = Field(default=[])
    tie: dict[GroupName, Annotated[list[GroupName], Field(min_length=2)]] = Field(default={})
    """Under NAME, groups that share the weight w_NAME."""
    initial_weights: dict[GroupName, float] = Field(default={})
    """ninarow's dictionary of start values."""
    rules: str | None = None
    """A Python file of rules for the search, from the folder of this file."""
    parameters: dict[str, ParameterDeclaration | None] = Field(default={})
    """Parameters to adjust, or to add from those that the built-in models have."""
    formulas: Annotated[list[str], BeforeValidator(_listed)] = Field(default=[])
    """Parameters that vary from move to move, as in `stopping_prob ~ load`."""
    freeze: dict[str, float] = Field(default={})

    def build(self, name: str, base: Model, folder: Path = Path()) -> Model:
        """The declared model. Raises Mistake."""
        try:
            board = base.board if self.board is None else Board.parse(self.board)
        except PlyfitError as error:
            raise Mistake(str(error), "board") from None
        description = self.description or f"A variant of {base.name}"
        model = self._plan(replace(base.on(board), name=name, description=description))
        model = self._add_rules(self._regroup(self._time(model)), folder)
        return self._freeze(self._vary(self._tune(model)))

    def _plan(self, model: Model) -> Model:
        old = search_of(model)
        new = replace(
            old, algorithm=self.planner or old.algorithm, budget=self.budget or old.budget
        )
        needed, idle = _NEEDS[new.algorithm.removesuffix("_balanced")]
        if new.algorithm in ("best_first", "fixed_depth") and old.algorithm.startswith("mcts"):
            needed += ("pruning_threshold",)
        if new.win_value and new.algorithm.startswith("mcts"):
            raise Mistake(f"{self.base} sees wins by their value, which mcts cannot", "planner")
        idle = tuple(each for each in idle if not (new.rules and each in new.rules.names))
        missing = (PARAMETERS[each] for each in needed if each not in {*model.names, *model.fixed})
        return replace(model.without(*idle).adding(*missing), planner=new)

    def _time(self, model: Model) -> Model:
        if self.response_times is None or self.response_times == model.has_times:
            return model
        if not self.response_times:
            return model.without(*TIME_PRIOR)
        return replace(model.adding(*TIME_PARAMETERS), prior={**model.prior, **TIME_PRIOR})

    def _regroup(self, model: Model) -> Model:
        old = search_of(model).groups
        groups = {} if self.templates is not None else {group.name: group for group in old}
        declared = {
            ("templates", name): tuple(map(Template, cells))
            for name, cells in (self.templates or {}).items()
        } | {("features", name): group.patterns() for name, group in self.features.items()}
        for (key, name), patterns in declared.items():
            groups[name] = FeatureGroup(name, f"w_{name}", patterns)
            if cause := misfit(groups[name], model.board):
                raise Mistake(cause, key, name)
        for name in self.remove:
            del groups[_known(name, groups, "remove")]
        for shared, names in self.tie.items():
            for name in names:
                groups[name] = replace(
                    groups[_known(name, groups, "tie", shared)], weight=f"w_{shared}"
                )
        for group in groups.values():
            if cause := misfit(group, model.board):
                raise Mistake(f"{cause}. Remove or redefine the group {group.name}", "board")

        weights = dict.fromkeys(group.weight for group in groups.values() if group.weight)
        unused = {group.weight for group in old} - set(weights)
        unused |= {f"drop_{group.name}" for group in old if group.name not in groups}
        new = (
            PARAMETERS.get(each) or weight(each, f"Worth of a feature of group {each[2:]}", 1)
            for each in (*weights, *(["passive_scale"] if weights else []))
            if each not in {*model.names, *model.fixed}
        )
        planner = replace(search_of(model), groups=tuple(groups.values()))
        return replace(model.without(*unused).adding(*new), planner=planner)

    def _add_rules(self, model: Model, folder: Path) -> Model:
        planner = search_of(model)
        try:
            rules = planner.rules if self.rules is None else Rules.read(folder / self.rules)
        except PlyfitError as error:
            raise Mistake(str(error), "rules") from None
        if rules is None:
            return model
        if planner.algorithm != "best_first":
            raise Mistake("rules are for the planner best_first only", "rules")
        left_over = set(planner.rules.names if planner.rules else ()) - set(rules.names)
        left_over -= {group.weight for group in planner.groups}
        model = model.without(*(name for name in left_over if not _SEARCH_READS.fullmatch(name)))
        new = [name for name in rules.names if name not in {*model.names, *model.fixed}]
        model = model.adding(*(self._own_parameter(name, rules) for name in new))
        return replace(model, planner=replace(planner, rules=rules))

    def _own_parameter(self, name: str, rules: Rules) -> Parameter:
        """Its bounds say what it is: a chance, a positive number or any number."""
        description = f"A parameter of {Path(rules.path).name}"
        if _SEARCH_READS.fullmatch(name) or "_by_" in name or name != name.lower():
            cause = "is not a parameter of the base, and is no name for a new one: choose another"
            raise Mistake(f"{name}, in {rules.path}, {cause}", "rules")
        given = self.parameters.get(name)
        if given is None or given.bounds is None:
            if name in self.freeze:
                return Parameter(name, description, 0, (-1, 1), (-1, 1))
            cause = f"declare it under parameters, as in {name}: {{start: 1, bounds: [0, 10]}}"
            raise Mistake(f"{rules.path} takes the parameter {name}: {cause}", "rules")
        low, high = given.bounds
        domain = (-math.inf if low < 0 else 0, 1 if low >= 0 and high <= 1 else math.inf)
        middle = math.sqrt(low * high) if low > 0 else (low + high) / 2
        scale: Literal["log", "linear"] = "log" if low > 0 else "linear"
        return Parameter(name, description, middle, given.bounds, given.bounds, scale, domain)

    def _tune(self, model: Model) -> Model:
        groups = {group.name: group for group in search_of(model).groups}
        for name, start in self.initial_weights.items():
            parameter = groups[_known(name, groups, "initial_weights")].weight
            for old in (each for each in model.parameters if each.name == parameter):
                usual = old.plausible[0] <= start <= old.plausible[1]
                model = model.adding(
                    replace(old, start=start) if usual else weight(old.name, old.description, start)
                )

        _, idle = _NEEDS[search_of(model).algorithm.removesuffix("_balanced")]
        optional = {
            name: each
            for name, each in PARAMETERS.items()
            if not name.startswith(("w_", "drop_t", "drop_f"))
        }
        optional |= {
            f"drop_{name}": drop_rate(f"drop_{name}", f"a feature of group {name}")
            for name in groups
        }
        optional |= {
            each.weight: PARAMETERS[each.weight]
            for each in groups.values()
            if each.weight in PARAMETERS
        }
        known = {name: each for name, each in optional.items() if name not in idle}
        known |= {each.name: each for each in model.parameters}
        return self._adjust(
            model, known, [name for name in self.parameters if name in known or "_by_" not in name]
        )

    def _vary(self, model: Model) -> Model:
        known = {name: PARAMETERS[name] for name in model.fixed if name in PARAMETERS}
        known |= {each.name: each for each in model.parameters}
        for effect in model.effects:
            known.pop(effect.name, None)
        declared: dict[str, list[Effect]] = {}
        for text in self.formulas:
            try:
                effects = read_formula(text, known)
            except PlyfitError as error:
                raise Mistake(str(error), "formulas") from None
            if twice := sorted(effects.keys() & declared):
                raise Mistake(f"{twice[0]} has two formulas: join them with +", "formulas")
            declared |= effects
        kept = [each for each in model.effects if each.parameter in known.keys() - declared]
        model = model.with_effects([*kept, *chain(*declared.values())])
        coefficients = [name for name in self.parameters if "_by_" in name]
        return self._adjust(model, {each.name: each for each in model.parameters}, coefficients)

    def _adjust(self, model: Model, known: dict[str, Parameter], names: list[str]) -> Model:
        for name in names:
            changes = self.parameters[name]
            if name not in known:
                raise Mistake(unknown("parameter", name, known), "parameters", name)
            try:
                model = model.adding((changes or ParameterDeclaration()).applied_to(known[name]))
            except PlyfitError as error:
                raise Mistake(str(error), "parameters", name) from None
        return model

    def _freeze(self, model: Model) -> Model:
        known = {name: PARAMETERS[name] for name in model.fixed if name in PARAMETERS}
        known |= {each.name: each for each in model.parameters}
        for name, value in self.freeze.items():
            try:
                if name not in known:
                    raise PlyfitError(unknown("parameter", name, known))
                known[name].check(value)
            except PlyfitError as error:
                raise Mistake(str(error), "freeze", name) from None
        return model.fixing(**self.freeze)


def _known(name: str, groups: dict[str, FeatureGroup], *keys: str) -> str:
    if name not in groups:
        raise Mistake(unknown("group of features", name, groups), *keys)
    return name


def search_of(model: Model) -> TreeSearch:
    assert isinstance(model.planner, TreeSearch)
    return model.planner


def misfit(group: FeatureGroup, board: Board) -> str | None:
    """Why the group cannot be laid on the board, if it cannot."""
    for pattern in group.patterns:
        if any(pattern.lay(board)):
            continue
        if isinstance(pattern, Template):
            return f"the template {pattern.cells} is longer than the {board} board"
        if isinstance(pattern, Squares):
            return f"the {board} board has no square {max(pattern.squares)}"
        return f"a shape of the group {group.name} fits nowhere on the {board} board"
    return None
