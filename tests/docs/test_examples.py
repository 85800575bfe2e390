"""The manual's commands run as they are written, and print what it shows.

The tutorial has a test of its own, as have the servers, clusters and the paper's workflow.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from plyfit.models import get_model
from plyfit.study.layout import ROOT, create_study

CONSOLE = re.compile(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", re.M)
"""A command, and the start of what it prints."""
BLOCK = re.compile(r"^```(?s:.*?)^```|^    .*", re.M)
COMMAND = re.compile(r"^(?:\$ | *)((?:plyfit|printf) .*)", re.M)
LEFT_OUT = re.compile(r"--model uct|withdraw")
"""PyBADS takes minutes, and a withdrawal would rightly object to the copy in moves.csv."""


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def python_blocks(name):
    return re.findall(r"^```python\n(.*?)^```", page(name), re.M | re.S)


def run(line):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        line, shell=True, input="", capture_output=True, text=True, env=os.environ | {"PATH": path}
    )
    assert done.returncode == 0, f"{line}\n{done.stderr}"
    return done.stdout


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A new study, with the files and the people that the examples name."""
    create_study(tmp_path / "study")
    monkeypatch.chdir(tmp_path / "study")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    demo = pd.read_csv("data/demo/simulated_moves.csv")
    ids = demo["participant"].map({"simulated-1": "7", "simulated-2": "8"})
    moves = demo.assign(participant=ids).dropna(subset="participant")
    for path in "data/raw/moves.csv", "moves.csv":
        moves.to_csv(path, index=False)
    Path("params.json").write_text(json.dumps(get_model("main").start))
    Path("games").mkdir()
    Path("games/nim.py").write_text(python_blocks("games")[0])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["data", "fitting", "games", "models", "power"])
def test_a_pages_commands_run(study, name):
    lines = COMMAND.findall("\n".join(BLOCK.findall(page(name))))
    said = {line: run(line) for line in lines if not LEFT_OUT.search(line)}
    assert said
    for line, shown in CONSOLE.findall(page(name)):
        assert said[line].split()[: len(shown.split())] == shown.split(), line


@pytest.mark.slow
def test_the_example_of_fitting_in_python_runs(study):
    exec(python_blocks("fitting")[0], names := {})
    assert set(names["fit"].fits["lapse_rate"]) == {0.02}


@pytest.mark.slow
def test_the_example_of_a_rule_of_your_own_runs(study):
    rule, script = python_blocks("workflow")[:2]
    snakefile = Path("Snakefile").read_text()
    Path("Snakefile").write_text(snakefile.replace("rule study:", f"{rule}\n\nrule study:"))
    Path("scripts").mkdir()
    Path("scripts/slow_moves.py").write_text(script)
    run("snakemake --cores 1 results/slow_moves.parquet")
    slow = pd.read_parquet("results/slow_moves.parquet")
    assert len(slow) == (pd.read_csv("data/raw/moves.csv")["response_time"] > 10).sum() > 0
