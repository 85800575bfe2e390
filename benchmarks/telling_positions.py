"""Foresight from the short test, from an adaptive test, and from the positions of human games.

    python benchmarks/telling_positions.py REFERENCE_DIR [PEOPLE]

The engine plays fresh people of the default population, once in each position, and each is fitted.
Their true foresight is the engine's too, so an error of the learnt likelihood counts against a set.
Brackets hold 95% intervals, from resampling people.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from plyfit.analysis import paper_positions
from plyfit.data import read_positions
from plyfit.experiment.site import SHORT_TEST
from plyfit.fitting import FitSettings, PosteriorSettings, fit_posterior
from plyfit.fitting.emulator import emulate
from plyfit.games.solving import Solver
from plyfit.measures.play import PlayMeasure, likelihood_in
from plyfit.models import Positions, get_model
from plyfit.power import positions as design
from plyfit.power.people import AssumedPopulation

MODEL = get_model("main")
BOARD, PRIOR = MODEL.board, FitSettings().space(MODEL).prior
POPULATION, FORESIGHT = AssumedPopulation.expected(PRIOR), PlayMeasure.all_of(MODEL)["foresight"]
FIXED = read_positions(SHORT_TEST).to_numpy()
PARTICLES, AT_A_STEP, VARIED, DRAWS = 1000, 16, 300, 100


class Adaptive:
    """The fixed test's criterion and rules, averaged over the posterior of the answers so far.

    The posterior is a weight on each of some simulated people, so a step is a few small matrix
    products, which a browser could do. The pool holds the fixed test, tests for four kinds of
    people, and those of their variations that suit some person best.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, people = rng, POPULATION.draw(PARTICLES, rng)
        self.criterion = design.Criterion(MODEL, POPULATION, "foresight", people)
        self.of_fixed = self.information(FIXED).sum(axis=0)
        tests = [FIXED]
        for signs in product([-1, 1], repeat=2):
            axes = POPULATION.root[[PRIOR.index("stopping_prob"), PRIOR.index("feature_drop")]]
            kind = replace(POPULATION, centre=signs @ axes, root=0.7 * POPULATION.root)
            test = design.telling_positions(MODEL, kind, "foresight", 40, rng, lambda *_: None)
            tests.append(test.to_numpy())
        varied = [design.variations(each, BOARD, rng)[:20] for each in np.vstack(tests)]
        gains = np.vstack([self.criterion.gains(each, self.of_fixed) for each in varied])
        best_rank = (-gains).argsort(axis=0).argsort(axis=0).min(axis=1)
        pool = np.vstack([*tests, np.vstack(varied)[best_rank.argsort(kind="stable")[:VARIED]]])
        solver = Solver(BOARD, table_mb=4, max_nodes=design.SOLVER_NODES)
        self.pool = pool[[design.matters(each, solver) for each in pool]]
        self.of_pool = self.information(self.pool).swapaxes(0, 1).copy()
        self.are_apart = design.are_apart(self.pool, self.pool, BOARD)
        self.positions = Positions.from_bitboards(*self.pool.T)
        self.chances = likelihood_in(self.positions, MODEL).square_probabilities(
            PRIOR.named(people)
        )

    def information(self, stones: np.ndarray) -> np.ndarray:
        return np.array([self.criterion.information(each[None])[0] for each in stones])

    def next_row(self, rows: list[int], likely: np.ndarray) -> int:
        """It looks ahead, by taking the moves to come for a weaker copy of the fixed test's."""
        own, to_come = self.of_pool[likely], 0.7 * (1 - len(rows) / len(FIXED))
        known = own[:, rows].sum(axis=1) + to_come * self.of_fixed[likely]
        unknown = self.criterion.unknown(known, likely).astype(np.float32)
        squares = (unknown[:, :, None] * unknown[:, None]).reshape(len(likely), -1, 1)
        gain = (own.reshape(*own.shape[:2], -1) @ squares).sum(axis=0)[:, 0]
        is_new = self.are_apart[rows].all(axis=0)
        return int(np.lexsort((gain, design.suit(self.pool, len(rows), BOARD), is_new))[-1])

    def test(self, values: dict[str, float], seed: int) -> np.ndarray:
        rows, weights = [], np.ones(PARTICLES)
        for _ in FIXED:
            likely = self.rng.choice(PARTICLES, AT_A_STEP, p=weights / weights.sum())
            rows.append(row := self.next_row(rows, likely))
            # A seed and a position decide a move, so `fitted` gets the same one.
            counts = MODEL.policy(values).simulate(self.positions[row : row + 1], 1, seed).counts
            legal = self.positions[row : row + 1].legal_moves(BOARD)
            weights = weights * self.chances[row, counts[legal].argmax()]
        return self.pool[rows]

    def at_best(self, people: int = 200) -> np.ndarray:
        """Expected squared errors: of the fixed test, and of one chosen knowing the person."""
        variances = []
        for person in np.arange(people)[:, None]:
            rows: list[int] = []
            for _ in FIXED:
                rows.append(self.next_row(rows, person))
            both = np.array([self.of_fixed[person[0]], self.of_pool[person[0], rows].sum(axis=0)])
            unknown = self.criterion.unknown(both, person.repeat(2))
            variances.append(unknown @ self.criterion.wanted[person[0]])
        return np.transpose(variances)


def by_engine(points: np.ndarray, samples: int, first_seed: int) -> np.ndarray:
    people = pd.DataFrame(PRIOR.named(points)).to_dict("records")
    return np.array([FORESIGHT.by_engine(p, samples, s) for s, p in enumerate(people, first_seed)])


def fitted(values: dict[str, float], stones: np.ndarray, seed: int) -> np.ndarray:
    """Draws from the posterior, after one move in each position."""
    moves = pd.DataFrame(stones, columns=["black", "white"])
    counts = MODEL.policy(values).simulate(Positions.of(moves), 1, seed).counts
    moves = moves.assign(square=counts.argmax(1), experiment="", participant="", condition="")
    return fit_posterior(moves, MODEL, settings=PosteriorSettings(effort=0.25)).points[:DRAWS]


def root(squares: np.ndarray, over: np.ndarray | None = None) -> str:
    """The root of a mean, or of a ratio of means."""
    over = np.ones_like(squares) if over is None else over
    rows = np.random.default_rng(0).integers(len(squares), size=(2000, len(squares)))
    low, high = np.quantile(squares[rows].sum(1) / over[rows].sum(1), [0.025, 0.975]) ** 0.5
    return f"{(squares.sum() / over.sum()) ** 0.5:.3f} ({low:.3f} to {high:.3f})"


def main(reference: str, count: str = "600") -> None:
    human = paper_positions(Path(reference) / "data")[["black", "white"]].to_numpy()
    rng = np.random.default_rng(2027)
    # As in the workflow, the engine corrects the network's foresight: here once, on other people.
    others = POPULATION.draw(300, rng)
    gaps = by_engine(others, 3, 10**6) - FORESIGHT.by_network(PRIOR.named(others))
    correction = emulate(others, gaps[:, None], np.ones(len(others)))

    people = POPULATION.draw(int(count), rng)
    # The product of the errors against two estimates of the truth holds none of their noise.
    truths = np.array([by_engine(people, 5, seed * 10**6) for seed in (2, 3)])
    print(f"SD of foresight {np.cov(truths)[0, 1] ** 0.5:.3f}", flush=True)
    errors, variances = {}, {}

    def report(name: str, test: Callable[[dict[str, float], int], np.ndarray]) -> None:
        each = enumerate(pd.DataFrame(PRIOR.named(people)).to_dict("records"))
        points = np.vstack([fitted(values, test(values, seed), seed) for seed, values in each])
        draws = FORESIGHT.by_network(PRIOR.named(points)) + correction(points)[:, 0]
        draws = draws.reshape(-1, DRAWS)
        low, median, high = np.quantile(draws, [0.025, 0.5, 0.975], axis=1, method="weibull")
        errors[name], variances[name] = (median - truths).prod(axis=0), draws.var(axis=1, ddof=1)
        truth = truths.mean(axis=0)
        print(
            f"{name}: RMSE {root(errors[name])}, bias {np.mean(median - truth):.3f}, posterior SD "
            f"{root(variances[name])}, cover {np.mean((low <= truth) & (truth <= high)):.1%}",
            flush=True,
        )

    report("fixed", lambda *_: FIXED)
    report("60 from games", lambda *_: rng.choice(human, 60, replace=False))
    report("240 from games", lambda *_: rng.choice(human, 240, replace=False))
    adaptive = Adaptive(rng)
    fixed, knowing = adaptive.at_best()
    print(f"Pool of {len(adaptive.pool)}. Knowing the person over fixed: {root(knowing, fixed)}")
    report("adaptive", adaptive.test)
    pairs = [("fixed", "60 from games"), ("fixed", "240 from games"), ("adaptive", "fixed")]
    for first, second in pairs:
        ratios = (root(each[first], each[second]) for each in (errors, variances))
        print("{} over {}: RMSE {}, posterior SD {}".format(first, second, *ratios))


if __name__ == "__main__":
    main(*sys.argv[1:])
