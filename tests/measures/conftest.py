import pandas as pd
import pytest

from plyfit.analysis import simulated_positions
from plyfit.data import UNIT
from plyfit.fitting import simulate_moves
from plyfit.models import get_model


@pytest.fixture(scope="session")
def simulate():
    """Makes (model, moves, fits): people who play as the model does, with their true values."""

    def make(people, board=None, name="main"):
        model = get_model(name, board)
        positions = simulated_positions(model.board, games=8).drop(columns="value")
        moves, fits = [], []
        for seed, (person, changes) in enumerate(people.items()):
            unit = dict(zip(UNIT, ("", person, ""), strict=True))
            values = model.start | {"stopping_prob": 0.1} | changes
            values = {name: values[name] for name in model.names}
            own = positions.assign(**unit, fold=positions.index % 2 + 1, response_time=1.0)
            moves.append(simulate_moves(own, model, values, seed))
            fits += [{**unit, "model": name, "fold": fold, **values} for fold in (1, 2)]
        return model, pd.concat(moves, ignore_index=True), pd.DataFrame(fits)

    return make
