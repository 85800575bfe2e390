"""What a model makes of a position: its moves, its features, and one search."""

import math
import time
from dataclasses import asdict
from functools import cache, reduce
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from plyfit.errors import PlyfitError
from plyfit.explorer.contents import Contents
from plyfit.explorer.questions import InPosition, ModelChoice, OnBoard
from plyfit.games.board import BoardState
from plyfit.models import Policy, Positions, SearchPolicy
from plyfit.models.policy import Simulation
from plyfit.models.trace import Step

SEARCHES = 2000
SEED = 0
PILOTS = (1, 4, 16, 64)
MOST_SECONDS = 3
MOST_STEPS = 1000


class Chosen(OnBoard):
    model: ModelChoice = ModelChoice()


class Thought(InPosition):
    model: ModelChoice = ModelChoice()

    def policy(self, contents: Contents) -> Policy:
        model, values = self.model.resolve(contents, self.board)
        return model.policy(values)

    def search_policy(self, contents: Contents) -> SearchPolicy:
        if not isinstance(policy := self.policy(contents), SearchPolicy):
            raise PlyfitError(f"the model {self.model.name} does not search over features")
        return policy


class Prediction(Thought):
    seconds: Annotated[float, Field(gt=0, le=MOST_SECONDS)] = MOST_SECONDS


class OneSearch(Thought):
    sample: Annotated[int, Field(ge=0, lt=SEARCHES)] = 0


def simulate_within(policy: Policy, positions: Positions, seconds: float) -> tuple[Simulation, int]:
    """SEARCHES searches of each position, or as many as pilot runs say will fit in `seconds`."""
    # CPU time makes the number independent of the machine's load, but misses a strategy's process.
    clock = time.thread_time if isinstance(policy, SearchPolicy) else time.monotonic
    samples, simulation = 0, None
    affordable = 1
    for wanted in (*PILOTS, SEARCHES):
        if min(wanted, affordable) <= samples:
            break
        samples, started = min(wanted, affordable), clock()
        simulation = policy.simulate(positions, samples, SEED)
        affordable = int(seconds * samples / max(clock() - started, 1e-9))
    assert simulation
    return simulation, samples


def parameter_values(contents: Contents, ask: Chosen) -> dict[str, float]:
    return ask.model.resolve(contents, ask.board)[1]


def predict(contents: Contents, ask: Prediction) -> dict[str, Any]:
    simulation, samples = simulate_within(ask.policy(contents), ask.batch, ask.seconds)
    return {
        "searches": samples,
        "complete": samples == SEARCHES,
        "probabilities": (simulation.counts[0] / samples).tolist(),
        **{
            name: _number(getattr(simulation, name)[0])
            for name in ("depth", "iterations", "branching")
        },
    }


def evaluate(contents: Contents, ask: Thought) -> dict[str, Any]:
    heuristic, batch = ask.search_policy(contents).heuristic, ask.batch
    sides = (ask.black, ask.white), (ask.white, ask.black)
    centre = heuristic.center_weight * heuristic.features.centrality
    return {
        "value": float(heuristic.values(batch)[0]),
        "gains": [_number(gain) for gain in heuristic.gains(batch)[0]],
        "features": [[asdict(each) for each in heuristic.features_of(*side)] for side in sides],
        "centre": [
            sum(worth for square, worth in enumerate(centre.tolist()) if own >> square & 1)
            for own, _ in sides
        ],
    }


def trace(contents: Contents, ask: OneSearch) -> dict[str, Any]:
    policy = ask.search_policy(contents)
    if policy.planner.algorithm != "best_first":
        raise PlyfitError(
            f"only a best-first search can be stepped through, and {ask.model.name} is not one"
        )
    search = policy.trace(ask.black, ask.white, SEED, sample=ask.sample, max_steps=MOST_STEPS)
    dropped = {feature: index for index, feature in enumerate(search.dropped)}

    @cache
    def overlooked(plan: tuple[int, ...]) -> list[list[int]]:
        """Which dropped features each side would have at the end of `plan`."""
        end = reduce(BoardState.after, plan, ask.board.state(ask.black, ask.white))
        return [
            [dropped[each] for each in policy.heuristic.features_of(*side) if each in dropped]
            for side in ((end.black, end.white), (end.white, end.black))
        ]

    return {
        "move": search.move,
        "lapsed": search.lapsed,
        "iterations": search.iterations,
        "features": len(policy.heuristic.features.features),
        "dropped": [vars(feature) for feature in search.dropped],
        "steps": [
            {**_describe_step(step), "overlooked": overlooked(step.principal_variation)}
            for step in search.steps
        ],
    }


def _describe_step(step: Step) -> dict[str, Any]:
    return {
        "path": step.path,
        "children": [[move, _value(value)] for move, value in step.children.items()],
        "backed_up": [_value(value) for value in step.backed_up],
        "variation": step.principal_variation,
        "best": step.best_move,
    }


def _value(value: float) -> float | str:
    return round(value, 3) if math.isfinite(value) else "win" if value > 0 else "loss"


def _number(value: np.float64) -> float | None:
    return float(value) if np.isfinite(value) else None
