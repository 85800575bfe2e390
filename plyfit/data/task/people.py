"""What the task knows of people beside their moves: answers, warning signs and the procedure."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from plyfit.data.context import Context, counted
from plyfit.data.schema import UNIT, Unit
from plyfit.data.task.events import RUN_COLUMNS
from plyfit.data.task.tally import Tally
from plyfit.data.task.turns import RUN

PILOT = "pilot run"


def is_pilot(moves: pd.DataFrame, context: Context) -> pd.Series:
    pilots = [key for key, tally in context.runs.items() if tally.start.is_pilot]
    return moves[RUN].isin(pilots) if pilots else pd.Series(False, moves.index)


def take_tallies(moves: pd.DataFrame, context: Context) -> dict[Unit, Tally]:
    """The run of each unit that has one. The column that says so is removed from `moves`."""
    if not context.runs:
        return {}
    rows = moves[UNIT].assign(run=moves.pop(RUN)).dropna().drop_duplicates().to_numpy()
    return {tuple(unit): context.runs[run] for *unit, run in rows}


def with_answers(
    people: pd.DataFrame, tallies: Mapping[Unit, Tally], timeouts: pd.DataFrame, context: Context
) -> pd.DataFrame:
    """`people` with a column for each question, and for each fact about a run that anyone has."""
    if not tallies:
        return people
    units = people[UNIT].itertuples(index=False, name=None)
    late = Counter(timeouts[UNIT].itertuples(index=False, name=None))
    rows = [
        tallies[unit].columns() | {"timeouts": float(late[unit])} if unit in tallies else {}
        for unit in units
    ]
    table = pd.DataFrame(rows, index=people.index, dtype=object)
    for name in sorted(table, key=RUN_COLUMNS.__contains__):
        given = table[name].dropna()
        if name in people:
            context.note(f"the sheet's column '{name}'", "takes the place of the task's")
        elif len(given) or name not in RUN_COLUMNS:
            is_numbers = all(isinstance(each, float) for each in given)
            people[name] = (
                given.astype(float) if is_numbers else given.map(answer_text).astype("str")
            )
    return people


def answer_text(answer: str | float) -> str:
    return answer if isinstance(answer, str) else f"{answer:.15g}"


def procedures(tallies: Mapping[Unit, Tally], context: Context) -> list[str]:
    """The methods text of the task. If that changed, there is one for each version."""
    starts = {tally.start.run: tally.start for tally in tallies.values()}
    in_order = sorted(starts.values(), key=lambda start: start.loaded)
    versions = Counter(start.procedure for start in in_order)
    if len(versions) < 2:
        return list(versions)
    context.note("the task", f"people did {len(versions)} versions of it: see the methods text")
    return [
        f"Version {number} of the task ({counted(people, 'participant')}): {text}"
        for number, (text, people) in enumerate(versions.items(), 1)
    ]
