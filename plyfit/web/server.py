"""A server of one page's files and of JSON routes, which answers only that page."""

import errno
import json
import logging
import re
import socket
import socketserver
import sys
from collections.abc import Mapping
from email.message import Message
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import PurePosixPath
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from plyfit.errors import PlyfitError
from plyfit.web.files import MEDIA_TYPES

logger = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
# Any port will do, since the near end of an SSH tunnel has its own.
LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
POLICY = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"
HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

RequestBody = TypeVar("RequestBody", bound=BaseModel)


class Refusal(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Server(socketserver.ThreadingTCPServer):
    """Serves `files`, and POST api/NAME for each of `routes`. Port 0 takes any free port."""

    daemon_threads = True
    request_queue_size = 1024
    allow_reuse_address = sys.platform != "win32"  # where it would let two servers share a port

    most_bytes = 1_000_000
    policy = POLICY
    idle_seconds = 60
    keeps_connections = True
    routes: Mapping[str, Any]

    def __init__(self, files: Mapping[str, bytes], port: int, host: str = LOOPBACK) -> None:
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            if isinstance(error, socket.gaierror) or error.errno == errno.EADDRNOTAVAIL:
                raise PlyfitError(f"{host} is not an IPv4 address of this machine") from None
            busy = error.errno == errno.EADDRINUSE
            cause = "is already in use" if busy else f"cannot be opened ({error.strerror})"
            raise PlyfitError(
                f"port {port} {cause}. Choose another with --port, or any free one with --port 0"
            ) from None
        self.files = {
            f"/{name}": (MEDIA_TYPES[PurePosixPath(name).suffix], content)
            for name, content in files.items()
        }
        self.files["/"] = self.files["/index.html"]

    @property
    def port(self) -> int:
        return self.server_address[1]

    @property
    def url(self) -> str:
        host = self.server_address[0]
        return f"http://{socket.gethostname() if host == '0.0.0.0' else host!s}:{self.port}/"

    def check_source(self, headers: Message) -> None:
        """Raise a Refusal unless the request may be answered."""

    def answer(self, name: str, body: bytes) -> Any:
        """What one of the routes answers, to be sent as JSON."""
        raise NotImplementedError

    def handle_error(self, request: Any, client_address: Any) -> None:
        # The page hangs up on every answer that it no longer needs.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


def parse_request(kind: type[RequestBody], body: bytes) -> RequestBody:
    try:
        return kind.model_validate_json(body)
    except ValidationError as error:
        raise Refusal(HTTPStatus.BAD_REQUEST, _in_plain_words(error)[:300]) from None


def _in_plain_words(error: ValidationError) -> str:
    """The first mistake, for someone who filled in a field and never saw the request."""
    detail = error.errors()[0]
    if detail["type"] == "value_error":
        return detail["msg"].removeprefix("Value error, ")
    name = next((key for key in reversed(detail["loc"]) if isinstance(key, str)), "the request")
    _, should, rule = detail["msg"].partition(" should ")
    return f"{name} must {rule}" if should else f"{name}: {detail['msg']}"


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # else each answer waits 40 ms between its head and its body

    def setup(self) -> None:
        super().setup()
        self.connection.settimeout(self.server.idle_seconds)

    def do_GET(self) -> None:
        try:
            self.server.check_source(self.headers)
            if (file := self.server.files.get(self.path.partition("?")[0])) is None:
                raise Refusal(HTTPStatus.NOT_FOUND, "there is no such page")
        except Refusal as refusal:
            self._refuse(refusal)
        else:
            self._send(HTTPStatus.OK, *file)

    do_HEAD = do_GET

    def do_POST(self) -> None:
        try:
            body = self._read_body()
            self.server.check_source(self.headers)
            folder, _, name = self.path.rpartition("/")
            if folder != "/api" or name not in self.server.routes:
                raise Refusal(HTTPStatus.NOT_FOUND, "there is no such route")
            # Another site's page cannot send this type without asking first, which is refused.
            if self.headers.get_content_type() != "application/json":
                raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "a request must be JSON")
            answer = self._answer(name, body)
        except Refusal as refusal:
            self._refuse(refusal)
        else:
            self._send(HTTPStatus.OK, MEDIA_TYPES[".json"], answer)

    def _read_body(self) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch("[0-9]{1,18}", length):
            raise Refusal(HTTPStatus.LENGTH_REQUIRED, "a request must give its length")
        if int(length) > self.server.most_bytes:
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the request is too large")
        return self.rfile.read(int(length))

    def _answer(self, name: str, body: bytes) -> bytes:
        try:
            return json.dumps(self.server.answer(name, body), allow_nan=False).encode()
        except Refusal:
            raise
        except PlyfitError as error:
            raise Refusal(HTTPStatus.BAD_REQUEST, str(error)) from None
        except Exception:
            logger.exception("%s failed", self.path)
            reason = "plyfit failed at this. Its terminal has the details"
            raise Refusal(HTTPStatus.INTERNAL_SERVER_ERROR, reason) from None

    def _refuse(self, refusal: Refusal) -> None:
        self.close_connection = True  # a body may be left unread
        body = json.dumps({"error": str(refusal)}).encode()
        self._send(refusal.status, MEDIA_TYPES[".json"], body)

    def _send(self, status: HTTPStatus, media_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        if self.close_connection or not self.server.keeps_connections:
            self.send_header("Connection", "close")
        self.send_header("Content-Security-Policy", self.server.policy)
        for name, value in HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, format: str, *arguments: Any) -> None:
        logger.debug(format, *arguments)
