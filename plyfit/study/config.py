"""A study's config: its sections, and how the files and the command line add up to one."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    Field,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)

from plyfit.arena.settings import TournamentSettings
from plyfit.data import DataSettings
from plyfit.errors import InputError, PlyfitError
from plyfit.experiment.settings import ExperimentSettings
from plyfit.fitting import FitSettings
from plyfit.fitting.posterior import PosteriorSettings
from plyfit.games.board import FOUR_IN_A_ROW
from plyfit.games.puzzles import PuzzleSettings
from plyfit.io.config_file import Document, parse_document, read_document
from plyfit.io.files import read_text
from plyfit.measures.blunders import SolverSettings
from plyfit.players.strategy import strategy_files
from plyfit.report.settings import ReportSettings
from plyfit.settings import OneOrMore, Settings, mistakes
from plyfit.stats.settings import StatisticsSettings
from plyfit.study.given import GivenFits
from plyfit.study.job import NamedBoard

DEFAULT_CONFIG = Path("config/config.yaml")
DEMO_ID = re.compile(r"simulated-\d+\b")
DEMO_EFFORT = 0.2


class PosteriorSection(PosteriorSettings):
    """Intervals for each person, and the study as one model. `posterior: false` leaves them out.

    `fit` gives the bounds, the frozen values and the default `effort`: with its `demo` preset, 0.2.
    """

    enabled: bool = True
    """Whether there are posteriors at all."""
    models: Annotated[tuple[str, ...], OneOrMore] = ()
    """The models that get them, unless their fits are given. By default, `statistics.models`."""

    @model_validator(mode="before")
    @classmethod
    def _switch(cls, given: Any) -> Any:
        return {"enabled": given} if isinstance(given, bool | str) else given


class CheckSettings(Settings):
    """The targets `recovery`, `reliability` and `model_recovery`."""

    participants: int | None = Field(default=None, ge=1)
    """Check at most this many fitted units, drawn by the seed. By default, all."""
    models: Annotated[tuple[str, ...], OneOrMore] = ()
    """The models to check. By default, all of the study's."""


class StudyConfig(Settings):
    """Everything that a config file can say."""

    seed: int = Field(default=1, ge=0, lt=2**63)
    """The same seed gives the same results."""
    board: NamedBoard = FOUR_IN_A_ROW
    """Columns x rows, as in `9x4` (four-in-a-row) or `7x6-gravity` (Connect Four)."""
    models: Annotated[tuple[str, ...], OneOrMore] = Field(default=("main",), min_length=1)
    """Names from `plyfit models`. The first is the one that the others are compared with."""
    models_file: Path | None = None
    """Declares your own models. By default `config/models.yaml`, if it exists."""
    paper: bool = False
    """Also draw the figures of van Opheusden et al. (2023), as `paper.yaml` does."""
    cross_validate: bool = True
    """`false` gives each person one fit to all their moves: posteriors, but no held-out losses."""
    experiment: ExperimentSettings = ExperimentSettings()
    data: DataSettings = DataSettings()
    fit: FitSettings = FitSettings()
    posterior: PosteriorSection = PosteriorSection()
    given_fits: Annotated[tuple[GivenFits, ...], OneOrMore] = ()
    statistics: StatisticsSettings = StatisticsSettings()
    report: ReportSettings = ReportSettings()
    checks: CheckSettings = CheckSettings()
    solver: SolverSettings = SolverSettings()
    puzzles: PuzzleSettings = PuzzleSettings()
    tournament: TournamentSettings = TournamentSettings()

    _document: Document = PrivateAttr(default_factory=lambda: parse_document("", "config"))
    _is_demo: bool = PrivateAttr(False)

    @model_validator(mode="before")
    @classmethod
    def _default_empty_sections(cls, given: Any) -> Any:
        """A key with nothing under it, as when its lines are commented out, changes nothing."""
        return {key: value for key, value in given.items() if value is not None}

    @field_validator("models")
    @classmethod
    def _check_model_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for index, name in enumerate(names):
            if not re.fullmatch(r"[\w-]+", name, re.ASCII):
                raise ValueError(
                    f"'{name}' is not a model's name. For strategies/NAME.py, write only NAME"
                )
            if name.lower() in map(str.lower, names[:index]):
                raise ValueError(f"'{name}' is listed twice")
        return tuple(name if name in strategy_files() else name.lower() for name in names)

    @property
    def is_demo(self) -> bool:
        """Whether the `demo` section is in force."""
        return self._is_demo

    @property
    def posterior_settings(self) -> PosteriorSettings:
        """How each posterior is made."""
        given = self.posterior.model_dump(exclude={"enabled", "models"}, exclude_unset=True)
        effort = DEMO_EFFORT if self.fit.preset == "demo" else min(max(self.fit.effort, 0.01), 100)
        given.setdefault("effort", effort)
        return PosteriorSettings(**given)

    def error(self, keys: Sequence[str | int], cause: object) -> InputError:
        """An error that names the file and line of a setting."""
        return InputError([self._document.problem(keys, str(cause))])


def load_config(
    *files: str | Path | Mapping[str, Any] | None, overrides: Mapping[str, Any] | None = None
) -> StudyConfig:
    """Read and check a study's config.

    A file that names `data.sources` is a whole study. Any other file, and `overrides`, change
    config/config.yaml. The `demo` section applies only while the study has no data of its own.
    A mapping stands for a file with those values.
    """
    layers = [_layer(file) for file in files if file]
    if not any(("data", "sources") in layer.places for layer in layers):
        layers.insert(0, read_document(DEFAULT_CONFIG))
    if overrides:
        layers.append(_layer(overrides, "--config"))
    demo = reduce(Document.updated, [layer.pop("demo") for layer in layers])

    config = _validate(layers)
    if demo.values and _awaits_data(config.data):
        config = _validate([layers[0], demo, *layers[1:]])
        config._is_demo = True
    elif config.data.participants and not _lists_real_people(Path(config.data.participants)):
        config = _validate([*layers, Document({"data": {"participants": None}})])
    return config


def _layer(given: str | Path | Mapping[str, Any], source: str = "config") -> Document:
    if not isinstance(given, Mapping):
        return read_document(Path(given))
    # Snakemake leaves the values inside {...} as text, even true and false.
    text = json.dumps(given, ensure_ascii=False, default=str)
    return parse_document(re.sub(r'(?i)"(true|false|null)"', r"\1", text), source)


def _validate(layers: Sequence[Document]) -> StudyConfig:
    document = reduce(Document.updated, layers)
    try:
        config = StudyConfig.model_validate(document.values)
    except ValidationError as error:
        raise InputError(document.problem(*mistake) for mistake in mistakes(error)) from None
    config._document = document
    return config


def _awaits_data(data: DataSettings) -> bool:
    """True if the study reads only data/raw, and nothing has been put there."""
    if data.sources != DataSettings().sources:
        return False
    try:
        return not data.model_copy(update={"participants": None}).files()
    except PlyfitError:
        return True


def _lists_real_people(sheet: Path) -> bool:
    """False for a text sheet with only a header and the demo's rows: it then selects no one."""
    if sheet.suffix != ".tsv" or not sheet.is_file():
        return True
    rows = [line for line in read_text(sheet).splitlines() if line.strip()][1:]
    return not all(DEMO_ID.match(row) for row in rows)
