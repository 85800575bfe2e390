"""Posteriors, on a model whose exact posterior can be worked out."""

import numpy as np
import pandas as pd
import pytest

from plyfit.errors import PlyfitError
from plyfit.fitting import FitSettings, calibration_ranks, simulate_moves
from plyfit.fitting.posterior import Posterior, PosteriorSettings, fit_posterior
from plyfit.likelihood import LearntLikelihood
from plyfit.measures.intervals import interval_table, with_measures
from plyfit.measures.play import PlayMeasure
from plyfit.measures.reference import simulated_positions
from plyfit.models import Positions, get_model
from plyfit.models.parameters import Parameter

MAIN = get_model("main")


def exact_moments(model, moves, posterior):
    """Means and SDs in the prior's coordinates, by importance sampling of the exact likelihood."""
    rng = np.random.default_rng(0)
    standard = rng.standard_t(5, (3000, len(posterior.prior)))
    points = posterior.points.mean(axis=0) + 1.3 * posterior.points.std(axis=0) * standard
    positions, chosen = Positions.of(moves), (np.arange(len(moves)), moves["square"].to_numpy())
    heights = 3 * np.log1p(standard**2 / 5).sum(axis=1) - (points**2).sum(axis=1) / 2
    for row, values in enumerate(posterior.values(points).to_dict("records")):
        chances = model.policy(values).probabilities(positions, values["lapse_rate"])
        heights[row] += np.log(chances[chosen]).sum()
    weights = np.exp(heights - heights.max())
    weights /= weights.sum()
    assert 1 / (weights @ weights) > 300
    mean = weights @ points
    return mean, np.sqrt(weights @ (points - mean) ** 2)


@pytest.fixture(scope="module")
def posterior(moves, exact_model):
    return fit_posterior(moves, exact_model, seed=1)


def against_exact(posterior, moves, model):
    """The errors of the means in exact SDs, and the SDs over the exact ones."""
    mean, sd = exact_moments(model, moves, posterior)
    return (posterior.points.mean(axis=0) - mean) / sd, posterior.points.std(axis=0) / sd


def test_is_the_exact_posterior_given_the_exact_likelihood(posterior, moves, exact_model):
    errors, widths = against_exact(posterior, moves, exact_model)
    assert abs(errors).max() < 0.15 and abs(widths - 1).max() < 0.12
    assert posterior.settled and posterior.ess >= 400


@pytest.mark.slow
def test_matches_the_exact_posterior(random_moves, exact_model, truth, tmp_path):
    """The whole method: the likelihood is learnt from the model's simulations."""
    FitSettings().recipe(exact_model).learn(tmp_path / "learnt.npz")
    learnt, found = LearntLikelihood.load(tmp_path / "learnt.npz"), []
    for seed in range(11, 19):
        moves = simulate_moves(random_moves(25), exact_model, truth, seed)
        posterior = fit_posterior(moves, exact_model, seed=seed, likelihood=learnt)
        found.append(against_exact(posterior, moves, exact_model))
    errors, widths = np.swapaxes(found, 0, 1)
    rms = (errors**2).mean() ** 0.5
    print(
        f"\nAgainst an exact posterior: means off by {rms:.2f} SD (RMS; at most "
        f"{abs(errors).max():.2f}), SDs {widths.min():.2f} to {widths.max():.2f} times the exact"
    )
    assert abs(errors).max() < 0.25 and abs(widths - 1).max() < 0.25


@pytest.fixture(scope="module")
def positions():
    return simulated_positions(MAIN.board, 30)


def test_intervals_of_main_hold_the_true_values(positions):
    quick = PosteriorSettings(effort=0.2, draws=200)
    ranks = calibration_ranks(positions, MAIN, 60, 40, settings=quick, seed=1)
    held = abs(ranks - 0.5) <= 0.45
    assert list(ranks) == MAIN.names
    assert 0.85 < held.mean(axis=None) < 0.95
    assert held.mean().min() > 0.75


def test_calibration_finds_a_prior_that_leaves_people_out(positions):
    people = pd.DataFrame([MAIN.start | {"stopping_prob": 0.5}] * 5)
    tight = FitSettings(prior={"center_weight": (3, 3.1)})
    assert calibration_ranks(positions, MAIN, people, 10, tight)["center_weight"].max() == 0


@pytest.fixture(scope="module")
def measured_main(positions):
    moves = simulate_moves(positions[:150], MAIN, MAIN.start, 1)
    moves = moves.assign(experiment="", participant="ann", condition="")
    return with_measures(fit_posterior(moves, MAIN), MAIN, positions)


def test_the_depth_at_a_draw_is_the_engines(measured_main, positions):
    draws, everywhere = measured_main.values()[:20], Positions.of(positions)
    policies = map(MAIN.policy, draws[MAIN.names].to_dict("records"))
    errors = draws["planning_depth"] - [p.simulate(everywhere, 2, 1).depth.mean() for p in policies]
    assert (errors**2).mean() ** 0.5 < 0.3 * draws["planning_depth"].std()


@pytest.mark.parametrize("name", ["foresight", "best_move_rate"])
def test_how_a_draw_would_play_is_the_engines(measured_main, name):
    draws, measure = measured_main.values(), PlayMeasure.all_of(MAIN)[name]
    each = draws[MAIN.names][:10].to_dict("records")
    errors = draws[name][:10] - list(map(measure.by_engine, each, [10] * 10, range(10)))
    assert (errors**2).mean() ** 0.5 < 0.6 * draws[name].std()


def test_is_stored_whole(measured_main, tmp_path):
    measured_main.save(path := tmp_path / "ann.npz")
    again, points = Posterior.load(path), measured_main.points
    assert (again.key, again.moves, again.prior) == (measured_main.key, 150, measured_main.prior)
    pd.testing.assert_frame_equal(again.values(), measured_main.values())
    assert (again.log_probabilities(points) == measured_main.log_probabilities(points)).all()
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(PlyfitError, match="cannot be read"):
        Posterior.load(path)


def test_normal_scores_of_correlated_parameters_lead_back_to_their_values(measured_main):
    back = measured_main.at_normal_scores("w_three", measured_main.normal_scores("w_three"))
    assert back == pytest.approx(measured_main.values()["w_three"].to_numpy())


def test_someone_who_does_not_plan_is_not_taken_for_a_planner(positions):
    moves = simulate_moves(positions[:400], MAIN, MAIN.start | {"stopping_prob": 1}, 1)
    moves = moves.assign(experiment="", participant="ann", condition="")
    draws = fit_posterior(moves, MAIN).values()
    assert ((draws["stopping_prob"] > 0.1) | (draws["pruning_threshold"] < 1)).mean() > 0.5


def test_says_when_the_moves_taught_nothing(moves, exact_model):
    model = exact_model.adding(Parameter("idle", "", 0.0, (-9, 9), (-1, 1)))
    table = interval_table([fit_posterior(moves[:40], model)]).set_index("quantity")
    assert table.loc["idle", "mostly_prior"]
    assert table.loc["idle", "high"] - table.loc["idle", "low"] > 3
    assert not table.loc["right", "mostly_prior"]
    assert table.loc["right", "narrowed"] > 0.7


def test_five_moves_give_wide_intervals(random_moves):
    model = get_model("main").fixing(stopping_prob=0.2)
    moves = simulate_moves(random_moves(1)[:5], model, {n: model.start[n] for n in model.names}, 1)
    found = fit_posterior(moves, model, settings=PosteriorSettings(effort=0.2))
    assert interval_table([found])["narrowed"].max() < 0.2


def test_takes_bounds_frozen_values_and_a_chosen_prior():
    settings = FitSettings(
        bounds={"stopping_prob": (0.05, 0.5)}, frozen={"w_four": 9}, prior={"w_three": (2, 3)}
    )
    prior = settings.space(MAIN).prior
    points = np.random.default_rng(0).standard_normal((4000, len(prior)))
    values = pd.DataFrame(prior.values(points), columns=prior.names)
    assert "w_four" not in values
    assert values["stopping_prob"].between(0.05, 0.5).all()
    assert values["w_three"].quantile([0.025, 0.975]).tolist() == pytest.approx([2, 3], abs=0.05)


def test_refuses_what_has_no_one_posterior(moves, exact_model, truth):
    with pytest.raises(PlyfitError, match="one person in one condition, but there are 2"):
        fit_posterior(pd.concat([moves, moves.assign(participant="p2")]), exact_model)
    with pytest.raises(PlyfitError, match="no parameter to fit"):
        fit_posterior(moves, exact_model, FitSettings(frozen=truth))
