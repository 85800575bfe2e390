"""Norms and mediation, on normal posteriors; and the selection of models."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import gammaln, ndtr, ndtri

from plyfit.errors import PlyfitError
from plyfit.fitting import Posterior
from plyfit.likelihood.prior import Prior
from plyfit.population.mediation import AS_EXACT, mediate
from plyfit.population.norms import against_norms, percentile_draws
from plyfit.report.norms_page import norms_pages
from plyfit.report.questions import of_mediation, of_norms, of_selection
from plyfit.results.tables import KEY
from plyfit.stats.model_selection import random_effects, select_models
from plyfit.stats.settings import Mediation, Norms

PRIOR = Prior(np.array(["x"]), np.array(["linear"]), *np.array([[0.0], [1], [-9], [9]]), np.eye(1))
STANDARD = ndtri((np.arange(400) + 0.5) / 400)
ENDS = ["percentile_low", "percentile_high"]


def study(readings, errors, moves=100, participant=None, condition="", **columns):
    """Each posterior is of `x`, under a standard normal prior, after one noisy reading."""
    table = pd.DataFrame({"reading": readings, "error": errors, "moves": moves} | columns)
    ids = table.index if participant is None else participant
    table = table.assign(experiment="", participant=list(map(str, ids)), condition=condition)
    table = table.assign(model="m", x=table.eval("reading / (1 + error ** 2)"))
    posteriors = []
    for row in table.to_dict("records"):
        points = (row["x"] + row["error"] / np.hypot(1, row["error"]) * STANDARD)[:, None]
        key = tuple(row[name] for name in KEY)
        posteriors.append(Posterior(key, row["moves"], PRIOR, points))
    return table, posteriors


def spread_out(count):
    return ndtri((np.arange(count) + 0.5) / count)


def placed(given, **question):
    return against_norms(*given, [Norms(**{"people": "0", "model": "m"} | question)], draws=100)


def test_with_exact_values_a_percentile_has_the_noncentral_t_interval():
    norms, own = 0.5 * spread_out(12), -0.7
    found, *_ = percentile_draws(
        own + 1e-3 * STANDARD, norms[None], np.ones((12, 1)), np.ones(1), np.random.default_rng(0)
    )
    t = own / norms.std(ddof=1) * np.sqrt(12)
    centres = ndtri(np.quantile(found, [0.025, 0.975]) / 100) * np.sqrt(12)
    assert stats.nct.cdf(t, 11, centres) == pytest.approx([0.975, 0.025], abs=0.006)


def test_a_percentile_is_adjusted_and_freed_from_the_norms_error():
    age = np.r_[70, np.tile([20, 45, 70], 100)]
    offsets = np.hypot(0.4, 0.4) * np.repeat(spread_out(100), 3)
    given = study(0.02 * (age - 45) + np.r_[-0.4, offsets], [0.01] + [0.4] * 300, age=age)
    row = placed(given, adjust_for="age").iloc[0]
    assert row["percentile"] == pytest.approx(100 * ndtr(-1), abs=4)
    assert (row["norm_people"], row["covariates"]) == (300, "age 70")
    assert row["norm_median"] == pytest.approx(0.5, abs=0.05)


def test_each_source_of_error_widens_a_percentile():
    def width(own, others, people):
        readings = np.r_[0, np.hypot(0.5, others) * spread_out(people)] + 0.6
        return np.ptp(placed(study(readings, [own] + [others] * people))[ENDS].to_numpy())

    least = width(0.02, 0.02, 60)
    assert min(width(0.3, 0.02, 60), width(0.02, 0.6, 60), width(0.02, 0.02, 8)) > 1.4 * least


def test_moves_that_say_little_do_not_put_a_person_where_the_prior_lies():
    row = placed(study(np.r_[1.5, 1.5 + 0.2 * spread_out(30)], [2] + [0.05] * 30)).iloc[0]
    assert row[ENDS].tolist() == pytest.approx([0, 100], abs=1)
    assert 35 < row["percentile"] < 65


@pytest.mark.parametrize(
    ("people", "changes", "question", "said"),
    [
        (3, {}, {}, "it takes a norm group of 5 people, and this has 2"),
        (9, {"moves": [5] + [99] * 8}, {}, "there are only 5 moves"),
        (9, {"errors": [30] + [0.3] * 8}, {}, "taught next to nothing"),
        (9, {"age": 30}, {"adjust_for": "age"}, "age does not vary"),
        (9, {"age": [50] + [30] * 8}, {"adjust_for": "age"}, "does not vary enough in age"),
        (9, {"age": [np.nan, *range(8)]}, {"adjust_for": "age"}, "has no value of age"),
        (9, {"site": [*"caabbaabb"]}, {"adjust_for": "site"}, "does not vary enough in site"),
    ],
)
def test_too_little_gives_a_reason_and_no_percentile(people, changes, question, said):
    table = placed(study(spread_out(people), **{"errors": 0.3} | changes), **question)
    assert table[["percentile", *ENDS]].isna().all(axis=None)
    ((_, page),) = norms_pages(table)
    assert said in page
    assert said in next(of_norms(table))


def test_norms_are_the_groups_other_people_in_the_same_condition():
    ids = ["<b>", "<b>", *np.repeat([*"abcdef"], 2), "g", "h"]
    given = study(
        np.tile([0, 2], 8) + np.linspace(-0.5, 0.5, 16),
        0.1,
        participant=ids,
        condition=["1", "2"] * 8,
        group=["ill"] * 2 + ["Well"] * 12 + ["other"] * 2,
    )
    table = placed(given, group={"group": "well"}, people=[])
    assert table["participant"].tolist() == ["<b>", "<b>", "g", "h"]
    assert table["norm_people"].eq(6).all()
    assert table["norm_median"].round().tolist() == [0, 2, 0, 2]
    assert placed(given, group={"group": "well"}, people="a")["norm_people"].eq(5).all()
    pages = dict(norms_pages(table))
    assert len(pages) == 4
    assert not any("<b>" in name + page for name, page in pages.items())
    with pytest.raises(PlyfitError, match="Did you mean 'well'"):
        placed(given, group={"group": "wel"})


def paths(table, posteriors, **question):
    asked = Mediation(**{"cause": "age", "mediator": "x", "outcome": "y", "model": "m"} | question)
    return mediate(table, posteriors, [asked], draws=100)


def test_an_indirect_effect_is_not_shrunk_by_error_in_the_mediator():
    rng = np.random.default_rng(0)
    age, own, error, noise = np.linalg.qr(rng.standard_normal((400, 4)))[0].T * 20
    truth = 0.4 * age + 0.5 * own
    table, posteriors = study(truth + 0.5 * error, 0.5, age=age, y=truth + 0.5 * noise)
    found = paths(table, posteriors)
    sizes = found.set_index("path")["estimate"]
    assert sizes.tolist() == pytest.approx([0.4, 0, 0.4, 0.4, 1], abs=0.07)
    assert next(of_mediation(found)).startswith("There is an indirect link from age to y through x")
    as_exact = paths(table, []).iloc[0]
    assert as_exact["estimate"] == pytest.approx(0.2, abs=0.01)
    assert as_exact["note"] == AS_EXACT


def test_the_paths_of_exact_values_are_those_of_least_squares():
    rng = np.random.default_rng(1)
    table, _ = study(
        rng.random(15), 0, **dict(zip(["age", "y", "z"], rng.random((3, 15)), strict=True))
    )
    design = np.column_stack([table[["x", "age", "z"]], np.ones(15)])
    slopes, (squares,), *_ = np.linalg.lstsq(design, table["y"])
    margin = stats.t.ppf(0.975, 11) * np.sqrt(squares / 11 * np.linalg.inv(design.T @ design)[0, 0])
    found = paths(table, [], adjust_for="z").iloc[-1]
    assert found[["low", "high"]].tolist() == pytest.approx(
        [slopes[0] - margin, slopes[0] + margin], abs=0.03 * margin
    )


def test_a_cause_that_varies_within_people_is_followed_within_them():
    rng = np.random.default_rng(2)
    level, late = np.repeat(rng.normal(0, 0.6, 40), 2), np.tile([0, 1], 40)
    change = 0.5 * late + rng.normal(0, 0.2, 80)
    ids, y = np.arange(80) // 2, 2 * change - 5 * level + rng.normal(0, 0.1, 80)
    given = study(level + change, 0.01, participant=ids, condition=list(map(str, late)), y=y)
    row = paths(*given, cause="condition").iloc[0]
    assert (row["design"], row["people"], row["contrast"]) == ("within", 40, "1 − 0")
    assert 0.6 < row["low"] < 1 < row["high"] < 1.4


@pytest.mark.parametrize(
    ("people", "age", "question", "said"),
    [
        (3, [1, 2, 4], {}, "it takes 7 people, and only 3 have all values"),
        (9, 30, {}, "age does not vary"),
        (9, range(9), {"mediator": "y", "outcome": "x"}, "only the mediator may be"),
    ],
)
def test_a_mediation_that_cannot_be_estimated_says_why(people, age, question, said):
    found = paths(*study(spread_out(people), 0.3, age=age, y=np.cos(range(people))), **question)
    assert found["estimate"].isna().all()
    assert said in next(of_mediation(found))


@pytest.mark.parametrize(
    "text", ["age -> x", "age -> x -> x", "age -> age -> y", "a + b -> x -> y"]
)
def test_a_path_names_three_columns(text):
    with pytest.raises(ValueError, match=r"of the form|three different|both sides"):
        Mediation.model_validate(text)


def test_selection_matches_a_sum_over_all_assignments():
    evidence = -9.0 * (np.arange(3) != np.array([0, 0, 0, 0, 0, 1, 2])[:, None])
    whose = np.array(list(product(range(3), repeat=7)))
    counts = 1 + (whose[..., None] == np.arange(3)).sum(axis=1)
    fit = np.exp(evidence[np.arange(7), whose].sum(axis=1))
    weights = fit * np.exp(gammaln(counts).sum(axis=1) - gammaln(10) + gammaln(3))
    risk = fit.sum() / 3**7 / (fit.sum() / 3**7 + weights.sum())
    rng = np.random.default_rng(0)
    draws = rng.gamma(counts[rng.choice(len(whose), 100_000, p=weights / weights.sum())])
    most = np.bincount(draws.argmax(axis=1)) / len(draws)

    found = random_effects(evidence - 300)
    assert found["omnibus_risk"][0] == pytest.approx(risk, abs=0.003)
    assert found["frequency"].tolist() == pytest.approx(
        weights @ counts / weights.sum() / 10, 0.003
    )
    assert found["protected_exceedance"].tolist() == pytest.approx(
        (1 - risk) * most + risk / 3, abs=0.004
    )


def test_selection_sums_a_persons_shared_folds_and_three_people_decide_nothing():
    rows = product([*"abc"], ["1", "2"], [1, 2], ["good", "poor"])
    fits = pd.DataFrame(rows, columns=["participant", "condition", "fold", "model"])
    fits = fits.assign(experiment="", n_test=50, test_nll=2 + 0.1 * (fits["model"] == "poor"))
    table = select_models(fits.drop(index=1))
    assert table[["model", "people"]].to_numpy().tolist() == [["good", 3], ["poor", 3]]
    assert table["protected_exceedance"][0] == pytest.approx(15 / 16 * 2 / 3 + 1 / 6, abs=1e-4)
    assert next(of_selection(table)).startswith("No model is clearly the most common")
    assert select_models(fits.assign(n_test=np.nan)).empty
    assert select_models(fits[fits["model"] == "good"]).empty
