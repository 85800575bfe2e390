from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from plyfit.population.effects import mixture_interval
from plyfit.population.pooling import pool
from plyfit.power.plan import Plan
from plyfit.power.precision import Precision, default_precision


def precision(error):
    return Precision("other", sd=2, error=error, moves=100, moves_a_game=10, source="a guess")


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


@pytest.mark.slow
def test_power_is_that_of_the_pooled_model_on_normal_posteriors():
    """People's SD is 0.6 of the prior's, and so is the error, which the posteriors overstate."""
    plan = Plan("between", 1.2, replace(precision(2), caution=1.5))
    x, even = np.repeat([-0.5, 0.5], 20), stats.norm.ppf((np.arange(200) + 0.5) / 200)
    rng, found, width = np.random.default_rng(1), [], 0.9**2 / (1 + 0.9**2)
    for seed in range(200):
        seen = 0.6 * (1.2 * x + rng.normal(0, 2**0.5, 40))
        draws = seen[:, None] * (1 - width) + even * width**0.5
        values = pool(draws, x[:, None], np.arange(40), 100, seed).scores
        estimates = values @ x / 10
        errors = np.sqrt((values - estimates[:, None] * x).var(axis=1) * 40 / 38 / 10)
        found.append(mixture_interval(estimates, errors, np.full(100, 38))[0] > 0)
    assert np.mean(found) == pytest.approx(plan.power(40, 10), abs=0.07)


def test_the_people_needed_are_the_fewest_in_equal_groups():
    plan = Plan("between", 0.8, default_precision("planning_depth"))
    people = plan.people_needed(20, 0.9)
    assert people % 2 == 0
    assert plan.power(people - 2, 20) < 0.9 <= plan.power(people, 20)
    assert Plan("between", 0.01, precision(2)).people_needed(20, 0.9) is None


def test_games_are_the_better_buy_only_where_people_are_dear():
    cheap, dear = (Plan("between", 1, precision(4), overhead=each) for each in (0, 100))
    assert (cheap.better_buy(40, 5), dear.better_buy(40, 5)) == ("people", "games")


@pytest.mark.slow
def test_the_command_writes_what_it_prints(cli, tmp_path):
    sd = default_precision("planning_depth").sd
    options = "--people", "80, 20", "--games", "1,30", "--measure", "Planning depth"
    done = cli("power", "--difference", sd, *options, "--out", tmp_path)
    grid = pd.read_csv(tmp_path / "power.csv").set_index(["people", "games"])["power"]
    assert grid[20, 1] < grid[20, 30] < grid[80, 30]
    assert f"{grid[80, 30]:.0%}" in done.out
    text = (tmp_path / "power.txt").read_text()
    assert "a difference of 1 SD" in text
    assert " ".join(text.split()) in " ".join(done.out.split())
    assert "power for 1 games is extrapolated" in done.err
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
