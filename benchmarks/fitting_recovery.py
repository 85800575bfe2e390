"""Does a planted difference in planning depth come back from `fast` fits?

    python benchmarks/fitting_recovery.py REFERENCE_DIR [--people N]

Two simulated groups play the positions of the same real participants, with the model's typical
parameters but different stopping probabilities. Each person is then fitted on all their moves.
"""

import argparse
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from search import benchmark_positions

from plyfit.data import read_moves
from plyfit.fitting import ALL_MOVES, fit_moves, simulate_moves
from plyfit.models import get_model
from plyfit.seeds import derive_seed

STOPPING_PROB = {"shallow": 0.1, "deep": 0.005}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("reference", type=Path)
    parser.add_argument("--people", type=int, default=12, help="in each group")
    arguments = parser.parse_args()

    model, positions = get_model("main"), benchmark_positions(arguments.reference)
    moves = read_moves(arguments.reference / "data" / "data_hvh.txt")
    moves = moves[moves["participant"].isin(moves["participant"].unique()[-arguments.people :])]

    def depth(values: Mapping[str, float]) -> float:
        return float(model.policy(values).simulate(positions, 10, 0).depth.mean())

    truths = {group: model.start | {"stopping_prob": p} for group, p in STOPPING_PROB.items()}
    played = {
        group: simulate_moves(moves, model, truth, derive_seed(0, group)).assign(condition=group)
        for group, truth in truths.items()
    }

    groups = {}
    for group, truth in truths.items():
        fits = fit_moves(played[group], model, folds=[ALL_MOVES]).fits
        depths = pd.Series([depth(values) for values in fits[model.names].to_dict("records")])
        groups[group] = {
            "true depth": depth(truth),
            "fitted depth": depths.mean(),
            "se": depths.sem(),
            "median stopping_prob": fits["stopping_prob"].median(),
        }
    table = pd.DataFrame(groups).T
    gap = table.loc["deep"] - table.loc["shallow"]
    print(table.round(3).to_string())
    print(
        f"{len(moves) / arguments.people:.0f} moves a person; planted {gap['true depth']:.2f}, "
        f"recovered {gap['fitted depth']:.2f} ± {(table['se'] ** 2).sum() ** 0.5:.2f}: "
        f"it shrinks by {1 - gap['fitted depth'] / gap['true depth']:.0%}"
    )


if __name__ == "__main__":
    main()
