"""All of a run reads the task's database as it was at the start, while people go on playing.

Events are only ever added, so the number of the last one is all that a snapshot needs.
"""

import json
from contextlib import suppress
from pathlib import Path

from plyfit.data.task.files import last_events
from plyfit.io.storage import write_file
from plyfit.study.config import StudyConfig

IN_USE = Path(".snakemake/plyfit/snapshot.json")


def with_snapshot(config: StudyConfig, is_new_run: bool) -> StudyConfig:
    """A job on a cluster reads the config again, and must get the snapshot of its run."""
    snapshot = last_events(config.data.files())
    if not is_new_run:
        with suppress(FileNotFoundError):
            snapshot |= json.loads(IN_USE.read_bytes())
    data = config.data.model_copy(update={"snapshot": snapshot | config.data.snapshot})
    return config.model_copy(update={"data": data})


def announce_snapshot(config: StudyConfig) -> None:
    """Call it only under the run's lock, since a dry run may be made meanwhile."""
    write_file(json.dumps(config.data.snapshot), IN_USE)
