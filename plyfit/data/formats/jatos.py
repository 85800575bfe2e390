"""Files with the results of several runs, as JATOS exports them: one a line, or glued together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from plyfit.data import ids, paths
from plyfit.data.context import Context
from plyfit.data.formats import json_values
from plyfit.data.table import column_key
from plyfit.io.files import InputFile

JatosRecord = dict[str, Any]
JatosEntry = tuple[object, int, JatosRecord]
"""What tells one result from the next, a line, and a record."""

_NO_ID = (None, "", "undefined")
_SURE = ("credentials", *ids.USUAL, "prolific_pid", *sorted(ids.SURE))
_LIKELY = (*_SURE, *sorted(ids.LIKELY))


def results(file: InputFile) -> Iterator[JatosEntry]:
    """A result is an array of records, or an object that holds one beside an id."""
    for index, (array, line, value) in enumerate(json_values.records(file)):
        head = [value] if isinstance(value, dict) else []
        if not (head and _is_data(value)) and (inner := _records_in(value)):
            yield from (((array, index), line, record) for record in [*head, *inner])
        elif head:
            yield array, line, value


def _is_data(record: JatosRecord) -> bool:
    return "event_type" in record or "trial_type" in record or "solution" in record


def _records_in(value: Any) -> list[JatosRecord]:
    lists = value.values() if isinstance(value, dict) else [value]
    items = (item for each in lists if isinstance(each, list) for item in each)
    records = [item for item in items if isinstance(item, dict)]
    return records if any(map(_is_data, records)) else []


def telling_key(entries: Iterable[JatosEntry]) -> str:
    """The likeliest key whose values tell the people of the moves apart, or ""."""
    values, moves = defaultdict(set), 0
    for record in filter(_has_move, map(itemgetter(2), entries)):
        moves += 1
        for key in _id_keys(tuple(record), _LIKELY):
            values[column_key(key)].add(str(record[key]))
    return next((key for key in _LIKELY if ids.tells_people_apart(key, values[key], moves)), "")


@lru_cache(1024)
def _id_keys(keys: tuple[str, ...], names: tuple[str, ...]) -> list[str]:
    by_name = {column_key(key): key for key in keys}
    return [] if ids.FILENAME in names else [by_name[name] for name in names if name in by_name]


def _has_move(record: JatosRecord) -> bool:
    kind = column_key(str(record.get("event_type")))
    return kind == "user_move" or bool(record.get("solution"))


def with_owners(
    entries: Iterable[JatosEntry], file: InputFile, context: Context, telling: str
) -> Iterator[tuple[str, int, JatosRecord]]:
    """Each record with its participant and line. A result without an id is a person of its own."""
    # An event's `subject` may be a survey's answer, so there a name alone is not enough.
    of_events = (*context.id_columns, "credentials", telling)
    of_others = (*context.id_columns, *_SURE, telling)
    nameless: list[list[tuple[int, JatosRecord]]] = []
    seen: set[str] = set()
    announced = None
    for _, result in groupby(entries, itemgetter(0)):
        # An id that stands alone, as a result of its own, names the result after it.
        owner, announced = announced, None
        id_leads, has_data = True, False
        waiting: list[tuple[int, JatosRecord]] = []
        for _, line, record in result:
            has_data |= (is_data := _is_data(record))
            keys = _id_keys(tuple(record), of_events if "event_type" in record else of_others)
            who = next((record[key] for key in keys if record[key] not in _NO_ID), None)
            if who is None:
                waiting.append((line, record))
                continue
            if who == owner and is_data and not waiting:  # Most events.
                id_leads = False
                yield who, line, record
                continue
            with context.reporting(file.name, line):
                who = json_values.json_identifier(who)
            who = str(who)
            if owner is None and who in seen and ids.PLACEHOLDER.fullmatch(who):
                cause = f"several results have the id '{who}', which may be the task's default. "
                raise file.error(cause + ids.ONE_PERSON_EACH, line)
            seen.add(who)
            moved = any(_has_move(each) for _, each in waiting)
            if owner not in (None, who) and moved and not id_leads:
                cause = f"moves without an id lie between those of '{owner}' and '{who}'"
                raise file.error(cause, waiting[0][0])
            # Events are logged before the id is known, but an id record ends the run before it.
            before = owner if owner and (moved or not is_data) else who
            yield from ((before, *each) for each in waiting)
            yield who, line, record
            id_leads = not is_data and (id_leads if owner else not moved)
            owner, waiting = who, []
        if owner:
            yield from ((owner, *each) for each in waiting)
            announced = None if has_data else owner
        elif any(_has_move(each) for _, each in waiting):
            nameless.append(waiting)

    name = paths.name_from_path(file.path)
    if is_numbered := len(nameless) > (0 if seen else 1):
        context.note(file.path, "each result without an id is one person, named <file>-1 and so on")
    elif nameless and ids.FILENAME not in context.id_columns:
        context.note(file.name, ids.NO_IDS)
    for number, records in enumerate(nameless, 1):
        yield from ((f"{name}-{number}" if is_numbered else name, *each) for each in records)
