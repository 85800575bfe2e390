"""Simulates the demo study. No one in it is real. `make demo-data` runs this.

Twenty-four "people" play the main model against four computer levels. They lie where fits of real
people do. Experts search further and overlook fewer features than novices, and response times grow
with the search. Age has no effect.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from plyfit.analysis import tree_statistics
from plyfit.fitting import FitSettings
from plyfit.games.board import FOUR_IN_A_ROW as BOARD
from plyfit.models import get_model
from plyfit.models.policy import Policy
from plyfit.models.positions import Positions
from plyfit.seeds import derive_seed

SEED = 2023
GAMES = 20
MODEL = get_model("main")
PRIOR = FitSettings().space(MODEL).prior
PEOPLE = {
    f"simulated-{index + 1}": ("expert" if index % 2 else "novice", 19 + 2 * index)
    for index in range(24)
}
"""Group and age, as in config/participants.tsv."""
TYPICAL = {"pruning_threshold": 0.5, "lapse_rate": -0.4, "passive_scale": -0.3}
GROUPS = {
    "novice": TYPICAL | {"stopping_prob": 1.3, "feature_drop": 0.4},
    "expert": TYPICAL | {"stopping_prob": -0.8, "feature_drop": -0.9},
}
"""Each group's centre, in normal scores of the default prior. Other parameters are at 0.

Real people's pruning thresholds run from 1 to 9. At this one, which is 5, moves show enough of a
search's length for so small a study.
"""
SPREAD = 0.5
"""The SD of people around their group's centre, where the prior's is 1."""
LEVELS = [(0.1, 0.4), (0.03, 0.3), (0.01, 0.2), (0.003, 0.1)]
"""The computer's stopping_prob and feature_drop."""


def normal(*labels: str | int) -> float:
    """A standard normal draw that depends only on the labels."""
    return NormalDist().inv_cdf((derive_seed(SEED, *labels) >> 11) / 2**52)


def parameters(name: str) -> dict[str, float]:
    group, _ = PEOPLE[name]
    centre = [GROUPS[group].get(each, 0) for each in MODEL.names]
    point = SPREAD * np.array([normal(name, each) for each in MODEL.names])
    values = PRIOR.at_scores(centre + point @ PRIOR.mixing)
    # Rounded, so that every platform plays the same games.
    return {each: float(f"{value:.3g}") for each, value in zip(MODEL.names, values, strict=True)}


def true_values(reference: pd.DataFrame) -> pd.DataFrame:
    """Everyone's group, parameters and, on the `reference` positions, measures such as depth."""
    people = pd.DataFrame(
        {"participant": name, "group": group, **parameters(name)}
        for name, (group, _) in PEOPLE.items()
    )
    return tree_statistics(people, MODEL, reference, samples=1, seed=SEED)


def play(name: str, player: Policy, computers: list[Policy], game: int) -> Iterator[dict[str, Any]]:
    """The person's moves in one game. They take turns at moving first."""
    level, own_seat = (game - 1) // 2 % len(LEVELS), game % 2
    stones, rows, outcome = [0, 0], [], "draw"
    for turn in range(BOARD.squares):
        seat = turn % 2
        mover = player if seat == own_seat else computers[level]
        search = mover.simulate(Positions.from_bitboards(*stones), 1, derive_seed(SEED, name, game))
        square = int(search.counts.argmax())
        if mover is player:
            seconds = (1.5 + search.iterations[0] ** 0.5) * 2 ** (normal(name, game, turn) / 2)
            rows.append(
                {
                    "black": stones[0],
                    "white": stones[1],
                    "square": square,
                    "response_time": round(seconds, 2),
                }
            )
        stones[seat] |= 1 << square
        if BOARD.winning_line(stones[seat]):
            outcome = "win" if mover is player else "loss"
            break
    for row in rows:
        about = {"game": game, "opponent": f"computer {level + 1}", "outcome": outcome}
        yield {"participant": name, **row, **about}


def simulate(names: Iterable[str] = PEOPLE) -> pd.DataFrame:
    computers = [
        MODEL.policy(MODEL.start | {"stopping_prob": stop, "feature_drop": drop})
        for stop, drop in LEVELS
    ]
    players = {name: MODEL.policy(parameters(name)) for name in names}
    return pd.DataFrame(
        row
        for name, player in players.items()
        for game in range(1, GAMES + 1)
        for row in play(name, player, computers, game)
    )


if __name__ == "__main__":
    moves = Path(__file__).with_name("simulated_moves.csv")
    simulate().to_csv(moves, index=False, lineterminator="\n")
