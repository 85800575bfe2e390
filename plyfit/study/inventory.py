"""What is in results/: what each result was made from, and the checksums of its files."""

import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from plyfit.io.storage import atomic_path, write_file
from plyfit.provenance import file_digest
from plyfit.study.batch_job import files_made, is_readable
from plyfit.study.batches import LISTS
from plyfit.study.snakemake_compat import RECORDS, PlannedJob

RESULTS = Path("results")
INVENTORY = RECORDS / "plyfit.json"
SPARE_RECORDS = RESULTS / ".records.zip"
"""A copy of Snakemake's records and of the inventory, which travels with the results."""


@dataclass
class Entry:
    """One job's results. It has no checksums until a run has ended with them in place."""

    inputs: list[str]
    outputs: list[str]
    checksums: dict[str, str] = field(default_factory=dict)


class Inventory:
    """An entry for each job that any run has planned, by its first output."""

    _FORMAT = TypeAdapter(dict[str, Entry])

    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        if RESULTS.exists():
            with suppress(FileNotFoundError, ValidationError):
                self._entries = self._FORMAT.validate_json(INVENTORY.read_bytes())

    def __bool__(self) -> bool:
        return bool(self._entries)

    def add(self, jobs: Iterable[PlannedJob], *, replace: bool = False) -> None:
        for job in jobs:
            outputs = [name for name in job.outputs if Path(name).is_relative_to(RESULTS)]
            if outputs and (replace or outputs[0] not in self._entries):
                self._entries[outputs[0]] = Entry(
                    [] if has_key(outputs[0]) else job.inputs, outputs
                )

    def checksums(self) -> dict[Path, str]:
        return {
            Path(name): checksum
            for entry in self._entries.values()
            for name, checksum in entry.checksums.items()
        }

    def damaged(self, unlisted: Iterable[Path]) -> list[Path]:
        """The files that have gone or changed, and the unlisted tables that cannot be read."""
        checksums = dict.fromkeys(unlisted, "") | self.checksums()
        damaged = [path for path, checksum in checksums.items() if not _is_whole(path, checksum)]
        if self._entries and not zipfile.is_zipfile(SPARE_RECORDS):
            damaged.append(SPARE_RECORDS)
        return sorted(damaged)

    def withdraw(self, paths: Iterable[Path]) -> set[Path]:
        """Strike off these files, the others of their jobs, and all that was made from them.

        A batch's files that have a key are still good for the next batch, and are not returned.
        """
        names = {path.as_posix() for path in paths}
        while affected := [
            first
            for first, entry in self._entries.items()
            if not names.isdisjoint([*entry.inputs, *entry.outputs, *entry.checksums])
        ]:
            for entry in map(self._entries.pop, affected):
                names.update(entry.outputs, filterfalse(has_key, entry.checksums))
        return set(map(Path, names))

    def forget_missing_files(self) -> None:
        """Store the inventory and the spare records afresh, with no word of what has gone."""
        outputs = (Path(name) for entry in self._entries.values() for name in entry.outputs)
        self.withdraw([path for path in outputs if not path.exists()])
        for path in INVENTORY, SPARE_RECORDS:
            path.unlink(missing_ok=True)
        self.save()

    def take_checksums(self) -> None:
        for entry in self._entries.values():
            if not entry.checksums:
                entry.checksums = {
                    path.as_posix(): file_digest(path) for path in _files(entry.outputs)
                }

    def save(self) -> None:
        """Store the inventory and the spare records, unless they are as they should be."""
        content = self._FORMAT.dump_json(self._entries)
        is_stored = INVENTORY.exists() and INVENTORY.read_bytes() == content
        if self._entries and not (is_stored and zipfile.is_zipfile(SPARE_RECORDS)):
            write_file(content, INVENTORY)
            with atomic_path(SPARE_RECORDS) as partial:
                shutil.make_archive(str(partial.with_suffix("")), "zip", RECORDS)


def has_key(path: str | Path) -> bool:
    """A file with a key in its name is never out of date: other inputs give another name."""
    return bool(re.search(r"\.[0-9a-f]{12}\.", Path(path).name))


def restore_records() -> None:
    """Bring back the records if the study was copied or cleaned without them."""
    if zipfile.is_zipfile(SPARE_RECORDS) and not any(RECORDS.glob("*")):
        try:
            shutil.unpack_archive(SPARE_RECORDS, RECORDS)
        except Exception:  # half the records are worse than none
            shutil.rmtree(RECORDS, ignore_errors=True)


def _files(outputs: Iterable[str]) -> Iterator[Path]:
    for output in map(Path, outputs):
        is_list = output.is_relative_to(LISTS) and output.is_file()
        inside = files_made([output]) if is_list else sorted(output.rglob("*"))
        yield from filter(Path.is_file, [output, *inside])


def _is_whole(path: Path, checksum: str) -> bool:
    if checksum and path.is_file() and file_digest(path) == checksum:
        return True
    # A fit that was copied in from another machine differs in its running time, and is as good.
    return is_readable(path) and (has_key(path) or not checksum)
