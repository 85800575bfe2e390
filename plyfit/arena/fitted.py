"""Fitted participants as players."""

from pathlib import Path

import pandas as pd

from plyfit.data.fits import read_fits
from plyfit.data.schema import UNIT
from plyfit.errors import PlyfitError
from plyfit.games.game import Game
from plyfit.games.specs import Spec
from plyfit.models.model import Model
from plyfit.players.lookup import find_model
from plyfit.players.player import require_board
from plyfit.results.fits import fold_means


def fitted_values(fits: pd.DataFrame, model: Model) -> pd.DataFrame:
    """Each unit's parameters, averaged over its folds. The index is the unit."""
    rows = fits[fits["model"] == model.name]
    if rows.empty:
        raise PlyfitError(f"there are no fits of the model {model.name}")
    if missing := [name for name in model.names if name not in rows]:
        raise PlyfitError(f"the fits of {model.name} have no {', '.join(missing)}")
    return fold_means(rows.dropna(subset=model.names), model.names).set_index(UNIT)[model.names]


def spell_out(text: str, game: Game, models_file: str | Path | None = None) -> str:
    """A player such as `main:fits=FILE,participant=7`, with that person's parameters written out.

    Any other player is returned as it is.
    """
    spec = Spec.parse(text)
    if "fits" not in spec.options:
        return text
    options = dict(spec.options)
    model = find_model(spec.name, require_board(game, "a fitted model"), models_file)
    path = options.pop("fits")
    people = fitted_values(read_fits(path), model)
    wanted = {name: options.pop(name) for name in UNIT if name in options}
    for name, value in wanted.items():
        people = people[people.index.get_level_values(name) == value]
    if len(people) != 1:
        given = " with " + ", ".join(f"{key} '{value}'" for key, value in wanted.items())
        raise PlyfitError(
            f"{path} has {len(people)} people{given if wanted else ''}. "
            "Name one with participant=, and if need be experiment= and condition="
        )
    return str(Spec(spec.name, {**people.iloc[0].to_dict(), **options}))
