"""Regressors as BIDS events: a table for each run, and a sidecar that describes its columns."""

import json
import re
from collections.abc import Iterator

import pandas as pd

from plyfit.data.schema import UNIT, describe_unit
from plyfit.errors import PlyfitError
from plyfit.results.dictionary import REGRESSORS

_OWN = {
    "onset": "When the position appeared, from the start of the recording",
    "duration": "From then until the move",
    "trial_type": "Always move",
}
_UNITS = {"onset": "s", "duration": "s", "response_time": "s"}
_LEFT_OUT = [*UNIT, "model", "run", "black", "white"]
"""The file's name holds the first, and tools would round a bitboard."""


def bids_events(regressors: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """The name and text of each file, for the moves that have an `onset`.

    The participant is the subject, the condition the session, and the experiment the task. Each
    value of a column `run` gets its own file.
    """
    timed = regressors.reindex(columns=regressors.columns.union(["onset", "run"], sort=False))
    timed = timed.dropna(subset="onset")
    if timed.empty:
        return
    if not pd.api.types.is_numeric_dtype(timed["onset"]):
        raise PlyfitError("the moves' column onset must hold numbers of seconds, and it has text")
    events = timed.assign(duration=timed["response_time"], trial_type="move")
    shown = [name for name in REGRESSORS if name in timed and name not in (*_OWN, *_LEFT_OUT)]
    meanings = _OWN | {name: REGRESSORS[name] for name in shown}
    sidecar = {
        name: {"Description": meaning} | ({"Units": _UNITS[name]} if name in _UNITS else {})
        for name, meaning in meanings.items()
    }
    owners: dict[str, str] = {}
    for key, rows in events.groupby([*UNIT, "run"], dropna=False):
        who, stem = describe_unit(*key[:-1]), _stem(*key)
        if not rows["onset"].is_monotonic_increasing:
            raise PlyfitError(
                f"the onsets of participant {who} go back in time. Put the moves in their order, "
                "and number the recordings in a column run"
            )
        if stem.lower() in owners:
            raise PlyfitError(
                f"BIDS names have only letters and digits, so {owners[stem.lower()]} and {who} "
                f"would both be {stem}. Rename one"
            )
        owners[stem.lower()] = who
        table = rows[list(meanings)]
        text = table.to_csv(sep="\t", na_rep="n/a", index=False, lineterminator="\n")
        yield f"{stem}_events.tsv", text
        yield f"{stem}_events.json", json.dumps(sidecar, indent=2) + "\n"


def _stem(experiment: str, participant: str, condition: str, run: object) -> str:
    labels = {"sub": participant, "ses": condition, "task": experiment or "game"}
    if not pd.isna(run):
        if not (number := re.fullmatch(r"(?:run-)?([0-9]+)(?:\.0)?", str(run))):
            raise PlyfitError(f"BIDS numbers its runs, but the moves' column run holds '{run}'")
        labels["run"] = number[1]
    parts = []
    for entity, text in labels.items():
        if label := re.sub("[^A-Za-z0-9]", "", text.removeprefix(f"{entity}-")):
            parts.append(f"{entity}-{label}")
        elif text or entity == "sub":
            raise PlyfitError(f"BIDS names need a Latin letter or a digit, and '{text}' has none")
    return "_".join(parts)
