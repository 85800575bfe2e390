"""What the findings say, given the codes in the tables of effects."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from plyfit.report.adequacy import adequacy
from plyfit.report.findings import findings
from plyfit.report.methods import methods_paragraphs
from plyfit.report.notices import cautions
from plyfit.report.page import render_report
from plyfit.report.questions import of_mediation
from plyfit.results.labels import label_of, labelled
from plyfit.stats.formatting import to_known_digits

SLOPE = {"estimate": 0.2468, "se": 0.052, "low": 0.1449, "high": 0.3512, "mc_error": 0.002}
SLOPE |= {"p": 0.002, "p_adjusted": 0.004}
NOTHING = SLOPE | {"estimate": 0.02, "low": -0.08, "high": 0.12, "p": 0.7, "p_adjusted": 0.7}
NOTHING |= {"omnibus_p_adjusted": 0.7}
RISES = "Planning depth rises by 0.25 moves per year of age (95% interval 0.14 to 0.35, corrected p"


@pytest.fixture(scope="module")
def by_age(study):
    return study("planning_depth ~ age")


@pytest.fixture(autouse=True)
def with_labels():
    with labelled({"age": "age (years)", "condition": "session (sessions)"}):
        yield


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        (SLOPE, f"{RISES} = .004)."),
        (
            SLOPE | {"estimate": -0.2468, "low": -0.3512, "high": -0.1449},
            f"{RISES} = .004).".replace("rises", "falls"),
        ),
        (
            SLOPE | {"p_adjusted": 0.08},
            f"{RISES} = .080), which is not clear after correction for several tests.",
        ),
        (
            SLOPE | {"fails": "one_person"},
            f"{RISES} = .004), but this does not hold without the person who adds most to it.",
        ),
        (
            SLOPE | {"p_adjusted": 0.08, "fails": "one_person"},
            f"{RISES} = .080), which is not clear after correction for several tests, and does not "
            "hold without the person who adds most to it.",
        ),
        (
            NOTHING,
            "Planning depth does not clearly depend on age: the slope is 0.02 moves per year of "
            "age (95% interval −0.08 to 0.12, p = .700).",
        ),
        (
            NOTHING | {"negligible": 0.15, "share_negligible": 0.974},
            "Planning depth hardly depends on age: the slope is 0.02 moves per year of age (95% "
            "interval −0.08 to 0.12, p = .700), and within ±0.15 moves with a probability of 97%.",
        ),
    ],
)
def test_a_slope_in_one_sentence(by_age, pooled, columns, said):
    assert findings(pooled(by_age, **columns))[0].sentence == said


def test_trust_names_only_the_repeats_that_an_effect_survived(by_age, pooled):
    trust = " ".join(findings(pooled(by_age, **SLOPE, fails="wider_prior"))[0].trust)
    assert "also holds with a floor" in trust and "population prior" not in trust
    assert "mostly the prior's in 2 of 23" in trust
    unsure = pooled(by_age, **NOTHING, negligible=0.05, share_negligible=0.62)
    trust = " ".join(findings(unsure)[0].trust)
    assert "is 62%, which is too little" in trust and "holds" not in trust


@pytest.mark.parametrize("is_pooled", [True, False])
def test_an_obstacle_gives_no_headline_and_no_number(by_age, pooled, is_pooled):
    first, *_, last = findings(pooled(by_age, obstacle="far_covariate", pooled=is_pooled))
    assert first.name == "planning_depth" and not last.is_headline
    assert "far from all others" in last.sentence and not any(map(str.isdigit, last.sentence))


def test_related_terms_make_one_finding(study, pooled):
    results = study("planning_depth ~ site + age + I(age^2) + group", "score ~ poly(age, 2)")
    site, age, group, poly = (each.sentence for each in findings(pooled(results))[:4])
    assert site.startswith("Planning depth does not clearly depend on site (")
    assert "depend" in age and "the curve does not clearly bend" in age and "I(" not in age
    assert "moves higher for group “young” than for “old”" in group
    assert poly.startswith("Score does not clearly depend on age") and "trend" not in poly


def test_a_covariate_within_and_between_people_is_one_finding(study):
    first, second = findings(study("planning_depth ~ score", conditions="123"))
    assert "within people: " in first.sentence and "between people: " in first.sentence
    assert "as exact" in " ".join(first.trust) and second.name == "planning_depth"


def test_the_test_on_own_estimates_is_folded_away_and_leads_only_without_posteriors(by_age, pooled):
    own = to_known_digits(by_age.comparisons.iloc[0])[0]
    assert f"rises by {own} moves" in findings(by_age)[0].sentence
    before, _, check = render_report(pooled(by_age), []).partition("A check, not to publish")
    assert f">{own}<" in check and f">{own}<" not in before and f"by {own} " not in before


def test_a_repeat_that_was_not_made_leaves_no_mark(by_age, pooled):
    missing = dict.fromkeys(("one_person", "one_person_low", "one_person_high"), np.nan)
    page = render_report(pooled(by_age, **missing), [])
    assert "nan" not in page and "without the person" not in page.lower()


def test_clear_rivals_and_imbalances_stand_next_to_the_effect(by_age, pooled):
    results = pooled(by_age, **SLOPE)
    row = results.pooled_effects
    rivals = pd.concat([row.assign(outcome="lapse_rate"), row.assign(outcome="w_four", **NOTHING)])
    young = results.participants.query("age < age.median()")["participant"]
    moves = pd.concat([results.moves, results.moves[results.moves["participant"].isin(young)]])
    lapses, unequal = findings(replace(results, rivals=rivals, moves=moves))[0].rivals
    assert lapses.startswith("Lapse rate rises by 0.25 per year of age")
    assert unequal.startswith("The median number of moves is 21 where age is above")


def test_an_artefact_is_told(by_age, pooled):
    results = pooled(by_age, **SLOPE)
    for columns, said in (SLOPE, "may be an artefact"), (NOTHING, "shows none"):
        checked = replace(results, artefacts=results.pooled_effects.assign(**columns))
        assert said in " ".join(findings(checked)[0].trust)


@pytest.mark.parametrize(
    ("codes", "said"),
    [
        (
            {},
            "through lapse rate: 0.25 (95% interval 0.14 to 0.35) of the whole 0.25 points per",
        ),
        ({"fails": "wider_prior"}, "does not hold under a population prior"),
        ({"obstacle": "not_converged"}, "gives no finding for “per unit of age”: the sampler's"),
    ],
)
def test_a_mediation_is_worded_from_its_codes(codes, said):
    about = {"mediation": 1, "cause": "age", "mediator": "lapse_rate", "outcome": "elo"}
    about |= {"contrast": "per unit of age", "experiment": "", "fails": "", "obstacle": ""}
    (text,) = of_mediation(pd.DataFrame(about | SLOPE | codes | {"path": ["indirect", "total"]}))
    assert said in text


def test_a_spline_has_its_overall_slope_and_its_bend(study):
    text = findings(study("planning_depth ~ s(age)"))[0].sentence
    assert "moves per year of age overall (95%" in text and "curve does not clearly bend" in text


def test_depth_comes_with_what_it_rests_on_and_with_how_people_would_play(study):
    results = study()
    people = results.participants.assign(foresight=3.26, best_move_rate=0.614)
    depth, play = findings(replace(results, participants=people))
    assert "does not compare with depths from other fits" in depth.trust[0]
    assert "Foresight averages 3.3 moves" in play.sentence and "averages 0.61 over" in play.sentence
    methods = " ".join(methods_paragraphs(replace(results, participants=people)))
    assert "Foresight was measured in 240" in methods and "draw, in 240" in methods


def test_what_cannot_be_tested_says_why(study):
    last = findings(study("elo ~ age"))[-1]
    assert last.sentence == "Comparison 1 has no test of Elo rating: no one has a value of elo."


def test_without_folds_there_is_still_evidence_of_the_fit(study, pooled):
    text = " ".join(adequacy(pooled(study(folds=0))))
    assert "leave-one-out loss is 2.3" in text and "for 23 of 23" in text and "held-out" not in text
    assert "7 of 10 summary statistics. The largest miss is one of 100%, in distance to the" in text


def test_chains_that_disagree_give_no_headline_on_the_population_either(by_age, pooled):
    results = pooled(by_age, r_hat=1.2, obstacle="not_converged")
    depth, _ = findings(results)
    assert depth.sentence.endswith("by their own estimates.")
    assert "chains of the study's sampler disagree" in next(cautions(results))[0]


@pytest.mark.parametrize(
    ("se", "mc_error", "shown"),
    [(0.52, 0.004, "12.35"), (0.52, 0.02, "12.3"), (5.2, np.nan, "12.3"), (52, 3, "10")],
)
def test_digits_follow_the_errors(se, mc_error, shown):
    row = pd.Series({"estimate": 12.346, "low": 1, "high": 20, "se": se, "mc_error": mc_error})
    assert to_known_digits(row)[0] == shown


@pytest.mark.parametrize(
    ("column", "title", "step"),
    [
        ("age", "Age (years)", "year of age"),
        ("condition", "Session", "session"),
        ("scale(age)", "Age (SDs)", "SD of age"),
        ("log(age)", "log(age)", "unit of log(age)"),
        ("w_triangle", "w_triangle", "unit of w_triangle"),
    ],
)
def test_labels(column, title, step):
    assert (label_of(column).title, label_of(column).step) == (title, step)


@pytest.mark.parametrize("predictor", ["planning_depth", "age"])
def test_only_a_slope_on_a_fitted_value_is_said_to_be_flattened(study, pooled, predictor):
    first = findings(pooled(study(f"score ~ {predictor}"), **SLOPE))[0]
    assert ("may be steeper" in " ".join(first.trust)) == (predictor != "age")


@pytest.mark.parametrize(("columns", "differs"), [(SLOPE, False), (NOTHING, True)])
def test_a_check_that_comes_out_otherwise_is_told(by_age, pooled, columns, differs):
    trust = " ".join(findings(pooled(by_age, **columns))[0].trust)
    assert ("own estimates finds a clear effect" in trust) == differs


def test_the_quoted_loss_weighs_conditions_as_the_comparison_of_models_does(study):
    results = study(conditions="ab")
    is_long = results.participants["condition"] == "a"
    people = results.participants.assign(moves=100 + 200 * is_long, test_nll=2.0 - is_long)
    assert "loss is 1.25 nats" in next(adequacy(replace(results, participants=people)))
