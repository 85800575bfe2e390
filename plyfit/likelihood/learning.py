"""Learning a likelihood in rounds: simulate, train, and check on fresh positions."""

import logging
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from plyfit.io.progress import Progress
from plyfit.likelihood.divergence import kl_divergences
from plyfit.likelihood.inputs import incidence
from plyfit.likelihood.learnt import LearntLikelihood
from plyfit.likelihood.prior import Prior
from plyfit.likelihood.simulations import (
    POINTS,
    POSITIONS,
    Block,
    SimulationDesign,
    played_positions,
    simulate_block,
)
from plyfit.models.search import TreeSearch
from plyfit.models.times import mean_budget
from plyfit.results.posteriors import read_arrays, write_arrays
from plyfit.seeds import derive_seed

log = logging.getLogger(__name__)

_STEPS_A_BLOCK = 80
"""Simulating a block takes about as long as so many steps of training."""
_CHECK_SAMPLES = 400


class LearningRound(NamedTuple):
    blocks: int
    """In all, with those of earlier rounds."""
    steps: int
    rate: float
    checks: int
    """The positions on which its error is then measured."""

    def times(self, factor: float) -> "LearningRound":
        blocks, steps, checks = (
            math.ceil(factor * n) for n in (self.blocks, self.steps, self.checks)
        )
        return LearningRound(blocks, steps, self.rate, max(checks, 2))


def learn(
    start: LearntLikelihood,
    design: SimulationDesign,
    prior: Prior,
    rounds: Sequence[LearningRound],
    good_enough: float,
    seed: int,
    folder: Path,
    threads: int = 1,
    progress: Progress | None = None,
) -> LearntLikelihood:
    """Go through the `rounds`, until the KL divergence over `prior` is `good_enough`.

    `folder` keeps the simulations and the state of training, so that a second call goes on from
    where the first was stopped, and ends with the same weights.
    """
    from plyfit.likelihood.training import Examples, train

    learnt, model, done, total = start, design.model, 0, 0

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        if progress:
            progress(done, total)

    def examples(number: int) -> Examples:
        path = folder / f"block {number}.npz"
        if not path.exists():
            write_arrays(simulate_block(design, derive_seed(seed, "block", number))._asdict(), path)
        block = Block(**read_arrays(path))
        values = {**model.fixed, **dict(zip(design.prior.names, block.values.T, strict=True))}
        return Examples(
            start.inputs(block.positions, model),
            np.broadcast_to(design.prior.standardised(values), block.values.shape).astype("f4"),
            block.squares,
            np.log2(block.iterations.clip(1) / mean_budget(values), dtype=np.float32),
            np.nan_to_num(block.trees, nan=1).astype(np.float32),
        )

    blocks: list[Examples] = []
    # Only the engine's searches run side by side.
    workers = ThreadPoolExecutor(threads if isinstance(model.planner, TreeSearch) else 1)
    try:
        for number, (count, steps, rate, checks) in enumerate(rounds):
            total += _STEPS_A_BLOCK * (count - len(blocks)) + steps
            for block in workers.map(examples, range(len(blocks), count)):
                blocks.append(block)
                advance(_STEPS_A_BLOCK)
            weights = train(
                learnt.weights,
                blocks,
                incidence(model.board),
                steps,
                rate,
                derive_seed(seed, "steps", number),
                folder / f"round {number}.npz",
                advance,
            )
            learnt = replace(learnt, weights=weights, searches=count * POSITIONS * POINTS)
            draws = derive_seed(seed, "check", number)
            learnt = workers.submit(_checked, learnt, design, prior, checks, draws).result()
            log.info("After %d searches, the KL divergence is %.3f.", learnt.searches, learnt.kl)
            if learnt.kl <= good_enough:
                break
    finally:
        workers.shutdown(cancel_futures=True)
    return learnt


def _checked(
    learnt: LearntLikelihood, design: SimulationDesign, prior: Prior, count: int, seed: int
) -> LearntLikelihood:
    rng = np.random.default_rng(seed)
    positions = played_positions(design, count, rng)
    values = prior.named(rng.standard_normal((count, len(prior))))
    found = kl_divergences(learnt, design.model, positions, values, _CHECK_SAMPLES, seed)
    return replace(learnt, kl=float(found.mean()), kl_se=float(found.std(ddof=1) / count**0.5))
