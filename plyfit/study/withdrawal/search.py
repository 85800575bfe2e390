"""Looking for a person in any file, whatever it is packed in or encoded as."""

import base64
import bz2
import gzip
import html
import json
import lzma
import os
import re
import sqlite3
import subprocess
import tarfile
import tempfile
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from plyfit.data import PINNED, UNIT
from plyfit.io.files import MAX_FILE_BYTES
from plyfit.study.config import StudyConfig
from plyfit.study.layout import COPIED, ROOT
from plyfit.study.withdrawal.person import Person
from plyfit.study.withdrawal.sources import moves_in, read, units_listed

_PROGRAMS = {"conda", "conda-archive", "singularity", "node_modules", "__pycache__", ".git"}
_PACKERS = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ": lzma}
_BASE64 = re.compile(rb"[A-Za-z0-9+/]{200,}=*")
_FEWEST_MOVES = 10


def study_files(folder: Path = Path()) -> Iterator[Path]:
    """Every file below `folder`, but for installed programs and what came with plyfit."""
    seen = set()
    for place, folders, names in os.walk(folder, followlinks=True):
        if (real := Path(place).resolve()) in seen or "pyvenv.cfg" in names:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(set(folders) - _PROGRAMS)
        files = (Path(place, name) for name in sorted(names) if name not in PINNED)
        yield from (path for path in files if path.is_file() and not _came_with_plyfit(path))


def _came_with_plyfit(path: Path) -> bool:
    original = ROOT / path
    is_copy = any(map(path.is_relative_to, COPIED)) and original.is_file()
    return is_copy and not original.samefile(path) and original.read_bytes() == path.read_bytes()


class TraceSearch:
    """An id such as `7` is in every file, so it counts only where a file means it as an id."""

    def __init__(self, config: StudyConfig, person: Person, moves: pd.DataFrame) -> None:
        self._config, self._person = config, person
        self._moves = moves_in(moves)
        names = {person.id, *person.aliases, *person.namesakes}
        shared = {name for name in names if person.shares_id and person.id in name.split(":")}
        self._names = [
            name for name in names - shared if not re.fullmatch(r".|[\d\W]{1,5}", name, re.S)
        ]
        own = "|".join(map(_spellings, self._names)) or "(?!)"
        longer = [who for who in person.others if re.search(own, who, re.I)]
        self._longer = re.compile("|".join(map(_spellings, longer)) or "(?!)", re.I)
        self._word = re.compile(rf"(?:(?<![^\W_])|(?<=\\[nrt])|(?<=%..))(?:{own})(?![^\W_])", re.I)
        # Between other bytes, nothing marks where an id ends, and a short one is there by chance.
        long = "|".join(_spellings(name) for name in self._names if len(name) > 4) or "(?!)"
        self._bytes = re.compile(long, re.I)
        self._quoted = re.compile(rf"""["']{re.escape(person.id)}["']""")

    def finds(self, path: Path, *, by_moves: bool = True) -> bool:
        """A file that cannot be searched may hold them."""
        try:
            is_huge = path.stat().st_size > MAX_FILE_BYTES
            return is_huge or self._in_text(str(path)) or self._in_file(path, by_moves)
        except Exception:  # no two of the decoders share an error
            return True

    def is_in_git(self) -> bool:
        """Whether a commit holds them, as one of the sheet would."""
        sheet = self._config.data.participants
        places = [] if self._names else [sheet] if sheet and not sheet.is_absolute() else None
        if places is None or not Path(".git").exists():
            return False
        names = self._names or [self._person.id]
        own = "|".join(re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", name) for name in names)
        command = ["git", "log", "--all", "--reflog", "-1", "-i", "--format=%h"]
        command += [f"-G(^|[^[:alnum:]])({own})($|[^[:alnum:]])", "--", *map(str, places)]
        done = subprocess.run(command, capture_output=True)
        return bool(done.stdout or done.returncode)

    def _in_file(self, path: Path, by_moves: bool) -> bool:
        content = path.read_bytes()
        if self._in_bytes(content) or self._in_table(path) or (by_moves and self._in_moves(path)):
            return True
        if path.suffix in (".yaml", ".yml") and not self._person.shares_id:
            return bool(self._quoted.search(content.decode(errors="replace")))
        with tempfile.TemporaryDirectory() as scratch:
            for name, member in _members(path, content):
                inner = Path(scratch, *re.findall(r"\w[^/]*", name)[-2:] or ["member"])
                inner.parent.mkdir(exist_ok=True)
                inner.write_bytes(member)
                if self._in_text(name) or self._in_file(inner, by_moves):
                    return True
                inner.unlink()
        return False

    def _in_text(self, text: str) -> bool:
        return bool(self._word.search(self._longer.sub(" ", text)))

    def _in_bytes(self, content: bytes) -> bool:
        if not self._names:
            return False
        if content.startswith((b"\xff\xfe", b"\xfe\xff")):
            wide = "utf-32" if content.startswith(b"\xff\xfe\0\0") else "utf-16"
            return self._in_text(content.decode(wide, "replace"))
        if b"\0" in content:
            texts = (
                content.decode(each, "replace") for each in ("utf-8", "utf-16-le", "utf-32-le")
            )
            return any(self._bytes.search(self._longer.sub(" ", text)) for text in texts)
        content = _BASE64.sub(b" ", content)
        encodings = ["ascii"] if content.isascii() else ["utf-8", "cp1252"]
        return any(self._in_text(content.decode(each, "replace")) for each in encodings)

    def _in_table(self, path: Path) -> bool:
        return self._has_id(units_listed(self._config, path))

    def _in_moves(self, path: Path) -> bool:
        """Under their id, or under another, as in a copy of the export."""
        moves = read(self._config, path).moves
        people = (moves_in(rows) for _, rows in moves.groupby(UNIT))
        is_copy = any(len(own) >= _FEWEST_MOVES and own <= self._moves for own in people)
        return is_copy or self._has_id(moves)

    def _has_id(self, rows: pd.DataFrame) -> bool:
        person = self._person
        rows = pd.concat([rows[UNIT], rows[UNIT].assign(participant=rows["opponent"]).dropna()])
        if not person.shares_id:
            rows = rows.assign(experiment="")
        return bool(person.rows(rows).any() or rows["participant"].isin(person.namesakes).any())


def _spellings(name: str) -> str:
    """A pattern for an id as text, JSON, HTML, addresses and macOS write it."""
    forms = {name, json.dumps(name)[1:-1], html.escape(name), quote(name, safe="")}
    forms |= {unicodedata.normalize(form, name) for form in ("NFC", "NFD")}
    return "|".join(map(re.escape, sorted(forms)))


def _members(path: Path, content: bytes) -> Iterator[tuple[str, bytes]]:
    """What a file holds in a form that its bytes do not show."""
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            yield from (
                (name, archive.read(name)) for name in archive.namelist() if name[-1] != "/"
            )
    elif content[257:262] == b"ustar":
        with tarfile.open(path) as tar:
            files = ((each.name, tar.extractfile(each)) for each in tar if each.isfile())
            yield from ((name, file.read()) for name, file in files if file)
    elif content.startswith(b"PAR1"):
        text = pd.read_parquet(path).select_dtypes(exclude=["number", "bool"])
        yield "text", text.astype(str).drop_duplicates().to_csv(index=False).encode()
    elif content.startswith(b"SQLite"):
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            yield "text", "\n".join(database.iterdump()).encode()
    elif packer := next((_PACKERS[sign] for sign in _PACKERS if content.startswith(sign)), None):
        yield path.stem, packer.decompress(content)
    elif b"\0" not in content:
        runs = (run for run in _BASE64.findall(content) if len(run) % 4 == 0)
        yield from (("part", base64.b64decode(run)) for run in runs)
