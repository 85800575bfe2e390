"""A participant's games, and how far each move surprised a model."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyfit.data import with_predictors
from plyfit.errors import PlyfitError
from plyfit.explorer.contents import MOVE, Contents, ShownUnit
from plyfit.explorer.questions import ModelChoice, Name
from plyfit.explorer.thinking import MOST_SECONDS, simulate_within
from plyfit.measures.estimates import main_quantities
from plyfit.models import Positions
from plyfit.results.measures import title_of
from plyfit.results.posteriors import ENDS
from plyfit.settings import Settings
from plyfit.stats.formatting import to_one_precision


class Reviewed(Settings):
    person: Name
    model: Name = "main"


def review(contents: Contents, ask: Reviewed) -> dict[str, Any]:
    person = contents.person(ask.person)
    if person.moves.empty:
        raise PlyfitError(f"results/moves.parquet has no moves of {person.label}")
    fitted = ask.model in set(person.fits["model"])
    losses = _stored_losses(person, ask.model)
    stored = not np.isnan(losses).any()
    if not stored:
        choice = ModelChoice(name=ask.model, person=ask.person if fitted else None)
        losses = _estimated_losses(contents, person, choice)
    moves = person.moves.assign(surprise=losses).astype(object)
    games = list(_split_games(moves.where(moves.notna(), None).to_dict("records")))
    return {
        "fitted": fitted,
        "stored": stored,
        "games": [_describe_game(rows, place) for place, rows in enumerate(games, 1)],
        "intervals": _intervals(person, ask.model),
    }


def _intervals(person: ShownUnit, model: str) -> list[dict[str, Any]]:
    """What the person's moves say of the main measures and each parameter."""
    rows = person.intervals[person.intervals["model"] == model]
    if rows.empty:
        return []
    shown = rows.set_index("quantity").loc[main_quantities(rows)]
    return [
        {
            "title": title_of(name),
            "level": row["level"],
            "notes": [*filter(None, row["note"].split("; "))],
        }
        | dict(zip(ENDS, to_one_precision(row[end] for end in ENDS), strict=True))
        for name, row in shown.to_dict("index").items()
    ]


def _stored_losses(person: ShownUnit, model: str) -> NDArray[np.float64]:
    """The held-out loss of each move, or NaN where the study has none."""
    rows = person.held_out[person.held_out["model"] == model]
    if rows.empty:
        return np.full(len(person.moves), np.nan)
    if "move" in rows:
        rows = rows.sort_values("move")
    # A move that was made twice has two losses, which pair with it in order.
    moves, losses = (
        table.assign(repeat=table.groupby(MOVE, dropna=False).cumcount())
        for table in (person.moves[MOVE], rows)
    )
    return moves.merge(losses, how="left", on=[*MOVE, "repeat"])["nll"].to_numpy(float)


def _estimated_losses(
    contents: Contents, person: ShownUnit, choice: ModelChoice
) -> NDArray[np.float64]:
    losses = np.empty(len(person.moves))
    folds = person.moves.groupby(person.moves["fold"].fillna(-1)).indices
    for fold, rows in folds.items():
        held_out = choice.model_copy(update={"fold": int(fold)})
        model, values = held_out.resolve(contents, contents.board)
        moves = with_predictors(person.moves, model).iloc[rows]
        policy, positions = model.policy(values), Positions.of(moves)
        squares = policy.legal_squares(positions, moves["square"])
        simulation, samples = simulate_within(policy, positions, MOST_SECONDS / len(folds))
        # One more sample, spread over the legal moves, gives a move never played a finite loss.
        share = 1 / positions.legal_moves(contents.board).sum(axis=1)
        hits = simulation.counts[np.arange(len(rows)), squares]
        losses[rows] = -np.log((hits + share) / (samples + 1))
    return losses


def _split_games(rows: list[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    """By the games' numbers, or where a file gave none, wherever a stone leaves the board."""
    if all(row["game"] is not None for row in rows):
        rows = sorted(rows, key=lambda row: (row["game"], _stones(row)))
    game: list[dict[str, Any]] = []
    for row in rows:
        if game and not _follows(row, game[-1]):
            yield game
            game = []
        game.append(row)
    yield game


def _stones(row: dict[str, Any]) -> int:
    return (row["black"] | row["white"]).bit_count()


def _follows(row: dict[str, Any], last: dict[str, Any]) -> bool:
    own, other = ("black", "white") if _stones(last) % 2 == 0 else ("white", "black")
    lost = (last[own] | 1 << last["square"]) & ~row[own] | last[other] & ~row[other]
    return row["game"] == last["game"] and not lost


def _describe_game(rows: list[dict[str, Any]], place: int) -> dict[str, Any]:
    return {
        "number": place if rows[0]["game"] is None else rows[0]["game"],
        "opponent": rows[0]["opponent"],
        "outcome": "timeout" if rows[0].get("timed_out") == 1 else rows[0]["outcome"],
        "moves": [
            {
                "black": str(row["black"]),
                "white": str(row["white"]),
                **{name: row[name] for name in ("square", "fold", "response_time", "surprise")},
            }
            for row in rows
        ],
    }
