"""Simulated people: is a formula's coefficient found?

    python benchmarks/hypotheses.py FOLDER REFERENCE_DIR [--people N] [--effort E]

Each person plays 150 human-vs-human positions. They differ in the parameters of SPREADS, which are
fitted; the others are frozen at their true values. The prior of `stopping_prob` is its
population. A second run goes on where the first stopped.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from plyfit.data import UNIT, read_moves, suited_to
from plyfit.fitting import FitSettings, simulate_moves
from plyfit.fitting.posterior import Posterior, PosteriorSettings, fit_posterior
from plyfit.models import Model, get_model
from plyfit.models.declaration import Declaration
from plyfit.population.study import population_tables

MOVES, STUDY, STUDIES, EFFECT = 150, 30, 100, 1.0
SPREADS = {"stopping_prob": (0.03, 0.9), "feature_drop": (0.2, 0.3), "w_three": (3.5, 0.2)}
"""Each parameter's median, and the SD of its logarithm."""


def declare(**keys: Any) -> Model:
    main = get_model("main")
    frozen = {name: value for name, value in main.start.items() if name not in SPREADS}
    model = Declaration(freeze=frozen, **keys).build("simulated", main)
    return replace(model, prior={**model.prior, "stopping_prob": (0.005, 0.18)})


def people(real: pd.DataFrame, count: int) -> Iterator[tuple[int, dict[str, float], pd.DataFrame]]:
    for person in range(count):
        rng = np.random.default_rng([7, person])
        values = {name: rng.lognormal(np.log(m), sd) for name, (m, sd) in SPREADS.items()}
        moves = real.sample(MOVES, random_state=rng).assign(participant=str(person))
        yield (
            person,
            values,
            moves.assign(load=rng.integers(2, size=MOVES), noise=rng.normal(size=MOVES)),
        )


def posterior(path: Path, moves: pd.DataFrame, model: Model, effort: float) -> Posterior:
    if not path.exists():
        settings = PosteriorSettings(effort=effort, draws=400)
        fit_posterior(moves, model, FitSettings(), settings, seed=1).save(path)
    return Posterior.load(path)


def formulas(folder: Path, real: pd.DataFrame, count: int, effort: float) -> None:
    model, found = declare(formulas=["stopping_prob ~ load + noise"]), []
    for person, values, moves in people(real, count):
        model = suited_to(moves, model)
        truth = values | {"stopping_prob_by_load": EFFECT, "stopping_prob_by_noise": 0}
        played = simulate_moves(moves, model, truth, person)
        found.append(posterior(folder / f"formulas.{person}.npz", played, model, effort))
    for first in range(0, count - STUDY + 1, STUDY):
        table, _ = population_tables(found[first : first + STUDY], pd.DataFrame(columns=UNIT))
        rows = table[table["quantity"].str.contains("_by_")]
        print(rows[["quantity", "mean", "low", "high", "p"]].to_string(index=False), flush=True)
    if count < 2 * STUDY:  # all studies would be much the same
        return
    rng, alarms = np.random.default_rng(0), 0
    for seed in range(STUDIES):
        drawn = [found[each] for each in rng.choice(count, STUDY, replace=False)]
        table, _ = population_tables(drawn, pd.DataFrame(columns=UNIT), seed=seed)
        alarms += table.set_index("quantity").loc["stopping_prob_by_noise", "p"] < 0.05
    print(f"a useless column has an effect in {alarms} of {STUDIES} studies")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--people", type=int, default=100)
    parser.add_argument("--effort", type=float, default=1.0)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    real = read_moves(arguments.reference / "data" / "data_hvh.txt")
    formulas(arguments.folder, real, arguments.people, arguments.effort)


if __name__ == "__main__":
    main()
