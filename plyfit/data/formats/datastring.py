"""psiTurk's database table: a row a run, with all its events as JSON in `datastring`."""

from plyfit.data import cells, ids
from plyfit.data.context import Context
from plyfit.data.formats import json_values
from plyfit.data.formats.event_log import EventLog
from plyfit.data.grid import Grid
from plyfit.data.schema import Columns


def read(grid: Grid, context: Context) -> Columns | None:
    if (table := grid.with_header(["datastring"])) is None:
        return None
    name = table.find([*context.id_columns, "uniqueid", *ids.USUAL, "workerid"])
    if name is None:
        raise table.error(f"has no column uniqueid. Name the column of ids, {ids.HOW_TO_NAME}")
    runs = zip(
        table.lines.tolist(), table.parse(name, str), table.parse("datastring", str), strict=True
    )
    context.problems += table.problems
    log = EventLog(context)
    for line, cell, text in runs:
        with context.reporting(table.file, line):
            who = json_values.json_identifier(cell)
            if cells.is_missing(text):
                context.note(f"participant '{who}'", "has a row, but no data")
                continue
            stored = json_values.of_cell(text)
            entries = stored.get("data") if isinstance(stored, dict) else None
            if not isinstance(entries, list):
                raise cells.CellError("the datastring has no list named data")
            for entry in entries:
                if isinstance(entry, dict):
                    log.add(who, line, entry.get("trialdata"), entry.get("dateTime"))
    return log.columns()
