"""Made-up tables of results, in which what the paper's code should find is known."""

import numpy as np
import pandas as pd
import pytest

from plyfit.analysis import predict_moves, summary_statistics
from plyfit.data import read_moves
from plyfit.games import FOUR_IN_A_ROW
from plyfit.models import get_model
from plyfit.paper import published
from plyfit.paper.quantities import PARAMETERS
from plyfit.study.layout import ROOT

CONDITIONS = {"human-vs-human": [""], "learning": "12345", "time pressure": ["5", "10", "20"]}


@pytest.fixture
def participants():
    """Everyone of the paper, with its means and slopes, and a little noise."""
    rng = np.random.default_rng(1)
    rows = []
    for experiment, conditions in CONDITIONS.items():
        for person in range(published.PEOPLE[experiment]):
            for condition in conditions:
                row = {name: mean.value for name, mean in published.MEANS.items()}
                for name, slope in published.SLOPES.get(experiment, {}).items():
                    row[name] = person + slope.value * float(condition)
                row = {name: value + rng.normal(0, 0.001) for name, value in row.items()}
                unit = {"participant": str(person), "condition": condition}
                rows.append({"experiment": experiment, **unit, "model": "main", **row})
    return pd.DataFrame(rows)


@pytest.fixture
def fits():
    """Five folds of 40 people. Two weights trade off, and without threes the twos make up."""
    rng = np.random.default_rng(2)
    main = pd.DataFrame(rng.uniform(size=(200, 10)), columns=PARAMETERS).assign(
        experiment="human-vs-human",
        participant=np.repeat(range(40), 5).astype(str),
        condition="",
        model="main",
        fold=np.tile(range(1, 6), 40),
        test_nll=1.997,
    )
    main["w_four"] = -(main["center_weight"] ** 3)
    lesion = main.assign(model="no_three", w_three=np.nan, test_nll=rng.normal(2.3, 0.01, 200))
    lesion["w_two_connected"] += main["w_three"]
    return pd.concat([main, lesion], ignore_index=True)


@pytest.fixture
def refits(fits):
    """The second fit finds every parameter again but the lapse rate, which it turns around."""
    first = fits.query("model == 'main' and fold == 1")
    second = first.assign(side=2, lapse_rate=-first["lapse_rate"])
    return pd.concat([first.assign(side=1), second[::-1]], ignore_index=True)


@pytest.fixture(scope="session")
def predict():
    """A model's predictions, at typical values, for the demo's first games."""
    moves = read_moves(ROOT / "data/demo/simulated_moves.csv", time_unit="s")
    moves = moves[moves["participant"].isin(moves["participant"].unique()[:8])].query("game <= 3")
    moves = moves.assign(experiment="human-vs-human", fold=1)
    units = moves[["experiment", "participant", "condition", "fold"]].drop_duplicates()

    def predictions_of(name):
        model = get_model(name)
        return predict_moves(moves, units.assign(**model.start), model, samples=10)

    return predictions_of


@pytest.fixture(scope="session")
def predictions(predict):
    return predict("main")


@pytest.fixture(scope="session")
def summaries(predictions):
    return summary_statistics(predictions, FOUR_IN_A_ROW)
