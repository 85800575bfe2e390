"""What happens around a run, so that no old or damaged result is left looking current."""

import errno
import fcntl
import logging
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from snakemake.logging import logger

from plyfit.data.context import some_of
from plyfit.errors import PlyfitError
from plyfit.study.batches import LISTS, Batches
from plyfit.study.inventory import RESULTS, Inventory, has_key, restore_records
from plyfit.study.progress import LogHandler
from plyfit.study.snakemake_compat import RECORDS, PlannedJob, Snakemake
from plyfit.study.units import PlannedUnit

OUTDATED = RESULTS / "outdated"
REPORT = RESULTS / "report.html"
FINDINGS = RESULTS / "findings.txt"
FAILED = RESULTS / "FAILED.txt"
DAMAGED = Path("logs/damaged")
LOCK = Path(".snakemake/plyfit/run.lock")
NO_CAUSE = "It gave no cause: it may have been killed, or run out of time or space."
FULL_DISK = "The disk is full. Make room, and the same command goes on from here."


@contextmanager
def plain_errors() -> Iterator[None]:
    """Stop with one message, and no traceback, at a mistake that is the user's to fix."""
    try:
        yield
    except (PlyfitError, OSError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        sys.exit(f"error: {FULL_DISK if is_full else error}")


class WorkflowRun:
    """One run in the current folder."""

    def __init__(
        self, snakemake: Snakemake, units: Mapping[str, PlannedUnit], batches: Batches
    ) -> None:
        self._snakemake, self._units, self._batches = snakemake, units, batches
        self._log = LogHandler(snakemake.output_settings, None)
        restore_records()
        logging.raiseExceptions = False  # on a full disk, each line of the log would be a traceback
        snakemake.around_run(self._supervise)

    @contextmanager
    def _supervise(self) -> Iterator[None]:
        with plain_errors(), ExitStack() as stack:
            if self._log.is_wanted:
                self._snakemake.plug_in(self._log)
                stack.callback(self._log.bar.live.stop)
            if not self._snakemake.is_dry_run:
                stack.enter_context(run_lock())
            self._inventory = Inventory()
            if not self._snakemake.only_touches:
                self._clear_damage()
            if not self._snakemake.is_dry_run:
                stack.callback(self._inventory.save)
                stack.callback(self._inventory.take_checksums)
            yield
        if self._log.is_wanted and not self._snakemake.only_touches and REPORT.exists():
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
        _move([*self._inventory.withdraw(damaged), *unknown], OUTDATED)
        if unknown:
            shutil.rmtree(RECORDS, ignore_errors=True)

    def start(self) -> None:
        """Set aside every summary that this run will make out of date."""
        FAILED.unlink(missing_ok=True)
        due = self._snakemake.due_jobs()
        if not self._snakemake.only_touches:
            remade = [Path(name) for job in due for name in job.outputs if not has_key(name)]
            _move(self._inventory.withdraw(remade), OUTDATED)
        self._take_stock()
        if self._log.is_wanted:
            self._log.bar.plan(due, self._units.values(), self._batches.units)

    def _take_stock(self) -> None:
        """At the end too, since a checkpoint of the study's own may have added jobs."""
        self._inventory.add(self._snakemake.jobs())
        self._inventory.add(self._snakemake.due_jobs(), replace=True)
        self._inventory.save()

    def succeed(self) -> None:
        """Delete what has been replaced, and what only an interrupted job had a use for."""
        self._take_stock()
        for path in sorted(OUTDATED.rglob("*"), reverse=True):
            if path.is_file() and (RESULTS / path.relative_to(OUTDATED)).exists():
                path.unlink()
        shutil.rmtree(OUTDATED / Path(LISTS).relative_to(RESULTS), ignore_errors=True)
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
        self._take_stock()
        failed = self._snakemake.failed_jobs()
        lines = [
            "The run did not finish.",
            *sorted(each for job in failed for each in _failures(job, self._units)),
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


def _failures(job: PlannedJob, units: Mapping[str, PlannedUnit]) -> Iterator[str]:
    """What the job's log says went wrong, and in a batch for whom."""
    what = (f"{key} {value}" for key, value in job.wildcards.items() if key not in ("batch", "key"))
    title = ", ".join([f"Failed: rule {job.rule}", *what]).replace(f", stage {job.rule}", "")
    logs = [log for log in map(Path, job.logs) if log.is_file() and log.stat().st_size]
    said = "".join(log.read_text(encoding="utf-8", errors="replace") for log in logs)
    source = f"\n    (see {', '.join(map(str, logs))})" * bool(logs)
    causes = dict(re.findall(r"(?m)^Failed on (\S+): (.*)", said))
    if not causes:
        last = ["", *re.findall(r"(?m)^Working on (\S+)", said)][-1]
        errors = re.findall(r"(?m)^(?:error|[\w.]*(?:Error|Exception))\b.*", said)
        causes[last] = errors[-1] if errors else NO_CAUSE
    for name, cause in causes.items():
        who = f", {units[name]}" if name in units else ""
        yield f"{title}{who}\n    {cause}{source}"
