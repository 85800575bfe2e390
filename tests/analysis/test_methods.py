"""What the methods paragraph says of the fits."""

from dataclasses import replace

import pandas as pd
import pytest

from plyfit.analysis import participant_table, simulated_positions, tree_statistics
from plyfit.data import UNIT, DataSettings
from plyfit.data.ids import NO_IDS
from plyfit.data.repeats import TWICE
from plyfit.errors import PlyfitError
from plyfit.fitting import FitSettings, assign_folds, fit_moves
from plyfit.measures.participants import own_columns
from plyfit.players import find_model
from plyfit.report.finished_study import Results, Setup
from plyfit.report.fit_methods import describe_fits
from plyfit.report.notices import cautions
from plyfit.stats.effects import run_comparisons
from plyfit.stats.settings import StatisticsSettings


@pytest.fixture(scope="module")
def study():
    """Makes the results of two experiments, with fits that recorded no settings."""
    positions = simulated_positions(find_model("main").board, games=3).drop(columns="value")
    free = ~(positions["black"] | positions["white"])
    positions["square"] = [(bits & -bits).bit_length() - 1 for bits in free.tolist()]

    def make(models=("main",), given=(), own_folds=(), **fit):
        settings = FitSettings(**fit)
        moves = pd.concat(
            positions.assign(experiment=name, participant="p", condition="").assign(
                fold=positions.index % 3 + 1 if name in own_folds else None
            )
            for name in ("lab", "web")
        )
        moves = assign_folds(moves.reset_index(drop=True), settings, 1)
        fits = (
            moves[["experiment"]].drop_duplicates().merge(pd.Series(models, name="model"), "cross")
        )
        fits = fits.assign(fold=1)
        setup = Setup(DataSettings(), settings, StatisticsSettings(), models, given, [], False)
        return Results(setup, 1, [*map(find_model, models)], moves, None, fits, *[None] * 5)

    return make


def text(results):
    return " ".join(describe_fits(results))


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({}, "the posterior given the fitted moves alone"),
        ({}, "w_three and w_four were correlated"),
        ({"models": ["triangle"]}, "w_triangle -1.07 to 1.64"),
        ({"preset": "bads"}, "Fitting started from pruning_threshold 5, stopping_prob 0.005,"),
        ({"preset": "thorough", "effort": 2}, "(preset thorough, effort 2)"),
        ({"start": {"w_three": 5}}, "w_three 5 and"),
        ({"start": {"w_three": 5}}, "optimised by Bayesian Adaptive Direct Search"),
        ({"no_prior_for": ["web"]}, "For experiment web, no prior was used."),
        ({"no_prior_for": ["web"]}, "For experiment lab, each estimate was the mean"),
        ({"prior": "narrow"}, "A fixed, weak normal prior"),
        ({"prior": {"w_four": (1, 9)}}, "w_four 1 to 9, "),
        ({"prior": {"w_four": (3.4, 27)}}, "The prior was flat for pruning_threshold,"),
        ({"models": ["main", "triangle"], "preset": "bads"}, "The prior was flat for w_triangle."),
        ({"models": ["main", "uct"], "preset": "bads"}, "lapse_rate 0.05 (model uct)"),
        ({"frozen": {"lapse_rate": 0.1}}, "We held lapse_rate at 0.1."),
        ({}, "5-fold cross-validation (moves dealt at random)"),
        ({"folds_by": "game", "folds": 2}, "2-fold cross-validation (whole games dealt at random)"),
        ({"own_folds": ["lab", "web"]}, "3-fold cross-validation (the data's own folds)"),
        ({"own_folds": ["lab"]}, "own folds for 1, and moves dealt at random for the other 1"),
    ],
)
def test_settings_are_told(study, settings, said):
    assert said in text(study(**settings))


def test_no_start_is_claimed_for_a_posterior(study):
    assert "started" not in text(study()) and "flat" not in text(study(["triangle"]))


def test_what_a_fit_recorded_outranks_the_config(study):
    results = study(["no_tree"])
    settings = FitSettings(preset="demo", effort=0.05, no_prior_for=["lab"])
    fits = fit_moves(results.moves, results.models[0], settings, folds=[1]).fits
    said = text(replace(results, fits=fits))
    assert "(preset demo, effort 0.05, too rough for publication)" in said
    assert f"was {fits['likelihood_kl'].max():.3f} for the network of no_tree" in said
    assert "For experiment lab, no prior" in said


def test_a_bound_that_many_press_on_and_a_doubtful_likelihood_are_told(study):
    results = study()
    fits = pd.DataFrame({"participant": list("abcde")}).assign(
        experiment="",
        condition="",
        model="main",
        at_bounds=["stopping_prob,w_four", "stopping_prob", "", "", ""],
        likelihood_kl=0.05,
        network_disagrees=[False, False, True, False, False],
    )
    moves = results.moves.assign(opponent=None)
    results = replace(results, fits=fits, moves=moves, participants=moves, reference=moves)
    rough, contradicted, pressed = cautions(
        replace(results, comparisons=run_comparisons(moves, [], "holm"))
    )
    assert "of main is rough" in rough[0] and "intervals of c." in contradicted[1]
    assert "2 of 5 fitted units press on a bound of stopping_prob" in pressed[0]
    assert "planning depth" in pressed[1]


def test_given_fits_are_not_said_to_be_ours(study):
    results = study(given=["main"], own_folds=["lab", "web"])
    said = text(replace(results, fits=results.fits.assign(fitted_by="ninarow", rescored=False)))
    assert said.endswith("earlier fits by ninarow, as were their losses.")
    assert "prior" not in said


def test_iterations_are_ucts_parameter_and_measured_for_others(study):
    results = study(["no_tree", "uct"])
    unit = {"experiment": "lab", "participant": "p", "condition": "", "fold": 1, "test_nll": 2}
    reference = simulated_positions(results.board, games=1)
    fits = [pd.DataFrame([{**unit, "model": each.name, **each.start}]) for each in results.models]
    trees = pd.concat(map(tree_statistics, fits, results.models, [reference] * 2))
    measures = [trees[[*UNIT, "model", "iterations"]]]
    fits, sheet = pd.concat(fits, ignore_index=True), fits[0][UNIT].assign(flags="")
    table = participant_table(fits, results.moves, sheet, results.models, measures)
    assert table["iterations"].tolist() == pytest.approx([1, 200], abs=0.1)


def test_no_other_parameter_may_be_named_like_a_measure():
    model = find_model("uct")
    with pytest.raises(PlyfitError, match="accuracy is the name of a column"):
        own_columns([model.adding(replace(model.parameters[0], name="accuracy"))])


def test_runs_are_not_people_and_doubts_about_the_data_come_first(study):
    results = study()
    moves = results.moves.assign(participant="p:" + results.moves["experiment"], experiment="")
    moves = moves.assign(opponent=None)
    notices = ["a.csv: holds no moves", f"a.csv: {NO_IDS}", f"a.csv: 5 moves in a row {TWICE}"]
    setup = replace(results.setup, notices=notices)
    results = replace(results, moves=moves, participants=moves, reference=moves, setup=setup)
    results = replace(results, comparisons=run_comparisons(moves, [], "holm"))
    assert results.people == 1
    assert [said for _, said in cautions(results)] == [f"{each}." for each in notices[1:]]
