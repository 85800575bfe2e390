"""What the methods and the cautions say."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import truncnorm

from plyfit.analysis import participant_table, simulated_positions, tree_statistics
from plyfit.data import UNIT
from plyfit.data.ids import NO_IDS
from plyfit.data.repeats import TWICE
from plyfit.data.times import TIME_BIN
from plyfit.errors import PlyfitError
from plyfit.experiment.procedure import describe_procedure
from plyfit.experiment.settings import ExperimentSettings
from plyfit.fitting import FitSettings, assign_folds, fit_moves
from plyfit.measures.participants import own_columns
from plyfit.models.declaration import Declaration
from plyfit.players import find_model
from plyfit.report.methods import methods_paragraphs, references
from plyfit.report.notices import cautions
from plyfit.report.priors import prior_table
from plyfit.report.tables import parameters

DECLARED = "timed: {response_times: true, formulas: [stopping_prob ~ stones]}"


def text(results):
    return " ".join(methods_paragraphs(results))


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({}, "the mean of the posterior given the fitted moves"),
        ({"preset": "thorough", "effort": 2}, "(preset thorough, effort 2)"),
        ({"start": {"w_three": 5}}, "optimised by Bayesian Adaptive Direct Search"),
        ({"experiments": "ab", "no_prior_for": ["b"]}, "For experiment a, each best fit was the"),
        ({"experiments": "ab", "no_prior_for": ["b"]}, "2024), with no prior"),
        ({}, "3-fold cross-validation (moves dealt at random)"),
        ({"conditions": ["games", "puzzles"]}, "participants, who played"),
        ({"conditions": ["games", "puzzles"]}, "483 answered puzzles"),
        (
            {"conditions": ["games", "puzzles"]},
            "Each participant was modelled separately, with puz",
        ),
        ({"conditions": ["a", "b", "puzzles"]}, "in 2 conditions"),
    ],
)
def test_settings_are_told(study, settings, said):
    assert said in text(study(**settings))


def test_the_datas_own_folds_are_told(study):
    results, settings = study(), FitSettings(folds=3)
    moves, fits = (t[t["participant"] < "pc"] for t in (results.moves, results.fits))
    moves = assign_folds(
        moves.assign(fold=moves["fold"].where(moves["participant"] == "pa")), settings, results.seed
    )
    results = replace(results, moves=moves, fits=fits, setup=replace(results.setup, fit=settings))
    assert "own folds for 1, and moves dealt at random for the other 1" in text(results)


@pytest.mark.parametrize("has_it", [False, True])
def test_folds_times_formulas_and_the_task_are_told_only_if_there_were_any(
    study, pooled, tmp_path, has_it
):
    results = pooled(study("planning_depth + score ~ age", folds=3 * has_it))
    if has_it:
        (file := tmp_path / "models.yaml").write_text(DECLARED)
        models = [*results.models, find_model("timed", results.board, file)]
        blocks = [{"name": name, "seconds_per_move": 5 + n} for n, name in enumerate("abcdef")]
        procedure = describe_procedure(ExperimentSettings(conditions=blocks), results.board, 3, 0)
        assert len(procedure.split()) > 200
        setup = replace(results.setup, procedures=[procedure])
        results = replace(
            results, models=models, setup=setup, moves=results.moves.assign(**{TIME_BIN: 1})
        )
    paragraphs = methods_paragraphs(results)
    whole = " ".join(paragraphs)
    for words in ("fold", "held-out", "response time", "from move to move", "jsPsych", "best fit"):
        assert (words in whole) == has_it, words
    assert not has_it or procedure in whole
    assert max(len(each.split()) for each in paragraphs) <= 200
    assert not re.search(r"\de-\d|\bnan\b", whole)
    assert set(re.findall(r", (20\d\d)", whole)) <= set(
        re.findall(r"\((20\d\d)", " ".join(references(whole)))
    )


def test_plyfit_s_own_mechanisms_are_not_put_down_to_the_paper(study):
    results = study()
    assert "Beyond the published model" not in text(results)
    models = [*results.models, find_model("focus_and_habit", results.board)]
    said = text(replace(results, models=models))
    assert re.search(r"Beyond the published model, focus_and_habit has [^.]*earlier game", said)


def test_what_depends_on_the_predictors_is_told_as_the_model_has_it(study, pooled):
    results = pooled(study(conditions="ab"))
    sampling = results.sampling.assign(predictors="age + condition", own_slopes="condition")
    paragraphs = methods_paragraphs(replace(results, sampling=sampling))
    (said,) = (each for each in paragraphs if "were then pooled" in each)
    assert "mean depended on age and condition, and the log of its spread on each part" in said
    assert "did not plan in a given condition" in said and "log odds of this depended" in said
    assert "Priors" in said and len(said.split()) < 200
    plain = text(replace(results, sampling=results.sampling.assign(predictors="")))
    assert "did not plan" in plain and "depended" not in plain


def test_each_prior_stands_once_in_the_supplementary_table(study, pooled):
    results = pooled(study(experiments="ab", frozen={"lapse_rate": 0.1}))
    table = prior_table(results).set_index("parameter")
    assert sorted(table.index) == sorted(results.models[0].names)
    assert set(table["used_for"]) == {"fits and posteriors"}
    assert table["held_at"].dropna().to_dict() == {"lapse_rate": 0.1}
    assert "start" not in table and "experiment" not in table
    row = table.loc["stopping_prob"]
    cut = (np.log(row[["lower_bound", "upper_bound"]].astype(float)) - row["mean"]) / row["sd"]
    ends = np.exp(truncnorm.ppf([0.025, 0.975], *cut, row["mean"], row["sd"]))
    assert row[["low", "high"]].tolist() == pytest.approx(ends, rel=0.005)


def test_an_optimisers_start_and_flat_priors_are_in_the_table(study):
    table = prior_table(study(prior={"w_four": (3.4, 27)}, start={"w_three": 5}))
    table = table.set_index("parameter")
    assert table["mean"].dropna().index.tolist() == ["w_four"]
    assert table.loc["w_three", "start"] == 5


def test_what_a_fit_recorded_outranks_the_config(study):
    results = study(models=["no_tree"], experiments="ab")
    settings = FitSettings(preset="demo", effort=0.05, no_prior_for=["a"])
    moves = results.moves[results.moves["participant"] == "pa"]
    fits = fit_moves(moves, results.models[0], settings, folds=[1]).fits
    said = text(replace(results, fits=fits))
    assert "(preset demo, effort 0.05)" in said and "too rough for publication" in said
    assert f"was {fits['likelihood_kl'].max():.3f} for the network of no_tree" in said
    assert "For experiment a, each best fit was optimised" in said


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
    rough, contradicted, pressed = cautions(replace(results, fits=fits))
    assert "of main is rough" in rough[0] and "participant c in main." in contradicted[1]
    assert "2 of 5 fitted units press on a bound of stopping probability" in pressed[0]
    assert "planning depth" in pressed[1]


def test_given_fits_are_not_said_to_be_ours(study):
    results = study()
    fits = results.fits.assign(fitted_by="ninarow", rescored=False)
    said = text(replace(results, fits=fits, setup=replace(results.setup, given_models=["main"])))
    assert "earlier fits by ninarow, as were their losses." in said
    assert "prior" not in said


def test_iterations_are_ucts_parameter_and_measured_for_others(study):
    results = study(models=["no_tree", "uct"])
    unit = {"experiment": "", "participant": "pa", "condition": "", "fold": 1, "test_nll": 2}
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
    notices = ["a.csv: holds no moves", f"a.csv: {NO_IDS}", f"a.csv: 5 moves in a row {TWICE}"]
    moves = results.moves.assign(participant="p:" + results.moves["participant"])
    results = replace(results, moves=moves, setup=replace(results.setup, notices=notices))
    assert results.people == 1
    assert [said for _, said in cautions(results)][1:] == [f"{each}." for each in notices[1:]]


def test_times_without_a_formula_get_a_caution(study):
    results = study()
    for formulas in [], ["thinking_time ~ stones"]:
        model = Declaration(response_times=True, formulas=formulas).build("t", results.models[0])
        heads = [head for head, _ in cautions(replace(results, models=[model]))]
        assert any("differences in time" in head for head in heads) == (not formulas)


def test_a_unit_presses_on_a_bound_once_however_many_of_its_folds_do(study):
    results = study()
    is_pressed = results.fits["participant"] < "pg"
    fits = results.fits.assign(at_bounds=np.where(is_pressed, "stopping_prob", ""))
    results = replace(results, fits=fits)
    assert "6 of 23 fitted units press" in [*cautions(results)][-1][0]
    assert [row[-1] for row in parameters(results, results.models[0]).rows][:2] == ["", "6 of 23"]
