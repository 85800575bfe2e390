"""What a model predicts for each move, with the parameters that were fitted without that move."""

import numpy as np
import pandas as pd

from plyfit.data import UNIT, with_predictors
from plyfit.fitting.folds import seed_of
from plyfit.games.board import Board
from plyfit.likelihood import LearntLikelihood
from plyfit.likelihood.recipe import LARGEST_KL
from plyfit.models import Model, Policy, Positions, SearchPolicy
from plyfit.models.policy import Floats
from plyfit.results.tables import MEMBER
from plyfit.stats.numbers import correlation

TRUST = ["likelihood", "likelihood_kl", "network_disagrees"]
"""The columns of the fits that say whether their network can predict for the engine."""
TIMED_STONES = (6, 30)
"""Response times are predicted for positions with this many stones, on a board of 36 squares."""


def predict_moves(
    moves: pd.DataFrame,
    fits: pd.DataFrame,
    model: Model,
    *,
    samples: int = 500,
    early_stop: int = 50,
    seed: int = 0,
    threads: int = 1,
    likelihood: LearntLikelihood | None = None,
) -> pd.DataFrame:
    """A row for each of `moves` whose fold has a fit, with how often the model plays each square.

    `p0`, `p1`, ... are the shares of `samples` simulations, or come from `likelihood` for the fits
    that it made, if they are `by_network`. `predicted` is the likeliest square. `iterations` is the
    mean length of a search that also stops once its best move has stood for `early_stop`
    iterations (0 skips this): the model's response time.

    `surprise` is the played square's loss and `entropy` that of the shares, in nats. `value` is the
    heuristic's, for the mover.
    """
    from scipy.special import entr

    moves = with_predictors(moves, model)
    shares = np.full((len(moves), model.board.squares), np.nan, np.float32)
    iterations, surprise, value = np.full((3, len(moves)), np.nan)
    folds = moves.groupby([*UNIT, "fold"]).indices
    for fit, is_trusted in zip(fits.to_dict("records"), by_network(fits), strict=True):
        fold = tuple(fit[name] for name in [*UNIT, "fold"])
        if (rows := folds.get(fold)) is None:
            continue
        policy = model.policy(values := {name: fit[name] for name in model.names})
        own = moves.iloc[rows]
        positions, draws = Positions.of(own), seed_of(own, seed, "predict")
        if is_trusted and likelihood and likelihood.digest == fit["likelihood"]:
            shares[rows] = chances = likelihood.predict(positions, model, values)
        else:
            played = policy.simulate(positions, samples, draws, threads=threads)
            shares[rows] = played.counts / samples
            # One more sample, spread over the legal squares, keeps every surprise finite.
            chances = played.counts + 1 / positions.legal_moves(model.board).sum(axis=1)[:, None]
            chances /= samples + 1
        surprise[rows] = -np.log(chances[np.arange(len(own)), own["square"]])
        if isinstance(policy, SearchPolicy):
            value[rows] = policy.heuristic.values(positions)
        if early_stop and (timed := _stopping_early(policy, early_stop)):
            searches = timed.simulate(positions, -(-samples // 2), draws, threads=threads)
            iterations[rows] = searches.iterations
    table = moves[UNIT].assign(
        model=model.name,
        fold=moves["fold"],
        move=moves.groupby(UNIT).cumcount(),
        **moves.filter(["black", "white", "square", "response_time", MEMBER]),
        predicted=shares.argmax(axis=1),
        iterations=iterations,
        surprise=surprise,
        entropy=entr(shares.astype(float)).sum(axis=1),
        value=value,
    )
    shares_table = pd.DataFrame(shares, moves.index, probability_columns(model.board))
    return pd.concat([table, shares_table], axis=1)[~np.isnan(shares[:, 0])].reset_index(drop=True)


def by_network(fits: pd.DataFrame) -> pd.Series:
    """The fits whose network is nearer the engine than a few hundred of its own samples are."""
    known = fits.reindex(columns=TRUST)
    return (known["likelihood_kl"] <= LARGEST_KL) & known["network_disagrees"].eq(False)


def _stopping_early(policy: Policy, early_stop: int) -> SearchPolicy | None:
    """Lapses are switched off: they would scale every position alike, and only add noise."""
    if not isinstance(policy, SearchPolicy) or policy.planner.algorithm != "best_first":
        return None
    values = policy.parameters | {"lapse_rate": 0, "early_stop": early_stop}
    return SearchPolicy(policy.board, policy.planner, values)


def probability_columns(board: Board) -> list[str]:
    return [f"p{square}" for square in range(board.squares)]


def probabilities(predictions: pd.DataFrame, board: Board) -> Floats:
    """The model's move probabilities as an array: moves × squares."""
    return predictions[probability_columns(board)].to_numpy(float)


def stones_on(table: pd.DataFrame) -> pd.Series:
    """How many stones each row's position has."""
    return np.bitwise_count(table["black"] | table["white"]).astype(int)


def timed_moves(predictions: pd.DataFrame, board: Board) -> pd.DataFrame:
    """The rows from the middle of a game that have a response time and a prediction of it."""
    fewest, most = (stones * board.squares / 36 for stones in TIMED_STONES)
    middle = predictions[stones_on(predictions).between(fewest, most)]
    return middle.dropna(subset=["response_time", "iterations"])


def prediction_scores(predictions: pd.DataFrame, board: Board) -> pd.DataFrame:
    """For each unit and model: `accuracy`, `chance_accuracy` and `response_time_r` (Spearman's)."""
    keys = [*UNIT, "model"]
    by_move = predictions[keys].assign(
        accuracy=predictions["predicted"] == predictions["square"],
        chance_accuracy=1 / Positions.of(predictions).legal_moves(board).sum(axis=1),
    )
    scores = by_move.groupby(keys).mean()
    timing = {
        key: correlation(rows["response_time"].rank(), rows["iterations"].rank())
        for key, rows in timed_moves(predictions, board).groupby(keys)
    }
    return scores.assign(
        response_time_r=[timing.get(key, np.nan) for key in scores.index]
    ).reset_index()
