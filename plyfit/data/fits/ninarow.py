"""ninarow's current fits: `results/<fold>.json` in a participant's folder."""

import re
from pathlib import Path

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveFloat, ValidationError

from plyfit.data import paths
from plyfit.errors import PlyfitError
from plyfit.io.files import read_text
from plyfit.models.builtin import MAIN
from plyfit.models.parameter_files import by_name
from plyfit.settings import explain


class _Result(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    held_out_index: NonNegativeInt
    params: list[float] | dict[str, float]
    train_nll: float
    test_nll: float
    test_nll_per_trial: list[float] | PositiveFloat

    def values(self) -> dict[str, float]:
        if isinstance(self.params, dict):
            return MAIN.check(by_name(self.params.items()))
        if len(self.params) != len(MAIN.names):
            raise PlyfitError(f"params has {len(self.params)} values, not {len(MAIN.names)}")
        return dict(zip(MAIN.names, self.params, strict=True))

    def moves(self) -> int:
        each = self.test_nll_per_trial
        count = len(each) if isinstance(each, list) else round(self.test_nll / each)
        if count < 1:
            raise PlyfitError("no move was held out")
        return count


def is_ninarow_result(path: Path) -> bool:
    return bool(re.fullmatch(r"results/[0-9]+\.json", f"{paths.folder_name(path)}/{path.name}"))


def read(path: Path) -> dict[str, object]:
    """The row of one result."""
    text, results = read_text(path), path.absolute().parent
    try:
        result = _Result.model_validate_json(text)
    except ValidationError as error:
        raise PlyfitError(explain(error)[0]) from None
    return {
        "participant": paths.folder_name(results),
        "model": MAIN.name,
        "fold": result.held_out_index + 1,
        **result.values(),
        "test_nll": result.test_nll / result.moves(),
        "n_test": result.moves(),
        "train_sum": result.train_nll,
        "fitted_by": "ninarow",
        "folds": len(paths.fold_files(results.parent)) or 5,
    }
