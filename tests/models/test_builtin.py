from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import plyfit
from plyfit.data import read_fits
from plyfit.games.board import CONNECT_FOUR, FOUR_IN_A_ROW, Board, squares_of
from plyfit.models import Positions, get_model
from plyfit.models.builtin import BUILT_IN
from plyfit.models.declaration import Declaration
from plyfit.models.features import LINE_GROUPS, PHANTOMS, TRIANGLES
from plyfit.models.heuristic import feature_set
from plyfit.models.positions import HABITS

EMPTY = Positions.from_bitboards(0, 0)


def features(groups, board=FOUR_IN_A_ROW):
    return feature_set(board, tuple(groups)).features


def test_the_published_numbers_of_features():
    assert len(features(LINE_GROUPS)) == 495
    assert len(features([TRIANGLES])) == 236
    assert len(features(LINE_GROUPS, CONNECT_FOUR)) == 69 * 11
    phantoms = {tuple(squares_of(int(each))) for each in features([PHANTOMS])["pieces"]}
    assert phantoms == {(9, 19, 29), (2, 10, 18), (6, 16, 26), (17, 25, 33)}


def test_a_centre_square_counts_as_half_a_square_away():
    assert feature_set(Board(5, 5), LINE_GROUPS).centrality[[11, 12]].tolist() == [1, 2]


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_parameter_changes_the_play(random_positions, name):
    model = BUILT_IN[name]
    positions = random_positions(model.board, 40)
    positions = Positions.from_bitboards(
        *(np.append(np.zeros(10, np.uint64), side) for side in (positions.black, positions.white))
    )
    last_moves = dict.fromkeys(
        ["last move", "own last move", *HABITS], np.full(len(positions), 10.0)
    )
    positions = replace(positions, predictors=last_moves)
    usual = model.start | ({"stopping_prob": 0.1} if "stopping_prob" in model.names else {})

    def play(values):
        return model.policy(values).simulate(positions, 3, seed=1).counts

    baseline = play(usual)
    for each in model.parameters:
        assert (
            each.bounds[0] <= each.plausible[0] <= each.start <= each.plausible[1] <= each.bounds[1]
        )
        ends = (
            max(each.bounds[0], 0.3) if each.name == "stopping_prob" else each.bounds[0],
            each.bounds[1],
        )
        matters = any((play(usual | {each.name: end}) != baseline).any() for end in ends)
        # A player who has just made four is passive, and self_only gives that no worth.
        assert matters != ((name, each.name) == ("self_only", "w_four")), each.name


def test_without_noise_ties_are_broken_evenly():
    model = get_model("no_noise")
    values = model.start | {"stopping_prob": 1, "feature_drop": 0, "lapse_rate": 0}
    counts = model.policy(values).simulate(EMPTY, 4000, seed=1).counts[0]
    assert counts[13] + counts[22] == 4000
    assert counts[13] / 4000 == pytest.approx(0.5, abs=0.03)


def test_fixed_branching_keeps_its_mean_number_of_moves():
    model = get_model("fixed_branching")
    policy = model.policy(model.start | {"branching": 2.3, "stopping_prob": 0.3, "lapse_rate": 0})
    assert policy.simulate(EMPTY, 4000, seed=1).branching[0] == pytest.approx(2.3, abs=0.03)


@pytest.mark.parametrize(("rate", "kept"), [(0.25, 27), (1, 1)])
def test_tile_drop_overlooks_squares_but_never_all(rate, kept):
    model = get_model("tile_drop")
    values = {"tile_drop": rate, "stopping_prob": 1, "pruning_threshold": 100, "lapse_rate": 0}
    simulation = model.policy(model.start | values).simulate(EMPTY, 2000, seed=1)
    assert simulation.branching[0] == pytest.approx(kept, rel=0.01)


def test_fixed_depth_draws_its_depth():
    model = get_model("fixed_depth")
    policy = model.policy(model.start | {"depth": 2.25, "lapse_rate": 0})
    assert policy.simulate(EMPTY, 1000, seed=1).depth[0] == pytest.approx(1.25, abs=0.05)


def test_optimal_weights_are_the_published_ones(reference_dir):
    fixed = get_model("optimal_weights").fixed
    for row in pd.read_csv(reference_dir / "paper/optimal_weights.csv").fillna("").itertuples():
        name = "_".join(filter(None, [row.side, row.feature, row.direction]))
        assert fixed["center_weight" if name == "center" else name] == row.weight


def test_bounds_hold_every_published_fit_of_main_that_does_not_shun_a_win(reference_dir):
    fits = read_fits(reference_dir / "paper/fits/model_fits_main_model.csv").query("w_four >= 0")
    for each in get_model("main").parameters:
        assert fits[each.name].between(*each.bounds).all(), each.name


def test_commands_list_and_describe_models(cli):
    listed, described = cli("models"), cli("models", "no_tree")
    assert all(f"\n{name}: " in f"\n{listed.out}" for name in [*BUILT_IN, "uct"])
    assert "stopping_prob      1        fixed" in described.out
    assert "Did you mean 'main'" in cli("models", "mian").err


def test_a_model_on_a_board_too_small_for_it_is_refused():
    with pytest.raises(plyfit.PlyfitError, match="a shape of the group triangle fits nowhere"):
        get_model("triangle", Board(10, 1, 3))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("5x5-k2", ["", "", "01 10", "11"]),
        ("3x3-k3", ["", "001 010 100", "011 101 110", "111"]),
        (
            "6x4-k5",
            [
                "00111 01110 11100",
                "01011 01101 10011 10101 10110 11001 11010",
                "01111 10111 11011 11101 11110",
                "11111",
            ],
        ),
    ],
)
def test_lines_are_as_long_as_the_boards(name, cells):
    model = get_model("main", Board.parse(name))
    groups = model.planner.groups
    assert [" ".join(each.cells for each in group.patterns) for group in groups] == cells
    assert model.fixed == {group.weight: 0 for group in groups if not group.patterns}
    assert Declaration(board=name).build("mine", BUILT_IN["main"]).planner == model.planner


def test_kuperwajs_models_see_a_win_only_through_its_feature():
    three = Positions.from_bitboards(0b111, 1 << 27 | 1 << 31 | 1 << 35)

    def wins(name, drop):
        model = get_model(name)
        values = model.start | {"feature_drop": drop, "lapse_rate": 0, "pruning_threshold": 99}
        return model.policy(values | {"stopping_prob": 1}).simulate(three, 2000, 1).counts[0, 3]

    assert wins("defensive_weight", 1) == wins("kuperwajs_opening", 1) == 2000
    for name in ("kuperwajs_defensive", "kuperwajs_phantom"):
        assert get_model(name).fixed == {"passive_scale": 1, "w_four": 10_000}
        assert wins(name, 0) == 2000
        assert 1000 < wins(name, 0.5) < 1200
        assert wins(name, 1) < 200
