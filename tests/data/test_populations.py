"""People with a few moves each, fitted as one player."""

import numpy as np
import pytest

from plyfit import PlyfitError
from plyfit.data import DataSettings, load_dataset
from plyfit.data.predictors import last_moves
from plyfit.data.summary import count_people
from plyfit.fitting import FitSettings, assign_folds, fit_moves
from plyfit.games.board import Board
from plyfit.models import get_model
from plyfit.results.tables import EVERYONE, MEMBER, stack
from plyfit.stats.model_comparison import compare_models, compared_folds
from plyfit.study.units import split_units

BOARD, GAMES = Board.parse("3x3-k3"), 12


@pytest.fixture
def load(tmp_path):
    """Each pair plays one game of four moves, which starts in the centre."""
    rng = np.random.default_rng(0)
    games = ("-".join(map(str, rng.permutation([0, 1, 2, 3, 5, 6])[:3])) for _ in range(GAMES))
    rows = [f"a{n},b{n},{'xy'[n % 2]},4-{game}" for n, game in enumerate(games)]
    (path := tmp_path / "games.csv").write_text("\n".join(["black,white,condition,moves", *rows]))
    return lambda **keys: load_dataset(DataSettings(sources=[path], **keys), BOARD)


def test_too_few_moves_point_to_the_setting(load):
    with pytest.raises(PlyfitError, match=r"fit everyone together with data\.as_population"):
        load()


def test_each_condition_is_one_unit_of_those_who_are_kept(load):
    dataset = load(as_population=True, exclude={"ids": ["b3"]})
    assert dataset.participants[["participant", "condition"]].values.tolist() == [
        [EVERYONE, "x"],
        [EVERYONE, "y"],
    ]
    assert count_people(dataset.moves) == dataset.moves["game"].nunique() == 2 * GAMES - 1
    assert dataset.exclusions[["participant", "moves"]].values.tolist() == [["b3", 2]]


def test_the_order_of_rows_shows_the_last_move(load):
    moves = load(as_population=True).moves
    assert ((last_moves(moves.drop(columns="game"))[1] > 0) == (moves["move_number"] > 1)).all()


def test_folds_hold_whole_people_in_the_workflows_units_too(load):
    moves = load(as_population=True).moves
    dealt = assign_folds(moves, FitSettings(), 1)
    assert (dealt.groupby(MEMBER)["fold"].nunique() == 1).all() and dealt["fold"].nunique() == 5
    for unit, own in split_units(moves):
        same = dealt.loc[dealt["condition"] == unit.condition, "fold"]
        assert assign_folds(own, FitSettings(), 1)["fold"].tolist() == same.tolist()
    with pytest.raises(PlyfitError, match=r"too few people \(12\) to split 13 ways"):
        assign_folds(moves, FitSettings(folds=13), 1)


def test_models_are_compared_over_the_members(load):
    moves, found = load(as_population=True).moves[1:], []
    for name, lapse_rate in ("main", 0.3), ("no_tree", 1):
        model = get_model(name, BOARD)
        frozen = model.start | {"center_weight": 8, "lapse_rate": lapse_rate}
        found.append(fit_moves(moves, model, FitSettings(frozen=frozen, folds=2)))
    fits, losses = (stack(getattr(each, name) for each in found) for name in ("fits", "losses"))
    table = compare_models(compared_folds(fits, losses), "main").set_index("model")
    assert (table["people"] == 2 * GAMES).all() and table.loc["no_tree", "se"] > 0
    assert dict(table["test_nll"]) == pytest.approx(dict(losses.groupby("model")["nll"].mean()))
