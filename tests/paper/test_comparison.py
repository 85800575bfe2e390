import pandas as pd
import pytest

from plyfit.data.fits.published import MODELS
from plyfit.data.table import column_key
from plyfit.paper import published
from plyfit.paper.comparison import as_markdown, compare_with_paper, written
from plyfit.paper.published import Reported
from plyfit.paper.quantities import fold_trade_offs, lesion_trade_offs


@pytest.fixture
def verdicts(participants, fits, summaries):
    def of(kind, **changed):
        tables = {"participants": participants, "fits": fits, "summaries": summaries} | changed
        table = compare_with_paper(**tables)
        return table[table["kind"] == kind].set_index("quantity")["verdict"].to_dict()

    return of


@pytest.mark.parametrize(
    ("errors", "verdict"), [(-2.1, "lower"), (-1.9, "agrees"), (1.9, "agrees"), (2.1, "higher")]
)
def test_a_mean_agrees_within_two_published_errors(verdicts, participants, errors, verdict):
    moved = participants.assign(accuracy=participants["accuracy"] + errors * 0.014)
    assert verdicts("Mean", participants=moved)["Accuracy"] == verdict


def test_without_a_published_error_ours_counts(verdicts, participants):
    assert verdicts("Mean")["Heuristic quality"] == "agrees"
    participants["heuristic_quality"] += 0.001
    assert verdicts("Mean")["Heuristic quality"] == "higher"


def test_slopes_are_per_session_and_per_second(verdicts, participants):
    for kind in ("Slope a session", "Slope a second of time limit"):
        assert set(verdicts(kind).values()) == {"agrees"}
    participants["planning_depth"] *= -1
    assert verdicts("Slope a session")["Planning depth"] == "lower"


def test_part_of_an_experiment_gets_no_verdict(verdicts, participants):
    few = participants.query("participant in ['1', '2', '3'] and experiment != 'time pressure'")
    assert set(verdicts("Mean", participants=few).values()) == {"only 3 of 40 people"}
    assert set(verdicts("Slope a session", participants=few).values()) == {"only 3 of 30 people"}
    absent = verdicts("Slope a second of time limit", participants=few)
    assert set(absent.values()) == {"not measured"}


def test_a_loss_that_was_only_read_is_not_called_reproduced(verdicts, fits):
    assert set(verdicts("Held-out loss").values()) == {"not measured"}
    scored = verdicts("Held-out loss", fits=fits.assign(test_se=0.05))
    assert [scored[name] for name in ("main", "no_three", "mcts")] == [
        *("agrees", "higher", "not measured")
    ]


def test_refits_are_paired_by_person(participants, fits, summaries, refits):
    table = compare_with_paper(participants, fits, summaries, refits)
    found = table[table["kind"] == "r between two fits"].set_index("quantity")["ours"]
    assert found.pop("lapse_rate") == pytest.approx(-1)
    assert found.tolist() == pytest.approx([1] * 9)


def test_trade_offs_are_found_where_they_were_put(fits):
    folds, lesions = fold_trade_offs(fits), lesion_trade_offs(fits)
    assert folds.loc["w_four", "center_weight"] == pytest.approx(-1)
    assert abs(folds.loc["w_three", "center_weight"]) < 0.2
    assert lesions.index.tolist() == ["no_three"]
    assert lesions.iloc[0].dropna().to_dict() == pytest.approx({"w_two_connected": 1})


def test_differences_between_people_are_no_trade_off(fits):
    level = fits["participant"].astype(int)
    shifted = fits.assign(w_three=fits["w_three"] + level, lapse_rate=fits["lapse_rate"] + level)
    assert fold_trade_offs(shifted).equals(fold_trade_offs(fits))


def test_the_page_has_what_was_measured_and_counts_the_rest(participants, fits, summaries):
    page = as_markdown(compare_with_paper(participants, fits, summaries))
    assert "| Mean | Accuracy | 0.408 ± 0.014 | 0.40" in page
    assert "no_three" not in page
    assert "32 more published numbers were not measured" in page
    assert written(Reported(-0.012886, 0.00281)) == "−0.0129 ± 0.0028"


def test_the_quoted_losses_are_those_of_the_published_tables(reference_dir):
    means = {}
    for path in reference_dir.glob("paper/fits/*.csv"):
        table = pd.read_csv(path).query("experiment == 'human-vs-human'")
        means[MODELS[column_key(table["model"].iloc[0])]] = table["log-likelihood"].mean()
    assert means == pytest.approx(published.LOSSES, abs=0.001)
