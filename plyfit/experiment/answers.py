"""What people answered, as a table of all runs."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from plyfit.data.context import Context
from plyfit.data.grid import Grid
from plyfit.data.moves import as_one_error
from plyfit.data.task import files
from plyfit.data.task.events import RUN_COLUMNS
from plyfit.data.task.people import answer_text
from plyfit.data.task.runs import take_runs
from plyfit.errors import PlyfitError
from plyfit.io.files import InputFile, UnrecognisedFile


def list_answers(paths: Iterable[Path]) -> pd.DataFrame:
    """A row for each run in these files, earliest first. No exclusion applies."""
    context = Context()
    for path in paths:
        with suppress(UnrecognisedFile):
            files.read(Grid(InputFile(path, context.note)), context)
    tallies = [run.tally for run in take_runs(context)]
    if context.problems:
        raise as_one_error(context.problems)
    if not tallies:
        raise PlyfitError("the study's data holds no run of plyfit's task")
    # With a space in it, no name can be a question's.
    about = pd.DataFrame(
        {
            "participant": start.participant,
            "pilot run": "yes" if start.is_pilot else "no",
            "started (UTC)": f"{datetime.fromtimestamp(start.loaded / 1000, UTC):%Y-%m-%d %H:%M}",
        }
        for start in (tally.start for tally in tallies)
    )
    answers = pd.DataFrame([tally.columns() for tally in tallies], dtype=object)
    answers = answers[sorted(answers, key=RUN_COLUMNS.__contains__)]
    return about.join(answers.map(answer_text, na_action="ignore"))
