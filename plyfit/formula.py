"""Formulas such as `planning_depth ~ group * condition + age`.

formulaic expands the operators. It would run a name as Python, so it is shown only stand-ins.
"""

import re
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import mul
from typing import Any

from plyfit.errors import PlyfitError, unknown

_SPELLINGS = {
    "C": "C(group) or C(group, control)",
    "numeric": "numeric(session)",
    "log": "log(age)",
    "sqrt": "sqrt(age)",
    "scale": "scale(age)",
    "poly": "poly(age, 2)",
    "I": "I(age^2)",
    "s": "s(age)",
}
_R_NAMES = {"factor": "C", "as.factor": "C", "as.numeric": "numeric"}
_ADVICE = {
    "cbind": "list several outcomes as a + b ~ ...",
    "relevel": "name the reference level as in C(group, control)",
    "rank": "for ranks, set the comparison's method to rank",
    "Error": "repeated measures are recognised without it",
}
_MOST_IN_A_TERM = 4
_HIGHEST_POWER = 4
_MOST_TERMS = 1000
_LONGEST = 2000

_NAME = r"`[^`]+`|\w[\w.]*"
_TOKEN = re.compile(
    rf"""(?P<operator>%in%|(?:\^|\*\*)\s*\d+|[01](?![\w.]))
       | (?P<function>\w[\w.]*)\s*\((?P<inside>(?:`[^`]*`|'[^']*'|"[^"]*"|[^()`'"])*+)(?P<end>\)?)
       | (?P<name>{_NAME})""",
    re.VERBOSE,
)
_OPTIONS = {
    "C": r"""(?:,\s*(?P<reference>'[^']*'|"[^"]*"|[\w.-]+))?""",
    "poly": rf",\s*(?:degree\s*=\s*)?(?P<power>[1-{_HIGHEST_POWER}])",
    "I": rf"(?:\^|\*\*)\s*(?P<power>[2-{_HIGHEST_POWER}])",
}


@dataclass(frozen=True)
class Variable:
    """A column, perhaps inside a function."""

    column: str
    function: str = ""
    reference: str | None = None
    """The level that the others are compared with."""
    power: int = 1
    """The exponent of `I`, or the degree of `poly`."""

    def __str__(self) -> str:
        if self.function in ("", "C", "numeric"):
            return self.column
        option = {"I": f"^{self.power}", "poly": f", {self.power}"}.get(self.function, "")
        return f"{self.function}({self.column}{option})"


Term = tuple[Variable, ...]
"""One variable, or the interaction of several."""


@dataclass(frozen=True)
class Formula:
    """Outcomes, each to be explained by the same terms."""

    outcomes: tuple[Variable, ...]
    terms: tuple[Term, ...]

    @property
    def predictors(self) -> list[Variable]:
        return list(dict.fromkeys(variable for term in self.terms for variable in term))

    def has_margin(self, term: Term, variable: Variable) -> bool:
        """Whether `term` without `variable` is a term too, or the intercept."""
        return len(term) == 1 or set(term) - {variable} in map(set, self.terms)

    def check(self, columns: list[str]) -> None:
        """Raise an error for a name that is not one of `columns`."""
        for variable in (*self.outcomes, *self.predictors):
            if variable.column not in columns:
                raise PlyfitError(unknown("column", variable.column, columns))


@lru_cache
def parse_formula(text: str) -> Formula:
    """Read `outcomes ~ terms`. The operators on the right are R's; on the left, `+` lists."""
    if len(text) > _LONGEST:
        raise PlyfitError(f"a formula can have at most {_LONGEST} characters")
    stand_ins: dict[Variable, str] = {}

    def stand_in(token: re.Match[str]) -> str:
        if token["operator"]:
            return token[0]
        return f" {stand_ins.setdefault(_variable(token), f'v{len(stand_ins)}')} "

    left, _, right = _TOKEN.sub(stand_in, text).partition("~")
    variables = {name: variable for variable, name in stand_ins.items()}
    if "|" in right:
        raise PlyfitError(
            "leave out the part with |: people with several conditions are recognised without it"
        )
    # formulaic does arithmetic with two signs in a row, and R does not.
    has_two_signs = re.search(r"-\s*[-+]|\+\s*-", right)
    if has_two_signs or not re.fullmatch(r"(?: v\d+ |%in%|[-+*:/^()\d\s])+", right):
        raise _not_a_formula(text)
    if not re.fullmatch(r"\s*v\d+\s*(\+\s*v\d+\s*)*", left):
        raise PlyfitError(f"in '{text}', the left of ~ must be an outcome, or several joined by +")
    outcomes = dict.fromkeys(variables[name.strip()] for name in left.split("+"))
    formula = Formula(tuple(outcomes), _expand(right, variables, text))
    _check_meaning(formula)
    return formula


def _not_a_formula(text: str) -> PlyfitError:
    return PlyfitError(
        f"'{text}' is not a formula. Write one like 'planning_depth ~ group * age': "
        "names joined by +, * or :, and if need be C(name), numeric(name) or log(name). "
        "Put a name with other characters in `backticks`"
    )


def _variable(token: re.Match[str]) -> Variable:
    if token["name"]:
        return Variable(token["name"].strip("`"))
    function = _R_NAMES.get(token["function"], token["function"])
    if function not in _SPELLINGS:
        known = ", ".join(f"{name}()" for name in _SPELLINGS)
        advice = f": {_ADVICE[function]}" if function in _ADVICE else ""
        raise PlyfitError(f"a formula knows {known}, but not {function}(){advice}")
    inside = re.fullmatch(rf"\s*({_NAME})\s*{_OPTIONS.get(function, '')}\s*", token["inside"])
    if not (inside and token["end"]):
        limit = f", with a power of at most {_HIGHEST_POWER}" * (function in ("I", "poly"))
        raise PlyfitError(f"{function}() takes one name, as in {_SPELLINGS[function]}{limit}")
    options = inside.groupdict()
    if (reference := options.get("reference")) and reference[0] in "'\"":
        reference = reference[1:-1]
    return Variable(inside[1].strip("`"), function, reference, int(options.get("power", 1)))


def _parser() -> Any:
    """formulaic reads `b %in% a` as `a / b`. In R it is only `a:b`, and binds tighter than `*`."""
    from formulaic.parser import DefaultFormulaParser
    from formulaic.parser.types import Operator, OrderedSet

    def nested(terms: Any, parents: Any) -> Any:
        return OrderedSet(reduce(mul, [*parents, term]) for term in terms)

    parser = DefaultFormulaParser()
    operator = Operator("in", arity=2, precedence=250, associativity="left", to_terms=nested)
    parser.operator_resolver.operator_table["in"] = [operator]
    return parser


def _expand(skeleton: str, variables: dict[str, Variable], text: str) -> tuple[Term, ...]:
    from formulaic.errors import FormulaicError

    parser = _parser()
    try:
        _extent(parser.get_ast(skeleton), variables)
        parsed: Any = parser.get_terms(skeleton)
    except (FormulaicError, RecursionError, SyntaxError, StopIteration, TypeError):
        raise _not_a_formula(text) from None
    terms = [[factor.expr for factor in term.factors] for term in parsed.root]
    if ["1"] not in terms or re.search(r"[+(]\s*0\b|-\s*1\b", skeleton):  # R looks in brackets too
        raise PlyfitError("a formula always has an intercept: leave out the - 1 or + 0")
    terms.remove(["1"])
    if not terms or any(name not in variables for term in terms for name in term):
        raise _not_a_formula(text)
    return tuple(tuple(variables[name] for name in term) for term in sorted(terms, key=len))


def _extent(node: Any, variables: dict[str, Variable]) -> tuple[set[Variable], int, int]:
    """A part's variables, and at most how many it has in a term and how many terms it makes.

    On the way it refuses what is too large to expand, and products that R would silently drop.
    """
    if not hasattr(node, "operator"):
        return {variables[node.token]} if node.token in variables else set(), 1, 1
    used, orders, counts = zip(*(_extent(each, variables) for each in node.args), strict=True)
    repeated: set[Variable] = set()
    if node.operator.symbol in ("+", "-"):
        order, count = max(orders), sum(counts)
    elif node.operator.symbol in ("^", "**"):
        exponent = getattr(node.args[1], "token", "")
        if not exponent.isdecimal():
            raise SyntaxError
        power = min(int(exponent), _MOST_IN_A_TERM + 1)
        order, count = orders[0] * power, counts[0] ** power
        repeated = used[0] if len(used[0]) == 1 else set()
    else:
        order, count = sum(orders), counts[0] * counts[1] + sum(counts)
        repeated = used[0] & used[1]
    if repeated:
        name = min(each.column for each in repeated)
        name = name if re.fullmatch(_NAME, name) else f"`{name}`"
        raise PlyfitError(
            f"in a formula, {name} times itself is only {name}. For a curve, write "
            f"{name} + I({name}^2), or poly({name}, 2)"
        )
    if order > _MOST_IN_A_TERM:
        raise PlyfitError(f"an interaction can have at most {_MOST_IN_A_TERM} variables")
    if count > _MOST_TERMS:
        raise PlyfitError(f"a formula can have at most {_MOST_TERMS} terms")
    return set().union(*used), order, count


def _check_meaning(formula: Formula) -> None:
    for outcome in formula.outcomes:
        if outcome.function in ("C", "poly", "s"):
            raise PlyfitError(
                f"the outcome {outcome.column} must be a number, so it cannot be in "
                f"{outcome.function}()"
            )
        if outcome.column in (each.column for each in formula.predictors):
            raise PlyfitError(f"{outcome.column} is on both sides of ~")
    for term in formula.terms:
        if len(term) > 2 and not all(formula.has_margin(term, each) for each in term):
            names = list(map(str, term))
            raise PlyfitError(f"{':'.join(names)} needs its parts too: write {' * '.join(names)}")
