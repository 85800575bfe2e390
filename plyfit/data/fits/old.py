"""The lab's old fits: `params<fold>.csv` and `lltest<fold>.csv` in a participant's folder."""

import re
from pathlib import Path

import numpy as np

from plyfit.data import paths
from plyfit.data.context import Context
from plyfit.errors import PlyfitError
from plyfit.io.files import read_text
from plyfit.models.builtin import MAIN
from plyfit.models.parameter_files import read_numbers

_BLANK = re.compile(r'\d"? *([,;\t]) *\1.*\d|""|\d\s*\n\s*\n\s*-?\d')


def is_params(path: Path) -> bool:
    return paths.is_old_fit(path) and _kind_and_number(path)[0] == "params"


def read(path: Path, context: Context) -> dict[str, object]:
    """The row of one `params` file, with the losses beside it."""
    near = {_kind_and_number(at): at for at in path.parent.iterdir() if paths.is_old_fit(at)}
    values, number = read_numbers(path), _kind_and_number(path)[1]
    if len(values) != len(MAIN.names):
        raise PlyfitError(f"has {len(values)} values, but an old fit has {len(MAIN.names)}")
    losses, sums = (
        read_numbers(near[kind, number]) if (kind, number) in near else []
        for kind in ("lltest", "lltrain")
    )
    if losses and _BLANK.search(read_text(near["lltest", number])):
        context.note(near["lltest", number], "has a blank, so the loss is the other moves' mean")
    # Without split files beside the fits, the lab's usual five folds are assumed.
    folds = len(paths.fold_files(path.parent)) or 5
    # Beside a full count from 1, number 0 is the pipeline's fit to all moves.
    from_zero = ("params", 0) in near and ("params", folds) not in near
    return {
        "participant": paths.folder_name(path),
        "fold": number + from_zero,
        **dict(zip(MAIN.names, values, strict=True)),
        "test_nll": abs(np.mean(losses)) if losses else np.nan,
        "n_test": len(losses) or np.nan,
        "train_sum": abs(np.mean(sums)) if sums else np.nan,
        **_origin(path, values, from_zero, context),
        "folds": folds,
    }


def _origin(params: Path, values: list, from_zero: bool, context: Context) -> dict[str, str]:
    """Two programs write these files, and one stopping probability means other searches in each."""
    folder = params.absolute().parent.parent
    if named := re.fullmatch("fit_(.+)", folder.name.lower()):
        program = "the fourinarow pipeline" * (named[1] != "ninarow")
        return {"model": named[1], "fitted_by": program}
    model, sign = "main", "have five digits at most, as the fourinarow pipeline writes them"
    if from_zero or any(float(f"{value:.5g}") != value for value in values):
        model, sign = "ninarow", "count from 0 or have over five digits, as older ninarow's do"
    advice = "If another program made them, call this folder fit_main or fit_ninarow"
    context.note(str(folder), f"read as model {model}, since the fits {sign}. {advice}")
    return {"model": model, "fitted_by": ""}


def _kind_and_number(path: Path) -> tuple[str, int]:
    kind, number = re.split(r"_?(?=[0-9])", paths.stem(path).lower(), maxsplit=1)
    return kind, int(number)
