"""`plyfit positions`."""

import sys
from random import Random
from typing import Annotated

import numpy as np
import typer

from plyfit.cli.options import Measure, ModelBoard, ModelName, ModelsFile, Seed
from plyfit.data import DataSettings
from plyfit.games.board import Board
from plyfit.games.drawing import describe_turn, draw_board
from plyfit.io.progress import progress_bar
from plyfit.measures.reference import choose_positions
from plyfit.players import find_model
from plyfit.power.people import default_people, true_values
from plyfit.power.positions import PEOPLE, Crowd, telling_positions
from plyfit.results.measures import QUALITY


def command(
    measure: Measure = "planning_depth",
    count: Annotated[int, typer.Option("--count", "-n", min=1, max=300, help="Positions.")] = 60,
    model_name: ModelName = "main",
    board_name: ModelBoard = None,
    models_file: ModelsFile = None,
    effort: Annotated[
        float, typer.Option(min=0.01, max=20, help="Multiplies the positions that are tried.")
    ] = 1,
    seed: Seed = 0,
    draw: Annotated[bool, typer.Option("--draw", help="Draw the boards instead of CSV.")] = False,
) -> None:
    """Choose the positions in which one move tells most about a measure, as a short test."""
    model = find_model(model_name, Board.parse(board_name) if board_name else None, models_file)
    board, rng = model.board, np.random.default_rng(seed)
    with progress_bar("Choosing positions") as progress:
        source = "paper" if measure in QUALITY else "simulated"
        reference = choose_positions(source, board, DataSettings())
        people = default_people(model, max(round(PEOPLE * min(effort, 1)), 100), rng)
        crowd = Crowd(people, model, measure, true_values(people, model, measure, reference, rng))
        chosen = telling_positions(crowd, count, Random(seed), progress, effort)
    if not draw:
        chosen.to_csv(sys.stdout, index=False, lineterminator="\n")
        return
    for black, white in chosen.to_numpy().tolist():
        print(f"{black} {white}\n{draw_board(board, black, white)}")
        print(f"{describe_turn(board, black, white)}\n")
