"""A study's raw files and lists: whom each holds, and what it becomes without one person."""

import gzip
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from plyfit.data import COMPUTER, UNIT, Source, ids, paths
from plyfit.data.context import Context
from plyfit.data.grid import Grid
from plyfit.data.moves import Places, Reading, read_source
from plyfit.errors import InputError
from plyfit.io.files import InputFile
from plyfit.study.config import StudyConfig
from plyfit.study.withdrawal.cuts import Cutter
from plyfit.study.withdrawal.person import Person


def files_of(place: str | Path | None) -> list[Path]:
    with suppress(InputError):  # a source may have no files yet
        return paths.find_files(place) if place else []
    return []


def read(config: StudyConfig, place: Places, source: Source | None = None) -> Reading:
    """Every move that can be read there, labelled as the source says."""
    moves, context = read_source(
        place,
        config.board,
        skip_illegal=True,
        id_column=config.data.id_column,
        time_unit=source and source.time_unit,
    )
    for name in ("experiment", "condition"):
        moves[name] = moves[name].replace("", getattr(source, name, None) or "")
    return Reading(moves.drop(columns="fault"), context)


def units_listed(config: StudyConfig, path: Path | None) -> pd.DataFrame:
    """The units of any table with a column of ids, by line. `attrs` has that column's name."""
    context, columns, name = Context(id_column=config.data.id_column), {}, ""
    with suppress(InputError):
        grid = Grid(InputFile(path, context.note)) if path else None
        if grid and (table := grid.with_header({*context.id_columns, *ids.LIKELY})) is not None:
            others = ["id"] if "id" in table.names else sorted(ids.LIKELY.intersection(table.names))
            name = ids.find_column(table, context, others) or ""
            labels = {key: key for key in (*UNIT, "opponent")} | {"participant": name}
            columns = {key: table.parse(n, str) for key, n in labels.items() if n in table.names}
    rows = pd.DataFrame(columns, dtype="str").reindex(columns=[*UNIT, "opponent"], fill_value="")
    rows.attrs["column"] = name
    return rows


def without_row(config: StudyConfig, path: Path, person: Person) -> bytes | None:
    """A list such as the sheet without the person, if it has them and can be rewritten."""
    if not person.rows(rows := units_listed(config, path)).any():
        return None
    cutter = Cutter(person, [rows.attrs["column"]], keeps_header=True)
    return next((_packed(path, each) for each in cutter.versions(_opened(path))), None)


@dataclass(frozen=True, eq=False)
class RawFile:
    path: Path
    source: Source
    moves: pd.DataFrame
    is_known: bool
    """Whether plyfit reads it. A researcher's other files are never changed."""
    is_split: bool = False
    """Whether it is a part of one person's split folder. `moves` are then all of the folds'."""


def raw_files(config: StudyConfig) -> Iterator[RawFile]:
    for source in config.data.sources:
        files, splits = files_of(source.path), {}
        for folder in {path.parent for path in files}:
            if folds := [path for path in paths.fold_files(folder) if path in files]:
                moves = read(config, folds, source).moves
                if set(moves["participant"]) == {paths.folder_name(folds[0])}:
                    splits[folder] = moves
        for path in files:
            moves, context = _alone(config, path, source)
            folder = path.parents[path.parent.name == "legacy"]
            if folder in splits:
                is_whole = paths.stem(path).lower() == "data" or paths.is_old_fit(path)
                if is_whole or (len(moves) and moves_in(moves) <= moves_in(splits[folder])):
                    yield RawFile(path, source, splits[folder], is_known=True, is_split=True)
                    continue
            yield RawFile(path, source, moves, is_known=bool(context.formats))


def moves_in(table: pd.DataFrame) -> set[tuple[int, ...]]:
    return set(table[["black", "white", "square"]].itertuples(index=False))


def without_moves(config: StudyConfig, file: RawFile, person: Person) -> bytes | None:
    """The file without the person, if it has them and everyone else reads just as before."""
    theirs, path = person.rows(file.moves), file.path
    is_all = len(theirs) and theirs.all()
    if file.is_split or (is_all and person.is_named(paths.name_from_path(path))):
        return b"" if is_all else None
    opponents = file.moves["opponent"].fillna(COMPUTER)
    is_program = opponents.str.startswith(COMPUTER)
    # With no moves of theirs to go by, a 7 is an id only where the header says so.
    named = {*ids.SURE, *Context(id_column=config.data.id_column).id_columns}
    keys = None if theirs.any() else named | {units_listed(config, path).attrs["column"]}
    cutter = Cutter(person, keys, set(opponents[is_program]), not is_program[theirs].any())

    expected, problems = file.moves[~theirs], None
    met = expected["opponent"].map(person.is_named).to_numpy(bool)
    with suppress(ValueError):  # a file that is damaged
        for content in cutter.versions(_opened(path)):
            if not content:
                if expected.empty:
                    return content
                continue
            if problems is None:
                problems = len(_alone(config, path, file.source).context.problems)
            moves, context = _alone(config, path, file.source, content)
            is_sound = expected.empty or len(context.problems) <= problems
            if is_sound and len(moves) == len(met) and _gist(moves, met) == _gist(expected, met):
                return _packed(path, content)
    return None


def _alone(
    config: StudyConfig, path: Path, source: Source, content: bytes | None = None
) -> Reading:
    """A file or a new version of it, away from siblings that would make `1.csv` a fold."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, paths.folder_name(path), path.name)
        copy.parent.mkdir(exist_ok=True)
        copy.symlink_to(path.resolve()) if content is None else copy.write_bytes(content)
        return read(config, copy, source)


def _gist(moves: pd.DataFrame, met: object) -> str:
    """All that must not change. Games against the person lose their opponent and their result."""
    table = moves.assign(game=moves.groupby(UNIT)["game"].rank("dense"))
    table.loc[met, ["opponent", "outcome"]] = None
    return table.dropna(axis="columns", how="all").to_csv(index=False)


def _opened(path: Path) -> InputFile:
    return InputFile(path, note=lambda *_: None)


def _packed(path: Path, content: bytes) -> bytes:
    with path.open("rb") as file:
        return gzip.compress(content) if file.read(2) == b"\x1f\x8b" else content
