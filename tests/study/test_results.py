"""From fits to the report."""

import csv
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from plyfit.analysis import simulated_positions
from plyfit.errors import PlyfitError
from plyfit.figures import plot_effects
from plyfit.fitting import simulate_moves
from plyfit.games.board import CONNECT_FOUR
from plyfit.models import get_model
from plyfit.report.gallery import CaptionedFigure, save_gallery
from plyfit.study.statistics import StatisticsPlan

CHEAP = {"positions": "simulated", "samples": 20, "depth_samples": 1, "depth_every": 10}
AWKWARD = ["=1+1", "<b>", "$x$", r"$\nonsense$"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"comparisons": ["planing_depth ~ elo"]}, "Did you mean 'planning_depth'"),
        ({"comparisons": ["stopping_prob ~ elo"]}, "unknown column 'stopping_prob'"),
        ({"comparisons": ["elo ~ print(1)"]}, r"not print\(\)"),
        ({"comparisons": [{"formula": "elo ~ moves", "model": "main"}]}, "unknown model 'main'"),
        ({"models": ["main"]}, "unknown model 'main'"),
        ({"share_columns": ["age"]}, "unknown column of the sheet"),
        ({"positions": "nowhere.csv"}, "or a file"),
        ({"report": {"labels": {"lapse_rat": "lapses"}}}, "Did you mean 'lapse_rate'"),
        ({"report": {"figures": {"a": {"panels": "1_elo"}}}}, "comparisons, which has none"),
        ({"report": {"figures": {"a": {"panels": ["x", "y"], "letters": "a"}}}}, "2 panels"),
        ({"report": {"figures": {"a b": {"panels": "x"}}}}, "should match pattern"),
    ],
)
def test_mistakes_are_found_before_any_job(lab, settings, cause):
    lab.configure(**settings if "report" in settings else {"statistics": settings})
    with pytest.raises(PlyfitError, match=rf"config.yaml, line \d+: .*{cause}"):
        StatisticsPlan(lab.plan())


def test_anchors_are_checked(lab):
    Path("levels.csv").write_text("Player;Elo\ncomputer 1;10,5\ncomputer 1;3\ncomputer 2;\n")
    lab.configure(statistics={"elo_anchors": "levels.csv"})
    with pytest.raises(PlyfitError, match=r"(?s)line 4: a rating is missing.*line 3: .* already"):
        StatisticsPlan(lab.plan())


def test_anchors_that_name_no_one_are_named(lab, caplog):
    Path("levels.csv").write_text("player,elo\ncomputer 999,10\nComputer 2,30\nTotal,40\n")
    lab.configure(statistics={"elo_anchors": "levels.csv"})
    said = "statistics.elo_anchors, 'Computer 2', 'Total': no participant has this id"
    assert said in " ".join(StatisticsPlan(lab.plan()).setup.notices)
    assert said in caplog.text


def test_the_report_quotes_no_cell_of_a_column_that_is_not_used(lab):
    rows = ["participant\tname\tgroup", "ann\tJo Smith\tOld", "bob\tjo smith\told"]
    Path("config/participants.tsv").write_text("\n".join(rows))
    for comparisons, quoted in ([], []), (["elo ~ group"], ["'old'"]):
        lab.configure(statistics={"comparisons": comparisons})
        study = lab.plan()
        assert "'jo smith'" in " ".join(study.notices())
        shown = " ".join(StatisticsPlan(study).setup.notices)
        assert [cell for cell in ("'old'", "'jo smith'") if cell in shown] == quoted


def test_labels_stay_text_in_figures(tmp_path):
    people = pd.DataFrame({"participant": [*"abcdefgh"], "group": AWKWARD * 2, "y": range(8)})
    people = people.assign(experiment="", condition="")
    figures = (
        CaptionedFigure(name, "", "", "", plot_effects(people, "y ~ group"), people)
        for name in ("y", "again")
    )
    save_gallery(figures, tmp_path, tmp_path / "captions.json")  # mathtext would refuse \nonsense
    assert set(ElementTree.parse(tmp_path / "y.svg").getroot().itertext()) >= set(AWKWARD)
    assert b"/FontFile2" in (tmp_path / "y.pdf").read_bytes()  # TrueType, which editors can set
    assert (tmp_path / "again.svg").read_bytes() == (tmp_path / "y.svg").read_bytes()


@pytest.mark.slow
def test_awkward_ids_stay_text_and_a_newcomer_refits_no_one(lab):
    lab.save(lab.moves_of([*AWKWARD, "new"]))
    rows = [f"{name}\t{AWKWARD[index % 2]}" for index, name in enumerate(AWKWARD)]
    lab.list_people(*rows)
    lab.configure(statistics=CHEAP | {"comparisons": ["test_nll ~ age"]})
    lab.run("all", "share")
    assert not lab.run("all", "share").jobs

    report = Path("results/report.html").read_text(encoding="utf-8")
    assert "<b>" not in report
    assert "&lt;b&gt;" in report
    for path in Path("results").rglob("*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row), path
    assert set(pd.read_parquet("results/participants.parquet")["participant"]) == set(AWKWARD)

    lab.list_people(*rows, "new\t<b>")
    assert lab.run("all").made == {"fits": 1}


@pytest.mark.slow
def test_connect_four_with_exact_values_and_every_check(lab):
    model, positions = get_model("main", CONNECT_FOUR), simulated_positions(CONNECT_FOUR, 3)
    positions = positions.drop(columns="value")
    values = model.start | {"stopping_prob": 0.2}
    people = (simulate_moves(positions, model, values, n).assign(participant=n) for n in range(3))
    lab.save(pd.concat(people))
    checks = ["recovery", "reliability", "model_recovery"]
    lab.configure(
        board="7x6-gravity",
        models=["no_tree", "self_only"],
        solver={"blunders": True, "max_nodes": 1000},
        checks={"participants": 1},
        statistics=CHEAP | {"positions": None, "exact_values": True, "report_checks": checks},
    )
    lab.run("all")
    table = pd.read_parquet("results/participants.parquet")
    assert table[["heuristic_quality", "accuracy", "blunder_rate"]].notna().all(axis=None)
    report = Path("results/report.html").read_text(encoding="utf-8")
    for part in (
        *("Parameter recovery, no_tree", "Split-half reliability", "Model recovery."),
        *("Where no_tree and self_only differ most", "Elo ratings are left out", "with gravity"),
    ):
        assert part in report
