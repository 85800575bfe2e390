"""What is decided before any draw, and what needs none."""

import numpy as np
import pandas as pd
import pytest

from plyfit.analysis import estimate_effects
from plyfit.formula import parse_formula
from plyfit.population.estimands import note_failure
from plyfit.population.mediation import AS_EXACT
from plyfit.population.predictors import Block, Predictors
from plyfit.report.questions import of_mediation
from plyfit.stats.settings import Comparison, Mediation

X = ("x",)


def people(**columns):
    table = pd.DataFrame(columns).assign(experiment="", condition="")
    return table.assign(participant=table.index.astype(str))


@pytest.mark.parametrize(
    ("column", "obstacles"),
    [
        ([*"aaaabbbc"], ["", "group_of_one"]),
        ([*"abbbbccc"], ["group_of_one"] * 2),
        ([19, 23, 34, 31, 45, 52, 66, 340], ["far_covariate"]),
        ([-999, 23, 34, 31, 45, 52, 66, 61], ["far_covariate"]),
        ([0, 0, 0, 0, 0, 0, 0, 1], ["far_covariate"]),
        ([19, 23, 34, 31, 25, 22, 30, 60], [""]),
        ([8, 9, 8, 10, 70, 72, 75, 71], [""]),
    ],
)
def test_one_person_cannot_make_a_headline(column, obstacles):
    found = estimate_effects(people(x=np.cos(range(8)), z=column), "x ~ z")
    assert found["obstacle"].tolist() == obstacles


def test_the_slope_of_a_smooth_curve_is_that_of_the_line():
    age = np.linspace(5, 45, 30) ** 1.3
    table = people(age=age, x=np.log(age) + 0.01 * np.cos(range(30)))
    line, curve = (estimate_effects(table, f"x ~ {each}") for each in ("age", "s(age)"))
    assert curve["estimate"][0] == pytest.approx(line["estimate"][0])
    assert curve["se"][0] < line["se"][0] / 3


def test_the_prior_depends_neither_on_reference_levels_nor_on_asking_twice():
    table = people(arm=[*"abc"] * 4, age=np.arange(12.0) ** 2)

    def covariance(*formulas):
        predictors = Predictors(table)
        assert not any(predictors.add(Block(table.index, parse_formula(f).terms)) for f in formulas)
        return predictors.units().predictors @ predictors.units().predictors.T

    twice = covariance("x ~ scale(age)", "x ~ C(arm, b) + age", "x ~ arm")
    assert twice == pytest.approx(covariance("x ~ arm + age"))


def test_too_many_contrasts_are_refused_before_sampling(study_of):
    study = study_of(
        np.zeros((120, 1)), [[1.0]], np.c_[np.cos(range(120))], X, site=np.arange(120) // 2
    )
    found = study.pooled(comparisons=[{"formula": "x ~ C(site)"}], wanted=[])["pooled_effects"]
    assert "at most 50 contrasts" in found["note"].item()


@pytest.mark.parametrize(
    ("again", "fails"), [((0.1, 3), None), ((-0.1, 3), "wider_prior"), ((-3, -1), "wider_prior")]
)
def test_a_finding_fails_if_its_repeat_does_not_stay_on_its_side(again, fails):
    ends = dict(zip(("wider_prior_low", "wider_prior_high"), again, strict=True))
    clear, unclear = ({"estimate": 1, "low": low, "high": 2, **ends} for low in (0.2, -0.2))
    for row in clear, unclear:
        note_failure(row, "wider_prior")
    assert (clear.get("fails"), unclear.get("fails")) == (fails, None)


def paths(study, **question):
    asked = {"cause": "age", "mediator": "x", "outcome": "elo"} | question
    return study.pooled(mediations=[asked], with_posteriors=False)["mediation"]


def test_the_paths_of_exact_values_are_those_of_least_squares(study_of):
    x, age, elo, z = np.random.default_rng(1).random((4, 200))
    study = study_of(x[:, None], [[99.0]], 0, X, age=age, elo=elo + x, z=z)
    found = paths(study, adjust_for="z").iloc[-1]
    plain = estimate_effects(study.table, "elo ~ x + age + z").iloc[0]
    ends = ["estimate", "low", "high"]
    assert found[ends].tolist() == pytest.approx(plain[ends].tolist(), abs=0.2 * plain["se"])
    assert found["note"] == AS_EXACT


@pytest.mark.parametrize(
    ("age", "said"), [([1, 2, 4, 5, 3], "7 people, and only 5"), ([30] * 9, "age does not vary")]
)
def test_a_mediation_that_cannot_be_estimated_says_why(study_of, age, said):
    x, elo = np.random.default_rng(1).random((2, len(age)))
    found = paths(study_of(x[:, None], [[9.0]], 0, X, age=age, elo=elo))
    assert found["estimate"].isna().all()
    assert said in next(of_mediation(found))


@pytest.mark.parametrize(
    "text",
    [
        "age -> x",
        "age -> x -> x",
        "age -> age -> y",
        "a + b -> x -> y",
        "a -> x -> y + z",
        "s(a) -> x -> y",
    ],
)
def test_a_path_names_different_columns(text):
    with pytest.raises(ValueError, match=r"of the form|three different|both sides|straight line"):
        Mediation.model_validate(text)


def test_a_negligible_range_names_an_outcome():
    with pytest.raises(ValueError, match="Did you mean 'planning_depth'"):
        Comparison(formula="planning_depth ~ age", negligible={"planing_depth": 1})
