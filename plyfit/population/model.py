"""The model of the study: a multilevel regression of people's points, with their moves as data.

A point holds a person's parameters in the coordinates in which their prior is a standard normal.
docs/method.md gives the model in equations.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

STOPPING = "stopping_prob"
SHORT_SEARCH = {STOPPING: (2.3, 0.5), "pruning_threshold": (0.0, 1.0)}
"""The mean and SD of the coordinates of a unit that does not plan: the top tenth of the prior of
`stopping_prob`, which is a few iterations, and any threshold."""

CENTRE_SD = 1.0
"""Of the prior of the population's centre: as wide as a person's prior."""
EFFECT_SD = 2.0
"""Of the prior of a difference between groups, or over two SDs of a predictor. Groups can lie at
opposite ends of a person's prior, and a narrower one shrinks what moves barely show."""
SPREAD_PRIOR = (2.0, 3.0)
"""The shape and rate of the gamma prior of each SD."""
LKJ = 2.0
"""The concentration of the prior of each correlation matrix."""
TAILS_PRIOR = (2.0, 0.1)
"""The shape and rate of the gamma prior of the degrees of freedom, less 2 (Juárez and Steel)."""
NON_PLANNERS_PRIOR = (-3.0, 1.5)
"""The mean and SD of the prior of the log odds that a unit does not plan."""
NON_PLANNER_EFFECT_SD, SPREAD_EFFECT_SD = 1.0, 0.25
"""Of the priors of a predictor's effect on those log odds, and on the log of people's spread."""


class Units(NamedTuple):
    """What the model knows of each unit besides its moves."""

    predictors: Any
    """Units × columns, which are orthogonal and centred. A step of 1 is a level, or two SDs."""
    person_means: Any
    """Each unit's person's mean of those."""
    slopes: Any
    """Units × the columns on which each person has a slope of their own."""
    person: Any
    first_unit: Any
    """Of each person."""

    def offset_shapes(self, has_sessions: bool = False) -> dict[str, tuple[int, ...]]:
        """How many offsets there are at each level."""
        people, (units, slopes) = len(self.first_unit), self.slopes.shape
        shapes: dict[str, tuple[int, ...]] = {"person": (people,)}
        if has_sessions or people < units:
            shapes["session"] = (units,)
        return shapes | ({"slope": (slopes, people)} if slopes else {})


class Assumptions(NamedTuple):
    """What the checks of an effect change."""

    width: Any
    """Multiplies the scales of the priors of the coefficients and of the SDs."""
    floor: Any
    """The lowest coordinate of `stopping_prob`."""
    counted: Any
    """For each person, 1 if their moves count and 0 if not."""


def model(units: Units, log_likelihood: Any, search: Any, assumed: Assumptions) -> None:
    """`log_likelihood` takes units × points × coordinates. `search` is from `search_axes`."""
    from numpyro import distributions as dist
    from numpyro import factor, sample

    from plyfit.likelihood.autodiff import jnp

    size, columns, width = search.shape[1], units.predictors.shape[1], assumed.width
    priors = {
        "centre": dist.Normal(0, CENTRE_SD * width).expand([size]),
        "effects": dist.Normal(0, EFFECT_SD * width).expand([size, columns]),
        "spread_effects": dist.Normal(0, SPREAD_EFFECT_SD * width).expand([columns]),
        "non_planners": dist.Normal(*NON_PLANNERS_PRIOR),
        "non_planner_effects": dist.Normal(0, NON_PLANNER_EFFECT_SD * width).expand([columns]),
        "tails": dist.Gamma(*TAILS_PRIOR),
        "short": dist.Normal().expand([len(search), len(units.person)]),
    }
    draw = {name: sample(name, prior) for name, prior in priors.items()}
    for level, shape in units.offset_shapes().items():
        spread = dist.Gamma(SPREAD_PRIOR[0], SPREAD_PRIOR[1] / width).expand([*shape[:-1], size])
        draw[f"{level}_sd"] = sample(f"{level}_sd", spread)
        if level != "slope" and size > 1:
            draw[f"{level}_root"] = sample(f"{level}_root", dist.LKJCholesky(size, LKJ))
        tails = dist.StudentT(2 + draw["tails"])
        draw[level] = sample(level, tails.expand([*shape[:-1], size, shape[-1]]))

    points = points_of(draw, units, search, assumed.floor, jnp)
    both = jnp.stack([points.T, without_planning(points, draw["short"], search).T], axis=1)
    plans, does_not = log_likelihood(both).T
    odds = non_planner_odds(draw, units)
    moves = jnp.logaddexp(plans, odds + does_not) - jnp.logaddexp(0, odds)
    factor("moves", assumed.counted[units.person] @ moves)


def search_axes(names: Sequence[str]) -> Any:
    """A row for each parameter of `SHORT_SEARCH`, with 1 at its coordinate. Without a fitted
    `stopping_prob` there is none, and everyone plans alike."""
    own = [name for name in SHORT_SEARCH if name in names and STOPPING in names]
    return np.eye(len(names))[[names.index(name) for name in own]]


def points_of(draw: Mapping[str, Any], units: Units, search: Any, floor: Any, xp: Any) -> Any:
    """Coordinates × units, for units that plan. Offsets may have further axes in front."""

    def offsets(level: str) -> Any:
        root = draw.get(f"{level}_root", xp.eye(search.shape[1]))
        return (draw[f"{level}_sd"][:, None] * root) @ draw[level]

    spread = xp.exp(units.person_means @ draw["spread_effects"])
    own = offsets("person")[..., units.person]
    if "session" in draw:
        own = own + offsets("session")
    for column in range(units.slopes.shape[1]):
        slopes = draw["slope_sd"][column, :, None] * draw["slope"][..., column, :, :]
        own = own + slopes[..., units.person] * units.slopes[:, column]
    points = draw["centre"][:, None] + draw["effects"] @ units.predictors.T + spread * own
    # A rounded corner keeps the gradient smooth for those whom a floor holds up.
    return points + search[:1].T @ xp.logaddexp(0, 8 * (floor - search[:1] @ points)) / 8


def non_planner_odds(draw: Mapping[str, Any], units: Units) -> Any:
    """Each unit's log odds of not planning."""
    return draw["non_planners"] + units.predictors @ draw["non_planner_effects"]


def without_planning(points: Any, short: Any, search: Any) -> Any:
    """Coordinates × units, with a short search, at the standard scores `short`, for theirs."""
    means, sds = np.transpose([*SHORT_SEARCH.values()])[:, : len(search), None]
    return points + search.T @ (means + sds * short - search @ points)
