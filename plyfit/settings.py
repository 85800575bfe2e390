"""The base of every section of a config file."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from plyfit.errors import unknown

OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
"""Lets a list of one be written without its brackets."""


class Settings(BaseModel):
    """Immutable settings. Letter case is ignored, and an unknown key suggests the near one."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )
    _text_is: ClassVar[str] = ""
    """The key that plain text stands for, if the section may be written as that alone."""

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            is_text = cls._text_is and isinstance(given, str | Path)
            return {cls._text_is: str(given)} if is_text else given
        known = {field.alias or name: field for name, field in cls.model_fields.items()}
        tidy: dict[str, Any] = {}
        for key, value in given.items():
            name = str(key).strip().lower()
            if name not in known:
                raise ValueError(unknown("key", str(key), known))
            if name in tidy:
                raise ValueError(f"key '{name}' is given twice")
            tidy[name] = _as_choice(value, known[name].annotation)
        return tidy

    @field_validator("*", mode="before")
    @classmethod
    def _check_whole_numbers(cls, given: Any, info: ValidationInfo) -> Any:
        """Where a whole number is wanted, `1.000` would pass for 1."""
        annotation = cls.model_fields[str(info.field_name)].annotation
        if int in (annotation, *get_args(annotation)) and (doubt := doubt_about(given, ".")):
            raise ValueError(doubt)
        return given


def doubt_about(value: object, mark: str) -> str | None:
    """The cause, if `value` is text in which `mark` could start decimals or group thousands."""
    if not isinstance(value, str) or not re.fullmatch(rf"-?[1-9]\d?\d?[{mark}]\d{{3}}", value):
        return None
    decimal = f"{float(value.replace(mark, '.')):g}"
    return f"'{value}' could mean {value.replace(mark, '')} or {decimal}. Write one of those"


def _as_choice(value: Any, annotation: Any) -> Any:
    """The word of a Literal that `value` spells in other letter case, or else `value`."""
    for choice in get_args(annotation) if isinstance(value, str) else ():
        if isinstance(choice, str) and choice.lower() == value.strip().lower():
            return choice
        value = _as_choice(value, choice)
    return value


def mistakes(error: ValidationError) -> list[tuple[tuple[str | int, ...], str]]:
    """Each mistake: the keys that lead to it, and its cause."""
    found = []
    for detail in error.errors():
        cause = detail["msg"].removeprefix("Value error, ")
        if detail["type"] not in ("value_error", "missing"):
            cause += f" (got {detail['input']!r})"
        found.append((detail["loc"], cause))
    return found


def explain(error: ValidationError) -> list[str]:
    """One line for each mistake, naming its key."""
    return [
        f"{'.'.join(map(str, keys))}: {cause}" if keys else cause for keys, cause in mistakes(error)
    ]
