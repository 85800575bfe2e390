import numpy as np
import pytest

from plyfit.analysis import simulated_positions
from plyfit.data import read_positions
from plyfit.experiment.site import SHORT_TEST
from plyfit.fitting import FitSettings
from plyfit.games.board import FOUR_IN_A_ROW
from plyfit.games.solving import Solver
from plyfit.models import get_model
from plyfit.power.people import AssumedPopulation
from plyfit.power.positions import Criterion, are_apart, matters

MODEL = get_model("main")
PEOPLE = AssumedPopulation.expected(FitSettings().space(MODEL).prior)


def left_unknown(measure, *tests):
    """The posterior variance after each test, in people whom no test was chosen for."""
    criterion = Criterion(MODEL, PEOPLE, measure, PEOPLE.draw(20, np.random.default_rng(9)))
    unknown = (criterion.unknown(criterion.information(each).sum(axis=0)) for each in tests)
    return [(each * criterion.wanted).sum() for each in unknown]


def from_games(count):
    return simulated_positions(FOUR_IN_A_ROW, 20)[["black", "white"]].sample(count, random_state=0)


def keeps_the_rules(test):
    solver = Solver(FOUR_IN_A_ROW, table_mb=1, max_nodes=1000)
    assert all(matters(each, solver) for each in test)
    assert (are_apart(test, test, FOUR_IN_A_ROW) != np.eye(len(test))).all()
    quarters = np.bitwise_count(test).sum(axis=1, dtype=int) // 9
    assert np.bincount(quarters, minlength=4).min() >= len(test) // 10


def test_the_shipped_test_spans_the_game_and_tells_more_than_twice_as_many_moves_of_games():
    keeps_the_rules(test := read_positions(SHORT_TEST).to_numpy())
    chosen, ordinary = left_unknown("foresight", test, from_games(120).to_numpy())
    assert len(test) == 60 and chosen < ordinary


def test_a_mirror_image_is_a_repeat():
    corner, across, below, other_colour = (
        [7, 7 << 9],
        [7 << 6, 7 << 15],
        [7 << 27, 7 << 18],
        [7 << 9, 7],
    )
    others = np.array([corner, across, below, other_colour], np.uint64)
    assert are_apart(others[:1], others, FOUR_IN_A_ROW).tolist() == [[False, False, False, True]]


def test_an_unknown_measure_is_named(cli):
    assert "Did you mean 'lapse_rate'" in cli("positions", "--measure", "lapse").err
    assert "does not plan" in cli("positions", "--model", "no_tree").err


@pytest.mark.slow
def test_chosen_positions_tell_more_than_twice_as_many_of_games(cli, tmp_path):
    done = cli("positions", "--measure", "stopping_prob", "-n", 10, "--effort", 0.4)
    (tmp_path / "test.csv").write_text(done.out)
    keeps_the_rules(test := read_positions(tmp_path / "test.csv").to_numpy())
    chosen, ordinary = left_unknown("stopping_prob", test, from_games(20).to_numpy())
    assert len(test) == 10 and chosen < ordinary


@pytest.mark.slow
def test_too_few_distinct_positions_are_refused(cli, monkeypatch):
    monkeypatch.setattr("plyfit.power.positions._APART", 37)
    done = cli("positions", "--measure", "lapse_rate", "-n", 2, "--effort", 0.01)
    assert "only 1 distinct" in done.err


@pytest.mark.slow
def test_a_model_with_attention_and_habits_can_choose_positions(cli):
    options = "--model focus_and_habit --measure feature_drop -n 2 --effort 0.05"
    assert len(cli("positions", *options.split()).out.splitlines()) == 3
