"""What a workflow script is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import pandas as pd
from pydantic import PlainSerializer, PlainValidator

from plyfit.games.board import Board
from plyfit.models.model import Model
from plyfit.results.tables import read_table, without_empty_columns, write_table

if TYPE_CHECKING:
    from plyfit.likelihood import LearntLikelihood

NamedBoard = Annotated[
    Board, PlainValidator(lambda name: Board.parse(str(name))), PlainSerializer(str)
]


@dataclass(frozen=True)
class Job:
    """One run of a rule. Files go by the names that the rule gives them."""

    input_files: Mapping[str, list[Path]]
    output_files: Mapping[str, list[Path]]
    wildcards: Mapping[str, str]
    threads: int
    seed: int
    board: NamedBoard
    models_file: Path | None
    spreads: Mapping[str, float] = field(default_factory=dict)
    """How far the predictors of the study's models vary."""

    def inputs(self, name: str) -> list[Path]:
        """The input files with this name, if there are any."""
        return self.input_files.get(name, [])

    def outputs(self, name: str) -> list[Path]:
        """The output files with this name, if there are any."""
        return self.output_files.get(name, [])

    def input(self, name: str) -> Path:
        """The one input file with this name."""
        (path,) = self.input_files[name]
        return path

    def output(self, name: str) -> Path:
        """The one output file with this name."""
        (path,) = self.output_files[name]
        return path

    def read(self, name: str) -> pd.DataFrame:
        """The stored table with this name; several are put one below the other."""
        tables = [read_table(path) for path in self.input_files[name]]
        return pd.concat(tables, ignore_index=True)

    def write(self, name: str, table: pd.DataFrame, *, csv: str | None = None) -> None:
        """Store a table, whole or not at all, with the seed and game; as the output `csv` too."""
        write_table(table, self.output(name), seed=self.seed, game=str(self.board))
        if csv:  # most of a short job's time goes on imports
            from plyfit.data import write_csv
            from plyfit.results.dictionary import is_described

            path = self.output(csv)
            write_csv(without_empty_columns(table) if is_described(path) else table, path)

    def model(self, name: str | None = None) -> Model:
        """One of the study's models: by default, that of the wildcard `model`."""
        from plyfit.players import find_model

        model = find_model(name or self.wildcards["model"], self.board, self.models_file)
        return model.with_spreads(self.spreads)

    def likelihood(self) -> "LearntLikelihood | None":
        """That of the wildcard `model`: the input `likelihoods`, or else a shipped one."""
        from plyfit.likelihood import LearntLikelihood
        from plyfit.likelihood.recipe import Recipe

        own = next(map(LearntLikelihood.load, self.inputs("likelihoods")), None)
        return own or Recipe.of(self.model(), {}).shipped
