import numpy as np
import pytest

from plyfit.analysis import simulated_positions
from plyfit.data import read_positions
from plyfit.errors import PlyfitError
from plyfit.fitting import FitSettings
from plyfit.games.board import FOUR_IN_A_ROW
from plyfit.games.solving import Solver
from plyfit.models import Positions, get_model
from plyfit.power.people import Population
from plyfit.power.positions import _together, explained_by_moves


def test_a_position_that_parts_the_measure_from_a_look_alike_beats_one_more_of_a_kind():
    confounded, other_trait = np.full((2, 2), 3.0), np.diag([0, 3.0])
    information, direction = np.array([confounded, confounded, other_trait]), np.array([1, 0])
    assert _together(information, direction, 2, lambda row, earlier: True) == [0, 2]
    with pytest.raises(PlyfitError, match="only 1 distinct"):
        _together(information, direction, 2, lambda row, earlier: not earlier)


def test_an_unknown_measure_is_named(cli):
    assert "Did you mean 'lapse_rate'" in cli("positions", "--measure", "lapse").err
    assert "does not plan" in cli("positions", "--model", "no_tree").err


@pytest.mark.slow
def test_chosen_positions_tell_more_than_those_of_games(cli, tmp_path):
    done = cli("positions", "--measure", "stopping_prob", "-n", 10, "--effort", 0.1)
    (tmp_path / "test.csv").write_text(done.out)
    chosen = read_positions(tmp_path / "test.csv").to_numpy().tolist()
    solver = Solver(FOUR_IN_A_ROW, table_mb=1, max_nodes=1000)
    assert len(chosen) == 10
    assert all(set(solver.move_results(*each).values()) != {0} for each in chosen)

    model = get_model("main")
    people = Population.expected(prior := FitSettings().space(model).prior)
    ordinary = simulated_positions(FOUR_IN_A_ROW, 20)[["black", "white"]].to_numpy().tolist()
    positions = Positions.from_bitboards(*zip(*chosen, *ordinary, strict=True))
    fresh, place = people.draw(1500, np.random.default_rng(9)), prior.index("stopping_prob")
    told = explained_by_moves(positions, model, people, fresh)
    rng = np.random.default_rng(9)
    sets = [range(10), *(10 + rng.choice(len(ordinary), 10, replace=False) for _ in range(200))]
    unknown = np.linalg.inv(np.eye(len(prior)) + told[np.array(sets)].sum(axis=1))[:, place, place]
    assert unknown[0] < unknown[1:].min()
