"""One study with many questions, whose answers are known and must agree with each other."""

import numpy as np
import pytest

from plyfit.analysis import estimate_effects
from plyfit.report.norms_page import norms_pages
from plyfit.report.questions import of_mediation

pytestmark = [pytest.mark.slow, pytest.mark.every_share]
PEOPLE = 60
# Moves show the sum of the two parameters well, and their difference less so.
SENSES = np.array([[3.0, 3.0], [2.0, -2.0]])
AGE = np.repeat(np.linspace(10, 30, 10), 6)
ARM = np.resize([*"abc"], PEOPLE)


@pytest.fixture(scope="module")
def study(study_of, unrelated):
    """x rises with age and is higher in arm c. y depends on neither. Both raise Elo."""
    own_x, own_y, noise, *errors = unrelated(5, AGE, ARM == "b", ARM == "c")
    true = np.column_stack([0.06 * (AGE - 20) + 0.6 * (ARM == "c") + 0.4 * own_x, 1 + 0.4 * own_y])
    elo = true @ [100, 50] + 20 * noise
    found = study_of(true, SENSES, np.transpose(errors), age=AGE, arm=ARM, elo=elo)
    found.true = found.table.assign(x=true[:, 0], y=true[:, 1])
    return found


@pytest.fixture(scope="module")
def tables(study):
    return study.pooled(
        comparisons=[
            {"formula": "x ~ age"},
            {"formula": "x + y + elo ~ arm + age", "pairwise": True, "negligible": {"y": 0.35}},
            {"formula": "elo ~ x + y"},
            {"formula": "y ~ x"},
            {"formula": "elo ~ x * y"},
            {"formula": "scale(x) ~ arm"},
        ],
        mediations=[{"cause": "age", "mediator": "x + y", "outcome": "elo"}],
        norms=[{"people": list(study.table["participant"]), "measures": "x", "adjust_for": "age"}],
    )


def rows_of(tables, comparison):
    effects = tables["pooled_effects"]
    return effects[effects["comparison"] == comparison].set_index(["outcome", "contrast"])


@pytest.mark.parametrize(
    ("number", "formula"),
    [(1, "x ~ age"), (2, "x + y + elo ~ arm + age"), (3, "elo ~ x + y"), (4, "y ~ x")],
)
def test_effects_are_those_of_the_true_values_with_wider_intervals(study, tables, number, formula):
    true = estimate_effects(study.true, formula).set_index(["outcome", "contrast"])
    found = rows_of(tables, number).loc[true.index]
    assert (abs(found["estimate"] - true["estimate"]) < 0.7 * found["se"]).all()
    assert (found["se"] / true["se"]).between(0.95, 3).all()


def test_one_slope_in_the_effects_the_mediation_the_norms_and_the_curve(study, tables):
    effect = rows_of(tables, 1).iloc[0]
    path = tables["mediation"].query("path == 'cause to mediator' and mediator == 'x'")
    curve = tables["curves"].query("comparison == 1")
    slopes = [
        path["estimate"].item(),
        np.polyfit(AGE, tables["norms"]["norm_mean"], 1)[0],
        np.polyfit(curve["value"], curve["mean"], 1)[0],
    ]
    assert slopes == pytest.approx([effect["estimate"]] * 3, abs=0.25 * effect["se"])
    spread = (curve["centile_75"] - curve["centile_25"]) / 1.349
    assert spread.mean() == pytest.approx(np.hypot(0.4, 0.6 * (2 / 9) ** 0.5), rel=0.15)


def test_a_curve_of_z_scores_has_the_effect_too(tables):
    means = tables["curves"].query("comparison == 6")["mean"].to_numpy()
    assert means[2] - means[0] == pytest.approx(rows_of(tables, 6)["estimate"].iloc[1], rel=0.1)


def test_several_mediators_share_the_effect(tables):
    paths = tables["mediation"].set_index(["path", "mediator"])["estimate"]
    assert paths["indirect", "x"] == pytest.approx(6, abs=0.8)
    assert [paths["indirect", "y"], paths["direct", "x + y"]] == pytest.approx([0, 0], abs=0.8)
    assert paths["indirect", "x + y"] + paths["direct", "x + y"] == pytest.approx(
        paths["total", "x + y"], rel=0.05
    )
    assert next(of_mediation(tables["mediation"])).startswith("There is an indirect link from age")


def test_every_pair_of_levels_is_compared_once(tables):
    for outcome in ("x", "elo"):
        rows = rows_of(tables, 2).loc[outcome].query("term == 'arm'")
        assert list(rows.index) == ["b − a", "c − a", "c − b"]
        first, second, third = rows["estimate"]
        assert third == pytest.approx(second - first, rel=0.05)
        assert rows["omnibus_df1"].eq(2).all()
        assert rows["omnibus_p"].tolist() == pytest.approx([rows["omnibus_p"].iloc[0]] * 3)


def test_sizes_and_evidence_for_no_effect_come_from_the_same_draws(tables):
    rows = rows_of(tables, 2)
    assert rows.loc[("x", "c − a"), "effect_size"] == pytest.approx(0.6 / 0.4, rel=0.15)
    assert rows.loc["y", "share_negligible"].min() > 0.9
    assert rows.loc["x", "share_negligible"].isna().all()


def test_a_clear_effect_has_diagnostics_and_survives_its_repeats(tables):
    row = rows_of(tables, 1).iloc[0]
    assert row["r_hat"] < 1.05 and row["ess"] > 100
    assert 0 < row["mc_error"] < 0.2 * row["se"]
    assert 0 < row["wider_prior_low"] < row["estimate"] < row["wider_prior_high"]
    assert (row["fails"], row["obstacle"]) == ("", "")
    assert tables["sampling"]["worst_surrogate_error"].item() < 0.2


def test_a_rival_is_every_other_parameter(tables):
    rivals = tables["rivals"].query("comparison == 1")
    assert rivals["outcome"].tolist() == ["y"]
    assert rivals["p"].item() > 0.3


def test_a_product_of_fitted_values_is_refused(tables):
    row = rows_of(tables, 5).iloc[0]
    assert row["obstacle"] == "untestable" and "no curve, levels or product" in row["note"]


def test_the_population_is_found_and_improves_everyones_estimate(study, tables):
    population, true = tables["population"].set_index("quantity"), study.true[["x", "y"]]
    assert population["mean"].tolist() == pytest.approx(true.mean().tolist(), abs=0.05)
    assert population["sd"].tolist() == pytest.approx(true.std().tolist(), rel=0.15)
    people = tables["people"].query("quantity == 'y'").reset_index(drop=True)
    errors = [((each - true["y"]) ** 2).mean() for each in (people["pooled"], study.table["y"])]
    assert errors[0] < 0.85 * errors[1]
    assert true["y"].between(people["pooled_low"], people["pooled_high"]).mean() > 0.88


def test_percentiles_hold_the_truth_and_are_of_the_pooled_value(study, tables):
    norms, x = tables["norms"], study.true["x"]
    true = 100 * (x - np.polyval(np.polyfit(AGE, x, 1), AGE)).rank(pct=True)
    assert true.between(norms["percentile_low"] - 1, norms["percentile_high"] + 1).mean() > 0.88
    assert np.corrcoef(true, norms["percentile"])[0, 1] > 0.85
    assert norms["median"].tolist() == tables["people"].query("quantity == 'x'")["pooled"].tolist()
    assert len(dict(norms_pages(norms))) == PEOPLE


def test_the_study_without_effects_has_none(tables):
    x = tables["without_effects"]["x"]
    assert abs(np.corrcoef(x, AGE)[0, 1]) < 0.3 and x.std() > 0.15
