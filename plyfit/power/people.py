"""The people whom a study is planned for."""

import numpy as np
import pandas as pd

from plyfit.errors import PlyfitError, unknown
from plyfit.measures.trees import heuristic_quality
from plyfit.models import Model, Positions, SearchPolicy
from plyfit.models.parameters import PARAMETERS
from plyfit.models.policy import Floats
from plyfit.results.measures import QUALITY, SEARCH

DEFAULT_PEOPLE = {
    "pruning_threshold": (3.5, 0.5),
    "stopping_prob": (0.012, 0.9),
    "feature_drop": (0.27, 0.11),
    "lapse_rate": (0.1, 0.5),
    "passive_scale": (0.97, 0.37),
    "center_weight": (0.77, 0.3),
    "w_two_connected": (1.02, 0.21),
    "w_two_unconnected": (0.31, 0.17),
    "w_three": (3.3, 1.08),
    "w_four": (15, 4.3),
}
"""For each parameter of `main`, its median, and its SD on the scale of `scaled`."""

_SEARCHES = 100


def is_logarithmic(measure: str) -> bool:
    """Whether people's values differ by factors, so that effects are in their logarithm."""
    parameter = PARAMETERS.get(measure)
    return measure == "iterations" or (parameter is not None and parameter.scale == "log")


def scaled(measure: str, values: Floats) -> Floats:
    """The values on the scale on which people are taken to be normal."""
    return np.log(np.maximum(values, 1e-9)) if is_logarithmic(measure) else values


def unscaled(measure: str, values: Floats) -> Floats:
    return np.exp(values) if is_logarithmic(measure) else values


def default_people(model: Model, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """A row of parameters for each person. Those that `main` lacks span their plausible range."""
    people = {}
    for parameter in model.parameters:
        name = parameter.name
        plausible = np.ptp(scaled(name, np.array(parameter.plausible))) / 4
        median, sd = DEFAULT_PEOPLE.get(name, (parameter.start, plausible))
        values = rng.normal(scaled(name, np.array(median)), sd, count)
        people[name] = unscaled(name, values).clip(*parameter.bounds)
    return pd.DataFrame(people)


def true_values(
    people: pd.DataFrame,
    model: Model,
    measure: str,
    reference: pd.DataFrame,
    rng: np.random.Generator,
    searches: int = _SEARCHES,
) -> Floats:
    """Each person's value of a parameter, or of a measure on the `reference` positions."""
    searching = isinstance(model.policy(model.start), SearchPolicy)
    if measure not in (known := [*model.names, *(SEARCH + QUALITY) * searching]):
        raise PlyfitError(f"model {model.name}: {unknown('measure', measure, known)}")
    if measure in model.names:
        return people[measure].to_numpy()
    positions, values = Positions.of(reference), np.empty(len(people))
    positions.check(model.board)
    for row, person in enumerate(people[model.names].to_dict("records")):
        policy = model.policy(person)
        assert isinstance(policy, SearchPolicy)
        if measure in QUALITY:
            qualities = heuristic_quality(policy, positions, reference["value"].to_numpy())
            values[row] = qualities[QUALITY.index(measure)]
        else:
            some = positions[rng.permutation(len(positions))[:searches]]
            trees = policy.simulate(some, 1, int(rng.integers(2**63)))
            values[row] = (trees.depth, trees.branching, trees.iterations)[
                SEARCH.index(measure)
            ].mean()
    return values
