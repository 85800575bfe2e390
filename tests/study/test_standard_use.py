"""The workflow as Snakemake's users know it: a module, a report, and a run that can be watched."""

import runpy
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml

from plyfit.results.tables import read_table
from plyfit.study.progress import ProgressBar
from plyfit.study.snakemake_compat import PlannedJob
from plyfit.study.units import PlannedUnit

HOST = """
from plyfit.study.layout import SNAKEFILE

configfile: "host.yaml"

module plyfit:
    snakefile: str(SNAKEFILE)
    config: config["planning"]
    prefix: "planning"

use rule * from plyfit as plyfit_*

rule count:
    input: "planning/results/fits.parquet"
    output: "size.txt"
    shell: "wc -c {input} > {output}"
"""


@pytest.fixture
def host(lab):
    """Another workflow, with a config of its own that holds the study's under one key."""
    study = Path("config/config.yaml").read_text()
    Path("host.yaml").write_text(f"other: 1\nplanning:\n  {study.replace(chr(10), chr(10) + '  ')}")
    Path("host.smk").write_text(HOST)
    return lab


def test_another_workflow_plans_with_this_one_as_a_module(host):
    (batch,) = host.batches("fit", "no_tree")[0].lists("fit", "no_tree")
    Path("config/config.yaml").unlink()
    said = host.run("size.txt", "plyfit_all", "plyfit_model_recovery", "-n", "-s", "host.smk").said
    assert "input: data/raw/moves.csv" in said
    for part in (f"planning/{batch}", "planning/results/report.html", "rule plyfit_recover_model"):
        assert part in said


@pytest.mark.slow
def test_as_a_module_it_gives_the_same_fits_and_a_report(host):
    host.run("size.txt", "plyfit_all", "-s", "host.smk")
    fits = read_table("planning/results/fits.parquet").drop(columns="cpu_seconds")
    pd.testing.assert_frame_equal(fits, host.fit_directly())
    assert Path("planning/results/report.html").exists()
    assert not Path("results").exists()


@pytest.mark.slow
def test_as_a_module_it_notices_a_likelihood_that_is_still_to_be_learnt(host):
    def fitted(**fit):
        config = yaml.safe_load(Path("config/config.yaml").read_text())
        config["fit"] |= fit
        Path("host.yaml").write_text(yaml.safe_dump({"planning": config}))
        host.run("size.txt", "-s", "host.smk")
        return read_table("planning/results/fits.parquet")

    shipped = fitted()
    own = fitted(bounds={"center_weight": [-200, 200]}, learning_effort=0.1)
    assert set(own["likelihood"]).isdisjoint(shipped["likelihood"])


def hold_the_demo_against_its_truth():
    true_values = runpy.run_path("data/demo/simulate.py")["true_values"]
    people = true_values(read_table("results/statistics/reference.parquet"))
    effects = read_table("results/pooled_effects.parquet").set_index("outcome")
    assert set(effects["contrast"]) == {"novice − expert"}
    assert (effects["estimate"] > 0).tolist() == [False, True, False]
    assert (effects["p_adjusted"] < 0.05).all()
    assert not effects[["fails", "obstacle"]].any(axis=None)
    for name in ("planning_depth", "feature_drop"):
        means = people.groupby("group")[name].mean()
        assert effects["low"][name] < means["novice"] - means["expert"] < effects["high"][name]

    truths = people.drop(columns="group").melt("participant", None, "quantity", "truth")
    found = read_table("results/intervals.parquet").query("model == 'main'").merge(truths)
    assert found["participant"].nunique() == 24
    for low, high in ("low", "high"), ("pooled_low", "pooled_high"):
        holds = found["truth"].between(found[low], found[high])
        assert holds.mean() >= 0.9
        # Of 24 intervals of 95%, five or more miss in under 1% of studies.
        assert (~holds).groupby(found["quantity"]).sum().max() < 5


@pytest.mark.slow
def test_the_demo_says_little_finds_the_truth_and_gives_snakemake_a_report(demo):
    result = demo.run("study")
    assert len(result.said.splitlines()) < 30
    assert "24 of 24 people done" in result.said
    assert "Planning depth" in result.said
    assert result.said.endswith("The report is results/report.html\n")
    assert result.made["fits"] == 48
    assert result.jobs["fit"] == len(list(Path("logs/fit").rglob("*.tsv"))) == 6
    hold_the_demo_against_its_truth()

    demo.run("--report", "report.zip")
    names = {Path(name).name for name in zipfile.ZipFile("report.zip").namelist()}
    assert {"report.html", "methods.txt", "participants.csv", "parameters.png"} <= names


def test_a_person_is_done_when_all_their_jobs_are(capsys):
    units = [
        PlannedUnit("", "ann", "fast", 9, ""),
        PlannedUnit("", "ann", "slow", 9, ""),
        PlannedUnit("", "bob", "", 9, ""),
    ]
    bar, due = ProgressBar(), [PlannedJob(n, "", {"of": n}, [], [], []) for n in range(3)]
    bar.plan(due, units, lambda wildcards: [units[:1], units[1:2], []][wildcards["of"]])
    for index in range(3):
        bar.count(index)
    lines = capsys.readouterr().err.splitlines()
    assert [line.split(" people")[0] for line in lines] == ["1 of 2", "2 of 2", "2 of 2"]
    assert "100%" in lines[-1]
