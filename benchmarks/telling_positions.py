"""Depth from chosen positions, against as many from human games.

    plyfit positions > chosen.csv
    python benchmarks/telling_positions.py chosen.csv REFERENCE_DIR

The engine plays fresh people of the default population, once in each position, and each is fitted.
Their true depth is the engine's too, so an error of the learnt likelihood counts against a set.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

from plyfit.analysis import paper_positions, tree_statistics
from plyfit.data import read_positions
from plyfit.fitting import FitSettings, fit_posterior
from plyfit.models import Positions, get_model
from plyfit.power.people import Population

MODEL, PEOPLE = get_model("main"), 600
PRIOR = FitSettings().space(MODEL).prior


def estimate(values: dict[str, float], positions: pd.DataFrame, seed: int) -> float:
    """The posterior mean of depth, from one move in each position."""
    counts = MODEL.policy(values).simulate(Positions.of(positions), 1, seed).counts
    moves = positions.assign(square=counts.argmax(1), experiment="", participant="", condition="")
    posterior = fit_posterior(moves, MODEL)
    return posterior.likelihood.tree_sizes(PRIOR.named(posterior.points))[:, 0].mean()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("chosen", type=Path)
    parser.add_argument("reference", type=Path)
    arguments = parser.parse_args()
    human, chosen = paper_positions(arguments.reference / "data"), read_positions(arguments.chosen)
    rng = np.random.default_rng(2)
    people = pd.DataFrame(PRIOR.named(Population.expected(PRIOR).draw(PEOPLE, rng)))
    truth = tree_statistics(people, MODEL, human[::10], samples=1)["planning_depth"].to_numpy()
    found = np.transpose(
        [
            [
                estimate(values, each, seed)
                for each in (chosen, human.sample(len(chosen), random_state=rng))
            ]
            for seed, values in enumerate(people.to_dict("records"))
        ]
    )
    print(f"SD of depth {truth.std():.2f}")
    for name, own in zip(("chosen", "human"), found, strict=True):
        error, r = np.sqrt(np.mean((own - truth) ** 2)), np.corrcoef(own, truth)[0, 1]
        print(f"{name}: RMSE {error:.2f}, r {r:.2f}")

    def ratio(first: np.ndarray, second: np.ndarray) -> float:
        return np.sqrt(first.mean() / second.mean())

    squares = (found - truth) ** 2
    low, high = bootstrap(squares, ratio, paired=True, rng=rng).confidence_interval
    print(f"Chosen over human: {ratio(*squares):.2f} (95% interval {low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
