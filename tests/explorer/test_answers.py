import math

import numpy as np
import pytest

from plyfit.data import read_moves
from plyfit.games import CONNECT_FOUR
from plyfit.games.notation import parse_position
from plyfit.models import Positions, get_model
from plyfit.results.tables import read_table, write_table

# Black, to move, wins on 12 or 16. White threatens to win on 3.
THREES = {"board": "9x4", "black": str(7 << 13), "white": "7"}
C4 = "7x6-gravity"


def connect_four(columns):
    black, white = parse_position(CONNECT_FOUR, columns)
    return {"board": C4, "black": str(black), "white": str(white)}


def test_the_heat_map_is_that_of_simulate(explorer):
    model = get_model("main")
    policy = model.policy({**model.start, "feature_drop": 0.5, "w_three": 2})
    expected = policy.simulate(Positions.from_bitboards(1 << 13, 0), 2000, seed=0)
    choice = {
        "person": explorer.ask("study")["people"][0]["key"],
        "fold": 2,
        "values": {"w_three": 2},
    }
    answer = explorer.ask("predict", board="9x4", black=str(1 << 13), model=choice)
    assert answer["probabilities"] == (expected.counts[0] / 2000).tolist()
    assert answer["depth"] == expected.depth[0]


def test_a_model_with_too_little_time_gets_fewer_searches(explorer):
    answer = explorer.ask("predict", board="9x4", seconds=0.001)
    assert 1 <= answer["searches"] < 2000
    assert not answer["complete"]
    assert sum(answer["probabilities"]) == pytest.approx(1)


def test_every_model_on_offer_answers(explorer):
    for model in explorer.ask("study")["models"]:
        answer = explorer.ask("predict", **THREES, model={"name": model["name"]}, seconds=0.005)
        assert sum(answer["probabilities"]) == pytest.approx(1)


def test_features_add_up_to_the_value(explorer):
    answer = explorer.ask("evaluate", **THREES, model={"values": {"passive_scale": 0.5}})
    black, white = answer["features"]
    worth = sum(each["active"] for each in black) - sum(each["passive"] for each in white)
    assert answer["value"] == pytest.approx(worth + answer["centre"][0] - answer["centre"][1])
    assert [answer["gains"][square] for square in (0, 13)] == [None, None]


def test_a_trace_names_the_dropped_features_that_matter(explorer):
    values = {"feature_drop": 1, "lapse_rate": 0}
    answer = explorer.ask("trace", **THREES, model={"values": values})
    assert len(answer["dropped"]) == answer["features"] == 495
    whites = [answer["dropped"][index] for index in answer["steps"][-1]["overlooked"][1]]
    assert [each["pieces"] for each in whites if each["group"] == "three"] == [[0, 1, 2]]


def test_exact_values_and_blunders(explorer):
    results = explorer.ask("solve", board="3x3-k3", black="1")["results"]
    assert results == [None, -1, -1, -1, 0, -1, -1, -1, -1]
    assert explorer.ask("judge", **THREES, square=35) == {"before": 1, "after": -1}


def test_the_highest_square_survives_the_trip(explorer):
    position = explorer.ask("position", board="8x8", text=f"{2**63 + 1} 2")
    assert position["black"] == str(2**63 + 1)


@pytest.mark.parametrize(
    ("route", "question", "cause"),
    [
        ("predict", {"black": "1", "white": "1"}, "overlap"),
        ("predict", {"black": "7"}, "take turns"),
        ("solve", {"board": C4, "black": "1"}, "nothing below"),
        ("position", {"board": C4, "text": "48"}, "move 2 is '8'"),
        ("predict", {"model": {"values": {"feature_drop": 2}}}, "out of bounds"),
        ("predict", {"model": {"person": "nobody"}}, "no participant"),
        ("predict", {"board": "10x1-k3", "model": {"name": "triangle"}}, "fits nowhere"),
        ("trace", {"model": {"name": "mcts"}}, "best-first"),
        ("evaluate", {"model": {"name": "uct"}}, "features"),
        ("prove", {}, "gravity"),
        ("judge", {**THREES, "square": 0}, "not a legal move"),
    ],
)
def test_a_mistake_is_named(explorer, route, question, cause):
    assert cause in explorer.refusal(route, **{"board": "9x4", **question})


def surprises(review):
    return [[move["surprise"] for move in game["moves"]] for game in review["games"]]


def test_review_takes_the_studys_losses_or_else_estimates_them(explorer):
    fitted, unfitted = explorer.ask("study")["people"]
    review = explorer.ask("review", person=fitted["key"])
    assert surprises(review) == [[0.5, 0.1], [0.4, 7.5]]
    assert [game["outcome"] for game in review["games"]] == ["win", "loss"]

    review = explorer.ask("review", person=unfitted["key"])
    assert not review["fitted"] and not review["stored"]
    winning = explorer.ask("predict", board="9x4", black=str(7 << 13), white=str(3 + (1 << 9)))
    assert surprises(review)[0][1] == pytest.approx(
        -math.log(winning["probabilities"][16]), abs=0.1
    )
    assert surprises(review)[1][1] > 4


def test_review_tells_a_loss_on_time_from_others(study, serve):
    path = study / "results" / "moves.parquet"
    moves = read_table(path)
    late = (moves["outcome"] == "loss").astype("Int64")
    write_table(moves.assign(timed_out=late), path, seed=1, game="9x4")
    explorer = serve(study)
    review = explorer.ask("review", person=explorer.ask("study")["people"][0]["key"])
    assert [game["outcome"] for game in review["games"]] == ["win", "timeout"]


def test_games_are_found_where_a_file_did_not_number_them(study, serve):
    path = study / "results" / "moves.parquet"
    moves = read_table(path)
    write_table(moves.assign(game=moves["game"].mask(moves["game"] > 0)), path, seed=1, game="9x4")
    explorer = serve(study)
    review = explorer.ask("review", person=explorer.ask("study")["people"][0]["key"])
    assert surprises(review) == [[0.5, 0.1], [0.4, 7.5]]


def test_a_move_made_twice_has_two_losses(study, serve):
    for name in ("moves", "held_out"):
        path = study / "results" / f"{name}.parquet"
        write_table(read_table(path).assign(fold=1), path, seed=1, game="9x4")
    explorer = serve(study)
    review = explorer.ask("review", person=explorer.ask("study")["people"][0]["key"])
    assert surprises(review) == [[0.5, 0.1], [0.4, 7.5]]


def test_a_broken_file_costs_only_what_it_holds(study, serve):
    (study / "results" / "fits.parquet").write_text("cut short")
    (study / "config").mkdir()
    (study / "config" / "config.yaml").write_text("modles: [main]")
    described = serve(study).ask("study")
    assert [person["models"] for person in described["people"]] == [[], []]
    assert "Did you mean 'models'" in described["notices"][0]
    assert "fits.parquet" in described["notices"][1]


def test_a_studys_own_models_and_board_are_on_offer(tmp_path, serve):
    (tmp_path / "config").mkdir()
    (tmp_path / "config" / "config.yaml").write_text(f"board: {C4}")
    (tmp_path / "config" / "models.yaml").write_text("mine: {base: no_tree}")
    explorer = serve(tmp_path)
    assert explorer.ask("study")["board"] == C4
    assert explorer.ask("predict", board=C4, model={"name": "mine"})["depth"] == 0


@pytest.mark.parametrize(
    "opponent",
    [
        {"kind": "uct", "iterations": 2000},
        {"kind": "search"},
        {"kind": "perfect"},
        {"kind": "model", "model": {"values": {"lapse_rate": 0, "feature_drop": 0}}},
    ],
)
def test_a_thinking_opponent_takes_a_win(explorer, opponent):
    assert explorer.ask("move", **connect_four("171717"), opponent=opponent)["square"] == 14


def test_uct_stands_in_for_perfect_when_time_runs_out(explorer):
    answer = explorer.ask("move", board="9x4", opponent={"kind": "perfect", "seconds": 0.01})
    assert sum(answer["visits"].values()) == answer["nodes"]


def test_a_strategy_remembers_its_own_game_only(explorer):
    def move(columns, seed):
        opponent = {"kind": "strategy", "strategy": "counter"}
        return explorer.ask("move", **connect_four(columns), opponent=opponent, seed=seed)

    assert move("1", seed=1)["reads"] == [41, 2]
    assert move("1", seed=2)["output"] == "turn 1\n"
    assert move("121", seed=1)["output"] == "turn 2\n"


def test_a_strategy_that_was_mended_is_tried_again(study, serve):
    explorer = serve(study)
    assert "KeyError" in explorer.ask("opponents", board=C4)["strategies"]["broken"]
    (study / "strategies" / "broken.py").write_text((study / "strategies/counter.py").read_text())
    assert explorer.ask("opponents", board=C4) == {"strategies": {}, "models": {}}


def test_games_become_a_moves_table_of_the_person_alone(explorer, tmp_path):
    games = [
        {"opponent": "uct", "seat": 0, "moves": [13, 0, 14, 1, 15, 2, 16], "seconds": [1.5]},
        {"opponent": "uct", "seat": 1, "moves": [13, 0, 14, 1, 15, 2, 16], "seconds": [None, 4]},
        {"opponent": "broken", "seat": 0, "moves": [5], "seconds": []},
    ]
    path = tmp_path / "moves.csv"
    csv = explorer.ask("table", board="9x4", participant="Zoë, again", games=games)["csv"]
    path.write_bytes(csv.encode())
    moves = read_moves(path)
    assert set(moves["participant"]) == {"Zoë, again"}
    assert moves["square"].tolist() == [13, 14, 15, 16, 0, 1, 2, 5]
    assert moves.groupby("game")["outcome"].first().fillna("").tolist() == ["win", "loss", ""]
    np.testing.assert_equal(moves["response_time"].to_numpy()[[0, 1, 4]], [1.5, np.nan, 4])


@pytest.mark.parametrize(("moves", "cause"), [([5, 5], "not legal"), ([5, 6], "not finished")])
def test_only_whole_legal_games_are_tabulated(explorer, moves, cause):
    game = {"opponent": "uct", "seat": 0, "moves": moves, "seconds": []}
    assert cause in explorer.refusal("table", board="9x4", participant="me", games=[game])
