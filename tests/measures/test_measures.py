import numpy as np
import pandas as pd
import pytest

from plyfit.analysis import (
    differing_boards,
    paper_positions,
    predict_moves,
    prediction_scores,
    simulated_positions,
    summary_correlations,
    summary_statistics,
    tree_statistics,
)
from plyfit.data import DataSettings, read_fits, read_moves
from plyfit.errors import PlyfitError
from plyfit.games.board import CONNECT_FOUR, FOUR_IN_A_ROW
from plyfit.measures.predictions import probabilities
from plyfit.measures.reference import choose_positions
from plyfit.measures.summaries import SUMMARIES, square_statistics
from plyfit.models import Positions, get_model
from plyfit.stats.numbers import weighted_means


def stones(*squares):
    return sum(1 << square for square in squares)


@pytest.fixture(scope="module")
def published(reference_dir):
    moves = read_moves(reference_dir / "data/data_hvh.txt", as_published=True)
    fits = read_fits(reference_dir / "paper/fits/model_fits_main_model.csv")
    return moves, fits[fits["experiment"] == "human-vs-human"]


def test_heuristic_quality_is_the_published(published, reference_dir):
    reference = paper_positions(reference_dir / "data")
    quality = tree_statistics(published[1], get_model("main"), reference, samples=0)
    assert quality["heuristic_quality"].mean() == pytest.approx(0.4967, abs=5e-5)
    first = [0.4723, 0.5026, 0.5132, 0.5065, 0.4723]
    assert quality["heuristic_quality"][:5].tolist() == pytest.approx(first, abs=5e-5)


def test_peoples_summary_statistics_are_the_published(published):
    moves, fits = published
    predictions = predict_moves(moves, fits, get_model("main"), samples=1, early_stop=0)
    summaries = summary_statistics(predictions, FOUR_IN_A_ROW)
    means = weighted_means(summaries, ["source"], list(SUMMARIES), "moves").loc["person"]
    expected = {
        "distance_to_center": 2.111,
        "own_neighbors": 1.031,
        "opponent_neighbors": 1.227,
        "threats_made": 0.273,
        "threats_blocked": 0.177,
        "winning_moves": 0.0485,
    }
    assert means[list(expected)].to_dict() == pytest.approx(expected, abs=5e-4)


@pytest.mark.slow
def test_predictions_are_as_good_as_published(published):
    predictions = predict_moves(*published, get_model("main"), samples=60)
    scores = prediction_scores(predictions, FOUR_IN_A_ROW)
    assert scores["accuracy"].mean() == pytest.approx(0.408, abs=0.014)
    assert scores["chance_accuracy"].mean() == pytest.approx(0.047, abs=5e-4)
    assert scores["response_time_r"].mean() == pytest.approx(0.351, abs=0.029)
    found = summary_correlations(summary_statistics(predictions, FOUR_IN_A_ROW))
    expected = [0.88, 0.94, 0.90, 0.89, 0.85, 0.58, 0.83, 0.72, 0.89, 0.93]
    assert found.tolist() == pytest.approx(expected, abs=0.08)


def test_statistics_of_a_square():
    positions = Positions.from_bitboards([stones(0, 1, 2), 0], [stones(12, 21, 30), 0])
    played, opening = square_statistics(positions, FOUR_IN_A_ROW)[:, 3]
    assert played.tolist() == pytest.approx([np.hypot(1.5, 1), 2, 2, 2, 2, 1, 1, 1, 1, 1])
    assert np.isnan(opening[1:5]).all()


def test_longer_searches_are_deeper_and_no_tree_has_no_depth(simulate):
    reference = simulated_positions(FOUR_IN_A_ROW, games=10)
    model, _, fits = simulate({"brief": {"stopping_prob": 0.5}, "long": {"stopping_prob": 0.02}})
    trees = tree_statistics(fits, model, reference).groupby("participant")
    depth = trees["planning_depth"].mean()
    assert depth["long"] > depth["brief"] + 1
    assert trees["heuristic_quality"].count().sum() == 0

    model, _, fits = simulate({"a": {"lapse_rate": 0}}, name="no_tree")
    trees = tree_statistics(fits, model, reference)
    assert trees[["planning_depth", "iterations"]].values.tolist() == [[0, 1], [0, 1]]


@pytest.mark.parametrize("board", [FOUR_IN_A_ROW, CONNECT_FOUR])
def test_each_move_is_predicted_by_its_own_folds_fit(simulate, board):
    model, moves, fits = simulate({"a": {}, "unfitted": {}}, board)
    fits = fits[:2].assign(lapse_rate=[0, 1])
    predictions = predict_moves(moves, fits, model, samples=100)
    shares, legal = probabilities(predictions, board), Positions.of(predictions).legal_moves(board)
    assert set(predictions["participant"]) == {"a"}
    assert np.allclose(shares.sum(axis=1), 1)
    assert not shares[~legal].any()
    sharpness = pd.Series(shares.max(axis=1)).groupby(predictions["fold"]).mean()
    assert sharpness[1] > 1.8 * sharpness[2]

    true_fold = predictions[predictions["fold"] == 1]
    timed = true_fold.assign(response_time=np.sqrt(true_fold["iterations"]))
    scores = prediction_scores(timed, board).iloc[0]
    assert scores["accuracy"] > 2 * scores["chance_accuracy"]
    assert scores["response_time_r"] == pytest.approx(1)


def test_a_true_model_matches_the_summary_statistics_better_than_chance(simulate):
    model, moves, fits = simulate({str(w): {"center_weight": w} for w in (0, 2, 5, 12)})
    summaries = summary_statistics(predict_moves(moves, fits, model, samples=20), model.board)
    means = weighted_means(summaries, ["source"], ["distance_to_center"], "moves").iloc[:, 0]
    assert abs(means["model"] - means["person"]) < 0.15 < means["chance"] - means["person"]
    assert summary_correlations(summaries)["distance_to_center"] > 0.9


def test_the_boards_that_differ_most_are_found(simulate):
    model, moves, fits = simulate({"a": {}})
    first = predict_moves(moves, fits, model, samples=5, early_stop=0)
    second = first.assign(model="other")
    columns = [f"p{square}" for square in range(36)]
    second.loc[40, columns] = np.eye(36, dtype="f4")[probabilities(first, model.board)[40].argmin()]
    boards = differing_boards(first, second[::-1], model.board, count=2)
    assert boards[["rank", "model"]].values.tolist()[:2] == [[1, "main"], [1, "other"]]
    assert boards["move"][0] == 40
    assert boards["distance"].tolist() == pytest.approx([1, 1, 0, 0])


def test_without_a_download_only_the_default_positions_are_replaced(monkeypatch, tmp_path):
    def offline(name, folder):
        raise PlyfitError(f"{name} could not be downloaded")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("plyfit.measures.reference.fetch_pinned", offline)
    positions = choose_positions(None, FOUR_IN_A_ROW, DataSettings())
    assert positions.attrs["origin"] == "simulated"
    assert "data/raw" in positions.attrs["problem"]
    assert choose_positions(None, CONNECT_FOUR, DataSettings()).attrs == {"origin": "simulated"}
    with pytest.raises(PlyfitError, match="could not be downloaded"):
        choose_positions("paper", FOUR_IN_A_ROW, DataSettings())
