"""The task's own host. A browser holds the secret of its run, and can reach no other."""

import hashlib
import json
import secrets
import threading
import time
from collections import Counter
from http import HTTPStatus
from pathlib import Path
from sqlite3 import Connection
from typing import Annotated, Any

from pydantic import Field

from plyfit.data.task.events import Event, Finish, Hex, Id, Start, TaskRecord
from plyfit.errors import PlyfitError
from plyfit.experiment.progress import RunsProgress
from plyfit.experiment.site import Site
from plyfit.experiment.store import Store
from plyfit.web.server import LOOPBACK, POLICY, Refusal, Server, parse_request

MOST_EVENTS_A_SAVE = 100
MOST_BYTES_A_RUN = 5_000_000
REQUESTS_A_SECOND, REQUESTS_AT_ONCE = 20, 100
NEWCOMERS_A_SECOND, NEWCOMERS_AT_ONCE = 5, 1000
MOST_SPARE_RUNS = 1000
"""Pilots and people's further runs, which take no place in the study."""
ABANDONED_SECONDS = 3600
"""After so long without a sign of life, an unfinished run's place in the design is free again."""


class Credentials(TaskRecord):
    run: Hex
    secret: Hex

    @property
    def secret_hash(self) -> str:
        return hashlib.sha256(self.secret.encode()).hexdigest()


class Join(Credentials):
    participant: Id
    pilot: bool


class Save(Credentials):
    events: Annotated[list[Event], Field(min_length=1, max_length=MOST_EVENTS_A_SAVE)]


class Token(TaskRecord):
    token: Annotated[str, Field(max_length=100)]


class Allowance:
    """So many requests at once, and then so many a second."""

    def __init__(self, a_second: float, at_once: float) -> None:
        self._a_second, self._at_once = a_second, at_once
        self._left, self._since = at_once, time.monotonic()
        self._lock = threading.Lock()

    def spend(self) -> None:
        with self._lock:
            now = time.monotonic()
            self._left = min(self._at_once, self._left + (now - self._since) * self._a_second)
            self._since = now
            if self._left < 1:
                raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, "too many requests: try again shortly")
            self._left -= 1


class TaskServer(Server):
    """It needs no check of a request's source, since no cookie or address gives any right."""

    policy = f"{POLICY}; script-src 'self' 'wasm-unsafe-eval'"
    idle_seconds = 20
    keeps_connections = False  # hundreds of idle ones would use up the process's files

    def __init__(
        self, site: Site, database: Path, port: int, host: str = LOOPBACK, most_runs: int = 5000
    ) -> None:
        self.store = Store(database)
        if others := self.store.do(_boards_played) - {board := site.study["board"]["name"]}:
            self.store.close()
            raise PlyfitError(
                f"people in {database} played on {min(others)}, but the board is set to {board}. "
                "Set it back, or start another study with `plyfit init`"
            )
        files = site.files | {"host.json": json.dumps({"id": self.store.id}).encode()}
        super().__init__(files, port, host)
        self._task, self._most_runs = site.study, most_runs
        self._progress = RunsProgress(self.store)
        self._newcomers = Allowance(NEWCOMERS_A_SECOND, NEWCOMERS_AT_ONCE)
        self._allowances: dict[str, Allowance] = {}
        self.routes = {"join": Join, "save": Save, "progress": Token, "places": TaskRecord}

    def server_close(self) -> None:
        super().server_close()
        self.store.close()

    def answer(self, name: str, body: bytes) -> Any:
        question = parse_request(self.routes[name], body)
        if isinstance(question, Token):
            if not secrets.compare_digest(question.token.encode(), self.store.token.encode()):
                raise Refusal(HTTPStatus.FORBIDDEN, "open the address that the server printed")
            return {"title": self._task["title"], "runs": self._progress.runs()}
        if name == "places":
            return {"full": self.store.do(_places_taken) >= self._most_runs}
        # By secret, so that no one can use up another's allowance.
        if allowance := self._allowances.get(question.secret_hash):
            allowance.spend()
        work = self._join if isinstance(question, Join) else self._save
        answer = self.store.do(lambda database: work(database, question))
        if not allowance:
            self._allowances[question.secret_hash] = Allowance(REQUESTS_A_SECOND, REQUESTS_AT_ONCE)
        return answer

    def _join(self, database: Connection, ask: Join) -> dict[str, Any]:
        """Begin a run, or hand back all that is stored of it."""
        if not database.execute("SELECT 1 FROM runs WHERE run = ?", [ask.run]).fetchone():
            _refuse_if_withdrawn(database, ask)
            if self._task["only_pilots"] and not ask.pilot:
                raise Refusal(HTTPStatus.FORBIDDEN, "without a consent form, only pilots can run")
            self._refuse_if_full(database, ask)
            self._newcomers.spend()
            order = self._assign(database, ask)
            database.execute(
                "INSERT INTO runs (run, secret_hash, participant, pilot, conditions, seen) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                [ask.run, ask.secret_hash, ask.participant, ask.pilot, order, time.time()],
            )
        *_, conditions, _, _ = _own_run(database, ask)
        rows = database.execute("SELECT body FROM events WHERE run = ? ORDER BY n", [ask.run])
        return {"conditions": json.loads(conditions), "events": [json.loads(b) for (b,) in rows]}

    def _refuse_if_full(self, database: Connection, ask: Join) -> None:
        taken = _places_taken(database)
        if not ask.pilot and taken >= self._most_runs:
            raise Refusal(HTTPStatus.FORBIDDEN, "the study is full")
        known = "SELECT 1 FROM runs WHERE participant = ? AND NOT pilot"
        is_spare = ask.pilot or database.execute(known, [ask.participant]).fetchone()
        spare = database.execute("SELECT count(*) FROM runs").fetchone()[0] - taken
        if is_spare and spare >= MOST_SPARE_RUNS:
            raise Refusal(HTTPStatus.FORBIDDEN, "there are too many pilots and repeated runs")

    def _assign(self, database: Connection, ask: Join) -> str:
        """A least used order. Whoever starts again keeps theirs, and pilots count apart."""
        orders = [json.dumps(order) for order in self._task["orders"]]
        rows = database.execute(
            "SELECT DISTINCT participant, conditions, finished OR seen > ? "
            "FROM runs WHERE pilot = ?",
            [time.time() - ABANDONED_SECONDS, ask.pilot],
        ).fetchall()
        own = [order for who, order, _ in rows if who == ask.participant and order in orders]
        used = Counter(order for _, order, counts in rows if counts)
        fewest = min(used[order] for order in orders)
        return secrets.choice(own or [order for order in orders if used[order] == fewest])

    def _save(self, database: Connection, ask: Save) -> dict[str, int]:
        """Store what is new, and say how many events there now are. Repeats do no harm."""
        participant, pilot, _, count, size = _own_run(database, ask)
        finished = False
        for event in ask.events:
            is_start = isinstance(event, Start)
            if event.run != ask.run or is_start != (event.n == 0):
                raise Refusal(HTTPStatus.BAD_REQUEST, f"event {event.n} does not fit this run")
            if isinstance(event, Start) and (event.participant, event.pilot) != (
                participant,
                pilot,
            ):
                raise Refusal(HTTPStatus.BAD_REQUEST, "the run was begun under another id")
            if isinstance(event, Start) and event.board != self._task["board"]["name"]:
                raise Refusal(HTTPStatus.BAD_REQUEST, "the study is played on another board")
            body = event.model_dump_json()
            if event.n > count:
                break  # The browser sends again from `count`.
            if event.n < count:
                query = "SELECT body FROM events WHERE run = ? AND n = ?"
                if database.execute(query, [ask.run, event.n]).fetchone() != (body,):
                    raise Refusal(HTTPStatus.CONFLICT, f"another event {event.n} is stored")
                continue
            if (size := size + len(body.encode())) > MOST_BYTES_A_RUN:
                raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the run is too large")
            query = "INSERT INTO events (run, n, body) VALUES (?, ?, ?)"
            database.execute(query, [ask.run, event.n, body])
            count, finished = count + 1, finished or isinstance(event, Finish)
        database.execute(
            "UPDATE runs SET events = ?, bytes = ?, seen = ?, finished = finished OR ? "
            "WHERE run = ?",
            [count, size, time.time(), finished, ask.run],
        )
        return {"saved": count}


def _places_taken(database: Connection) -> int:
    query = "SELECT count(DISTINCT participant) FROM runs WHERE NOT pilot"
    return database.execute(query).fetchone()[0]


def _boards_played(database: Connection) -> set[str]:
    query = "SELECT body FROM events JOIN runs USING (run) WHERE n = 0 AND NOT pilot"
    starts = (Start.model_validate_json(body) for (body,) in database.execute(query))
    return {start.board for start in starts if not start.is_pilot}


def _own_run(database: Connection, ask: Credentials) -> tuple[str, bool, str, int, int]:
    row = database.execute(
        "SELECT participant, pilot, conditions, events, bytes FROM runs "
        "WHERE run = ? AND secret_hash = ?",
        [ask.run, ask.secret_hash],
    ).fetchone()
    if row is None:
        _refuse_if_withdrawn(database, ask)
        raise Refusal(HTTPStatus.FORBIDDEN, "there is no such run")
    return row


def _refuse_if_withdrawn(database: Connection, ask: Credentials) -> None:
    query = "SELECT 1 FROM withdrawn WHERE secret_hash = ?"
    if database.execute(query, [ask.secret_hash]).fetchone():
        raise Refusal(HTTPStatus.GONE, "this run was withdrawn")
