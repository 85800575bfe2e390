import shutil
from pathlib import Path

import pandas as pd
import pytest

from plyfit.errors import PlyfitError
from plyfit.paper.published import LOSSES
from plyfit.study.config import load_config
from plyfit.study.paper import PaperPlan
from plyfit.study.plan import Study
from plyfit.study.statistics import StatisticsPlan

CONFIG = "config/paper.yaml"


def plan(**overrides):
    """The paper's study, with the lab's moves standing in for the downloads."""
    sources = [{"path": "data/raw", "experiment": "human-vs-human", "time_unit": "s"}]
    changes = {"data": {"sources": sources}, "fit": {"no_prior_for": []}} | overrides
    return PaperPlan(Study(load_config(CONFIG, overrides=changes)))


def test_the_config_has_every_published_model_and_experiment(demo):
    config = load_config(CONFIG)
    assert config.models[0] == "main"
    assert set(config.models) == set(LOSSES)
    experiments = [source.published for source in config.data.sources]
    assert experiments == ["human-vs-human", "learning", "time pressure"]


def test_our_own_fits_are_repeated_for_their_reliability(lab):
    paper = plan()
    assert (len(paper.figures), len(paper.refits)) == (8, 1)
    assert "extended_5" not in plan(models=["main", "mcts"]).figures


@pytest.mark.parametrize(
    ("change", "need"),
    [
        ({"models": ["no_tree"], "statistics": {"models": []}}, "`main` under `models`"),
        ({"statistics": {"models": ["no_tree"]}}, "`main` under `statistics.models`"),
        ({"statistics": {"predict": ["learning"]}}, "under `statistics.predict`"),
        ({"statistics": {"positions": "simulated"}}, "`statistics.positions: paper`"),
        ({"data": {"sources": ["data/raw"]}}, "published: human-vs-human"),
    ],
)
def test_what_the_figures_lack_is_named_before_any_job(lab, change, need):
    with pytest.raises(PlyfitError, match=rf"paper.yaml, line \d+.*{need}"):
        plan(**change)


def test_an_unknown_experiment_to_predict_is_named(lab):
    lab.configure(statistics={"predict": "pilot"})
    with pytest.raises(PlyfitError, match=r"config.yaml, line \d+.*experiment.*pilot"):
        StatisticsPlan(lab.plan())


@pytest.mark.slow
def test_published_fits_give_every_figure_without_fitting(demo, reference_dir):
    for name in ("data_hvh.txt", "opt_hvh.txt"):
        shutil.copy(reference_dir / "data" / name, "data/raw")
    Path("config/participants.tsv").write_text("participant\n1\n2\n3\n4\n")
    result = demo.run(
        *("paper", "--configfile", CONFIG, "--config", "models=[main, no_tree]"),
        "data={sources: [{published: human-vs-human}], participants: config/participants.tsv}",
        "fit={no_prior_for: []}",
        f"given_fits={reference_dir / 'paper/fits'}",
    )
    assert not result.made["fits"] and not result.jobs["check"]
    for suffix, start in ((".pdf", b"%PDF"), (".png", b"\x89PNG")):
        starts = [path.read_bytes()[:4] for path in Path("results/paper").glob(f"*{suffix}")]
        assert starts == [start] * 8
    assert all(path.with_suffix(".csv").exists() for path in Path("results/paper").glob("*.png"))
    table = pd.read_csv("results/paper/comparison.csv").set_index("quantity")
    assert 0.25 < table.loc["Accuracy", "ours"] < 0.55
    assert table.loc["Accuracy", "verdict"] == "only 4 of 40 people"
