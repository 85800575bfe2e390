"""What is decided before any draw, and what needs none."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from plyfit.analysis import estimate_effects
from plyfit.errors import PlyfitError
from plyfit.formula import parse_formula
from plyfit.population.diagnostics import p_of
from plyfit.population.draws import POINTS
from plyfit.population.estimands import note_failure
from plyfit.population.mediation import AS_EXACT
from plyfit.population.predictors import NeededTerms, Predictors
from plyfit.population.projection import Projection
from plyfit.report.questions import of_mediation
from plyfit.stats.effects import effect_rows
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


def test_asking_twice_does_not_widen_the_prior_nor_does_being_alone():
    table = people(arm=[*"abc"] * 40, age=np.arange(120.0) ** 2, ill=["yes"] + ["no"] * 119)

    def predictors(*formulas):
        found = Predictors(table)
        assert not any(
            found.add(NeededTerms(table.index, parse_formula(f).terms)) for f in formulas
        )
        return found.units().predictors

    twice = predictors("x ~ arm + age", "x ~ scale(age)", "x ~ C(arm, b) + age")
    assert twice == pytest.approx(predictors("x ~ arm + age"))
    assert np.ptp(predictors("x ~ ill")) == pytest.approx(1)


def on_true_values(table, text, method="least_squares"):
    """The coefficients of a projection whose simulated people are the table's."""
    formula = parse_formula(text)
    projection = Projection(table, table.index, formula.outcomes[0], formula, X, method)
    x = table["x"].to_numpy()[None]
    fit = projection.fit({"x": x, POINTS: x[..., None]}, np.ones(projection.people))
    pairs = zip(projection.split.columns, fit.coefficients, strict=True)
    return {(each.contrast.term, each.design): value for each, value in pairs if each.design}


def test_groups_with_different_sessions_keep_their_difference():
    person, late = np.r_[0:10, 10:20, 10:20], np.repeat([0, 0, 1], 10)
    table = people(group=np.where(person < 10, "control", "patient"), x=(person >= 10) + 0.3 * late)
    table = table.assign(participant=person.astype(str), condition=late.astype(str))
    assert list(on_true_values(table, "x ~ group + condition").values()) == pytest.approx([1, 0.3])


def test_a_slope_of_ranks_is_spearmans_r():
    table = people(dose=np.repeat([0, 1], [30, 10]), x=np.arange(40) + 9 * np.cos(range(40)))
    (found,) = on_true_values(table, "x ~ dose", "rank").values()
    assert found == pytest.approx(table["x"].corr(table["dose"], "spearman"))


def test_what_never_changes_has_no_effect_within_people():
    person, late = np.divmod(np.arange(40), 2)
    table = people(iq=np.cos(person), x=np.cos(person) + np.sin(range(40)))
    table = table.assign(participant=person.astype(str), condition=late.astype(str))
    assert list(on_true_values(table, "iq ~ x")) == [("x", "between")]


def test_a_logarithm_survives_a_simulated_zero_and_is_refused_of_what_may_be_negative():
    table, formula = people(age=range(9), x=np.arange(1.0, 10)), parse_formula("log(x) ~ age")
    projection = Projection(table, table.index, formula.outcomes[0], formula, X)
    assert projection.fit({"x": np.arange(9.0)[None]}, np.ones(9)).coefficients > 0
    with pytest.raises(PlyfitError, match="may be below 0"):
        Projection(table.assign(x_low=-1), table.index, formula.outcomes[0], formula, X)


@pytest.mark.parametrize("z", [0.5, 1.96, -3, 6])
def test_p_follows_the_draws_and_goes_on_beyond_them(z):
    draws = z + stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
    assert stats.norm.isf(p_of(draws) / 2) == pytest.approx(abs(z), rel=0.02)
    assert p_of(np.exp(1.5 * draws)) < 0.02


def test_every_pair_of_arms_is_compared_in_an_interaction_too():
    table = people(arm=[*"abc"] * 8, sex=np.repeat([*"fm"], 12), x=np.cos(range(24)))
    rows = pd.DataFrame(effect_rows(table, Comparison(formula="x ~ arm * sex", pairwise=True)))
    for term in ("arm", "arm:sex"):
        first, second, third = rows[rows["term"] == term]["estimate"]
        assert third == pytest.approx(second - first)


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


def test_a_cause_is_still_followed_within_people_when_a_few_miss_a_session(study_of):
    (person, late), rng = np.divmod(np.arange(120), 2), np.random.default_rng(2)
    level, change = rng.normal(0, 0.6, 60)[person], 0.5 * late + rng.normal(0, 0.2, 120)
    columns = {"participant": person.astype(str), "condition": late.astype(str)}
    elo = 2 * change - 5 * level + rng.normal(0, 0.1, 120)
    study = study_of((level + change)[:, None], [[99.0]], 0, X, elo=elo, **columns)
    study.table = study.table.drop([0, 2, 4, 7, 9])
    row = paths(study, cause="condition").iloc[0]
    assert (row["design"], row["people"]) == ("within", 55)
    assert 0.7 < row["low"] < 1 < row["high"] < 1.3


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


def test_what_is_curved_in_a_fitted_predictor_does_not_flatten_its_slope():
    """The model ties Elo only to the straight part of x, which has half of its variance."""
    z = stats.norm.ppf((np.arange(400) + 0.5) / 400)
    x = z + (z**2 - (z**2).mean()) * z.std() / (z**2).std()
    table = people(x=x, elo=20 * z + np.resize([40, -40, -40, 40], 400))
    formula = parse_formula("elo ~ x")
    projection = Projection(table, table.index, formula.outcomes[0], formula, X)
    fit = projection.fit({"x": x[None], POINTS: z[None, :, None]}, np.ones(400))
    assert fit.coefficients == pytest.approx([20], rel=0.02)
    assert fit.standardised == pytest.approx([x.std() / table["elo"].std(ddof=0)])
    assert fit.residual_sd == pytest.approx((table["elo"].var() - 400 * x.var()) ** 0.5, rel=0.02)
