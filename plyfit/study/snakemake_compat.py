"""All that plyfit uses of Snakemake's internals, which any release of Snakemake may change.

One function is replaced, in `around_run`. The rest is only read, but for the terminal's handler of
the log and the records on disk. tests/study/test_snakemake_compat.py has a test for each use.
"""

import logging
from base64 import urlsafe_b64decode
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

RECORDS = Path(".snakemake/metadata")
"""Snakemake's record of how each file was made. Without it, changed settings would go unnoticed."""
SCRATCH = [f".snakemake/{name}" for name in ("log", "slurm_logs", "iocache", "shadow", "tmp.*")]
"""The folders of Snakemake's that name files and jobs, and that no later run needs."""


@dataclass(frozen=True)
class PlannedJob:
    """One of Snakemake's jobs, in plain values."""

    id: int
    rule: str
    wildcards: dict[str, str]
    inputs: list[str]
    outputs: list[str]
    logs: list[str]


class Snakemake:
    """A view of the `workflow` that a Snakefile is given."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self.config_files = workflow.overwrite_configfiles
        """Those of --configfile."""
        self.config_overrides = workflow.config_settings.config
        """The keys of --config."""
        self.uses_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        self.is_main_process = workflow.is_main_process
        """False on a cluster's node, where each job reads the Snakefile again."""
        self.is_module = not workflow.modifier.is_main_snakefile()
        self.output_settings = workflow.output_settings
        """What a logger plugin is given."""
        self.is_dry_run = self.only_touches = False
        """Known once a run has begun."""

    def around_run(self, context: Callable[[], AbstractContextManager[None]]) -> None:
        """Plan and run the jobs inside `context`. Commands such as --lint don't enter it.

        The lock and the search for damage must precede planning. `onstart` comes after it, and
        not at all if Snakemake sees nothing to do.
        """
        execute = self._workflow.execute

        def execute_inside(executor_plugin: Any, **keywords: Any) -> Any:
            self.is_dry_run = executor_plugin.common_settings.dryrun_exec
            self.only_touches = executor_plugin.common_settings.touch_exec
            with context():
                return execute(executor_plugin, **keywords)

        self._workflow.execute = execute_inside

    def plug_in(self, plugin: logging.Handler) -> None:
        """Give a logger plugin the terminal, as --logger would.

        That flag finds no plugin of an editable install, and each study's profile would need it.
        """
        for handler in logger.handlers[:]:
            if handler.name == "DefaultStreamHandler":
                logger.removeHandler(handler)
        logger.addHandler(plugin)

    def is_output(self, path: Path) -> bool:
        """Whether some rule makes this file or folder."""
        return any(rule.is_producer(path.as_posix()) for rule in self._workflow.rules)

    def jobs(self) -> list[PlannedJob]:
        """All that the targets depend on, up to date or not. No event of the log names these."""
        return _plain(self._workflow.dag.jobs)

    def due_jobs(self) -> list[PlannedJob]:
        """Those of this run, finished or not."""
        return _plain(self._workflow.dag.needrun_jobs(exclude_finished=False))

    def failed_jobs(self) -> list[PlannedJob]:
        failed = self._workflow.scheduler.failed
        return _plain(job for each in failed for job in (each if each.is_group() else [each]))


def forget_missing_files() -> None:
    """Delete the records of files that have gone. A record's name is the file's, in base64."""
    for folder in RECORDS, RECORDS.with_name("incomplete"):
        for record in sorted(folder.rglob("*"), reverse=True):
            with suppress(OSError, ValueError):  # a folder in use, or no record
                name = "".join(record.relative_to(folder).parts).replace("@", "")
                if record.is_dir():
                    record.rmdir()
                elif "." not in name and not Path(urlsafe_b64decode(name).decode()).exists():
                    record.unlink()


def _plain(jobs: Iterable[Any]) -> list[PlannedJob]:
    return [
        PlannedJob(
            job.jobid,
            job.rule.name,
            dict(job.wildcards_dict),
            *(list(map(str, files)) for files in (job.input, job.output, job.log)),
        )
        for job in jobs
    ]
