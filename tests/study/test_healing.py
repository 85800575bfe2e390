"""Results that were deleted, emptied or cut short are made again by the same command."""

import errno
import os
import shutil
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest

from plyfit.errors import PlyfitError
from plyfit.results.tables import read_table, write_table
from plyfit.study import run
from plyfit.study.inventory import SPARE_RECORDS, Inventory, has_key, restore_records
from plyfit.study.snakemake_compat import RECORDS, PlannedJob

WAYS = {
    "deleted": Path.unlink,
    "emptied": lambda path: path.write_bytes(b""),
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
}
FIT, SIDE = "results/ann.0123456789ab.parquet", "results/ann.0123456789ab.traces.parquet"
LIST = "results/batches/1.txt"
TABLE, SPREADSHEET, PAGE = "results/fits.parquet", "results/fits.csv", "results/report.html"
FIGURES, OTHER = "results/figures", "results/puzzles.csv"


@pytest.fixture
def inventory(tmp_path, monkeypatch):
    """That of a chain of jobs with a file of each kind, and one job beside the chain."""
    monkeypatch.chdir(tmp_path)
    Path(FIGURES).mkdir(parents=True)
    for name in FIT, SIDE, TABLE:
        write_table(pd.DataFrame({"loss": [1.5]}), name, seed=1, game="9x4")
    for name in SPREADSHEET, PAGE, OTHER, f"{FIGURES}/loss.png", f"{FIGURES}/.hidden":
        Path(name).write_text("two\nlines\n")
    Path(LIST).parent.mkdir()
    Path(LIST).write_text(f"../{Path(FIT).name}\n../{Path(SIDE).name}\n")
    chain = [[], [LIST], [TABLE, SPREADSHEET], [FIGURES], [PAGE]]
    links = [*pairwise(chain), ([], [OTHER])]
    made = Inventory()
    made.add(PlannedJob(0, "rule", {}, inputs[:1], outputs, []) for inputs, outputs in links)
    made.take_checksums()
    made.save()
    return Inventory()


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("name", "remade"),
    [
        (SIDE, [LIST, TABLE, SPREADSHEET, FIGURES, PAGE]),
        (LIST, [TABLE, SPREADSHEET, FIGURES, PAGE]),
        (TABLE, [TABLE, SPREADSHEET, FIGURES, PAGE]),
        (SPREADSHEET, [TABLE, SPREADSHEET, FIGURES, PAGE]),
        (f"{FIGURES}/loss.png", [FIGURES, PAGE]),
        (f"{FIGURES}/.hidden", [FIGURES, PAGE]),
        (PAGE, [PAGE]),
        (SPARE_RECORDS, []),
    ],
)
def test_damage_is_found_and_reaches_only_what_was_made_from_it(inventory, name, remade, way):
    assert inventory.damaged([]) == []
    WAYS[way](Path(name))
    assert inventory.damaged([]) == [Path(name)]
    figures = [f"{FIGURES}/loss.png", f"{FIGURES}/.hidden"] * (FIGURES in remade)
    assert inventory.withdraw([Path(name)]) == set(map(Path, [name, *remade, *figures]))


def test_a_whole_fit_from_another_machine_is_not_damaged(inventory):
    write_table(pd.DataFrame({"loss": [1.5], "cpu_seconds": 2}), FIT, seed=1, game="9x4")
    assert inventory.damaged([]) == []


def test_a_table_with_no_checksum_is_judged_by_reading_it(inventory):
    shutil.rmtree(RECORDS)
    WAYS["halved"](Path(SIDE))
    assert Inventory().damaged([Path(FIT), Path(SIDE)]) == [Path(SIDE)]


@pytest.mark.parametrize("way", [*WAYS, None])
def test_the_records_come_back_only_from_a_whole_archive(inventory, way):
    shutil.rmtree(RECORDS)
    if way:
        WAYS[way](SPARE_RECORDS)
    restore_records()
    assert Inventory().checksums() == ({} if way else inventory.checksums())


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_without_locks_a_killed_run_blocks_nothing(tmp_path, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    said = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    monkeypatch.setattr(run.logger, "warning", said.append)
    run.LOCK.parent.mkdir(parents=True)
    run.LOCK.write_text("4711\nanother-node\n")
    with run.run_lock():
        assert "has no locks" in said[0]


def test_a_second_run_is_refused_until_the_first_ends(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with run.run_lock(), pytest.raises(PlyfitError, match=r"holds \S+/run.lock"), run.run_lock():
        pass
    with run.run_lock():
        assert run.LOCK.exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_gets_a_plain_message():
    with pytest.raises(SystemExit, match="The disk is full"), run.plain_errors():
        Path("/dev/full").write_text("a result")


def contents():
    """Everything in results/, but for running times and what only records them."""
    return {
        path: read_table(path).drop(columns="cpu_seconds", errors="ignore").to_csv()
        if path.suffix == ".parquet"
        else path.read_bytes()
        for path in Path("results").rglob("*")
        if path.is_file() and path != SPARE_RECORDS
    }


def stages():
    """The files of results/ in groups, so that none was made from another job of its group."""
    depth, groups = {}, {}
    entries = Inventory()._entries.values()
    for _ in entries:
        for entry in entries:
            own = 1 + max([depth.get(name, 0) for name in entry.inputs], default=0)
            depth |= dict.fromkeys(entry.outputs, own)
    for entry in entries:
        for path in map(Path, entry.checksums):
            groups.setdefault("units" if has_key(path) else depth[entry.outputs[0]], []).append(
                path
            )
    return [*groups.values(), [SPARE_RECORDS]]


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_every_file_of_a_study_heals(lab, way):
    """Each file is damaged alone to see it found, then each stage's together to see them remade."""
    lab.configure(solver={"blunders": True, "max_nodes": 500})
    lab.run("all")
    before, groups = contents(), stages()
    assert {path for group in groups for path in group} == {*before, SPARE_RECORDS}
    for group in groups:
        group = [path for path in group if way == "deleted" or path.stat().st_size]
        for path in group:
            whole = path.read_bytes()
            WAYS[way](path)
            assert Inventory().damaged([]) == [path]
            path.write_bytes(whole)
        for path in group:
            WAYS[way](path)
        result = lab.run("all")
        assert "Traceback" not in result.said
        assert min(group).as_posix() in result.said
        assert result.made == ({"fits": 2, "blunders": 2} if has_key(group[0]) else {})
        assert contents() == before
        assert Inventory().damaged([]) == []
