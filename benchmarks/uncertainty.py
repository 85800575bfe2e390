"""Do intervals cover the truth, and does pooling help without inventing effects?

    python benchmarks/uncertainty.py FOLDER REFERENCE_DIR {intervals,errors,null,power,cost} ...

FOLDER is what simulated_people.py wrote. Posteriors are kept there, so a run can be resumed.
"""

import argparse
import resource
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from posteriors import kept_posteriors, table_of
from scipy.stats import ttest_ind

from plyfit.analysis import tree_statistics
from plyfit.data import UNIT
from plyfit.fitting.posterior import Posterior
from plyfit.formula import parse_formula
from plyfit.measures.intervals import interval_table
from plyfit.measures.reference import paper_positions
from plyfit.models import get_model
from plyfit.population.effects import mixture_interval, pool_effects
from plyfit.population.pooled import pool_rows
from plyfit.population.summary import population_tables
from plyfit.results.tables import KEY
from plyfit.stats.settings import Comparison

MODEL = get_model("main")
OUTCOMES = ["lapse_rate", "planning_depth", "feature_drop"]


def measured(fits: pd.DataFrame, kept: Path, reference: Path) -> pd.DataFrame:
    """`fits` with their depth and heuristic quality."""
    if not kept.exists() or len(pd.read_parquet(kept)) != len(fits):
        positions = paper_positions(reference / "data")
        tree_statistics(fits, MODEL, positions, samples=1).to_parquet(kept)
    return pd.read_parquet(kept)


def intervals(posteriors: list[Posterior], truth: pd.DataFrame) -> None:
    table = interval_table(posteriors, 0.9).merge(
        truth.melt("participant", var_name="quantity", value_name="truth")
    )
    table["covered"] = table["truth"].between(table["low"], table["high"])
    table["width"] = table["high"] - table["low"]
    means = table.pivot_table(["covered", "width"], "quantity", "condition", sort=False)
    means["narrower", "by"] = 1 - means["width", "240"] / means["width", "60"]
    print(means.round(3).to_string(), f"\nunsettled: {sum(not p.settled for p in posteriors)}")


def errors(posteriors: list[Posterior], truth: pd.DataFrame, release: pd.DataFrame) -> None:
    true = truth.set_index("participant")["planning_depth"]
    for length in ("60", "240"):
        own = [each for each in posteriors if each.key[2] == length]
        table = table_of(own).set_index("participant", drop=False)
        population, people = population_tables(own, table[UNIT].reset_index(drop=True), level=0.9)
        means = truth[population["quantity"]].mean().to_numpy()
        print(population.iloc[:, 2:].assign(true=means).drop(columns="note").round(3).to_string())
        found = {
            "own median": table["planning_depth"],
            "pooled": people.query("quantity == 'planning_depth'").set_index("participant")[
                "pooled"
            ],
            "true mean": true * 0 + true.mean(),
        }
        theirs = release[release["condition"] == length].set_index("participant")["planning_depth"]
        for depths in (pd.DataFrame(found), pd.DataFrame(found | {"release": theirs}).dropna()):
            rmse = (depths.sub(true[depths.index], axis=0) ** 2).mean() ** 0.5
            r = depths.drop(columns="true mean").corrwith(true)
            print(f"{length} moves, {len(depths)} people\n{pd.DataFrame({'RMSE': rmse, 'r': r}).T}")


def p_of(values: np.ndarray, group: np.ndarray) -> float:
    """What `pool_effects` gives for two groups, from draws × people, at a tenth of its cost."""
    test = ttest_ind(values[:, group], values[:, ~group], axis=1, equal_var=False)
    gaps = values[:, group].mean(axis=1) - values[:, ~group].mean(axis=1)
    return mixture_interval(gaps, gaps / test.statistic, test.df)[2]


def p_values(
    table: pd.DataFrame,
    posteriors: list[Posterior],
    release: pd.DataFrame,
    outcomes: list[str],
    seed: int,
) -> pd.Series:
    """Each test's p value for `table`'s two groups. The first study also checks `p_of`."""
    pooled = pool_rows(table, posteriors, parse_formula("x ~ group"), draws=200, seed=seed)
    two_step = {"own medians": table, "release": table[KEY].merge(release)}
    group, found = table["group"].eq("b").to_numpy(), {}
    for name in outcomes:
        found["pooled", name] = p_of(pooled.trusted_draws(name), group)
        found["quantity alone", name] = p_of(pooled.draws(name), group)
        found["all parameters free", name] = p_of(pooled.joint_draws(name), group)
        for label, fits in two_step.items():
            if len(fits) == len(table):
                found[label, name] = p_of(fits[name].to_numpy()[None], group)
    if not seed:
        question = Comparison(formula=f"{' + '.join(outcomes)} ~ group", model="main")
        whole = pool_effects(table, posteriors, [question], draws=200, seed=seed)["p"].to_numpy()
        print("p:", np.round([found["pooled", n] for n in outcomes], 4), "in full:", whole.round(4))
    return pd.Series(found)


def null(posteriors: list[Posterior], release: pd.DataFrame, studies: int) -> None:
    """22 people at 60 moves against 22 others at 240."""
    everyone, rng, found = table_of(posteriors), np.random.default_rng(1), []
    for study in range(studies):
        drawn = rng.permutation(everyone["participant"].unique())[:44]
        units = pd.DataFrame({"participant": drawn, "condition": ["60", "240"] * 22})
        table = units.assign(group=["a", "b"] * 22).merge(everyone)
        found.append(p_values(table, posteriors, release, OUTCOMES, study))
    print(f"{studies} studies, significant:\n{(pd.DataFrame(found) < 0.05).mean().unstack()}")


def power(
    posteriors: list[Posterior], truth: pd.DataFrame, release: pd.DataFrame, studies: int
) -> None:
    """22 people against 22. Every other study sorts them by their true depth plus noise."""
    everyone, rng = table_of(posteriors), np.random.default_rng(2)
    depths = truth.set_index("participant")["planning_depth"]
    for length, people in everyone.groupby("condition"):
        found, planted = [], []
        for study in range(2 * studies):
            table = people.sample(44, random_state=rng, ignore_index=True)
            true = depths[table["participant"]].to_numpy()
            order = study % 2 * true / true.std() + rng.standard_normal(44)
            is_b = order > np.median(order)
            table["group"] = np.where(is_b, "b", "a")
            found.append(p_values(table, posteriors, release, ["planning_depth"], study))
            planted.append(true[is_b].mean() - true[~is_b].mean())
        without, with_effect = (pd.DataFrame(found[first::2]) for first in (0, 1))
        rates = {
            "false positives": (without < 0.05).mean(),
            "power": (with_effect < 0.05).mean(),
            "power at 5% false": (with_effect < without.quantile(0.05)).mean(),
        }
        print(f"{length} moves, a gap of {np.mean(planted[1::2]):.2f}:\n{pd.DataFrame(rates)}")


def cost(posteriors: list[Posterior], folder: Path) -> None:
    """Pool 1,000 people: the same posteriors, read again under other names."""
    paths = [folder / f"{'.'.join(each.key[:3])}.npz" for each in posteriors]
    posteriors.clear()
    started = time.process_time()
    people = [
        replace(Posterior.load(paths[n % len(paths)]), key=("", str(n), "", "main"))
        for n in range(1000)
    ]
    table = table_of(people).assign(group=np.random.default_rng(1).permutation(["a", "b"] * 500))
    pool_effects(table, people, [Comparison(formula="planning_depth ~ group", model="main")])
    population_tables(people, table[[*UNIT, "group"]], [Comparison(formula="lapse_rate ~ group")])
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{time.process_time() - started:.0f} CPU s, {megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument(
        "checks", nargs="+", choices=["intervals", "errors", "null", "power", "cost"]
    )
    parser.add_argument(
        "--studies", type=int, default=1000, help="`power` runs a fifth as many of each kind"
    )
    arguments = parser.parse_args()

    folder, reference = arguments.folder, arguments.reference
    moves = pd.read_parquet(folder / "moves.parquet")
    posteriors = kept_posteriors(moves, folder / "posteriors", reference)
    truth = measured(
        pd.read_parquet(folder / "truth.parquet"), folder / "depths.parquet", reference
    )
    ids = dict.fromkeys(KEY, str)
    fits = [pd.read_csv(path, dtype=ids) for path in sorted(folder.glob("release/*.csv"))]
    release = pd.concat(fits) if fits else table_of(posteriors[:1])[:0]
    release = measured(release[[*KEY, *MODEL.names]], folder / "release.parquet", reference)
    checks = {
        "intervals": lambda: intervals(posteriors, truth),
        "errors": lambda: errors(posteriors, truth, release),
        "null": lambda: null(posteriors, release, arguments.studies),
        "power": lambda: power(posteriors, truth, release, arguments.studies // 5),
        "cost": lambda: cost(posteriors, folder / "posteriors"),
    }
    for check in arguments.checks:
        checks[check]()


if __name__ == "__main__":
    main()
