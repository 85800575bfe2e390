"""How far do a study's pooled effects move with the seed of its model?

    python benchmarks/pooling_seeds.py STUDY [--seeds N ...]

STUDY is a folder that has been run once, such as one of config/paper_effects.yaml. Its people's own
posteriors stay as they are.
"""

import argparse
import time
from pathlib import Path

import pandas as pd

from plyfit.analysis import Comparison, pool_effects
from plyfit.fitting import Posterior


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("study", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(11, 17))
    arguments = parser.parse_args()

    results, tables = arguments.study / "results", []
    people = pd.read_parquet(results / "participants.parquet")
    files = sorted(results.glob("posteriors/*/*.npz"), key=lambda path: path.stat().st_mtime)
    posteriors = list(map(Posterior.load, files))
    asked = pd.read_parquet(results / "comparisons.parquet").drop_duplicates("comparison")
    comparisons = [
        Comparison(formula=formula, model=model, experiment=experiment or None)
        for formula, model, experiment in asked[["formula", "model", "experiment"]].to_numpy()
    ]
    for seed in arguments.seeds:
        started = time.process_time()
        tables.append(pool_effects(people, posteriors, comparisons, seed=seed, repeats=False))
        shown = tables[-1][["outcome", "estimate", "se", "low", "high", "r_hat", "ess", "mc_error"]]
        print(
            f"seed {seed}: {time.process_time() - started:.0f} s\n{shown.to_string()}", flush=True
        )
    by_effect = pd.concat(tables).groupby(["comparison", "outcome", "contrast", "design"])
    ratio = by_effect["estimate"].std() / by_effect["se"].mean()
    print(pd.DataFrame({"SD over seeds, in SEs": ratio, "largest R-hat": by_effect["r_hat"].max()}))


if __name__ == "__main__":
    main()
