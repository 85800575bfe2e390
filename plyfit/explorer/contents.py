"""All that the explorer knows of a study. It is read once, so no request ever names a file."""

import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from plyfit.arena.fitted import fitted_values
from plyfit.data import UNIT, safe_name
from plyfit.errors import PlyfitError, unknown
from plyfit.games.board import FOUR_IN_A_ROW, Board
from plyfit.models import Model
from plyfit.models.builtin import BUILT_IN
from plyfit.models.catalogue import on_board
from plyfit.players import find_model
from plyfit.players.lookup import known_models
from plyfit.players.strategy import strategy_files
from plyfit.results.posteriors import ENDS
from plyfit.results.tables import read_table
from plyfit.study.config import DEFAULT_CONFIG, load_config

logger = logging.getLogger(__name__)

T = TypeVar("T")

MOVE = ["fold", "black", "white", "square"]
TABLES = {
    "moves": [*UNIT, *MOVE, "response_time", "game", "opponent", "outcome"],
    "fits": [*UNIT, "model", "fold"],
    "held_out": [*UNIT, "model", *MOVE, "nll"],
    "intervals": [*UNIT, "model", "quantity", "level", *ENDS, "note"],
}
"""The tables in results/, and the columns that each must have."""


@dataclass(frozen=True)
class ShownUnit:
    """A unit of fitting, with its rows of each table."""

    label: str
    moves: pd.DataFrame
    fits: pd.DataFrame
    held_out: pd.DataFrame
    intervals: pd.DataFrame

    def values(self, model: Model, fold: int | None = None) -> dict[str, float]:
        """The fit that held `fold` out if there is one, and else the mean of the folds."""
        rows = self.fits[self.fits["model"] == model.name]
        if fold is not None and (own := rows["fold"].isin([fold])).any():
            rows = rows[own]
        if rows.empty or (values := fitted_values(rows, model)).empty:
            raise PlyfitError(f"{self.label} has no fit of the model {model.name}")
        return values.iloc[0].to_dict()


class Contents:
    """The models, results and strategy files of the study in the current folder, if it has any."""

    def __init__(self) -> None:
        self.name = Path.cwd().name
        self.notices: list[str] = []
        config = self._try(load_config) if DEFAULT_CONFIG.exists() else None
        self.strategies = {name: path.resolve() for name, path in strategy_files().items()}

        tables = {name: self._read(name) for name in TABLES}
        games = [table.attrs["game"] for table in tables.values() if "game" in table.attrs]
        self.board = Board.parse(games[0]) if games else config.board if config else FOUR_IN_A_ROW
        self._tables = tables
        self._rows = {
            name: table.groupby(UNIT, sort=False).indices for name, table in tables.items()
        }
        units = dict.fromkeys([*self._rows["moves"], *self._rows["fits"]])
        self._units = {safe_name(*unit): unit for unit in units}
        self._experiments = {experiment for experiment, _, _ in units}

        self._models = self._try(known_models, config and config.models_file) or dict(BUILT_IN)
        for name in ["uct", *sorted(set(self.strategies) & set(tables["fits"]["model"]))]:
            if name not in self._models and (model := self._try(find_model, name, self.board)):
                self._models[name] = model

    def _try(self, read: Callable[..., T], *arguments: Any) -> T | None:
        """A broken file costs only what it holds."""
        try:
            return read(*arguments)
        except PlyfitError as error:
            logger.warning("Left out: %s", error)
            self.notices.append(str(error))
            return None

    def _read(self, name: str) -> pd.DataFrame:
        path = Path("results", f"{name}.parquet")
        table = self._try(_read_result, path, TABLES[name]) if path.exists() else None
        return pd.DataFrame(columns=TABLES[name]) if table is None else table

    @property
    def model_names(self) -> list[str]:
        return list(self._models)

    def model(self, name: str, board: Board) -> Model:
        if name not in self._models:
            raise PlyfitError(unknown("model", name, self._models))
        return on_board(self._models[name], board)

    def person(self, key: str) -> ShownUnit:
        if key not in self._units:
            raise PlyfitError(f"the study's results have no participant '{key}'")
        unit = self._units[key]
        rows = {
            name: table.iloc[self._rows[name].get(unit, [])] for name, table in self._tables.items()
        }
        return ShownUnit(self._label(*unit), **rows)

    def _label(self, experiment: str, participant: str, condition: str) -> str:
        place = experiment if len(self._experiments) > 1 else ""
        return " · ".join(
            filter(None, [place, participant, condition and f"condition {condition}"])
        )

    def describe(self) -> dict[str, Any]:
        """What the page offers in its menus."""
        fitted = self._tables["fits"]["model"].to_numpy()
        return {
            "name": self.name,
            "board": str(self.board),
            "notices": self.notices,
            "strategies": list(self.strategies),
            "models": [_describe_model(model) for model in self._models.values()],
            "people": [
                {
                    "key": key,
                    "label": self._label(*unit),
                    "moves": len(self._rows["moves"].get(unit, [])),
                    "models": [
                        name
                        for name in dict.fromkeys(fitted[self._rows["fits"].get(unit, [])])
                        if name in self._models
                    ],
                }
                for key, unit in self._units.items()
            ],
        }


def _read_result(path: Path, columns: list[str]) -> pd.DataFrame:
    table = read_table(path)
    if table.empty:
        return table.reindex(columns=columns)
    if missing := [name for name in columns if name not in table]:
        raise PlyfitError(f"{path}: has no column {', '.join(missing)}")
    return table


def _describe_model(model: Model) -> dict[str, Any]:
    return {
        "name": model.name,
        "description": model.description,
        "parameters": [
            {key: value for key, value in asdict(parameter).items() if key != "domain"}
            for parameter in model.parameters
        ],
    }
