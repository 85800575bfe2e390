"""A finding's figure shows what its sentence states, and its CSV what the figure shows."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image

from plyfit.report.finding_figures import composed_figures, finding_figures
from plyfit.report.gallery import save_gallery
from plyfit.results.labels import labelled
from plyfit.stats.effects import run_comparisons
from plyfit.study.config import StudyConfig

MANUAL = Path(__file__).parents[2] / "docs" / "report.md"


def first_figure(results):
    tables = results.participants, results.effects, results.curves
    return next(finding_figures(results.setup.statistics.comparisons, *tables))


def test_the_populations_curve_is_drawn_over_people_and_their_intervals(study, pooled):
    results = pooled(study("planning_depth ~ age"))
    with labelled({"age": "age (years)"}):
        shown = first_figure(results)
    (axes,), curve = shown.figure.axes, results.curves.query("predictor == 'age'")
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Age (years)", "Planning depth (moves)")
    assert axes.lines[0].get_xydata() == pytest.approx(curve[["value", "mean"]].to_numpy())
    people = shown.data.query("mark == 'person'").set_index("participant").sort_index()
    own = results.participants[["age", "planning_depth", "planning_depth_low"]].to_numpy()
    assert people[["x", "y", "y_low"]].to_numpy() == pytest.approx(own)
    bars, dots, *_ = axes.collections
    assert len(bars.get_segments()) == 23 and (dots.get_facecolor()[:, 0] == 1).sum() == 2
    assert "hollow" in shown.caption and "pulled towards the prior" in shown.caption
    assert not {"score", "site"} & set(shown.data)


def test_without_a_curve_the_line_has_the_stated_slope(study, pooled):
    results = pooled(study("score ~ planning_depth + age"))
    x, y = first_figure(results).figure.axes[0].lines[0].get_data()
    assert np.diff(y) / np.diff(x) == pytest.approx(results.pooled_effects["estimate"][0])


def test_a_predictor_that_interacts_gets_the_curve_of_each_level(study, pooled):
    results = pooled(study("planning_depth ~ age * group"))
    curves = results.curves.query("predictor == 'age'").assign(by="group")
    curves = pd.concat([curves.assign(by_level=level) for level in ("old", "young")])
    marks = first_figure(replace(results, curves=curves)).data
    assert set(marks.query("mark == 'population'")["group"]) == {"old", "young"}


def test_an_obstacle_leaves_only_the_people(study, pooled):
    shown = first_figure(pooled(study("planning_depth ~ age"), obstacle="far_covariate"))
    assert set(shown.data["mark"]) == {"person"} and not shown.figure.axes[0].lines


def test_the_manuals_config_gives_the_papers_figure_3(study, tmp_path):
    blocks = re.findall(r"```yaml\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    (text,) = (each for each in blocks if "figure_3" in each)
    assert len(text.splitlines()) < 15
    config = StudyConfig.model_validate(yaml.safe_load(text))
    asked = config.statistics.comparisons
    results = study(experiments=[each.experiment for each in asked], conditions="123")
    noise = np.random.default_rng(0).random((2, len(results.participants)))
    people = results.participants.assign(feature_drop=noise[0], heuristic_quality=noise[1])
    with labelled(config.report.labels):
        effects = run_comparisons(people, asked, "holm")
        (shown,) = composed_figures(config.report.figures, asked, people, effects)
        save_gallery([shown], tmp_path, tmp_path / "captions.json")
    grid = shown.figure.axes
    assert "".join(axes.get_title("left") for axes in grid) == "bcdfgh"
    assert [axes.get_xlabel() for axes in grid] == ["Session"] * 3 + ["Time limit (s)"] * 3
    assert [axes.get_subplotspec().get_geometry()[:3] for axes in grid] == [
        (2, 3, n) for n in range(6)
    ]
    with Image.open(tmp_path / "figure_3.png") as png:
        assert png.width == int(183 / 25.4 * 300) and round(png.info["dpi"][0]) == 300
    assert 'width="518.74' in (tmp_path / "figure_3.svg").read_text("utf-8")
    assert (tmp_path / "figure_3.pdf").exists()
    means = pd.read_csv(tmp_path / "figure_3.csv").query("panel == 'g' and mark == 'mean'")
    drop = people.query("experiment == 'time pressure'").groupby("condition")["feature_drop"]
    assert means["y"].tolist() == pytest.approx(drop.mean().tolist())
