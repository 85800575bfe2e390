"""From a study's settings to the moves that it fits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from plyfit.data import prolific
from plyfit.data.context import Context, counted, some_of
from plyfit.data.covariates import Codes, loosely, with_codes_missing
from plyfit.data.exclusions import RECORD, Sieve
from plyfit.data.game_results import games_played
from plyfit.data.moves import ILLEGAL, Reading, as_one_error, read_into, with_moves
from plyfit.data.pinned import fetch_pinned
from plyfit.data.populations import as_populations
from plyfit.data.predictors import centred, with_derived
from plyfit.data.same_people import doubt_about_ids, with_ids_apart
from plyfit.data.schema import UNIT, Unit, describe_unit, person_of, units_of
from plyfit.data.settings import DataSettings, Source
from plyfit.data.sheet import EXACTLY, match_sheet, read_sheet
from plyfit.data.task.people import PILOT, is_pilot, procedures, take_tallies, with_answers
from plyfit.data.task.timeouts import OUT_OF_TIME, count_timeouts, list_timeouts, with_timeouts
from plyfit.data.task.turns import is_timeout
from plyfit.data.warning_signs import flag_units
from plyfit.errors import PlyfitError, Problem
from plyfit.formula import Variable
from plyfit.games.board import FOUR_IN_A_ROW, Board


@dataclass(frozen=True, eq=False)
class Dataset:
    """A study's data after exclusions."""

    moves: pd.DataFrame
    """The moves that are kept."""
    exclusions: pd.DataFrame
    """A row for each unit and `reason`, with how many `moves` were left out and a `detail`."""
    participants: pd.DataFrame
    """A row for each unit that is kept, with its `flags` and the sheet's own columns."""
    notices: list[str]
    """What the user should know: assumptions made, and people who need a look."""
    procedures: list[str] = field(default_factory=list)
    """What people were asked to do, for the methods text, if they did plyfit's own task."""
    games: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row for each unit and game with an `opponent` and an `outcome`: from moves, or from PGN."""
    timeouts: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row for each game or puzzle of that task in which the time ran out."""


def load_dataset(
    settings: DataSettings,
    board: Board = FOUR_IN_A_ROW,
    root: Path = Path(),
    predictors: Sequence[Variable] = (),
) -> Dataset:
    """Read a study's sources and sheet, and apply its exclusions. Paths are relative to `root`.

    The moves get a centred column for each of `predictors`.
    """
    moves, context = read_sources(settings, board, root)
    if not context.problems:  # A game that is left out still came before the next.
        codes = Codes(settings.missing_values, settings.real_values)
        moves = with_codes_missing(moves, {each.column for each in predictors}, codes)
        moves = with_derived(moves, predictors, board)
    dataset, problems = select(Reading(moves, context), settings, root)
    if problems:
        raise as_one_error(problems)
    if dataset.moves.empty:
        raise PlyfitError("\n".join(["no moves remain after the exclusions:", *dataset.notices]))
    return replace(dataset, moves=centred(dataset.moves, predictors, board))


def select(reading: Reading, settings: DataSettings, root: Path) -> tuple[Dataset, list[Problem]]:
    """The dataset as far as it can be made, and every problem of the moves and of the sheet."""
    sieve, context, rules = Sieve(*reading), reading.context, settings.exclude
    _check_spellings(reading, Codes(real=settings.real_values))
    listed, sheet = reading.moves[UNIT].drop_duplicates(), root / (settings.participants or "")
    listed = listed.set_axis([0] * len(listed))
    if settings.participants:
        with context.reporting(str(sheet)):
            listed = _apply_sheet(sheet, listed, sieve, settings, context)
    listed = _settle_ids(sheet, listed, sieve, settings, context)
    everyone = sieve.moves[UNIT].drop_duplicates()
    sieve.drop(sieve.moves["fault"].notna(), ILLEGAL, sieve.moves.pop("fault"))
    pilots = is_pilot(sieve.moves, context) & rules.pilots
    sieve.drop(pilots, PILOT, "set data.exclude.pilots to false to keep them")
    sieve.drop_ids(rules.ids)
    marks = prolific.reasons(sieve.moves, rules.prolific, context)
    sieve.drop(marks.notna(), prolific.MARKED, marks)
    runs = sieve.drop_runs(rules)
    unlisted = ~pd.MultiIndex.from_frame(sieve.moves[UNIT]).isin(units_of(listed))
    sieve.drop(unlisted, "not in the sheet", f"add a line to {sheet} to include them")
    flags = flag_units(sieve.moves, runs, settings.expected_games)
    timeouts, shares = list_timeouts(sieve.moves), list(count_timeouts(sieve.moves))
    sieve.drop(is_timeout(sieve.moves), OUT_OF_TIME)
    sieve.drop_moves(rules, settings.as_population)

    kept, tallies = units_of(sieve.moves), take_tallies(sieve.moves, context)
    for unit, tally in tallies.items():
        flags[unit] += tally.warnings()
    rows = [(*unit, "; ".join(flags[unit])) for unit in kept]
    people = pd.DataFrame(rows, columns=[*UNIT, "flags"], dtype="str").merge(listed, "left", UNIT)
    people, task = with_answers(people, tallies, timeouts, context), procedures(tallies, context)
    exclusions = pd.DataFrame(sieve.records, columns=RECORD, dtype="str").astype({"moves": "int64"})
    games = with_timeouts(games_played(sieve.moves, everyone, context), timeouts, sieve.moves)
    notices = context.notices + shares + _people_left_out(exclusions, set(kept))
    if exclusions["reason"].eq("too few moves").any() and not settings.as_population:
        notices += ["if people made few moves each, fit everyone together with data.as_population"]
    notices += [f"participant {describe_unit(*who)}: {flag}" for who in kept for flag in flags[who]]
    moves = sieve.moves.reset_index(drop=True)
    if settings.as_population:
        moves, games = as_populations(moves), games[:0]
        people = moves[UNIT].drop_duplicates(ignore_index=True).assign(flags="")
    return Dataset(moves, exclusions, people, notices, task, games, timeouts), context.problems


def read_sources(settings: DataSettings, board: Board, root: Path) -> Reading:
    """All of a study's moves, each with the experiment and condition of its source."""
    options = {"skip_illegal", "id_column", "repeated_rows", "same_people", "snapshot"}
    context = Context(board, **settings.model_dump(include=options))
    tables = []
    owners: dict[Unit, Path] = {}
    for source in settings.sources:
        context.as_published = bool(source.published)
        context.time_unit = "ms" if source.published else source.time_unit
        copies = [settings.pinned_path(name, root) for name in source.pinned_names]
        places = [fetch_pinned(copy.name, copy.parent) for copy in copies]
        for place in places or [root / Path(str(source.path)).expanduser()]:
            context.games.clear()
            earlier = len(context.results)
            tables.append(_label(read_into(context, place), source, place, context))
            for game in context.results[earlier:]:
                game.experiment, game.condition = source.experiment or "", source.condition or ""
            units = units_of(tables[-1])
            if shared := [unit for unit in units if unit in owners]:
                cause = (
                    f"participant {describe_unit(*shared[0])} is also in {owners[shared[0]]}. Give "
                    "each source its own experiment or condition; or, to join one person's files, "
                    "make them one source with a folder or a glob"
                )
                context.refuse(place, cause)
            owners |= dict.fromkeys(units, place)
    moves = pd.concat(tables, ignore_index=True)
    # A lab's column may be numbers in one source and text in another.
    for key in moves.columns[moves.dtypes == "O"]:
        # pandas 2 would make the text "None" of a missing value.
        moves[key] = moves[key].astype("str").where(moves[key].notna())
    return with_moves(moves, context)


def _label(moves: pd.DataFrame, source: Source, place: Path, context: Context) -> pd.DataFrame:
    """Name the source's experiment and condition, or select them if the files have names."""
    for column in ("experiment", "condition"):
        if name := getattr(source, column):
            present = [each for each in moves[column].unique() if each]
            if present and name not in present:
                context.refuse(place, f"has no {column} '{name}', only {some_of(present, 10)}")
            elif others := [each for each in present if each != name]:
                context.note(place, f"{column} {name} is selected; not {some_of(others)}")
            moves = moves[moves[column].isin(["", name])].assign(**{column: name})
    return moves


def _check_spellings(reading: Reading, codes: Codes) -> None:
    """`Ab` and `ab` may well be two ids, but `Quiet` and `quiet` are seldom two conditions."""
    for column in UNIT:
        names = reading.moves[column].drop_duplicates()
        for _, alike in names[names.map(loosely).duplicated(keep=False)].groupby(
            names.map(loosely)
        ):
            spellings = f"{column} {' and '.join(map(repr, alike))}"
            if column == "participant":
                reading.context.note(
                    spellings, "differ only in letter case or the like: kept apart"
                )
            elif not codes.is_real(column, alike.iloc[0]):
                entry = f"{{{column}: [{alike.iloc[0]!r}]}}"
                advice = f"Spell them alike or, if they differ, set data.real_values to {entry}"
                reading.context.refuse(
                    spellings, f"differ only in letter case or the like. {advice}"
                )


def _settle_ids(
    sheet: Path, listed: pd.DataFrame, sieve: Sieve, settings: DataSettings, context: Context
) -> pd.DataFrame:
    """Part the ids that restart in each condition, or ask whether they do."""
    if settings.same_people is None and (doubt := doubt_about_ids(listed)):
        advice = "Set data.same_people to false if ids restart in each, and else to true"
        place = sheet if doubt[0] else "data.sources"
        context.refuse(place, f"{doubt[1]}. {advice}", doubt[0] or None)
    if settings.same_people is not False:
        return listed
    apart = with_ids_apart(listed)
    for who in set(settings.exclude.ids) & ({*listed["participant"]} - {*apart["participant"]}):
        example = apart["participant"][listed["participant"] == who].iloc[0]
        context.refuse("data.exclude.ids", f"'{who}' needs its condition, as in '{example}'")
    sieve.moves = with_ids_apart(sieve.moves)
    return apart


def _apply_sheet(
    path: Path, units: pd.DataFrame, sieve: Sieve, settings: DataSettings, context: Context
) -> pd.DataFrame:
    """The units that the sheet lists, by line, with its columns. Other lines are recorded."""
    codes = Codes(settings.missing_values, settings.real_values)
    rows = read_sheet(path, context, codes, set(units["participant"]))
    if rows.empty or units.empty:
        return units
    lines = match_sheet(str(path), rows, units_of(units))
    lookalikes = {_stem(unit[1]): unit[1] for unit in units_of(units) if unit not in lines}
    for line, *unit in rows.drop(index=list(lines.values()))[UNIT].itertuples():
        near = lookalikes.get(_stem(unit[1]), unit[1])
        advice = "Add their data, or correct or remove the line"
        advice = advice if near == unit[1] else f"The data has '{near}'. {EXACTLY}"
        sieve.records.append((*unit, "no data", 0, f"{path}, line {line}. {advice}"))

    # Where the files name no experiment or condition, the sheet's are taken.
    listed = rows.loc[list(lines.values())].set_axis(pd.MultiIndex.from_tuples(lines))
    own = listed.index.to_frame(name=UNIT)
    listed[UNIT] = own.mask(own == "", listed[UNIT])
    names = listed[UNIT].reindex(pd.MultiIndex.from_frame(sieve.moves[UNIT]))
    sieve.moves[UNIT] = names.set_axis(sieve.moves.index).fillna(sieve.moves[UNIT])
    return listed.set_axis(list(lines.values())).drop_duplicates(UNIT)


def _stem(participant: str) -> str:
    return person_of(participant).casefold().lstrip("0")


def _people_left_out(exclusions: pd.DataFrame, kept: set[Unit]) -> list[str]:
    """Name each unit of which nothing remains, with the reason that removed the last of it."""
    names: dict[str, list[str]] = defaultdict(list)
    people = {unit[:2] for unit in kept}
    for *unit, reason, _, detail in exclusions.drop_duplicates(UNIT, keep="last").to_numpy():
        # Before a test of puzzles alone, practice is all that there is of the games' condition.
        if tuple(unit) not in kept and not (reason == "practice" and tuple(unit[:2]) in people):
            names[f"{reason} ({detail})" if detail else reason].append(describe_unit(*unit))
    return [
        f"left out {counted(len(each), 'participant')}, {some_of(each, 50)}: {why}"
        for why, each in names.items()
    ]
