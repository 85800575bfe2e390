import numpy as np
import pytest

from plyfit.models import get_model
from plyfit.paper.figures import FIGURES
from plyfit.paper.figures.model import tree_layout


def titles(figure):
    return [axes.get_title() for axes in figure.axes]


def test_the_tree_has_every_node_of_the_search_and_none_overlap():
    model = get_model("fixed_iterations")
    trace = model.policy(model.start | {"stopping_prob": 0.05, "lapse_rate": 0}).trace(0, 0, 1)
    places = tree_layout(trace)
    assert len(places) == 1 + sum(len(step.children) for step in trace.steps)
    assert len({(len(node), across) for node, across in places.items()}) == len(places)


def test_figure_1_shows_one_plan_on_the_board_and_in_the_tree():
    figure, data = FIGURES["figure_1"]()
    *_, board, tree = figure.axes
    assert data.query("panel == 'a'")["probability"].sum() == pytest.approx(1)
    assert len(data.query("panel == 'c'")) == len(board.texts)
    assert len(board.texts) == len(tree.lines[0].get_xdata()) - 1 > 2


def test_figure_2_shows_only_the_human_vs_human_people(participants, predictions):
    figure, data = FIGURES["figure_2"](participants, predictions)
    assert "Moves predicted: 40.8%" in titles(figure)
    assert len(figure.axes[1].collections[0].get_offsets()) == 40
    dots = figure.axes[1].collections[0].get_offsets()[:, 1]
    assert data.query("panel == 'b'")["accuracy"].tolist() == dots.tolist()
    assert set(data["panel"]) == set("abef") and data["black"].dtype.kind in "iu"


def test_figure_3_puts_time_limits_in_order_and_in_seconds(participants):
    figure, data = FIGURES["figure_3"](participants)
    limits, means = figure.axes[3].lines[0].get_data()
    assert data.query("panel == 'f'")["mean"].tolist() == list(means)
    assert list(limits) == [5, 10, 20]
    assert np.diff(means.astype(float)) == pytest.approx([5 * 0.042, 10 * 0.042], abs=0.002)


def test_figure_3_says_which_experiment_is_absent(participants):
    figure, data = FIGURES["figure_3"](participants.query("experiment != 'learning'"))
    said = [text.get_text() for axes in figure.axes for text in axes.texts]
    assert said == ["No data on learning"] * 3
    assert set(data["panel"]) == set("fgh")


def test_extended_2_has_the_panels_that_its_tables_allow(fits, refits):
    draw = FIGURES["extended_2"]
    assert len(draw(fits.query("model == 'main'")).figure.axes) == 1
    assert len(draw(fits).figure.axes) == 2
    figure, data = draw(fits, refits)
    assert titles(figure)[2:] == ["Agreement of two independent fits"]
    assert data.query("panel == 'c' and r < 0")["parameter"].tolist() == ["lapse_rate"]


def test_extended_1_3_and_4_give_what_they_draw(fits, summaries):
    assert FIGURES["extended_1"](fits).data["wins"].tolist() == [40, 0]
    figure, data = FIGURES["extended_3"](summaries)
    people = data.query("source == 'person'")
    assert people.iloc[:, 1:3].to_numpy() == pytest.approx(figure.axes[0].lines[0].get_xydata())
    assert FIGURES["extended_4"](summaries).data["participant"].nunique() == 8


def test_extended_5_has_each_board_under_both_models(predictions, predict):
    figure, data = FIGURES["extended_5"](predictions, predict("no_tree"))
    shown = titles(figure)
    assert data["model"].tolist() == ["main"] * 3 + ["no_tree"] * 3
    assert ["main" in title for title in shown] == [True] * 3 + [False] * 3
    assert [title.replace("main", "no_tree") for title in shown[:3]] == shown[3:]
