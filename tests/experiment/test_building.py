import json
import zipfile
from collections import Counter
from itertools import pairwise

import pytest
from pydantic import ValidationError

from plyfit.errors import PlyfitError
from plyfit.experiment import jspsych
from plyfit.experiment.jatos import write_archive
from plyfit.experiment.procedure import describe_procedure
from plyfit.experiment.quiz import examples_and_quiz
from plyfit.experiment.settings import ExperimentSettings
from plyfit.experiment.site import STATIC, Site, describe_task
from plyfit.experiment.texts import render
from plyfit.games.board import FOUR_IN_A_ROW, Board
from plyfit.web.files import page_files


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_each_condition_is_as_often_in_each_place_and_after_each_other(count):
    orders = ExperimentSettings(conditions=[{"name": n} for n in range(count)]).orders
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert len(places) == count**2 and len(set(places.values())) == 1
    assert len(neighbours) == count * (count - 1) and len(set(neighbours.values())) == 1


def test_the_procedure_says_what_each_condition_inherits_or_sets():
    conditions = [{"name": "a"}, {"name": "b", "seconds_per_move": None}]
    task = ExperimentSettings(seconds_per_move=5, conditions=conditions, opponent={"level": 3})
    text = describe_procedure(task, FOUR_IN_A_ROW, 5, 0)
    assert "35 games against the computer in each of 2 conditions (a and b)" in text
    assert "In condition a, a move had to be made within 5 s" in text
    assert "In condition b, moves had no time limit" in text
    assert text.count("against level 3") == 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"conditions": [{"name": "Fast"}, {"name": "fast"}]}, "'fast' is given twice"),
        ({"conditions": [{"name": "Puzzles"}]}, "'puzzles' itself"),
        ({"design": "between"}, "at least two conditions"),
        ({"games": 0}, "needs puzzles"),
        ({"questions": [{"name": "condition", "text": "?"}]}, "of their own"),
        ({"questions": [{"name": "My age", "text": "?"}]}, "small letters"),
        ({"questions": [{"name": "a", "text": "?", "choices": [True]}]}, "in quotes"),
        ({"texts": {"game": "Spiel {nummer}"}}, "It has: {number}, {count}"),
        ({"completion_url": "javascript:alert(1)"}, "starts with https://"),
    ],
)
def test_mistakes_in_the_config_are_named(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        ExperimentSettings(**settings)


@pytest.mark.parametrize("name", ["9x4", "7x6-gravity", "3x3-k3"])
def test_each_board_of_the_quiz_has_one_right_answer(name):
    board = Board.parse(name)
    examples, quiz = examples_and_quiz(board)
    assert len(examples) == 3 and all(board.winning_line(int(e["black"])) for e in examples)
    assert [item["task"] for item in quiz] == ["win"] * 3 + ["block"] * 2
    for item in quiz:
        state, seat = board.state(int(item["black"]), int(item["white"])), item["task"] == "block"
        assert state.to_move == 0 and not state.threats(1 - seat)
        assert list(state.threats(seat)) == [item["square"]]


def test_markup_in_a_text_stays_text():
    assert render("**Hi** <script>") == [
        ["p", {}, [["span", {}, ["", ["strong", {}, ["Hi"]], " <script>"]]]]
    ]
    assert "href" not in json.dumps(render("[x](javascript:alert(1))"))
    with pytest.raises(PlyfitError, match="cannot hold a picture"):
        render("![logo](logo.png)")
    with pytest.raises(PlyfitError, match=r"consnet\.md: cannot be opened"):
        render("consnet.md")


def test_puzzles_and_scales_reach_the_page_exactly(tmp_path):
    (tmp_path / "p.csv").write_text(f"position;black;white\nx;{2**63 + 1};6\n")
    scales = [{"name": n, "text": "?", "choices": c} for n, c in [("a", [1, 2]), ("b", ["01", 2])]]
    settings = ExperimentSettings(puzzles=tmp_path / "p.csv", questions=scales)
    task = describe_task(settings, Board.parse("8x8"))
    assert task["puzzles"]["positions"] == [{"black": "9223372036854775809", "white": "6"}]
    assert [question["values"] for question in task["questions"]] == [[1, 2], ["01", "2"]]


def test_the_short_test_is_one_setting_and_is_for_its_own_board(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = ExperimentSettings(games=0, puzzles="foresight")
    task = describe_task(settings, Board(9, 4))
    assert task["puzzles"]["count"] == 60
    assert "60 positions of plyfit's short test of foresight" in task["procedure"]
    with pytest.raises(PlyfitError, match="--measure foresight --board 8x8"):
        describe_task(settings, Board.parse("8x8"))
    (tmp_path / "foresight").write_text("black,white\n1,2\n")
    assert describe_task(settings, Board(9, 4))["puzzles"]["count"] == 1


def test_the_archive_is_what_jatos_imports_and_keeps_its_identity(tmp_path, plain_task):
    def build(name):
        write_archive(Site(plain_task | {"title": "<b>"}, page_files(STATIC)), tmp_path / name)
        with zipfile.ZipFile(tmp_path / name) as archive:
            study = json.loads(archive.read("study.jas"))["data"]
            page = archive.read(f"{study['dirName']}/{study['componentList'][0]['htmlFilePath']}")
            assert {n.split("/")[0] for n in archive.namelist()} == {"study.jas", study["dirName"]}
        assert b'<script src="jatos.js">' in page
        assert study["componentList"][0]["reloadable"] and "<" not in study["title"]
        return study["uuid"]

    assert build("a.jzip") == build("a.jzip") != build("b.jzip")


def test_jspsych_is_taken_only_as_published(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(PlyfitError, match=r"npm, which is not installed.*put the file at"):
        jspsych.jspsych_script(tmp_path)
    (tmp_path / jspsych.PACKAGE).write_bytes(b"other")
    with pytest.raises(PlyfitError, match="as published"):
        jspsych.jspsych_script(tmp_path)
