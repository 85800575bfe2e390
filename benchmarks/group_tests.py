"""False positives and power of `estimate_effects` at 0.05, in simulated studies of each design.

    python benchmarks/group_tests.py [--studies N] [--seed N] [--only WORD]

People's levels and the noise both have a standard deviation of 1. Power is for an effect of 1
between people or 0.5 within them, in a quarter as many studies.
"""

import argparse
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from plyfit.analysis import estimate_effects
from plyfit.stats.settings import Method

Random = np.random.Generator
Study = tuple[pd.DataFrame, np.ndarray]
BATCH = 50
"""So many studies share their predictors, and are tested as the outcomes of one formula."""


def crossed(rng: Random, people: int = 40, conditions: int = 2) -> Study:
    """Everyone in every condition, and in one of two groups. Nothing has an effect."""
    person = np.repeat(np.arange(people), conditions)
    step = np.tile(np.arange(conditions), people)
    table = pd.DataFrame({"experiment": "", "participant": person, "step": step})
    table = table.assign(second=person % 2, age=rng.integers(8, 26, people)[person])
    return table, each_person(rng, table) + rng.normal(size=(BATCH, len(table)))


def each_person(rng: Random, table: pd.DataFrame) -> np.ndarray:
    return rng.normal(size=(BATCH, table["participant"].max() + 1))[:, table["participant"]]


def unbalanced(rng: Random) -> Study:
    """Groups of 10 and 30 in four conditions, which have an effect. The 10 miss most of them."""
    table, y = crossed(rng, conditions=4)
    table["second"] = (table["participant"] < 10).astype(int)
    kept = rng.random(len(table)) > (0.15 + 0.55 * table["second"]) * (table["step"] > 0)
    return table[kept], (y + table["step"].to_numpy())[:, kept]


def covariate(rng: Random) -> Study:
    """The groups differ in `moves`, whose slope between people is not that within them."""
    table, y = crossed(rng)
    usual = 1.5 * table["second"] + each_person(rng, table)[0]
    table["moves"] = usual + rng.normal(0, 0.4, len(table))
    return table, y + table.groupby("participant")["moves"].transform("mean").to_numpy()


def own_slopes(rng: Random) -> Study:
    """Each person has a slope on `moves`. The slopes average 0."""
    table, y = crossed(rng)
    moves = rng.normal(size=len(table))
    return table.assign(moves=moves), y + each_person(rng, table) * moves


def own_trends(rng: Random) -> Study:
    """Each of 12 people has a trend over four conditions. The trends average 0."""
    table, y = crossed(rng, people=12, conditions=4)
    return table, y + each_person(rng, table) * table["step"].to_numpy() / 2


def birthdays(rng: Random) -> Study:
    table, y = crossed(rng)
    return table.assign(age=table["age"] + (table["participant"] < 2) * table["step"]), y


def in_both_arms(people: int) -> Callable[[Random], Study]:
    def simulate(rng: Random) -> Study:
        table, y = crossed(rng)
        kept = (table["participant"] < people) | (table["step"] == table["second"])
        return table[kept], y[:, kept]

    return simulate


def outliers(rng: Random) -> Study:
    """One value in ten is far off."""
    table, y = crossed(rng)
    return table, y + (rng.random(y.shape) < 0.1) * rng.normal(0, 8, y.shape)


class Case(NamedTuple):
    simulate: Callable[[Random], Study]
    terms: str
    tested: str
    effect: str
    method: Method = "least_squares"


GROUP, STEP, MIXED, AGE = "second", "step / 2", "second * step", "age / 10"
CASES = {
    "between": Case(crossed, "group", "group", GROUP),
    "within": Case(crossed, "condition", "condition", STEP),
    "mixed, group": Case(crossed, "group * condition", "group", GROUP),
    "mixed, interaction": Case(crossed, "group * condition", "group:condition", MIXED),
    "unbalanced, group": Case(unbalanced, "group + condition", "group", GROUP),
    "unbalanced, interaction": Case(
        unbalanced, "group * numeric(condition)", "group:condition", f"{MIXED} / 2"
    ),
    "covariate, group": Case(covariate, "group + moves", "group", GROUP),
    "covariate, own slopes": Case(own_slopes, "moves", "moves", "moves / 2"),
    "two birthdays": Case(birthdays, "age", "age", AGE),
    "2 in both arms": Case(in_both_arms(2), "condition", "condition", "step"),
    "5 in both arms": Case(in_both_arms(5), "condition", "condition", "step"),
    "20 in both arms": Case(in_both_arms(20), "condition", "condition", "step"),
    "omnibus, 12 people": Case(own_trends, "condition", "condition", STEP),
    "outliers, least squares": Case(outliers, "group", "group", GROUP),
    "outliers, robust": Case(outliers, "group", "group", GROUP, "robust"),
    "outliers, robust within": Case(outliers, "condition", "condition", STEP, "robust"),
    "outliers, rank": Case(outliers, "age", "age", AGE, "rank"),
    "10 in both arms": Case(in_both_arms(10), "condition", "condition", "step"),
}


def p_values(case: Case, rng: Random, studies: int, has_effect: bool) -> pd.Series:
    """Of the term's omnibus test, or its first if it has two. Untested studies are left out."""
    found = []
    for _ in range(math.ceil(studies / BATCH)):
        table, y = case.simulate(rng)
        y = y + has_effect * table.eval(case.effect).to_numpy()
        outcomes = {f"y{place}": values for place, values in enumerate(y)}
        labels = {"group": table["second"].astype(str), "condition": table["step"].astype(str)}
        formula = f"{' + '.join(outcomes)} ~ {case.terms}"
        table = table.assign(**labels, **outcomes)
        rows = estimate_effects(table, formula, correction="none", method=case.method)
        found.append(rows[rows["term"] == case.tested].drop_duplicates("outcome")["omnibus_p"])
    return pd.concat(found).dropna()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="the cases with this word in their name")
    arguments = parser.parse_args()
    print(f"{'design':26} false positives  power  tested")
    for place, (name, case) in enumerate(CASES.items()):
        if arguments.only in name:
            rng = np.random.default_rng([arguments.seed, place])
            null = p_values(case, rng, arguments.studies, has_effect=False)
            real = p_values(case, rng, arguments.studies // 4, has_effect=True)
            shares = f"{(null < 0.05).mean():15.2%} {(real < 0.05).mean():6.0%}"
            print(f"{name:26} {shares} {len(null):7}", flush=True)


if __name__ == "__main__":
    main()
