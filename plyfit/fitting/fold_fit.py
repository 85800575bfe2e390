"""Fitting one unit's folds: estimate from the training moves, then score by the engine."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from plyfit.fitting import bads
from plyfit.fitting.checkpoints import Checkpoint
from plyfit.fitting.importance import log_normal
from plyfit.fitting.optimum import FitStep, Optimum, Report
from plyfit.fitting.posterior import sample_posterior
from plyfit.fitting.settings import PRESETS, FitSettings
from plyfit.likelihood import LearntLikelihood, MoveLikelihood
from plyfit.likelihood.blas import one_thread
from plyfit.likelihood.ibs import estimate
from plyfit.likelihood.observed import Observed
from plyfit.models.model import Model
from plyfit.models.policy import Floats
from plyfit.players.strategy_process import cpu_seconds
from plyfit.results.fits import COLUMNS, LOSSES, UNRELIABLE, FoldFit, summarise_losses
from plyfit.seeds import derive_seed


class FoldFitter:
    """Fits by the learnt likelihood if it is given one, and otherwise by PyBADS."""

    def __init__(
        self,
        moves: pd.DataFrame,
        model: Model,
        settings: FitSettings,
        learnt: LearntLikelihood | None,
        threads: int,
    ) -> None:
        self.settings, self._learnt, self._threads = settings, learnt, threads
        self.weights = learnt.digest if learnt else ""
        self._preset = PRESETS[settings.preset]
        self.space, self._observed = settings.space(model), Observed.of(moves, model.board)
        self.fold_of = moves["fold"].to_numpy(np.int64, na_value=-1)

    @cached_property
    def _likelihood(self) -> MoveLikelihood | None:
        learnt, space = self._learnt, self.space
        return learnt.of_moves(self._observed, space.model, space.frozen) if learnt else None

    def fit(self, fold: int, seed: int, report: Report) -> Checkpoint:
        """The fold's `values`, `results`, `trace` and held-out `losses`, as plain data."""
        space, effort, held_out = self.space, self.settings.effort, self.fold_of == fold
        started = cpu_seconds()
        with one_thread():
            optimum = self._estimate(~held_out, derive_seed(seed, "fit"), report)
            expected = self._expected_losses(optimum.values)

        policy, repeats = space.model.policy(optimum.values), effort * self._preset.repeats
        # Between them, the folds' training losses score each move as often as its held-out loss.
        thinned = min(held_out.sum() / (~held_out).sum(), 1) or 1
        trained, tested = (
            estimate(
                policy,
                self._observed[rows],
                repeats * share,
                derive_seed(seed, part),
                self._threads,
                None if expected is None else expected[rows],
            )
            for part, rows, share in (("train", ~held_out, thinned), ("test", held_out, 1))
        )
        fit = FoldFit(
            summarise_losses(trained),
            summarise_losses(tested),
            np.nan if expected is None else float(expected[~held_out].mean()),
            self.weights,
            self._learnt.kl if self._learnt else np.nan,
            cpu_seconds() - started,
            self.settings.preset,
            optimum.stop_reason,
            space.bounds,
            list(dict.fromkeys([*space.at_bounds(optimum.values), *optimum.pressed])),
        )
        searches = np.cumsum([step.searches for step in optimum.trace]).tolist()
        trace = [
            {"step": number, "stage": step.stage, "searches": total, "nll": step.nll} | step.values
            for number, (step, total) in enumerate(zip(optimum.trace, searches, strict=True), 1)
        ]
        results = {name: each.value(fit) for name, each in COLUMNS.items() if each.value}
        if space.model.has_times:
            results |= self._score_times(optimum, self._observed[held_out], tested, repeats, seed)
        return {
            "values": optimum.values,
            "results": results,
            "trace": trace,
            "losses": tested[list(LOSSES)].to_dict("list"),
        }

    def _estimate(self, train: NDArray[np.bool_], seed: int, report: Report) -> Optimum:
        """It is given the training moves and nothing else."""
        if not len(self.space):
            return Optimum(self.space.frozen, "nothing to fit", [])
        if self._likelihood is not None:
            return self._posterior_centre(self._likelihood[train], seed)
        effort = self.settings.effort * self._preset.optimiser_effort
        return bads.optimise(self.space, self._observed[train], effort, seed, report)

    def _posterior_centre(self, likelihood: MoveLikelihood, seed: int) -> Optimum:
        """The mean, unless it falls between two modes. Then, the best draw."""
        space, prior, rng = self.space, self.space.prior, np.random.default_rng(seed)
        ess = self._preset.ess * self.settings.effort
        found, settled = sample_posterior(likelihood, prior, ess, rng)
        centre = found.weights @ found.points
        height = likelihood.log_probabilities(prior.named(centre)).sum() + log_normal(centre)
        if found.weights @ (found.log_posterior > height) > 0.5:
            centre = found.points[found.log_posterior.argmax()]
        moves, counts = len(likelihood), np.diff([0, *(each.points for each in found.rounds)])
        trace = [
            FitStep(
                "sampling", space.values(prior.values(mean)), -height / moves, int(count) * moves
            )
            for (_, mean, height), count in zip(found.rounds, counts, strict=True)
        ]
        pressed = space.pressed(found.points, found.weights)
        reason = "converged" if settled else UNRELIABLE
        return Optimum(space.values(prior.values(centre)), reason, trace, pressed)

    def _expected_losses(self, values: dict[str, float]) -> Floats | None:
        """Each move's loss by the network."""
        if self._likelihood is None:
            return None
        return -self._likelihood.without_times().log_probabilities(values)[0]

    def _score_times(
        self, optimum: Optimum, test: Observed, tested: pd.DataFrame, repeats: float, seed: int
    ) -> dict[str, float]:
        """The loss of a time given its move is the loss of both, less that of the move."""
        model, both = self.space.model, test.for_fitting(self.space.model)
        policy, timed = model.jointly().policy(optimum.values), both.choices > test.choices
        joint = estimate(policy, both[timed], repeats, derive_seed(seed, "times"), self._threads)
        losses = joint["nll"] - tested["nll"].to_numpy()[timed]
        return {"time_nll": float(losses.mean()), "n_times": len(losses)}
