from pathlib import Path

import pytest

from plyfit.errors import InputError
from plyfit.games.board import CONNECT_FOUR
from plyfit.models import Positions, all_models, get_model


@pytest.fixture
def declare(tmp_path):
    def read(text):
        (tmp_path / "models.yaml").write_text(f"mine:\n  {text}\n")
        return get_model("mine", models_file=tmp_path / "models.yaml")

    return read


def same_play(first, first_values, second, second_values):
    positions = Positions.from_bitboards([0, 18890752], [0, 2068])
    a, b = (
        model.policy(values).simulate(positions, 100, seed=1).counts
        for model, values in ((first, first_values), (second, second_values))
    )
    return (a == b).all()


def test_the_shipped_examples_run():
    models = all_models(Path(__file__).parents[2] / "config/models.yaml")
    assert models["connect_four"].board == CONNECT_FOUR
    assert models["open_three"].names[-1] == "w_open_three"
    for name in ("tied_twos", "open_three", "connect_four"):
        policy = models[name].policy(models[name].start)
        assert policy.simulate(Positions.from_bitboards(0, 0), 5, seed=1).counts.sum() == 5


def test_ninarows_dictionaries_give_the_main_model(declare):
    model = declare(
        """templates: {"4IAR": [[1, 1, 1, 1]], "3IAR": [[0, 1, 1, 1], [1, 1, 1, 0], [1, 0, 1, 1],
    [1, 1, 0, 1]], "2IAR_CON": [[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1]],
    "2IAR_DIS": [[1, 0, 0, 1], [1, 0, 1, 0], [0, 1, 0, 1]]}
  initial_weights: {"4IAR": 8.0, "3IAR": 3.5, "2IAR_CON": 1.0, "2IAR_DIS": 0.4}"""
    )
    assert model.start["w_four"] == 8
    assert same_play(model, model.start, get_model("main"), model.start)


def test_tied_groups_share_a_weight(declare):
    model, main = declare("tie: {two: [two_connected, two_unconnected]}"), get_model("main")
    assert set(main.names) ^ set(model.names) == {"w_two", "w_two_connected", "w_two_unconnected"}
    both = {"w_two_connected": 0.7, "w_two_unconnected": 0.7}
    assert same_play(model, model.start | {"w_two": 0.7}, main, main.start | both)


def test_a_removed_group_is_a_weight_of_zero(declare):
    model, lesion = declare("remove: [three]"), get_model("no_three")
    assert model.names == lesion.names
    assert same_play(model, model.start, lesion, lesion.start)


def test_a_planner_brings_its_parameters(declare):
    for planner in ("fixed_depth", "mcts"):
        model, built_in = declare(f"planner: {planner}"), get_model(planner)
        assert set(model.names) == set(built_in.names)
        assert same_play(model, built_in.start, built_in, built_in.start)


@pytest.mark.parametrize(
    ("features", "black", "count"),
    [
        ("{templates: [1]}", [0, 5, 20], 3),
        ("{templates: [01110]}", [1, 2, 3], 1),  # unquoted, which YAML would read as octal
        ("{templates: [01110]}", [0, 1, 2], 0),
        ("{shapes: [[11, 1.]]}", [0, 1, 9], 1),
        ("{shapes: [[11, 1.]]}", [0, 1, 10], 0),
        ("{shapes: [[010, .0.]], min_empty: 2}", [0, 1, 4], 2),
        ("{squares: [0, 8]}", [0, 8, 9], 2),
    ],
)
def test_features_are_found_where_they_are_drawn(declare, features, black, count):
    model = declare(f"features: {{new: {features}}}")
    held = model.policy(model.start).heuristic.features_of(sum(1 << each for each in black), 0)
    assert sum(feature.group == "new" for feature in held) == count


def test_parameters_are_added_adjusted_and_frozen(declare):
    model = declare(
        "parameters: {vertical_scale: , w_three: {bounds: [4, 90]}}\n  freeze: {lapse_rate: 0.1}"
    )
    three = next(each for each in model.parameters if each.name == "w_three")
    assert (three.start, three.bounds, three.plausible) == (4, (4, 90), (4, 20))
    assert "vertical_scale" in model.names
    assert "lapse_rate" not in model.names
    assert model.policy(model.start).lapse_rate == 0.1
    assert model.fingerprint() != get_model("main").fingerprint()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("base: mian", "mine.base: unknown model 'mian'. Did you mean 'main'"),
        (
            "features: {long: {templates: [1111111111]}}",
            "mine.features.long: the template 1+ is longer",
        ),
        (
            "features: {bad: {templates: [0120]}}",
            "mine.features.bad.templates.0: a template is a row",
        ),
        ("features: {none: {}}", "mine.features.none: give templates"),
        ("features: {far: {squares: [36]}}", "mine.features.far: .* no square 36"),
        (
            "parameters: {w_three: {bounds: [5, 1]}}",
            "mine.parameters.w_three.bounds: the lower end",
        ),
        ("parameters: {w_three: {start: 999}}", "mine.parameters.w_three: 999 lies outside"),
        ("parameters: {exploration: }", "mine.parameters.exploration: unknown parameter"),
        ("freeze: {lapse_rate: 2}", "mine.freeze.lapse_rate: .* out of bounds"),
        ("remove: [thre]", "mine.remove: .* Did you mean 'three'"),
        ("{base: triangle, board: 10x1-k3}", "mine.board: a shape of the group triangle"),
        ("frezee: {}", "mine: unknown key 'frezee'. Did you mean 'freeze'"),
    ],
)
def test_a_broken_declaration_names_the_model_and_the_key(declare, text, message):
    with pytest.raises(InputError, match=rf"models.yaml, line \d: {message}"):
        declare(text)


def test_a_built_in_name_cannot_be_taken(tmp_path):
    (tmp_path / "models.yaml").write_text("main:\n  remove: [three]\n")
    with pytest.raises(InputError, match="a built-in model has this name"):
        all_models(tmp_path / "models.yaml")
