"""Regressors for each move, and their export as BIDS events."""

import io
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from plyfit.analysis import move_regressors, predict_moves
from plyfit.data.bids import bids_events
from plyfit.errors import PlyfitError
from plyfit.measures.predictions import probabilities
from plyfit.measures.regressors import given_move
from plyfit.models import Positions


@pytest.fixture(scope="module")
def study(simulate):
    model, moves, fits = simulate({"ann": {"lapse_rate": 0.2}})
    return model, moves[8:20].assign(onset=np.arange(12) * 2.5), fits


@pytest.fixture(scope="module")
def regressors(study):
    model, moves, fits = study
    return move_regressors(moves, fits, model, samples=100)


def test_surprise_entropy_and_value_are_those_of_the_predictions(study, regressors):
    model, moves, fits = study
    table = predict_moves(moves, fits, model, samples=100, early_stop=0)
    names = ["surprise", "entropy", "value"]
    pd.testing.assert_frame_equal(regressors[names], table[names])
    shares = probabilities(table, model.board)
    played = shares[np.arange(len(table)), table["square"]]
    assert np.exp(-table["surprise"]).tolist() == pytest.approx(played, abs=0.01)
    assert np.isfinite(table["surprise"]).all() and (played == 0).any()
    entropy = -(shares * np.log(shares + 1e-30)).sum(axis=1)
    assert table["entropy"].tolist() == pytest.approx(entropy)


def test_the_value_is_the_movers(study):
    model, moves, fits = study
    three, apart = 0b111 << 11, 1 | 1 << 8 | 1 << 35
    boards = moves[:2].assign(black=np.uint64([three, apart]), white=np.uint64([apart, three]))
    ahead, behind = predict_moves(boards.assign(square=30), fits, model, samples=10)["value"]
    assert behind < 0 < ahead


def test_means_given_a_move_are_those_of_the_recorded_searches_that_play_it(study):
    with ThreadPoolExecutor(1) as worker:  # the main thread would start one for every search
        worker.submit(compare_with_recorded_searches, study).result()


def compare_with_recorded_searches(study):
    model, moves, fits = study
    policy = model.policy(fits.iloc[0][model.names].to_dict())
    position = Positions.of(moves[2:3])
    black, white = int(position.black[0]), int(position.white[0])
    traces = [policy.trace(black, white, 1, sample=n, max_steps=200) for n in range(800)]
    table = pd.DataFrame(
        {"move": each.move, "depth": each.depth, "iterations": each.iterations}
        | {"squares": len(squares), "own": each.move in squares, "lapse": each.lapsed}
        for each in traces
        for squares in [{step.path[-1] for step in each.steps if step.path}]
    )
    square = table["move"].value_counts().index[1]
    own = table[table["move"] == square].astype(float)
    found = given_move(policy, position, square, 200, seed=2)
    for name in ("depth", "iterations", "squares"):
        error = np.hypot(own[name].sem(), found[f"{name}_given_move_se"])
        assert found[f"{name}_given_move"] == pytest.approx(own[name].mean(), abs=3 * error)
    assert found[f"searched_{square}"] == pytest.approx(own["own"].mean(), abs=0.1)
    assert found["lapse_given_move"] == pytest.approx(own["lapse"].mean(), abs=0.05)

    again = pd.DataFrame(given_move(policy, position, square, 15, seed) for seed in range(30))
    ratio = again["depth_given_move"].std() / again["depth_given_move_se"].mean()
    assert 0.7 < ratio < 1.4


def test_a_move_that_no_search_plays_is_a_lapse_or_unexplained(study):
    model = study[0]
    could_win = Positions.from_bitboards(0b111 << 11, 1 | 1 << 8 | 1 << 35)
    sharp = model.start | {"feature_drop": 0, "w_four": 100}
    lapse = given_move(model.policy(sharp | {"lapse_rate": 0.1}), could_win, 27, 5, 0)
    assert (lapse["lapse_given_move"], lapse["depth_given_move"]) == (1, 0)
    assert np.isnan(lapse["depth_given_move_se"])
    assert given_move(model.policy(sharp | {"lapse_rate": 0}), could_win, 27, 5, 0) == {
        "searches": 0
    }


def test_a_fit_of_all_moves_serves_only_where_there_are_no_folds(study, regressors):
    model, moves, fits = study
    of_all = fits[:1].assign(fold=0)
    alone = move_regressors(moves, of_all, model, samples=10)
    assert alone["fold"].tolist() == [0] * len(moves)
    both = move_regressors(moves, pd.concat([of_all, fits]), model, samples=100)
    pd.testing.assert_frame_equal(both, regressors)


def test_events_follow_bids(regressors):
    table = regressors.assign(participant="sub-0_1", condition="pre", run=np.repeat([1, 2], 6))
    table = table.assign(onset=table["onset"] % 15, response_time=[np.nan, *[1.5] * 11])
    files = dict(bids_events(table))
    stems = [f"sub-01_ses-pre_task-game_run-{run}_events" for run in (1, 2)]
    assert list(files) == [stem + suffix for stem in stems for suffix in (".tsv", ".json")]
    header, first, *_ = (line.split("\t") for line in files[f"{stems[0]}.tsv"].splitlines())
    assert (header[:2], first[:2]) == (["onset", "duration"], ["0.0", "n/a"])
    assert list(json.loads(files[f"{stems[0]}.json"])) == header
    second = pd.read_csv(io.StringIO(files[f"{stems[1]}.tsv"]), sep="\t")
    assert second["depth_given_move"].tolist() == pytest.approx(table["depth_given_move"][6:])
    assert not list(bids_events(regressors.drop(columns="onset")))


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"onset": [0, 5, 1, 2]}, "go back in time"),
        ({"onset": [*"abcd"]}, "must hold numbers"),
        ({"participant": ["a-1", "a-1", "A1", "A1"]}, "would both be"),
        ({"participant": "../"}, "a Latin letter or a digit"),
        ({"run": "first"}, "numbers its runs"),
    ],
)
def test_what_bids_cannot_hold_is_refused(regressors, columns, cause):
    with pytest.raises(PlyfitError, match=cause):
        list(bids_events(regressors[:4].assign(**columns)))
