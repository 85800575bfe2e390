"""What `plyfit check` says."""

import pandas as pd

from plyfit.data.context import counted, some_of
from plyfit.data.dataset import Dataset
from plyfit.data.games import games_of
from plyfit.data.ids import NO_IDS
from plyfit.data.moves import ILLEGAL, Reading, skipping_advice
from plyfit.data.populations import as_members
from plyfit.data.repeats import TWICE
from plyfit.data.same_people import with_ids_apart
from plyfit.data.schema import UNIT, describe_unit, person_of, units_of
from plyfit.errors import Problem


def summarise(reading: Reading, dataset: Dataset, problems: list[Problem]) -> str:
    formats = ", ".join(f"{name}: {count}" for name, count in reading.context.formats.items())
    files = counted(reading.context.formats.total(), "file") + (f" ({formats})" if formats else "")
    read = with_ids_apart(reading.moves) if reading.context.same_people is False else reading.moves
    results = len(reading.context.results)
    sections = [
        (f"Read {files}", _sizes(read)),
        ("Results for ratings", [counted(results, "game")] * bool(results)),
        ("Left out", _left_out(dataset.exclusions)),
        ("Kept", _sizes(as_members(dataset.moves)) if len(dataset.exclusions) else []),
        ("Notes", dataset.notices),
        (f"{counted(len(problems), 'problem')} to put right", list(map(str, problems))),
    ]
    blocks = ["\n  ".join([f"{title}:", *lines]) for title, lines in sections if lines]
    doubts = grave_notices(dataset.notices, count_people(read))
    verdict = "\n  ".join(["No problems." + " But make sure of this:" * bool(doubts), *doubts])
    verdict = skipping_advice(problems) if problems else verdict
    return "\n\n".join([*blocks, verdict]).rstrip()


def count_people(rows: pd.DataFrame) -> int:
    return len({(experiment, person_of(who)) for experiment, who, _ in units_of(as_members(rows))})


def grave_notices(notices: list[str], people: int) -> list[str]:
    """Those that may mean that moves count twice, or that everyone is taken for one person."""
    return [each for each in notices if TWICE in each or (people == 1 and NO_IDS in each)]


def _size(moves: pd.DataFrame) -> str:
    people = count_people(moves)
    sides = (
        moves.assign(game=games_of(moves)).dropna(subset="game").drop_duplicates([*UNIT, "game"])
    )
    # A game between two participants is one game.
    games = len(sides) - sides["opponent"].isin(moves["participant"].unique()).sum() // 2
    recorded = counted(games, "game") if games else "games not recorded"
    recorded += " (by the order of moves)" * bool(games and moves["game"].isna().all())
    return f"{counted(people, 'participant')}, {recorded}, {counted(len(moves), 'move')}"


def _sizes(moves: pd.DataFrame) -> list[str]:
    lines = [_size(moves)]
    for (experiment, condition), group in moves.groupby(["experiment", "condition"]):
        if name := ", ".join(filter(None, [experiment, condition and f"condition {condition}"])):
            lines.append(f"{name}: {_size(group)}")
    return lines


def _left_out(exclusions: pd.DataFrame) -> list[str]:
    lines = []
    for reason, rows in exclusions.groupby("reason", sort=False):
        names = [describe_unit(*unit) for unit in rows[UNIT].drop_duplicates().to_numpy()]
        lines.append(f"{reason}: {counted(rows['moves'].sum(), 'move')} of {some_of(names)}")
        if reason == ILLEGAL:
            lines += [f"  {detail}" for detail in rows["detail"]]
    return lines
