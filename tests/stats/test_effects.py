import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from plyfit.analysis import estimate_effects
from plyfit.errors import PlyfitError
from plyfit.formula import parse_formula
from plyfit.results.fits import fold_means
from plyfit.stats.effects import run_comparisons
from plyfit.stats.settings import Comparison


def study(people=20, conditions=("a", "b"), seed=0):
    """No effects, but people differ."""
    rng = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), len(conditions))
    return pd.DataFrame(
        {
            "experiment": "",
            "participant": person.astype(str),
            "condition": list(conditions) * people,
            "model": "main",
            "group": np.where(person % 2, "old", "young"),
            "age": rng.uniform(20, 70, people)[person],
            "y": rng.normal(size=people)[person] + rng.normal(size=len(person)),
        }
    )


def test_two_groups_are_students_t_test_on_peoples_means():
    table = study()
    (row,) = estimate_effects(table, "y ~ group").itertuples()
    means = table.groupby(["group", "participant"])["y"].mean()
    expected = stats.ttest_ind(means["young"], means["old"])
    assert (row.contrast, row.design, row.people, row.df) == ("young − old", "between", 20, 18)
    assert (row.t, row.p, row.low, row.high) == pytest.approx(
        (*expected, *expected.confidence_interval())
    )
    pooled = np.sqrt(means.groupby("group").var().mean())
    assert row.effect_size == pytest.approx(row.estimate / pooled)


def test_two_conditions_are_the_paired_t_test_of_those_who_have_both():
    table = study()[1:]
    (row,) = estimate_effects(table, "y ~ C(condition, b)").itertuples()
    wide = table.pivot(index="participant", columns="condition", values="y").dropna()
    assert (row.contrast, row.design, row.people, row.df) == ("a − b", "within", 19, 18)
    assert (row.t, row.p) == pytest.approx(tuple(stats.ttest_rel(wide["a"], wide["b"])))
    change = wide["a"] - wide["b"]
    assert row.effect_size == pytest.approx(change.mean() / change.std())


def test_a_mixed_design_tests_each_term_in_its_own_stratum():
    table = study()
    effects = estimate_effects(table, "y ~ group * condition").set_index("term")
    wide = table.pivot(index=["group", "participant"], columns="condition", values="y")
    change = wide["b"] - wide["a"]
    assert effects["design"].tolist() == ["between", "within", "within"]
    assert effects.loc["condition", "estimate"] == pytest.approx(change.mean())
    expected = stats.ttest_ind(change["young"], change["old"])
    assert effects.loc["group:condition", ["t", "p"]].tolist() == pytest.approx(tuple(expected))


def test_a_covariate_is_a_regression_and_gaps_are_counted():
    table = study(conditions=[""])
    table.loc[3, "age"] = np.nan
    (row,) = estimate_effects(table, "y ~ log(age)").itertuples()
    line = stats.linregress(np.log(table.dropna()["age"]), table.dropna()["y"])
    assert (row.estimate, row.effect_size, row.p) == pytest.approx(
        (line.slope, line.rvalue, line.pvalue)
    )
    assert row.note.startswith("1 of 20 rows")


def test_a_missing_condition_is_no_group_difference():
    table = study(people=60)
    table["y"] += 50 * (table["condition"] == "b")
    dropouts = (table["group"] == "old") & (table["condition"] == "b") & (table.index < 80)
    effects = estimate_effects(table[~dropouts], "y ~ group + condition")
    assert effects["estimate"].tolist() == pytest.approx([0, 50], abs=0.8)


@pytest.mark.parametrize("splits", [200, pytest.param(2000, marks=pytest.mark.slow)])
def test_random_splits_are_significant_one_time_in_twenty(splits):
    fits = study(people=40, conditions="12345").rename(columns={"condition": "fold"})
    fits = fits.assign(condition="", fold=fits["fold"].astype(int))
    people = fold_means(fits, ["y"])

    def split(seed):
        return people.assign(half=np.random.default_rng(seed).permutation(["a", "b"] * 20))

    def by_fold(seed):
        halves = fits.merge(split(seed)[["participant", "half"]]).groupby("half")["y"]
        return stats.ttest_ind(*(values for _, values in halves)).pvalue

    def by_person(seed):
        return estimate_effects(split(seed), "y ~ half")["p"].item()

    right, wrong = (np.mean([p(n) < 0.05 for n in range(splits)]) for p in (by_person, by_fold))
    print(f"significant: {right:.2%} by person, {wrong:.2%} by fold")
    assert right == pytest.approx(0.05, abs=3 * (0.05 * 0.95 / splits) ** 0.5)
    assert wrong > 0.15
    with pytest.raises(PlyfitError, match="one row for each person"):
        estimate_effects(fits, "y ~ group")


def test_peoples_own_trends_are_not_taken_for_a_common_one():
    table = study(people=30, conditions="12345")
    slopes = np.random.default_rng(1).normal(size=30)
    table["y"] += np.repeat(slopes, 5) * table["condition"].astype(int)
    (row,) = estimate_effects(table, "y ~ numeric(condition)").itertuples()
    own = [stats.linregress(range(5), rows["y"]).slope for _, rows in table.groupby("participant")]
    assert (row.t, row.p) == pytest.approx(tuple(stats.ttest_1samp(own, 0)))


def test_a_configs_comparisons_are_corrected_together():
    table = pd.concat([study(), study(seed=1).assign(model="other")], ignore_index=True)
    comparisons = [
        Comparison(formula="y ~ group + age", model="main"),
        Comparison(formula="y ~ group", model="other"),
    ]
    effects = run_comparisons(table, comparisons, "bonferroni")
    assert effects["comparison"].tolist() == [1, 1, 2]
    assert effects["p_adjusted"].tolist() == pytest.approx(np.minimum(3 * effects["p"], 1).tolist())


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("blank ~ group", "no one has a value of blank"),
        ("y ~ model", "model does not vary"),
        ("y ~ age + months", "cannot be told apart"),
        ("y ~ participant", "too few people"),
        ("y ~ numeric(group)", "'young', which is not a number"),
        ("group ~ age", "not a number"),
        ("log(y) ~ age", "no logarithm"),
        ("y ~ C(group, middle)", "no level 'middle'"),
        ("months ~ age", "no variation"),
        ("y ~ group:condition", "write group * condition"),
    ],
)
def test_what_cannot_be_tested_is_said(formula, cause):
    table = study().assign(blank=np.nan, months=lambda rows: 12 * rows["age"])
    (row,) = estimate_effects(table, formula).itertuples()
    assert cause in row.note
    assert np.isnan(row.p)


def test_formulas_expand():
    formula = parse_formula("a + log(b) ~ x * `y + z` + w:x + x")
    assert list(map(str, formula.outcomes)) == ["a", "log(b)"]
    assert [":".join(map(str, term)) for term in formula.terms] == ["x", "y + z", "x:y + z", "w:x"]


@pytest.mark.parametrize(
    ("terms", "expanded"),
    [
        ("(a + b + c)^2", "a b c a:b a:c b:c"),
        ("a * b - a:b", "a b"),
        ("1 + a / b", "a a:b"),
        ("a + b %in% a", "a a:b"),
        ("b %in% a", "a:b"),
        ("(b + c) %in% a", "a:b a:c"),
        ("a * b * c - c %in% (a + b)", "a b c a:b a:c b:c"),
        ("a * b + a * c + a * b %in% c", "a b c a:b a:c c:b a:c:b"),
        ("2back + 2020 + t0.x + factor(c) + C(d, 1.5)", "2back 2020 t0.x c d"),
    ],
)
def test_operators_are_those_of_r(terms, expanded):
    found = parse_formula(f"y ~ {terms}").terms
    assert [":".join(map(str, term)) for term in found] == expanded.split()


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        *((f"y ~ {square}", "age + I(age^2)") for square in ("age * age", "age:age", "age^2")),
        *((f"y ~ {square}", "age + I(age^2)") for square in ("age**2", "group * age * age")),
        ("y ~ I(age * age)", "as in I(age^2)"),
        ("y ~ poly(age, 9)", "at most 4"),
        ("y ~ log(age + 1)", "as in log(age)"),
        *((f"y ~ {terms}", "always has an intercept") for terms in ("0 + a", "a + (b - 1)")),
        *((f"y ~ {terms}", "not a formula") for terms in ("a - -b", "a + b + -b")),
        ("y ~ group + (1 | participant)", "leave out the part with |"),
        ("cbind(y, z) ~ age", "a + b ~"),
        ("y - z ~ age", "the left of ~"),
        ("y ~ a + b + a:b:c", "write a * b * c"),
        ("y ~ " + "*".join("abcdefghijklmnopqrstuvwx"), "at most 4 variables"),
        ("y ~ (" + "+".join("abcdefghijklmnopqrstuvwx") + ")^4", "at most 1000 terms"),
        *((f"y ~ {terms}", "not a formula") for terms in ("a^0", "a^b", "(a", "()", "a:1", ".")),
        *((f"y ~ {terms}", "not a formula") for terms in ("a ~ b", "a +", "1", "{a}", "(a)(b)")),
    ],
)
def test_a_refusal_gives_the_right_spelling(formula, advice):
    with pytest.raises(PlyfitError, match=re.escape(advice)):
        parse_formula(formula)


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ __import__('pathlib').Path('ran').touch()",
        "y ~ I(open('ran', 'w'))",
        "y ~ `open('ran', 'w')`",
        "y ~ exec(age)",
        "y ~ age.real",
        "y ~ age group",
        "y ~ age - 1",
        "y ~ (1 | participant)",
        "y ~ y",
        "y ~",
        "y",
    ],
)
def test_a_formula_is_never_run(formula, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(PlyfitError):
        estimate_effects(study(), formula)
    assert not list(tmp_path.iterdir())


def test_a_misspelt_name_suggests_the_near_one():
    with pytest.raises(PlyfitError, match="Did you mean 'group'"):
        estimate_effects(study(), "y ~ gruop")
