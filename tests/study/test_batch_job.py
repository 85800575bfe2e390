"""A batch makes what is missing, goes on after a failure, and lists its files."""

from pathlib import Path

import pandas as pd
import pytest

from plyfit.errors import PlyfitError
from plyfit.games import FOUR_IN_A_ROW
from plyfit.study import run
from plyfit.study.batch_job import Batch, Task, files_made, store
from plyfit.study.job import Job
from plyfit.study.snakemake_compat import PlannedJob
from plyfit.study.units import PlannedUnit

KEY, LIST = "0123456789ab", Path("results/batches/1.txt")
JOB = Job({"moves": [Path("moves.parquet")]}, {"list": [LIST]}, {}, 1, 1, FOUR_IN_A_ROW, None)


@pytest.fixture
def made(tmp_path, monkeypatch):
    """Run a batch of these tasks, and say whose moves were worked on."""
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"unit_version": [*"abc"], "who": ["ann", "bob", "cat"]}).to_parquet(
        "moves.parquet"
    )

    def run_batch(*tasks, fails=None):
        def make(moves, *paths):
            (who,) = moves["who"]
            done.append(who)
            assert who != fails
            for path in paths:
                store(JOB, moves, path)

        done = []
        Batch("../fits", (".parquet", ".traces.parquet"), list(tasks)).run(JOB, make)
        return done

    return run_batch


def test_only_what_is_missing_damaged_or_without_a_key_is_made(made):
    tasks = Task("ann", "a", KEY), Task("bob", "b", KEY), Task("cat", "c", None)
    assert made(tasks[0]) == ["ann"]
    assert made(*tasks) == ["bob", "cat"]
    files = files_made([LIST])
    assert sorted(files) == sorted(Path("results/fits").iterdir())
    files[1].write_bytes(files[1].read_bytes()[:99])
    assert made(*tasks) == ["ann", "cat"]


def test_a_failure_stops_no_one_else_and_other_moves_than_were_planned_are_refused(made, caplog):
    tasks = Task("ann", "a", KEY), Task("bob", "corrected", KEY), Task("cat", "c", KEY)
    with pytest.raises(PlyfitError, match="2 of the batch's 3 units failed"):
        made(*tasks, fails="ann")
    assert {path.name[:3] for path in Path("results").rglob("*.*")} == {"cat"}
    assert "Failed on bob: the data, config or code changed" in caplog.text


@pytest.mark.parametrize(
    ("log", "whom", "cause"),
    [
        ("Failed on ann: no room\nWorking on bob\nerror: 1 of 2", ", participant 'ann'", "no room"),
        ("Working on ann\nWorking on bob\n", ", participant 'bob'", run.NO_CAUSE),
        ("Traceback\nKeyError: 'x'\n", "", "KeyError: 'x'"),
    ],
)
def test_a_failure_is_told_with_its_person_and_cause(tmp_path, log, whom, cause):
    (path := tmp_path / "1.log").write_text(log)
    job = PlannedJob(1, "fit", {"stage": "fit", "model": "main", "batch": "1"}, [], [], [str(path)])
    (told,) = run._failures(
        job, {name: PlannedUnit("", name, "", 9, "") for name in ("ann", "bob")}
    )
    assert told.splitlines()[:2] == [f"Failed: rule fit, model main{whom}", f"    {cause}"]
