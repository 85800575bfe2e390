"""A run as a person watches it: one bar, in place of Snakemake's account of every job."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from rich.columns import Columns
from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TimeRemainingColumn
from rich.progress_bar import ProgressBar as Bar
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from plyfit.results.tables import EVERYONE
from plyfit.study.snakemake_compat import PlannedJob
from plyfit.study.units import PlannedUnit

LINES_WHEN_PIPED = 5
LEARN = "learn"
"""The rule that reports how far it has got."""
NOTHING_TO_DO = "Nothing to be done"
ECHOES = ("CalledProcessError", "Exiting because a job", "At least one job did not")
"""Ways in which Snakemake says again that a job failed."""


class LogHandler(LogHandlerBase):
    """A logger plugin that shows warnings, errors and the bar. The log on disk stays whole."""

    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        self.bar = ProgressBar()
        flags = self.common_settings
        self.is_wanted = not (flags.verbose or flags.printshellcmds or flags.quiet or flags.dryrun)

    def emit(self, record: logging.LogRecord) -> None:
        about, text = vars(record), record.getMessage()
        if about.get("event") == LogEvent.JOB_FINISHED:
            self.bar.count(about["job_id"])
        elif about.get("event") == LogEvent.JOB_ERROR:
            self._say(f"A job of rule {about['rule_name']} failed. {about['rule_msg'] or ''}")
        elif text.startswith(NOTHING_TO_DO) or (
            record.levelno > logging.INFO and not any(echo in text for echo in ECHOES)
        ):
            self._say(text)

    def _say(self, message: str) -> None:
        """Print above the bar. The text is never taken for markup."""
        self.bar.console.out(message.strip(), highlight=False)


class ProgressBar(Progress):
    """Counts the people whose fits are done. The time left is judged by the jobs so far."""

    def __init__(self) -> None:
        columns = "{task.description}", BarColumn(), "{task.percentage:.0f}%", TimeRemainingColumn()
        console = Console(stderr=True)
        self._learning: dict[int, PlannedJob] = {}
        super().__init__(
            *columns, "left", console=console, transient=True, speed_estimate_period=math.inf
        )

    def plan(
        self,
        due: list[PlannedJob],
        everyone: Iterable[PlannedUnit],
        units_of: Callable[[Mapping[str, str]], list[PlannedUnit]],
    ) -> None:
        """Begin. `units_of` takes a job's wildcards."""
        self._people = _people(everyone)
        self._waiting = {job.id: _people(units_of(job.wildcards)) for job in due}
        self._learning = {job.id: job for job in due if job.rule == LEARN}
        task = self.add_task(self._describe(), total=len(due))
        self.advance(task, 0)  # the clock starts here, not when a job ends
        if self.console.is_terminal:
            self.start()

    def get_renderables(self) -> Iterator[RenderableType]:
        yield from super().get_renderables()
        for job in list(self._learning.values()):
            with suppress(OSError, ValueError):
                share = float(_share_file(Path(job.outputs[0])).read_text("utf-8"))
                title = f"learning the likelihood of {job.wildcards['model']}"
                yield Columns([title, Bar(1, share, width=40), f"{share:.0%}"])

    def count(self, job_id: int) -> None:
        if not self.tasks or self._waiting.pop(job_id, None) is None:
            return  # with --no-hooks, or behind a checkpoint of the study's own
        before = self.tasks[0].percentage
        self._learning.pop(job_id, None)
        self.update(self.task_ids[0], advance=1, description=self._describe())
        step = 100 / LINES_WHEN_PIPED
        if not self.console.is_terminal and self.tasks[0].percentage // step > before // step:
            self.console.print(self.get_renderable())

    def _describe(self) -> str:
        if self._learning:
            return "learning likelihoods"
        waiting = set().union(*self._waiting.values())
        stage = "fitting" if waiting else "working out the results"
        done = f"{len(self._people - waiting)} of {len(self._people)} people done, "
        return stage if any(who == EVERYONE for _, who in self._people) else done + stage


def _people(units: Iterable[PlannedUnit]) -> set[tuple[str, str]]:
    return {(unit.experiment, unit.participant) for unit in units}


@contextmanager
def reported_beside(output: Path) -> Iterator[Callable[[float, float], None]]:
    """A job's progress reaches the bar through a file, since the job may be on another machine."""
    path, written = _share_file(output), ""

    def report(done: float, total: float) -> None:
        nonlocal written
        if (share := f"{done / total:.2f}") != written:
            path.write_text(written := share, "utf-8")

    yield report
    path.unlink(missing_ok=True)


def _share_file(output: Path) -> Path:
    return output.with_suffix(".progress")
