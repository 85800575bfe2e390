from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import ndtr, softmax

from plyfit.likelihood.prior import Prior
from plyfit.models.parameters import PARAMETERS
from plyfit.population.model import EFFECT_SD, SPREAD_PRIOR
from plyfit.power.people import AssumedPopulation
from plyfit.power.plan import Plan
from plyfit.power.precision import Precision, simulated_precision

SPREAD = 0.6


def precision(error):
    """Of one parameter, which ten games measure with this error, in SDs of people."""
    prior = Prior.of([PARAMETERS["w_three"]], {}, {})
    population = AssumedPopulation(prior, np.zeros(1), np.full((1, 1), SPREAD))
    information = np.full((1, 1, 1), 1 / (100 * (error * SPREAD) ** 2))
    return Precision(
        "w_three", 2, np.array([1 / SPREAD]), 0, population, information, "a guess", 10
    )


@pytest.mark.parametrize(
    ("design", "effect", "df", "shift"),
    [
        ("between", 0.5, 98, 0.5 * 5),
        ("within", -0.2, 99, 0.2 * 10 / 0.6**0.5),
        ("slope", 0.25, 98, 0.25 * (99 / (1 - 0.25**2)) ** 0.5),
    ],
)
def test_with_no_error_power_is_that_of_a_t_test(design, effect, df, shift):
    expected = stats.nct.sf(stats.t.isf(0.025, df), df, shift)
    assert Plan(design, effect, precision(0.001)).power(100, 10) == pytest.approx(
        expected, abs=0.01
    )


@pytest.mark.parametrize(("people", "effect", "error"), [(8, 2, 0.5), (40, 1.2, 1), (100, 1.5, 3)])
def test_power_is_that_of_simulated_studies_with_exact_posteriors(people, effect, error):
    x, (shape, rate) = np.resize([-0.5, 0.5], people), SPREAD_PRIOR
    rng, sds = np.random.default_rng(1), np.linspace(0.005, 4, 400)
    seen = SPREAD * (effect * x + rng.normal(0, np.hypot(1, error), (4000, people)))
    estimates = seen @ x[:, None] / (x @ x)
    residuals = people * (seen - estimates * x).var(axis=1, keepdims=True)
    variances = sds**2 + (SPREAD * error) ** 2
    errors = variances / (x @ x)
    beliefs = stats.gamma.logpdf(sds, shape, scale=1 / rate)
    beliefs = beliefs + stats.norm.logpdf(estimates, 0, np.sqrt(errors + EFFECT_SD**2))
    beliefs -= ((people - 2) * np.log(variances) + residuals / variances) / 2
    kept = EFFECT_SD**2 / (EFFECT_SD**2 + errors)
    below = (softmax(beliefs, axis=1) * ndtr(-estimates * np.sqrt(kept / errors))).sum(axis=1)
    power = Plan("between", effect, precision(error)).power(people, 10)
    assert power == pytest.approx(np.mean(below < 0.025), abs=0.04)


def test_a_parameter_that_moves_cannot_tell_from_the_measure_adds_its_spread_to_the_error():
    prior = Prior.of([PARAMETERS["w_three"], PARAMETERS["w_four"]], {}, {})
    population = AssumedPopulation(prior, np.zeros(2), np.diag([1, 0.5]))
    only_their_sum = np.ones((1, 2, 2))
    known = Precision("w_three", 1, np.array([1, 0]), 0, population, only_their_sum, "a guess")
    assert known.noise(10) == pytest.approx(0.5**2 + 1 / 10)


def test_a_curved_measure_has_the_curvature_of_its_formula_and_less_power():
    straight = precision(1)
    sd, slopes, curvature = straight.population.trend("w_three", lambda x: x[:, 0] + x[:, 0] ** 2)
    assert (sd * slopes[0], sd * curvature) == pytest.approx((1, 2 * SPREAD**2), rel=0.1)
    curved = replace(straight, curvature=2)
    assert (
        Plan("between", 1, curved).power(60, 10) < Plan("between", 1, straight).power(60, 10) - 0.1
    )


def test_the_same_difference_among_closer_people_has_the_same_error():
    plan = Plan("between", 0.5, precision(1))
    closer = plan.if_spread_were(1, same_difference=True)
    assert (closer.effect, closer.noise(10)) == pytest.approx((1, 4))
    assert closer.power(40, 10) > plan.power(40, 10)


def test_the_people_needed_are_the_fewest_in_equal_groups():
    plan = Plan("between", 0.8, precision(1))
    people = plan.people_needed(20, 0.9)
    assert people % 2 == 0
    assert plan.power(people - 2, 20) < 0.9 <= plan.power(people, 20)
    assert Plan("between", 0.01, precision(1)).people_needed(20, 0.9) is None


def test_games_are_the_better_buy_only_where_people_are_dear():
    cheap, dear = (Plan("between", 1, precision(2), overhead=each) for each in (0, 100))
    assert (cheap.better_buy(40, 5), dear.better_buy(40, 5)) == ("people", "games")


@pytest.mark.slow
def test_the_command_writes_what_it_prints(cli, tmp_path):
    sd = simulated_precision("planning_depth").sd
    options = "--people", "80, 20", "--games", "1,30", "--measure", "Planning depth"
    done = cli("power", "--difference", sd, *options, "--out", tmp_path)
    grid = pd.read_csv(tmp_path / "power.csv").set_index(["people", "games"])["power"]
    assert grid[20, 1] < grid[20, 30] < grid[80, 30]
    assert f"{grid[80, 30]:.0%}" in done.out
    text = (tmp_path / "power.txt").read_text()
    assert "a difference of 1 SD" in text
    assert " ".join(text.split()) in " ".join(done.out.split())
    assert "from the parameter stopping_prob alone" in text
    assert (tmp_path / "power.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "give the effect"),
        ("--effect 1 --difference 1", "give the effect"),
        ("--effect 0", "other than 0"),
        ("--effect nan", "other than 0"),
        ("--effect 1 --design slope", "is a correlation"),
        ("--difference 1 --design slope", "no --difference"),
        ("--effect 1 --people 1,000", "--people takes"),
        ("--effect 1 --games 2.5", "--games takes"),
        ("--effect 1 --measure planing_depth", "Did you mean 'planning_depth'"),
        ("--effect 1 --model mcts", "of a --pilot"),
        ("--effect 1 --pilot nowhere", "has been run with posteriors"),
    ],
)
def test_mistakes_are_named(cli, options, cause):
    done = cli("power", *options.split())
    assert done.status == 1
    assert cause in done.err
