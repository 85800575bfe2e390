"""A job that works through a batch of units.

Each unit's files are named by a key of all that decides them, so the job makes only those that are
not there. Its output is the list of them: Snakemake would delete the files themselves before each
attempt and after each failure.
"""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from plyfit.errors import PlyfitError
from plyfit.io.storage import write_file
from plyfit.provenance import digest
from plyfit.results.posteriors import read_arrays
from plyfit.results.tables import read_table, write_table
from plyfit.study.job import Job

logger = logging.getLogger(__name__)

CHANGED = "the data, config or code changed during the run: start it again"
FIT_TABLES = {"fits": ".parquet", "held_out": ".held_out.parquet", "traces": ".traces.parquet"}
"""How the names of a unit's tables end."""


@dataclass(frozen=True)
class Task:
    """What is to be made of one unit."""

    unit: str
    moves: str
    """Its `Unit.version`, by which its rows are found."""
    key: str | None
    """None if the files cannot be named by what decides them, and so are always made."""

    def stem(self, weights: Sequence[str] = ()) -> str:
        """`weights` are digests of the likelihoods that the study learns, once it has."""
        if self.key is None:
            return self.unit
        return f"{self.unit}.{digest(self.key, weights) if weights else self.key}"


@dataclass(frozen=True)
class Batch:
    """Some units, and where their files go as seen from the list."""

    folder: str
    endings: tuple[str, ...]
    tasks: list[Task]

    def run(self, job: Job, make: Callable[..., None]) -> None:
        """Call `make` with each due unit's moves and files. One failure doesn't stop the rest."""
        from plyfit.likelihood import LearntLikelihood

        weights = [LearntLikelihood.load(path).digest for path in job.inputs("likelihoods")]
        everyone, output = job.read("moves"), job.output("list")
        names, failures = [], 0
        for task in self.tasks:
            names += (own := [f"{self.folder}/{task.stem(weights)}{end}" for end in self.endings])
            files = [_beside(output, name) for name in own]
            if task.key and all(map(is_readable, files)):
                continue
            logger.info(f"Working on {task.unit}")
            try:
                make(_moves_of(task, everyone), *files)
            except Exception as error:
                is_plain = isinstance(error, PlyfitError | OSError)
                cause = str(error) if is_plain else repr(error)
                logger.error(f"Failed on {task.unit}: {cause}", exc_info=not is_plain)
                failures += 1
        if failures:
            raise PlyfitError(f"{failures} of the batch's {len(self.tasks)} units failed")
        write_file("".join(f"{name}\n" for name in names), output)


def files_made(lists: Iterable[Path]) -> list[Path]:
    """The files that these batches made."""
    return [_beside(path, name) for path in lists for name in path.read_text("utf-8").splitlines()]


def store(job: Job, table: pd.DataFrame, path: Path) -> None:
    """As `Job.write`, for one of a unit's files."""
    write_table(table, path, seed=job.seed, game=str(job.board))


def checkpoints_of(path: Path) -> Path:
    """The folder of a unit's finished folds. It is deleted once a whole run has succeeded."""
    return path.with_suffix(".folds")


def is_readable(path: Path) -> bool:
    """False for a table or a file of arrays that is missing or damaged."""
    try:
        if path.suffix == ".parquet":
            read_table(path)
        elif path.suffix == ".npz":
            read_arrays(path)
    except PlyfitError as error:
        return error.__cause__ is None  # whole, but in a newer format
    return True


def _beside(path: Path, name: str) -> Path:
    return Path(os.path.normpath(path.parent / name))


def _moves_of(task: Task, everyone: pd.DataFrame) -> pd.DataFrame:
    """Other moves than were planned must not be stored under the planned key."""
    moves = everyone[everyone["unit_version"] == task.moves]
    if moves.empty:
        raise PlyfitError(CHANGED)
    return moves.drop(columns="unit_version").reset_index(drop=True)
