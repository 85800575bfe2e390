"""A study's tables with the ids replaced."""

import hashlib
from collections.abc import Mapping, Sequence

import pandas as pd

from plyfit.data import COMPUTER, person_of
from plyfit.errors import PlyfitError
from plyfit.results.migrations import were_seeded_by_id
from plyfit.results.tables import PERSON, without_empty_columns

MOVE_COLUMNS = [
    *("experiment", "participant", "condition", "fold", "black", "white", "square"),
    *("response_time", "game", "move_number", "opponent", "outcome"),
]
"""No clock times: they could be matched with a recruiting site's records."""


def pseudonyms(moves: pd.DataFrame) -> pd.DataFrame:
    """A `pseudonym` for each id in `moves`, and for each person who is only an opponent.

    People are numbered by a digest of their moves, so the numbers say nothing about their ids.
    One person's runs stay one person's, as `p001:1` and `p001:2`.
    """
    against = moves.dropna(subset="opponent")
    against = against[~against["opponent"].str.startswith(COMPUTER)]
    everyone = pd.concat([moves, against.assign(participant=against["opponent"])])
    lots = {
        # Sorted, since files are read in the order of their names, which may be ids.
        person: hashlib.sha256(str(sorted(rows.to_csv(index=False).split())).encode()).digest()
        for person, rows in everyone.groupby(PERSON)[["black", "white", "square", "response_time"]]
    }
    key = pd.DataFrame(sorted(lots, key=lots.__getitem__), columns=PERSON)
    people = key.groupby(["experiment", key["participant"].map(person_of)], sort=False)
    names = "p" + (people.ngroup() + 1).astype(str).str.zfill(max(len(str(people.ngroups)), 3))
    runs = names + ":" + (people.cumcount() + 1).astype(str)
    return key.assign(pseudonym=names.mask(names.duplicated(keep=False), runs))


def replace_ids(table: pd.DataFrame, key: pd.DataFrame) -> pd.DataFrame:
    """`table` with pseudonyms for participants and opponents, in their order."""
    names = key.set_index(PERSON)["pseudonym"].to_dict()

    def replaced(column: str) -> list[str]:
        people = zip(table["experiment"], table[column], strict=True)
        return [names.get(person, person[1]) for person in people]

    columns = {name: replaced(name) for name in ("participant", "opponent") if name in table}
    return table.assign(**columns).sort_values(PERSON, kind="stable", ignore_index=True)


def shareable_tables(
    tables: Mapping[str, pd.DataFrame], key: pd.DataFrame, sheet_columns: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """The `moves`, `fits` and `participants` of `tables`, with nothing that names a person.

    The data's flags go, since they quote ids, and so do all of the sheet's columns but those named.
    """
    if were_seeded_by_id(tables["fits"]):
        raise PlyfitError(
            "these fits were seeded by the participants' ids, so they would confirm a guessed id. "
            "To share them, fit again without given_fits and fit.folds_seeded_by"
        )
    participants = tables["participants"]
    own = participants.columns[: participants.columns.get_loc("flags")]
    kept = {
        "moves": tables["moves"].filter([*MOVE_COLUMNS, "timed_out"]),
        "fits": tables["fits"].drop(columns="seed", errors="ignore"),
        "participants": participants[[*own, *sheet_columns]],
    }
    shared = {name: replace_ids(table, key) for name, table in kept.items()}
    if "elo_pool" in own:  # Pools are numbered in the order of the ids.
        pools = shared["participants"]["elo_pool"]
        order = {pool: number for number, pool in enumerate(pools.dropna().unique(), 1)}
        shared["participants"]["elo_pool"] = pools.map(order).astype("Int64")
    return shared


def dictionary_of(shared: Mapping[str, pd.DataFrame], dictionary: pd.DataFrame) -> pd.DataFrame:
    """The entries for the columns that are shared. Even the name of another may be private."""
    kept = [(name, each) for name in shared for each in without_empty_columns(shared[name])]
    return pd.DataFrame(kept, columns=["table", "column"]).merge(dictionary)
