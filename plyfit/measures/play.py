"""What a fitted person would play in the standard positions: `best_move_rate` and `foresight`.

Moves decide these far better than they decide what happens inside a search.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from plyfit.fitting import FitSettings
from plyfit.likelihood import LearntLikelihood, MoveLikelihood
from plyfit.likelihood.observed import Observed
from plyfit.measures.standard import best_squares, standard_positions
from plyfit.models import Model, Positions
from plyfit.models.formulas import STONES
from plyfit.models.policy import Counts, Floats
from plyfit.models.positions import CENTRED, HABITS
from plyfit.models.times import TIME_PRIOR
from plyfit.results.measures import PLAY

_POINTS_AT_ONCE = 200


@dataclass(frozen=True, eq=False)
class PlayMeasure:
    """The mean, over some positions, of `weights` × the chance of a best move, less `guessed`."""

    model: Model
    positions: Positions
    is_best: NDArray[np.bool_]
    weights: Floats
    guessed: float
    overrides: Mapping[str, float]

    @classmethod
    def all_of(cls, model: Model) -> dict[str, Self]:
        """By name, those for which the model's board has positions."""
        # What formulas and rules depend on is at the person's mean, as for planning depth.
        centred = {n for n in model.columns if n.startswith(CENTRED)} - {CENTRED + STONES.column}
        table = standard_positions(model.board).assign(**dict.fromkeys(centred, 0.0))
        table = table.assign(**dict.fromkeys(HABITS, -1))
        found = {}
        for is_trap, rows in table.groupby(table["line"] > 0):
            positions, is_best = Positions.of(rows), best_squares(rows, model.board)
            weights, guessed = np.ones(len(rows)), 0.0
            if is_trap:
                # The Spearman-Kärber estimate of a threshold: the sum, over the lengths of line,
                # of the share that is seen, corrected for guessing.
                luck = is_best.sum(axis=1) / positions.legal_moves(model.board).sum(axis=1)
                alike = pd.Series(luck).groupby(rows["line"].to_numpy())
                weights = (
                    len(rows) / alike.transform("size") / (1 - alike.transform("mean"))
                ).values
                guessed = float(np.mean(weights * luck))
            overrides = {"lapse_rate": 0.0} if is_trap else {}
            found[PLAY[is_trap]] = cls(model, positions, is_best, weights, guessed, overrides)
        return found

    def by_engine(
        self,
        values: Mapping[str, float],
        samples: int,
        seed: int,
        rows: Counts | slice = slice(None),
        threads: int = 1,
    ) -> float:
        """An unbiased estimate, from `samples` moves in each of these positions."""
        every = {**self.model.fixed, **values, **self.overrides}
        policy = self.model.planner.policy(self.model.board, every)
        counts = policy.simulate(self.positions[rows], samples, seed, threads=threads).counts
        found = (counts * self.is_best[rows]).sum(axis=1) / samples
        return float(np.mean(found * self.weights[rows])) - self.guessed

    def by_network(
        self, values: Mapping[str, Floats | float], learnt: LearntLikelihood | None = None
    ) -> Floats:
        """At many points, without the noise of sampling."""
        likelihood = likelihood_in(self.positions, self.model, learnt)
        legal_first = np.argsort(~self.positions.legal_moves(self.model.board), kind="stable")
        worth = np.take_along_axis(self.is_best, legal_first, axis=1) * self.weights[:, None]
        points, sums = pd.DataFrame({**values, **self.overrides}), []
        for _, some in points.groupby(points.index // _POINTS_AT_ONCE):
            sums.append(np.tensordot(worth, likelihood.square_probabilities(some.to_dict("list"))))
        return np.concatenate(sums) / len(worth) - self.guessed


def likelihood_in(
    positions: Positions, model: Model, learnt: LearntLikelihood | None = None
) -> MoveLikelihood:
    """For its `square_probabilities`, which do not depend on the moves that were played."""
    model, legal = model.without(*TIME_PRIOR), positions.legal_moves(model.board)
    observed = Observed(positions, legal.argmax(axis=1), legal.sum(axis=1))
    return (learnt or FitSettings().recipe(model).likelihood()).of_moves(observed, model)
