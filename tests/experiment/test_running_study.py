"""Looking at a study, and copying it, while people play."""

import csv
import io
import json
import sqlite3
import stat
import subprocess
import sys
import threading
import zipfile
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

from plyfit.data import load_dataset, read_moves
from plyfit.errors import PlyfitError
from plyfit.experiment.store import back_up
from plyfit.study.config import load_config
from plyfit.study.snapshot import announce_snapshot, with_snapshot


@pytest.fixture
def client(host, tmp_path, monkeypatch):
    """The server of a study in the current folder."""
    monkeypatch.chdir(tmp_path)
    Path("config").mkdir()
    Path("config/config.yaml").write_text("fit: {folds: 2}\n")
    return host(most_runs=10**6)


@contextmanager
def people_playing(client, log, pause):
    stop = threading.Event()

    def play():
        for number in count():
            client.take_part(log(f"new{number}").games(4))
            if stop.wait(pause):
                return

    (thread := threading.Thread(target=play)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def test_every_job_of_a_run_reads_the_same_events(client, log):
    client.take_part(ann := log("ann").games(3))
    announce_snapshot(started := with_snapshot(load_config(), is_new_run=True))
    client.save(ann.game())
    client.take_part(log("bob").games(3))
    dry_run = with_snapshot(load_config(), is_new_run=True)
    on_a_node = with_snapshot(load_config(), is_new_run=False)
    sizes = [len(load_dataset(each.data).moves) for each in (started, on_a_node, dry_run)]
    assert sizes == [12, 12, 28]


@pytest.mark.slow
def test_the_workflow_runs_beside_the_server(client, log, cli):
    cli("init", "study")
    Path("study/config/config.yaml").write_text("data: {sources: ../data/raw}\nfit: {folds: 2}\n")
    client.take_part(log("ann").games(3).timeout())
    command = [sys.executable, "-m", "snakemake", "-c1", "parse", "sheet"]
    with people_playing(client, log, pause=0.2):
        run = subprocess.run(command, cwd="study", capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    moves, sheet = (pd.read_parquet(f"study/results/{name}.parquet") for name in ("moves", "sheet"))
    assert set(moves["participant"]) == set(sheet["participant"])
    assert pd.read_parquet("study/results/fitted_moves.parquet")["unit_version"].nunique() == len(
        sheet
    )
    assert len(sheet) < read_moves("data/raw")["participant"].nunique()
    late = pd.read_csv("study/results/timeouts.csv")
    assert late[["participant", "game", "outcome"]].values.tolist() == [["ann", 4, "loss"]]


def test_backups_of_a_busy_server_are_whole(client, log, database, tmp_path):
    with people_playing(client, log, pause=0):
        for number in range(30):
            back_up(database, copy := tmp_path / f"{number}.sqlite")
            with closing(sqlite3.connect(copy)) as held:
                assert held.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
                query = "SELECT total(events), (SELECT count(*) FROM events) FROM runs"
                confirmed, stored = held.execute(query).fetchone()
                assert confirmed == stored


def test_a_backup_is_private_and_replaces_nothing(client, log, cli, database):
    client.take_part(log("ann").games(3))
    assert "Copied 1 run" in cli("experiment", "backup", "backups").err
    [copy] = Path("backups").iterdir()
    assert read_moves(copy).equals(read_moves(database))
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    refused = cli("experiment", "backup", database)
    assert refused.status and "is already there" in refused.err


def test_a_copy_that_caught_a_save_halfway_is_refused(client, log, database, tmp_path):
    client.take_part(log("ann").games(9))
    before = database.read_bytes()
    client.take_part(log("bob").games(9))
    torn = before[: len(before) // 2] + database.read_bytes()[len(before) // 2 :]
    (tmp_path / "torn.sqlite").write_bytes(torn)
    with pytest.raises(PlyfitError, match="copy it only with `plyfit experiment backup`"):
        read_moves(tmp_path / "torn.sqlite")


def test_answers_are_shown_for_pilots_and_for_those_left_out(client, log, cli):
    assert "holds no run" in cli("experiment", "answers").err
    pilot = log("007", pilot=True).add("answers", answers={"age": 31, "note": "=1+1\né"})
    client.take_part(pilot.add("finish", code="0C7"))
    client.take_part(log("ann", loaded=1.8e12).game())
    rows = csv.DictReader(io.StringIO(cli("experiment", "answers").out))
    names = ("participant", "pilot run", "started (UTC)", "age", "note", "code")
    assert [[row[name] for name in names] for row in rows] == [
        ["007", "yes", "2023-11-14 22:13", "31", "'=1+1\né", "0C7"],
        ["ann", "no", "2027-01-15 08:00", "", "", ""],
    ]


def test_someone_who_declined_in_jatos_can_be_withdrawn(client, log, cli):
    results = [{"urlQueryParameters": {"PROLIFIC_PID": who}} for who in ("agreed", "declined")]
    with zipfile.ZipFile(export := Path("data/raw/results.jrzip"), "w") as archive:
        archive.writestr("metadata.json", json.dumps({"data": [{"studyResults": results}]}))
        archive.writestr("study_result_1/comp-result_1/data.txt", log("agreed").games().lines())
    assert cli("experiment", "withdraw", "declined", "--yes").status == 0
    with zipfile.ZipFile(export) as archive:
        assert json.loads(archive.read("metadata.json"))["data"] == [{"studyResults": results[:1]}]
    assert len(read_moves(export)) == 12
