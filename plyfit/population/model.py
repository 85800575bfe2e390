"""The model of the study: a multilevel regression of people's points, with their moves as data.

A point holds a person's parameters in the coordinates in which their prior is a standard normal.
docs/method.md gives the model in equations.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

STOPPING = "stopping_prob"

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
"""The mean and SD of the prior of the log odds that someone does not plan."""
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


def model(units: Units, log_likelihoods: Any, stopping: Any, assumed: Assumptions) -> None:
    """`log_likelihoods` takes coordinates × units, and gives a row if they plan and one if not.

    `stopping` is 1 at the coordinate of `stopping_prob`, and 0 at the others.
    """
    from numpyro import distributions as dist
    from numpyro import factor, sample

    from plyfit.likelihood.autodiff import jax, jnp

    size, columns, width = len(stopping), units.predictors.shape[1], assumed.width
    priors = {
        "centre": dist.Normal(0, CENTRE_SD * width).expand([size]),
        "effects": dist.Normal(0, EFFECT_SD * width).expand([size, columns]),
        "spread_effects": dist.Normal(0, SPREAD_EFFECT_SD * width).expand([columns]),
        "non_planners": dist.Normal(*NON_PLANNERS_PRIOR),
        "non_planner_effects": dist.Normal(0, NON_PLANNER_EFFECT_SD * width).expand([columns]),
        "tails": dist.Gamma(*TAILS_PRIOR),
    }
    draw = {name: sample(name, prior) for name, prior in priors.items()}
    for level, shape in units.offset_shapes().items():
        spread = dist.Gamma(SPREAD_PRIOR[0], SPREAD_PRIOR[1] / width).expand([*shape[:-1], size])
        draw[f"{level}_sd"] = sample(f"{level}_sd", spread)
        if level != "slope" and size > 1:
            draw[f"{level}_root"] = sample(f"{level}_root", dist.LKJCholesky(size, LKJ))
        tails = dist.StudentT(2 + draw["tails"])
        draw[level] = sample(level, tails.expand([*shape[:-1], size, shape[-1]]))

    by_unit = log_likelihoods(points_of(draw, units, stopping, assumed.floor, jnp))
    plans, does_not = jax.ops.segment_sum(by_unit.T, units.person, len(units.first_unit)).T
    odds = non_planner_odds(draw, units)
    factor(
        "moves", assumed.counted @ (jnp.logaddexp(plans, odds + does_not) - jnp.logaddexp(0, odds))
    )


def points_of(draw: Mapping[str, Any], units: Units, stopping: Any, floor: Any, xp: Any) -> Any:
    """Coordinates × units, for people who plan. Offsets may have further axes in front."""

    def offsets(level: str) -> Any:
        root = draw.get(f"{level}_root", xp.eye(len(stopping)))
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
    below = (floor - stopping @ points)[..., None, :]
    return points + stopping[:, None] * xp.logaddexp(0, 8 * below) / 8


def non_planner_odds(draw: Mapping[str, Any], units: Units) -> Any:
    """Each person's log odds of not planning at all."""
    return draw["non_planners"] + units.person_means[units.first_unit] @ draw["non_planner_effects"]


def without_planning(points: Any, stopping: Any) -> Any:
    """Rows of points with `stopping_prob` all but at its upper bound. Nothing moves with it."""
    return points + stopping * (3.5 - points)
