"""How often the intervals of percentiles and of indirect effects hold the truth.

    python benchmarks/questions.py norms|mediation [--studies N]

Posteriors are normal: each comes from one noisy reading, under a standard normal prior.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from plyfit.fitting import Posterior
from plyfit.likelihood.prior import Prior
from plyfit.population.mediation import INDIRECT, mediate
from plyfit.population.norms import against_norms
from plyfit.results.tables import KEY
from plyfit.stats.settings import Mediation, Norms

PRIOR = Prior(np.array(["x"]), np.array(["linear"]), *np.array([[0.0], [1], [-9], [9]]), np.eye(1))
STANDARD = ndtri((np.arange(400) + 0.5) / 400)[:, None]
DRAWS = 200


def study(
    truth: np.ndarray, error: float, rng: np.random.Generator, **columns: np.ndarray
) -> tuple[pd.DataFrame, list[Posterior]]:
    posteriors = []
    for name, reading in enumerate(rng.normal(truth, error)):
        points = reading / (1 + error**2) + error / np.hypot(1, error) * STANDARD
        key = ("", str(name), "", "m")
        posteriors.append(Posterior(key, 100, PRIOR, points))
    table = pd.DataFrame([each.key for each in posteriors], columns=KEY)
    return table.assign(x=[each.points.mean() for each in posteriors], **columns), posteriors


def norms(studies: int, rng: np.random.Generator) -> None:
    """The norms lie off the prior's middle and rise with age. Three people are placed in each."""
    scores = np.array([0, -1, -2.5])
    question = Norms(group={"group": "norm"}, measures="x", adjust_for="age", model="m")
    print("people  error/SD  at percentile: covered (width), called unusual")
    for people, error in [(8, 0.25), (8, 0.5), (40, 0.25), (40, 0.5)]:
        found = []
        for seed in range(studies):
            age = rng.uniform(20, 80, people + 3)
            truth = 0.6 + 0.01 * (age - 50) + 0.5 * np.r_[scores, rng.standard_normal(people)]
            group = np.repeat(["case", "norm"], [3, people])
            given = study(truth, error, rng, age=age, group=group)
            table = against_norms(*given, [question], draws=DRAWS, seed=seed)
            found.append(table[["percentile_low", "percentile_high"]].to_numpy())
        (low, high), true = np.array(found).T, 100 * ndtr(scores)[:, None]
        columns = [(low <= true) & (true <= high), high - low, (high < 5) | (low > 95)]
        cells = zip(true[:, 0], *np.mean(columns, axis=2), strict=True)
        said = (f"{t:.1f}: {c:.1%} ({w:.0f}), {u:.1%}" for t, c, w, u in cells)
        print(people, error / 0.5, *said, sep="    ")


def mediation(studies: int, rng: np.random.Generator) -> None:
    """60 people, whose mediator is read with an error as large as its own spread."""
    question = [Mediation(cause="age", mediator="x", outcome="elo", model="m")]
    print("a, b, direct: median estimate, covered, clear; the same on the posteriors' means")
    for a, b, direct in [(0.4, 1, 0), (0.4, 0, 0.4), (0, 1, 0.4)]:
        found = []
        for seed in range(studies):
            age = rng.standard_normal(60)
            truth = rng.normal(a * age, 0.5)
            elo = rng.normal(b * truth + direct * age, 0.5)
            table, posteriors = study(truth, 0.5, rng, age=age, elo=elo)
            both = (mediate(table, p, question, draws=DRAWS, seed=seed) for p in (posteriors, []))
            found.append([t.loc[t["path"] == INDIRECT, ["estimate", "low", "high"]] for t in both])
        said = (
            f"{np.median(size):.2f}, {((low <= a * b) & (a * b <= high)).mean():.1%}, "
            f"{(low * high > 0).mean():.1%}"
            for size, low, high in np.array(found)[:, :, 0].transpose(1, 2, 0)
        )
        print((a, b, direct), *said, sep="    ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", choices=["norms", "mediation"])
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    run = norms if options.question == "norms" else mediation
    run(options.studies, np.random.default_rng(options.seed))
