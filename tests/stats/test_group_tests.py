"""Each kind of design, against a test that is known to be right for it."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from plyfit.analysis import compare_models, estimate_effects
from plyfit.errors import PlyfitError
from plyfit.formula import parse_formula
from plyfit.stats.design import build_design
from plyfit.stats.settings import StatisticsSettings


def study(people=30, conditions="ab", seed=0):
    rng = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), len(conditions))
    table = pd.DataFrame({"experiment": "", "participant": person.astype(str), "model": "main"})
    return table.assign(
        person=person,
        condition=list(conditions) * people,
        group=np.where(person % 2, "old", "young"),
        site=person % 3 + 1,
        age=rng.integers(8, 26, people)[person],
        noise=rng.normal(size=len(person)),
        y=rng.normal(size=people)[person] + rng.normal(size=len(person)),
    )


def least_squares(y, *columns):
    return sm.OLS(np.asarray(y), sm.add_constant(np.column_stack(columns).astype(float))).fit()


@pytest.mark.parametrize(
    ("name", "terms", "row", "estimate", "se", "note"),
    [
        ("birthday", "age", 0, 0.24, 0.02, "2 of 30"),
        ("both_arms", "condition", 0, 1.1, 0.25, "2 of 38"),
        ("covariate", "group + moves", 0, 0.09, 0.12, "mean of moves"),
        ("coded_groups", "group", 0, 0, 0.13, "C(group)"),
        ("curved", "age + I(age^2)", 1, -0.026, 0.0024, ""),
    ],
)
def test_the_reference_cases(reference_dir, name, terms, row, estimate, se, note):
    table = pd.read_csv(reference_dir / "cases" / "statistics" / f"{name}.csv")
    found = estimate_effects(table, f"y ~ {terms}").iloc[row]
    assert found["estimate"] == pytest.approx(estimate, abs=se / 4)
    assert found["se"] == pytest.approx(se, rel=0.15)
    assert found["people"] == table["participant"].nunique()
    assert note in found["note"]


@pytest.mark.parametrize("birthdays", [1, 2, 12])
def test_birthdays_leave_age_a_matter_between_people(birthdays):
    table = study()
    table["age"] += (table["person"] < birthdays) & (table["condition"] == "b")
    (row,) = estimate_effects(table, "y ~ age").itertuples()
    means = table.groupby("person")[["age", "y"]].mean()
    line = stats.linregress(means["age"], means["y"])
    assert (row.estimate, row.p, row.people) == pytest.approx((line.slope, line.pvalue, 30))
    assert f"within {birthdays} of 30" in row.note


def test_age_that_grows_with_the_session_does_not_hide_it():
    table = study()
    table["age"] += table["condition"] == "b"
    age, session = estimate_effects(table, "y ~ age + condition").itertuples()
    assert (age.design, session.design) == ("between", "within")
    assert session.p == pytest.approx(stats.ttest_rel(table["y"][::2], table["y"][1::2]).pvalue)
    assert "include the change in age" in session.note


def test_a_covariate_has_a_slope_within_people_and_another_between_them():
    table = study(people=200)
    usual = table["age"] / 5 + 2 * (table["group"] == "young")
    table["moves"] = usual + table["noise"]
    mean = table.groupby("person")["moves"].transform("mean")
    table["y"] += 2 * mean - (table["moves"] - mean)
    effects = estimate_effects(table, "y ~ group + moves")
    assert effects["design"].tolist() == ["between", "between", "within"]
    assert effects["estimate"].tolist() == pytest.approx([0, 2, -1], abs=0.35)
    means = table.assign(young=table["group"] == "young").groupby("person").mean(numeric_only=True)
    assert effects["p"][0] == pytest.approx(
        least_squares(means["y"], means["young"], means["moves"]).pvalues[1]
    )


@pytest.mark.parametrize("in_both", [1, 6, 12])
def test_people_in_one_arm_and_in_both_all_count(in_both):
    table = study(people=40)
    is_b = table["condition"] == "b"
    table["y"] += is_b
    table = table[(table["person"] < in_both) | (is_b == table["person"] % 2)]
    (row,) = estimate_effects(table, "y ~ condition").itertuples()
    single = table[table["person"] >= in_both].groupby("condition")["y"]
    unpaired = stats.ttest_ind(single.get_group("b"), single.get_group("a"))
    assert (row.design, row.people) == ("both", 40)
    assert row.low < 1 < row.high
    assert row.high - row.low < np.ptp(unpaired.confidence_interval())


def test_dropouts_are_not_set_against_those_who_stayed():
    table = study(people=40)
    table["y"] += 9 * (table["person"] < 15)
    table = table[(table["person"] >= 15) | (table["condition"] == "a")]
    (row,) = estimate_effects(table, "y ~ condition").itertuples()
    assert (row.design, row.people) == ("within", 25)
    assert "15 with only one row" in row.note


def test_two_runs_of_one_person_are_a_pair():
    table = study()
    runs = table.assign(participant=table["participant"] + ":R_x" + table["condition"])
    pd.testing.assert_frame_equal(
        *(estimate_effects(each, "y ~ condition") for each in (table, runs))
    )
    fits = pd.concat(
        runs.assign(model=name, fold=1, test_nll=runs[name]) for name in ("y", "noise")
    )
    assert set(compare_models(fits, "y")["people"]) == {30}


def test_numbered_groups_are_pointed_out_and_their_omnibus_test_is_the_anova():
    table = study(conditions="a")
    assert "1, 2 and 3" in estimate_effects(table, "y ~ site")["note"].item()
    assert not estimate_effects(table, "y ~ numeric(site) + age")["note"].any()
    effects = estimate_effects(table, "y ~ C(site)")
    anova = stats.f_oneway(*(own for _, own in table.groupby("site")["y"]))
    columns = ["omnibus_f", "omnibus_p", "omnibus_p_adjusted", "omnibus_df1", "omnibus_df2"]
    for _, row in effects.iterrows():
        assert row[columns].tolist() == pytest.approx([*anova, anova.pvalue, 2, 27])


def test_several_conditions_give_paired_t_tests_and_hotellings_test():
    table = study(people=9, conditions="abcd")
    effects = estimate_effects(table, "y ~ condition")
    wide = table["y"].to_numpy().reshape(9, 4)
    changes = wide[:, 1:] - wide[:, :1]
    assert effects["p"].tolist() == pytest.approx(stats.ttest_1samp(changes, 0).pvalue)
    t_squared = 9 * changes.mean(0) @ np.linalg.solve(np.cov(changes.T), changes.mean(0))
    assert effects["omnibus_p"][0] == pytest.approx(stats.f.sf(t_squared * 6 / 24, 3, 6))


def test_polynomials_and_nested_terms_have_the_coefficients_of_r():
    table = study(conditions="a")
    y, age, young = table["y"], table["age"], table["group"] == "young"
    raw = least_squares(y, age, age**2)
    assert estimate_effects(table, "y ~ age + I(age^2)")["estimate"].tolist() == pytest.approx(
        raw.params[1:]
    )
    trends = estimate_effects(table, "y ~ poly(age, 2)")
    assert (trends["p"][1], trends["omnibus_p"][0]) == pytest.approx((raw.pvalues[2], raw.f_pvalue))
    assert trends["se"].tolist() == pytest.approx([raw.scale**0.5] * 2)
    nested = estimate_effects(table, "y ~ group:age")
    assert nested["contrast"][0] == "per unit of age, where group is old"
    assert nested["p"].tolist() == pytest.approx(
        least_squares(y, age * ~young, age * young).pvalues[1:]
    )


def test_robust_regression_is_hubers_and_ignores_a_typing_error():
    table = study(conditions="a")
    table["y"] += table["age"] / 2
    table.loc[table["age"].idxmin(), "y"] = 500
    (row,) = estimate_effects(table, "y ~ age", method="robust").itertuples()
    huber = sm.RLM(table["y"], sm.add_constant(table["age"])).fit()
    assert (row.estimate, row.se) == pytest.approx((huber.params["age"], huber.bse["age"]), 1e-3)
    assert row.low < 0.5 < row.high < 0.7


def test_robust_regression_does_not_mistake_ties_for_certainty():
    table = study(conditions="a")
    table["y"] = table["y"].mask(table["person"] < 24, (table["group"] == "old") * 1.0)
    assert "no scale" in estimate_effects(table, "y ~ group", method="robust")["note"].item()


def test_ranks_give_spearmans_correlation_of_peoples_means():
    table = study()
    (row,) = estimate_effects(table, "y ~ age", method="rank").itertuples()
    means = table.groupby("person")[["age", "y"]].mean()
    assert (row.estimate, row.p) == pytest.approx(tuple(stats.spearmanr(means["age"], means["y"])))
    assert -1 < row.low < row.estimate < row.high < 1
    with pytest.raises(PlyfitError, match="neither interactions"):
        estimate_effects(table, "y ~ age * group", method="rank")
    with pytest.raises(PlyfitError, match="unknown method"):
        estimate_effects(table, "y ~ age", method="huber")


def test_standardised_coefficients_are_those_of_z_scores():
    table = study(conditions="a")
    scaled = estimate_effects(table, "scale(y) ~ scale(age) * group")[["estimate", "low", "high"]]
    plain = estimate_effects(table, "y ~ age * group").filter(like="standardised")
    assert plain.to_numpy() == pytest.approx(scaled.to_numpy())


def test_ratings_from_separate_pools_are_pointed_out():
    table = study().assign(elo=lambda rows: rows["y"], elo_pool=lambda rows: rows["site"])
    assert "3 pools" in estimate_effects(table, "elo ~ group")["note"].item()


def test_a_design_needs_no_outcome_and_keeps_the_tables_index():
    table = study(people=4, conditions="a").assign(age=[10, np.nan, 20, 30]).set_axis([*"wxyz"])
    design = build_design(table, parse_formula("depth + drop ~ group + age"))
    assert (design.outcomes, list(design.data.index)) == (["depth", "drop"], [*"wyz"])
    assert [each.label for each in design.contrasts] == ["young − old", "per unit of age"]
    assert design.matrix.tolist() == [[0.5, -10], [0.5, 0], [-0.5, 10]]


@pytest.mark.parametrize("given", [{"samples": 1e9}, {"samples": 1}, {"depth_samples": 1e9}])
def test_absurd_numbers_of_samples_are_refused(given):
    with pytest.raises(ValueError, match="samples"):
        StatisticsSettings(**given)


@pytest.mark.parametrize(
    ("few", "spread", "said"), [(8, 3, "too small"), (8, 0.3, "too large"), (8, 1, ""), (20, 3, "")]
)
def test_unequal_spreads_in_groups_of_unequal_size_get_a_note(few, spread, said):
    people = pd.DataFrame(
        {"experiment": "", "participant": [*map(str, range(40))], "condition": ""}
    )
    people["group"] = np.where(people.index < few, "patient", "control")
    people["y"] = np.tile([-1, 1], 20) * np.where(people.index < few, spread, 1)
    [note] = estimate_effects(people, "y ~ group")["note"]
    assert note.endswith(said) if said else not note
