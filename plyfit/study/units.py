"""The unit of fitting: one participant of one experiment, in one condition."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from plyfit.data import UNIT, safe_name
from plyfit.models import Model
from plyfit.provenance import digest
from plyfit.results.tables import MEMBER

FITTED_COLUMNS = [*UNIT, "fold", "game", "black", "white", "square"]
"""What every fit sees. A change to another column refits only the models that use it."""


@dataclass(frozen=True)
class PlannedUnit:
    """Who, and a digest of the moves that are fitted."""

    experiment: str
    participant: str
    condition: str
    moves: int
    digest: str
    columns: dict[str, str] = field(default_factory=dict, hash=False)
    """A digest of each column that only some models use."""

    def digest_for(self, model: Model) -> str:
        """Names all that the model sees of the moves."""
        used = [self.columns[name] for name in model.columns if name in self.columns]
        return digest(self.digest, used) if used else self.digest

    @property
    def name(self) -> str:
        """A name that is safe in any path or command, whatever the ids are."""
        return safe_name(self.experiment, self.participant, self.condition)

    @property
    def version(self) -> str:
        """Names all that any model sees of its moves."""
        return digest(self.digest, self.columns)

    def __str__(self) -> str:
        return ", ".join(f"{key} '{getattr(self, key)}'" for key in UNIT if getattr(self, key))


def split_units(
    moves: pd.DataFrame, columns: Sequence[str] = ()
) -> Iterator[tuple[PlannedUnit, pd.DataFrame]]:
    """Each unit with the part of its moves that is fitted, and any of `columns`."""
    used = [name for name in columns if name in moves]
    fitted = FITTED_COLUMNS + [MEMBER] * (MEMBER in moves)
    for (experiment, participant, condition), rows in moves[fitted + used].groupby(UNIT):
        digests = table_digest(rows[fitted]), {n: table_digest(rows[[n]]) for n in used}
        unit = PlannedUnit(experiment, participant, condition, len(rows), *digests)
        yield unit, rows.reset_index(drop=True)


def table_digest(table: pd.DataFrame) -> str:
    """Names a table's content. As text, it doesn't depend on the version of pandas."""
    text = table.to_csv(index=False, lineterminator="\n")
    return hashlib.sha256(text.encode()).hexdigest()[:12]
