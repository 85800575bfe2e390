"""The withdrawal itself: what it would change, the change, and the search for what is left."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import pandas as pd

from plyfit.data import UNIT, paths
from plyfit.data.context import counted, some_of
from plyfit.errors import PlyfitError
from plyfit.experiment.erasure import erase_runs, runs_in, without_link
from plyfit.io.storage import write_file
from plyfit.study.config import StudyConfig
from plyfit.study.inventory import Inventory, has_key, restore_records
from plyfit.study.snakemake_compat import forget_missing_files
from plyfit.study.withdrawal.person import identify
from plyfit.study.withdrawal.products import made_from
from plyfit.study.withdrawal.search import TraceSearch, study_files
from plyfit.study.withdrawal.sources import (
    files_of,
    raw_files,
    read,
    units_listed,
    without_moves,
    without_row,
)


class Withdrawal:
    """What there is of one person. Making one changes nothing."""

    def __init__(self, config: StudyConfig, id: str, experiment: str | None = None) -> None:
        if not id.strip():
            raise PlyfitError("the id is empty")
        self._config, raw = config, list(raw_files(config))
        # The server's database and its backups are plyfit's, wherever in the study they are.
        databases = [path for path in study_files() if path.suffix == ".sqlite"]
        stores = {path: runs_in(path) for path in [*(file.path for file in raw), *databases]}
        joined = {who for runs in stores.values() for who in runs.values() if who}
        tables = [read(config, []).moves, *(file.moves for file in raw)]
        moves = pd.concat(tables, ignore_index=True)
        units, sheet = moves[UNIT].drop_duplicates(), units_listed(config, config.data.participants)
        self._person = person = identify(config, id, experiment, units, joined, sheet)
        self._search = TraceSearch(config, person, moves[person.rows(moves)])

        self._raw = [file for file in raw if person.is_within(file.source.model_dump())]
        self._apart = {file.path for file in raw} - {file.path for file in self._raw}
        """The files of other experiments, where the same id is someone else."""
        self._known = {file.path for file in self._raw if file.is_known}
        fits = [each.path for each in config.given_fits if person.is_within(each.model_dump())]
        places = [config.data.participants, config.statistics.elo_anchors, *fits]
        self._lists = [path for place in places for path in files_of(place)]

        stores = {path: runs for path, runs in stores.items() if runs and path not in self._apart}
        self._runs = {run for runs in stores.values() for run in runs if person.is_named(runs[run])}
        self._stores = [path for path, runs in stores.items() if self._runs & runs.keys()]
        self._edits = {path: new for path, new in self._versions(stores) if new is not None}
        """The new content of each file. One that has none is deleted."""
        if not (self._edits or self._stores):
            self._require_results()

    def _versions(self, stores: Collection[Path]) -> Iterator[tuple[Path, bytes | None]]:
        config, person = self._config, self._person
        for file in self._raw:
            if file.path.name == "metadata.json" and not file.is_known:
                new = without_link(old := file.path.read_bytes(), person.is_named)
                yield file.path, None if new == old else new
            elif file.is_known and file.path not in stores:
                yield file.path, without_moves(config, file, person)
        for path in self._lists:
            is_own_fit = paths.is_old_fit(path) and person.is_named(paths.folder_name(path))
            yield path, b"" if is_own_fit else without_row(config, path, person)

    def _require_results(self) -> None:
        """Someone whose raw data are gone may still be in the results."""
        person, made = self._person, made_from(self._person, self._config.models)
        if person.namesakes:
            cause = f"the raw data have {some_of(sorted(map(repr, person.namesakes)))}"
        elif any(map(self._finds, made)):
            return
        elif left := self._left():
            cause = f"it is only in {', '.join(left)}. Remove it there by hand"
        else:
            cause = "no file of the study has this id"
        raise PlyfitError(f"nothing was changed for '{person.id}': {cause}")

    def __str__(self) -> str:
        files = list(map(str, dict.fromkeys([*self._stores, *self._edits])))
        raw = f"from {counted(len(files), 'file')} ({some_of(files, 10)}), and " * bool(files)
        return (
            f"This removes '{self._person.id}' {raw}from the results. Other people's fits are "
            "kept, and the next run makes the rest again. It cannot be undone."
        )

    def carry_out(self) -> list[str]:
        """Returns the files that still hold the person. Call it under the run's lock."""
        # The raw data go last: while they are there, the command can be repeated.
        restore_records()
        inventory = Inventory()
        made = set(made_from(self._person, self._config.models))
        known = {path for path in inventory.checksums() if not has_key(path)}
        inventory.withdraw(made)
        for path in made | known - inventory.checksums().keys():
            self._delete(path)
        forget_missing_files()
        inventory.forget_missing_files()

        for path, content in self._edits.items():
            if content:
                write_file(content, path)
            else:
                path.resolve().unlink(missing_ok=True)
                self._delete(path)
        for path in filter(Path.exists, self._stores):
            erase_runs(path, self._runs, self._person.is_named)
        return self._left()

    def _delete(self, path: Path) -> None:
        """Delete a file, and the folders that this leaves empty, whose names may be ids."""
        path.unlink(missing_ok=True)
        sources = {Path(source.path or "") for source in self._config.data.sources}
        with suppress(OSError):
            for folder in takewhile(lambda each: each not in sources, path.parents[:-2]):
                folder.rmdir()

    def _left(self) -> list[str]:
        inputs = [*(file.path for file in self._raw), *self._lists]
        files = {path.resolve(): path for path in [*study_files(), *inputs, *self._apart]}
        found = set(filter(self._finds, filter(Path.exists, {*files.values()} - self._apart)))
        held = {file.path for file in self._raw if self._person.rows(file.moves).any()}
        found |= held - {*self._edits, *self._stores}
        return sorted(map(str, found)) + [".git"] * self._search.is_in_git()

    def _finds(self, path: Path) -> bool:
        """Raw files were read as their source says, and other people's fits hold no moves."""
        return self._search.finds(path, by_moves=path not in self._known and not has_key(path))
