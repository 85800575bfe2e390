"""The learnt likelihood and its fits: how right they are, and what they cost beside a release.

    python benchmarks/likelihood.py FOLDER REFERENCE_DIR RELEASE [CHECK ...]

RELEASE is a checkout of another release, installed in its own .venv. Each check's lines are kept in
FOLDER, so a second run goes on where the first stopped, and prints the whole table.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import search

from plyfit import init
from plyfit.data import read_moves
from plyfit.fitting import FitSettings, calibration_ranks, fit_moves, score_fits, summarise_losses
from plyfit.games.board import Board
from plyfit.likelihood.divergence import kl_divergences
from plyfit.measures.intervals import with_measures
from plyfit.measures.reference import paper_positions
from plyfit.models import Positions, get_model
from plyfit.results.tables import read_table

MAIN, SEED = get_model("main"), 1
CHECKOUT = Path(__file__).parents[1]

# These run in either release.
RELEASED_PEOPLE = """
import sys, numpy, pandas
from plyfit.fitting import FitSettings
from plyfit.fitting.inference.prior import Prior
from plyfit.models import get_model
prior = Prior.of(get_model("main"), FitSettings())
points = numpy.random.default_rng(1).standard_normal((int(sys.argv[1]), len(prior)))
print(pandas.DataFrame(prior.values(points), columns=prior.names).to_json())
"""
ONE_PERSON = """
import json, resource, sys, tempfile, time, pandas
from plyfit.fitting import FitSettings, fit_moves, fit_posterior
from plyfit.models import get_model
moves, model, seconds = pandas.read_parquet(sys.argv[1]), get_model("main"), []
fit_posterior(moves[:5], model)  # pays for the imports
for folds in (False, True):
    with tempfile.TemporaryDirectory() as shared:
        started = time.process_time()
        if folds:
            fit_moves(moves, model, seed=1, checkpoints=shared)
        fit_posterior(moves, model, seed=1, checkpoints=shared)
        seconds.append(time.process_time() - started)
print(json.dumps([*seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))
"""


@dataclass
class Bench:
    folder: Path
    reference: Path
    release: Path

    @cached_property
    def lab(self) -> pd.DataFrame:
        return read_moves(self.reference / "data" / "lab_moves.csv")

    @cached_property
    def hvh(self) -> pd.DataFrame:
        return self.lab[self.lab["experiment"] == "human-vs-human"]

    def python(self, code: str, argument: object, *, released: bool = False) -> object:
        python = self.release / ".venv/bin/python" if released else sys.executable
        command = [python, "-P", "-c", code, str(argument)]
        alone = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        return json.loads(subprocess.check_output(command, env=alone))

    def held_out(self) -> Iterator[str]:
        fit = fit_moves(self.hvh, MAIN, seed=SEED)
        again = score_fits(self.hvh, MAIN, fit.fits, repeats=24, seed=SEED + 1)
        yield f"Held-out loss, human-vs-human: {loss(fit.losses)}; rescored {loss(again)}"
        gap = (fit.fits["train_nll"] - fit.fits["network_nll"]).mean()
        flagged = fit.fits.groupby("participant")["network_disagrees"].any().sum()
        yield f"Training loss, engine less network: {gap:+.3f}; {flagged} people flagged"

    def divergence(self, count: int = 2000) -> Iterator[str]:
        rng, prior = np.random.default_rng(SEED), FitSettings().space(MAIN).prior
        positions = Positions.of(self.lab.sample(count, random_state=rng))
        values = prior.named(rng.standard_normal((count, len(prior))))
        learnt = FitSettings().recipe(MAIN).likelihood()
        found = kl_divergences(learnt, MAIN, positions, values, 400, SEED)
        yield f"KL on real positions: {found.mean():.4f} ± {found.std() / count**0.5:.4f}"

    def covered(self, people: int | pd.DataFrame, moves: int) -> pd.Series:
        reference = paper_positions(self.reference / "data").assign(value=np.nan)
        positions, rng = Positions.of(reference), np.random.default_rng(moves)

        def with_depth(posterior, truth):
            some = positions[rng.choice(len(positions), 1000, replace=False)]
            depth = MAIN.policy(truth).simulate(some, 1, int(rng.integers(2**63))).depth.mean()
            measured = with_measures(posterior, MAIN, reference, seed=SEED)
            return measured, truth | {"planning_depth": depth}

        ranks = calibration_ranks(self.hvh, MAIN, people, moves, seed=moves, measure=with_depth)
        return (100 * (abs(ranks - 0.5) <= 0.45).mean()).round(1)

    def coverage(self) -> Iterator[str]:
        for moves in (60, 240):
            cover = self.covered(500, moves)
            yield f"Cover of 90% intervals, 500 people, {moves} moves: {listing(cover)}"

    def released_people(self, count: int = 200) -> Iterator[str]:
        people = pd.DataFrame(self.python(RELEASED_PEOPLE, count, released=True))
        for moves in (60, 240):
            cover = self.covered(people, moves)[["planning_depth", "feature_drop"]]
            yield f"The same, {count} from the release's prior, {moves} moves: {listing(cover)}"

    def exact(self) -> Iterator[str]:
        test = "tests/fitting/test_posterior.py::test_matches_the_exact_posterior"
        said = subprocess.check_output(
            [sys.executable, "-m", "pytest", "-qs", "-m", "", test], cwd=CHECKOUT
        )
        yield next(line for line in said.decode().splitlines() if line.startswith("Against"))

    def costs(self, moves: pd.DataFrame, *, released: bool = False) -> np.ndarray:
        moves.to_parquet(path := self.folder / "moves.parquet")
        return np.array(self.python(ONE_PERSON, path, released=released))

    def cpu(self) -> Iterator[str]:
        people = sorted((own for _, own in self.hvh.groupby("participant")), key=len)[5::10]
        pairs = [(self.costs(own), self.costs(own, released=True)) for own in people]
        ours, theirs = np.mean(pairs, axis=0)
        for place, what in enumerate(("one posterior", "that with five scored folds")):
            ratio = theirs[place] / ours[place]
            yield f"CPU for {what}: {ours[place]:.2f} s; the release takes {ratio:.1f} times that"

    def long(self) -> Iterator[str]:
        moves = self.lab.query("experiment == 'learning' and participant == '1'")
        moves = moves.assign(condition="", fold=pd.NA).astype({"fold": "Int64"})
        few, many = (self.costs(moves.sample(n, random_state=SEED)) for n in (150, 1500))
        yield f"1,500 moves against 150: {many[1] / few[1]:.1f} times the CPU, in {many[2]:.0f} MB"

    def learnt(self, model):
        shutil.rmtree(folder := self.folder / f"{model.name} {model.board}", ignore_errors=True)
        started = time.process_time()
        learnt = FitSettings().recipe(model).likelihood(folder)
        minutes = (time.process_time() - started) / 60
        error = f"KL {learnt.kl:.3f} ± {learnt.kl_se:.3f}"
        return learnt, f"Learning {model.name} on {model.board}: {minutes:.1f} CPU minutes, {error}"

    def other_model(self) -> Iterator[str]:
        learnt, line = self.learnt(model := get_model("fixed_branching"))
        yield line
        people = self.hvh[self.hvh["participant"].astype(int) % 2 == 0]
        ours = fit_moves(people, model, seed=SEED, likelihood=learnt).losses
        people.to_parquet(path := self.folder / "moves.parquet")
        command = [self.release / ".venv/bin/plyfit", "fit", path, "--model", model.name]
        with subprocess.Popen([*command, "--threads", "1"], stdout=subprocess.PIPE) as released:
            theirs = pd.read_csv(released.stdout)
        mean = np.average(theirs["test_nll"], weights=theirs["n_test"])
        yield f"Its held-out loss, 20 human-vs-human people: {loss(ours)}; the release's {mean:.3f}"

    def other_board(self) -> Iterator[str]:
        yield self.learnt(get_model("main", Board.parse("5x5-k4")))[1]

    def search(self) -> Iterator[str]:
        speeds = search.measure_speeds(self.reference, self.release)
        ratios = {" ".join(key): each.to_release for key, each in speeds.items()}
        identical = all(each.identical for each in speeds.values())
        yield f"A search's speed over the release's: {listing(ratios)}; identical: {identical}"

    def main_job(self) -> Iterator[str]:
        shutil.rmtree(study := self.folder / "study", ignore_errors=True)
        init(study)
        for name in ("lab_moves.csv", "opt_hvh.txt"):
            shutil.copy(self.reference / "data" / name, study / "data/raw")
        config = study / "config/config.yaml"
        asked = config.read_text().replace("blunders: true", "blunders: false")
        config.write_text(asked.replace("focus_and_habit, ", ""))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-m", "snakemake", "--cores", "all"], cwd=study, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        minutes = (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / 60
        units = len(read_table(study / "results/sheet.parquet"))
        yield f"The {units} units and two models, raw file to report: {minutes:.1f} CPU minutes"


CHECKS = (
    "held_out divergence coverage released_people exact cpu long other_model other_board search "
    "main_job"
)


def loss(losses: pd.DataFrame) -> str:
    return "{nll_per_move:.4f} ± {se:.4f}".format(**summarise_losses(losses))


def listing(numbers) -> str:
    return ", ".join(f"{name} {number:.3g}" for name, number in numbers.items())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name in ("folder", "reference", "release"):
        parser.add_argument(name, type=lambda path: Path(path).absolute())
    parser.add_argument("checks", nargs="*", help=f"of {CHECKS}; by default, all")
    given = parser.parse_args()

    given.folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(given.folder, given.reference, given.release)
    for check in given.checks or CHECKS.split():
        if not (kept := given.folder / f"{check}.txt").exists():
            kept.write_text("\n".join(getattr(bench, check)()), "utf-8")
        print(kept.read_text("utf-8"), flush=True)


if __name__ == "__main__":
    main()
