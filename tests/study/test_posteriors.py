"""Posteriors in a study: which there are, what names them, and what they add to its results."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from plyfit.errors import PlyfitError
from plyfit.fitting import Posterior, simulate_moves
from plyfit.models import get_model
from plyfit.results.posteriors import write_arrays
from plyfit.study.config import load_config
from plyfit.study.inventory import Inventory
from plyfit.study.plan import Study
from plyfit.study.posterior_job import check_positions

FIT = {"preset": "demo", "effort": 0.1, "folds": 2}
CHEAP = {"positions": "simulated", "samples": 20, "depth_samples": 1, "depth_every": 10}
SMALL = {"effort": 0.05, "draws": 200}


def planned(lab, **sections):
    lab.configure(**{"posterior": True} | sections)
    models = lab.plan().posterior_models
    return {f"{model}/{name}" for model in models for name in lab.names("posterior", model)}


@pytest.mark.parametrize(
    ("sections", "models"),
    [
        ({"posterior": None}, {"main", "no_tree"}),
        ({"posterior": False}, set()),
        ({"posterior": "off"}, set()),
        ({"posterior": {"enabled": False, "effort": 2}}, set()),
        ({"posterior": {"models": "no_tree"}}, {"no_tree"}),
        ({"statistics": {"models": "main"}}, {"main"}),
        ({"fit": {"frozen": get_model("no_tree").start}}, {"main"}),
    ],
)
def test_which_models_get_posteriors(lab, sections, models):
    files = planned(lab, models=["main", "no_tree"], **sections)
    assert {Path(name).parent.name for name in files} == models
    assert len(files) == 2 * len(models)


def test_a_mistyped_model_is_found_before_any_job(lab):
    with pytest.raises(PlyfitError, match=r"line \d+: posterior.models: unknown model 'main'"):
        planned(lab, posterior={"models": ["main"]})


def test_the_effort_follows_the_fits_and_the_paper_has_none(lab):
    def effort(**overrides):
        return load_config(overrides={"posterior": True} | overrides).posterior_settings.effort

    assert effort() < effort(fit={"preset": "fast", "effort": 1}) == 1
    assert effort(posterior={"effort": 1}) == 1
    assert effort(fit={"preset": "fast", "effort": 3}) == 3
    assert not load_config("config/paper.yaml").posterior.enabled


@pytest.mark.parametrize(
    ("sections", "is_kept"),
    [
        ({"posterior": {"level": 0.9}}, True),
        ({"fit": FIT | {"folds": 3, "effort": 0.2, "start": {"lapse_rate": 0.2}}}, True),
        (
            {"fit": FIT | {"bounds": {"stopping_prob": [0.1, 0.5]}}, "models": ["no_tree", "main"]},
            True,
        ),
        ({"statistics": CHEAP | {"comparisons": ["lapse_rate ~ elo"]}}, True),
        ({"seed": 2}, False),
        ({"posterior": {"effort": 0.5}}, False),
        ({"posterior": {"draws": 500}}, False),
        ({"fit": FIT | {"bounds": {"lapse_rate": [0.1, 0.5]}}}, False),
        ({"fit": FIT | {"frozen": {"lapse_rate": 0.1}}}, False),
        ({"fit": FIT | {"prior": {"lapse_rate": [0.1, 0.5]}}}, False),
        ({"statistics": CHEAP | {"positions": "data/raw/moves.csv"}}, False),
        ({"statistics": CHEAP | {"exact_values": True}}, False),
    ],
)
def test_a_posterior_is_named_by_what_decides_it(lab, sections, is_kept):
    before = planned(lab)
    assert before & planned(lab, **sections) == (before if is_kept else set())


def test_a_newcomer_or_a_correction_renames_no_one_elses(lab):
    before = planned(lab)
    lab.save(lab.moves_of(["ann", "bob", "cat"])[1:])
    assert [Path(name).name[:3] for name in before & planned(lab)] == ["bob"]


def test_posteriors_leave_the_names_of_fits_alone(lab):
    on = Study(load_config(overrides={"posterior": SMALL}))
    assert on.posterior_models
    assert on.fit_files("no_tree") == lab.plan().fit_files("no_tree")


def test_a_posterior_that_was_cut_short_is_damaged(lab):
    write_arrays({"points": np.zeros(9)}, path := Path("results/ann.0123456789ab.npz"))
    assert Inventory().damaged([path]) == []
    path.write_bytes(path.read_bytes()[:-30])
    assert Inventory().damaged([path]) == [path]


def test_depths_from_before_and_after_a_failed_download_are_not_mixed(tmp_path):
    write_arrays({"simulated_positions_stood_in": True}, path := tmp_path / "ann.npz")
    downloaded, stand_in = pd.DataFrame(), pd.DataFrame()
    stand_in.attrs["problem"] = "no network"
    check_positions([path], stand_in)
    with pytest.raises(PlyfitError, match=r"Set statistics\.positions"):
        check_positions([path], downloaded)


def study_of_four(lab, **sections):
    moves = lab.moves_of(["ann", "bob", "cat", "dan"])
    lab.save(moves[(moves["participant"] > "bob") | (moves.groupby("participant").cumcount() < 12)])
    lab.list_people("ann\tyoung", "bob\tyoung", "cat\told", "dan\told")
    statistics = CHEAP | {"comparisons": ["lapse_rate + test_nll ~ age"]}
    lab.configure(**{"posterior": SMALL, "statistics": statistics} | sections)


@pytest.mark.slow
def test_from_moves_to_a_report_with_intervals(lab, cli):
    # No moves can tell such near values apart.
    study_of_four(lab, fit=FIT | {"bounds": {"center_weight": [0.5, 0.501]}})
    result = lab.run("all")
    assert result.made["posteriors"] == 4

    people = pd.read_csv("results/participants.csv", index_col="participant")
    (file,) = Path("results/posteriors/no_tree").glob("cat.*.npz")
    draws = Posterior.load(file).values()["lapse_rate"]
    shown = people.loc["cat", ["lapse_rate", "lapse_rate_low", "lapse_rate_high"]]
    assert shown.tolist() == pytest.approx(draws.quantile([0.5, 0.025, 0.975]).tolist())
    assert people["mostly_prior"].str.contains("center_weight").all()
    others = pd.read_csv("results/intervals.csv").query("quantity == 'lapse_rate'")
    assert others["pooled"].between(0.0001, 1).all()
    assert "lapse_rate" in pd.read_csv("results/population.csv")["quantity"].tolist()
    power = cli("power", "--pilot", ".", "--measure", "lapse_rate", "--effect", 3, "--games", 20)
    assert "a pilot study of 4 people, fitted with the model no_tree" in " ".join(power.out.split())
    assert "rests largely on the prior" in power.err
    folds = lab.fits().groupby("participant")["lapse_rate"].mean()
    assert others["best_fit"].tolist() == pytest.approx(folds.tolist())

    pooled, plain = (pd.read_csv(f"results/{n}.csv") for n in ("pooled_effects", "comparisons"))
    assert pooled["pooled"].tolist() == [True, False]
    assert (pooled["se"] != plain["se"]).tolist() == [True, False]

    report = Path("results/report.html").read_text(encoding="utf-8")
    assert report.index('class="claim"') < report.index("Does the model fit?</h2>")
    assert report.count("<img") == len(list(Path("results/figures").rglob("*.png")))
    for text in (report, result.said):
        assert "predictive interval" in text
        assert re.search(r"median number of moves is [\d.]+ where age is young", text)
    methods = Path("results/methods.txt").read_text(encoding="utf-8")
    for fact in ("(effort 0.05)", "200 draws", "We tested “lapse_rate"):
        assert fact in methods


def test_fits_without_cross_validation_have_other_names_and_the_same_posteriors(lab):
    posteriors, fits = planned(lab), lab.plan().fit_files("no_tree")
    assert planned(lab, cross_validate=False) == posteriors
    assert set(fits).isdisjoint(lab.plan().fit_files("no_tree"))


def test_one_study_without_effects_serves_all_comparisons(lab):
    asked = {"comparisons": ["elo ~ moves", "elo ~ lapse_rate"], "report_checks": "artefacts"}
    lab.configure(posterior=True, statistics=asked)
    assert lab.names("artefacts", "no_tree") == ["ann", "bob"]
    lab.configure(posterior=False, statistics=asked)
    with pytest.raises(PlyfitError, match="report_checks: artefacts needs"):
        lab.batches("artefacts", "no_tree")


@pytest.mark.slow
def test_a_planted_effect_goes_in_the_simulated_study_and_the_report_tells_both_checks(lab):
    model, names = get_model("no_tree"), [*"abcdef"]
    moves = lab.moves_of(names, games=20)
    lab.save(
        pd.concat(
            simulate_moves(own, model, model.start | {"lapse_rate": (0.02, 0.6)[n % 2]}, n)
            for n, (_, own) in enumerate(moves.drop(columns="outcome").groupby("participant"))
        )
    )
    lab.list_people(*(f"{name}\t{('calm', 'wild')[n % 2]}" for n, name in enumerate(names)))
    asked = {"comparisons": ["lapse_rate + test_nll ~ age"], "report_checks": "artefacts"}
    lab.configure(posterior=SMALL, statistics=CHEAP | asked)
    lab.run("all")
    assert len(list(Path("results/artefacts/no_tree").iterdir())) == 6
    real = pd.read_csv("results/pooled_effects.csv").iloc[0]
    checks = pd.read_csv("results/artefacts.csv", index_col="check")
    assert real["low"] > 0
    assert checks.loc["no effect", "low"] < 0 < checks.loc["no effect", "high"]
    wider = checks.loc["wider prior"]
    assert 0 < wider["estimate"] != real["estimate"]
    report = Path("results/report.html").read_text(encoding="utf-8")
    assert "Is it an artefact?" in report
    assert wider["estimate"] == real["wider_prior"]


@pytest.mark.slow
def test_a_study_without_cross_validation_says_so(lab):
    lab.configure(posterior=SMALL, cross_validate=False, models=["no_tree", "main"])
    lab.run("all")
    assert set(lab.fits()["fold"]) == {0}
    people = pd.read_csv("results/participants.csv")
    assert people[["lapse_rate", "lapse_rate_low"]].notna().all(axis=None)
    assert {"test_nll", "accuracy"}.isdisjoint(people)
    assert pd.read_csv("results/model_fit.csv")["loo_nll"].between(0.5, 4).tolist() == [True] * 4
    assert set(pd.read_csv("results/predictive_checks.csv")["model"]) == {"no_tree", "main"}
    assert list(lab.clutter()) == []
    methods = Path("results/methods.txt").read_text(encoding="utf-8")
    assert "There was no cross-validation" in methods
    assert not re.search("fold|held-out", methods)
    assert "they need cross-validation" in Path("results/report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_only_a_damaged_posterior_or_a_newcomers_is_made(lab):
    lab.configure(posterior=SMALL)
    own = "results/statistics/own_intervals.parquet"
    assert lab.run(own).jobs.keys().isdisjoint({"fit"})
    before = pd.read_parquet(own)
    (file,) = Path("results/posteriors/no_tree").glob("ann.*.npz")
    file.write_bytes(file.read_bytes()[:1000])
    Path("results/statistics/reference.parquet").unlink()
    lab.save(lab.moves_of(["ann", "bob", "cat"]))
    assert lab.run(own).made["posteriors"] == 2
    after = pd.read_parquet(own)
    pd.testing.assert_frame_equal(after[: len(before)], before)
    assert not lab.run(own).jobs


@pytest.mark.slow
def test_the_better_model_goes_through_the_whole_workflow(lab):
    posterior = {"effort": 0.05, "draws": 200}
    lab.configure(models=["focus_and_habit"], posterior=posterior)
    lab.run("all", "share", "regressors")
    people = pd.read_csv("results/participants.csv")
    assert people[["habit_rate_low", "last_move_focus", "foresight"]].notna().all(axis=None)
    assert not list(lab.clutter())
    assert "habit 1" not in Path("results/share/moves.csv").read_text()
