"""The positions on which every fit is measured, so that people can be compared.

A table of reference positions has `black`, `white` and `value`: 1, 0 or -1 for the player to move,
and NaN where it is not known.
"""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from plyfit.data import PINNED, DataSettings, fetch_pinned, read_positions
from plyfit.data.settings import RAW
from plyfit.errors import PlyfitError
from plyfit.games.board import FOUR_IN_A_ROW, Board
from plyfit.models import Positions, get_model
from plyfit.seeds import derive_seed

logger = logging.getLogger(__name__)

PAPER_FILE = "opt_hvh.txt"
DECIDED = 5000
"""In the paper's file, a value beyond this is a win or a loss."""


def paper_positions(folder: str | Path) -> pd.DataFrame:
    """The 5,482 human-vs-human positions of van Opheusden et al. (2023), with the paper's values.

    They are read from `opt_hvh.txt` in `folder`, which is downloaded if it is not there.
    """
    rows = [line.split() for line in fetch_pinned(PAPER_FILE, folder).read_text().splitlines()]
    black, white = (np.array([int(row[side], 2) for row in rows], np.uint64) for side in (0, 1))
    for_black = np.array([row[2:] for row in rows], float)
    mover = np.where(np.bitwise_count(black | white) % 2, -1, 1)
    best = np.nanmax(for_black * mover[:, None], axis=1)
    value = np.sign(best) * (abs(best) > DECIDED) + 0.0
    return pd.DataFrame({"black": black, "white": white, "value": value})


def simulated_positions(board: Board, games: int = 100) -> pd.DataFrame:
    """The positions of games that the main model, at typical values, plays against itself.

    They depend on the board alone, so no one's statistics change when others join a study.
    """
    model = get_model("main", board)
    policy = model.policy(model.start)
    states = [board.start()] * games
    visited = []
    while states:
        visited += states
        positions = Positions.from_bitboards(
            *zip(*[(s.black, s.white) for s in states], strict=True)
        )
        squares = policy.simulate(positions, 1, derive_seed(0, "reference")).counts.argmax(axis=1)
        after = (state.after(int(square)) for state, square in zip(states, squares, strict=True))
        states = [state for state in after if state.to_move in (0, 1)]
    stones = np.array([(state.black, state.white) for state in visited], np.uint64)
    return pd.DataFrame(stones, columns=["black", "white"]).assign(value=np.nan)


def choose_positions(source: str | None, board: Board, data: DataSettings) -> pd.DataFrame:
    """The positions that `statistics.positions` names. `attrs` says where they came from.

    A study that names none goes on with simulated ones if the paper's cannot be downloaded.
    """
    about = {"origin": source or "simulated"}
    if source == "paper" or (source is None and board == FOUR_IN_A_ROW):
        path = data.pinned_path(PAPER_FILE)
        try:
            positions = paper_positions(path.parent)
        except PlyfitError:
            if source or path.exists():
                raise
            positions = simulated_positions(board)
            about["problem"] = (
                f"They could not be downloaded, so simulated ones stand in. To use the paper's, "
                f"get {PINNED[PAPER_FILE].url}, put it in {RAW}/ and run again."
            )
            logger.warning("The paper's positions are not used. %s", about["problem"])
        else:
            about = {"origin": "paper", "values": "published"}
    elif source in (None, "simulated"):
        positions = simulated_positions(board)
    else:
        positions = read_positions(str(source), board).assign(value=np.nan)
    positions.attrs = about
    return positions
