"""`plyfit power` against the planted studies that pooling.py has fitted.

    python benchmarks/power.py FOLDER

FOLDER is what bank.py and `pooling.py FOLDER planted` wrote. The prediction takes the bank's
population in place of the default one, and the effect that lies between its two groups of people.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from bank import GROUPS, PRIOR, SPREAD

from plyfit.power.people import Population, is_logarithmic
from plyfit.power.plan import Plan
from plyfit.power.precision import MOVES_A_GAME, simulated_precision


def plan_for(folder: Path, measure: str) -> Plan:
    groups = [folder / "base", folder / measure]
    truths = [pd.concat(map(pd.read_csv, each.glob("*.csv")))[measure] for each in groups]
    first, second = map(np.log, truths) if is_logarithmic(measure) else truths
    effect = (second.mean() - first.mean()) / np.sqrt((first.var() + second.var()) / 2)
    centre = np.mean([np.loadtxt(each / "centre.txt") for each in groups], axis=0)
    population = Population(PRIOR, centre, SPREAD * np.eye(len(PRIOR)))
    return Plan("between", effect, simulated_precision(measure, population))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    files = folder.glob("studies/planted.*.parquet")
    studies = pd.concat(map(pd.read_parquet, files), ignore_index=True)
    plans = {measure: plan_for(folder, measure) for measure in studies["outcome"].unique()}
    studies = studies.assign(
        found=studies.eval("low * truth > 0 and high * truth > 0"),
        effect=[plans[measure].effect for measure in studies["outcome"]],
    )
    for (measure, people), rows in studies.groupby(["outcome", "people"]).groups.items():
        studies.loc[rows, "predicted"] = plans[measure].power(
            people, GROUPS[measure].moves / MOVES_A_GAME
        )
    for by in (["people", "outcome"], ["people"]):
        table = studies.groupby(by).agg(
            effect=("effect", "mean"),
            studies=("found", "size"),
            predicted=("predicted", "mean"),
            found=("found", "mean"),
        )
        # If the prediction is right, the share found has this SD.
        table["se"] = table.eval("(predicted * (1 - predicted) / studies) ** 0.5")
        print(table.round(2).to_string())


if __name__ == "__main__":
    main()
