"""Simulation-based calibration (Talts et al., 2018): do intervals hold known values?"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from plyfit.fitting.checks import simulate_moves
from plyfit.fitting.posterior import Posterior, PosteriorSettings, fit_posterior
from plyfit.fitting.settings import FitSettings
from plyfit.models.model import Model
from plyfit.seeds import derive_seed

Statistic = Callable[[Posterior, dict[str, float]], tuple[Posterior, dict[str, float]]]


def calibration_ranks(
    positions: pd.DataFrame,
    model: Model,
    people: int | pd.DataFrame,
    moves: int,
    fit: FitSettings | None = None,
    settings: PosteriorSettings | None = None,
    seed: int = 0,
    measure: Statistic | None = None,
) -> pd.DataFrame:
    """For each simulated person and parameter, the share of the posterior below the true value.

    `people` is a number to draw from the prior, or a row of values for each. The engine plays
    `moves` of the `positions`, a table of moves, for each. With people from the prior, the shares
    are uniform if the posteriors are right: 90% of them lie from 0.05 to 0.95. `measure` can add
    measures to a posterior and to its true values.
    """
    fit, rng = fit or FitSettings(), np.random.default_rng(derive_seed(seed, "calibration"))
    space, rows = fit.space(model), []
    if isinstance(people, int):
        people = pd.DataFrame(space.prior.named(rng.standard_normal((people, len(space)))))
    for number, drawn in enumerate(people[list(space.bounds)].to_dict("records")):
        own, truth = positions.sample(moves, random_state=rng), space.frozen | drawn
        own = own.assign(experiment="simulated", participant=str(number), condition="")
        played = simulate_moves(own, model, truth, derive_seed(seed, "played", number))
        posterior = fit_posterior(played, model, fit, settings, seed)
        if measure:
            posterior, truth = measure(posterior, truth)
        draws = posterior.values()
        rows.append({name: (draws[name] < truth[name]).mean() for name in draws if name in truth})
    return pd.DataFrame(rows)
