"""The workflow up to the fits, run by Snakemake."""

import os
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from plyfit.games.board import CONNECT_FOUR, squares_of
from plyfit.provenance import __version__
from plyfit.results.tables import read_table

HOSTILE_IDS = ["007", "7", "NA", "Zoë", "a b", "w1:x", "../x", "Ab", "ab"]
HOSTILE_IDS += ["=1+1", "<b>", "$x$", "$(touch owned)", "{unit}", "it's", "--help"]
NOTHING = "Nothing to be done"


def files_outside_results():
    own = ("results", "logs", ".snakemake")
    return {path for path in Path("..").rglob("*") if not set(own) & set(path.parts)}


def connect_four_moves(name, seed):
    rng, rows = np.random.default_rng(seed), []
    for _ in range(4):
        stones, seat = [0, 0], 0
        while not CONNECT_FOUR.winning_line(stones[1 - seat]) and sum(stones) != CONNECT_FOUR.full:
            square = int(rng.choice(list(squares_of(CONNECT_FOUR.legal_moves(sum(stones))))))
            rows.append((name, *stones, square))
            stones[seat] |= 1 << square
            seat = 1 - seat
    return pd.DataFrame(rows, columns=["participant", "black", "white", "square"])


@pytest.mark.slow
def test_a_study_grows_by_a_line_in_the_sheet_and_survives_copying_and_damage(lab, monkeypatch):
    lab.list_people("bob\t30")
    first = lab.run()
    assert first.made["fits"] == 1
    assert "ann" in first.said
    alone = lab.fits()

    lab.list_people("ann\t40", "bob\t30")
    assert lab.run().made["fits"] == 1
    fits = lab.fits()
    assert fits[["participant", "fold"]].values.tolist() == [
        *(["ann", 1], ["ann", 2], ["bob", 1], ["bob", 2])
    ]
    pd.testing.assert_frame_equal(fits[2:].reset_index(drop=True), alone)
    moves, held_out = read_table("results/moves.parquet"), read_table("results/held_out.parquet")
    assert held_out["fold"].tolist() == moves["fold"].tolist()
    stamp = {"format_version": 1, "plyfit_version": __version__, "seed": 1, "game": "9x4"}
    assert all(read_table(path).attrs == stamp for path in Path("results").rglob("*.parquet"))
    assert not Path("results/outdated").exists()
    assert not list(Path("results").rglob("*.folds"))

    copy = shutil.copytree(".", "../a copy", ignore=shutil.ignore_patterns(".snakemake"))
    monkeypatch.chdir(copy)
    for path in Path().rglob("*"):  # the earlier in the workflow, the newer it now looks
        age = 0 if "moves" in path.name else 100 - 10 * len(path.parts)
        os.utime(path, (time.time() - age,) * 2)
    assert NOTHING in lab.run().said

    (side_file,) = Path("results/fits/no_tree").glob("bob.*.traces.parquet")
    for path in side_file, Path("results/.records.zip"):
        os.truncate(path, path.stat().st_size // 2)
    Path("results/held_out.parquet").unlink()
    Path("results/fitted_moves.parquet").unlink()
    healed = lab.run()
    assert healed.made["fits"] == 1
    assert side_file.as_posix() in healed.said
    pd.testing.assert_frame_equal(lab.fits(), fits)
    pd.testing.assert_frame_equal(read_table("results/held_out.parquet"), held_out)


@pytest.mark.slow
def test_a_failed_fit_is_named_and_leaves_no_old_summary_in_place(lab):
    moves = lab.moves_of(["ann", "bob"])
    lab.save(moves[moves["participant"] == "ann"])
    lab.run("results/fits.parquet", "results/checks/recovery.parquet")
    recovery = read_table("results/checks/recovery.parquet")
    assert recovery[["participant", "side"]].values.tolist() == [["ann", 1], ["ann", 2]]

    lab.save(moves[1:])
    lab.obstruct_fit("ann")
    result = lab.attempt()
    assert result.status != 0
    assert result.made["fits"] == 1
    assert "Traceback" not in result.said
    for account in (result.said, Path("results/FAILED.txt").read_text()):
        assert "model no_tree, participant 'ann'" in account
        assert "Not a directory" in account
    for name in ("fits.parquet", "checks/recovery.parquet"):
        assert not Path("results", name).exists()
        assert Path("results/outdated", name).exists()


@pytest.mark.skipif(os.name != "posix", reason="kills a process group")
@pytest.mark.slow
def test_a_killed_run_keeps_its_folds_and_ends_with_the_same_numbers(lab):
    lab.save(lab.moves_of(["ann"]))
    lab.configure(models=["main"], fit={"preset": "demo", "effort": 0.5, "folds": 6})
    process = lab.start("results/fits.parquet", "--cores", "1")
    while not (folds := list(Path("results").rglob("*.folds/[0-9a-f]*.json"))):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGSTOP)
    second = lab.attempt("results/sheet.parquet")
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert second.status != 0
    assert "another run of this study is under way" in second.said
    assert not Path("results/fits.parquet").exists()
    finished = folds[0].read_text()

    lab.run()
    seconds = read_table("results/fits.parquet")["cpu_seconds"]
    assert any(repr(value) in finished for value in seconds), "the finished fold was fitted again"
    pd.testing.assert_frame_equal(lab.fits(), lab.fit_directly())


def test_bad_data_gets_one_message_and_no_output(lab):
    moves = lab.moves_of(["ann", "bob"])
    moves.loc[3, "square"] = next(squares_of(int(moves.loc[3, "black"])))
    lab.save(moves)
    result = lab.attempt()
    (message,) = [line for line in result.said.splitlines() if not line.startswith("Using ")]
    assert result.status == 1
    assert message.startswith(f"error: {Path('data/raw/moves.csv')}, line 5: illegal move")
    assert not Path("results").exists()


def test_hostile_ids_get_distinct_and_harmless_file_names(lab):
    lab.save(lab.moves_of(HOSTILE_IDS))
    study = lab.plan()
    assert sorted(unit.participant for unit in study.units.values()) == sorted(HOSTILE_IDS)
    files = study.fit_files("no_tree")
    assert len({str(name).lower() for name in files}) == len(HOSTILE_IDS)
    assert {Path(name).parent for name in files} == {Path("results/fits/no_tree")}


@pytest.mark.parametrize(
    "ids", [["../$(touch x) '{unit}'"], pytest.param(HOSTILE_IDS, marks=pytest.mark.slow)]
)
def test_hostile_ids_pass_through_commands_as_text(lab, ids):
    lab.save(lab.moves_of([*ids, "=drop; touch y"]))
    lab.configure(data={"sources": "data/raw", "exclude": {"ids": ["=drop; touch y", "`{x}`'"]}})
    before = files_outside_results()
    lab.run("results/fits.parquet", "results/exclusions.csv")
    assert set(lab.fits()["participant"]) == set(ids)
    assert files_outside_results() == before
    assert "'=drop; touch y" in Path("results/exclusions.csv").read_text()


@pytest.mark.slow
def test_connect_four_goes_through_the_whole_workflow(lab):
    lab.save(pd.concat(connect_four_moves(name, seed) for seed, name in enumerate("abcd")))
    lab.configure(board="7x6-gravity", models=["main", "no_tree"])
    lab.run("study")
    fits = lab.fits()
    assert fits.attrs["game"] == "7x6-gravity"
    assert len(fits) == 4 * 2 * 2
    assert (fits["chance_nll"] <= np.log(7) + 1e-9).all()
    assert Path("results/report.html").exists()


@pytest.mark.slow
def test_the_checks_make_their_tables_once(lab):
    lab.configure(models=["main", "no_tree"], checks={"participants": 1})
    targets = ("recovery", "reliability", "model_recovery")
    lab.run(*targets)
    reliability = read_table("results/checks/reliability.parquet")
    assert reliability.groupby(["check", "model"])["side"].apply(list).tolist() == [[1, 2]] * 4
    confusion = read_table("results/checks/model_recovery.parquet")
    assert confusion.groupby(["true_model", "model"]).size().tolist() == [2] * 4
    assert NOTHING in lab.run(*targets).said

    lab.configure(models=["main", "no_tree"])
    checks = "recovery", "seed", "halves", "model_recovery"
    assert lab.run(*targets).made == dict.fromkeys(checks, 2)
