"""Finished folds on disk, so that a job that is killed loses only the fold it was on."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from plyfit.io.storage import write_file
from plyfit.models.model import Model
from plyfit.provenance import fit_key

Checkpoint = dict[str, Any]


def identity(moves: pd.DataFrame, model: Model) -> tuple[str, str]:
    """Text that names the model, and all that it sees of the moves."""
    seen = moves.filter(["black", "white", "square", *model.columns])
    return model.fingerprint(), seen.to_csv(index=False)


def checkpointed(
    folder: Path | None, inputs: object, compute: Callable[[], Checkpoint]
) -> Checkpoint:
    """What `compute` returns, or returned before for the same `inputs` and FIT_VERSION."""
    if folder is None:
        return compute()
    path = folder / f"{fit_key('fold', inputs)}.json"
    try:
        return json.loads(path.read_text("utf-8"))
    except (FileNotFoundError, ValueError):
        record = compute()
    write_file(json.dumps(record), path)
    return record
