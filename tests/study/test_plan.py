"""Which fits a change renames, and so makes again. No job is run here."""

import os
import re
import shutil
import time
from pathlib import Path

import pandas as pd
import pytest

from plyfit import provenance
from plyfit.data import load_dataset
from plyfit.errors import PlyfitError
from plyfit.study import inputs, layout
from plyfit.study.scripts import ScriptCaller

FIT = {"preset": "demo", "effort": 0.1, "folds": 2}


@pytest.fixture
def refitted(lab):
    """Call it after a change, for the (model, unit) pairs that need a new fit."""
    lab.configure(models=["main", "no_tree"])

    def files():
        study = lab.plan()
        return {path for model in study.models for path in study.fit_files(model)}

    before = files()
    return lambda: {tuple(re.split("[/.]", str(path))[2:4]) for path in files() - before}


def test_a_new_person_in_a_shared_file_refits_no_one_else(lab, refitted):
    moves = lab.moves_of(["ann", "bob", "abe"])
    lab.save(moves.sort_values("participant", kind="stable"))
    assert refitted() == {("main", "abe"), ("no_tree", "abe")}


def test_a_changed_move_refits_only_its_player(lab, refitted):
    lab.save(lab.moves_of(["ann", "bob"])[:-1])
    assert refitted() == {("main", "bob"), ("no_tree", "bob")}


def test_what_no_fit_sees_refits_no_one(lab, refitted):
    moves = lab.moves_of(["ann", "bob"]).assign(response_time=2.5)
    Path("data/raw/moves.csv").unlink()
    for name, rows in moves.groupby("participant"):
        rows.to_csv(f"data/raw/{name}.tsv", sep="\t", index=False)
    lab.list_people("bob\t30", "ann\t40")
    lab.configure(models=["no_tree", "main"], checks={"participants": 1})
    assert refitted() == set()


def test_a_bound_refits_only_the_models_that_have_its_parameter(lab, refitted):
    lab.configure(models=["main", "no_tree"], fit=FIT | {"bounds": {"stopping_prob": [0.002, 1]}})
    assert refitted() == {("main", "ann"), ("main", "bob")}


def test_an_edited_declaration_refits_only_its_model(lab):
    lab.configure(models=["mine", "yours"])
    keys = []
    for lapse_rate in (0.05, 0.1):
        text = (
            f"mine: {{base: no_tree, freeze: {{lapse_rate: {lapse_rate}}}}}\nyours: {{base: main}}"
        )
        Path("config/models.yaml").write_text(text)
        keys.append([lab.plan().fit_key(model, "ann") for model in ("mine", "yours")])
    assert [before != after for before, after in zip(*keys, strict=True)] == [True, False]


@pytest.mark.parametrize("change", [{"seed": 2}, {"fit": FIT | {"folds": 3}}])
def test_the_seed_and_the_folds_refit_everyone(lab, refitted, change):
    lab.configure(models=["main", "no_tree"], **change)
    assert len(refitted()) == 4


def test_a_job_refuses_a_batch_that_the_study_no_longer_has(lab):
    plan, (job,) = lab.batches("fit", "no_tree")
    assert [task.unit for task in plan.batch(job).tasks] == ["ann", "bob"]
    lab.configure(seed=2)
    with pytest.raises(PlyfitError, match="changed during the run"):
        lab.batches("fit", "no_tree")[0].batch(job)


def test_a_long_fit_is_a_batch_alone_and_starts_first_with_higher_limits(lab):
    lab.configure(fit={"preset": "bads"})
    lab.save(pd.concat([lab.moves_of(["few"]), lab.moves_of(["many"], games=20)]))
    plan, (few, many) = lab.batches("fit", "no_tree")
    assert plan.priority(few) < plan.priority(many)
    for limit in (plan.minutes, plan.megabytes):
        assert limit(few, 1) < limit(many, 1) < limit(many, 2)


def test_short_fits_are_dealt_into_batches_in_the_order_of_the_units(lab):
    lab.save(lab.moves_of(ids := [*"abcdefghij"]))
    plan, jobs = lab.batches("fit", "no_tree")
    dealt = [[unit.name for unit in plan.units(job)] for job in jobs]
    assert dealt == [ids[:5], ids[5:]]
    assert lab.names("fit", "no_tree") == [path.stem for path in lab.plan().fit_files("no_tree")]


def test_raw_files_are_declared_unless_snakemake_would_fail_for_their_date_or_name(lab):
    lab.moves_of(["dan"]).to_csv("data/raw/{guid}.csv", index=False)
    lab.moves_of(["cat"]).to_csv(ahead := Path("data/raw/ahead.csv"), index=False)
    os.utime(ahead, (time.time() + 3600,) * 2)
    assert inputs.declarable(lab.plan().config) == ["data/raw/moves.csv"]


def test_unchanged_data_is_not_read_again_and_its_notices_are_repeated(lab, monkeypatch):
    lab.list_people("ann\t40")
    notices = lab.plan().notices()
    assert any("bob" in notice and "add a line" in notice for notice in notices)
    monkeypatch.delattr(inputs, "load_dataset")
    assert lab.plan().notices() == notices


def test_a_damaged_summary_of_the_inputs_is_made_again(lab):
    lab.plan()
    inputs.CACHE.write_text('{"key": ')
    assert list(lab.plan().units) == ["ann", "bob"]


def test_an_edited_module_remakes_tables_but_no_fit(lab, refitted, tmp_path, monkeypatch):
    script = ScriptCaller(lab.plan().config)
    ignored = shutil.ignore_patterns("*.so", "__pycache__")
    copy = shutil.copytree(layout._PACKAGE, tmp_path / "plyfit", ignore=ignored)
    before = script("report")["script_digest"](None)
    monkeypatch.setattr(layout, "_PACKAGE", copy)
    monkeypatch.setattr("plyfit.study.scripts.installation", layout.installation.__wrapped__)
    assert script("report")["script_digest"](None) == before
    with (copy / "fitting/__init__.py").open("a") as module:
        module.write("# A comment.\n")
    assert script("report")["script_digest"](None) != before
    assert "script_digest" not in script.keyed("fit")
    assert refitted() == set()


def test_a_new_fit_version_is_announced_and_leaves_the_old_fits(lab, monkeypatch):
    old, _ = lab.plan().fit_files("no_tree")
    old.parent.mkdir(parents=True)
    old.touch()
    checks, checkpoint = lab.names("seed", "no_tree"), provenance.fit_key("fold")
    assert not any("made again" in notice for notice in lab.plan().notices())
    monkeypatch.setattr(provenance, "FIT_VERSION", provenance.FIT_VERSION + 1)
    study = lab.plan()
    assert "1 of the study's fits are made again" in study.notices()[-1]
    assert old not in study.fit_files("no_tree")
    assert set(checks).isdisjoint(lab.names("seed", "no_tree"))
    assert provenance.fit_key("fold") != checkpoint


def test_a_predictor_refits_only_the_models_and_people_that_it_concerns(lab):
    Path("config/models.yaml").write_text("loaded:\n  formulas: [stopping_prob ~ load]\n")
    moves = lab.moves_of(["ann", "bob"])

    def files(load, *models):
        lab.configure(models=list(models))
        lab.save(moves.assign(load=load))
        return {path for model in models for path in lab.plan().fit_files(model)}

    load = moves["game"] % 2
    before = files(load, "main", "loaded")
    assert files(load, "main") < before
    (changed,) = files(load.mask(moves.index == 0, 1 - load), "main", "loaded") - before
    assert changed.match("loaded/ann.*")


def test_a_game_that_is_left_out_is_still_the_last_game_of_the_next(lab):
    Path("config/models.yaml").write_text("sore:\n  formulas: [stopping_prob ~ after_loss]\n")
    moves = lab.moves_of(["ann"])
    is_first = moves["game"] == 1
    lab.save(moves.assign(outcome=is_first.map({True: "loss", False: "win"}), practice=is_first))
    lab.configure(models=["sore"])
    study = lab.plan()
    kept = load_dataset(study.config.data, predictors=study.inputs.predictors).moves
    assert kept.groupby("game")["after_loss"].first().to_dict() == {2: 1, 3: 0, 4: 0}


def test_a_new_study_fits_the_better_model_with_nothing_to_learn(demo):
    demo.save(demo.moves_of(["ann", "bob"]))
    study = demo.plan()
    assert list(study.models) == ["main", "focus_and_habit", "no_tree"]
    assert not study.learnt_files(*study.models)
    assert not re.search("last move|habits", " ".join(study.notices()))


def test_moves_that_are_no_games_get_a_notice_and_do_not_stop_a_new_study(demo):
    demo.save(demo.moves_of(["ann"]).drop(columns="game").sample(frac=1, random_state=1))
    said = " ".join(demo.plan().notices())
    assert "last move is often unknown for participant 'ann'" in said
    assert "their habits are not fitted" in said


@pytest.mark.parametrize(
    ("models", "threads"), [(["main", "triangle"], 8), (["triangle", "mcts", "no_noise"], 2)]
)
def test_several_likelihoods_are_learnt_side_by_side(lab, models, threads):
    lab.configure(models=models)
    assert lab.plan().learning_threads == threads
