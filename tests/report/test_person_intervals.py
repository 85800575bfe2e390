"""The bars and bands of figures, against intervals that were worked out another way."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PolyCollection
from scipy import stats

from plyfit.analysis import estimate_effects
from plyfit.figures import plot_effects, plot_intervals
from plyfit.measures.margins import difference_margins, ends_of
from plyfit.models import get_model

AGE, DEPTH = np.arange(20.0, 70, 5), np.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 7.0])


@pytest.fixture
def people():
    table = pd.DataFrame({"experiment": "", "participant": [*"abcdefghij"], "condition": ""})
    own = {"planning_depth_low": DEPTH / 2, "posterior_planning_depth_high": DEPTH + 2}
    sheet = {"age": AGE, "planning_depth_high": "yes"}
    return table.assign(planning_depth=DEPTH, **own, flags="", **sheet)


def test_a_slope_has_its_band_and_each_person_their_interval(people):
    (axes,) = plot_effects(people, "log(planning_depth) ~ age").axes
    bars, *_, band = axes.collections
    ends = np.array(bars.get_segments())[:, :, 1]
    assert ends == pytest.approx(np.log([DEPTH / 2, DEPTH + 2]).T)
    fit, corners = stats.linregress(AGE - 20, np.log(DEPTH)), band.get_paths()[0].vertices
    margin = stats.t.ppf(0.975, 8) * fit.intercept_stderr
    assert np.unique(corners[corners[:, 0] == 20, 1]) == pytest.approx(
        [fit.intercept - margin, fit.intercept + margin]
    )


def test_accuracy_and_losses_have_intervals_over_moves(people):
    ends = ends_of(pd.DataFrame({"accuracy": [0.4], "moves": [5]}), "accuracy")
    assert ends.iloc[0].tolist() == pytest.approx(
        stats.binomtest(2, 5).proportion_ci(method="wilson")
    )
    assert ends_of(people, "age").isna().all(axis=None)
    moves = people.assign(participant="a", move=range(10))
    losses = pd.concat([moves.assign(model="x", nll=AGE), moves.assign(model="y", nll=DEPTH)[::-1]])
    interval = stats.ttest_rel(DEPTH, AGE).confidence_interval()
    assert difference_margins(losses, "x")["", "a", "y"] == pytest.approx(np.ptp(interval) / 2)


def test_only_a_logarithmic_parameter_gets_a_logarithmic_axis():
    ends = {"median": 0.1, "low": 0.002, "high": 0.4, "prior_low": 0.001, "prior_high": 0.5}
    rows = pd.DataFrame(
        {"quantity": ["feature_drop", "stopping_prob"], "model": "main", "mostly_prior": False}
    )
    figure = plot_intervals(rows.assign(**ends), get_model("main"))
    assert [axes.get_yscale() for axes in figure.axes] == ["linear", "log"]


def test_three_people_get_no_band_and_a_note(people):
    (axes,) = plot_effects(people[:3], "planning_depth ~ age").axes
    assert not any(isinstance(each, PolyCollection) for each in axes.collections)
    assert "line up by chance" in estimate_effects(people[:3], "planning_depth ~ age")["note"][0]
