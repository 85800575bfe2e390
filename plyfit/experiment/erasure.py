"""Taking a person's runs out of the files that either host stored."""

import gzip
import json
import zipfile
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from typing import Any

from plyfit.data.task.files import connect, is_result, records_of
from plyfit.errors import InputError
from plyfit.io.files import InputFile
from plyfit.io.storage import atomic_path, write_file

IsNamed = Callable[[object], bool]
"""Whether an id is the person's."""


def runs_in(path: Path) -> dict[str, str]:
    """The task's runs in a file, each with its participant if the file says."""
    runs: dict[str, str] = {}
    try:
        if (records := records_of(file := InputFile(path))) is None:
            return {}
        for record in (record for _, record in records if isinstance(record, dict)):
            run = str(record.get("run"))
            runs[run] = runs.get(run) or str(record.get("participant", ""))
    except InputError:  # The search of the study will name it.
        return {}
    if file.kind == "sqlite":  # Someone may have joined, and saved nothing.
        with closing(connect(path)) as database:
            runs |= dict(database.execute("SELECT run, participant FROM runs"))
    return runs


def erase_runs(path: Path, runs: Collection[str], is_named: IsNamed) -> None:
    file = InputFile(path)
    if file.kind == "sqlite":
        _erase_from_database(path, runs)
    elif file.kind == "xlsx":
        _erase_from_archive(path, runs, is_named)
    elif kept := [r for _, r in records_of(file) or [] if not _is_among(r, runs)]:
        content = "".join(json.dumps(record) + "\n" for record in kept).encode()
        write_file(gzip.compress(content) if path.suffix == ".gz" else content, path)
    else:
        path.resolve().unlink()
        path.unlink(missing_ok=True)


def _is_among(record: Any, runs: Collection[str]) -> bool:
    return isinstance(record, dict) and record.get("run") in runs


def _erase_from_database(path: Path, runs: Collection[str]) -> None:
    rows = [[run] for run in runs]
    with closing(connect(path)) as database:
        database.execute("PRAGMA secure_delete = ON")
        with database:
            # Without this, the person's browser would send everything again.
            query = "INSERT OR IGNORE INTO withdrawn SELECT secret_hash FROM runs WHERE run = ?"
            database.executemany(query, rows)
            database.executemany("DELETE FROM events WHERE run = ?", rows)
            database.executemany("DELETE FROM runs WHERE run = ?", rows)
        database.execute("VACUUM")


def _erase_from_archive(path: Path, runs: Collection[str], is_named: IsNamed) -> None:
    with (
        atomic_path(path) as partial,
        zipfile.ZipFile(path) as old,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for member in old.infolist():
            content = old.read(member)
            if is_result(member.filename):
                lines = filter(bytes.strip, content.splitlines(keepends=True))
                content = b"".join(x for x in lines if not _is_among(json.loads(x), runs))
            elif Path(member.filename).name == "metadata.json":
                content = without_link(content, is_named)
            new.writestr(member, content)


def without_link(metadata: bytes, is_named: IsNamed) -> bytes:
    """JATOS's metadata without the results whose link carried this id."""

    def is_theirs(result: dict[str, Any]) -> bool:
        link = result.get("urlQueryParameters") or {}
        return any(is_named(link[key]) for key in ("PROLIFIC_PID", "id") if key in link)

    def sift(record: dict[str, Any]) -> dict[str, Any]:
        if "studyResults" in record:
            record["studyResults"] = [r for r in record["studyResults"] if not is_theirs(r)]
        return record

    sifted = json.loads(metadata, object_hook=sift)
    return metadata if sifted == json.loads(metadata) else json.dumps(sifted).encode()
