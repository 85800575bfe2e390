"""Numbers and lists as text."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd


def listed(items: Iterable[str], word: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {word} {last}" if others else last


def number(value: Any) -> str:
    """Three significant digits, and a true minus sign."""
    if pd.isna(value):
        return ""
    whole = math.isinf(value) or value == round(value) or abs(value) >= 99.95
    return (f"{value:,.0f}" if whole else f"{value:#.3g}").replace("-", "−")


def to_one_precision(values: Iterable[float]) -> list[str]:
    """A value and the ends of its interval, with three digits for the largest."""
    values = list(values)
    digits = max(2 - math.floor(math.log10(max(map(abs, values)) or 1)), 0)
    return [f"{each:z,.{digits}f}".replace("-", "−") for each in values]


def to_known_digits(row: pd.Series, sign: int = 1) -> list[str]:
    """A row's `estimate`, `low` and `high`, with two digits of its `se` at most.

    A digit that `mc_error` would change by more than one is left off, down to one of `se`.
    """
    ends = sorted(sign * row[end] for end in ("low", "high"))
    values, se = [sign * row["estimate"], *ends], row.get("se")
    if pd.isna(se):
        se = (ends[1] - ends[0]) / 3.92
    if pd.isna(values).any() or not 0 < se < math.inf:
        return [number(each) for each in values]
    digits = 1 - math.floor(math.log10(se))
    if row.get("mc_error", 0) > 10.0**-digits:
        digits -= 1
    return [f"{round(each, digits):z,.{max(digits, 0)}f}".replace("-", "−") for each in values]


def p_value(p: float) -> str:
    return "" if pd.isna(p) else "< .001" if p < 0.001 else f"{p:.3f}".removeprefix("0")
