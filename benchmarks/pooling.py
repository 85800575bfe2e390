"""Does the model of the study find what was planted, and nothing else?

    python benchmarks/pooling.py FOLDER CHECK... [--studies N] [--share K/N]

FOLDER is what bank.py wrote. Planted and null studies are kept there, so a run can be resumed or
shared between processes. They have shorter chains than a real study, and no repeats.
"""

import argparse
import resource
import time
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from bank import GROUPS, MOVED_BY
from scipy.stats import ttest_ind

from plyfit.fitting import Posterior
from plyfit.population.study import DESCRIPTION, EFFECTS, pool_effects, pool_study
from plyfit.results.tables import KEY
from plyfit.seeds import derive_seed
from plyfit.stats.settings import Comparison, StatisticsSettings

DRAWS = 100
NULLS = [
    *(("short", name) for name in MOVED_BY),
    ("far_drop", "planning_depth"),
    ("far_drop", "lapse_rate"),
    ("far_depth", "feature_drop"),
]
"""The group that is set against `base`, and a quantity in which they do not differ."""


def table_of(posteriors: list[Posterior]) -> pd.DataFrame:
    """A participants table of their medians."""
    return pd.DataFrame(
        dict(zip(KEY, each.key, strict=True)) | each.values().median().to_dict()
        for each in posteriors
    )


class Bank:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.truth = cache(lambda group: pd.concat(map(pd.read_csv, self._files(group))))
        self.person = cache(lambda group, n: Posterior.load(folder / group / f"{n}.npz"))

    def _files(self, group: str) -> list[Path]:
        return sorted((self.folder / group).glob("*.csv"), key=lambda path: int(path.stem))

    def people(self, counts: dict[str, int], turn: int = 0, *labels) -> list[Posterior]:
        """So many of each group, and no one in two. Successive turns take other people, until the
        groups are used up and shuffled again."""
        size, count = min(len(self.truth(group)) for group in counts), sum(counts.values())
        deal, place = divmod(turn, size // count)
        order = np.random.default_rng(derive_seed(deal, *counts, *labels)).permutation(size)
        groups = np.repeat([*counts], [*counts.values()]).tolist()
        return list(map(self.person, groups, order[place * count :].tolist()))

    def true(self, table: pd.DataFrame, quantity: str = "planning_depth") -> np.ndarray:
        groups = {name.rpartition("-")[0] for name in table["participant"]}
        truth = pd.concat(map(self.truth, groups)).set_index("participant")
        return truth.loc[table["participant"], quantity].to_numpy()

    def study(self, design: str, group: str, outcome: str, people: int, turn: int) -> pd.DataFrame:
        """The effect of being in `group`, with the truth and a t test on own estimates."""
        path = self.folder / "studies" / f"{design}.{group}.{outcome}.{people}.{turn}.parquet"
        if not path.exists():
            half = people // 2
            posteriors = self.people({"base": half, group: half}, turn, outcome, people)
            table = table_of(posteriors).assign(group=np.repeat(["a", "b"], half))
            asked = [Comparison(formula=f"{outcome} ~ group", model="main")]
            found = pool_effects(table, posteriors, asked, draws=DRAWS, seed=turn, repeats=False)
            other = self.truth(group).eval(outcome)
            base, own = self.truth("base")[: len(other)].eval(outcome), table.eval(outcome)
            path.parent.mkdir(exist_ok=True)
            found[["outcome", "people", "estimate", "se", "low", "high", "p", "r_hat"]].assign(
                design=design,
                group=group,
                truth=other.mean() - base.mean(),
                sd=np.sqrt((base.var() + other.var()) / 2),
                own_estimate=own[half:].mean() - own[:half].mean(),
                own_p=ttest_ind(own[half:], own[:half]).pvalue,
            ).to_parquet(path)
        return pd.read_parquet(path)


def planted(bank: Bank, studies: int, share: slice) -> None:
    plans = list(product(range(studies or 15), (40, 8), MOVED_BY))[share]
    table = pd.concat(bank.study("planted", q, q, people, turn) for turn, people, q in plans)
    table = table.assign(
        studies=1,
        holds=table.eval("low <= truth <= high"),
        found=table.eval("low * truth > 0 and high * truth > 0"),
        t_test=table.eval("own_p < 0.05 and own_estimate * truth > 0"),
        ratio=table.eval("estimate / truth"),
        own_ratio=table.eval("own_estimate / truth"),
        se_in_sds=table.eval("se / sd"),
        d=table.eval("truth / sd"),
    )
    how = dict.fromkeys(["studies", "holds", "found", "t_test"], "sum")
    how |= {"ratio": ["mean", "sem"]} | dict.fromkeys(["own_ratio", "se_in_sds", "d"], "mean")
    for by in (["people", "outcome"], ["people"], ["design"]):
        print(table.groupby(by).agg(how).round(2).to_string())


def null(bank: Bank, studies: int, share: slice) -> None:
    plans = list(product(range(studies or 25), NULLS))[share]
    table = pd.concat(bank.study("null", *pair, 24, turn) for turn, pair in plans)
    table = table.assign(
        studies=1,
        false_positives=table.eval("low * high > 0"),
        t_test=table["own_p"] < 0.05,
        mean_z=table.eval("estimate / se"),
        d=table.eval("truth / sd"),
    )
    how = dict.fromkeys(["studies", "false_positives", "t_test"], "sum")
    for by in (["group", "outcome"], ["design"]):
        print(table.groupby(by).agg(how | {"mean_z": "mean", "d": "mean"}).round(2).to_string())


def people(bank: Bank, *_) -> None:
    """Pooled depth against own, in populations anywhere, and in one near the prior's centre."""
    rows = []
    for group in [name for name, each in GROUPS.items() if each.scattered] + ["short", "base"]:
        table = table_of(posteriors := bank.people({group: 40}))
        found = pool_study(table, posteriors, StatisticsSettings(), wanted=[DESCRIPTION])
        pooled, true = found["people"].query("quantity == 'planning_depth'"), bank.true(table)
        low, median, high = pooled[["pooled_low", "pooled", "pooled_high"]].to_numpy().T
        rows.append(
            {
                "centre": "scattered" if GROUPS[group].scattered else "near",
                "moves": GROUPS[group].moves,
                "own": np.mean((table["planning_depth"] - true) ** 2),
                "pooled": np.mean((median - true) ** 2),
                "holds": np.mean((low <= true) & (true <= high)),
            }
        )
        print(group, rows[-1], flush=True)
    means = pd.DataFrame(rows).groupby(["centre", "moves"]).mean()
    print(means.assign(own=means["own"] ** 0.5, pooled=means["pooled"] ** 0.5).round(2))


def predictor(bank: Bank, studies: int, _) -> None:
    """Elo rises by 20 with each move of true depth."""
    rows, asked = [], [Comparison(formula="elo ~ planning_depth", model="main")]
    for turn in range(studies or 12):
        table = table_of(posteriors := bank.people({"base": 40, "planning_depth": 40}, turn))
        table["elo"] = 20 * bank.true(table) + np.random.default_rng(turn).normal(0, 40, len(table))
        found = pool_effects(table, posteriors, asked, draws=DRAWS, seed=turn, repeats=False)
        own = np.polyfit(table["planning_depth"], table["elo"], 1)[0]
        rows.append(found[["estimate", "se", "low", "high"]].assign(own=own))
    table = pd.concat(rows).eval("holds = low <= 20 <= high")
    print(table.round(1), table.agg(["mean", "sem"]).round(2), sep="\n")


def _over_age(bank: Bank, posteriors: list[Posterior]) -> pd.DataFrame:
    """Age and Elo both go with true depth."""
    table, rng = table_of(posteriors), np.random.default_rng(1)
    depth = bank.true(table)
    ranks = pd.Series(depth + 1.2 * depth.std() * rng.standard_normal(len(depth))).rank(pct=True)
    age = (8 + 17 * ranks).round(1)
    elo = 20 * depth + 5 * age + rng.normal(0, 60, len(depth))
    print(f"true slope of depth on age in these people: {np.polyfit(age, depth, 1)[0]:.3f}")
    return table.assign(age=age, elo=elo)


def age(bank: Bank, *_) -> None:
    table = _over_age(bank, posteriors := bank.people({"base": 50, "planning_depth": 50}))
    asked = {"model": "main"}
    statistics = StatisticsSettings(
        comparisons=[{"formula": "planning_depth ~ age", **asked}],
        mediations=[{"cause": "age", "mediator": "planning_depth", "outcome": "elo", **asked}],
        norms=[{"people": list(table["participant"]), "adjust_for": "age", **asked}],
    )
    found = pool_study(table, posteriors, statistics, wanted=[EFFECTS])
    print(found["pooled_effects"][["contrast", "estimate", "se"]].to_string())
    print(found["mediation"][["path", "estimate", "se"]].to_string())
    norms = found["norms"].query("quantity == 'planning_depth'").dropna(subset="percentile")
    ages = norms.merge(table, on="participant")["age"]
    for name in ("norm_mean", "norm_median"):
        print(f"slope of {name}: {np.polyfit(ages, norms[name], 1)[0]:.3f}")


def cost(bank: Bank, units: int, _) -> None:
    groups = ["base", *MOVED_BY, "far_drop"]
    everyone = [each for g in groups for each in bank.people({g: len(bank.truth(g))})]
    table = _over_age(bank, posteriors := everyone[: units or 1000])
    asked = [{"formula": "planning_depth + feature_drop ~ age", "model": "main"}]
    started = time.process_time()
    found = pool_study(table, posteriors, StatisticsSettings(comparisons=asked))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(table)} units: {(time.process_time() - started) / 60:.1f} min, {megabytes:.0f} MB")
    print(found["pooled_effects"].dropna(axis=1).T, found["sampling"].T, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    checks = {each.__name__: each for each in (planted, null, people, predictor, age, cost)}
    parser.add_argument("folder", type=Path)
    parser.add_argument("checks", choices=checks, nargs="+")
    parser.add_argument("--studies", type=int, help="of each kind; for cost, the units")
    parser.add_argument("--share", default="1/1", help="run only the Kth of every N studies")
    arguments = parser.parse_args()
    first, every = map(int, arguments.share.split("/"))
    bank = Bank(arguments.folder)
    for name in arguments.checks:
        checks[name](bank, arguments.studies, slice(first - 1, None, every))


if __name__ == "__main__":
    main()
