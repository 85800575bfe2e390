"""A withdrawal from a study that has been run."""

import base64
import io
import shutil
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from plyfit.data import UNIT, safe_name
from plyfit.results.tables import EVERYONE
from plyfit.study.withdrawal.products import made_from

GONE = "Leaving-5f3a"
OWN_RULE = """
TARGETS.append("results/own/copy.parquet")

rule copy:
    input: "results/moves.parquet"
    output: "results/own/copy.parquet"
    shell: "cp {input} {output}"
"""
OWN_FILES = [
    *("results/notes.txt", "results/fits/mine.parquet", "results/figures/mine.png"),
    *("results/paper/draft.docx", "results/share/README.txt", "logs/lab_book.log"),
    *("results/figures/comparisons/mine.png", "results/outdated/mine.csv"),
]


def decoded(name, content):
    """All the text of a file and its name, worked out without plyfit's own search."""
    last = name.rpartition("/")[2]
    yield name + (base64.urlsafe_b64decode(last).decode() if last.startswith("cmVz") else "")
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for inner in archive.namelist():
                yield from decoded(inner, archive.read(inner))
    elif name.endswith(".npz"):
        yield str({key: each.tolist() for key, each in np.load(io.BytesIO(content)).items()})
    elif content.startswith(b"PAR1"):
        yield pd.read_parquet(io.BytesIO(content)).to_csv()
    else:
        yield content.decode(errors="replace")


def snapshot():
    files = filter(Path.is_file, Path().rglob("*"))
    return {path: (path.read_bytes(), path.stat().st_mode) for path in files}


def holding(*texts):
    return {
        path
        for path, (content, _) in snapshot().items()
        for found in decoded(path.as_posix(), content)
        if any(text.lower() in found.lower() for text in texts)
    }


def add_own_files():
    for path in map(Path, OWN_FILES):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
        path.chmod(0o600)


@pytest.mark.slow
@pytest.mark.parametrize(("gone", "has_records"), [(GONE, True), ("7", False)])
def test_nothing_of_them_is_left_and_all_else_is_kept_or_made_again(lab, cli, gone, has_records):
    moves = lab.moves_of([gone, "ann", "bob"])
    moves.loc[moves["participant"] == "ann", "opponent"] = gone
    lab.save(
        moves.assign(onset=moves.index * 3.0, note=moves["participant"].map({gone: "their secret"}))
    )
    lab.list_people(f"{gone}\t77", "ann\t31", "bob\t40")
    settings = {"posterior": {"effort": 0.05}, "solver": {"blunders": True, "max_nodes": 200}}
    lab.configure(**settings)
    snakefile = Path("Snakefile")
    snakefile.write_text(snakefile.read_text().replace("# Rules of", f"{OWN_RULE}\n# Rules of"))
    lab.run("study", "share", "tournament", "regressors")
    assert len(list(Path("results/regressors/no_tree_events").glob("*.tsv"))) == 3
    assert list(lab.clutter()) == []
    lab.configure(seed=2, **settings)  # Which leaves old fits, and an outdated tournament.
    lab.run("study", "share")
    assert Path("results/outdated/tournament/no_tree.csv").exists()
    add_own_files()
    if not has_records:
        shutil.rmtree(".snakemake")
    before = snapshot()

    status, _, said = cli("withdraw", gone, "--yes")
    assert status == 0, said
    assert holding(GONE, "their secret", "/7.") - {Path("data/demo/simulated_moves.csv")} == set()
    after = snapshot()
    changed = {path for path in after if after[path] != before.get(path, after[path])}
    assert {path for path in changed if path.parts[0] != ".snakemake"} == {
        *map(Path, ["data/raw/moves.csv", "config/participants.tsv"])
    }
    kept = {path for path in after if path.parts[0] in ("results", "logs")}
    others = {path for path in before if path.name.startswith(("ann.", "bob."))}
    assert kept == {*others, *map(Path, OWN_FILES)}

    result = lab.run("study", "share")
    assert not result.made and result.jobs["copy"] == result.jobs["report"] == 1
    assert set(pd.read_csv("results/participants.csv")["participant"]) == {"ann", "bob"}
    assert holding(GONE, "their secret") == set()
    assert len(holding("mine") & {*Path("results").rglob("mine.*")}) == 4


def test_someone_whose_raw_data_are_gone_is_taken_out_of_the_results(lab, cli):
    theirs = ["results/outdated/share_key.csv", "logs/damaged/participants.csv"]
    theirs += [f"results/fits/no_tree/{GONE}_0123456789.0123456789ab.folds/1.json"]
    theirs += [f"results/outdated/{name}" for name in ("norms/1/x.html", "figures/posteriors.json")]
    theirs += ["results/outdated/figures/posteriors/depth.svg"]
    theirs += [f"results/outdated/figures/comparisons/old.{end}" for end in ("png", "pdf", "svg")]
    theirs += ["results/pooled_effects.csv", "results/rivals.csv", "results/norms.csv"]
    theirs += ["results/regressors/no_tree_events/sub-Leaving_task-game_events.tsv"]
    theirs += ["results/statistics/no_tree/.cache/trees/0123456789ab.parquet"]
    others = ["results/fits/no_tree/ann.0123456789ab.folds/1.json", "results/puzzles.csv"]
    for path in map(Path, theirs + others):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f'{GONE} against norms</title> "posteriors/depth.png"' if str(path) in theirs else ""
        )
    add_own_files()
    before = snapshot()
    assert "nothing was changed" in cli("withdraw", "Leaving-5f3", "--yes").err
    assert snapshot().items() >= before.items()
    assert cli("withdraw", GONE, "--yes").status == 0
    assert {str(path) for path, _ in before.items() - snapshot().items()} == set(theirs)
    assert not list(Path().rglob(f"{GONE}*"))


def test_the_papers_figures_and_their_data_go(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    add_own_files()
    made = {
        Path(f"results/paper/{name}.{suffix}")
        for name in ("figure_2", "extended_5")
        for suffix in ("csv", "pdf", "png", "svg")
    }
    for path in made:
        path.touch()
    person = SimpleNamespace(id=GONE, shares_id=False)
    assert set(made_from(person, ["main"])) == made


def test_the_fit_of_a_population_goes_with_any_member(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := Path("results/fits/main")).mkdir(parents=True)
    paths = {
        who: folder / f"{safe_name('', who, '')}.0123456789ab.parquet" for who in (EVERYONE, "ann")
    }
    for who, path in paths.items():
        pd.DataFrame([["", who, ""]], columns=UNIT).to_parquet(path)
    person = SimpleNamespace(id=GONE, shares_id=False, is_named=GONE.__eq__)
    assert list(made_from(person, ["main"])) == [paths[EVERYONE]]
