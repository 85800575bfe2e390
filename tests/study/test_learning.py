"""A model that the shipped likelihood does not cover, in a study."""

from pathlib import Path

import pandas as pd
import pytest

from plyfit.errors import PlyfitError
from plyfit.likelihood import LearntLikelihood

FIT = {"preset": "demo", "effort": 0.1, "folds": 2, "learning_effort": 0.2}


@pytest.fixture
def tied(lab):
    Path("config/models.yaml").write_text(
        "tied:\n  base: no_tree\n  tie: {two: [two_connected, two_unconnected]}\n"
    )
    lab.configure(models=["no_tree", "tied"], fit=FIT, posterior={"effort": 0.05, "draws": 200})
    return lab


def test_a_fit_is_named_by_the_weights_of_its_likelihood(tied):
    study = tied.plan()
    assert "The likelihood of tied is learnt first" in study.notices()[-1]
    with pytest.raises(PlyfitError, match="results/likelihoods/tied"):
        study.fit_files("tied")

    (path,) = study.likelihood_files("no_tree", "tied")
    shipped, names = study.config.fit.recipe(study.models["no_tree"]).likelihood(), []
    for factor in 1, 2:
        weights = {name: factor * each for name, each in shipped.weights.items()}
        LearntLikelihood(weights, shipped.region).save(path)
        names += [*tied.plan().fit_files("tied"), *tied.plan().fit_files("no_tree")]
    assert len(set(names)) == 6


@pytest.mark.slow
@pytest.mark.every_share
def test_it_is_learnt_once_and_a_newcomer_refits_no_one(tied):
    targets = "results/fits.parquet", "results/statistics/own_intervals.parquet"
    result = tied.run(*targets)
    assert (result.jobs["learn"], result.made["fits"], result.made["posteriors"]) == (1, 4, 4)
    (path,) = Path("results/likelihoods").iterdir()
    digests = tied.fits().groupby("model")["likelihood"].unique()
    assert (
        digests["tied"].tolist()
        == [LearntLikelihood.load(path).digest]
        != digests["no_tree"].tolist()
    )

    tied.save(tied.moves_of(["ann", "bob", "cat"]))
    assert tied.run(*targets).made == {"fits": 2, "posteriors": 2}


@pytest.mark.slow
def test_a_damaged_or_outdated_likelihood_is_learnt_again(tied):
    tied.run()
    (path,), before = Path("results/likelihoods").iterdir(), tied.fits()
    path.write_bytes(path.read_bytes()[:999])
    result = tied.run()
    assert (result.jobs["learn"], result.made["fits"]) == (1, 0)
    assert tied.fits().equals(before)

    tied.configure(models=["no_tree", "tied"], fit=FIT | {"learning_effort": 0.1})
    assert tied.run().jobs["learn"] == 1
    assert set(tied.fits()["likelihood"]) != set(before["likelihood"])


@pytest.mark.slow
def test_a_population_on_another_board_goes_from_moves_to_a_report(lab, cli):
    cli(
        "match",
        "uct:iterations=20",
        "random",
        "--game",
        "tic-tac-toe",
        "-n",
        24,
        "--play-all",
        "--moves",
        "played.csv",
    )
    moves = pd.read_csv("played.csv", comment="#")
    lab.save(
        moves.assign(participant=(moves["game"] * 2 + moves["move_number"] % 2), opponent=None)
    )
    data = {"sources": ["data/raw"], "as_population": True}
    lab.configure(board="3x3-k3", data=data, models=["focus_and_habit"], fit=FIT)
    lab.run("all")
    people = pd.read_csv("results/participants.csv")
    assert people["participant"].tolist() == ["(everyone)"]
    assert people["test_nll"].item() < people["chance_nll"].item()
    assert Path("results/report.html").exists()
