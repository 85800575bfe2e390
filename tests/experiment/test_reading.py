import json
import zipfile

import pytest

from plyfit.analysis import rate_participants
from plyfit.data import UNIT, DataSettings, load_dataset, person_of, read_moves
from plyfit.errors import PlyfitError
from plyfit.explorer.record import Download, tabulate
from plyfit.formula import Variable
from plyfit.study.sharing import pseudonyms, shareable_tables


@pytest.fixture
def load(tmp_path):
    def read(*texts, **settings):
        (tmp_path / "raw").mkdir(exist_ok=True)
        for number, text in enumerate(texts):
            (tmp_path / "raw" / f"{number}.txt").write_text(text)
        return load_dataset(DataSettings(sources="raw", **settings), root=tmp_path)

    return read


def test_a_run_in_overlapping_pieces_counts_once(log, load, tmp_path):
    ann = log("007").game(practice=True).games(3)
    pieces = [ann.lines(20), ann.lines(0, 9) + ann.lines(5, 22) + "\n"]
    dataset = load(*pieces)
    moves = dataset.moves
    assert not dataset.notices
    assert moves["participant"].unique().tolist() == ["007"]
    assert moves["square"].tolist() == [0, 1, 2, 3] * 3
    assert moves["response_time"][:5].tolist() == [1.51, 1.511, 1.512, 1.513, 1.519]
    assert moves["game"].unique().tolist() == [2, 3, 4]
    assert set(moves["opponent"]) == {"computer ladder 7"} and set(moves["outcome"]) == {"win"}
    assert dataset.exclusions[["reason", "moves"]].values.tolist() == [["practice", 4]]

    with zipfile.ZipFile(tmp_path / "results.zip", "w") as archive:
        archive.writestr("metadata.json", "{}")
        for number, piece in enumerate(["", *pieces]):
            archive.writestr(f"study_result_1/comp-result_{number}/data.txt", piece)
    assert read_moves(tmp_path / "results.zip").equals(read_moves(tmp_path / "raw"))


def test_answers_become_columns_and_text_stays_text(log, load):
    ann = log("ann", conditions=["slow"]).games(3, condition="slow")
    ann.add("answers", answers={"age": 31, "zip": "007", "note": None}).add("finish", code="0123")
    people = load(ann.lines(), log("bob").games().lines()).participants.set_index("participant")
    columns = ["age", "zip", "assigned", "completed", "code"]
    assert people.loc["ann", columns].tolist() == [31, "007", "slow", "yes", "0123"]
    assert people["age"].dtype == float and people["age"].isna()["bob"]
    assert people.loc["bob", "completed"] == "no"


def test_answers_follow_a_person_whom_the_sheet_gives_a_condition(log, load, tmp_path):
    (tmp_path / "sheet.csv").write_text("participant,condition,age\nann,late,32\n")
    ann = log("ann").games().add("answers", answers={"age": 310, "hand": "left"})
    dataset = load(ann.lines(), participants="sheet.csv")
    row = dataset.participants.loc[0, ["condition", "age", "hand"]]
    assert row.tolist() == ["late", 32, "left"]
    assert "the sheet's column 'age': takes the place of the task's" in dataset.notices


def test_puzzles_are_a_condition_of_their_own(log, load):
    ann = log("ann").games(3, condition="games")
    for number in range(12):
        of = len(ann.events)
        ann.add("puzzle", puzzle=12 - number).move(of, 1 << 35, 1 << 34, number, None)
        ann.add("end", of=of, outcome=None, timed_out=False)
    dataset = load(ann.lines())
    puzzles = dataset.moves.query("condition == 'puzzles'")
    assert puzzles["puzzle"].tolist() == list(range(12, 0, -1))
    assert puzzles[["game", "outcome", "response_time"]].isna().all(axis=None)
    assert dataset.participants["flags"].tolist() == ["", ""]


def test_practice_before_puzzles_alone_leaves_no_one_out(log, load):
    ann, bob = (log(who).game("games", practice=True) for who in ("ann", "bob"))
    of = len(ann.events)
    ann.add("puzzle", puzzle=1).move(of, 1 << 35, 1 << 34, 0, None)
    (notice,) = load(ann.lines(), bob.lines(), exclude={"min_moves": 1}).notices
    assert notice.startswith("left out 1 participant, 'bob'")


def test_pilots_and_second_runs_are_left_out_on_record(log, load, tmp_path):
    runs = [log("ann", loaded=2e12), log("ann"), log("ann", loaded=1e12, pilot=True)]
    texts = [run.games().lines() for run in runs]
    dataset = load(*texts)
    assert set(dataset.moves["started"]) == {1.7e9}
    left_out = dataset.exclusions[["participant", "reason"]].values.tolist()
    assert left_out == [["pilot ann", "pilot run"], ["ann:2", "repeat participant"]]
    assert set(load(exclude={"pilots": False}).moves["participant"]) == {"ann", "pilot ann"}
    assert set(read_moves(tmp_path / "raw")["participant"]) == {"ann", "ann:2"}


def test_what_a_crashed_browser_forgot_gives_way_to_what_followed(log, load):
    before = log("ann").games(4)
    after = log("ann").games(3)
    after.loaded += 1
    after.add("reload").game(thought=9000)
    dataset = load(after.lines(28), before.lines())
    assert dataset.moves["response_time"].tolist()[-5:] == [1.522, 9.029, 9.03, 9.031, 9.032]
    assert "forgot 9 events" in dataset.notices[0]


def test_missing_events_are_named(log, load):
    ann = log("ann").games(4)
    assert "lack 2 events" in load(ann.lines(0, 3) + ann.lines(5)).notices[0]
    with pytest.raises(PlyfitError, match="lacks its first event"):
        load(ann.lines(1))


def test_bad_files_are_refused_with_their_cause(log, load, tmp_path):
    ann = log("ann").games()
    with pytest.raises(PlyfitError, match="played on 7x6-gravity, but the board is set to 9x4"):
        load(log("ann", board="7x6-gravity").lines())
    with pytest.raises(PlyfitError, match=r"line 3: is not an event .*square"):
        load(ann.lines(0, 2) + json.dumps(ann.events[2] | {"square": "x"}))
    (tmp_path / "cut.sqlite").write_bytes(b"SQLite format 3\0" + b"x" * 200)
    with pytest.raises(PlyfitError, match="the database cannot be read"):
        read_moves(tmp_path / "cut.sqlite")


def test_each_version_of_the_task_is_described(log, load):
    first, later = log("ann").games(), log("bob", loaded=2e12, procedure="Less.").games()
    assert load(first.lines()).procedures == ["They played."]
    assert load(later.lines(), first.lines()).procedures == [
        "Version 1 of the task (1 participant): They played.",
        "Version 2 of the task (1 participant): Less.",
    ]


def test_every_timeout_is_kept_marked_and_counted_by_condition(log, load):
    ann = log("ann", conditions=["fast", "slow"]).games(3, condition="fast")
    ann.timeout("fast").timeout("fast", moves=2).games(5, condition="slow")
    ann.add("puzzle", puzzle=4).add("end", of=len(ann.events) - 1, outcome=None, timed_out=True)
    dataset = load(ann.lines(), expected_games=5)
    assert dataset.timeouts.astype("string").fillna("").values.tolist() == [
        ["", "ann", "fast", "4", "", "2", "computer ladder 7", "loss"],
        ["", "ann", "fast", "5", "", "6", "computer ladder 7", "loss"],
        ["", "ann", "puzzles", "", "4", "", "", ""],
    ]
    marked = dataset.moves.query("timed_out == 1")
    assert marked[["game", "outcome", "square"]].values.tolist() == [
        [5, "loss", s] for s in (28, 29)
    ]
    assert dataset.participants[["condition", "timeouts"]].values.tolist() == [
        ["fast", 2],
        ["slow", 0],
    ]
    assert not dataset.participants["flags"].str.contains("finished|stopped").any()
    assert "condition fast: the time ran out in 2 of 5 games" in dataset.notices
    assert "condition puzzles: the time ran out in 1 of 1 puzzle" in dataset.notices


def test_shared_moves_tell_a_loss_on_time_from_others(log, load):
    dataset = load(log("ann").games(3).timeout(moves=1).lines())
    people = dataset.participants
    tables = {"moves": dataset.moves, "fits": people[UNIT], "participants": people}
    shared = shareable_tables(tables, pseudonyms(dataset.moves), [])
    assert shared["moves"]["timed_out"].tolist() == [0] * 12 + [1]


def test_a_loss_before_the_first_move_counts_for_elo_and_as_the_last_game(log, tmp_path):
    late, later = (log(who).games(2).timeout(moves=n).game() for n, who in enumerate(["ann", "bo"]))
    (tmp_path / "runs.txt").write_text(late.lines() + later.lines())
    settings = DataSettings(sources="runs.txt")
    dataset = load_dataset(settings, root=tmp_path, predictors=[Variable("after_loss")])
    ratings = rate_participants(dataset.games).set_index("participant")
    assert dataset.games["timed_out"].tolist() == [False, False, True, False] * 2
    assert ratings.loc[["ann", "bo"], "games"].tolist() == [4, 4]
    assert ratings.loc["ann", "elo"] == pytest.approx(ratings.loc["bo", "elo"])
    assert dataset.moves.query("game == 4")["after_loss"].tolist() == [1] * 8
    assert len(read_moves(tmp_path / "runs.txt")) == 25


@pytest.mark.parametrize("games", [0, 1, 5])
@pytest.mark.parametrize("who", ["ann", "siteA:1"])
def test_the_finished_run_stands_for_a_person(log, load, tmp_path, who, games):
    given_up = log(who).game(practice=True).games(games)
    finished = log(who, loaded=2e12).games(3).add("finish", code="C1")
    dataset = load(given_up.lines(), finished.lines())
    assert set(dataset.moves["started"]) == {2e9} and len(dataset.moves) == 12
    assert dataset.participants["code"].tolist() == ["C1"]
    assert dataset.exclusions["participant"].tolist() == [f"{who}:2"]


def test_of_unfinished_runs_the_longest_counts(log, load):
    dataset = load(log("ann").games(3).lines(), log("ann", loaded=2e12).games(4).lines())
    assert set(dataset.moves["started"]) == {2e9}


def test_a_first_run_too_short_to_fit_gives_way_in_any_format(log, load, tmp_path):
    runs = [log("a").game(), log("b", loaded=2e12).games(), log("c").games()]
    load("".join(run.lines() for run in runs))
    moves = read_moves(tmp_path / "raw").replace({"a": "w:early", "b": "w:late"})
    assert load(moves.to_csv(index=False)).participants["participant"].tolist() == ["c", "w:late"]


def test_typed_ids_that_look_like_runs_are_different_people(log, load, tmp_path):
    ids = ["siteA:1", "siteA:2", "siteA:x", "siteA", "a" * 10 + "-" + "b" * 20, "a" * 10]
    lines = "".join(f"{who},{age}\n" for age, who in enumerate(ids))
    (tmp_path / "sheet.csv").write_text(f"participant,age\n{lines}")
    texts = [log(who).games().lines() for who in ids]
    people = load(*texts, participants="sheet.csv").participants.sort_values("age")
    assert people["participant"].map(person_of).tolist() == ids
    assert people["age"].tolist() == list(range(6)) and not people["flags"].any()
    kept = load(exclude={"ids": ["siteA", "siteA:2"]}).participants["participant"]
    assert set(kept.map(person_of)) == set(ids) - {"siteA", "siteA:2"}


def test_a_table_whose_ids_mostly_read_as_further_runs_is_refused(log, load, tmp_path):
    load("".join(log(who).games().lines() for who in "abc"))
    moves = read_moves(tmp_path / "raw").replace({"a": "site:1", "b": "site:2", "c": "site:3"})
    with pytest.raises(PlyfitError, match=r"2 of 3 ids .* If they are other people"):
        load(moves.to_csv(index=False))
    assert len(load(exclude={"keep_runs": "first"}).participants) == 1


def test_a_pilot_on_another_board_blocks_nothing(log, load, tmp_path):
    pilot = log("me", loaded=1e12, pilot=True, board="7x6-gravity").game()
    dataset = load(pilot.lines() + log("ann").games().lines())
    assert "pilot 'me': left out: it was played on 7x6-gravity" in dataset.notices[0]
    assert dataset.moves.equals(load(exclude={"pilots": False}).moves)
    assert set(read_moves(tmp_path / "raw")["participant"]) == {"ann"}


def test_previews_that_an_earlier_plyfit_stored_are_pilots(log, load):
    links = {
        "made-up": {"study_id": "a" * 24, "session_id": "0k3v9x2mq7zb"},
        "unfilled": {"study_id": "{{%STUDY_ID%}}", "session_id": "{{%SESSION_ID%}}"},
        "real": {"study_id": "a" * 24, "session_id": "0" * 24},
        "lab": {"study_id": "memory", "session_id": "0123456789"},
    }
    dataset = load(*(log(who, **link).games().lines() for who, link in links.items()))
    assert set(dataset.participants["participant"]) == {"real", "lab"}


PROLIFIC = """Submission id,Participant id,Status,Age
s1,paid,APPROVED,31
s2,returned,RETURNED,CONSENT_REVOKED
s3,revoked,APPROVED,CONSENT_REVOKED
s4,late,TIMED-OUT,DATA_EXPIRED
s5,rejected,REJECTED,44
s6,left,Returned,28
s7,again,RETURNED,CONSENT_REVOKED
"""


@pytest.mark.parametrize("place", ["sheet.csv", "raw/prolific_export.csv"])
def test_those_whom_prolific_marks_are_left_out_on_record(log, load, tmp_path, place):
    rows = [line.split(",") for line in PROLIFIC.splitlines()[1:-1]]
    runs = [log(who, session_id=session) for session, who, *_ in [*rows, ["s8", "again"]]]
    load("".join(run.games().lines() for run in runs))
    (tmp_path / place).write_text(PROLIFIC)
    sheet = {"participants": place} if place == "sheet.csv" else {}
    dataset = load(**sheet)
    assert set(dataset.moves["participant"]) == {"paid", "late", "again"}
    details = dataset.exclusions.set_index("participant")["detail"].str.partition(";")[0]
    assert details.to_dict() == {
        "returned": "CONSENT_REVOKED",
        "revoked": "CONSENT_REVOKED",
        "rejected": "REJECTED",
        "left": "RETURNED",
    }
    assert len(load(**sheet, exclude={"prolific": ["CONSENT_REVOKED"]}).participants) == 5


def test_revoked_consent_in_a_labs_own_sheet_applies_to_any_format(log, load, tmp_path):
    load(log("ann").games().lines() + log("bob").games().lines())
    (tmp_path / "sheet.csv").write_text(
        "participant,age,status\nann,CONSENT_REVOKED,\nbob,3,returned\n"
    )
    dataset = load(read_moves(tmp_path / "raw").to_csv(index=False), participants="sheet.csv")
    assert dataset.participants["participant"].tolist() == ["bob"]


def test_games_that_two_browsers_numbered_alike_stay_apart(tmp_path):
    def download(name, number, seat, moves):
        game = {"opponent": "main", "seat": seat, "moves": moves, "seconds": [], "number": number}
        ask = Download(board="9x4", participant="me", games=[game])
        (tmp_path / name).write_text(tabulate(None, ask)["csv"])

    download("a.csv", 1, 0, [0, 9, 1, 10, 2, 11, 3])
    download("b.csv", 1, 0, [0, 9, 1, 18, 2, 27, 3])
    download("c.csv", 2, 1, [4, 9, 5, 10, 6, 11, 7])
    games = read_moves(tmp_path).groupby("game")["outcome"].agg(["size", "first"])
    assert games.reset_index().values.tolist() == [[1, 4, "win"], [2, 4, "win"], [3, 3, "loss"]]


def test_one_game_in_two_files_stays_one(log, load, tmp_path):
    load(log("ann").games().lines())
    moves = read_moves(tmp_path / "raw")
    dataset = load(moves[:6].to_csv(index=False), moves[6:].to_csv(index=False))
    assert dataset.moves["game"].tolist() == moves["game"].tolist()
