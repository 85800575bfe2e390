"""The cluster profiles. For SLURM, run these through tests/study/with-slurm."""

import os
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.slow

ON_SLURM = ["results/fits.parquet", "--profile", "profiles/slurm", "--jobs", "5"]
# The test's SLURM keeps no accounts, and nobody else minds how often it is asked.
ON_SLURM += ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"]
ON_SLURM += ["--seconds-between-status-checks", "2", "--latency-wait", "5"]
GENERIC = ["--profile", "profiles/generic", "--seconds-between-status-checks", "1"]


def slurm_jobs(states, kind):
    """The id, time limit, memory, CPUs and comment of such jobs in these states, oldest first."""
    command = ["squeue", "--noheader", "--states", states, "--sort=i", "--format=%i %l %m %C %k"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return [line.split() for line in lines if kind in line]


@pytest.mark.skipif("PLYFIT_TEST_SLURM" not in os.environ, reason="needs tests/study/with-slurm")
def test_slurm_finishes_around_a_failed_and_a_cancelled_batch(lab):
    lab.save(lab.moves_of([f"p{number}" for number in range(10)]))
    files = lab.plan().fit_files("no_tree")
    obstacle = lab.obstruct_fit("p0")

    with Path("run.log").open("w+") as log:
        process = lab.start(*ON_SLURM, "--retries", "2", stdout=log)
        while len(batches := slurm_jobs("all", "rule_fit_")) < 2:
            assert process.poll() is None, Path("run.log").read_text()
            time.sleep(0.5)
        subprocess.run(["scancel", batches[-1][0]], check=True)
        assert process.wait() != 0
    assert {tuple(job[1:4:2]) for job in batches} == {("3:00", "1")}
    assert len(slurm_jobs("CANCELLED", "rule_fit_")) == 1
    assert [path.exists() for path in files] == [False, *[True] * 9]
    assert Path("results/FAILED.txt").read_text().count("Failed: rule fit") == 1
    *_, before, last = slurm_jobs("FAILED", "rule_fit_")
    assert (before[1], last[1]) == ("6:00", "12:00")
    assert before[2] != last[2]

    obstacle.unlink()
    lab.run(*ON_SLURM)
    assert not Path("results/FAILED.txt").exists()
    pd.testing.assert_frame_equal(lab.fits(), lab.fit_directly())


@pytest.fixture
def submitted(lab, tmp_path, monkeypatch):
    """A stand-in for qsub, and what it has been asked for."""
    qsub = tmp_path / "qsub"
    qsub.write_text(
        '#!/bin/bash\necho "$@" >> submitted\nbash "${@: -1}" &> /dev/null &\necho $!\n'
    )
    qsub.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    lines = Path("submitted")
    return lambda name: [line for line in lines.read_text().split("\n") if f".{name} " in line]


def test_the_generic_profile_submits_short_fits_as_one_batch_on_one_core(lab, submitted):
    lab.run("results/fits.parquet", *GENERIC)
    (batch,) = submitted("fit")
    assert "ncpus=1:mem=100" in batch
    assert "walltime=00:3:00" in batch
    pd.testing.assert_frame_equal(lab.fits(), lab.fit_directly())


def test_one_failure_in_a_batch_costs_no_one_else_a_fit_or_a_posterior(lab, submitted):
    lab.configure(fit={"effort": 0.1, "folds": 2}, posterior={"effort": 0.1})
    lab.obstruct_fit("ann")
    result = lab.attempt(
        "results/fits.parquet",
        "results/statistics/own_intervals.parquet",
        *GENERIC,
        "--retries",
        "0",
    )
    assert result.status != 0
    assert [len(submitted(name)) for name in ("fit", "posterior")] == [1, 1]
    assert result.made == {"fits": 1, "posteriors": 2}
    assert result.said.count("A job of rule") == 1
    assert {path.name[:3] for path in Path("results/fits").rglob("*.parquet")} == {"bob"}
    (failure,) = Path("results/FAILED.txt").read_text().split("Failed: ")[1:]
    assert "participant 'ann'" in failure
    assert "Not a directory" in failure
