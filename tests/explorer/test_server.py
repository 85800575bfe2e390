import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from plyfit.explorer import server
from plyfit.explorer.routes import AT_ONCE
from plyfit.study.layout import ROOT


def test_it_listens_on_loopback_only(explorer):
    assert explorer.server.socket.getsockname()[0] == "127.0.0.1"


@pytest.mark.skipif(sys.platform != "linux" or os.getuid(), reason="only root can be another user")
def test_another_user_of_the_machine_is_refused(explorer, caplog):
    os.seteuid(4711)
    try:
        theirs = socket.socket()
    finally:
        os.seteuid(0)
    with theirs:
        theirs.connect(("127.0.0.1", explorer.server.port))
        assert theirs.recv(1) == b""
    assert "Refused user 4711" in caplog.text
    assert explorer.send("GET", "/").status == 200


def test_the_page_may_load_nothing_from_elsewhere(explorer):
    reply = explorer.send("GET", "/")
    assert b"<title>plyfit" in reply.body
    assert "default-src 'self'" in reply.headers["Content-Security-Policy"]


@pytest.mark.parametrize("host", ["localhost:9", "127.0.0.1:9", "[::1]:9", "LOCALHOST"])
def test_the_port_of_a_tunnel_may_differ(explorer, host):
    reply = explorer.send("POST", "/api/study", "{}", Host=host, Origin=f"http://{host}")
    assert reply.status == 200


@pytest.mark.parametrize("request_line", [("GET", "/"), ("POST", "/api/study", "{}")])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.invalid"},
        {"Host": "localhost.other.invalid"},
        {"Host": "127.0.0.1:80@other.invalid"},
        {"Host": "other.invalid", "Origin": "http://other.invalid"},
        {"Origin": "http://other.invalid"},
        {"Origin": "null"},
        {"Host": "localhost:8", "Origin": "http://localhost:9"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(explorer, request_line, headers):
    assert explorer.send(*request_line, **headers).status == 403


@pytest.mark.parametrize(
    "path", ["/../server.py", "/%2e%2e/server.py", "/results/fits.parquet", "/style", "/api/study"]
)
def test_only_the_pages_own_files_are_served(explorer, path):
    assert explorer.send("GET", path).status == 404


@pytest.mark.parametrize(
    ("path", "body", "headers", "status"),
    [
        ("/api/study", "{}", {"Content_Type": "text/plain"}, 415),
        ("/api/study", None, {"Content_Length": "2000000"}, 413),
        ("/api/study", None, {"Content_Length": "-1"}, 411),
        ("/api/study", "{", {}, 400),
        ("/api/predict", "[]", {}, 400),
        ("/api/predict", '{"board": "9x4", "seconds": NaN}', {}, 400),
        ("/api/nothing", "{}", {}, 404),
    ],
)
def test_a_malformed_request_gets_a_reason(explorer, path, body, headers, status):
    reply = explorer.send("POST", path, body, **headers)
    assert reply.status == status
    assert reply.json["error"]


def test_no_request_can_name_code(study, serve):
    explorer = serve(study)
    ran = study / "ran"
    late = study / "strategies" / "late.py"
    late.write_text(f"open({str(ran)!r}, 'w')\ndef export_strategy(): ...")
    for name in ("late", str(late), "strategies/late.py", "../strategies/late"):
        for opponent in (
            {"kind": name},
            {"kind": "strategy", "strategy": name},
            {"kind": "model", "model": {"name": name}},
        ):
            assert explorer.refusal("move", board="7x6-gravity", opponent=opponent)
        assert "unknown model" in explorer.refusal("predict", board="9x4", model={"name": name})
        assert "not a board" in explorer.refusal("board", board=name)
    assert not ran.exists()


@pytest.mark.parametrize(
    ("route", "question", "cause"),
    [
        ("predict", {"seconds": 1000}, "seconds"),
        ("predict", {"model": {"values": {"stopping_prob": 1e-5}}}, "stopping_prob below"),
        ("trace", {"model": {"name": "fixed_depth", "values": {"depth": 30}}}, "depth above"),
        ("predict", {"model": {"name": "uct", "values": {"iterations": 1e9}}}, "iterations above"),
        ("prove", {"board": "7x6-gravity", "seconds": 1000}, "seconds"),
        ("move", {"opponent": {"kind": "uct", "iterations": 10**9}}, "iterations"),
        ("move", {"opponent": {"kind": "perfect", "seconds": 1000}}, "seconds"),
        ("solve", {"board": "100x100"}, "64 squares"),
    ],
)
def test_work_is_bounded(explorer, route, question, cause):
    assert cause in explorer.refusal(route, **{"board": "9x4", **question})


def test_slow_requests_block_no_other_and_do_not_pile_up(explorer, monkeypatch):
    started, release = threading.Semaphore(0), threading.Event()
    slow = explorer.server.routes["solve"]
    monkeypatch.setattr(slow, "answer", lambda *_: started.release() or release.wait())
    monkeypatch.setattr(server, "QUEUE_SECONDS", 0.01)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        try:
            waiting = [pool.submit(explorer.ask, "solve", board="9x4") for _ in range(AT_ONCE)]
            assert all(started.acquire(timeout=120) for _ in waiting)
            assert explorer.ask("predict", board="9x4")["complete"]
            assert explorer.send("POST", "/api/solve", json.dumps({"board": "9x4"})).status == 503
        finally:
            release.set()
    assert all(future.result() for future in waiting)


def test_a_busy_port_gets_a_clear_error(explorer, cli):
    status, out, err = cli("explore", "--port", explorer.server.port)
    assert (status, out) == (1, "")
    assert f"port {explorer.server.port} is already in use" in err


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C as a signal")
def test_the_command_prints_its_address_and_stops_quietly(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-m", "plyfit", "explore", "--port", "0"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # background jobs ignore it
    ) as process:
        address = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\n", address)
    assert process.returncode == 0
    assert "Traceback" not in said


def test_the_manual_lists_every_route(explorer):
    manual = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `api/(\w+)`", manual, re.MULTILINE)
    assert listed == list(explorer.server.routes)
