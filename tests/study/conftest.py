import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest
import yaml
from snakemake.iocontainers import Wildcards

from plyfit.data import load_dataset
from plyfit.fitting import fit_moves
from plyfit.results.tables import read_table
from plyfit.study.batch_job import checkpoints_of
from plyfit.study.batches import Batches
from plyfit.study.config import load_config
from plyfit.study.layout import ROOT, create_study
from plyfit.study.plan import Study
from plyfit.study.statistics import StatisticsPlan

QUICK = {
    "data": {"sources": ["data/raw"], "participants": "config/participants.tsv"},
    "models": ["no_tree"],
    "fit": {"preset": "demo", "effort": 0.1, "folds": 2},
    "posterior": False,
    "statistics": {"positions": "simulated", "samples": 20, "depth_samples": 1, "depth_every": 10},
}


class Result(NamedTuple):
    status: int
    said: str
    log: str
    made: Counter
    """How many units' files were written, by the folder above their model's, such as `fits`."""

    @property
    def jobs(self):
        """How many jobs of each rule finished."""
        return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", self.log))


def unit_files():
    paths = Path("results").rglob("*.????????????.*")
    return {
        (path, path.stat().st_mtime_ns)
        for path in paths
        if len(path.suffixes) == 2 and path.is_file() and path.suffix != ".folds"
    }


class Lab:
    """A small study in the current folder, worked on as a researcher would."""

    def configure(self, **sections):
        Path("config/config.yaml").write_text(yaml.safe_dump(QUICK | sections))

    def moves_of(self, ids, games=4):
        """Each id gets some games of the demo's; no two of the first 32 ids get the same."""
        demo = pd.read_csv(ROOT / "data/demo/simulated_moves.csv")
        people = [rows for _, rows in demo.groupby("participant", sort=False)]
        return pd.concat(
            rows[rows["game"].between(first, first + games - 1)].assign(participant=name)
            for index, name in enumerate(ids)
            for rows, first in [(people[index % 8], 1 + index // 8 % 4 * 5)]
        ).reset_index(drop=True)

    def save(self, moves):
        moves.to_csv("data/raw/moves.csv", index=False)

    def list_people(self, *rows):
        lines = "".join(f"{row}\n" for row in ["participant\tage", *rows])
        Path("config/participants.tsv").write_text(lines, encoding="utf-8")

    def plan(self):
        (study := Study(load_config())).inputs.keep()
        return study

    def batches(self, stage, model=""):
        """The plan of the batches, and the wildcards of each."""
        plan = Batches(study := self.plan(), StatisticsPlan(study))
        names = (Path(name).stem for name in plan.lists(stage, model))
        return plan, [
            Wildcards(fromdict={"stage": stage, "model": model, "batch": n}) for n in names
        ]

    def names(self, stage, model=""):
        """How the names of the units' files start."""
        plan, jobs = self.batches(stage, model)
        return [task.stem() for job in jobs for task in plan.batch(job).tasks]

    def obstruct_fit(self, name):
        """Make one person's fit fail, by a file where the folder of its checkpoints belongs."""
        (fit,) = [path for path in self.plan().fit_files("no_tree") if path.match(f"{name}.*")]
        obstacle = checkpoints_of(fit)
        obstacle.parent.mkdir(parents=True, exist_ok=True)
        obstacle.touch()
        return obstacle

    def start(self, *arguments, stdout=subprocess.PIPE):
        return subprocess.Popen(
            [sys.executable, "-m", "snakemake", *arguments],
            stdout=stdout,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=os.name == "posix",
        )

    def attempt(self, *arguments):
        earlier, before = set(Path().glob(".snakemake/log/*")), unit_files()
        process = self.start(*(arguments or ["results/fits.parquet"]), "--cores", "2")
        said, _ = process.communicate()
        logs = set(Path().glob(".snakemake/log/*")) - earlier
        made = Counter(path.parts[-3] for path, _ in unit_files() - before)
        return Result(process.returncode, said, "".join(path.read_text() for path in logs), made)

    def run(self, *arguments):
        result = self.attempt(*arguments)
        assert result.status == 0, result.said
        return result

    def fits(self):
        """The fits without their running times, which alone differ from run to run."""
        return read_table("results/fits.parquet").drop(columns="cpu_seconds")

    def clutter(self):
        """The columns of the CSV files that the dictionary lacks, or that are empty for all."""
        known = read_table("results/dictionary.parquet").groupby("table")["column"].agg(set)
        for path in Path("results").rglob("*.csv"):
            name = path.relative_to("results").with_suffix("").as_posix().removeprefix("share/")
            name = re.sub(r"^(statistics|regressors|tournament)/[^/]+", r"\1/MODEL", name)
            if not re.match("outdated/|figures/|dictionary", name):
                table = pd.read_csv(path)
                for column in table:
                    is_known = {column, re.sub(r"\d+$", "N", column)} & known.get(name, set())
                    if not is_known or (len(table) and table[column].isna().all()):
                        yield f"{path}: {column}"

    def fit_directly(self):
        """Likewise, but from the library: no workflow, no checkpoints, no interruption."""
        study = self.plan()
        moves = load_dataset(study.config.data).moves
        fits = [
            fit_moves(moves, model, study.config.fit, study.config.seed).fits
            for model in study.models.values()
        ]
        return pd.concat(fits, ignore_index=True).drop(columns="cpu_seconds")


@pytest.fixture
def demo(tmp_path, monkeypatch):
    """What `plyfit init` makes, in a folder with an awkward name."""
    folder = tmp_path / "Zoë's study"
    create_study(folder)
    monkeypatch.chdir(folder)
    return Lab()


@pytest.fixture
def lab(demo):
    """A study of two people, with fits that take next to no time."""
    demo.configure()
    demo.save(demo.moves_of(["ann", "bob"]))
    return demo
