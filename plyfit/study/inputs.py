"""What planning needs to know of the data. It is kept until the files, settings or code change."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from plyfit.data import UNIT, load_dataset
from plyfit.data.paths import find_files
from plyfit.data.predictors import report_gaps, spreads_of
from plyfit.data.task.files import last_events
from plyfit.errors import PlyfitError
from plyfit.fitting.folds import check_folds
from plyfit.formula import Variable
from plyfit.io.storage import write_file
from plyfit.models.model import Model
from plyfit.provenance import digest, file_digest
from plyfit.study.config import StudyConfig
from plyfit.study.given import read_given_fits
from plyfit.study.layout import installation
from plyfit.study.units import PlannedUnit, split_units, table_digest

CACHE = Path(".snakemake/plyfit/inputs.json")


@dataclass(frozen=True)
class InputSummary:
    """Who is in a study, and digests of its tables, by which rules notice a change."""

    key: str
    units: list[PlannedUnit]
    covariates: list[str]
    """The sheet's own columns."""
    moves: str
    participants: str
    given_fits: dict[str, str]
    """By model."""
    notices: list[str]
    predictors: list[Variable]
    """Of all the models."""
    columns: list[str]
    spreads: dict[str, float]
    """How far each predictor varies within a person."""
    procedures: list[str]
    has_timeouts: bool

    def keep(self) -> None:
        """Spare the next run the reading."""
        with suppress(OSError):
            write_file(TypeAdapter(InputSummary).dump_json(self), CACHE)


def declarable(config: StudyConfig) -> list[str]:
    """The raw files that can be a rule's input.

    Snakemake takes braces for wildcards. It also fails a job if an input is newer than its output,
    as a database in use or a file from a clock that is ahead may be. Digests follow all of them.
    """
    return [
        name
        for path in config.data.files()
        if (name := str(path)).isprintable() and "{" not in name and path.is_file()
        if path.stat().st_mtime <= time.time() and not last_events([path])
    ]


def summarise_inputs(config: StudyConfig, models: Mapping[str, Model]) -> InputSummary:
    """Read and check all that the study is given, unless that was done and nothing has changed."""
    with suppress(OSError, ValidationError):
        last = TypeAdapter(InputSummary).validate_json(CACHE.read_bytes())
        if last.key == _key(config, models):
            return last
    return _read(config, models)


def _key(config: StudyConfig, models: Mapping[str, Model]) -> str:
    files = [
        *config.data.files(),
        *(path for each in config.given_fits for path in find_files(each.path)),
    ]
    return digest(
        [(path, file_digest(path)) for path in files if path.is_file()],
        config.model_dump(mode="json", include={"board", "data", "given_fits"}),
        (config.fit.folds, config.fit.folds_by),
        {name: model.fingerprint() for name, model in models.items() if config.given_fits},
        [model.columns for model in models.values()],
        installation(),
    )


def _read(config: StudyConfig, models: Mapping[str, Model]) -> InputSummary:
    predictors = list(dict.fromkeys(each for model in models.values() for each in model.predictors))
    columns = sorted({name for model in models.values() for name in model.columns})
    dataset = load_dataset(config.data, config.board, predictors=predictors)
    try:
        check_folds(dataset.moves, config.fit)
    except PlyfitError as error:
        raise config.error(["fit", "folds"], error) from None
    given = {}
    with _notices() as notices:
        report_gaps(dataset.moves)
        spreads = spreads_of(dataset.moves, predictors)
        if config.given_fits:
            fits = read_given_fits(config.given_fits, models, dataset.participants)
            given = {
                name: table_digest(rows.dropna(axis="columns", how="all"))
                for name, rows in fits.groupby("model")
            }
    about_people = dataset.participants, dataset.exclusions, dataset.games, dataset.timeouts
    return InputSummary(
        key=_key(config, models),
        units=[unit for unit, _ in split_units(dataset.moves, columns)],
        covariates=[name for name in dataset.participants if name not in (*UNIT, "flags")],
        moves=table_digest(dataset.moves),
        participants=digest(*map(table_digest, about_people)),
        given_fits=given,
        notices=[*dataset.notices, *(record.getMessage() for record in notices)],
        predictors=predictors,
        columns=columns,
        spreads=spreads,
        procedures=dataset.procedures,
        has_timeouts=not dataset.timeouts.empty,
    )


@contextmanager
def _notices() -> Iterator[list[logging.LogRecord]]:
    """Collect what the library logs, so that every run can repeat it."""
    logger, handler = logging.getLogger("plyfit"), BufferingHandler(capacity=10**9)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
