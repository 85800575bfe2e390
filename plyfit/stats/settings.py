"""The `statistics` section of a study's config."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import pandas as pd
from pydantic import BeforeValidator, Field, PositiveFloat, field_validator, model_validator

from plyfit.errors import PlyfitError, unknown
from plyfit.formula import Formula, parse_formula
from plyfit.settings import OneOrMore, Settings

Check = Literal["recovery", "reliability", "model_recovery", "artefacts"]
Method = Literal["least_squares", "robust", "rank"]
_Text = Annotated[str, BeforeValidator(str)]


def check_method(method: str, formula: Formula) -> None:
    """Raise an error unless `method` can test `formula`."""
    if method not in get_args(Method):
        raise PlyfitError(unknown("method", method, get_args(Method)))
    is_curved = any(each.power > 1 or each.function == "s" for each in formula.predictors)
    if method == "rank" and (is_curved or max(map(len, formula.terms)) > 1):
        raise PlyfitError(
            "ranks keep neither interactions nor curves: join the terms by +, or use the method "
            "robust"
        )


class Asked(Settings):
    """A question about one `model`'s rows of the participants table, in one `experiment` or all."""

    def rows_of(self, participants: pd.DataFrame) -> pd.DataFrame:
        """The rows of the participants table that this is about."""
        wanted = self.model_dump(include={"model", "experiment"}, exclude_none=True)
        return participants[(participants[list(wanted)] == list(wanted.values())).all(axis=1)]


class Comparison(Asked):
    """A question about groups, conditions or covariates. Plain text stands for `formula`."""

    formula: str
    """Such as `planning_depth + feature_drop ~ group * condition + age`."""
    model: str | None = None
    """Whose fits to use. By default, the first model's."""
    experiment: str | None = None
    """Use only this experiment's people."""
    method: Method = "least_squares"
    """`robust` is Huber's regression, which outliers sway less. `rank` is Spearman's correlation,
    and compares groups by their ranks."""
    pairwise: bool = False
    """Compare every two levels of each factor, and not only each level with the first."""
    negligible: dict[str, PositiveFloat] = Field(default_factory=dict)
    """For an outcome, the size below which an effect counts as none, as in `{planning_depth: 0.5}`.
    It is in the units of the estimate: for a slope, per unit of the predictor."""

    _text_is = "formula"

    @field_validator("formula")
    @classmethod
    def _is_formula(cls, formula: str) -> str:
        parse_formula(formula)
        return formula

    @model_validator(mode="after")
    def _suits_method(self) -> Self:
        check_method(self.method, formula := parse_formula(self.formula))
        for name in self.negligible:
            if name not in (outcomes := list(map(str, formula.outcomes))):
                raise ValueError(f"negligible: {unknown('outcome', name, outcomes)}")
        return self

    def columns(self) -> list[str]:
        """The columns of the participants table that it names."""
        return _columns(parse_formula(self.formula))


class Norms(Asked):
    """People to place against a norm group of the study: a percentile each, with its interval."""

    group: dict[str, Annotated[tuple[_Text, ...], OneOrMore]] = Field(default_factory=dict)
    """Who gives the norms, by columns of the sheet, as in `{diagnosis: none}`. By default, all."""
    people: Annotated[tuple[str, ...], OneOrMore] = ()
    """The ids to place. By default, everyone outside `group`. They are left out of the norms."""
    measures: Annotated[tuple[str, ...], OneOrMore] = ()
    """Parameters or measures with a posterior. By default, planning depth, feature drop and
    heuristic quality, as far as the model has them."""
    adjust_for: Annotated[tuple[str, ...], OneOrMore] = ()
    """Covariates, as the terms of a formula: `[age, C(site)]`."""
    model: str | None = None
    """Whose posteriors to use. By default, the first model's."""
    experiment: str | None = None
    """Use only this experiment's people."""

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not (self.group or self.people):
            raise ValueError("name the norm `group`, or the `people` to place, or both")
        self.covariates()
        return self

    def covariates(self) -> Formula:
        """The terms of `adjust_for`, with no outcome."""
        return _terms(self.adjust_for)

    def columns(self) -> list[str]:
        """The columns that choose and adjust the norms."""
        return [*self.group, *_columns(self.covariates())]


class Mediation(Asked):
    """Do some measures carry an effect? Plain text such as `age -> planning_depth -> elo` stands
    for the first three keys."""

    cause: str
    """A column of the sheet, or `condition`. It may be in a function, as in `C(group, control)`."""
    mediator: str
    """A parameter or measure, or several joined by `+`."""
    outcome: str
    """A number, such as `elo`, a column of the sheet or another fitted value."""
    adjust_for: Annotated[tuple[str, ...], OneOrMore] = ()
    """Covariates of both steps, as the terms of a formula."""
    model: str | None = None
    """Whose posteriors to use. By default, the first model's."""
    experiment: str | None = None
    """Use only this experiment's people."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        if len(names := re.split(r"\s*(?:-+>|→)\s*", given.strip())) != 3:
            raise ValueError(f"'{given}' is not of the form age -> planning_depth -> elo")
        return dict(zip(("cause", "mediator", "outcome"), names, strict=True))

    @model_validator(mode="after")
    def _is_a_path(self) -> Self:
        formula = self.formula()
        mediators, outcomes = (_terms([each]).predictors for each in (self.mediator, self.outcome))
        is_distinct = len({each.column for each in formula.outcomes}) == len(mediators) + 1
        if not (is_distinct and len(outcomes) == len(_terms([self.cause]).predictors) == 1):
            raise ValueError("cause, mediator and outcome must be three different columns")
        cause, *others = (each.column for term in formula.terms for each in term)
        if formula.terms[0][0].function in ("s", "poly"):
            raise ValueError("a path is a straight line, so the cause cannot be in s() or poly()")
        if cause in others:
            raise ValueError(f"adjust_for cannot hold the cause, {cause}")
        return self

    def formula(self) -> Formula:
        """`mediators + outcome ~ cause + covariates`. The cause is the first term."""
        terms = " + ".join([self.cause, *self.adjust_for])
        return parse_formula(f"{self.mediator} + {self.outcome} ~ {terms}")

    def columns(self) -> list[str]:
        """The columns of the participants table that it names."""
        return _columns(self.formula())


def _columns(formula: Formula) -> list[str]:
    return [each.column for each in (*formula.outcomes, *formula.predictors)]


def _terms(terms: tuple[str, ...] | list[str]) -> Formula:
    return Formula((), parse_formula(f"measure_ ~ {' + '.join(terms)}").terms if terms else ())


class StatisticsSettings(Settings):
    """What is worked out from the fits, and what the report shows."""

    comparisons: tuple[Comparison, ...] = ()
    """Formulas to test, each with a figure."""
    correction: Literal["holm", "bonferroni", "fdr_bh", "none"] = "holm"
    """How p values are corrected for there being several, over all `comparisons` together."""
    mediations: tuple[Mediation, ...] = ()
    """Indirect effects to estimate, such as `age -> planning_depth -> elo`."""
    norms: tuple[Norms, ...] = ()
    """People to place against a norm group, each on a page of their own."""
    positions: str | None = None
    """Where depth and heuristic quality are measured: `paper`, `simulated`, or a file of positions.
    By default the paper's, if the board is 9x4 and they can be had."""
    exact_values: bool = False
    """Judge heuristic quality by the solver's values, where `solver.max_nodes` settle them."""
    depth_samples: int = Field(default=2, ge=1, le=1000)
    """Searches of each of those positions for each fold."""
    depth_every: int = Field(default=1, ge=1)
    """Search only every nth of those positions."""
    samples: int = Field(default=500, ge=10, le=100_000)
    """Simulations of each of a person's moves, for its probabilities where no learnt likelihood
    gives them. Half as many predict its response time."""
    predict: tuple[str, ...] = ()
    """The experiments whose moves are simulated in this way. By default, all."""
    early_stop: int = Field(default=50, ge=1, le=100_000)
    """To predict response times, a search stops once its best move has stood for this long."""
    models: tuple[str, ...] = ()
    """The models to simulate and draw. By default, all. The others are still compared by loss."""
    elo_anchors: Path | None = None
    """A table of `player` and `elo`: ratings to hold fixed, such as that of `computer 3`."""
    report_checks: tuple[Check, ...] = ()
    """Checks to run with every run, and to show in the report."""
    share_columns: tuple[str, ...] = ()
    """The sheet's columns that may go into the export for sharing. By default, none."""

    @field_validator(
        *("comparisons", "mediations", "norms", "predict", "models", "report_checks"),
        "share_columns",
        mode="before",
    )
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        return given if isinstance(given, list | tuple) else [] if given is None else [given]

    def columns(self) -> set[str]:
        """The columns of the participants table that any question names."""
        questions: list[Comparison | Mediation | Norms] = [*self.comparisons, *self.mediations]
        return {name for each in [*questions, *self.norms] for name in each.columns()}
