"""One person against a norm group: a percentile, with an interval.

The interval holds three things that are unknown: the person's value, the values of those in the
norm group, and the mean and spread of the population that so few people stand for. All of it is
worked out in normal scores, on which that population is taken to be normal.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from plyfit.data import UNIT
from plyfit.data.context import counted
from plyfit.data.covariates import loosely
from plyfit.errors import PlyfitError, unknown
from plyfit.fitting.posterior import Posterior
from plyfit.formula import Formula, Variable
from plyfit.measures.intervals import interval_table, median_and_ends
from plyfit.models.policy import Floats
from plyfit.population.plausible import (
    FEWEST_SPARE,
    has_quantity,
    plausible_scores,
    posterior_of_rows,
)
from plyfit.results.comparisons import NORMS
from plyfit.results.posteriors import ENDS
from plyfit.results.tables import KEY, PERSON
from plyfit.seeds import derive_seed
from plyfit.stats.design import Untestable, build_design, variable_values
from plyfit.stats.formatting import listed, number
from plyfit.stats.numbers import as_people
from plyfit.stats.regression import is_full_rank
from plyfit.stats.remarks import MOVES_RATIO
from plyfit.stats.settings import Norms

USUAL_MEASURES = ("planning_depth", "feature_drop", "heuristic_quality")
FEWEST_MOVES = 20
NOT_PLACED = "not placed: "
_DRAWS = 8000
_PERSON_SPREAD = 3
"""The SD of the person's prior, in SDs of the norm group: wide, so that no one is pulled in."""


def against_norms(
    participants: pd.DataFrame,
    posteriors: Sequence[Posterior],
    questions: Sequence[Norms],
    *,
    level: float = 0.95,
    draws: int = 500,
    seed: int = 0,
) -> pd.DataFrame:
    """A row for each question, person and measure. Without a percentile, `note` says why."""
    rows = [
        {"norms": place, **row}
        for place, each in enumerate(questions, 1)
        for row in _placed(each, each.rows_of(participants), posteriors, level, draws, seed)
    ]
    return pd.DataFrame(rows, columns=NORMS)


def percentile_draws(
    own: Floats, norm_scores: Floats, design: Floats, at: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """Draws of a person's percentile, and of the mean and SD of the norms for people like them.

    `own` are draws of their normal score under its standard normal prior. `norm_scores` has
    plausible values (draws × people) with the predictors `design`, and `at` are the person's.
    """
    from scipy.special import ndtr

    solver, df = np.linalg.pinv(design), len(design) - design.shape[1]
    coefficients = norm_scores @ solver.T
    squares = ((norm_scores - coefficients @ design.T) ** 2).sum(axis=1)
    picked = np.arange(_DRAWS) % len(norm_scores)
    spread = np.sqrt(squares[picked] / rng.chisquare(df, _DRAWS))
    mean = rng.normal((coefficients @ at)[picked], spread * np.linalg.norm(at @ solver))

    # Under the general prior, moves that say little would put the person wherever that prior lies
    # beside the norms. So it is swapped for a wide one around them. The draws keep their shape.
    variance = min(max(own.var(), 1e-8), 1)
    prior_precision = np.maximum(_PERSON_SPREAD * spread, 1) ** -2
    precision = np.maximum(1 / variance - 1, abs(own.mean()) / 3) + prior_precision
    pull = own.mean() * (precision - prior_precision + 1)
    standard = (rng.choice(own, _DRAWS) - own.mean()) / max(own.std(), 1e-4)
    score = (pull + mean * prior_precision) / precision + standard / np.sqrt(precision)
    return 100 * ndtr((score - mean) / spread), mean, spread


def _placed(
    question: Norms,
    table: pd.DataFrame,
    posteriors: Sequence[Posterior],
    level: float,
    draws: int,
    seed: int,
) -> Iterator[dict[str, Any]]:
    table = table.reset_index(drop=True)
    own, covariates = posterior_of_rows(table, posteriors), question.covariates()
    ids = as_people(table)[PERSON].fillna("")
    is_norm = _in_group(table, question)
    is_named = table["participant"].isin(question.people) | ids["participant"].isin(question.people)
    chosen = own.index.intersection(table.index[is_named if question.people else ~is_norm])
    if chosen.empty:
        raise PlyfitError("statistics.norms: no one is outside the group. Name some `people`")
    person = ids.groupby(PERSON).ngroup()
    described = listed([f"{k} is {listed(v, 'or')}" for k, v in question.group.items()] or [""])
    pooled: dict[tuple[Any, ...], Floats] = {}

    for row in chosen:
        posterior, others = own[row], table[is_norm & (person != person[row])]
        intervals = interval_table([posterior], level).set_index("quantity")
        about = table.loc[row, KEY].to_dict() | {
            "moves": posterior.moves,
            "covariates": _covariates_of(table.loc[row], covariates),
            "level": level,
            "norm_group": described,
        }
        usual = [name for name in USUAL_MEASURES if name in intervals.index]
        for name in question.measures or usual or intervals.index:
            found, notes = about | {"quantity": name}, []
            try:
                if name not in intervals.index:
                    raise Untestable(f"this study gives no posterior of {name}")
                if posterior.moves < FEWEST_MOVES:
                    moves = counted(posterior.moves, "move")
                    raise Untestable(f"it takes {FEWEST_MOVES} moves, and there are only {moves}")
                if intervals.loc[name, "narrowed"] < 0.05:
                    raise Untestable("this person's moves taught next to nothing about it")
                found |= intervals.loc[name, ENDS].to_dict()
                known = [i for i in others.index if i in own.index and has_quantity(own[i], name)]
                norm, design, at = _norm_group(table, row, known, person, covariates)
                if (key := (name, *norm, design.tobytes())) not in pooled:
                    pooled[key] = plausible_scores(
                        own[norm].tolist(),
                        name,
                        design[:, 1:],
                        np.arange(len(norm)),
                        draws,
                        derive_seed(seed, "norms", name),
                    )
                rng = np.random.default_rng(derive_seed(seed, "norms", name, *posterior.key))
                percentiles, mean, spread = percentile_draws(
                    posterior.normal_scores(name), pooled[key], design, at, rng
                )
                shares = median_and_ends(level)
                middle = np.quantile(rng.normal(mean, spread), shares)
                low, high = np.quantile(percentiles, shares[1:])
                # The mean is the chance that someone of the norms is lower. Unlike the median, it
                # stays moderate while their spread is unknown.
                found |= _ends("percentile", [np.clip(percentiles.mean(), low, high), low, high])
                found |= _ends("norm", posterior.at_normal_scores(name, middle), "norm_median")
                found["norm_people"] = len(norm)
                notes = [intervals.loc[name, "note"], *_cautions(table, row, norm, own, covariates)]
                if not all(each.settled for each in own[norm]):
                    notes.append("some posteriors of the norm group did not settle")
            except Untestable as reason:
                notes = [f"{NOT_PLACED}{reason}"]
            yield found | {"note": "; ".join(filter(None, notes))}


def _ends(name: str, values: Iterable[float], middle: str = "") -> dict[str, float]:
    return dict(zip((middle or name, f"{name}_low", f"{name}_high"), values, strict=True))


def _in_group(table: pd.DataFrame, question: Norms) -> pd.Series:
    inside = pd.Series(True, table.index)
    for column, wanted in question.group.items():
        labels = variable_values(table, Variable(column, "C"))
        spellings = {loosely(each): each for each in labels.cat.categories}
        for value in wanted:
            if loosely(value) not in spellings:
                raise PlyfitError(f"statistics.norms: {unknown(column, value, spellings)}")
        inside &= labels.isin([spellings[loosely(value)] for value in wanted])
    return inside


def _covariates_of(row: pd.Series, covariates: Formula) -> str:
    values = row[list(dict.fromkeys(each.column for each in covariates.predictors))].dropna()
    return ", ".join(
        f"{name} {value if isinstance(value, str) else format(value, 'g')}"
        for name, value in values.items()
    )


def _norm_group(
    table: pd.DataFrame, row: int, candidates: list[int], person: pd.Series, covariates: Formula
) -> tuple[pd.Index, Floats, Floats]:
    """One row for each person of the norms, their predictors, and those of `row`."""
    conditions = table.loc[candidates, "condition"]
    if (is_same := conditions == table.loc[row, "condition"]).any():
        conditions = conditions[is_same]
    elif conditions.nunique() > 1:
        raise Untestable(
            "the norm group has several conditions, none this one: name one in `group`"
        )
    rows = conditions.index[~person[conditions.index].duplicated()].union([row])
    predictors = pd.DataFrame(index=rows)
    if covariates.terms and len(rows) > 1:
        for each in covariates.predictors:
            if pd.isna(variable_values(table, each)[row]):
                raise Untestable(f"this person has no value of {each.column}")
        found = build_design(table.loc[rows], covariates)
        predictors = pd.DataFrame(found.matrix, found.data.index)
    norm = predictors.index.drop(row)
    # Centred on the norms, so that everyone who is placed against them can share one pooled model.
    centred = (predictors - predictors.loc[norm].mean()).round(9) + 0.0
    centred.insert(0, "intercept", 1.0)
    if len(norm) < (needed := centred.shape[1] + FEWEST_SPARE):
        raise Untestable(f"it takes a norm group of {needed} people, and this has {len(norm)}")
    if not is_full_rank(design := centred.loc[norm].to_numpy()):
        names = listed(dict.fromkeys(each.column for each in covariates.predictors))
        raise Untestable(f"the norm group does not vary enough in {names} to adjust for it")
    return norm, design, centred.loc[row].to_numpy()


def _cautions(
    table: pd.DataFrame, row: int, norm: pd.Index, own: pd.Series, covariates: Formula
) -> Iterator[str]:
    for column in dict.fromkeys(each.column for each in covariates.predictors):
        values = table.loc[norm, column]
        is_number = pd.api.types.is_numeric_dtype(values)
        if is_number and not values.min() <= table.loc[row, column] <= values.max():
            span = f"{number(values.min())} to {number(values.max())}"
            yield f"this person's {column} lies outside the norm group's, {span}"
    moves = sorted([own[row].moves, float(np.median([each.moves for each in own[norm]]))])
    if moves[1] >= MOVES_RATIO * moves[0]:
        fewer = "fewer" if own[row].moves == moves[0] else "more"
        yield f"this person made far {fewer} moves than the norms, which can shift a percentile"
    for name in UNIT[::2]:
        if table.loc[row, name] not in table.loc[norm, name].tolist():
            yield f"the norm group played in another {name}"
