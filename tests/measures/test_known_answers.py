"""Statistics against answers that are worked out by hand, or by SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from plyfit.analysis import compare_models, estimate_effects, participant_table, prediction_scores
from plyfit.games import FOUR_IN_A_ROW
from plyfit.models import get_model

UNIT = {"experiment": "", "participant": "ann", "condition": ""}


def holm(p_values):
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    age, group = rng.uniform(20, 70, 24), np.tile([0, 1, 2], 8)
    columns = {
        "participant": [f"p{number}" for number in range(24)],
        "age": age,
        "group": np.array(["a", "b", "c"])[group],
        "depth": age / 30 + group / 2 + rng.normal(size=24),
        "drop": 0.8 * group + rng.normal(size=24),
    }
    return pd.DataFrame(UNIT | columns)


def test_the_effect_size_of_a_lone_covariate_is_pearsons_r(people):
    row = estimate_effects(people, "depth ~ age").iloc[0]
    assert row["effect_size"] == pytest.approx(stats.pearsonr(people["depth"], people["age"])[0])


def test_contrasts_are_one_family_and_whole_terms_another(people):
    effects = estimate_effects(people, "depth + drop ~ group")
    assert effects["p_adjusted"].tolist() == pytest.approx(holm(effects["p"].to_numpy()))
    anovas = [
        stats.f_oneway(*(rows[outcome] for _, rows in people.groupby("group"))).pvalue
        for outcome in ("depth", "drop")
    ]
    assert max(holm(anovas)) < 1
    assert effects["omnibus_p_adjusted"].tolist() == pytest.approx(np.repeat(holm(anovas), 2))


def test_spearmans_interval_is_bonett_and_wrights(people):
    row = estimate_effects(people, "depth ~ age", method="rank").iloc[0]
    r = stats.spearmanr(people["depth"], people["age"])[0]
    ends = np.tanh(stats.norm.interval(0.95, np.arctanh(r), np.sqrt((1 + r**2 / 2) / (24 - 3))))
    assert [row["low"], row["high"]] == pytest.approx(ends, abs=1e-6)


def test_models_are_compared_per_move_and_corrected_together():
    losses = np.random.default_rng(1).normal([[[2.0]], [[2.1]], [[2.15]]], 0.1, (3, 8, 2))
    names, sizes = ["main", "second", "third"], [10, 90]
    fits = pd.DataFrame(
        UNIT
        | {"participant": f"p{person}", "model": names[model], "fold": fold + 1}
        | {"test_nll": loss, "n_test": sizes[fold]}
        for (model, person, fold), loss in np.ndenumerate(losses)
    )
    base, *rivals = np.average(losses, axis=2, weights=sizes)
    tests = [stats.ttest_rel(rival, base) for rival in rivals]
    table = compare_models(fits, "main").set_index("model").loc[names[1:]]
    assert table["test_nll"].tolist() == pytest.approx(np.mean(rivals, axis=1))
    assert table[["low", "high"]].to_numpy() == pytest.approx(
        np.array([test.confidence_interval() for test in tests])
    )
    assert table["p_adjusted"].tolist() == pytest.approx(holm([test.pvalue for test in tests]))


def test_a_persons_row_averages_parameters_over_folds_and_losses_over_moves():
    model = get_model("no_tree")
    folds = {
        "fold": [0, 1, 2],
        "lapse_rate": [0.9, 0.1, 0.2],
        "test_nll": [np.nan, 1.0, 2.0],
        "n_test": [0, 1, 3],
    }
    fits = pd.DataFrame(UNIT | {"model": model.name} | model.start | folds)
    moves = pd.DataFrame(UNIT | {"black": np.uint64([0, 1]), "white": np.uint64([0, 2])})
    sheet = pd.DataFrame([UNIT | {"flags": ""}])
    row = participant_table(fits, moves.assign(square=5), sheet, [model]).iloc[0]
    assert row[["lapse_rate", "test_nll"]].tolist() == pytest.approx([0.15, 1.75])
    assert row["chance_nll"] == pytest.approx(np.log([36, 34]).mean())


def test_predictions_are_scored_by_rank_and_against_the_legal_moves():
    """The first position is too early in the game for its response time to count."""
    black, white = np.uint64([0, *[0b10101] * 4]), np.uint64([0, *[0b101010] * 4])
    columns = {
        "square": [20, 20, 20, 20, 20],
        "predicted": [20, 20, 21, 22, 23],
        "response_time": [500, 1, 2, 3, 100],
        "iterations": [1, 10, 30, 20, 40],
    }
    predictions = pd.DataFrame(UNIT | {"model": "main", "black": black, "white": white} | columns)
    row = prediction_scores(predictions, FOUR_IN_A_ROW).iloc[0]
    assert row["accuracy"] == pytest.approx(2 / 5)
    assert row["chance_accuracy"] == pytest.approx((1 / 36 + 4 / 30) / 5)
    assert row["response_time_r"] == pytest.approx(0.8)
