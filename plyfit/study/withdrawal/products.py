"""Which of a study's files plyfit made from a person, told from those of the researcher."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from plyfit.data import UNIT, safe_name
from plyfit.data.schema import units_of
from plyfit.errors import PlyfitError
from plyfit.results.dictionary import TABLES
from plyfit.results.migrations import FORMER_FILES
from plyfit.results.tables import EVERYONE, read_table
from plyfit.study import inputs
from plyfit.study.batches import STAGES
from plyfit.study.inventory import RESULTS, has_key
from plyfit.study.layout import SNAKEFILE
from plyfit.study.run import DAMAGED, FAILED, OUTDATED
from plyfit.study.snakemake_compat import SCRATCH
from plyfit.study.withdrawal.person import Person
from plyfit.study.withdrawal.search import study_files

_OF_NO_ONE = ("puzzles", "likelihood")
"""How the names start of results and logs that come from simulations alone."""
_UNDECLARED = re.compile(
    r".*/\.partial-[0-9a-f]{12}[^/]*"
    r"|logs/plyfit\.\w+\.o[^/]+"  # a scheduler's
    r"|results/artefacts/[^/]+/[\w-]+\.npz"  # a batch's, but drawn from everyone
    r"|" + "|".join(FORMER_FILES)
)


def made_from(person: Person, models: Iterable[str]) -> Iterator[Path]:
    """Their own fits and the like, and every result that comes from everyone."""
    files = [*study_files(RESULTS), *study_files(DAMAGED.parent)]
    declared = _declared([*models, *(path.name for path in RESULTS.glob("fits/*/"))])
    owners = _owners(person, files)
    readable = re.compile(rf"(^|_){_readable(person.id)}([-_]|$)", re.I)
    for path in files:
        name = _first_name(path)
        unit = next((part.partition(".")[0] for part in name.parts if has_key(part)), None)
        if name.parts[1].startswith(_OF_NO_ONE):
            continue
        is_made: object
        if any(declared.fullmatch(folder.as_posix()) for folder in name.parents):
            is_made = _belongs_to_folder(path)
        elif unit:
            is_made = owners.get(unit, not person.shares_id and readable.search(unit))
        else:
            is_made = declared.fullmatch(name.as_posix())
        if is_made or _UNDECLARED.fullmatch(name.as_posix()):
            yield path
    for pattern in SCRATCH:
        yield from (path for path in Path().glob(f"{pattern}/**/*") if path.is_file())
    yield from filter(Path.exists, [inputs.CACHE])
    yield from (
        path for path in study_files(inputs.CACHE.parent) if _UNDECLARED.fullmatch(str(path))
    )


def _declared(models: list[str]) -> re.Pattern[str]:
    """The outputs and logs that the rules name. The inventory forgets those that are outdated."""
    checks = "recovery|reliability|model_recovery"
    wildcards = {"stage": "|".join(STAGES), "batch": r"\d+-[0-9a-f]{12}", "target": checks}
    wildcards |= {"figure": "figure_[1-3]|extended_[1-5]", "suffix": r"\.(?:pdf|png|svg)"}
    wildcards["name"] = "|".join(TABLES)
    wildcards["model"] = "|".join(map(re.escape, models))

    def pattern(name: str) -> str:
        parts = re.split(r"\{(\w+)\}", name)
        parts[::2] = map(re.escape, parts[::2])
        parts[1::2] = (f"(?:{wildcards.get(each, '(?!)')})" for each in parts[1::2])
        return "".join(parts)

    rules = "".join(path.read_text("utf-8") for path in SNAKEFILE.parent.glob("rules/*.smk"))
    names = re.findall(r'"((?:results|logs)/[^"]+)"', rules)
    return re.compile("|".join(map(pattern, [*names, FAILED.as_posix()])))


def _belongs_to_folder(path: Path) -> bool:
    """Whether a rule that makes a whole folder of figures, pages or events put this file there."""
    if path.stem.endswith("_events"):
        return path.name.startswith("sub-")
    if path.suffix == ".html":
        return b" against norms</title>" in path.read_bytes()
    # A figure that is no longer drawn outlasts the captions that listed it.
    formats = [path.with_suffix(ending) for ending in (".png", ".pdf", ".svg")]
    if path.is_relative_to(OUTDATED) and all(map(Path.exists, formats)):
        return True
    captions = path.parent.with_suffix(".json")
    shown = f'"{path.parent.name}/{path.stem}.png"'.encode()
    return path.name == ".snakemake_timestamp" or (
        captions.is_file() and shown in captions.read_bytes()
    )


def _first_name(path: Path) -> Path:
    """Where a file was, before a run set it aside."""
    aside = [folder for folder in (OUTDATED, DAMAGED) if path.is_relative_to(folder)]
    return RESULTS / path.relative_to(aside[0]) if aside else path


def _owners(person: Person, files: list[Path]) -> dict[str, bool]:
    """For each unit's file name, whether it is the person's. A name alone can be read two ways."""
    owners: dict[str, bool] = {}
    for path in files:
        if (
            has_key(path)
            and path.suffix == ".parquet"
            and path.name.partition(".")[0] not in owners
        ):
            with suppress(PlyfitError, KeyError):  # a damaged file, or no unit's
                for unit in units_of(read_table(path)):
                    labels = dict(zip(UNIT, unit, strict=True)) if person.shares_id else {}
                    is_own = person.is_named(unit[1]) and person.is_within(labels)
                    owners[safe_name(*unit)] = is_own or unit[1] == EVERYONE
    return owners


def _readable(id: str) -> str:
    return re.escape(safe_name(id, "").rpartition("_")[0] or id)
