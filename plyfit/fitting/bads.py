"""The `bads` optimiser: PyBADS on estimates of the loss by inverse binomial sampling."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from plyfit.fitting.optimum import FitStep, Optimum, Report
from plyfit.fitting.space import Space
from plyfit.likelihood.ibs import affordable, share_repeats
from plyfit.likelihood.observed import Observed
from plyfit.models.policy import Floats
from plyfit.seeds import derive_seed

HOPELESS = 1.0
"""An evaluation is abandoned once its loss per move is sure to exceed chance by this much."""
_SMALLEST_SD = 0.1
_REPEATS, _EVALUATIONS, _FEWEST_EVALUATIONS = 5, 2000, 60
_STOP_REASONS = {"max_fun_evals": "evaluation limit", "max_iter": "step limit"}


class Target:
    """The noisy function that PyBADS minimises. It seeds and records each evaluation."""

    def __init__(self, space: Space, observed: Observed, repeats: float, seed: int) -> None:
        self.space, self.seed, self.model = space, seed, space.model.jointly()
        self.observed = observed = observed.for_fitting(space.model)
        policy = self.model.policy(space.frozen | space.start)
        repeats = affordable(repeats, policy, observed, seed)
        self.repeats = share_repeats(policy, observed, repeats, seed)
        self.trace: list[FitStep] = []
        self.totals: list[float] = []

    def __call__(self, point: Floats) -> tuple[float, float]:
        """The summed loss plus the prior's penalty, and its standard deviation."""
        point = np.array(point, dtype=float).ravel()
        values = self.space.at(point)
        # An abandoned estimate is a lower bound above this limit, so it never passes for good.
        found = self.model.policy(values).likelihood(
            self.observed.positions,
            self.observed.squares,
            self.repeats,
            derive_seed(self.seed, len(self.trace)),
            give_up_above=float(self.observed.chance.mean()) + HOPELESS,
        )
        self.trace.append(FitStep("bads", values, float(found.nll.mean()), int(found.draws.sum())))
        self.totals.append(float(found.nll.sum()) + self.space.penalty(point))
        return self.totals[-1], max(float(np.sqrt(found.variance.sum())), _SMALLEST_SD)


def optimise(space: Space, observed: Observed, effort: float, seed: int, report: Report) -> Optimum:
    """Run PyBADS once, from the space's start."""
    from pybads import BADS

    target = Target(space, observed, _REPEATS * effort, seed)
    evaluations = max(round(_EVALUATIONS * min(effort, 1)), _FEWEST_EVALUATIONS)
    failed_inside: list[Exception] = []

    def evaluate(point: Floats) -> tuple[float, float]:
        report(min(len(target.trace) / evaluations, 1.0))
        try:
            return target(point)
        except Exception as error:
            failed_inside.append(error)
            raise

    # PyBADS wants its start and its plausible box strictly inside the bounds.
    margin = np.minimum(0.01 * (space.highest - space.lowest), 0.1)
    inside = (space.lowest + margin, space.highest - margin)
    options = {
        "display": "off",
        "show_tips": False,
        "uncertainty_handling": True,
        "specify_target_noise": True,
        "nonlinear_scaling": False,
        "max_fun_evals": evaluations,
        "tol_mesh": 1e-3,
        "random_seed": target.seed,
    }
    with _quietly():
        optimiser = BADS(
            evaluate,
            np.clip(space.prior.standardised(space.start), *inside),
            space.lowest,
            space.highest,
            *(np.clip(corner, *inside) for corner in space.plausible),
            options=options,
        )
        try:
            result = optimiser.optimize()
        except (np.linalg.LinAlgError, ValueError, IndexError) as error:
            if failed_inside or not target.trace:
                raise
            # Its surrogate can fail in mid-run, which is no reason to lose the best point so far.
            best = target.trace[np.argmin(target.totals)]
            return Optimum(best.values, f"PyBADS failed: {error}", target.trace)
    reasons = [text for option, text in _STOP_REASONS.items() if option in result["message"]]
    reason = reasons[0] if reasons else "converged"
    return Optimum(space.at(np.ravel(result["x"])), reason, target.trace)


@contextmanager
def _quietly() -> Iterator[None]:
    """Keep PyBADS from pointing the root logger at standard output, where results go."""
    root, blocker = logging.getLogger(), logging.NullHandler()
    root.addHandler(blocker)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        root.removeHandler(blocker)
