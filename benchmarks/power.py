"""`plyfit power` against studies that are fitted, at three designs.

    python benchmarks/power.py FOLDER [--studies N]

FOLDER is what bank.py wrote. The prediction takes the bank's population in place of the default
one, and the effect that lies between its two groups of people.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from bank import GROUPS, PRIOR, SPREAD
from pooling import Bank

from plyfit.power.people import AssumedPopulation, is_logarithmic
from plyfit.power.plan import Plan
from plyfit.power.precision import MOVES_A_GAME, simulated_precision

DESIGNS = {"planning_depth": 40, "feature_drop": 24, "lapse_rate": 8}
"""The measure that differs, and the people in all."""


def plan_for(folder: Path, measure: str) -> Plan:
    groups = [folder / "base", folder / measure]
    truths = [pd.concat(map(pd.read_csv, each.glob("*.csv")))[measure] for each in groups]
    first, second = map(np.log, truths) if is_logarithmic(measure) else truths
    effect = (second.mean() - first.mean()) / np.sqrt((first.var() + second.var()) / 2)
    centre = np.mean([np.loadtxt(each / "centre.txt") for each in groups], axis=0)
    population = AssumedPopulation(PRIOR, centre, SPREAD * np.eye(len(PRIOR)))
    return Plan("between", effect, simulated_precision(measure, population))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--studies", type=int, default=50)
    arguments = parser.parse_args()
    bank, count = Bank(arguments.folder), arguments.studies
    for measure, people in DESIGNS.items():
        outcome = f"log({measure})" if is_logarithmic(measure) else measure
        studies = [bank.study("planted", measure, outcome, people, n) for n in range(count)]
        found = pd.concat(studies).eval("low * truth > 0 and high * truth > 0").mean()
        plan = plan_for(arguments.folder, measure)
        predicted = plan.power(people, GROUPS[measure].moves / MOVES_A_GAME)
        print(
            f"{plan.effect:.2f} SD in {outcome}, {people} people: {predicted:.0%} predicted, "
            f"{found:.0%} ± {100 * (found * (1 - found) / count) ** 0.5:.0f} found",
            flush=True,
        )


if __name__ == "__main__":
    main()
