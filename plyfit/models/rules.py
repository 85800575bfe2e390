"""A lab's own rules for a best-first search: short functions in a Python file.

Reading the file only parses it. It is run and compiled when a model first needs a policy.
"""

import ast
import re
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from types import FunctionType
from typing import Any, Self

import numpy as np

from plyfit.engine.search import RULE_KINDS as KINDS
from plyfit.errors import InputError, PlyfitError, Problem, unknown
from plyfit.io.files import read_text
from plyfit.models.policy import Floats
from plyfit.models.positions import LAST_MOVE, OWN_LAST_MOVE, Positions

LAST_MOVES = {"last_move": LAST_MOVE, "own_last_move": OWN_LAST_MOVE}
"""Fields that come from a move's game, with their columns. They lead the engine's `rule_values`."""

_LIBRARIES = ("math", "numpy")
_READERS = ("open", "load", "loadtxt", "genfromtxt", "fromfile", "fromregex", "memmap")


@dataclass(frozen=True)
class Rules:
    """The text of a file of rules, as it was when the model was read."""

    path: str
    text: str
    arguments: Mapping[str, tuple[str, ...]] = field(compare=False)
    """The parameters of each rule that the file has."""
    columns: tuple[str, ...] = field(compare=False)
    """Those of LAST_MOVES that it reads."""

    @classmethod
    def read(cls, path: Path) -> Self:
        text = read_text(path)
        try:
            tree = ast.parse(text)
        except SyntaxError as error:
            raise InputError([Problem(str(path), error.lineno, error.msg)]) from None
        if problems := [Problem(str(path), *each) for each in _faults(tree)]:
            raise InputError(problems)
        arguments = {
            each.name: tuple(argument.arg for argument in each.args.args[1:])
            for each in tree.body
            if isinstance(each, ast.FunctionDef) and each.name in KINDS
        }
        fields = {each.attr for each in ast.walk(tree) if isinstance(each, ast.Attribute)}
        if "previous" in fields:
            fields.add("last_move")  # At the root, they are the same.
        columns = tuple(column for name, column in LAST_MOVES.items() if name in fields)
        return cls(str(path), text, arguments, columns)

    @property
    def names(self) -> list[str]:
        """The parameters that the rules take."""
        return list(dict.fromkeys(name for each in self.arguments.values() for name in each))

    def pack(self, values: Mapping[str, Any], positions: Positions | None = None) -> Floats:
        """The engine's `rule_values`: with a row for each position if they differ in any."""
        known = {name: positions.predictor(name) for name in self.columns if positions is not None}
        cells: list[Any] = [
            -1 if known.get(name) is None else known[name] for name in LAST_MOVES.values()
        ]
        cells += [values[name] for each in self.arguments.values() for name in each]
        return np.stack(np.broadcast_arrays(*cells), axis=-1, dtype=np.float64)

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError([Problem(self.path, line, cause)])


def _faults(tree: ast.Module) -> Iterator[tuple[int | None, str]]:
    """What would make a fit depend on more than the file's text, or leave a rule unused."""
    functions = [each for each in tree.body if isinstance(each, ast.FunctionDef)]
    used = {each.id for each in ast.walk(tree) if isinstance(each, ast.Name)}
    for statement in (each for each in tree.body if each not in functions):
        for node in ast.walk(statement):
            if (name := getattr(node, "id", None) or getattr(node, "name", None)) in KINDS:
                yield statement.lineno, f"define {name} with a plain def, which is not indented"
    if all(each.name in used - set(KINDS) for each in functions):
        yield None, f"there is no rule here. Define a function called {', '.join(KINDS)}"
    for place, function in enumerate(functions):
        name, given = function.name, function.args
        extras = given.defaults or given.kwonlyargs or given.vararg or given.kwarg
        if name in [each.name for each in functions[:place]]:
            yield function.lineno, f"{name} is defined twice"
        elif name not in KINDS and name not in used:
            yield function.lineno, f"nothing calls this function: {unknown('rule', name, KINDS)}"
        elif name in KINDS and (extras or given.posonlyargs or not given.args):
            first = "search" if name == "stop" else "move"
            yield function.lineno, f"write {name}({first}, PARAMETER, ...), with no defaults"
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [each.name for each in node.names]
            modules = names if isinstance(node, ast.Import) else [node.module or "."]
            if "random" in ".".join(names + modules).split("."):
                yield node.lineno, _NOT_SEEDED
            elif not set(modules) <= set(_LIBRARIES):
                yield node.lineno, f"rules can import {' and '.join(_LIBRARIES)} only"
        elif isinstance(node, ast.Attribute) and node.attr == "random":
            yield node.lineno, _NOT_SEEDED
        elif isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in _READERS:
            yield node.lineno, "fits would not follow a change to a file: write its numbers here"


_NOT_SEEDED = "a seed would not replay these random numbers. Use move.draw, or return a chance"


class RunningRules:
    """Rules compiled for boards of so many `columns`, and values with this fixed-point `unit`."""

    def __init__(self, rules: Rules, columns: int, unit: int) -> None:
        try:
            from plyfit.engine import rules as engine
        except ModuleNotFoundError as error:
            raise PlyfitError(
                f"{rules.path} needs {error.name} to be compiled: pip install 'plyfit[rules]'"
            ) from None
        self._rules = rules
        # The compiled functions call each other through their globals.
        scope = self._run_file()
        for name, each in scope.items():
            if isinstance(each, FunctionType) and each.__globals__ is scope:
                scope[name] = engine.compiled(each)
        first, placed = len(LAST_MOVES), {}
        for kind, names in rules.arguments.items():
            if fault := engine.fault_in(kind, scope[kind], len(names)):
                raise self._compile_error(fault, scope[kind].py_func, engine.SEES[kind]._fields)
            placed[kind] = scope[kind], range(first, first := first + len(names))
        self._compiled = engine.CompiledRules(placed, columns, unit)
        self.pointers = self._compiled.pointers

    def _run_file(self) -> dict[str, Any]:
        scope: dict[str, Any] = {"__name__": "rules"}
        with self._naming_its_line(""):
            exec(compile(self._rules.text, self._rules.path, "exec"), scope)
        return scope

    @contextmanager
    def _naming_its_line(self, context: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [each.lineno for each in frames if each.filename == self._rules.path]
            line = lines[-1] if lines else getattr(error, "lineno", None)
            raise self._rules.error(line, f"{type(error).__name__}: {error}{context}") from None

    def _compile_error(self, fault: str, rule: FunctionType, fields: tuple[str, ...]) -> InputError:
        """numba's long message, cut down to the innermost cause and its line."""
        text = re.sub(r"\x1b\[\d*m", "", fault)
        lines = re.findall(r'^File "[^"\n]*?([^"/\n]+)", line (\d+)', text, flags=re.MULTILINE)
        own = [int(line) for name, line in lines if name == Path(self._rules.path).name]
        if found := re.search(r"name '(\w+)' is not defined", text):
            names = (
                each for each in ast.walk(ast.parse(self._rules.text)) if isinstance(each, ast.Name)
            )
            own = sorted(each.lineno for each in names if each.id == found[1])
            cause = f"{found[0]}. If it is a parameter, list it among the rule's arguments"
        elif found := re.search(r"Unknown attribute '(\w+)' of type (Cand|Branch|Search)", text):
            cause = f"in {rule.__name__}, {unknown('field', found[1], fields)}"
        else:
            said = (each.strip() for each in text.splitlines())
            cause = next(each for each in said if each and not each.startswith("Failed in"))
            cause = f"{rule.__name__} cannot be compiled: {cause.rstrip(':')}"
        return self._rules.error(own[0] if own else rule.__code__.co_firstlineno, cause)

    def explain(self, failure: Any) -> InputError:
        """Compiled code knows no lines, so the call that failed is made again, in plain Python."""
        kind, arguments = self._compiled.failed_call(failure)
        rule, names = self._run_file()[kind], self._rules.arguments[kind]
        values = (f"{name}={value:g}" for name, value in zip(names, arguments[1:], strict=True))
        given = f", given {', '.join([repr(arguments[0]), *values])}"
        try:
            with self._naming_its_line(given), np.errstate(invalid="raise"):
                answer = rule(*arguments)
        except InputError as error:
            return error
        wanted = "a number" if kind in ("bonus", "priority") else "True, False or a chance"
        cause = f"{kind} must return {wanted}, but returned {answer}{given}"
        return self._rules.error(rule.__code__.co_firstlineno, cause)


running = lru_cache(maxsize=16)(RunningRules)
