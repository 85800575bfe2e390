"""The task in words, for a methods section. Every run stores the words that held for it."""

from collections.abc import Iterator

from plyfit.data.context import counted
from plyfit.experiment.jspsych import VERSION
from plyfit.experiment.settings import ExperimentSettings
from plyfit.games.board import Board
from plyfit.stats.formatting import listed


def describe_procedure(task: ExperimentSettings, board: Board, quiz: int, positions: int) -> str:
    """`quiz` and `positions` say how many boards the quiz and the puzzles' file have."""
    steps = [
        "gave consent",
        *["read instructions"] * (task.instructions != ()),
        *[f"solved a quiz of {counted(quiz, 'board')}"] * bool(quiz),
        *[f"played {counted(task.practice, 'practice game')}"] * bool(task.practice),
    ]
    sentences = [
        f"Participants did plyfit's task in a web browser, with jsPsych {VERSION} (de Leeuw et "
        f"al., 2023). They first {listed(steps)}.",
        *(_games(task, board) if task.games else []),
    ]
    if puzzles := task.puzzles:
        drawn = f"{puzzles.count} of " * (puzzles.count not in (None, positions))
        limit = f", within {puzzles.seconds:g} s" if puzzles.seconds else ""
        test = " of plyfit's short test of foresight" * puzzles.is_short_test
        sentences.append(
            f"They then made one move{limit}{',' * bool(limit)} in each of {drawn}"
            f"{counted(positions, 'position')}{test}, in random order and without feedback."
        )
    if task.questions:
        sentences.append(f"Finally they answered {counted(len(task.questions), 'question')}.")
    sentences.append(
        "Response times were taken with the browser's monotonic clock, without any time for "
        "which the page was hidden or reloading."
    )
    return " ".join(sentences)


def _games(task: ExperimentSettings, board: Board) -> Iterator[str]:
    blocks = task.blocks
    names = listed([block.name for block in blocks])
    games = f"{counted(task.games, 'game')} against the computer"
    if task.minutes:
        games = f"up to {games}, starting none after {task.minutes:g} minutes,"
    if len(blocks) == 1:
        yield f"They then played {games.rstrip(',')}."
    elif task.design == "within":
        yield (
            f"They then played {games} in each of {len(blocks)} conditions ({names}), whose order "
            "was counterbalanced by a balanced Latin square."
        )
    else:
        yield (
            f"They then played {games} in one of {len(blocks)} conditions ({names}), to which "
            "they were assigned at random among those with the fewest participants."
        )
    yield (
        "Participants moved first in every other game, and the computer's move appeared after "
        f"{task.reply_seconds:g} s."
    )
    limits = {
        block.name: f"A move had to be made within {limit:g} s, or the game was lost."
        if (limit := block.seconds_per_move)
        else "Moves had no time limit."
        for block in blocks
    }
    opponents = {block.name: (block.opponent or task.opponent).describe(board) for block in blocks}
    for texts in (limits, opponents):
        if len(distinct := set(texts.values())) == 1:
            yield distinct.pop()
        else:
            for name, text in texts.items():
                yield f"In condition {name}, {text[0].lower()}{text[1:]}"
