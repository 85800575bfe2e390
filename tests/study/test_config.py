import runpy
from pathlib import Path

import pytest

from plyfit.errors import PlyfitError
from plyfit.fitting import FitSettings
from plyfit.games.board import CONNECT_FOUR
from plyfit.study.config import load_config
from plyfit.study.layout import ROOT

CLEAN = """\
seed: 7
data:
  sources: [data/raw]
  exclude:
    ids: [007, 7, no]
fit:
  effort: 0.5
"""


def write(text, name="config/config.yaml", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def test_ids_stay_as_typed(lab):
    config = load_config(write(CLEAN))
    assert list(config.data.exclude.ids) == ["007", "7", "no"]
    assert (config.seed, config.fit.effort) == (7, 0.5)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN.replace("\n", "\r\n"), "utf-8"),
        (CLEAN.replace("\n", " \t\n\n").rstrip(), "utf-8"),
        (CLEAN.replace(" ", "\xa0"), "utf-8"),
        (CLEAN.replace("0.5", "0,5"), "utf-8"),
        (CLEAN.replace("0.5", "5e-1"), "utf-8"),
        (CLEAN.replace("seed", "Seed ").replace("sources", "SOURCES"), "utf-8"),
        (f"{CLEAN}models: MAIN", "utf-8"),
        (f"{CLEAN}checks:\n#  participants: 3\n", "utf-8"),
    ],
)
def test_a_config_as_people_save_it_reads_as_the_clean_one(lab, text, encoding):
    clean = load_config(write(CLEAN)).model_dump()
    assert load_config(write(text, encoding=encoding)).model_dump() == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nmodles: [main]", "line 2: .*unknown key 'modles'. Did you mean 'models'"),
        ("fit:\n  folds: 3\n  presset: fast", "line 3: .*Did you mean 'preset'"),
        ("fit:\n  folds: many", "line 2: fit.folds: .*integer.*'many'"),
        ("seed: 1\nseed: 2", "line 2: key 'seed' is given twice"),
        ("fit:\n\tfolds: 3", "line 2: .*spaces, not tabs"),
        ("- main", "line 1: must hold keys"),
        ("\nboard: 9x9", "line 2: board: a board has 1 to 64 squares"),
        ("models:\n- main\n- mian", "line 3: .*unknown model 'mian'. Did you mean 'main'"),
        ("models: [../main]", "line 1: models: '../main' is not a model's name"),
        ("models: [main, Main]", "line 1: models: 'Main' is listed twice"),
        ("\nfit:\n  frozen: {lapse_rate: 2}", "line 2: .*lapse_rate is out of bounds"),
        ("fit:\n  bounds: {w_tree: [0, 1]}", "line 1: .*Did you mean 'w_three'"),
        ("checks:\n  models: [mcts]", "line 2: .*unknown model 'mcts'"),
        ("given_fits:\n- model: main", "line 2: .*key 'path' is missing"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(lab, text, message):
    write(text)
    with pytest.raises(PlyfitError, match=f"^config.config.yaml, {message}") as raised:
        lab.plan()
    assert len(str(raised.value).splitlines()) == 1


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("base: mian", "line 2: mine.base: unknown model 'mian'"),
        ("parameters: {w_three: {bounds: [5, 1]}}", "line 2: mine.parameters.w_three"),
        ("templates: {long: [[1, 1, 1, 1, 1, 1, 1, 1, 1, 1]]}", "line 2: mine.templates.long"),
    ],
)
def test_a_broken_declaration_stops_the_planning(lab, declaration, message):
    write(f"mine:\n  {declaration}\n", "config/models.yaml")
    with pytest.raises(PlyfitError, match=f"^config.models.yaml, {message}"):
        lab.plan()


def test_a_model_declared_for_another_board_is_refused(lab):
    lab.configure(models=["connect_four"])
    with pytest.raises(PlyfitError, match="for 7x6-gravity, but the study's board is 9x4"):
        lab.plan()


def test_a_file_without_data_changes_the_default_config(lab):
    config = load_config(write("Fit: {FOLDS: 3}", "more.yaml"), overrides={"board": "7x6-gravity"})
    assert (config.fit.folds, config.fit.preset, config.board) == (3, "demo", CONNECT_FOUR)


def test_a_file_with_data_is_a_whole_study(demo):
    config = load_config(write("data: {sources: elsewhere}", "other.yaml"))
    assert (config.models, config.fit.preset, config.data.participants) == (("main",), "fast", None)
    assert not config.is_demo


def test_an_empty_study_runs_the_demo(demo):
    study = demo.plan()
    assert study.is_demo
    assert len(study.units) == 24
    assert study.covariates == ["group", "age"]
    assert any("simulated" in notice for notice in study.notices())


def test_the_shipped_config_states_the_default_fitting_and_prior(demo):
    assert load_config(overrides={"fit": {"preset": "fast"}}).fit == FitSettings()


def test_the_command_line_overrides_the_demo(demo):
    config = load_config(overrides={"fit": {"preset": "bads", "prior": "false"}})
    assert config.is_demo
    assert (config.fit.preset, config.fit.prior) == ("bads", {})


def test_dropping_a_file_in_leaves_nothing_of_the_demo(demo):
    demo.save(demo.moves_of(["ann", "bob"]))
    study = demo.plan()
    assert list(study.units) == ["ann", "bob"]
    assert (study.is_demo, study.config.fit.preset, study.covariates) == (False, "fast", [])
    assert not any("simulated" in notice for notice in study.notices())


def test_a_mistyped_source_is_an_error_and_not_the_demo(demo):
    write(Path("config/config.yaml").read_text().replace("[data/raw]", "[data/rwa]"))
    with pytest.raises(PlyfitError, match=r"data.rwa: no such file"):
        demo.plan()


def test_the_reference_lists_todays_keys():
    writer = runpy.run_path(str(ROOT / "docs/write_config_reference.py"))
    page = writer["PAGE"].read_text(encoding="utf-8")
    assert page == writer["updated"](page), "run `make config-reference`"
