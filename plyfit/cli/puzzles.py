"""`plyfit puzzles`."""

import sys
from typing import Annotated

import typer

from plyfit.cli.options import BoardName, Gravity, LineLength, Seed
from plyfit.games.board import FOUR_IN_A_ROW, Board
from plyfit.games.drawing import describe_turn, draw_board
from plyfit.games.puzzles import PuzzleSettings, generate_puzzles
from plyfit.io.progress import progress_bar

DEFAULTS = PuzzleSettings()


def command(
    board_name: BoardName = str(FOUR_IN_A_ROW),
    gravity: Gravity = False,
    k: LineLength = None,
    depths: Annotated[
        list[int] | None,
        typer.Option(
            "--depth",
            min=1,
            help="Moves that the winner needs, the last included. Repeat it for several depths.",
            show_default=", ".join(map(str, DEFAULTS.depths)),
        ),
    ] = None,
    count: Annotated[
        int, typer.Option("--count", "-n", min=1, help="Puzzles of each depth.")
    ] = DEFAULTS.count,
    seed: Seed = 0,
    max_nodes: Annotated[
        int, typer.Option(min=1, help="Pass over a position that this many nodes don't settle.")
    ] = DEFAULTS.max_nodes,
    draw: Annotated[bool, typer.Option("--draw", help="Draw the boards instead of CSV.")] = False,
) -> None:
    """Make puzzles: positions in which exactly one move wins."""
    board = Board.parse(board_name, k=k, gravity=gravity)
    settings = PuzzleSettings(
        depths=tuple(depths or DEFAULTS.depths), count=count, max_nodes=max_nodes
    )
    with progress_bar("Finding puzzles") as progress:
        puzzles = generate_puzzles(board, settings, seed, progress)
    if draw:
        for each in puzzles.to_dict("records"):
            black, white = each["black"], each["white"]
            answer = f"column {each['column']}" if board.gravity else f"square {each['square']}"
            print(f"{each['position']}\n{draw_board(board, black, white)}")
            print(f"{describe_turn(board, black, white)} Wins in {each['depth']}, by {answer}.\n")
    else:
        puzzles.to_csv(sys.stdout, index=False, lineterminator="\n")
    if len(puzzles) < count * len(set(settings.depths)):
        raise typer.Exit(1)
