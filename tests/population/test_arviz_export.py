import sys
from dataclasses import replace

import numpy as np
import pytest

from plyfit.analysis import simulated_positions, to_arviz
from plyfit.errors import PlyfitError
from plyfit.fitting import PosteriorSettings, fit_posterior, simulate_moves
from plyfit.models import get_model


def test_draws_keep_their_units_and_names(tmp_path):
    pytest.importorskip("arviz_base")
    model = get_model("no_tree")
    moves = simulate_moves(simulated_positions(model.board, 1), model, model.start, 1)
    moves = moves.assign(experiment="", participant="ann", condition="fast")
    ann = fit_posterior(moves, model, settings=PosteriorSettings(effort=0.01, draws=200))
    bob = replace(ann, key=("", "bob", "", "no_tree"), points=ann.points + 1)
    bob.save(tmp_path / "bob.npz")

    tree = to_arviz([ann, tmp_path / "bob.npz"])
    assert dict(tree["posterior"].sizes) == dict(tree["prior"].sizes)
    for label, each in (("ann / fast", ann), ("bob", bob)):
        draws = tree["posterior"]["lapse_rate"].sel(unit=label, chain=0)
        assert draws.values.tolist() == each.values()["lapse_rate"].tolist()
    with pytest.raises(PlyfitError, match="one posterior for each unit"):
        to_arviz([ann, ann])


def test_leave_one_out_prefers_the_model_that_played():
    pytest.importorskip("arviz_base")
    from arviz_stats import compare

    main = get_model("main")
    moves = simulate_moves(simulated_positions(main.board, 8), main, main.start, 1)
    people = [moves[n::2].assign(experiment="", participant=str(n), condition="") for n in (0, 1)]
    trees = {
        name: to_arviz(fit_posterior(own, get_model(name)) for own in people)
        for name in ("no_three", "main")
    }
    assert (
        trees["main"]["log_likelihood"].sizes["move"]
        == (np.bitwise_count(moves["black"] | moves["white"]) < 35).sum()
        < len(moves)
    )
    assert compare(trees).index[0] == "main"


def test_without_arviz_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "arviz_base", None)
    with pytest.raises(PlyfitError, match=r"plyfit\[arviz\]"):
        to_arviz([])
