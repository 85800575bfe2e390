"""Who and what a study leaves out, and the record of it."""

from fnmatch import fnmatchcase
from typing import Any, Literal, Self

import pandas as pd
from pydantic import Field, field_validator, model_validator

from plyfit.data.context import Context, counted, some_of
from plyfit.data.games import games_of
from plyfit.data.schema import UNIT, Unit, person_of, run_name
from plyfit.data.task.turns import RUN
from plyfit.settings import Settings

RECORD = [*UNIT, "reason", "moves", "detail"]
"""The columns of the table of exclusions."""


class Exclusions(Settings):
    """What to leave out. Every exclusion is recorded with its reason."""

    ids: tuple[str, ...] = ()
    """Participants to leave out, such as test runs. `*` stands for any text, as in `debug*`."""
    keep_runs: Literal["first", "all", "none"] = "first"
    """Which runs to keep when one worker has several ids (`worker:assignment`). A run that is too
    short to fit is never the first. If most people have a run for each of several conditions, this
    applies within a condition."""
    prolific: tuple[str, ...] = ("CONSENT_REVOKED", "RETURNED", "REJECTED")
    """Leave out those whom Prolific's export marks so, whether it is the sheet or a raw file."""
    practice: bool = True
    """Leave out practice games."""
    pilots: bool = True
    """Leave out the runs of [plyfit's task](../docs/experiment.md) that are marked as pilots."""
    opening_moves: int = Field(default=0, ge=0)
    """Leave out this many moves at the start of each game, counting both players'."""
    min_response_time: float | None = Field(default=None, ge=0)
    """Leave out moves made in fewer seconds. Moves without a time are kept."""
    max_response_time: float | None = Field(default=None, gt=0)
    """Leave out moves that took more seconds."""
    min_games: int = Field(default=0, ge=0)
    """Leave out a participant's condition if moves of fewer games remain."""
    min_moves: int = Field(default=10, ge=1)
    """Leave out a participant's condition if fewer moves remain. A population's count together."""

    @field_validator("ids", mode="before")
    @classmethod
    def _ids_are_text(cls, given: Any) -> Any:
        ids = given if isinstance(given, list | tuple) else [] if given is None else [given]
        if not all(isinstance(each, str) for each in ids):
            raise ValueError('put ids in quotes, as in ["007"]: without them YAML reads 007 as 7')
        return ids

    @model_validator(mode="after")
    def _times_are_ordered(self) -> Self:
        if (self.min_response_time or 0) >= (self.max_response_time or float("inf")):
            raise ValueError("min_response_time must be less than max_response_time")
        return self


class Sieve:
    """Moves on their way through the exclusions. Nothing leaves without a record."""

    def __init__(self, moves: pd.DataFrame, context: Context) -> None:
        self.moves = moves.copy(deep=False)
        self.records: list[tuple[Any, ...]] = []
        self._note, self._refuse = context.note, context.refuse

    def drop(self, rows: Any, reason: str, detail: str | pd.Series = "") -> None:
        """Leave out the rows where `rows` is true."""
        if rows.any():
            gone = self.moves[UNIT].assign(detail=detail)[rows].value_counts(sort=False)
            self.records += [(*unit, reason, count, why) for (*unit, why), count in gone.items()]
            self.moves = self.moves[~rows]

    def drop_ids(self, patterns: tuple[str, ...]) -> None:
        everyone = self.moves["participant"].unique()
        for pattern in patterns:
            named = [who for who in everyone if pattern in (who, person_of(who))]
            named += [who for who in everyone if fnmatchcase(who, pattern)]
            self.drop(self.moves["participant"].isin(named), "excluded id", f"matches '{pattern}'")
            if not named:
                self._note("exclude.ids", f"the excluded id '{pattern}' matches no participant")

    def drop_runs(self, rules: Exclusions) -> dict[Unit, str]:
        """Apply `keep_runs`. For each unit of a repeated run, return the ids in their order."""
        keep, rows = (
            rules.keep_runs,
            self.moves.assign(counts=~(self.moves["practice"] & rules.practice)),
        )
        units = rows.groupby(UNIT, sort=False, as_index=False).agg(
            {"started": "min", "counts": "sum"}
        )
        by_run = units.groupby(UNIT[:2])
        units["started"] = by_run["started"].transform("min")
        units["is_short"] = by_run["counts"].transform("max") < rules.min_moves
        units["person"] = units["participant"].map(person_of)
        # The task has already chosen the run that stands for a person.
        units["is_further"] = units["participant"] != [
            run_name(each, 1) for each in units["person"]
        ]
        counts = units.groupby(["experiment", "person"])[["participant", "condition"]].nunique()
        # Where most people come back for another condition, that is the design, and no repeat.
        returning = (counts > 1).all(axis=1).groupby("experiment").mean()
        units["part"] = units["condition"].where(units["experiment"].map(returning) >= 0.5, "")
        units = units.sort_values(["is_short", "is_further", "started"]).set_index(UNIT, drop=False)
        ids = units["participant"].groupby([units[key] for key in ("experiment", "person", "part")])
        runs = ids.transform(lambda each: ", ".join(each.unique()))[ids.transform("nunique") > 1]
        if runs.empty:
            return {}
        is_first = ids.transform("first") == units["participant"]
        unwanted = runs.mask((keep == "all") | (is_first & (keep == "first")))
        if "keep_runs" not in rules.model_fields_set:
            self._doubt_runs(units[unwanted.reindex(units.index).notna()], units)
        why = self.moves[UNIT].join(unwanted.rename("runs"), UNIT)["runs"]
        detail = "one worker's runs, in order: " + why + "; see keep_runs"
        self.drop(why.notna(), "repeat participant", detail)
        return runs.to_dict()

    def _doubt_runs(self, unwanted: pd.DataFrame, units: pd.DataFrame) -> None:
        """Ids such as `siteA:1` look like runs. It shows in how many of them would go."""
        of_task = (
            self.moves.loc[self.moves[RUN].notna(), "participant"] if RUN in self.moves else []
        )
        gone, everyone = (
            each.loc[~each["participant"].isin(of_task), "participant"].unique()
            for each in (unwanted, units)
        )
        if len(gone) and 2 * len(gone) >= len(everyone):
            self._refuse(
                "data.exclude.keep_runs",
                f"{len(gone)} of {len(everyone)} ids ({some_of(list(gone))}) read as someone's "
                "further runs. If they are, set this to first, all or none. If they are other "
                "people, write their ids with _ in place of the colon",
            )

    def drop_moves(self, rules: Exclusions, as_population: bool) -> None:
        numbers = games_of(self.moves) if rules.min_games else self.moves["game"]
        self.drop(self.moves["practice"] & rules.practice, "practice")
        is_opening = self.moves["move_number"] <= rules.opening_moves
        self.drop(is_opening, "opening move", f"among a game's first {rules.opening_moves}")
        if (least := rules.min_response_time) is not None:
            self.drop(self.moves["response_time"] < least, "too fast", f"under {least:g} s")
        if (most := rules.max_response_time) is not None:
            self.drop(self.moves["response_time"] > most, "too slow", f"over {most:g} s")
        games = self.moves.assign(game=numbers).groupby(UNIT)["game"].transform("nunique")
        if rules.min_games and (games == 0).any():
            self._note("exclude", "min_games is not applied where the files show no games")
        why = f"fewer than {counted(rules.min_games, 'game')}; lower min_games to keep them"
        self.drop(games.between(1, rules.min_games - 1), "too few games", why)
        fitted = ["experiment", "condition"] if as_population else UNIT
        moves = self.moves.groupby(fitted)["square"].transform("size")
        why = f"fewer than {counted(rules.min_moves, 'move')}; add data, or lower min_moves"
        self.drop(moves < rules.min_moves, "too few moves", why)
