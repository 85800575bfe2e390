"""All three views, in a real browser."""

import csv
import io
import json
import math
import re
import select
import shutil
import socket
import socketserver
import threading
import time
from xml.etree import ElementTree

import pytest

from plyfit.data import read_moves
from plyfit.fitting import FitSettings, fit_moves
from plyfit.games import CONNECT_FOUR
from plyfit.games.notation import parse_position
from plyfit.models import get_model
from plyfit.results.tables import read_table, write_table

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright").expect

THREES = "moves=13,0,14,1,15,2"


def square(page, number):
    return page.locator(f"[data-square='{number}']:visible").first


def part(page, name):
    return page.locator(f".view:visible [data-part={name}]")


def details(page):
    return page.locator(".view:visible .details").first


def stones(page):
    return page.locator(".board:visible > g:first-child .stone")


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).check()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path()


def expect_heat_map(page, explorer, **question):
    shares = explorer.ask("predict", board="9x4", **question)["probabilities"]
    best = shares.index(max(shares))
    expect(square(page, best)).to_contain_text(f"empty, {int(100 * max(shares) + 0.5)}%")
    expect(details(page)).to_contain_text("From 2,000 simulated moves")


@pytest.fixture
def tunnel(explorer):
    """Like `ssh -L`: the address of another port, which passes on every byte unchanged."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(explorer.server.server_address) as far:
                other = {self.request: far, far: self.request}
                while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                    other[source].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{relay.server_address[1]}/"
        relay.shutdown()


def test_the_heat_map_follows_clicks_and_sliders_through_a_tunnel(page, explorer, tunnel):
    page.goto(tunnel)
    square(page, 13).click()
    expect_heat_map(page, explorer, black=1 << 13)
    page.get_by_role("slider", name="center_weight").press("End")
    weight = page.get_by_role("spinbutton", name="center_weight").input_value()
    changed = {"values": {"center_weight": float(weight)}}
    expect_heat_map(page, explorer, black=1 << 13, model=changed)

    expect(page).to_have_url(re.compile(f"moves=13&.*a.center_weight={weight}"))
    page.reload()
    expect_heat_map(page, explorer, black=1 << 13, model=changed)
    picture = ElementTree.parse(downloaded(page, "Save SVG"))
    assert {each.get("fill") for each in picture.findall(".//{*}circle")} >= {"rgb(26, 33, 46)"}
    assert any(each.text.endswith("%") for each in picture.findall(".//{*}text"))
    (pane,) = json.loads(picture.find("{*}metadata").text)["panes"]
    assert pane["parameters"]["center_weight"] == float(weight)


def test_a_stale_answer_never_replaces_a_newer_one(page, explorer):
    page.goto(f"{explorer.url}#play")
    expect(part(page, "status")).to_have_text("Your move")
    # The first heat map arrives only when let through, and aborting it has no effect.
    page.evaluate("""() => {
        const realFetch = fetch;
        const gate = new Promise((resolve) => (window.letThrough = resolve));
        window.fetch = async (url, options) => {
            const isFirst = url.endsWith("predict") && !window.held;
            window.held ||= isFirst;
            const response = await realFetch(url, {...options, signal: null});
            const answer = await response.json();
            if (isFirst) await (window.arrived = true, gate);
            return {ok: response.ok, json: async () => answer};
        };
    }""")
    page.get_by_role("link", name="Explore", exact=True).click()
    expect(part(page, "turn")).to_have_text("Black to move")
    square(page, 13).click()
    expect_heat_map(page, explorer, black=1 << 13)
    shown = details(page).text_content()
    page.wait_for_function("() => window.arrived")
    page.evaluate("() => (letThrough(), new Promise((resolve) => setTimeout(resolve)))")
    assert details(page).text_content() == shown


def test_positions_by_keyboard_by_hand_and_by_pasting(page, explorer):
    page.goto(f"{explorer.url}#explore?show=gains&moves=3,3")
    expect(part(page, "message")).to_have_text("Move 2, on square 3, is not legal.")
    square(page, 0).focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(square(page, 10)).to_contain_text("Black")

    choose(page, "Black")
    square(page, 11).click()
    expect(details(page)).to_contain_text("Black has 2 stones and white 0")
    press(page, "Undo")
    expect(details(page)).to_contain_text("Value for White")

    page.get_by_role("combobox", name="Board").select_option("7x6-gravity")
    expect(square(page, 41)).to_be_attached()
    for text, expected in [("448", "Move 3 is '8'"), ("4453", "")]:
        part(page, "position").fill(text)
        part(page, "position").press("Enter")
        expect(part(page, "message")).to_have_text(re.compile(f"^{expected or '$'}"))
    expect(stones(page)).to_have_count(4)
    press(page, "Undo")
    expect(part(page, "position")).to_have_value("445")


def test_features_exact_values_and_a_proof(page, explorer):
    page.goto(f"{explorer.url}#explore?{THREES}&show=features")
    page.get_by_role("row", name="three").first.hover()
    expect(page.locator(".line:visible, .line.tone-side-0")).to_have_count(2)

    page.goto(f"{explorer.url}#explore?board=3x3-k3&moves=0&show=exact")
    expect(square(page, 4)).to_contain_text("Draw")
    expect(square(page, 8)).to_contain_text("Loss")

    page.goto(f"{explorer.url}#explore?board=6x4-gravity&show=proof")
    expect(details(page)).to_contain_text("White draws or wins")
    page.locator(".claims summary").first.focus()
    expect(page.locator(".line.dashed").first).to_be_attached()


def test_stepping_through_a_search(page, explorer):
    steps = explorer.ask("trace", board="9x4", black=1 << 13)["steps"]
    page.goto(f"{explorer.url}#explore?moves=13&show=search&step_a=1")
    press(page, "Next iteration")
    expect(page.locator(".stepper output")).to_have_text(f"Iteration 2 of {len(steps)}")
    nodes = 1 + len(steps[0]["children"]) + len(steps[1]["children"])
    expect(details(page)).to_contain_text(f"Nodes{nodes}")
    expect(page.locator(".ghost")).to_have_count(len(steps[1]["variation"]))
    press(page, "Grow")
    expect(page.locator(".stepper output")).not_to_contain_text("Iteration 2 ")
    press(page, "Another search")
    expect(page).to_have_url(re.compile("search_a=1$"))


def test_comparing_a_fit_with_another_model(page, explorer):
    page.goto(explorer.url)
    page.get_by_role("combobox", name="Parameters").select_option(label="Fit of 007")
    expect(page.get_by_role("spinbutton", name="feature_drop")).to_have_value("0.3")
    press(page, "Compare two")
    expect(page.locator(".caption:visible")).to_have_text(["A · main, 007", "B · no_tree"])
    expect(page.get_by_role("combobox", name="Parameters")).to_have_value("007")
    expect(part(page, "comparison")).to_contain_text("overlap by")


def test_review_finds_the_surprise_and_the_blunder(page, explorer):
    page.goto(f"{explorer.url}#review")
    expect(part(page, "title")).to_have_text("007 · Game 1, won")
    expect(part(page, "intervals")).to_contain_text(
        "90% intervalPlanning depth4.600.00 to 7.25w_four *4.600.00 to 7.25* It is the prior"
    )
    page.keyboard.press("ArrowRight")
    expect(details(page)).to_contain_text("Move 7: Black plays h3")
    part(page, "surprises").get_by_role("button").first.click()
    expect(details(page)).to_contain_text("A blunder: a win became a loss.")
    expect(page.locator(".timeline .blunder")).to_have_text("7 ??")
    page.reload()
    expect(details(page)).to_contain_text("Black plays i1")

    part(page, "person").select_option(index=1)
    expect(part(page, "title")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(part(page, "intervals")).to_be_empty()
    page.get_by_role("link", name="Open in Explore").click()
    expect(part(page, "position")).to_have_value(f"{3 << 13} 3")


def test_arrow_keys_step_at_once_after_choosing_a_participant(page, explorer):
    page.goto(f"{explorer.url}#review")
    (menu := part(page, "person")).select_option(index=1)
    expect(part(page, "title")).to_contain_text("Game")
    held = []
    page.route("**/api/review", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/review"):
        menu.select_option(index=0)
    menu.press("ArrowRight")  # while the answer is still due
    held[0].continue_()
    expect(details(page)).to_contain_text("Move 7: Black plays h3")
    menu.press("ArrowLeft")
    expect(details(page)).not_to_contain_text("Move 7")
    expect(part(page, "title")).to_have_text("007 · Game 1, won")


def test_the_header_fits_a_phone(page, explorer):
    page.set_viewport_size({"width": 390, "height": 664})
    page.goto(f"{explorer.url}#review")
    expect(part(page, "title")).to_contain_text("Game")
    for _ in ("Dark", "Light"):
        box = page.locator("#theme").bounding_box()
        assert box["x"] + box["width"] <= 390 - 12 and box["height"] < 40
        page.click("#theme")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_game_is_played_out_and_downloads_as_moves_to_fit(page, explorer):
    page.goto(f"{explorer.url}#play?board=7x6-gravity&opponent=left-to-right")
    for played in range(4):
        expect(stones(page)).to_have_count(2 * played)
        square(page, 3).click()
    expect(part(page, "status")).to_have_text("You win")
    expect(page.locator(".line.tone-won")).to_have_count(1)

    moves = read_moves(downloaded(page, "Download moves"), CONNECT_FOUR)
    assert moves["square"].tolist() == [38, 31, 24, 17]
    assert moves["response_time"].notna().all()
    settings = FitSettings(folds=2, frozen=get_model("no_tree").start)
    assert len(fit_moves(moves, get_model("no_tree", CONNECT_FOUR), settings, 1).fits) == 2


def test_the_board_is_locked_while_uct_thinks(page, explorer):
    held = []
    page.route("**/api/move", lambda route: held.append(route))
    page.goto(f"{explorer.url}#play?budget=1000")
    expect(part(page, "status")).to_have_text("Your move")
    square(page, 13).click()
    expect(part(page, "status")).to_have_text("Thinking")
    square(page, 14).click(force=True)
    expect(stones(page)).to_have_count(1)
    while not held:
        page.evaluate("() => new Promise(requestAnimationFrame)")
    held[0].continue_()
    expect(stones(page)).to_have_count(2)
    expect(details(page).locator("th")).to_have_text(["Move", "Visits", "Win rate"])


def test_strategy_files_show_what_they_read(page, explorer):
    page.emulate_media(reduced_motion="no-preference")
    page.goto(f"{explorer.url}#play?board=7x6-gravity&opponent=strategy&strategy=counter")
    expect(part(page, "status")).to_have_text("Your move")
    page.evaluate("""() => {
        window.ringed = [];
        const board = document.querySelector("#play .board");
        const note = () => ringed.push(board.querySelector(".ring")?.getAttribute("cx"));
        new MutationObserver(note).observe(board, {childList: true, subtree: true});
    }""")
    square(page, 3).click()
    expect(details(page)).to_contain_text("turn 1")
    expect(square(page, 41)).to_contain_text("1×")
    first, second = dict.fromkeys(filter(None, page.evaluate("() => ringed")))
    assert int(first) > int(second)


def test_without_a_study_on_a_dark_tablet(page, serve, tmp_path):
    page.set_viewport_size({"width": 768, "height": 1024})
    page.emulate_media(color_scheme="dark")
    page.goto(serve(tmp_path).url)
    for view, text in [
        ("Review", "No games to review"),
        ("Play", "Your move"),
        ("Explore", "2,000"),
    ]:
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator(".view:visible")).to_contain_text(text, use_inner_text=True)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 768
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 19, 26)")
    press(page, "Light theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(242, 244, 247)")


# Play

EASY = "#play?board=7x6-gravity&opponent=left-to-right"


def begin(page, explorer, address=EASY):
    page.goto(explorer.url + address)
    expect(part(page, "status")).to_have_text("Your move")


def drop(page, *columns):
    """Play in these columns, from 0, and wait for each reply."""
    for column in columns:
        before = stones(page).count()
        square(page, column).click()
        expect(stones(page)).not_to_have_count(before)
        expect(part(page, "status")).not_to_have_text("Thinking")


def win(page, column=3):
    drop(page, *[column] * 4)
    expect(part(page, "status")).to_have_text("You win")


def start_again(page):
    press(page, "New game")
    expect(stones(page)).to_have_count(0)


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


def games_in(rows):
    """The id, number and outcome of each game, with the squares played."""
    games = {}
    for row in rows:
        key = row["participant"], int(row["game"]), row["outcome"]
        games.setdefault(key, []).append(int(row["square"]))
    return games


def go_to(page, view):
    page.get_by_role("link", name=view, exact=True).click()
    expect(page.get_by_role("region", name=view)).to_be_visible()


def test_a_reload_keeps_the_times_the_id_and_the_options(page, explorer):
    begin(page, explorer)
    part(page, "participant").fill("Zoë")
    part(page, "reveal").uncheck()
    drop(page, 3, 3)
    page.reload()
    expect(stones(page)).to_have_count(4)
    expect(part(page, "participant")).to_have_value("Zoë")
    expect(part(page, "reveal")).not_to_be_checked()
    page.goto(f"{explorer.url}icon.svg")
    begin(page, explorer, "#play")
    expect(stones(page)).to_have_count(4)
    drop(page, 3, 3)
    rows = rows_of(downloaded(page, "Download moves"))
    assert games_in(rows) == {("Zoë", 1, "win"): [38, 31, 24, 17]}
    assert all(float(row["response_time"]) > 0 for row in rows)


def test_the_clock_runs_on_through_a_reload_and_another_view(page, explorer):
    def leave():
        go_to(page, "Review")
        go_to(page, "Play")

    begin(page, explorer)
    waited = []
    for interrupt in (page.reload, leave, page.reload, part(page, "reveal").uncheck):
        started = time.time()
        page.wait_for_timeout(400)
        interrupt()
        expect(page.locator("#play [role=grid]")).to_have_attribute("aria-disabled", "false")
        waited.append(time.time() - started)
        drop(page, 3)
    times = [float(row["response_time"]) for row in rows_of(downloaded(page, "Download moves"))]
    assert all(taken > least - 0.01 for taken, least in zip(times, waited, strict=True))


def test_each_game_is_downloaded_once_under_its_own_id(page, explorer, cli, tmp_path):
    def save(button):
        with page.expect_download() as download:
            page.get_by_role("button", name=button).first.click()
        name = f"{len(list(tmp_path.iterdir()))} {download.value.suggested_filename}"
        shutil.copy(download.value.path(), tmp_path / name)

    begin(page, explorer)
    for name, column in [("ann", 3), ("Bob, B.", 4), ("ann", 5)]:
        start_again(page)
        part(page, "participant").fill(name)
        win(page, column)
        if name != "ann" or column == 5:
            save("Download moves")
    expect(part(page, "download")).to_be_disabled()
    save("Save again")

    status, out, err = cli("convert", tmp_path, "--board", "7x6-gravity")
    assert status == 0, err
    assert games_in(csv.DictReader(io.StringIO(out))) == {
        ("ann", 1, "win"): [38, 31, 24, 17],
        ("Bob, B.", 1, "win"): [39, 32, 25, 18],
        ("ann", 2, "win"): [40, 33, 26, 19],
    }


def test_a_connect_four_download_is_read_without_naming_the_board(page, explorer, cli):
    begin(page, explorer)
    win(page)
    status, out, err = cli("convert", downloaded(page, "Download moves"))
    assert status == 0, err
    assert games_in(csv.DictReader(io.StringIO(out))) == {("me", 1, "win"): [38, 31, 24, 17]}


def test_a_bookmark_never_overwrites_its_game(page, explorer):
    begin(page, explorer)
    at_the_start = page.url
    drop(page, 3)
    halfway = page.url
    drop(page, 3, 3, 3)
    page.goto(halfway)
    page.reload()
    expect(part(page, "status")).to_have_text("You win")
    page.goto(at_the_start)
    expect(stones(page)).to_have_count(0)
    win(page, 4)
    # Moves that an address gives are nobody's.
    begin(page, explorer, f"{EASY}&moves=40,35")
    drop(page, 5, 5, 5)
    assert games_in(rows_of(downloaded(page, "Download moves"))) == {
        ("me", 1, "win"): [38, 31, 24, 17],
        ("me", 2, "win"): [39, 32, 25, 18],
        ("me", 3, "win"): [33, 26, 19],
    }


def test_a_change_of_settings_sets_a_game_aside(page, explorer):
    begin(page, explorer)
    drop(page, 3, 3)
    page.get_by_role("combobox", name="Board").select_option("other")
    page.get_by_role("textbox", name="Its name").fill("7 by 6")
    page.keyboard.press("Enter")
    expect(part(page, "message")).to_contain_text("is not a board")
    expect(stones(page)).to_have_count(4)

    page.get_by_role("combobox", name="Opponent").select_option("random")
    expect(stones(page)).to_have_count(0)
    drop(page, 0)
    press(page, "End game")
    part(page, "participant").fill("someone else")
    page.get_by_role("button", name="Resume").click()
    expect(stones(page)).to_have_count(4)
    drop(page, 3, 3)
    rows = rows_of(downloaded(page, "Download moves"))
    assert games_in(rows) == {("me", 1, "win"): [38, 31, 24, 17], ("me", 2, ""): [35]}
    assert [row["opponent"] for row in rows[3:]] == ["computer left-to-right", "computer random"]


def test_two_tabs_share_a_game(page, explorer):
    begin(page, explorer)
    drop(page, 3)
    with page.context.new_page() as other:
        other.goto(page.url)
        expect(stones(other)).to_have_count(2)
        drop(other, 4)
    expect(stones(page)).to_have_count(4)


def test_a_double_click_or_a_held_key_is_one_move(page, explorer):
    begin(page, explorer)
    drop(page, 3)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert stones(page).count() == 2
    square(page, 4).focus()
    page.keyboard.down("Enter")
    expect(stones(page)).to_have_count(4)
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert stones(page).count() == 4

    page.goto(f"{explorer.url}#explore?board=7x6-gravity&show=gains")
    expect(part(page, "turn")).to_have_text("Black to move")
    square(page, 3).evaluate("""(square) => {
        const taps = [1, 2].map(() => new PointerEvent("click", {pointerType: "touch", detail: 1}));
        for (const tap of taps) square.dispatchEvent(tap);
    }""")
    expect(part(page, "position")).to_have_value("4")


def test_only_opponents_that_can_play_the_board_are_offered(page, explorer):
    def offered(menu):
        options = page.get_by_role("combobox", name=menu).locator("option")
        return options.evaluate_all("options => options.map(each => each.value)")

    begin(page, explorer, "#play?board=7x6-gravity&opponent=strategy")
    assert offered("File") == ["counter", "tiring"]
    page.get_by_text("1 opponent cannot play this board").click()
    expect(page.get_by_text("broken.py raised KeyError")).to_be_visible()
    page.get_by_role("combobox", name="Board").select_option("9x4")
    expect(part(page, "message")).to_contain_text("not on offer here, so you play uct")
    assert "strategy" not in offered("Opponent")
    page.goto(f"{explorer.url}#play?board=10x1-k3&opponent=model")
    expect(part(page, "help")).to_contain_text("3 in a row")
    assert "main" in offered("Model") and "triangle" not in offered("Model")


def test_a_forfeit_is_not_a_win(page, explorer):
    begin(page, explorer, "#play?board=7x6-gravity&opponent=strategy&strategy=tiring")
    drop(page, 3, 3)
    expect(part(page, "status")).to_contain_text("No result: tiring raised KeyError")
    expect(part(page, "tally")).to_contain_text("0 won, 0 drawn, 0 lost, 1 with no result")
    assert games_in(rows_of(downloaded(page, "Download moves"))) == {("me", 1, ""): [38, 31]}


def test_games_and_bookmarks_from_before_format_1_open_whole(page, explorer):
    won = {"moves": [38, 35, 31, 28, 24, 21, 17], "seconds": [1.5, None, 2, None, None, None, 4]}
    forfeited = {"moves": [39], "seconds": [0.5]}
    old = [
        {"seed": seed, "outcome": "win", "game": {"opponent": "left-to-right", "seat": 0, **game}}
        for seed, game in [(9, won), (8, forfeited), (7, {"moves": [99], "seconds": []})]
    ]
    page.goto(f"{explorer.url}icon.svg")
    stored = {"games 7x6-gravity": json.dumps(old), "theme": "dark"}
    page.evaluate("stored => void Object.assign(localStorage, stored)", stored)
    page.goto(f"{explorer.url}{EASY}&moves=38,35,31,28,24,21,17&seat=0&seed=9")
    expect(part(page, "status")).to_have_text("You win")
    expect(page.locator("#theme")).to_have_text("Light theme")
    page.reload()
    expect(part(page, "tally")).to_contain_text("2 games on this board: 1 won")
    part(page, "participant").fill("ann")
    rows = rows_of(downloaded(page, "Download moves"))
    assert games_in(rows) == {("ann", 1, "win"): [38, 31, 24, 17], ("ann", 2, ""): [39]}
    assert [row["response_time"] for row in rows] == ["1.5", "2.0", "", "4.0", "0.5"]
    assert json.loads(page.evaluate("() => localStorage['games 7x6-gravity']")) == old[2:]


def test_a_move_that_cannot_be_kept_is_refused(page, explorer):
    begin(page, explorer)
    part(page, "participant").fill("computer 1")
    square(page, 3).click()
    expect(part(page, "message")).to_contain_text("names a program")
    part(page, "participant").fill("ann")
    page.evaluate("() => void (Storage.prototype.setItem = () => { throw new Error(); })")
    square(page, 3).click()
    expect(part(page, "message")).to_contain_text("The browser has no room")
    expect(stones(page)).to_have_count(0)


# Explore


def enter_position(page, text):
    part(page, "position").fill(text)
    part(page, "position").press("Enter")


def test_a_rejected_position_clears_the_old_verdict(page, explorer):
    page.goto(f"{explorer.url}#explore?board=3x3-k3&moves=0&show=exact")
    expect(details(page)).to_contain_text("Draw")
    enter_position(page, "1 1")
    expect(part(page, "message")).to_contain_text("overlap")
    expect(page.locator("#explore .pane").first).not_to_contain_text("Draw")
    press(page, "Go back to it")
    expect(details(page)).to_contain_text("Draw")
    expect(part(page, "position")).to_have_value("1 0")


def test_the_position_field_holds_what_the_commands_accept(page, explorer):
    black, white = parse_position(CONNECT_FOUR, "4453315526")
    page.goto(f"{explorer.url}#explore?board=7x6-gravity&black={black}&white={white}&show=gains")
    expect(stones(page)).to_have_count(10)
    assert parse_position(CONNECT_FOUR, part(page, "position").input_value()) == (black, white)
    expect(part(page, "flag")).to_have_text("--board 7x6-gravity")
    for unreachable in (f"board=7x6-gravity&black={1 << 31}&white={1 << 38}", "black=3"):
        page.goto(f"{explorer.url}#explore?{unreachable}&show=gains")
        expect(part(page, "flag")).to_contain_text("7x6" if "7x6" in unreachable else "9x4")
        expect(stones(page)).to_have_count(2)
        expect(part(page, "position")).to_have_value("")


def test_the_svg_holds_the_tree_and_the_labels(page, explorer):
    page.goto(f"{explorer.url}#explore?moves=13&show=search&person_a=007&b=no_pruning")
    expect(page.locator(".tree .plan")).to_have_count(2)
    picture = ElementTree.parse(downloaded(page, "Save SVG"))
    trees = page.locator(".tree path").evaluate_all(
        "all => all.map(each => each.getAttribute('d'))"
    )
    assert [each.get("d") for each in picture.findall(".//{*}path")] == trees
    words = "\n".join(each.text for each in picture.findall(".//{*}text"))
    for label in ("9x4 · 8192 0", "A · main, 007", "B · no_pruning", "Plays: ", "Iteration "):
        assert label in words
    record = json.loads(picture.find("{*}metadata").text)
    assert page.url.endswith(record["address"])
    assert [(each["route"], each["sample"]) for each in record["panes"]] == [("trace", 0)] * 2
    assert ["pruning_threshold" in each["parameters"] for each in record["panes"]] == [True, False]


def test_changing_the_model_keeps_the_participant(page, explorer):
    page.goto(f"{explorer.url}#explore?person_a=007&show=gains")
    models = page.get_by_role("combobox", name="Model")
    models.select_option("no_tree")
    expect(page.get_by_text("007 has no fit of no_tree, so these are typical")).to_be_visible()
    page.reload()
    models.select_option("main")
    expect(page.get_by_role("spinbutton", name="feature_drop")).to_have_value("0.3")


def test_controls_recover_when_the_server_returns(page, explorer):
    page.goto(f"{explorer.url}#explore?show=gains")
    expect(details(page)).to_contain_text("Value for Black")
    page.route("**/api/*", lambda route: route.abort())
    page.get_by_role("combobox", name="Parameters").select_option(label="Fit of 007")
    expect(page.get_by_text("plyfit does not answer").first).to_be_visible()
    expect(details(page)).not_to_contain_text("Value for Black")
    page.unroute_all()
    expect(page.get_by_role("spinbutton", name="feature_drop")).to_have_value("0.3")
    expect(details(page)).to_contain_text("Value for Black")
    expect(page.locator("#away")).to_be_hidden()

    page.route("**/api/*", lambda route: route.abort())
    go_to(page, "Play")
    expect(page.locator("#away")).to_be_visible()
    page.unroute_all()
    expect(part(page, "status")).to_have_text("Your move")


def test_errors_are_in_plain_words(page, explorer):
    page.goto(f"{explorer.url}#explore?board=huge&show=gains&a.w_three=1e12")
    expect(part(page, "message")).to_have_text(re.compile("^'huge' is not a board"))
    expect(details(page)).to_have_text("w_three must be less than or equal to 1000000000.")
    page.goto(f"{explorer.url}#explore?board=7x6-gravity&black=1")
    expect(details(page)).to_have_text("The stone on a6 has nothing below it.")


CUT_OR_TINY = """() => [...document.querySelectorAll("body *")].flatMap((each) => {
    if (!each.checkVisibility() || each.matches("title, option")) return [];
    const style = getComputedStyle(each);
    const hasText = [...each.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    const size = parseFloat(style.fontSize) * (each.getScreenCTM?.().a ?? 1);
    const overflows =
        each.scrollWidth > each.clientWidth + 1 || each.scrollHeight > each.clientHeight + 1;
    const isCut = overflows && each instanceof HTMLElement && style.overflow !== "visible";
    const isOutside = each.getBoundingClientRect().right > innerWidth;
    return isCut || isOutside || (hasText && size < 11) ? [each.outerHTML.slice(0, 90)] : [];
})"""


@pytest.mark.parametrize(
    ("address", "text"),
    [
        ("explore?moves=13,22,14,12&show=search&b=no_pruning", "Nodes"),
        ("explore?board=6x4-gravity&show=proof", "Claimeven"),
        ("review", "simulated moves"),
        ("play?moves=13&budget=1000", "Win rate"),
    ],
)
def test_nothing_is_cut_or_tiny_on_a_tablet(page, explorer, address, text):
    page.goto(f"{explorer.url}#{address}")
    expect(page.locator(".view:visible .details:visible").last).to_contain_text(text)
    for width, height in [(768, 1024), (1024, 768)]:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        assert page.evaluate(CUT_OR_TINY) == []


# Review


def test_expected_and_surprise_agree_and_a_repeated_move_has_its_own(page, study, serve):
    for name in ("moves", "held_out"):
        path = study / "results" / f"{name}.parquet"
        write_table(read_table(path).assign(fold=1), path, seed=1, game="9x4")
    page.goto(f"{serve(study).url}#review")
    for move, loss in enumerate([0.5, 0.1, 0.4, 7.5]):
        expect(page).to_have_url(re.compile(f"move={move + 1}"))
        expect(details(page)).to_contain_text("simulated moves")
        expected, surprise = details(page).locator("dd").all_inner_texts()[:2]
        assert float(surprise) == loss
        assert -math.log(float(expected.rstrip("%")) / 100) == pytest.approx(loss, abs=0.05)
        page.keyboard.press("ArrowRight")
