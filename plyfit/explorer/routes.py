"""Every question that the page can ask: POST api/NAME, with JSON both ways."""

import threading
from collections.abc import Callable
from typing import Any

from plyfit.explorer import boards, exact, opponents, record, review, thinking
from plyfit.explorer.contents import Contents
from plyfit.explorer.questions import InPosition, OnBoard
from plyfit.settings import Settings

AT_ONCE = 4
"""Requests that one route works on at a time. Others wait, but only behind their own kind."""


class Route:
    def __init__(self, question: type[Settings], answer: Callable[[Contents, Any], Any]) -> None:
        self.question, self.answer = question, answer
        self.slots = threading.BoundedSemaphore(AT_ONCE)


def build_routes(players: opponents.Opponents) -> dict[str, Route]:
    return {
        "study": Route(Settings, lambda contents, _: contents.describe()),
        "board": Route(OnBoard, boards.describe_board),
        "position": Route(boards.Pasted, boards.read_position),
        "values": Route(thinking.Chosen, thinking.parameter_values),
        "predict": Route(thinking.Prediction, thinking.predict),
        "evaluate": Route(thinking.Thought, thinking.evaluate),
        "trace": Route(thinking.OneSearch, thinking.trace),
        "solve": Route(InPosition, exact.solve),
        "judge": Route(exact.Played, exact.judge),
        "prove": Route(exact.Proving, exact.prove),
        "review": Route(review.Reviewed, review.review),
        "opponents": Route(OnBoard, opponents.find_unfit),
        "move": Route(opponents.OpponentTurn, players.move),
        "table": Route(record.Download, record.tabulate),
    }
