"""The shipped network against the engine, and what enters a likelihood exactly."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from plyfit.analysis import predict_moves
from plyfit.data import read_moves, suited_to, with_predictors
from plyfit.errors import PlyfitError
from plyfit.fitting import FitSettings, move_likelihood
from plyfit.games.board import Board
from plyfit.likelihood import LearntLikelihood
from plyfit.likelihood import shipped as design
from plyfit.likelihood.divergence import kl_divergences
from plyfit.models import Positions, get_model
from plyfit.models.builtin import BUILT_IN
from plyfit.models.declaration import Declaration

MAIN = get_model("main")
LESIONS = [
    *("no_center", "no_two_connected", "no_two_unconnected", "no_three", "no_four"),
    *("no_feature_drop", "no_passive_scale", "no_pruning", "no_tree", "self_only"),
]


def declared(**keys):
    return Declaration(**keys).build("mine", MAIN)


def mean_kl(learnt, model, positions, samples=200, **settings):
    prior, rng = FitSettings(**settings).space(model).prior, np.random.default_rng(1)
    values = prior.named(rng.standard_normal((len(positions), len(prior))))
    return kl_divergences(learnt, model, positions, values, samples, 1).mean()


def test_the_weights_are_small_and_record_their_error(shipped):
    assert design.weights_of("main").stat().st_size < 5e6
    assert 0 < shipped.kl_se < shipped.kl < 0.02
    assert shipped.region == design.design().prior


def test_they_cover_their_own_models_and_no_other_built_in_one():
    covered = [name for name, model in BUILT_IN.items() if FitSettings().recipe(model).shipped]
    assert sorted(covered) == sorted(["main", *LESIONS, "focus_and_habit"])


@pytest.mark.parametrize(
    ("model", "settings", "is_shipped"),
    [
        (MAIN, {"bounds": {"stopping_prob": (0.0001, 1)}}, True),
        (MAIN, {"frozen": {"w_four": 10_000, "lapse_rate": 0}}, True),
        (declared(formulas=[f"{' + '.join(MAIN.names)} ~ load"]), {}, True),
        (MAIN, {"bounds": {"stopping_prob": (0.00005, 1)}}, False),
        (MAIN, {"frozen": {"w_three": 500}}, False),
        (declared(freeze={"w_three": 500}), {}, False),
        (declared(parameters={"center_weight": {"bounds": (-50, 50)}}), {}, False),
        (declared(response_times=True), {}, False),
        (get_model("focus_and_habit"), {"frozen": {"habit_rate": 0, "stopping_prob": 1}}, True),
        (get_model("focus_and_habit"), {"bounds": {"stopping_prob": (0.0001, 1)}}, False),
        (get_model("focus_and_habit").fixing(branching=4), {}, False),
        (get_model("main", Board.parse("7x6-gravity")), {}, False),
    ],
)
def test_what_lies_outside_its_region_gets_a_likelihood_of_its_own(model, settings, is_shipped):
    assert bool(FitSettings(**settings).recipe(model).shipped) == is_shipped


def test_it_is_close_to_the_engine_on_real_positions(shipped, reference_dir):
    real = read_moves(reference_dir / "data" / "data_hvh.txt").sample(300, random_state=0)
    assert mean_kl(shipped, MAIN, Positions.of(real)) < 0.02


def test_the_second_network_is_close_to_the_engine_on_real_games(reference_dir):
    model = get_model("focus_and_habit").without("habit_rate")
    real = with_predictors(read_moves(reference_dir / "data" / "data_hvh.txt"), model)
    learnt, some = FitSettings().recipe(model).shipped, real.sample(300, random_state=0)
    assert mean_kl(learnt, model, Positions.of(some)) < 0.025


@pytest.mark.parametrize("name", LESIONS)
def test_it_is_close_to_the_engine_for_a_lesion(shipped, moves, name):
    shallow = {"stopping_prob": (0.03, 1)}
    assert mean_kl(shipped, get_model(name), Positions.of(moves), bounds=shallow) < 0.03


def test_the_check_finds_a_network_that_has_learnt_another_model(shipped, moves):
    assert mean_kl(shipped, get_model("no_noise"), Positions.of(moves)) > 0.05


def test_the_legal_moves_probabilities_sum_to_one_with_lapses_exact(moves):
    legal = np.flatnonzero(Positions.of(moves[:1]).legal_moves(MAIN.board))
    each = move_likelihood(moves.iloc[[0] * len(legal)].assign(square=legal), MAIN)
    never, some = np.exp(each.log_probabilities(MAIN.start | {"lapse_rate": np.array([0, 0.3])}))
    assert never.sum() == pytest.approx(1, abs=0.005)
    assert some == pytest.approx(0.7 * never + 0.3 / len(legal), rel=1e-5)


def test_a_move_does_not_depend_on_the_others(moves):
    whole = move_likelihood(moves, MAIN)
    expected = whole.log_probabilities(MAIN.start)[0, 7::9]
    for part in whole[np.arange(120)[7::9]], move_likelihood(moves[7::9], MAIN):
        assert part.log_probabilities(MAIN.start)[0] == pytest.approx(expected, abs=0.01)


def test_a_formula_gives_each_move_its_own_values(moves):
    model = suited_to(moves, declared(formulas=["stopping_prob + lapse_rate + w_three ~ load"]))
    slopes = {"stopping_prob_by_load": 2, "lapse_rate_by_load": -1, "w_three_by_load": 3}
    found = move_likelihood(moves, model).log_probabilities(MAIN.start | slopes)[0]
    load = (moves["load"] - moves["load"].mean()).to_numpy()
    own = {
        "stopping_prob": expit(logit(MAIN.start["stopping_prob"]) + 2 * load),
        "lapse_rate": expit(logit(MAIN.start["lapse_rate"]) - load),
        "w_three": MAIN.start["w_three"] + 3 * load,
    }
    expected = move_likelihood(moves, MAIN).log_probabilities(MAIN.start | own).diagonal()
    assert found == pytest.approx(expected, abs=1e-4)


def test_the_network_is_not_asked_about_values_outside_its_region(shipped, moves):
    edge, beyond = move_likelihood(moves, MAIN).log_probabilities(
        MAIN.start
        | {"w_three": np.array([shipped.region.bounds[1, shipped.region.index("w_three")], 1e9])}
    )
    assert beyond == pytest.approx(edge, abs=1e-4)


def test_the_gradient_is_that_of_the_log_probabilities(moves):
    model = suited_to(moves, declared(formulas=["feature_drop ~ load"]))
    likelihood, values = move_likelihood(moves[:20], model), model.start
    gradient = likelihood.gradient(values)
    for name, value in values.items():
        step = 0.01 * (value or 1)
        ahead, behind = likelihood.log_probabilities(
            values | {name: value + np.array([step, -step])}
        )
        assert abs(gradient[name]).max() > 0
        assert gradient[name] * 2 * step == pytest.approx(ahead - behind, rel=0.02, abs=2e-5)


def test_an_illegal_move_is_refused(moves):
    taken = moves[moves["black"] > 0][:1]
    with pytest.raises(PlyfitError, match="is not a legal move"):
        move_likelihood(taken.assign(square=int(taken["black"].item()).bit_length() - 1), MAIN)


def test_it_is_stored_whole(shipped, tmp_path):
    shipped.save(tmp_path / "copy.npz")
    again = LearntLikelihood.load(tmp_path / "copy.npz")
    assert (again.digest, again.kl, again.region) == (shipped.digest, shipped.kl, shipped.region)


def test_a_fit_does_not_import_the_training_library(moves, tmp_path):
    moves[:10].to_parquet(path := tmp_path / "moves.parquet")
    code = (
        "import sys, pandas, plyfit; plyfit.fit(pandas.read_parquet(sys.argv[1]), fold=0); "
        "print(sorted({'jax', 'optax', 'pybads', 'arviz_stats'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path]).strip() == b"['arviz_stats']"


def test_predictions_come_from_the_network_only_where_the_engine_bore_it_out(shipped, moves):
    model = suited_to(moves, declared(formulas=["lapse_rate + center_weight ~ load"]))
    values = model.start | {
        "stopping_prob": 0.1,
        "lapse_rate_by_load": 3,
        "center_weight_by_load": 1,
    }
    fit = {"experiment": "", "participant": "ann", "condition": "", "fold": 1, **values}
    fit |= {"likelihood": shipped.digest, "likelihood_kl": 0.01, "network_disagrees": False}

    def predicted(**changes):
        fits = pd.DataFrame([fit | changes])
        table = predict_moves(moves.assign(fold=1), fits, model, early_stop=0, likelihood=shipped)
        return table.filter(regex=r"^p\d").to_numpy()

    learnt, simulated = predicted(), predicted(network_disagrees=True)
    expected = np.exp(move_likelihood(moves, model).log_probabilities(values)[0])
    assert learnt[np.arange(120), moves["square"]] == pytest.approx(expected, rel=0.01)
    assert 0 < abs(learnt - simulated).sum(axis=1).mean() / 2 < 0.1
    assert (predicted(likelihood="another") == simulated).all()
    assert (predicted(likelihood_kl=0.05) == simulated).all()
