import runpy
from pathlib import Path

import pandas as pd

from plyfit.study.layout import ROOT


def test_init_keeps_the_data_that_is_already_there(cli, tmp_path):
    moves = tmp_path / "data/raw/moves.csv"
    moves.parent.mkdir(parents=True)
    moves.write_text("mine")
    outcome = cli("init", tmp_path)
    assert (outcome.status, outcome.out) == (0, "")
    assert "snakemake --cores" in outcome.err
    assert (tmp_path / "profiles/slurm/config.yaml").exists()
    assert list(moves.parent.iterdir()) == [moves]


def test_init_overwrites_nothing(cli, tmp_path):
    (tmp_path / "Snakefile").write_text("mine")
    outcome = cli("init", tmp_path)
    assert outcome.status == 1
    assert "already has Snakefile" in outcome.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_demo_data_is_what_its_script_simulates(demo):
    script = runpy.run_path(str(ROOT / "data/demo/simulate.py"))
    some = ["simulated-1", "simulated-24"]
    stored = pd.read_csv("data/demo/simulated_moves.csv").set_index("participant")
    assert stored.index.unique().tolist() == list(script["PEOPLE"])
    pd.testing.assert_frame_equal(
        script["simulate"](some),
        stored.loc[some].reset_index(),
        obj="after `make demo-data`, moves",
    )
    sheet = pd.read_csv(Path("config/participants.tsv"), sep="\t")
    assert {name: (group, age) for name, group, age in sheet.values} == script["PEOPLE"]
