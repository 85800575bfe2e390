"""The people and the information that planning starts from: simulated, or a pilot's."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

from plyfit.analysis import simulated_positions
from plyfit.fitting import FitSettings, Posterior, move_likelihood
from plyfit.likelihood.recipe import shipped_likelihood
from plyfit.measures.play import likelihood_in
from plyfit.models import Positions, get_model
from plyfit.power.people import AssumedPopulation
from plyfit.power.pilot import Pilot
from plyfit.power.precision import simulated_precision
from plyfit.results.tables import KEY, write_table

MODEL = get_model("main")
PRIOR = FitSettings().space(MODEL).prior
PEOPLE = AssumedPopulation(PRIOR, np.full(10, 0.3), 0.5 * np.eye(10))


@pytest.fixture(scope="module")
def games():
    return simulated_positions(MODEL.board, 20).drop(columns="value")


def test_square_probabilities_are_the_predictions_for_the_legal_squares(games):
    positions = Positions.of(games[::25])
    found = likelihood_in(positions, MODEL).square_probabilities(MODEL.start)[..., 0]
    predicted = shipped_likelihood().predict(positions, MODEL, MODEL.start)
    order = np.argsort(~positions.legal_moves(MODEL.board), kind="stable")
    assert found == pytest.approx(np.take_along_axis(predicted, order, 1), abs=0.005)


@pytest.fixture(scope="module")
def pilot(games, tmp_path_factory):
    """Sixteen people of PEOPLE, pooled so that a third of their variance is in the intervals."""
    results, rng, rows = tmp_path_factory.mktemp("results"), np.random.default_rng(1), []
    for number, point in enumerate(PEOPLE.draw(16, rng)):
        key, values = ("", str(number), "", "main"), PRIOR.named(point)
        counts = MODEL.policy(values).simulate(Positions.of(games), 1, number).counts
        likelihood = move_likelihood(games.assign(square=counts.argmax(axis=1)), MODEL)
        posterior = Posterior(key, len(games), PRIOR, point[None], likelihood=likelihood)
        posterior.save(results / f"posteriors/main/{number}.npz")
        median = (PEOPLE.centre + (point - PEOPLE.centre) * (2 / 3) ** 0.5) @ PRIOR.mixing
        ends = PRIOR.at_scores(median + np.c_[ndtri([0.5, 0.025, 0.975])] * 0.5 / 3**0.5)
        rows += [(*key, name, *own) for name, own in zip(MODEL.names, ends.T, strict=True)]
    columns = [*KEY, "quantity", "pooled", "pooled_low", "pooled_high"]
    summary = {"model": "main", "experiment": "", "quantity": "feature_drop", "people": 16}
    summary |= {"level": 0.95, "mean": 0.4, "sd": 0.075, "sd_low": 0.05, "sd_high": 0.1, "note": ""}
    moves = pd.DataFrame({"experiment": "", "participant": "0", "condition": "", "game": [1] * 7})
    tables = {"statistics/pooled_people": pd.DataFrame(rows, columns=columns), "moves": moves}
    for name, table in (tables | {"population": pd.DataFrame([summary])}).items():
        write_table(table, results / f"{name}.parquet", seed=0, game="9x4")
    return results


def test_a_pilot_gives_back_its_population(pilot):
    found = Pilot(pilot, None, None).population()
    assert found.centre == pytest.approx(PEOPLE.centre, abs=0.01)
    assert found.root == pytest.approx(PEOPLE.root, abs=0.01)


def test_a_pilots_moves_tell_as_much_as_simulation_expects(pilot):
    found = Pilot(pilot, None, None).precision("feature_drop")
    expected = simulated_precision("feature_drop", PEOPLE)
    assert (found.sd, found.sd_interval, found.moves_a_game) == (0.075, (0.05, 0.1), 7)
    assert found.cause[0] == expected.cause[0] == "feature_drop"
    assert found.noise(100) == pytest.approx(expected.noise(100), rel=0.2)


def test_a_pilot_without_likelihoods_is_refused(pilot, cli, monkeypatch):
    load = Posterior.load
    monkeypatch.setattr(Posterior, "load", lambda path: replace(load(path), likelihood=None))
    assert "run the pilot again" in cli("power", "--effect", 1, "--pilot", pilot).err


def test_positions_are_chosen_for_a_pilots_people(pilot, cli):
    options = "positions", "--measure", "feature_drop", "-n", 3, "--effort", 0.02
    default, own = (cli(*options, *more).out.splitlines() for more in ([], ["--pilot", pilot]))
    assert len(default) == len(own) == 4
    assert default != own
