"""PyBADS against a model whose best parameters can be computed."""

import logging

import numpy as np
import pytest
from scipy.optimize import minimize

from plyfit.fitting import FitSettings, bads, fit_moves, simulate_moves
from plyfit.likelihood.observed import Observed
from plyfit.models import get_model


def fit_all(moves, model, seed=0, **settings):
    return fit_moves(moves, model, FitSettings(**settings), seed, folds=[0])


def excess_loss(fit, moves, model, **settings):
    """How far the fit's summed loss and penalty lie above the least possible."""
    space = FitSettings(**settings).space(model)

    def objective(point):
        return model.policy(space.at(point)).exact_losses(moves).sum() + space.penalty(point)

    bounds = list(zip(space.lowest, space.highest, strict=True))
    best = minimize(objective, space.prior.standardised(space.start), bounds=bounds)
    return objective(space.prior.standardised(fit.fits.iloc[0])) - best.fun


@pytest.mark.parametrize(
    "settings",
    [
        {"preset": "bads"},
        {"prior": False},
        {"start": {"right": -0.5, "middle": 0.1, "lapse_rate": 0.3}},
        {"prior": False, "bounds": {"right": (-1, 0.3), "middle": (6, 9)}},
    ],
    ids=["preset", "flat", "far start", "bounds"],
)
def test_pybads_comes_close_where_an_optimiser_is_needed(moves, exact_model, settings, capsys):
    handlers = list(logging.getLogger().handlers)
    fit = fit_all(moves[:60], exact_model, effort=0.03, **settings)
    assert set(fit.traces["stage"]) == {"bads"}
    assert excess_loss(fit, moves[:60], exact_model, **settings) < 6
    assert capsys.readouterr().out == ""
    assert logging.getLogger().handlers == handlers


@pytest.mark.parametrize(
    ("given", "is_sampled"),
    [
        ({}, True),
        ({"preset": "thorough", "prior": "narrow"}, True),
        ({"frozen": {"w_four": 9}, "bounds": {"w_three": (1, 5)}}, True),
        ({"preset": "bads"}, False),
        ({"start": {"w_four": 9}}, False),
        ({"prior": False}, False),
        ({"prior": {"w_four": (1, 9)}}, False),
    ],
)
def test_only_a_start_or_a_flat_prior_needs_the_optimiser(given, is_sampled):
    assert FitSettings(**given).samples(get_model("main")) == is_sampled


def test_reported_losses_leave_out_the_prior(moves, exact_model):
    row = fit_all(
        moves, exact_model, prior={"right": (-0.1, 0.1), "lapse_rate": (0.02, 0.5)}
    ).fits.iloc[0]
    exact = exact_model.policy(row[exact_model.names].to_dict()).exact_losses(moves).mean()
    assert row["right"] < 0.5
    assert row["train_nll"] == pytest.approx(exact, abs=3 * row["train_se"])


def test_the_best_point_survives_a_failure_of_pybads(moves, exact_model, monkeypatch):
    def fail(self):
        for right in (0.0, 0.7, -0.5):
            self.function_logger.fun(np.array([right, 0.0, 0.0]))
        raise np.linalg.LinAlgError("singular")

    monkeypatch.setattr("pybads.BADS.optimize", fail)
    row = fit_all(moves, exact_model, preset="bads").fits.iloc[0]
    assert row["stop_reason"] == "PyBADS failed: singular"
    assert row["right"] == pytest.approx(0.7)


def test_an_abandoned_evaluation_is_far_worse_than_chance(random_moves, exact_model):
    moves = simulate_moves(random_moves(10), exact_model, exact_model.start | {"right": 2}, 0)
    observed, space = Observed.of(moves, exact_model.board), FitSettings().space(exact_model)
    target = bads.Target(space, observed, 5, seed=0)
    loss, _ = target(space.prior.standardised({"right": -5, "middle": 1, "lapse_rate": 0.01}))
    assert loss > observed.chance.sum() + bads.HOPELESS * len(moves)
