"""What happens around a run, so that no old or damaged result is left looking current."""

import errno
import fcntl
import logging
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from snakemake.logging import logger

from plyfit.data.context import some_of
from plyfit.errors import PlyfitError
from plyfit.study.inventory import RESULTS, Inventory, has_key, restore_records
from plyfit.study.launcher import ForkedJob, Launchers
from plyfit.study.progress import ProgressBar
from plyfit.study.scripts import job_in
from plyfit.study.snakemake_compat import RECORDS, PlannedJob, Snakemake, shell_commands_to
from plyfit.study.units import Unit

OUTDATED = RESULTS / "outdated"
REPORT = RESULTS / "report.html"
FINDINGS = RESULTS / "findings.txt"
FAILED = RESULTS / "FAILED.txt"
DAMAGED = Path("logs/damaged")
LOCK = Path(".snakemake/plyfit/run.lock")
READ_BY_UNITS = {"moves": "moves.parquet", "positions": "statistics/reference.parquet"}
"""The folders that the jobs of units read, each with the table that is made along with it."""
FULL_DISK = "The disk is full. Make room, and the same command goes on from here."


@contextmanager
def plain_errors() -> Iterator[None]:
    """Stop with one message, and no traceback, at a mistake that is the user's to fix."""
    try:
        yield
    except (PlyfitError, OSError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        sys.exit(f"error: {FULL_DISK if is_full else error}")


@contextmanager
def forked_jobs() -> Iterator[None]:
    """Spare this machine's jobs their imports. Only Linux's libraries are safe to fork."""

    def start(command: str, environment: Mapping[str, str]) -> ForkedJob | None:
        job = job_in(command) if sys.platform == "linux" else None
        return launchers.start(*job, environment) if job else None

    with closing(Launchers()) as launchers, shell_commands_to(start):
        yield


class Run:
    """One run in the current folder."""

    def __init__(
        self, snakemake: Snakemake, units: Mapping[str, Unit], stale: Iterable[Path]
    ) -> None:
        self._snakemake, self._units, self._stale = snakemake, units, stale
        self._bar = ProgressBar(units)
        restore_records()
        logging.raiseExceptions = False  # on a full disk, each line of the log would be a traceback
        snakemake.around_run(self._supervise)

    @contextmanager
    def _supervise(self) -> Iterator[None]:
        with plain_errors(), ExitStack() as stack:
            self._snakemake.divert_log(self._bar.say, self._count)
            stack.callback(self._bar.live.stop)
            if not self._snakemake.is_dry_run:
                stack.enter_context(run_lock())
            self._inventory = Inventory()
            if not self._snakemake.only_touches:
                self._clear_damage()
            if not self._snakemake.is_dry_run:
                stack.callback(self._inventory.save)
                stack.callback(self._inventory.take_checksums)
                stack.enter_context(forked_jobs())
            yield
        if self._snakemake.is_diverted and not self._snakemake.only_touches and REPORT.exists():
            self._show_results()

    def _show_results(self) -> None:
        for job in self._snakemake.due_jobs():
            if job.rule == "report":
                print("", FINDINGS.read_text("utf-8"), sep="\n")
        if any(job.rule == "report" for job in self._snakemake.jobs()):
            print(f"The report is {REPORT}")

    def _clear_damage(self) -> None:
        """Take away what is damaged and all that was made from it, so that Snakemake misses it."""
        others = set(RESULTS.rglob("*")) - self._inventory.checksums().keys()
        unlisted = [path for path in others if self._snakemake.is_output(path)]
        if damaged := self._inventory.damaged(unlisted):
            names = some_of([path.as_posix() for path in damaged], most=10)
            logger.warning(f"Missing, damaged or edited, and made again when needed: {names}.")
        # With no inventory, nothing says which settings or which plyfit made a summary.
        unknown = [] if self._inventory else [path for path in unlisted if not has_key(path)]
        if unknown:
            logger.warning("The tables and figures have no records, so they are made again.")
        if self._snakemake.is_dry_run:
            return
        _move(damaged, DAMAGED)
        _move([*self._inventory.withdraw([*damaged, *self._stale]), *unknown], OUTDATED)
        if unknown:
            for unused in RECORDS, *RESULTS.glob("statistics/*/.cache"):
                shutil.rmtree(unused, ignore_errors=True)
            (RESULTS / ".sources.json").unlink(missing_ok=True)
        # If a folder that fits or posteriors read is missing, Snakemake takes all for out of date.
        for folder, table in READ_BY_UNITS.items():
            if RESULTS.exists() and not (RESULTS / table).exists():
                (RESULTS / folder).mkdir(exist_ok=True)

    def start(self) -> None:
        """Set aside every summary that this run will make out of date."""
        FAILED.unlink(missing_ok=True)
        self._snakemake.mend_scheduler()
        due = self._snakemake.due_jobs()
        if not self._snakemake.only_touches:
            remade = [Path(name) for job in due for name in job.outputs if not has_key(name)]
            _move(self._inventory.withdraw(remade), OUTDATED)
        self._plan(due)

    def _plan(self, due: list[PlannedJob]) -> None:
        self._planned = {job.id for job in due}
        self._inventory.add(self._snakemake.jobs())
        self._inventory.add(due, replace=True)
        self._inventory.save()
        if self._snakemake.is_diverted:
            self._bar.plan(due)

    def _replan(self) -> None:
        """Take in the jobs that could be named only once a likelihood was learnt."""
        due = self._snakemake.due_jobs()
        if {job.id for job in due} != self._planned:
            self._plan(due)

    def _count(self, job_id: int) -> None:
        if job_id not in self._planned:
            self._replan()
        self._bar.count(job_id)

    def succeed(self) -> None:
        """Delete what has been replaced, and what only an interrupted job had a use for."""
        self._replan()
        for path in sorted(OUTDATED.rglob("*"), reverse=True):
            if path.is_file() and (RESULTS / path.relative_to(OUTDATED)).exists():
                path.unlink()
        for name in READ_BY_UNITS:
            shutil.rmtree(OUTDATED / name, ignore_errors=True)
        for folder in sorted([OUTDATED, *OUTDATED.rglob("*")], reverse=True):
            with suppress(OSError):
                folder.rmdir()
        for path in list(RESULTS.rglob("*")):
            if path.suffix == ".folds" and path.with_suffix(".parquet").exists():
                shutil.rmtree(path)
            elif path.name.startswith(".partial-"):
                path.unlink(missing_ok=True)

    def fail(self, logs: list[str]) -> None:
        """Say whose jobs failed and why, in results/FAILED.txt too."""
        self._replan()
        lines = [
            "The run did not finish.",
            *sorted(_describe_failure(job, self._units) for job in self._snakemake.failed_jobs()),
            "Finished fits and folds are kept: the same command goes on from here.",
            *(f"The full log is {path}" for path in logs),
        ]
        if any(path.is_file() for path in OUTDATED.rglob("*")):
            lines.append(f"Results that are out of date were moved to {OUTDATED}/.")
        logger.error(message := "\n".join(lines))
        FAILED.write_text(f"{message}\n", encoding="utf-8")


@contextmanager
def run_lock() -> Iterator[None]:
    """Snakemake's own lock outlives a killed run and blocks the next. This one doesn't."""
    LOCK.parent.mkdir(parents=True, exist_ok=True)
    with LOCK.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):  # SMB gives the latter
            cause = f"another run of this study is under way, and holds {LOCK}"
            raise PlyfitError(f"{cause}: wait, or stop it") from None
        except OSError as error:
            if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
                raise
            logger.warning("This file system has no locks: start only one run at a time.")
        yield


def _move(paths: Iterable[Path], folder: Path) -> None:
    for path in sorted(paths):
        if path.exists() and path.is_relative_to(RESULTS):
            target = folder / path.relative_to(RESULTS)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(target, ignore_errors=True)
            shutil.move(path, target)


def _describe_failure(job: PlannedJob, units: Mapping[str, Unit]) -> str:
    wildcards = job.wildcards
    what = [f"{key} {value}" for key, value in wildcards.items() if key not in ("unit", "key")]
    if "unit" in wildcards:
        what.append(str(units[wildcards["unit"]]))
    title = ", ".join([f"Failed: rule {job.rule}", *what])
    for log in map(Path, job.logs):
        said = log.read_text(encoding="utf-8", errors="replace") if log.is_file() else ""
        if causes := re.findall(r"(?m)^(?:error|[\w.]*(?:Error|Exception))\b.*", said):
            return f"{title}\n    {causes[-1]}\n    (from {log})"
        if said.strip():
            title += f" (see {log})"
    return f"{title}\n    It gave no cause: it may have been killed, or run out of time or space."
