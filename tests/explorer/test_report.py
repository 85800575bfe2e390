"""The report in a browser. It is here for the browser's fixture."""

import numpy as np
import pandas as pd
import pytest

from plyfit.analysis import (
    compare_models,
    participant_table,
    rate_participants,
    simulated_positions,
)
from plyfit.data import UNIT, DataSettings
from plyfit.fitting import FitSettings
from plyfit.models import get_model
from plyfit.report.finding_figures import finding_figures
from plyfit.report.finished_study import Results, Setup
from plyfit.report.gallery import save_gallery
from plyfit.report.page import render_report
from plyfit.stats.effects import run_comparisons
from plyfit.stats.settings import Comparison, StatisticsSettings

LONG_NAME = "years_of_playing_any_board_game_at_all_in_a_club"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("report")
    rng, model = np.random.default_rng(0), get_model("main")
    reference = simulated_positions(model.board, games=1)
    reference.attrs["origin"] = "simulated"
    units = pd.DataFrame({"experiment": "", "participant": [*"abcdefghijkl"], "condition": ""})
    moves = units.merge(reference[["black", "white"]][:2].assign(fold=[1, 2]), "cross")
    moves = moves.assign(square=35, response_time=1.0, game=None, opponent=None, outcome=None)
    fits = moves[[*UNIT, "fold"]].assign(
        model="main", **model.start, test_nll=rng.normal(2, 0.1, 24)
    )
    sheet = units.assign(flags="", group=["<b>", "old", "young"] * 4, age=rng.integers(8, 80, 12))
    sheet[LONG_NAME], sheet["email"] = rng.random(12), sheet["participant"] + "@example.org"
    people = participant_table(fits, moves, sheet, [model])
    people["test_nll"] += people["group"] == "old"
    people["planning_depth"] = rng.uniform(2, 9, 12)
    asked = [Comparison(formula=f"test_nll ~ group + age + {LONG_NAME}", model="main")]
    effects = run_comparisons(people, asked, "holm")
    statistics = StatisticsSettings(comparisons=asked)
    setup = Setup(DataSettings(), FitSettings(folds=2), statistics, ["main"], [], [], True)
    exclusions = pd.DataFrame(columns=[*UNIT, "reason", "moves"])
    tables = people, rate_participants(moves), effects, compare_models(fits, "main")
    results = Results(setup, 1, [model], moves, exclusions, fits, reference, *tables)
    captions = tmp_path / "captions.json"
    save_gallery(finding_figures(asked, people, effects), tmp_path / "figures", captions)
    return render_report(results, [captions])


def test_the_report_has_only_the_sheets_columns_that_are_used(report):
    people = report.partition('<section id="participants">')[2]
    assert ">young<" in people and "&lt;b&gt;" in people
    assert "example.org" not in report and "email" not in report.lower()


@pytest.mark.parametrize(("width", "height"), [(390, 844), (1280, 800)])
def test_the_first_screen_has_the_main_finding_and_its_picture(tab, report, width, height):
    tab.set_viewport_size({"width": width, "height": height})
    tab.set_content(report)
    assert tab.inner_text(".claim").startswith("Held-out loss depends on group (")
    assert "higher for group “old” than for “<b>”" in tab.inner_text(".claim")
    for shown in (".claim", ".finding img"):
        box = tab.locator(shown).first.bounding_box()
        assert box["y"] + box["height"] <= height and box["x"] + box["width"] <= width
    # A figure's labels are 8 points high, at 150 pixels an inch.
    shrinkage = tab.eval_on_selector("img", "image => image.width / image.naturalWidth")
    assert 8 / 72 * 150 * shrinkage > 9

    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    right_edges = "cells => cells.map(each => each.getBoundingClientRect().right)"
    depths = '#participants td[data-name^="Planning depth"]'
    assert max(tab.eval_on_selector_all(depths, right_edges)) <= width
