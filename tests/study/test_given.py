"""Fits that were made elsewhere."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from plyfit.data import read_fits
from plyfit.errors import PlyfitError
from plyfit.models import get_model
from plyfit.results.tables import read_table
from plyfit.study.given import GivenFits, read_given_fits, rescore


def give(lab, people=("ann", "bob"), settings=(), **columns):
    rows = [
        {"participant": name, "model": "main", "fold": fold, **get_model("main").start}
        for name in people
        for fold in (1, 2)
    ]
    pd.DataFrame(rows).assign(test_nll=9.0, **columns).to_csv("old.csv", index=False)
    given = [{"path": "old.csv", **dict(settings)}]
    lab.configure(models=["main", "no_tree"], given_fits=given)


@pytest.mark.slow
def test_given_fits_are_scored_afresh_and_join_new_ones(lab):
    moves = lab.moves_of(["ann"])
    lab.save(moves.assign(fold=moves.index % 2 + 1))
    give(lab, settings={"rescore": 3})
    assert lab.run().made["fits"] == 1
    fits = read_table("results/fits.parquet").set_index(["model", "fold"])
    held_out = read_table("results/held_out.parquet").groupby(["model", "fold"])["nll"]
    assert len(fits) == 4
    assert fits["test_nll"].to_dict() == pytest.approx(held_out.mean().to_dict())
    assert fits["n_test"].to_dict() == held_out.size().to_dict()
    assert (fits.loc["main", "w_three"] == get_model("main").start["w_three"]).all()


def test_an_accent_stored_apart_from_its_letter_is_the_same_person(lab):
    lab.save(lab.moves_of(["Zoe\u0308", "bob"]))
    give(lab, people=["Zo\u00eb", "bob"])
    assert "no given fit" not in " ".join(lab.plan().notices())


def test_those_without_a_given_fit_are_counted(lab):
    give(lab, people=["ann"], model="Main")
    study = lab.plan()
    assert (study.given_models, study.fitted_models) == (["main"], ["no_tree"])
    assert "1 of 2 units have no given fit of model main." in study.notices()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"people": ["cat"]}, "none of these fits belongs to anyone in the data"),
        ({"model": "mcts"}, "holds fits of mcts, but the config's `models` lists none"),
        ({"lapse_rate": 1.5}, "participant 'ann', fold 1: parameter lapse_rate is out of bounds"),
        ({"settings": {"path": "nowhere"}}, "nowhere: .*no such file"),
    ],
)
def test_unusable_fits_are_refused_before_any_job(lab, change, message):
    give(lab, **change)
    with pytest.raises(PlyfitError, match=message):
        lab.plan()


def old_fits(*folders):
    for folder in folders:
        for person in ("ann", "bob"):
            Path("old", folder, person).mkdir(parents=True)
            line = ",".join(map(str, get_model("main").start.values()))
            Path("old", folder, person, "params1.csv").write_text(line)


def test_the_pipelines_fits_are_not_taken_for_ninarows(lab):
    old_fits("fit_main")
    lab.configure(models=["ninarow"], given_fits=[{"path": "old", "model": "ninarow"}])
    with pytest.raises(PlyfitError, match=r"fits of model main, whose budget .* is geometric"):
        lab.plan()


def test_a_folder_that_matches_no_model_is_named_until_it_is_given_one(lab):
    old_fits("fit_main", "fit_no_prune")
    lab.configure(models=["main", "no_pruning"], given_fits=["old"])
    (notice,) = (each for each in lab.plan().notices() if "fit_no_prune" in each)
    assert "no_pruning will be fitted afresh" in notice

    renamed = {"path": "old/fit_no_prune", "model": "no_pruning"}
    lab.configure(models=["main", "no_pruning"], given_fits=["old", renamed])
    assert not lab.plan().fitted_models
    assert "fit_no_prune" not in str(lab.plan().notices())


def test_given_fits_get_the_flags_that_ours_get(lab):
    model = get_model("main")
    give(lab, w_three=[-9, 20, 3, 3], lapse_rate=[0.02, 0.02, 1e-4, 2e-4], train_nll=[2, 2, 2, 3.3])
    moves = lab.moves_of(["ann", "bob"]).assign(experiment="", condition="", fold=1)
    units = moves.drop_duplicates("participant")
    given = read_given_fits([GivenFits(path="old.csv")], {"main": model}, units)
    fits, _ = rescore(given, moves, model, 0)
    assert fits["folds_disagree"].tolist() == [True, True, False, False]
    assert fits["at_bounds"].tolist() == ["", "", "lapse_rate", ""]
    assert fits["near_chance"].tolist() == [False, False, False, True]


@pytest.mark.slow
def test_all_published_tables_take_a_job_a_model(demo, reference_dir):
    tables = reference_dir / "paper/fits"
    shutil.copy(reference_dir / "data/lab_moves.csv", "data/raw")
    models = list(read_fits(tables)["model"].unique())
    demo.configure(models=models, given_fits=str(tables), fit={})
    jobs = demo.run().jobs
    assert (jobs["fit"], jobs["take_given_fits"], len(models)) == (0, 22, 22)
    fits = read_table("results/fits.parquet")
    main = fits.query("model == 'main' and experiment == 'human-vs-human'")
    assert (main["test_nll"] * main["n_test"]).sum() / 5482 == pytest.approx(2.0035, abs=1e-3)
