"""`plyfit power` against studies that are drawn from simulated and fitted people.

    python benchmarks/power.py FOLDER calibrate    # the defaults in plyfit/power/precision.py
    python benchmarks/power.py FOLDER validate     # on the other people
    python benchmarks/power.py FOLDER shortcut     # validate's p values against pool_effects'

FOLDER holds the posteriors and true measures that uncertainty.py keeps. A study draws people with
replacement, with chances that are tilted to give the effect. To save time, its t tests are done
in one step. Within people, two persons whose true values suit stand for one.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtr, softmax

from plyfit.fitting.posterior import Posterior
from plyfit.formula import parse_formula
from plyfit.population.effects import mixture_interval, pool_effects
from plyfit.population.pooled import pool_rows, quantities_of
from plyfit.power.people import scaled
from plyfit.power.plan import Plan
from plyfit.power.precision import MOVES_A_GAME, default_precision, error_of, pooled
from plyfit.results.tables import KEY
from plyfit.stats.settings import Comparison

LENGTHS = 60, 240
CALIBRATED_ON, STUDIES, DRAWS = 25, 100, 200
CLIPPED_SD = 0.912  # of a standard normal, clipped to its middle 90%
POINTS = [  # measure, design, effect, people, moves
    ("planning_depth", "between", 0.8, 40, 240),
    ("planning_depth", "between", 0.8, 160, 60),
    ("planning_depth", "between", 0.8, 100, 240),
    ("planning_depth", "within", 0.5, 60, 240),
    ("planning_depth", "slope", 0.4, 80, 240),
]


def load(folder: Path, people: pd.Index, moves: int) -> list[Posterior]:
    paths = (folder / "posteriors" / f"simulated.{each}.{moves}.npz" for each in people)
    return [Posterior.load(path) for path in paths if path.exists()]


def calibrate(folder: Path, truth: pd.DataFrame) -> None:
    studies = [pooled(load(folder, truth.index[:CALIBRATED_ON], moves)) for moves in LENGTHS]
    falls = []
    # Many true values of w_four lie where moves hardly depend on it.
    for name in (each for each in quantities_of(studies[0].posteriors) if each != "w_four"):
        true = scaled(name, truth[name].to_numpy())
        # A few outlying published weights would pass for a spread that is easy to measure.
        sd = min(true.std(), true.clip(*np.quantile(true, [0.05, 0.95])).std() / CLIPPED_SD)
        (few, many), cautions = zip(*(error_of(each, name) for each in studies), strict=True)
        falls.append(np.log(few / many) / np.log(LENGTHS[1] / LENGTHS[0]))
        print(f'    "{name}": ({sd:.3g}, {np.sqrt(few * many):.3g}, {np.mean(cautions):.3g}),')
    print(f"_FALL = {np.mean(falls):.2f}")


def tilted(scores: np.ndarray, mean: float) -> np.ndarray:
    return softmax(scores * brentq(lambda tilt: softmax(tilt * scores) @ scores - mean, -9, 9))


def draw_study(
    plan: Plan, people: int, scores: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each unit: whose posterior it has, its predictor, and its person."""
    count, effect, person = len(scores), plan.effect, np.arange(people)
    if plan.design == "slope":
        rows = rng.integers(count, size=people)
        noise = rng.normal(0, np.sqrt(1 - effect**2), people)
        return rows, effect * scores[rows] / scores.std() + noise, person
    chances = [tilted(scores, side * effect / 2) for side in (-1, 1)]
    if plan.design == "between":
        rows = np.concatenate([rng.choice(count, people // 2, p=each) for each in chances])
        return rows, np.repeat([0.0, 1.0], people // 2), person
    order, rho = np.argsort(scores), plan.correlation
    shares = ndtr(rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], people).T)
    rows = [order[chances[k][order].cumsum()[:-1].searchsorted(shares[k])] for k in (0, 1)]
    return np.concatenate(rows), np.repeat([0.0, 1.0], people), np.tile(person, 2)


def as_a_study(
    drawn: list[Posterior], x: np.ndarray, person: np.ndarray
) -> tuple[pd.DataFrame, list[Posterior]]:
    """The participants table, and the posteriors under its names."""
    own = [
        replace(each, key=("", str(who), str(unit), "main"))
        for unit, (each, who) in enumerate(zip(drawn, person, strict=True))
    ]
    return pd.DataFrame([each.key for each in own], columns=KEY).assign(x=x), own


def signed_p(plan: Plan, table: pd.DataFrame, posteriors: list[Posterior], seed: int) -> float:
    """As `pool_effects`. Negative if the estimate is."""
    pooled = pool_rows(table, posteriors, parse_formula("y ~ x"), draws=DRAWS, seed=seed)
    values, x = pooled.trusted_draws(plan.precision.measure), table["x"].to_numpy()
    if plan.design == "within":
        changes = values[:, x == 1] - values[:, x == 0]
        df, estimates = changes.shape[1] - 1, changes.mean(axis=1)
        errors = changes.std(axis=1) / np.sqrt(df)
    else:
        df, x = len(x) - 2, x - x.mean()
        estimates = values @ x / (x @ x)
        errors = np.sqrt((values - estimates[:, None] * x).var(axis=1) * len(x) / df / (x @ x))
    return mixture_interval(estimates, errors, np.full(DRAWS, df))[2] * np.sign(estimates.mean())


def validate(folder: Path, truth: pd.DataFrame, against_the_whole: bool) -> None:
    fitted = {moves: load(folder, truth.index[CALIBRATED_ON:], moves) for moves in LENGTHS}
    rng = np.random.default_rng(1)
    for measure, design, effect, people, moves in POINTS[: 1 if against_the_whole else None]:
        plan = Plan(design, effect, default_precision(measure))
        true = scaled(measure, truth.loc[[p.key[1] for p in fitted[moves]], measure].to_numpy())
        scores, found = (true - true.mean()) / plan.precision.sd, []
        for seed in range(10 if against_the_whole else STUDIES):
            rows, x, person = draw_study(plan, people, scores, rng)
            table, own = as_a_study([fitted[moves][row] for row in rows], x, person)
            found.append(signed_p(plan, table, own, seed))
            if against_the_whole:
                table[measure] = [each.values()[measure].median() for each in own]
                whole = pool_effects(
                    table, own, [Comparison(formula=f"{measure} ~ x", model="main")]
                )
                print(
                    f"p {abs(found[-1]):.3f}, and by pool_effects {whole['p'][0]:.3f}", flush=True
                )
        power = np.mean([0 <= p < plan.alpha for p in found])
        medians = [np.median(each.normal_scores(measure)) for each in fitted[moves]]
        print(
            f"{measure}, {design} {effect}, {people} people, {moves} moves: predicted "
            f"{plan.power(people, moves / MOVES_A_GAME):.0%}, found {power:.0%}. From {len(true)} "
            f"people with SD {true.std():.3g}, r {np.corrcoef(true, medians)[0, 1]:.2f} "
            f"(predicted {(1 + plan.noise(moves / MOVES_A_GAME)) ** -0.5:.2f})",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("what", choices=["calibrate", "validate", "shortcut"])
    arguments = parser.parse_args()
    truth = pd.read_parquet(arguments.folder / "depths.parquet").set_index("participant")
    if arguments.what == "calibrate":
        calibrate(arguments.folder, truth)
    else:
        validate(arguments.folder, truth, arguments.what == "shortcut")


if __name__ == "__main__":
    main()
