import numpy as np
import pandas as pd
import pytest
from scipy import stats

from plyfit.analysis import compare_models, confusion_matrix, participant_table, rate_participants
from plyfit.data import UNIT
from plyfit.study.sharing import pseudonyms, shareable_tables


def losses(**by_model):
    """Fits with one fold, from each model's loss for each person."""
    return pd.DataFrame(
        {"participant": str(person), "model": model, "test_nll": loss}
        for model, values in by_model.items()
        for person, loss in enumerate(values)
    ).assign(experiment="", condition="", fold=1, n_test=10)


def games(*rows):
    columns = ["participant", "opponent", "move_number", "outcome"]
    table = pd.DataFrame(rows, columns=columns).assign(experiment="", condition="")
    return table.assign(game=table.groupby("participant").cumcount() + 1)


def test_models_are_compared_within_people():
    main, rival = [2.0, 1.0, 3.0, 2.5], [2.1, 1.3, 2.9, 2.5]
    table = compare_models(losses(main=main, rival=rival), "main").set_index("model")
    expected = stats.ttest_rel(rival, main)
    assert table.loc["rival", ["difference", "low", "high", "p"]].tolist() == pytest.approx(
        [0.075, *expected.confidence_interval(), expected.pvalue]
    )
    assert table["wins"].to_dict() == {"main": 2.5, "rival": 1.5}
    assert table.loc["rival", "beats_baseline"] == 1


def test_a_fold_without_a_loss_is_left_out_of_both_models():
    first = losses(main=[2.0], rival=[2.1])
    second = losses(main=[9.0], rival=[np.nan]).assign(fold=2)
    table = compare_models(pd.concat([first, second]), "main").set_index("model")
    assert table.loc["rival", "difference"] == pytest.approx(0.1)


def test_the_confusion_matrix_counts_winners():
    from_a = losses(a=[1, 1, 1], b=[2, 2, 0]).assign(true_model="a")
    from_b = losses(a=[2, 2, 2], b=[1, 1, 1]).assign(true_model="b")
    assert confusion_matrix(pd.concat([from_a, from_b])).values.tolist() == [[2, 1], [0, 3]]


def test_a_game_between_two_participants_counts_once():
    both = games(*[("ann", "bob", 1, "win"), ("bob", "ann", 2, "loss")] * 3)
    ratings = rate_participants(both)
    assert ratings[["participant", "games"]].values.tolist() == [["ann", 3], ["bob", 3]]
    pd.testing.assert_frame_equal(ratings, rate_participants(both[both["participant"] == "bob"]))


def test_computer_levels_link_conditions_and_can_be_anchored():
    won = games(*[("ann", "computer 3", turn, "win") for turn in (1, 2) * 3])
    moves = pd.concat([won.assign(condition="slow"), won.assign(condition="fast", outcome="loss")])
    ratings = rate_participants(moves, {"computer 3": 1200}).set_index("condition")
    assert ratings.loc["slow", "elo"] > ratings.loc["", "elo"] == 1200 > ratings.loc["fast", "elo"]
    assert rate_participants(moves.assign(outcome=None)).empty


def test_the_participants_table(simulate):
    model, moves, fits = simulate({"10": {}, "9": {}})
    folds = fits.assign(
        feature_drop=[0.1, 0.3, 0.5, 0.5],
        test_nll=[1, 2, 3, 3],
        n_test=[30, 10, 1, 1],
        at_bounds=["lapse_rate", "lapse_rate,w_four", "", ""],
    )
    on_all_moves = fits[:1].assign(fold=0, feature_drop=0.9, n_test=0, at_bounds="")
    sheet = fits[UNIT].drop_duplicates().assign(flags=["quit", ""], age=[30, 40], elo=[1, 2])
    rating = sheet[UNIT][:1].assign(elo=55.0)
    all_fits = pd.concat([folds, on_all_moves], ignore_index=True)
    table = participant_table(all_fits, moves, sheet, [model], [rating])
    assert table["participant"].tolist() == ["9", "10"]
    assert table.loc[1, ["feature_drop", "test_nll", "elo", "sheet_elo", "age"]].tolist() == (
        pytest.approx([0.2, 1.25, 55, 1, 30])
    )
    assert table["flags"].tolist() == ["", "quit; lapse_rate at a bound; w_four at a bound"]


def test_the_export_names_no_one(simulate):
    _, moves, fits = simulate({"worker-a": {}, "worker-b": {}})
    opponents = np.resize(["worker-b", "worker-outside", "computer 2"], len(moves))
    moves = moves.assign(opponent=opponents, game=1, move_number=1, outcome="win", started=17.0)
    people = fits[UNIT].drop_duplicates().assign(flags="worker-a twice", age=30, mail="worker@x")
    key = pseudonyms(moves)
    shared = shareable_tables({"moves": moves, "fits": fits, "participants": people}, key, ["age"])
    assert not any("worker" in table.to_csv() for table in shared.values())
    assert set(shared["moves"]["opponent"]) - set(key["pseudonym"]) == {"computer 2"}
    assert "age" in shared["participants"]
    assert "started" not in shared["moves"]

    name = key.set_index("participant")["pseudonym"]["worker-a"]
    before = moves.loc[moves["participant"] == "worker-a", "square"].tolist()
    assert shared["moves"].query("participant == @name")["square"].tolist() == before
    renamed = pseudonyms(moves.replace({"worker-a": "zed"})).set_index("participant")
    assert renamed["pseudonym"]["zed"] == name


@pytest.fixture
def export(simulate):
    """What `share` makes of one study, with these ids for its two players."""
    _, moves, fits = simulate({"a": {}, "b": {}})
    moves = moves.assign(opponent="guest", game=1, move_number=1, outcome="win")

    def make(*ids):
        own, fitted = (
            table.replace({"participant": dict(zip("ab", ids, strict=True))}).sort_values(
                "participant", kind="stable", ignore_index=True
            )
            for table in (moves, fits)
        )
        people = fitted[UNIT].drop_duplicates().assign(elo_pool=[1, 2], flags="")
        tables = {"moves": own, "fits": fitted, "participants": people}
        return shareable_tables(tables, pseudonyms(own), [])

    return make


def test_the_export_is_the_same_whatever_the_ids_are(export):
    one, other = export("ann", "bob"), export("zed", "amy")
    for name, table in one.items():
        pd.testing.assert_frame_equal(table, other[name])


def test_one_persons_runs_are_one_persons_in_the_export(export):
    assert export("w:x", "w:y")["participants"]["participant"].tolist() == ["p001:1", "p001:2"]
