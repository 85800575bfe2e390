"""A unit's stored posterior, and the columns of the tables that come from posteriors."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from plyfit.errors import PlyfitError
from plyfit.io.storage import atomic_path
from plyfit.results.dictionary import TABLES
from plyfit.results.migrations import arrays_from_version_1

ARRAYS_VERSION = 2
"""Of stored posteriors and likelihoods. A release opens those of every earlier version."""

ENDS = ["median", "low", "high"]
INTERVALS = list(TABLES["intervals"])
OWN_INTERVALS = [name for name in INTERVALS if not name.startswith(("best_fit", "pooled"))]
POSTERIOR_MEDIAN, BEST_FIT = "posterior_median", "best_fit"
"""The codes of `estimate` in the participants table."""
MODEL_FIT = list(TABLES["model_fit"])
PREDICTIVE_CHECKS = list(TABLES["predictive_checks"])
POPULATION = list(TABLES["population"])


def write_arrays(arrays: Mapping[str, Any], path: str | Path) -> None:
    """Store named arrays in one NumPy `.npz` file."""
    with atomic_path(path) as partial, partial.open("wb") as file:
        np.savez(file, format_version=ARRAYS_VERSION, **arrays)


def read_arrays(path: str | Path) -> dict[str, Any]:
    """Read what `write_arrays` stored."""
    try:
        with np.load(path) as stored:
            arrays = dict(stored)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise PlyfitError(f"{path}: cannot be read: {error}") from error
    if (version := arrays.pop("format_version")) > ARRAYS_VERSION:
        raise PlyfitError(f"{path}: written in a newer format. Upgrade plyfit to read it.")
    return arrays_from_version_1(arrays) if version == 1 else arrays


def nested(name: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    """These arrays as the part `name` of a larger whole."""
    return {f"{name}/{key}": array for key, array in arrays.items()}


def part_of(arrays: Mapping[str, Any], name: str) -> dict[str, Any]:
    """Undoes `nested`."""
    start = f"{name}/"
    return {key.removeprefix(start): each for key, each in arrays.items() if key.startswith(start)}
