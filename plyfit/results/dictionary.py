"""The data dictionary: what each column of each result table holds."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from plyfit.models import Model
from plyfit.results import population
from plyfit.results.fits import COLUMNS
from plyfit.results.labels import Label, label_of
from plyfit.results.tables import EVERYONE, MEMBER

_EXPERIMENT = {"experiment": "The experiment"}
_UNIT = {
    **_EXPERIMENT,
    "participant": "The person's id within the experiment",
    "condition": "The condition or session",
}
_MODEL = {"model": "The model"}
_KEY = _UNIT | _MODEL
_FOLD = {"fold": "The fold that was held out of the fit, from 1. A fit of all moves has 0"}
_MOVE = {"move": "The move's place among the unit's moves, from 0"}
_PLAYED = {
    "black": "The first player's stones before the move. Bit k is square k",
    "white": "The second player's stones before the move",
    "square": "The square that was played: columns × row + column, from 0 at the top left",
}
_TIME = {"response_time": "The seconds that the move took"}
_GAME = {
    "game": "The game's number",
    "move_number": "The stones on the board, plus 1",
    "opponent": "A participant's id, or computer and its level",
    "outcome": "win, loss or draw, for the participant",
    "timed_out": "Whether the game was lost on time",
}
_MOVES = {"moves": "How many moves it rests on"}
_PEOPLE = {"people": "How many people it rests on"}
_QUANTITY = {"quantity": "A parameter or a measure"}
_LEVEL = {"level": "The share of the posterior that an interval holds"}
_NOTE = {"note": "Remarks for the reader"}
_CHANCE = {"chance_nll": "The loss per move of a random legal move, in nats"}
_TEST = {
    "p": "The two-sided p value",
    "p_adjusted": "The same, corrected for there being several tests",
}
_FLAGS = {"flags": "Why the row deserves a second look, in words"}
_RATING = {
    "elo": "The Elo rating, from the games that were played",
    "elo_se": "Its standard error",
    "elo_pool": "The players who are linked by games or anchors. Ratings compare only within it",
}
_BLUNDERS = {
    "solved_share": "The share of the moves that the solver could judge",
    "blunder_rate": "The share of those that gave away a win or a draw",
}


def _ends(of: str, start: str = "") -> dict[str, str]:
    return {
        f"{start}low": f"The lower end of the interval of {of}",
        f"{start}high": f"The upper end of the interval of {of}",
    }


_PERSON = {
    **_KEY,
    "estimate": "What the parameters and the measures of the search are: posterior_median, the "
    "person's own, or best_fit, the mean over folds",
    **_MOVES,
    "planning_depth": "The length of the search's final best line, minus 1, in moves. It is "
    "averaged over the reference positions",
    "foresight": "How many of the opponent's moves the fitted person sees ahead, from 0 to 6, by "
    "the traps that they would avoid in the standard positions when they do not lapse",
    "best_move_rate": "The share of quiet standard positions in which the fitted person would "
    "keep the win or the draw",
    "branching_factor": "The moves that the search keeps at a node that it expands",
    "iterations": "The length of the search",
    "heuristic_quality": "Pearson's r between the heuristic and the reference positions' values",
    "heuristic_quality_fixed_scale": "The same, with the heuristic scaled as in the paper's text",
    "test_nll": "The loss per held-out move, in nats",
    **_CHANCE,
    "time_nll": COLUMNS["time_nll"].meaning,
    "accuracy": "The share of held-out moves that were the model's likeliest",
    "chance_accuracy": "The share that a random legal move would get right",
    "response_time_r": "Spearman's r between response times and the length of the search",
    **_BLUNDERS,
    **_RATING,
    "mostly_prior": "The quantities whose estimates the moves did not decide, joined by commas",
    **_FLAGS,
}

_OF_PREDICTION = {
    "surprise": "Minus the log probability of the move, in nats",
    "entropy": "The entropy of the model's probabilities in the position, in nats",
    "value": "The heuristic's value of the position for the mover, in SDs of the model's noise",
}
REGRESSORS = {
    **(_KEY | _FOLD | _MOVE),
    "game": _GAME["game"],
    "run": "The recording, as in your moves",
    "onset": "When the position appeared, in seconds, as in your moves",
    **_PLAYED,
    **_TIME,
    **_OF_PREDICTION,
    "searches": "How many simulated searches played the move",
    "lapse_given_move": "The chance that the move was a lapse, which searches nothing",
    **{
        f"{name}_given_move{ending}": meaning
        for name, what in {
            "depth": "planning depth",
            "iterations": "iterations",
            "squares": "number of squares searched",
        }.items()
        for ending, meaning in {
            "": f"The expected {what}, given that the model played this move",
            "_se": "Its standard error from simulation, if two or more searches played it",
        }.items()
    },
    "searched_N": "Given the move, the chance that the search looked beyond a stone on square N",
}

PRIORS = {
    "model": "The model",
    "experiment": "The experiment, if the settings differed between experiments",
    "used_for": "fits, posteriors, or both",
    "parameter": "The parameter",
    "scale": "The scale on which its prior is normal",
    "mean": "That normal's mean, on its scale. It is empty where the prior was flat",
    "sd": "That normal's SD",
    "loading": "Two parameters' priors correlate by the product of their loadings",
    "lower_bound": "The lowest value allowed, where the prior is cut off",
    "upper_bound": "The highest value allowed",
    "low": "The value that 2.5% of the prior lies below, within the bounds",
    "high": "The value that 2.5% of it lies above",
    "start": "Where the optimiser started, if one was used",
    "held_at": "Its value, if it was not fitted",
}

_EFFECTS = population.POOLED_EFFECTS
_COMPARISONS = {
    name: _EFFECTS[name]
    for name in _EFFECTS
    if re.fullmatch(
        "comparison|model|experiment|formula|outcome|term|contrast|kind|design|people|low|high|t"
        "|p_adjusted|effect_kind|obstacle|method|note|standardised.*|omnibus.*",
        name,
    )
} | {
    "estimate": "The regression's contrast on people's own estimates, in the outcome's units",
    "se": "Its standard error",
    "df": "The degrees of freedom of t",
    "p": _TEST["p"],
    "effect_size": "The effect in SDs of people's own estimates, or as a partial correlation",
    "omnibus_f": "The F of the whole term",
    "omnibus_df2": "The residual degrees of freedom of that F",
}

TABLES: dict[str, Mapping[str, str]] = {
    "participants": _PERSON,
    "intervals": {
        **(_KEY | _QUANTITY | _LEVEL),
        "median": "The person's own posterior median, as in participants",
        **_ends("their own posterior"),
        **_ends("the prior", "prior_"),
        "narrowed": "The share of the prior's SD that the moves took away, from 0 to 1",
        "mostly_prior": "Whether the moves took away less than half of the prior's variance, or, "
        "for the search, were only opening moves",
        "settled": "Whether the sampler reached its effective sample size, with a low Pareto k",
        "best_fit": "The mean of the best fits to the folds",
        "pooled": "The estimate with the study's population in place of the prior. Do not test it",
        **_ends("the pooled value", "pooled_"),
        **_NOTE,
    },
    "pooled_effects": _EFFECTS,
    "artefacts": {"check": "How the effect was estimated again", **_EFFECTS},
    "rivals": _EFFECTS,
    "curves": population.CURVES,
    "sessions": population.SESSIONS,
    "sampling": population.SAMPLING,
    "comparisons": _COMPARISONS,
    "population": {
        **(_MODEL | _EXPERIMENT | _QUANTITY | _PEOPLE | _LEVEL),
        "mean": "The population's mean, over its conditions and groups",
        **_ends("that mean"),
        "p": "For a weight or a coefficient, twice the chance that the mean has the other sign",
        "sd": "The SD of true values, without the error of measuring them",
        **_ends("that SD", "sd_"),
        **population.DIAGNOSTICS,
        **_NOTE,
    },
    "mediation": {
        "mediation": "Its place in statistics.mediations, from 1",
        **{name: _EFFECTS[name] for name in ("model", "experiment")},
        "cause": "Where the path starts",
        "mediator": "What the path leads through. Several are joined by +",
        "outcome": "Where the path ends",
        "adjusted_for": "The covariates",
        **{name: _EFFECTS[name] for name in ("contrast", "design")},
        **_PEOPLE,
        "path": "Which part of the effect the row gives",
        **{name: _EFFECTS[name] for name in ("estimate", "se", "low", "high", "p")},
        **(population.DIAGNOSTICS | population.REPEATED),
        **{name: _EFFECTS[name] for name in ("left_out", "fails", "obstacle")},
        **_NOTE,
    },
    "norms": {
        "norms": "The question's place in statistics.norms, from 1",
        **_KEY,
        **_MOVES,
        "covariates": "The person's values of what the norms are adjusted for",
        **_QUANTITY,
        **_LEVEL,
        "percentile": "The chance, in percent, that someone of the norms has a lower value",
        **_ends("the percentile", "percentile_"),
        "median": "The person's pooled value",
        **_ends("the person's value"),
        "norm_group": "Who the norms are",
        "norm_people": "How many people the norms rest on",
        "norm_median": "Where people of the norms with these covariates lie",
        "norm_mean": "Those people's mean",
        **_ends("those people's values", "norm_"),
        **_NOTE,
    },
    "model_fit": {
        **(_KEY | _MOVES),
        "loo_nll": "The leave-one-out loss per move, in nats, by the learnt likelihood",
        "loo_se": "Its standard error over moves",
        **_CHANCE,
        "high_pareto_k": "The moves whose Pareto k is above 0.7. Their losses are unreliable",
        "search_evidence": "The log Bayes factor of the model against itself with no search",
    },
    "predictive_checks": {
        **(_MODEL | _EXPERIMENT),
        "statistic": "A summary statistic of the chosen square",
        **_MOVES,
        "level": "The share of the replications that the interval holds",
        "observed": "Its mean over people's moves",
        "predicted": "The median of that mean over replications from their posteriors",
        **_ends("the replications"),
        "p": "Twice the share of replications that lie as far out on that side, uncorrected",
    },
    "model_comparison": {
        **(_MODEL | _PEOPLE),
        "test_nll": "The mean over people of the loss per held-out move, in nats",
        "difference": "That loss less the first model's. Positive is worse",
        "se": "The standard error of the difference, over people",
        **_ends("the difference"),
        **_TEST,
        "beats_baseline": "The people whom it predicts better than the first model does",
        "wins": "The people whom it predicts best. Ties are shared",
    },
    "model_selection": {
        **(_MODEL | _PEOPLE),
        "frequency": "The expected share of people who follow this model",
        "exceedance": "The chance that it is the most common model",
        "protected_exceedance": "The same, allowing that all models may be equally common",
        "omnibus_risk": "The chance that all are equally common",
    },
    "departures": {
        **_MODEL,
        "rank": "The order of the clear departures, from 1",
        "position": "The kind of position",
        "move": "The kind of move",
        **_PEOPLE,
        "moves": "The moves with a choice between such a move and another",
        "observed": "The share of those in which people played one",
        "expected": "The share in which the model does",
        "difference": "The observed share less the expected",
        **_ends("the difference"),
        **_TEST,
        "gain": "The loss per move that a bias for this kind would save, in nats",
    },
    "ratings": _UNIT | _RATING | {"games": "The games that count"},
    "exclusions": {
        **_UNIT,
        "reason": "Why moves were left out",
        "moves": "How many were left out",
        "detail": "What was found",
    },
    "timeouts": _UNIT | _GAME | {"puzzle": "The puzzle, if it was not a game"},
    "moves": {
        **(_UNIT | _PLAYED | _TIME | _GAME),
        "fold": "The fold that holds the move out, from 1",
        "practice": "Whether the game was practice",
        "started": "When the participant's run began, in seconds since 1970",
    },
    "sheet": _UNIT | _FLAGS,
    "games": _UNIT | _GAME,
    "fits": _KEY | _FOLD | {name: column.meaning for name, column in COLUMNS.items()},
    "held_out": {
        **(_KEY | _FOLD | _MOVE | _PLAYED | _CHANCE),
        "nll": "The move's held-out loss, in nats",
        "variance": "The variance that sampling gave that loss",
        "capped": "Whether sampling reached its cap, which makes the loss too low",
    },
    "traces": {
        **(_KEY | _FOLD),
        "step": "The round of the sampler, or the step of PyBADS",
        "stage": "What the fitter was doing",
        "searches": "The moves that had been evaluated by then",
        "nll": "The loss per fitted move there, in nats",
    },
    "statistics/MODEL/predictions": {
        **(_KEY | _FOLD | _MOVE | _PLAYED | _TIME),
        "predicted": "The model's likeliest square",
        "iterations": "The mean length of a search that stops early: the model's response time",
        **_OF_PREDICTION,
        "pN": "The probability that the model plays square N",
    },
    "statistics/MODEL/depth_curves": {
        **_KEY,
        "predictor": "A predictor of the model's formulas",
        "value": "Its value",
        "planning_depth": "Planning depth there, with the other predictors at their means",
    },
    "regressors/MODEL": REGRESSORS,
    "blunders/rates": {
        **(_UNIT | _MOVES | _BLUNDERS),
        "wins_given_away": "The moves that lost a sure win",
        "draws_given_away": "The moves that lost a sure draw",
    },
    "tournament/MODEL": {
        **_KEY,
        "elo": "The Elo rating of the unit's best fit, from games between the fits",
        "se": "Its standard error",
        **_ends("the rating"),
        **{name: f"The player's {name}" for name in ("games", "wins", "draws", "losses")},
        "points": "The wins, and half of the draws",
    },
    "puzzles": {
        **_PLAYED,
        "square": "The one move that wins",
        "depth": "The moves that the winner needs against the best defence",
        "position": "The position, as commands take it",
        "column": "With gravity, the winning column, from 1",
    },
    "paper/comparison": {
        "experiment": "The paper's experiment",
        "kind": "The kind of number",
        "quantity": "What it is a number of",
        "published": "The paper's number",
        "published_se": "Its standard error",
        "ours": "This study's number, from best fits",
        "our_se": "Its standard error",
        "margin": "The largest difference that counts as agreement",
        "verdict": "Whether the two agree",
    },
    "priors": PRIORS,
    "share_key": {
        **{name: _UNIT[name] for name in ("experiment", "participant")},
        "pseudonym": "The id in share/",
    },
}
"""By each file's name under results/, without its ending. A study adds its own columns."""

_FILES = re.compile(rf"(.*/)?results/({'|'.join(TABLES).replace('MODEL', '[^/]+')})\.csv")


def data_dictionary(
    models: Iterable[Model], participants: pd.DataFrame, moves: pd.DataFrame
) -> pd.DataFrame:
    """A row for each `table` and `column`, with its `meaning` and any `label` and `unit`."""
    parameters = {each.name: each.description for model in models for each in model.parameters}
    known = parameters | _PERSON
    for name in [*known]:
        for start in (f"{name}_", f"posterior_{name}_"):
            known = _ends(f"{name}, at posterior.level", start) | known
    own, sheet = participants.loc[:, :"flags"], participants.loc[:, "flags":].columns[1:]
    from_sheet = dict.fromkeys(sheet, "A column of the participant sheet")
    added = {
        "participants": {name: known[name] for name in own} | from_sheet,
        "sheet": {name.removeprefix("sheet_"): text for name, text in from_sheet.items()},
        "moves": dict.fromkeys(
            moves.columns.difference([*TABLES["moves"]]), "A column of the data"
        ),
        "fits": parameters,
        "traces": parameters,
    }
    if MEMBER in moves:
        member = {MEMBER: f"The id of the person who played the move, among {EVERYONE}"}
        for name in ("moves", "held_out", "statistics/MODEL/predictions"):
            added[name] = added.get(name, {}) | member
    tables = {name: {**columns, **added.get(name, {})} for name, columns in TABLES.items()}
    tables["participants"] = added["participants"]
    rows = []
    for table, columns in tables.items():
        for name, meaning in columns.items():
            # In the other tables, a name such as `moves` or `value` means something else.
            label = label_of(name) if table in ("participants", "sheet", "moves") else Label(name)
            rows.append([table, name, meaning, label.subject * (label.name != name), label.unit])
    return pd.DataFrame(rows, columns=["table", "column", "meaning", "label", "unit"])


def is_described(path: Path) -> bool:
    """Whether this is the CSV file of one of plyfit's own tables."""
    return bool(_FILES.fullmatch(path.as_posix()))
