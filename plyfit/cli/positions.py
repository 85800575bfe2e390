"""`plyfit positions`."""

import sys
from typing import Annotated

import numpy as np
import typer

from plyfit.cli.options import (
    Measure,
    ModelBoard,
    ModelName,
    ModelsFile,
    PilotExperiment,
    PilotStudy,
    Seed,
)
from plyfit.errors import PlyfitError
from plyfit.fitting import FitSettings
from plyfit.games.board import Board
from plyfit.games.drawing import describe_turn, draw_board
from plyfit.io.progress import progress_bar
from plyfit.players import find_model
from plyfit.power.people import AssumedPopulation
from plyfit.power.pilot import Pilot
from plyfit.power.positions import telling_positions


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
    pilot: PilotStudy = None,
    experiment: PilotExperiment = None,
) -> None:
    """Choose the positions in which one move tells most about a measure, as a short test."""
    model = find_model(model_name, Board.parse(board_name) if board_name else None, models_file)
    if experiment and not pilot:
        raise PlyfitError("--experiment chooses among the results of a --pilot")
    board, rng = model.board, np.random.default_rng(seed)
    if pilot:
        study = Pilot(pilot, model.name, experiment)
        model, population = model.fixing(**study.frozen), study.population()
    else:
        population = AssumedPopulation.expected(FitSettings().space(model).prior)
    with progress_bar("Choosing positions") as progress:
        chosen = telling_positions(model, population, measure, count, rng, progress, effort)
    if not draw:
        chosen.to_csv(sys.stdout, index=False, lineterminator="\n")
        return
    for black, white in chosen.to_numpy().tolist():
        print(f"{black} {white}\n{draw_board(board, black, white)}")
        print(f"{describe_turn(board, black, white)}\n")
