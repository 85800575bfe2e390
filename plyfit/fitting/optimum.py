"""What a method of fitting hands back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

Report = Callable[[float], None]
"""Is told what share of the work is done."""


@dataclass(frozen=True, eq=False)
class FitStep:
    """One line of a fit's trace."""

    stage: str
    values: dict[str, float]
    nll: float
    """The training loss per move near `values`, without the prior."""
    searches: int
    """How many moves this step simulated, or asked the network about."""


@dataclass(frozen=True, eq=False)
class Optimum:
    """Where a fit ended, why, and how it got there."""

    values: dict[str, float]
    stop_reason: str
    trace: list[FitStep]
    pressed: Sequence[str] = ()
    """Parameters that a bound holds back, though they do not lie on it."""
