"""How close `depth_given_move` is to the depth of the search that really made a move.

    python benchmarks/regressors.py REFERENCE_DIR [--people N] [--moves N]

People from the prior play human-vs-human positions, with one known search for each move. The
regressor is set against the mean over all searches of the position, both at the person's true
values and at the posterior medians from those moves.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from plyfit.analysis import move_regressors
from plyfit.data import UNIT, read_moves
from plyfit.fitting import FitSettings, fit_posterior
from plyfit.models import Positions, get_model

MODEL = get_model("main")
PRIOR = FitSettings().space(MODEL).prior
SAMPLES = 500


def person(real: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    truth = dict(zip(MODEL.names, PRIOR.values(rng.standard_normal(len(PRIOR))), strict=True))
    unit = dict(zip(UNIT, ("", str(seed), ""), strict=True))
    moves = real.sample(count, random_state=rng).assign(**unit)
    positions = Positions.of(moves)
    searches = MODEL.policy(truth).simulate(positions, 1, seed)
    moves["square"] = searches.counts.argmax(axis=1)
    tables = []
    fitted = fit_posterior(moves, MODEL).values().median().to_dict()
    for name, values in {"true": truth, "fitted": fitted}.items():
        fits, start = pd.DataFrame([unit | values]), time.process_time()
        table = move_regressors(moves, fits.assign(model="main", fold=0), MODEL, samples=SAMPLES)
        seconds = (time.process_time() - start) / count
        overall = MODEL.policy(values).simulate(positions, SAMPLES, seed + 10**6).depth
        tables.append(table.assign(at=name, truth=searches.depth, overall=overall, seconds=seconds))
    return pd.concat(tables)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("reference", type=Path)
    parser.add_argument("--people", type=int, default=16)
    parser.add_argument("--moves", type=int, default=120)
    arguments = parser.parse_args()

    real = read_moves(arguments.reference / "data" / "data_hvh.txt")
    with ThreadPoolExecutor(1) as worker:  # as in a job: the main thread starts one for each call
        people = worker.map(lambda n: person(real, arguments.moves, n), range(arguments.people))
        table = pd.concat(people, ignore_index=True)
    for name, rows in table.groupby("at"):
        known = rows.dropna(subset="depth_given_move")
        squared = known[["depth_given_move", "overall"]].sub(known["truth"], axis=0) ** 2
        given, overall = np.sqrt(squared.mean())
        gains = (squared["overall"] - squared["depth_given_move"]).groupby(known["participant"])
        print(
            f"At the {name} values: RMSE {given:.2f} given the move, {overall:.2f} over all "
            f"searches. Better for {(gains.mean() > 0).sum()} of {gains.ngroups} people. "
            f"{len(rows) - len(known)} of {len(rows)} moves have no estimate. Median standard "
            f"error {rows['depth_given_move_se'].median():.2f}. "
            f"{1000 * rows['seconds'].mean():.0f} ms a move."
        )


if __name__ == "__main__":
    main()
