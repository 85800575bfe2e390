"""Parameters that vary from move to move, as in `stopping_prob ~ load + time_left`.

A move's value is the parameter itself, shifted on the scale of its link by each coefficient times
its term. Predictors are centred, so the parameter itself is the value at their means.
"""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from plyfit.errors import PlyfitError, unknown
from plyfit.formula import Term, Variable, parse_formula
from plyfit.games.board import Board
from plyfit.models.parameters import Parameter, Range
from plyfit.models.policy import Floats
from plyfit.models.positions import CENTRED, UNCENTRED, Positions

Link = Literal["logit", "log", "identity"]

STONES = Variable("stones")
"""The one predictor that a position itself gives. It is centred on a third of the squares."""

_AFFORDABLE = {"stopping_prob": (1e-4, 1.0), "depth": (0.0, 8.0), "lapse_rate": (1e-3, 1.0)}
"""No formula takes a move beyond these, where one move could take longer than a whole fit."""


@dataclass(frozen=True)
class Effect:
    """One term of a parameter's formula."""

    parameter: str
    term: Term
    link: Link
    limits: Range
    usual: float
    """About how far people differ in the parameter, on the link's scale."""
    spread: float | None = None
    """About how far the term varies within a person, once the moves have been seen."""

    @classmethod
    def on(cls, parameter: Parameter, term: Term) -> Self:
        low, high = parameter.domain
        link: Link = "identity" if low < 0 else "logit" if high <= 1 else "log"
        ends = np.array(parameter.plausible, float)
        if link != "identity":
            ends = np.clip(ends, ends[1] / 100, 0.99 if link == "logit" else np.inf)
            ends = np.log(ends / (1 - ends) if link == "logit" else ends)
        limits = _AFFORDABLE.get(parameter.name, parameter.domain)
        return cls(parameter.name, term, link, limits, float(f"{np.ptp(ends) / 4:.1g}"))

    @cached_property
    def name(self) -> str:
        """The coefficient's."""
        words = (re.findall(r"[^\W_]+", str(each).removeprefix("I(")) for each in self.term)
        return "_by_".join([self.parameter, *map("_".join, words)])

    @property
    def changed(self) -> str:
        """What is linear in the term."""
        return self.parameter if self.link == "identity" else f"{self.link}({self.parameter})"

    def coefficient(self) -> Parameter:
        """A change of `usual` for each `spread` of the term is taken to be plausible."""
        size = float(f"{self.usual / (self.spread or 1):.2g}")
        meaning = f"Change in {self.changed} for each unit of {':'.join(map(str, self.term))}"
        return Parameter(self.name, meaning, 0, (-4 * size, 4 * size), (-size, size))

    def prior(self) -> Range:
        low, high = self.coefficient().plausible
        return 2 * low, 2 * high

    def with_spread(self, spreads: Mapping[str, float]) -> Self:
        sizes = (spreads.get(predictor_name(predictor_of(v)), 1.0) ** v.power for v in self.term)
        return replace(self, spread=self.spread or math.prod(sizes))


def read_formula(text: str, parameters: Mapping[str, Parameter]) -> dict[str, list[Effect]]:
    """The effects on each parameter that stands on the left of `~`."""
    left, tilde, right = text.partition("~")
    if not tilde:
        raise PlyfitError(f"'{text}' is not a formula. Write one like 'stopping_prob ~ load'")
    is_constant = right.strip() == "1"
    formula = parse_formula(f"{left} ~ stones" if is_constant else text)
    terms = [] if is_constant else [tuple(map(_tidy, term)) for term in formula.terms]
    effects = {}
    for outcome in formula.outcomes:
        name = outcome.column.lower()
        if outcome.function:
            raise PlyfitError(f"write only {name} on the left: its link keeps it legal")
        if name not in parameters:
            raise PlyfitError(unknown("parameter", name, parameters))
        effects[name] = [Effect.on(parameters[name], term) for term in terms]
        if len({each.name for each in effects[name]}) < len(terms):
            raise PlyfitError(f"in '{text}', two terms would have one name")
    return effects


def _tidy(variable: Variable) -> Variable:
    """The variable under the name that the readers of moves give its column."""
    name = "_".join(re.findall(r"[^\s_-]+", variable.column.lower()))
    if variable.function in ("poly", "s"):
        raise PlyfitError(f"for a curve, write {name} + I({name}^2)")
    if variable.function == "C" and variable.reference is None:
        raise PlyfitError(f"name the value that the other is compared with, as in C({name}, low)")
    if name == STONES.column and variable.function not in ("", "numeric", "I"):
        raise PlyfitError("a formula can have stones and powers such as I(stones^2) only")
    if name == "square":
        raise PlyfitError("square is the move itself, so it cannot predict the move")
    function = "" if variable.function == "numeric" else variable.function
    return replace(variable, column=name, function=function)


def predictor_of(variable: Variable) -> Variable:
    """What is centred. A power is taken afterwards."""
    return Variable(variable.column) if variable.function == "I" else variable


def predictor_name(predictor: Variable) -> str:
    """Tells a predictor from any other of the same column."""
    if predictor.function == "C":
        return f"C({predictor.column}, {predictor.reference})"
    return str(predictor)


def column_of(predictor: Variable) -> str:
    """The column of the moves that holds a predictor, ready for a model."""
    return (
        predictor.column if predictor.column in UNCENTRED else CENTRED + predictor_name(predictor)
    )


def predictors_of(effects: Iterable[Effect]) -> list[Variable]:
    return list(dict.fromkeys(predictor_of(each) for effect in effects for each in effect.term))


def values_at(
    effects: Iterable[Effect], values: Mapping[str, float], positions: Positions, board: Board
) -> dict[str, Floats]:
    """Each position's value of each parameter that has a formula."""
    shifts: dict[str, tuple[Effect, Floats | float]] = {}
    for effect in effects:
        _, earlier = shifts.get(effect.parameter, (effect, 0.0))
        shift = values[effect.name] * term_at(effect.term, positions, board)
        shifts[effect.parameter] = effect, earlier + shift
    return {
        name: shifted(values[name], shift, effect.link, effect.limits)
        for name, (effect, shift) in shifts.items()
    }


def term_at(term: Term, positions: Positions, board: Board) -> Floats:
    product = np.ones(len(positions))
    for variable in term:
        label = predictor_name(predictor_of(variable))
        if label == STONES.column and label not in (positions.predictors or {}):
            centred = np.bitwise_count(positions.black | positions.white) - board.squares / 3
        else:
            centred = positions.predictor(label)
        product *= 0 if centred is None else centred**variable.power
    return product


def shifted(value: Any, shift: Any, link: Link, limits: Range, xp: Any = np) -> Any:
    """A parameter moved along its link. `xp` is NumPy, or JAX's copy of it."""
    if link == "identity":
        moved = value + shift
    else:
        shift = xp.clip(shift, -30, 30)
        moved = value * xp.exp(shift)
        if link == "logit":
            moved /= 1 + value * xp.expm1(shift)
    return xp.clip(moved, xp.minimum(limits[0], value), xp.maximum(limits[1], value))
