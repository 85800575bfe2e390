"""A plan as a paragraph for a preregistration."""

from plyfit.power.people import is_logarithmic
from plyfit.power.plan import Plan
from plyfit.provenance import __version__
from plyfit.results.measures import title_of


def name_of(measure: str) -> str:
    title = title_of(measure).lower()
    return f"the logarithm of {title}" if is_logarithmic(measure) else title


def effect_of(plan: Plan) -> str:
    """Such as `a difference of 0.8 SD (1.07) in planning depth between two groups`."""
    name, size = name_of(plan.precision.measure), abs(plan.effect)
    if plan.design == "slope":
        return f"a correlation of {size:.2g} between a covariate and {name}"
    sides = "two groups" if plan.design == "between" else "two conditions of the same people"
    return (
        f"a difference of {size:.3g} SD ({size * plan.precision.sd:.3g}) in {name} between {sides}"
    )


def paragraph(plan: Plan, people: int, games: int, same_difference: bool) -> str:
    """`same_difference`: the effect was given in the measure's units, so another SD leaves it."""
    precision, moves = plan.precision, games * plan.precision.moves_a_game
    noise, (cause, _) = plan.noise(games), precision.cause
    groups = f" ({people // 2:,} in each group)" * (plan.design == "between")
    each = " in each condition" * (plan.design == "within")
    sentences = [
        f"We will test {people:,} participants{groups}, who will each play {games} "
        f"game{'s' * (games != 1)} (about {moves:,.0f} moves){each}.",
        f"This gives {percent(plan.power(people, games))} power to detect {effect_of(plan)}, in a "
        f"two-sided test at alpha = {plan.alpha:g} in a hierarchical model that carries each "
        f"participant's uncertainty (the pooled effect of plyfit {__version__}).",
        f"The effect is in true values, whose SD between people we take to be {precision.sd:.3g}, "
        f"from {precision.source}.",
    ]
    if cause != precision.measure:
        sentences.append(f"We take the effect to come from the parameter {cause} alone.")
    if plan.design == "within":
        sentences.append(
            f"We take a person's true values in the conditions to correlate {plan.correlation:g}."
        )
    sentences.append(
        f"The calculation includes the error of measuring a person from so many moves (SD "
        f"{precision.sd * noise**0.5:.3g}, a reliability of {1 / (1 + noise):.2f})."
    )
    if interval := precision.sd_interval:
        ends = (plan.if_spread_were(sd, same_difference).power(people, games) for sd in interval)
        sentences.append(
            f"At the ends of the pilot's interval for the SD, {interval[0]:.3g} and "
            f"{interval[1]:.3g}, power would be {' and '.join(map(percent, ends))}."
        )
    return " ".join(sentences)


def percent(power: float) -> str:
    return f"{power:.0%}" if power < 0.995 else ">99%"
