"""Where the published fits fail, and how often a departure is found where there is none or one.

python benchmarks/departures.py REFERENCE_DIR
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from plyfit.analysis import predict_moves
from plyfit.data import read_fits, read_moves
from plyfit.measures.departures import find_departures
from plyfit.measures.move_kinds import kinds_of
from plyfit.measures.predictions import probabilities
from plyfit.models import get_model

HABIT, ODDS = "play next to the opponent's last move", 1.5


def predictions(reference: Path, samples: int, seed: int) -> pd.DataFrame:
    moves = read_moves(reference / "data" / "data_hvh.txt", as_published=True)
    fits = read_fits(reference / "paper" / "fits" / "model_fits_main_model.csv")
    fits = fits[fits["experiment"] == "human-vs-human"]
    return predict_moves(moves, fits, get_model("main"), samples=samples, early_stop=0, seed=seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--studies", type=int, default=25)
    options = parser.parse_args()
    board, rng = get_model("main").board, np.random.default_rng(1)
    expected = predictions(options.reference, 100, seed=1)
    print(find_departures(expected, board).dropna(subset="rank").to_string(index=False))

    # Simulated people draw from searches of their own, not from those that predict them.
    shares = probabilities(predictions(options.reference, 100, seed=2), board)
    habit = kinds_of(expected, board)[1][HABIT]
    for odds in (1, ODDS):
        found = []
        for _ in range(options.studies):
            lots = shares * odds**habit / rng.exponential(size=shares.shape)
            found.append(find_departures(expected.assign(square=lots.argmax(axis=1)), board))
        ranked = [table.dropna(subset="rank")["move"].tolist() for table in found]
        print(f"odds {odds}: any in {sum(map(bool, ranked))} of {len(ranked)}", end=", ")
        print(f"the habit alone in {ranked.count([HABIT])}")


if __name__ == "__main__":
    main()
