"""The columns that a model's formulas use: a lab's own, and those that plyfit derives."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from plyfit.data import cells, marks
from plyfit.data.context import counted, some_of
from plyfit.data.covariates import loosely
from plyfit.data.games import games_of
from plyfit.data.habits import habit_columns
from plyfit.data.schema import COMPUTER, UNIT, describe_unit
from plyfit.data.times import time_columns, times_left_out
from plyfit.errors import PlyfitError, unknown
from plyfit.formula import Variable
from plyfit.games.board import Board
from plyfit.models.formulas import STONES, column_of, predictor_name
from plyfit.models.model import Model
from plyfit.models.positions import (
    CENTRED,
    HABITS,
    LAST_MOVE,
    OWN_LAST_MOVE,
    TIME_BIN,
    UNCENTRED,
    Positions,
)

logger = logging.getLogger(__name__)

THREAT = "threat"
_MOST_UNKNOWN = 0.1
"""The share of moves whose last move may be unknown, as after one that was skipped."""


def with_predictors(moves: pd.DataFrame, model: Model) -> pd.DataFrame:
    """`moves` with a column for each predictor of the model, less each person's mean of it.

    Call it on all of a person's moves, before they are split. Columns that are there stay.
    """
    return centred(moves, model.predictors, model.board)


def suited_to(moves: pd.DataFrame, model: Model) -> Model:
    """The model with bounds and priors for its coefficients that suit their predictors' units.

    People can be pooled only under one prior, so call it once, on everyone's moves.
    """
    if not model.needs_spreads:
        return model
    return model.with_spreads(spreads_of(with_predictors(moves, model), model.predictors))


def with_derived(moves: pd.DataFrame, predictors: Iterable[Variable], board: Board) -> pd.DataFrame:
    """`moves` with those of `predictors` that come from its games. It must hold every game."""
    wanted = {each.column for each in predictors} - set(moves.columns)
    makers = DERIVED | {THREAT: partial(_threat, board=board)}
    if HABITS[0] in wanted:
        moves = moves.assign(**habit_columns(moves, last_moves(moves)[0]))
    return moves.assign(**{name: make(moves) for name, make in makers.items() if name in wanted})


def centred(moves: pd.DataFrame, predictors: Iterable[Variable], board: Board) -> pd.DataFrame:
    """As `with_predictors`."""
    wanted = [
        each
        for each in predictors
        if column_of(each) not in moves and (each != STONES or each.column in moves)
    ]
    if not wanted:
        return moves
    # A study has made these columns already, and only warns: its other models need no games.
    if any(each.column in (LAST_MOVE, OWN_LAST_MOVE) for each in wanted):
        _require_games(moves)
    whole, columns = with_derived(moves, wanted, board), {}
    if Variable(TIME_BIN) in wanted:
        whole = whole.assign(**time_columns(moves, _units(moves)))
    for predictor in wanted:
        if predictor.column in UNCENTRED:
            columns[predictor.column] = whole[predictor.column].to_numpy()
            continue
        people = _values(whole, predictor).groupby(_units(moves), sort=False)
        values = (people.obj - people.transform("mean")).where(
            people.transform("max") > people.transform("min"), 0
        )
        if predictor.function == "scale":
            values /= people.transform("std")
        # Only a game with no finished game before it gets here without a value.
        columns[column_of(predictor)] = values.fillna(0).to_numpy()
    return moves.assign(**columns)


def report_gaps(moves: pd.DataFrame) -> None:
    """Say which times and earlier moves a model must do without, given everyone's moves."""
    if LAST_MOVE in moves:
        lacking = (moves[LAST_MOVE] < 0) & (_stones(moves) > 0)
        if (often := lacking.groupby(_units(moves)).transform("mean") > _MOST_UNKNOWN).any():
            logger.warning(
                "The last move is often unknown for participant %s, so attention to it is only "
                "partly fitted. Are their moves whole games, in order?",
                _who(moves[often]),
            )
    if HABITS[0] in moves and (unordered := games_of(moves).isna()).any():
        logger.warning(
            "The order of games is unknown for participant %s, so their habits are not fitted.",
            _who(moves[unordered]),
        )
    if TIME_BIN in moves and (left_out := times_left_out(moves)):
        logger.warning("Left out %s. Their moves are kept.", left_out)


def as_recorded(moves: pd.DataFrame, predictor: Variable, board: Board) -> np.ndarray:
    """A predictor's numbers before they are centred."""
    if predictor == STONES and predictor.column not in moves:
        return _stones(moves).to_numpy(float)
    return _values(with_derived(moves, [predictor], board), predictor).to_numpy(float)


def spreads_of(moves: pd.DataFrame, predictors: Iterable[Variable]) -> dict[str, float]:
    """Each centred predictor's SD, as a power of 3, so that a newcomer seldom changes it."""
    spreads = {}
    for predictor in (each for each in predictors if each.column not in UNCENTRED):
        name = predictor_name(predictor)
        values = moves[CENTRED + name] if CENTRED + name in moves else _stones(moves)
        people = values.astype(float).groupby(_units(moves), sort=False).std(ddof=0)
        if not people.any():
            raise PlyfitError(
                f"the predictor {name} never changes within a person and condition, so its effect "
                "cannot be fitted. For a difference between people or conditions, use "
                "statistics.comparisons"
            )
        if not people.all():
            constant = moves[people.eq(0).to_numpy()[_units(moves)]]
            logger.warning(
                "The predictor %s never changes for participant %s. Their coefficient is only the "
                "prior's, so rely on the pooled one.",
                name,
                _who(constant),
            )
        spreads[name] = 3.0 ** round(np.log(people[people > 0].mean()) / np.log(3))
    return spreads


def _units(moves: pd.DataFrame) -> np.ndarray:
    """Numbers each move's person and condition, in order of appearance."""
    if not (named := [name for name in UNIT if name in moves]):
        return np.zeros(len(moves), int)
    return moves.groupby(named, sort=False, dropna=False).ngroup().to_numpy()


def _who(moves: pd.DataFrame) -> str:
    units = moves.reindex(columns=UNIT, fill_value="").drop_duplicates()
    return some_of([describe_unit(*unit) for unit in units.to_numpy()])


def _values(moves: pd.DataFrame, predictor: Variable) -> pd.Series:
    name = predictor.column
    if name not in moves:
        hidden = {*UNIT, "fold", "black", "white", "square"}
        names = dict.fromkeys([*map(str, moves), STONES.column, THREAT, *DERIVED])
        known = [each for each in names if each not in hidden and " " not in each]
        raise PlyfitError(
            f"a formula needs a column of the moves: {unknown('column', name, known)}"
        )
    given = moves[name].reset_index(drop=True)
    if predictor.function == "C":
        values = _contrast(given, name, str(predictor.reference))
    else:
        values = _numbers(given, name)
    if name not in _AFTER_A_GAME and (blank := ~np.isfinite(values.to_numpy())).any():
        raise PlyfitError(
            f"the predictor {name} is missing for {counted(blank.sum(), 'move')} of participant "
            f"{_who(moves[blank])}. Fill it in, or leave those moves out"
        )
    if predictor.function in ("log", "sqrt"):
        if (values < 0).any() or (predictor.function == "log" and (values == 0).any()):
            raise PlyfitError(f"{predictor} cannot be taken where {name} is {values.min():g}")
        values = getattr(np, predictor.function)(values)
    return values


def _numbers(given: pd.Series, name: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(given):
        return given.astype(float)
    texts = {cell: str(cell).strip() for cell in given.dropna().unique()}
    with_comma = [text for text in texts.values() if "," in text]
    is_grouped = bool(with_comma) and marks.groups_thousands(list(texts.values()), "", [])
    if is_grouped is None:
        raise PlyfitError(f"the predictor {name}: {cells.quoted(with_comma[0])} {cells.DOUBT}")
    numbers = {}
    for cell, text in texts.items():
        try:
            is_truth = text.lower() in ("true", "false", "yes", "no")
            numbers[cell] = cells.truth(text) if is_truth else cells.finite_number(text, is_grouped)
        except cells.CellError:
            raise PlyfitError(
                f"the predictor {name} holds {cells.quoted(text)}, which is not a number. If it "
                f"has two values, name the one to compare with, as in C({name}, '{text[:30]}')"
            ) from None
    return given.astype(object).map(numbers).astype(float)


def _contrast(given: pd.Series, name: str, reference: str) -> pd.Series:
    """0 at the reference, and 1 at the other value."""
    levels = given.astype(object).map(
        lambda cell: loosely(str(cell)).removesuffix(".0"), na_action="ignore"
    )
    levels = levels.mask(levels.isin(["", "na", "n/a", "nan"]))
    found: Sequence[str] = list(levels.dropna().unique())
    if len(found) > 2:
        raise PlyfitError(
            f"C() in a model's formula compares two values, but {name} has {some_of(found, 5)}. "
            "Give each but one a column of 0s and 1s"
        )
    if len(found) == 2 and loosely(reference) not in found:
        raise PlyfitError(f"the predictor {name}: {unknown('value', reference, found)}")
    return (levels != loosely(reference)).astype(float).where(levels.notna())


def _stones(moves: pd.DataFrame) -> pd.Series:
    black, white = (moves[side].to_numpy(np.uint64) for side in ("black", "white"))
    return pd.Series(np.bitwise_count(black | white), moves.index)


def _threat(moves: pd.DataFrame, board: Board) -> np.ndarray:
    """Whether either player would win at once, on a square that can be played now."""
    positions, lines = Positions.of(moves), np.array(board.lines, np.uint64)
    legal, found = positions.legal_bitboards(board), np.zeros(len(moves), bool)
    for stones, line in product((positions.black, positions.white), lines):
        lacking = line & ~stones
        found |= (np.bitwise_count(lacking) == 1) & (lacking & legal != 0)
    return found


def _recorded(moves: pd.DataFrame, column: str, predictor: str) -> pd.Series:
    if column not in moves or moves[column].isna().all():
        raise PlyfitError(f"the predictor {predictor} needs each move's {column}: none is recorded")
    return moves[column]


def _game_numbers(moves: pd.DataFrame, predictor: str = "game_number") -> pd.Series:
    if (games := games_of(moves)).isna().all():
        cause = "none is recorded, and the moves are not in the order of play"
        raise PlyfitError(f"the predictor {predictor} needs each move's game: {cause}")
    return games


def _last_outcome(moves: pd.DataFrame) -> np.ndarray:
    """1 after a win, 0 after a draw and -1 after a loss."""
    table = moves.reindex(columns=UNIT, fill_value="").assign(
        game=_game_numbers(moves, "of the last game"),
        worth=_recorded(moves, "outcome", "of the last game").map(
            {"win": 1, "draw": 0, "loss": -1}
        ),
    )
    games = table.groupby([*UNIT, "game"], as_index=False)["worth"].first().sort_values("game")
    # A person's conditions take turns, unless each numbers its games afresh.
    restarts = games.duplicated([*UNIT[:2], "game"]).groupby([games[key] for key in UNIT[:2]])
    games["run"] = games["condition"].where(restarts.transform("any"), "")
    games["last"] = games.groupby([*UNIT[:2], "run"])["worth"].shift()
    return table.merge(games, "left", [*UNIT, "game"])["last"].to_numpy(float, na_value=np.nan)


def _after_loss(moves: pd.DataFrame) -> np.ndarray:
    return np.maximum(-_last_outcome(moves), 0)


def _opponent_level(moves: pd.DataFrame) -> pd.Series:
    names = _recorded(moves, "opponent", "opponent_level").astype("str")
    return names.str.extract(rf"^{COMPUTER}(-?\d+(?:\.\d+)?)$", expand=False).astype(float)


def last_moves(moves: pd.DataFrame) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """As bitboards, the mover's last move and the opponent's: 0 where the boards don't tell.

    They come from the person's last board: that of the same `game`, or else of their row before.
    """
    stones, units = _stones(moves).to_numpy(int), _units(moves)
    has_games = "game" in moves and moves["game"].notna().all()
    games = moves["game"].to_numpy(int) if has_games else np.zeros(len(moves), int)
    order = np.lexsort((stones * has_games, games, units))
    before = np.arange(len(moves))
    before[order[1:]] = order[:-1]
    own, other = Positions.of(moves).by_turn()
    follows = (units == units[before]) & (games == games[before]) & (stones == stones[before] + 2)
    follows &= (own[before] & ~own | other[before] & ~other) == 0
    return (own & ~own[before]) * follows, (other & ~other[before]) * follows | other * (
        stones == 1
    )


def _last_squares(moves: pd.DataFrame) -> list[np.ndarray]:
    """The squares of `last_moves`, or -1."""
    return [
        np.where(bit > 0, np.bitwise_count(bit - 1).astype(int), -1) for bit in last_moves(moves)
    ]


def _require_games(moves: pd.DataFrame) -> None:
    if (lacking := (last_moves(moves)[1] == 0) & (_stones(moves) > 0)).mean() > _MOST_UNKNOWN:
        raise PlyfitError(
            f"the model attends to the last move, but {lacking.sum()} of {len(moves)} positions, "
            f"of participant {_who(moves[lacking])}, do not follow from the one before. It needs "
            "whole games, with their numbers or in the order of play"
        )


DERIVED: dict[str, Callable[[pd.DataFrame], pd.Series | np.ndarray]] = {
    "game_number": _game_numbers,
    "last_outcome": _last_outcome,
    "after_loss": _after_loss,
    "opponent_level": _opponent_level,
    OWN_LAST_MOVE: lambda moves: _last_squares(moves)[0],
    LAST_MOVE: lambda moves: _last_squares(moves)[1],
}
"""A lab's own column of the same name comes first."""

_AFTER_A_GAME = ("last_outcome", "after_loss")
