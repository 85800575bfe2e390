"""What a reader sees in place of a column's name: plyfit's own label, or that of the config."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from plyfit.results.measures import MEASURES

_OWN = {name: title[0].lower() + title[1:] for name, title in MEASURES.items()} | {
    "planning_depth": "planning depth (moves)",
    "foresight": "foresight (moves)",
    "test_nll": "held-out loss (nats)",
    "loo_nll": "leave-one-out loss (nats)",
    "chance_nll": "loss of chance (nats)",
    "elo": "Elo rating (points)",
    "pruning_threshold": "pruning threshold",
    "stopping_prob": "stopping probability",
    "feature_drop": "feature drop rate",
    "lapse_rate": "lapse rate",
    "passive_scale": "passive scale",
    "center_weight": "centre weight",
    "w_two_connected": "weight of a connected two",
    "w_two_unconnected": "weight of an unconnected two",
    "w_three": "weight of a three",
    "w_four": "weight of a four",
    "w_one": "weight of a single stone",
    "last_move_focus": "focus on the last moves",
    "near_last_move": "pull of the last move",
    "opponent_scale": "opponent scale",
    "habit_rate": "habit rate",
}
_in_force: ContextVar[Mapping[str, str]] = ContextVar("labels")


class Label(NamedTuple):
    name: str
    """As it stands within a sentence."""
    unit: str = ""

    @property
    def subject(self) -> str:
        """The name at the start of a sentence. Words such as pH and w_three stay as they are."""
        is_plain = re.match(r"[^\W\d_]+(?![\w(])", self.name) and self.name.split()[0].islower()
        return self.name[0].upper() + self.name[1:] if is_plain else self.name

    @property
    def title(self) -> str:
        """For an axis or a table's header."""
        return self.subject + f" ({self.unit})" * bool(self.unit and not self._counts_itself)

    @property
    def step(self) -> str:
        """What a slope is per: `year of age`, `session` or `unit of score`."""
        return self.name if self._counts_itself else f"{self._one or 'unit'} of {self.name}"

    def amount(self, number: str) -> str:
        return f"{number} {self.unit}".strip()

    @property
    def _one(self) -> str:
        return re.sub(r"(?<=^SD)s$|(?<=[a-z]{2}[^isu\W])s$", "", re.sub("ies$", "y", self.unit))

    @property
    def _counts_itself(self) -> bool:
        return self._one.lower() == self.name.lower()


@contextmanager
def labelled(labels: Mapping[str, str]) -> Iterator[None]:
    """Within a `with` block, figures and the report use these `report.labels`."""
    token = _in_force.set(labels)
    try:
        yield
    finally:
        _in_force.reset(token)


def label_of(column: object, experiment: str | None = "") -> Label:
    """The label of a column, which may stand in a formula's function."""
    name, known = str(column), {**_OWN, **_in_force.get({})}
    if text := known.get(f"{experiment}.{name}") or known.get(name):
        with_unit = re.fullmatch(r"(.+?)\s+\(([^()]+)\)", text)
        return Label(*with_unit.groups()) if with_unit else Label(text)
    if call := re.fullmatch(r"(log|sqrt|scale)\((.+)\)", name):
        inner = label_of(call[2], experiment).name
        return Label(inner, "SDs") if call[1] == "scale" else Label(f"{call[1]}({inner})")
    return Label(name)
