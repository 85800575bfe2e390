"""How well moves decide `best_move_rate`, `foresight` and planning depth.

    python benchmarks/measures.py REFERENCE_DIR [people] [simulated] [errors]

The measures were designed on the first 15 people of the learning experiment, who are left out.
Brackets hold 95% intervals, from resampling people.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from plyfit.analysis import paper_positions, with_measures
from plyfit.data import UNIT, read_moves
from plyfit.fitting import FitSettings, fit_posterior, simulate_moves
from plyfit.measures.play import PlayMeasure
from plyfit.models import get_model

MAIN, MEASURES = get_model("main"), ["best_move_rate", "foresight", "planning_depth"]
PRIOR = FitSettings().space(MAIN).prior
PRIORS = {
    "default": FitSettings(),
    "wider": FitSettings(prior=replace(PRIOR, sd=2 * PRIOR.sd).spans),
    "narrow": FitSettings(prior="narrow"),
}
SIMULATED, FITTED, MOVES = 200, 24, 240


def estimates(moves: pd.DataFrame, fit: FitSettings, reference: pd.DataFrame) -> pd.Series:
    posterior = with_measures(fit_posterior(moves, MAIN, fit), MAIN, reference, fit)
    return posterior.values()[MEASURES].median()


def with_interval(statistic: Callable[[np.ndarray], float], people: np.ndarray) -> str:
    resampled = np.random.default_rng(0).choice(people, (2000, len(people)))
    low, high = np.quantile(list(map(statistic, resampled)), [0.025, 0.975])
    return f"{statistic(people):.3f} ({low:.3f} to {high:.3f})"


def mean_r(columns: np.ndarray) -> float:
    """The mean correlation of each pair of columns. The last axis has the columns."""
    r = np.corrcoef(columns.reshape(-1, columns.shape[-1]).T)
    return r[np.triu_indices(len(r), 1)].mean()


def people(moves: pd.DataFrame, reference: pd.DataFrame) -> None:
    is_new = (moves["experiment"] == "learning") & (moves["participant"].astype(int) > 15)
    moves = moves[is_new | (moves["experiment"] == "time pressure")]
    found = pd.DataFrame(
        {
            (experiment, person, int(condition), prior): estimates(own, fit, reference)
            for (experiment, person, condition), own in moves.groupby(UNIT)
            for prior, fit in PRIORS.items()
        }
    ).T.rename_axis([*UNIT, "prior"])
    for experiment, rows in found.groupby("experiment"):
        print(f"\n{experiment}\n{rows.xs('default', level='prior').corr().round(2)}")
        for name in MEASURES:
            table = rows[name].unstack("prior")[list(PRIORS)]
            own = table.to_numpy().reshape(len(table.groupby("participant")), -1, len(PRIORS))
            print(name, "means", table.mean().round(2).to_dict(), f"SD {own[..., 0].std():.3f}")
            for other in range(1, len(PRIORS)):
                r = with_interval(mean_r, own[..., [0, other]])
                print(f"  r of the default and the {list(PRIORS)[other]} prior: {r}")
            print("  r between conditions:", with_interval(mean_r, own[..., 0]))


def simulated(moves: pd.DataFrame, reference: pd.DataFrame) -> None:
    """People of the prior, with one parameter at its 10th and at its 90th percentile."""
    rng, foresight = np.random.default_rng(23), PlayMeasure.all_of(MAIN)["foresight"]
    crowd = pd.DataFrame(PRIOR.named(rng.standard_normal((SIMULATED, len(PRIOR)))))
    ends = PRIOR.at_scores(np.outer([-1.2816, 1.2816], np.ones(len(PRIOR))))
    played = moves[moves["experiment"] == "human-vs-human"]

    def true(values: dict[str, float], seed: int) -> float:
        return foresight.by_engine(values, 2, seed)

    def fitted(values: dict[str, float], seed: int) -> float:
        own = simulate_moves(played.sample(MOVES, random_state=seed), MAIN, values, seed)
        return estimates(own.assign(participant=""), FitSettings(), reference)["foresight"]

    for name in ("stopping_prob", "lapse_rate", "center_weight", "feature_drop"):
        for measure, count in ((true, SIMULATED), (fitted, FITTED)):
            low, high = (
                list(map(measure, crowd.assign(**{name: end}).to_dict("records"), range(count)))
                for end in ends[:, PRIOR.index(name)]
            )
            change = with_interval(np.mean, np.subtract(high, low))
            print(f"Change in {measure.__name__} foresight with {name}: {change}", flush=True)


def errors(moves: pd.DataFrame, reference: pd.DataFrame) -> None:
    """A posterior's mean of each measure, less the engine's at the same draws."""
    moves, found = (
        moves[(moves["experiment"] == "time pressure") & (moves["condition"] == "10")],
        [],
    )
    for _, own in moves.groupby(UNIT):
        draws = with_measures(fit_posterior(own, MAIN), MAIN, reference).values()[:100]
        for name, measure in PlayMeasure.all_of(MAIN).items():
            each = enumerate(draws[MAIN.names].to_dict("records"))
            engine = np.mean([measure.by_engine(values, 1, seed) for seed, values in each])
            found.append((name, draws[name].mean() - engine, draws[name].std()))
    table = pd.DataFrame(found, columns=["measure", "error", "posterior SD"])
    print(table.groupby("measure").agg(["mean", "std"]).round(3))


if __name__ == "__main__":
    data = Path(sys.argv[1]) / "data"
    for part in (people, simulated, errors):
        if part.__name__ in (sys.argv[2:] or [part.__name__]):
            part(read_moves(data / "lab_moves.csv"), paper_positions(data).assign(value=np.nan))
