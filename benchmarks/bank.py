"""Simulate and fit a bank of people, from which pooling.py draws its studies.

    python benchmarks/bank.py FOLDER REFERENCE_DIR [--population NAME] [--people N]

People play human-vs-human positions. Most groups differ from the first in one way, and are its
people otherwise, down to their random numbers, so that the bank's own luck hardly enters a
difference. Others lie around centres that are drawn so that their people, taken together, follow
the default prior. A second run goes on where the first stopped.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from plyfit.analysis import paper_positions, tree_statistics, with_measures
from plyfit.data import read_moves
from plyfit.fitting import FitSettings, fit_posterior, move_likelihood, simulate_moves
from plyfit.models import get_model
from plyfit.seeds import derive_seed

MODEL = get_model("main")
PRIOR = FitSettings().space(MODEL).prior
SPREAD = 0.6
"""The SD of people's points, whose prior has an SD of 1."""
POPULATIONS = {
    "development": {"stopping_prob": 0.4, "feature_drop": -0.3, "w_three": -0.4},
    "reported": {"stopping_prob": 0.2, "center_weight": -0.4, "w_three": 0.3},
}
"""The normal scores of the centre, where they are not 0."""
MOVED_BY = {
    "planning_depth": "stopping_prob",
    "feature_drop": "feature_drop",
    "lapse_rate": "lapse_rate",
}


class Group(NamedTuple):
    """`shifts` are in SDs of each quantity. `share` multiplies the number of people."""

    shifts: dict[str, float]
    moves: int = 240
    share: float = 1.0
    scattered: int = 0
    """If not 0, the number of a random centre."""


GROUPS = {
    "base": Group({}),
    **{name: Group({name: 1.0}) for name in MOVED_BY},
    "short": Group({}, moves=60, share=0.5),
    "far_drop": Group({"feature_drop": 2.0, "planning_depth": 0.0}, share=0.5),
    "far_depth": Group({"planning_depth": -2.0}, share=0.5),
    **{f"scattered{n}-{m}": Group({}, m, 1 / 6, n) for n in range(1, 7) for m in (60, 240)},
}


def centre_of(population: str, group: str, likelihood) -> np.ndarray:
    """The point around which a group lies. Depth is the network's here, and the engine's later."""
    if number := GROUPS[group].scattered:
        rng = np.random.default_rng(derive_seed(0, population, "centre", number))
        return (1 - SPREAD**2) ** 0.5 * rng.standard_normal(len(PRIOR))
    offsets = SPREAD * np.random.default_rng(0).standard_normal((20_000, len(PRIOR)))
    axes = dict(zip(PRIOR.names, np.linalg.inv(PRIOR.mixing), strict=True))
    base = sum(score * axes[name] for name, score in POPULATIONS[population].items())

    def values(centre: np.ndarray, name: str) -> np.ndarray:
        named = PRIOR.named(centre + offsets)
        return named[name] if name in named else likelihood.tree_sizes(named)[:, 0]

    def excess(shift: float, centre: np.ndarray, name: str, wanted: float) -> float:
        before, after = values(base, name), values(centre + shift * axes[MOVED_BY[name]], name)
        return (after.mean() - before.mean()) / np.sqrt((before.var() + after.var()) / 2) - wanted

    centre = base
    for name, wanted in GROUPS[group].shifts.items():
        centre = centre + brentq(excess, -2.5, 2.5, (centre, name, wanted)) * axes[MOVED_BY[name]]
    return centre


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--population", choices=POPULATIONS, default="reported")
    parser.add_argument("--people", type=int, default=240)
    arguments = parser.parse_args()

    real = read_moves(arguments.reference / "data" / "data_hvh.txt")
    positions = paper_positions(arguments.reference / "data")[::10]
    likelihood = move_likelihood(real[:1], MODEL)
    for name, group in GROUPS.items():
        (folder := arguments.folder / name).mkdir(parents=True, exist_ok=True)
        centre = centre_of(arguments.population, name, likelihood)
        np.savetxt(folder / "centre.txt", centre)
        for person in range(round(arguments.people * group.share)):
            if (truth := folder / f"{person}.csv").exists():
                continue
            seed = derive_seed(0, arguments.population, group.scattered, person)
            rng = np.random.default_rng(seed)
            point = centre + SPREAD * rng.standard_normal(len(PRIOR))
            values = dict(zip(MODEL.names, PRIOR.values(point).tolist(), strict=True))
            unit = {"experiment": "bank", "participant": f"{name}-{person}", "condition": ""}
            played = real.sample(frac=1, random_state=rng)[: group.moves]
            moves = simulate_moves(played, MODEL, values, seed)
            posterior = fit_posterior(moves.assign(**unit), MODEL)
            with_measures(posterior, MODEL, positions, effort=0.5).save(truth.with_suffix(".npz"))
            row = pd.DataFrame([unit | values])
            tree_statistics(row, MODEL, positions, samples=1, seed=seed).to_csv(truth, index=False)


if __name__ == "__main__":
    main()
