"""Studies that each need the model compiled for their own shape."""

import numpy as np
import pytest
from scipy import stats

from plyfit.analysis import pool_effects, population_tables
from plyfit.errors import PlyfitError
from plyfit.population.study import DESCRIPTION, EFFECTS
from plyfit.population.summary import FEW_PEOPLE
from plyfit.report.norms_page import norms_pages
from plyfit.stats.settings import Comparison

pytestmark = pytest.mark.slow
X = ("x",)


def test_three_people_get_the_exact_posterior_of_the_model(study_of):
    readings = np.array([[0.1], [0.2], [2.0]])
    study = study_of(readings, [[1.0]], 0, X)
    population, people = population_tables(
        study.posteriors, study.table[[*study.table][:1]].assign(experiment="", condition="")
    )
    # Importance sampling from the model's prior.
    rng, count = np.random.default_rng(0), 400_000
    centre, sd = rng.normal(0, 1, (count, 1)), rng.gamma(2, 1 / 3, (count, 1))
    x = centre + sd * rng.standard_t(2 + rng.gamma(2, 10, (count, 1)), (count, 3))
    weights = stats.norm.pdf(x, readings.T).prod(axis=1)

    def ends(draws):
        return np.quantile(draws, [0.5, 0.025, 0.975], weights=weights, method="inverted_cdf")

    found = population.loc[0, ["mean", "low", "high"]].tolist()
    assert found == pytest.approx(ends(centre[:, 0]), abs=0.25)
    found = people.loc[2, ["pooled", "pooled_low", "pooled_high"]].tolist()
    assert found == pytest.approx(ends(x[:, 2]), abs=0.25)
    assert population["note"].item() == FEW_PEOPLE


def test_the_prior_invents_no_effect_between_long_and_short_sessions(study_of, unrelated):
    # Everyone's y is far from the prior, and only many moves tell it from x.
    arm = np.repeat([0, 1], 40)
    own_x, own_y, *errors = unrelated(4, arm)
    senses = np.array([[3.0, 3.0], [1.0, -1.0]]) * np.array([[[1], [0.5]], [[1], [2]]])[arm]
    true = np.column_stack([0.3 * own_x, 1.5 + 0.3 * own_y])
    study = study_of(true, senses, np.transpose(errors), arm=arm)
    assert stats.linregress(arm, study.table["x"]).pvalue < 0.001
    asked = [Comparison(formula="x ~ C(arm)", model="m")]
    row = pool_effects(study.table, study.posteriors, asked, draws=100, repeats=False).iloc[0]
    assert row["p"] > 0.4


def test_people_have_slopes_of_their_own_over_sessions(study_of, unrelated):
    person, session = np.divmod(np.arange(120), 4)
    level, slope = (each[person] for each in unrelated(2, np.arange(30)))
    noise, error = unrelated(2, session, *(person == n for n in range(30)))
    true = 0.6 * level + (0.2 + 0.25 * slope) * (session - 1.5) + 0.2 * noise
    columns = {"participant": person.astype(str), "condition": session.astype(str)}
    study = study_of(true[:, None], [[4.0]], error[:, None], X, elo=2 * true - 5 * level, **columns)
    found = study.pooled(
        comparisons=[{"formula": "x ~ numeric(condition)"}], wanted=[EFFECTS, DESCRIPTION]
    )
    row, slopes = (
        found["pooled_effects"].iloc[0],
        np.polyfit(range(4), study.readings.reshape(30, 4).T / 4, 1)[0],
    )
    assert (row["design"], row["people"]) == ("within", 30)
    assert row["estimate"] == pytest.approx(slopes.mean(), abs=0.02)
    assert row["se"] == pytest.approx(stats.sem(slopes), rel=0.2)
    assert found["sampling"]["own_slopes"].item() == "condition"

    def between_sessions(values):
        covariances = np.cov(np.reshape(values, (30, 4)).T)
        return (covariances.sum() / covariances.trace() - 1) / 3

    sessions = found["sessions"].iloc[0]
    assert sessions["low"] < between_sessions(true) < sessions["high"] < 0.95
    assert sessions["reliability"] == pytest.approx(between_sessions(study.table["x"]))


def test_a_cause_that_varies_within_people_is_followed_within_them(study_of, unrelated):
    person, late = np.divmod(np.arange(80), 2)
    own, noise, error = unrelated(3, late, *(person == n for n in range(40)))
    level, change = 0.6 * unrelated(1, np.arange(40))[0][person], 0.5 * late + 0.2 * own
    columns = {"participant": person.astype(str), "condition": late.astype(str)}
    elo = 2 * change - 5 * level + 0.1 * noise
    study = study_of((level + change)[:, None], [[10.0]], error[:, None], X, elo=elo, **columns)
    asked = [{"cause": "condition", "mediator": "x", "outcome": "elo"}]
    row = study.pooled(mediations=asked, wanted=[EFFECTS])["mediation"].iloc[0]
    assert (row["design"], row["people"], row["contrast"]) == ("within", 40, "1 − 0")
    assert 0.5 < row["low"] < 1 < row["high"] < 1.5


def test_a_smooth_curve_follows_a_rise_that_levels_off(study_of, unrelated):
    age = np.linspace(5, 45, 80)
    true, (own, error) = -2 * np.exp((5 - age) / 10), unrelated(2, age, age**2, age**3)
    study = study_of((true + 0.2 * own)[:, None], [[4.0]], error[:, None], X, age=age)
    found = study.pooled(comparisons=[{"formula": "x ~ s(age)"}])
    curve, effects = found["curves"], found["pooled_effects"]
    assert curve["mean"].tolist() == pytest.approx(np.interp(curve["value"], age, true), abs=0.15)
    assert effects["kind"].tolist() == ["slope", "bend", "bend"]
    assert effects["estimate"][0] == pytest.approx(np.polyfit(age, true, 1)[0], rel=0.1)


def test_people_who_do_not_plan_leave_the_planners_alone(study_of, unrelated):
    own, error = unrelated(2, does_not := np.arange(60) % 5 == 0)
    true = np.where(does_not, 2.5, -1 + 0.3 * own)
    study = study_of(true[:, None], [[2.0]], error[:, None], ("stopping_prob",))
    found = study.pooled(wanted=[DESCRIPTION])
    assert found["sampling"]["non_planners"].item() == pytest.approx(0.2, abs=0.05)
    pooled = found["people"]["pooled"]
    assert pooled[does_not].min() > 1.5
    assert pooled[~does_not].std() < 0.7 * study.table["stopping_prob"][~does_not].std()


def test_a_finding_that_one_person_carries_says_so(study_of, unrelated):
    age = np.r_[np.linspace(20, 30, 15), 48]
    true = 0.05 * (age - 25) + np.r_[0.3 * unrelated(1, age[:15])[0], 0]
    study = study_of(true[:, None], [[10.0]], 0, X, age=age, elo=true)
    found = study.pooled(comparisons=[{"formula": "x + elo ~ age"}])["pooled_effects"]
    assert found["pooled"].tolist() == [True, False]
    assert (found["low"] > 0).all() and (found["one_person_low"] < 0).all()
    assert found["left_out"].eq("15").all() and found["fails"].str.contains("one_person").all()


def test_norms_are_the_groups_other_people_or_a_reason(study_of, unrelated):
    ids, count = ["<b>", "few", "blank", "ageless", "far", *map(str, range(15))], 20
    senses = np.array([8, 8, 0.03, *[8] * 17])[:, None, None]
    true = np.r_[-2, 0, 0, 0, 0, 1 + 0.2 * unrelated(1, np.arange(15))[0]]
    study = study_of(
        true[:, None],
        senses,
        0,
        X,
        participant=ids,
        moves=[99, 5, *[99] * 18],
        group=["ill"] * 5 + ["Well"] * 15,
        age=np.r_[9, 9, 9, np.nan, 9, np.arange(15)],
        site=["a"] * 4 + ["c"] + ["a", "b", "a"] * 5,
    )
    asked = {"group": {"group": "well"}, "adjust_for": ["age", "site"]}
    norms = study.pooled(norms=[asked], wanted=[DESCRIPTION])["norms"].set_index(
        "participant", drop=False
    )
    assert len(norms) == count - 15
    ill = norms.loc["<b>"]
    assert (ill["norm_people"], ill["covariates"]) == (15, "age 9, site a")
    assert ill["percentile_high"] < 5 and ill["median"] == pytest.approx(-2, abs=0.2)
    assert ill["norm_median"] == pytest.approx(1, abs=0.2)
    reasons = {
        "few": "only 5 moves",
        "blank": "next to nothing",
        "ageless": "no value of age",
        "far": "level",
    }
    for name, reason in reasons.items():
        assert np.isnan(norms.loc[name, "percentile"]) and reason in norms.loc[name, "note"]
    pages = dict(norms_pages(norms.reset_index(drop=True)))
    assert not any("<b>" in name + page for name, page in pages.items())
    with pytest.raises(PlyfitError, match="Did you mean 'well'"):
        study.pooled(norms=[{"group": {"group": "wel"}}])


def test_what_the_moves_only_tilt_gets_no_number_and_no_effect(study_of, unrelated):
    own, error = unrelated(2, age := np.linspace(20, 30, 80))
    true = np.c_[0.2 * (age - 25) + 0.3 * own, np.full(80, 4.0)]
    study = study_of(true, np.diag([4, 0.4]), np.c_[error, own], age=age)
    found = study.pooled(comparisons=[{"formula": "x ~ age"}, {"formula": "y ~ age"}])
    sized, tilted = found["pooled_effects"].to_dict("records")
    assert sized["estimate"] == pytest.approx(0.2, abs=0.03)
    assert np.isnan(tilted["estimate"]) and "only that this is high" in tilted["note"]
    assert found["population"]["mean"].isna().tolist() == [False, True]
    assert {*found["people"]["quantity"], *found["curves"]["outcome"]} == {"x"}
    assert found["rivals"].empty
