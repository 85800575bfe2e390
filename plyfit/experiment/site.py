"""The task as a folder of files, the same for either host."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plyfit.data import cells
from plyfit.data.positions import read_positions
from plyfit.data.task.events import LONGEST_ANSWER, MOST_PUZZLES, PREVIEW_SESSION
from plyfit.errors import PlyfitError
from plyfit.experiment.jspsych import jspsych_script
from plyfit.experiment.opponent import compile_opponent
from plyfit.experiment.procedure import describe_procedure
from plyfit.experiment.quiz import examples_and_quiz
from plyfit.experiment.settings import ExperimentSettings, Puzzles, Question
from plyfit.experiment.texts import PILOT_CONSENT, default_instructions, render
from plyfit.games.board import FOUR_IN_A_ROW, Board
from plyfit.web.files import board_for_page, page_files

STATIC = Path(__file__).with_name("static")
SHORT_TEST = Path(__file__).with_name("foresight.csv")
"""From `plyfit positions --measure foresight --effort 5`."""


@dataclass(frozen=True)
class Site:
    study: dict[str, Any]
    """What static/types.d.ts calls `Task`."""
    files: dict[str, bytes]


def build_site(task: ExperimentSettings, board: Board, downloads: Path) -> Site:
    study = describe_task(task, board)
    files = page_files(STATIC) | {
        "task.json": json.dumps(study).encode(),
        "jspsych.js": jspsych_script(downloads),
        "opponent.wasm": compile_opponent(board),
    }
    return Site(study, files)


def describe_task(task: ExperimentSettings, board: Board) -> dict[str, Any]:
    examples, quiz = examples_and_quiz(board)
    quiz = quiz if task.quiz else []
    positions = _positions(task.puzzles, board) if task.puzzles else []
    pages = default_instructions(board) if task.instructions is None else task.instructions
    plain = {"title", "practice", "games", "minutes", "reply_seconds", "ask_id", "texts"}
    return task.model_dump(include=plain | {"completion_code", "completion_url"}) | {
        "board": board_for_page(board),
        "only_pilots": task.consent is None,
        "preview_session": PREVIEW_SESSION,
        "consent": render(task.consent or PILOT_CONSENT),
        "instructions": list(map(render, pages)),
        "examples": examples,
        "quiz": quiz,
        "orders": task.orders,
        "conditions": [
            {
                "name": block.name,
                "text": block.text and render(block.text),
                "seconds": block.seconds_per_move,
                "opponent": (block.opponent or task.opponent).for_page(board),
            }
            for block in task.blocks
        ],
        "puzzles": {
            "positions": positions,
            "count": (task.puzzles and task.puzzles.count) or len(positions),
            "seconds": task.puzzles and task.puzzles.seconds,
        },
        "questions": list(map(_question, task.questions)),
        "longest_answer": LONGEST_ANSWER,
        "procedure": describe_procedure(task, board, len(quiz), len(positions)),
    }


def _positions(puzzles: Puzzles, board: Board) -> list[dict[str, str]]:
    if puzzles.is_short_test and board != FOUR_IN_A_ROW:
        raise PlyfitError(
            f"the short test of foresight is for {FOUR_IN_A_ROW}. Make a table of puzzles with "
            f"`plyfit positions --measure foresight --board {board}`"
        )
    table = read_positions(SHORT_TEST if puzzles.is_short_test else puzzles.file, board)
    if len(table) > MOST_PUZZLES:
        cause = f"has {len(table):,} positions, over the limit of {MOST_PUZZLES:,}"
        raise PlyfitError(f"{puzzles.file} {cause}")
    if (puzzles.count or 0) > len(table):
        raise PlyfitError(f"{puzzles.file} has {len(table)} positions, not {puzzles.count}")
    return [{"black": str(black), "white": str(white)} for black, white in table.to_numpy()]


def _question(question: Question) -> dict[str, Any]:
    is_scale = all(map(_is_plain_number, question.choices))
    values = [float(choice) if is_scale else choice for choice in question.choices]
    return question.model_dump() | {"values": values}


def _is_plain_number(choice: str) -> bool:
    """`007` is a code, and `1,000` could be either of two numbers."""
    return cells.is_number(choice) and choice == f"{cells.finite_number(choice):.15g}"
