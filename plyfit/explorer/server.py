"""The explorer's server. It answers only its own page and user, and only on this machine."""

import logging
import os
from email.message import Message
from http import HTTPStatus
from pathlib import Path
from typing import Any

from plyfit.explorer.contents import Contents
from plyfit.explorer.opponents import Opponents
from plyfit.explorer.routes import build_routes
from plyfit.web.files import page_files
from plyfit.web.server import LOCAL_HOST, Refusal, Server, parse_request

logger = logging.getLogger(__name__)

QUEUE_SECONDS = 20
STATIC = Path(__file__).with_name("static")


class Explorer(Server):
    """Serves the study in the current folder. Port 0 takes any free port."""

    def __init__(self, port: int) -> None:
        self.opponents = Opponents()
        super().__init__(page_files(STATIC), port)
        self.contents = Contents()
        self.routes = build_routes(self.opponents)

    def server_close(self) -> None:
        super().server_close()
        self.opponents.close()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        """Anyone on a cluster's login node can reach 127.0.0.1. Linux says whose a socket is."""
        ports = [f"{client_address[1]:04X}", f"{self.port:04X}"]
        tables = (path.read_text().splitlines()[1:] for path in Path("/proc/net").glob("tcp*"))
        sockets = (line.split() for table in tables for line in table)
        users = {int(row[7]) for row in sockets if [row[1][-4:], row[2][-4:]] == ports}
        if strangers := users - {0, os.getuid()}:  # WSL's relay is root's
            logger.warning(
                f"Refused user {min(strangers)}: the explorer answers only its own user."
            )
        return not strangers

    def check_source(self, headers: Message) -> None:
        host = ", ".join(headers.get_all("Host", []))
        if not LOCAL_HOST.fullmatch(host):
            raise Refusal(HTTPStatus.FORBIDDEN, "open the explorer as localhost or 127.0.0.1")
        if any(origin != f"http://{host}" for origin in headers.get_all("Origin", [])):
            raise Refusal(HTTPStatus.FORBIDDEN, "the explorer answers only its own page")

    def answer(self, name: str, body: bytes) -> Any:
        route = self.routes[name]
        question = parse_request(route.question, body)
        if not route.slots.acquire(timeout=QUEUE_SECONDS):
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the explorer is busy: try again")
        try:
            return route.answer(self.contents, question)
        finally:
            route.slots.release()
