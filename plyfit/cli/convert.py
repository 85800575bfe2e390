"""`plyfit convert`"""

import sys
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from plyfit.cli.options import BoardName, Gravity, LineLength, Seed
from plyfit.data import export, read_moves
from plyfit.data.context import RepeatedRows, TimeUnit
from plyfit.errors import PlyfitError
from plyfit.games.board import Board
from plyfit.io.storage import write_file

TimeUnitOption = Annotated[
    TimeUnit | None,
    typer.Option(help="The unit of response times in files that state none.", show_default=False),
]
SkipIllegal = Annotated[
    bool, typer.Option("--skip-illegal", help="Leave out and list illegal moves, rather than stop.")
]
RepeatedRowsOption = Annotated[
    RepeatedRows,
    typer.Option(
        help="What to do with a block of moves that repeats earlier ones with their times."
    ),
]
IdColumn = Annotated[
    list[str] | None,
    typer.Option(
        help="The column of participants' ids, if plyfit does not find it. `filename` makes each "
        "file one person.",
        show_default=False,
    ),
]


def given_board(call: typer.Context, name: str, k: int | None, gravity: bool) -> Board | None:
    """The board that the options ask for, or None if it is left to the files."""
    source = call.get_parameter_source("board_name")
    is_given = (source and source.name != "DEFAULT") or k is not None or gravity
    return Board.parse(name, k=k, gravity=gravity) if is_given else None


class MovesLayout(StrEnum):
    CSV = auto()
    NINAROW = auto()
    SPLITS = auto()
    NAMED_SPLITS = "named-splits"


def command(
    call: typer.Context,
    paths: Annotated[list[Path], typer.Argument(help="Files, folders or globs of moves.")],
    to: Annotated[
        MovesLayout,
        typer.Option(
            help="plyfit's CSV, or for ninarow: its integer table, or a folder for each "
            "participant with a file for each fold, without or with a header."
        ),
    ] = MovesLayout.CSV,
    output: Annotated[
        Path | None,
        typer.Option(help="A new file, or a new folder for splits.", show_default="print"),
    ] = None,
    board_name: BoardName = "9x4",
    gravity: Gravity = False,
    k: LineLength = None,
    time_unit: TimeUnitOption = None,
    skip_illegal: SkipIllegal = False,
    as_published: Annotated[
        bool,
        typer.Option(
            "--as-published",
            help="Give the paper's own files its experiment names and participant numbers.",
        ),
    ] = False,
    seed: Seed = 0,
    id_column: IdColumn = None,
    repeated_rows: RepeatedRowsOption = "refuse",
) -> None:
    """Print moves in any known format as CSV, with ids as typed and nothing excluded.

    Every move is checked for legality. Response times are printed in seconds. For splits, moves
    without folds are dealt into five by `--seed`. Files that name their board need no `--board`.
    """
    is_split = to in (MovesLayout.SPLITS, MovesLayout.NAMED_SPLITS)
    if is_split and output is None:
        raise PlyfitError(f"--to {to} writes a folder: name it with --output")
    if not is_split and output is not None and output.exists():
        raise PlyfitError(f"{output} is already there. Name a new file")
    board = given_board(call, board_name, k, gravity)
    moves = read_moves(
        paths,
        board,
        time_unit=time_unit,
        skip_illegal=skip_illegal,
        as_published=as_published,
        id_column=id_column or (),
        repeated_rows=repeated_rows,
    )
    if is_split and output:
        from plyfit.fitting.folds import assign_folds
        from plyfit.fitting.settings import FitSettings

        moves = assign_folds(moves, FitSettings(), seed)
        export.write_splits(moves, output, named=to == MovesLayout.NAMED_SPLITS)
        return
    text = export.integer_table(moves) if to == MovesLayout.NINAROW else export.as_text(moves)
    if output is None:
        # As bytes, so that ids survive whatever the terminal's encoding is.
        sys.stdout.buffer.write(text)
        sys.stdout.buffer.flush()
    else:
        write_file(text, output)
