"""A study's questions, all answered from the draws of its one model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from plyfit.data import UNIT
from plyfit.data.context import counted
from plyfit.fitting.posterior import Posterior
from plyfit.formula import Formula, Variable, parse_formula
from plyfit.likelihood.blas import one_thread
from plyfit.population import diagnostics
from plyfit.population.artefacts import values_without_effects
from plyfit.population.curves import curve_rows
from plyfit.population.draws import SOME_DRAWS, quantities_of
from plyfit.population.effects import effects_on, finished_rows, regression_rows
from plyfit.population.estimands import (
    Estimand,
    Row,
    estimate_from_draws,
    estimate_from_observed,
    has_converged,
    repeat,
)
from plyfit.population.mediation import about_mediation, paths_of, regressions_of
from plyfit.population.norms import Placing
from plyfit.population.predictors import NeededTerms, Predictors, observed_terms
from plyfit.population.summary import pooled_people, population_rows, sampling_row
from plyfit.results import population as columns
from plyfit.results.comparisons import MEDIATION, NORMS
from plyfit.results.posteriors import POPULATION
from plyfit.results.tables import EVERYONE, KEY
from plyfit.stats import remarks
from plyfit.stats.design import Untestable
from plyfit.stats.effects import check_table, corrected
from plyfit.stats.settings import Asked, Comparison, Mediation, StatisticsSettings

if TYPE_CHECKING:
    from plyfit.population.sampler import Sampler

EFFECTS, REPEATS, DESCRIPTION = "effects", "repeats", "description"
"""What can be read from the model: the questions' answers; their repeats, rivals and curves; the
population and its people."""

TABLES = {
    "pooled_effects": list(columns.POOLED_EFFECTS),
    "rivals": list(columns.POOLED_EFFECTS),
    "curves": list(columns.CURVES),
    "mediation": MEDIATION,
    "norms": NORMS,
    "population": POPULATION,
    "sessions": list(columns.SESSIONS),
    "sampling": list(columns.SAMPLING),
    "people": columns.POOLED_PEOPLE,
    "without_effects": None,
}
ROUGH = "the likelihood's surrogate is off by more than 1 nat for"
_MOST_EXTENSIONS = 2


@dataclass(eq=False)
class _Task:
    """One outcome of a comparison, or a mediation."""

    question: Comparison | Mediation
    about: Row
    regressions: list[tuple[Variable, Formula]]
    estimands: list[Estimand] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    @property
    def columns(self) -> set[str]:
        return {v.column for outcome, f in self.regressions for v in (outcome, *f.predictors)}

    def prepare(self, table: pd.DataFrame, fitted: Sequence[str]) -> None:
        question, (outcome, formula) = self.question, self.regressions[-1]
        try:
            if isinstance(question, Mediation):
                self.estimands = [paths_of(question, table, fitted)]
            else:
                self.estimands = effects_on(outcome, formula, question, table, fitted)
        except Untestable as reason:
            self.refuse(str(reason))

    def refuse(self, reason: str) -> None:
        verb = "estimated" if isinstance(self.question, Mediation) else "tested"
        self.estimands, self.rows = (
            [],
            [{"obstacle": "untestable", "note": f"not {verb}: {reason}"}],
        )

    def finish(self, participants: pd.DataFrame) -> None:
        if not self.estimands:
            return
        rows, used = self.estimands[0].rows, self.estimands[0].projections[0].split.rows
        notes = list(remarks.on_rows(self.question.rows_of(participants), used, self.columns))
        if isinstance(self.question, Comparison):
            rows = list(finished_rows(self.estimands, self.question))
        for row in rows:
            if row.get("r_hat", 1) > diagnostics.UNCONVERGED:
                row["obstacle"] = row["obstacle"] or "not_converged"
            self.rows.append(row | {"note": "; ".join(filter(None, [*notes, row["note"]]))})


def pool_study(
    participants: pd.DataFrame,
    posteriors: Iterable[Posterior],
    statistics: StatisticsSettings,
    level: float = 0.95,
    *,
    draws: int = 500,
    seed: int = 0,
    width: float = 1.0,
    wanted: Sequence[str] = (EFFECTS, REPEATS, DESCRIPTION),
) -> dict[str, pd.DataFrame]:
    """Each of `TABLES`. Each planning model is pooled alone, and so is each experiment, unless a
    question spans several. `draws` are for each chain."""
    participants = participants.reset_index(drop=True)
    by_key = {each.key: each for each in posteriors}
    own = pd.Series([by_key.get(tuple(key)) for key in participants[KEY].to_numpy()], dtype=object)
    tasks = list(_tasks(statistics, participants))
    found: dict[str, list[Row]] = defaultdict(list)
    with one_thread():
        people = participants[own.notna() & (participants["participant"] != EVERYONE)]
        for table, fitted in _scopes(people, own, tasks, statistics):
            scope = _Scope(table, own[table.index].tolist(), fitted, tasks, statistics)
            if any(each.estimands for each in scope.tasks) or DESCRIPTION in wanted:
                for name, rows in scope.read(wanted, level, draws, seed, width):
                    found[name] += rows
    for task in tasks:
        if not (task.estimands or task.rows):
            _answer_from_observed(task, participants, seed)
        task.finish(participants)
        is_path = isinstance(task.question, Mediation)
        found["mediation" if is_path else "pooled_effects"] += [task.about | r for r in task.rows]
    tables = {name: _table(found[name], names) for name, names in TABLES.items()}
    for name in ("pooled_effects", "rivals"):
        tables[name] = corrected(tables[name], statistics.correction)
    return tables


def _tasks(statistics: StatisticsSettings, participants: pd.DataFrame) -> Iterator[_Task]:
    for place, each in enumerate(statistics.comparisons, 1):
        check_table(each.rows_of(participants), formula := parse_formula(each.formula))
        about = {"comparison": place, "model": each.model, "experiment": each.experiment or ""}
        about |= {"formula": each.formula, "method": each.method, "pooled": False}
        for outcome in formula.outcomes:
            yield _Task(each, about | {"outcome": str(outcome)}, [(outcome, formula)])
    for place, path in enumerate(statistics.mediations, 1):
        yield _Task(path, {"mediation": place} | about_mediation(path), regressions_of(path))


def _scopes(
    table: pd.DataFrame, own: pd.Series, tasks: list[_Task], statistics: StatisticsSettings
) -> Iterator[tuple[pd.DataFrame, list[str]]]:
    for _, rows in table.groupby("model", sort=False):
        fitted = quantities_of(own[rows.index].tolist())
        asked: list[Asked] = [each.question for each in tasks if each.columns & {*fitted}]
        if any(q.rows_of(rows)["experiment"].nunique() > 1 for q in (*asked, *statistics.norms)):
            yield rows, fitted
        else:
            yield from ((each, fitted) for _, each in rows.groupby("experiment", sort=False))


class _Scope:
    """The units that are pooled together, and the questions about them."""

    def __init__(
        self,
        table: pd.DataFrame,
        posteriors: list[Posterior],
        fitted: list[str],
        tasks: list[_Task],
        statistics: StatisticsSettings,
    ) -> None:
        self._table, self._posteriors = table, posteriors
        self._fitted = fitted
        self.tasks = [t for t in tasks if t.columns & {*fitted} and len(t.question.rows_of(table))]
        self._predictors = Predictors(table)
        for task in self.tasks:
            task.prepare(table, fitted)
            for projection in (p for each in task.estimands[:1] for p in each.projections):
                terms = observed_terms(projection.formula, projection.outcome, fitted)
                block = NeededTerms(projection.split.rows, terms)
                if projection.quantities and (refusal := self._predictors.add(block)):
                    task.refuse(refusal)
        self._placings = {
            place: (placing := Placing(each, table), self._predictors.add(placing.block))
            for place, each in enumerate(statistics.norms, 1)
            if len(each.rows_of(table))
        }

    def read(
        self, wanted: Sequence[str], level: float, draws: int, seed: int, width: float
    ) -> Iterator[tuple[str, list[Row]]]:
        """Sample the model and answer the tasks. It yields the rows of the other tables."""
        from plyfit.population.chains import CHAINS
        from plyfit.population.sampler import Sampler

        units, fitted = self._predictors.units(), self._fitted
        estimands = [each for task in self.tasks for each in task.estimands]
        draws = draws if estimands else min(draws, SOME_DRAWS // CHAINS)
        sampler = Sampler(self._table, self._posteriors, units, draws, seed, width)
        described = fitted if DESCRIPTION in wanted else []
        for extensions in range(_MOST_EXTENSIONS + 1):
            estimate_from_draws(estimands, sampler.population)
            population, sessions = population_rows(sampler, described, level)
            if extensions == _MOST_EXTENSIONS or has_converged(estimands, population, draws):
                break
            sampler.extend()
        if not described:
            asked = [name for name in fitted if any(name in each.quantities for each in estimands)]
            population = population_rows(sampler, asked, level)[0]
        unbounded = {row["quantity"]: row["note"] for row in population if "mean" not in row}
        for task in self.tasks:
            for name in sorted(task.columns & unbounded.keys()):
                task.refuse(f"of {name}, {unbounded[name]}")
        estimands = [each for task in self.tasks for each in task.estimands]
        sized = [name for name in fitted if name not in unbounded]
        if REPEATS in wanted:
            repeat(estimands, sampler)
            if rough := sampler.rough_units:
                for row in (row for each in estimands for row in each.rows):
                    row["note"] = "; ".join(
                        filter(None, [row["note"], f"{ROUGH} {counted(rough, 'unit')}"])
                    )
            yield from self._beside_the_effects(sampler, sized)
        for place, (placing, refusal) in self._placings.items():
            rows = placing.rows(sampler, sized, level, refusal)
            yield "norms", [{"norms": place} | row for row in rows]
        if DESCRIPTION in wanted:
            yield from (("population", population), ("sessions", sessions))
            yield "sampling", [sampling_row(sampler, self._predictors)]
            yield "people", pooled_people(sampler, sized, level).to_dict("records")
            yield "without_effects", values_without_effects(sampler.population).to_dict("records")

    def _beside_the_effects(
        self, sampler: "Sampler", sized: list[str]
    ) -> Iterator[tuple[str, list[Row]]]:
        """For each comparison on observed predictors, its curves and its other parameters."""
        by_comparison: dict[int, list[_Task]] = defaultdict(list)
        for task in self.tasks:
            predictors = {each.column for each in task.regressions[0][1].predictors}
            if task.estimands and "comparison" in task.about and not predictors & {*self._fitted}:
                by_comparison[task.about["comparison"]].append(task)
        for tasks in by_comparison.values():
            about, comparison = tasks[0].about, tasks[0].question
            assert isinstance(comparison, Comparison)
            projections = [each.estimands[0].projections[0] for each in tasks]
            yield "curves", [about | row for row in curve_rows(sampler.population, projections)]
            asked, formula = {each.outcome.column for each in projections}, projections[0].formula
            rivals = [
                effects_on(Variable(name), formula, comparison, self._table, self._fitted)
                for name in self._posteriors[0].prior.names.tolist()
                if name in sized and name not in asked and name in self._table
            ]
            estimate_from_draws(
                [each for own in rivals for each in own], sampler.population, SOME_DRAWS
            )
            found = (row for own in rivals for row in finished_rows(own, comparison))
            yield "rivals", [about | row for row in found]


def _answer_from_observed(task: _Task, participants: pd.DataFrame, seed: int) -> None:
    table = task.question.rows_of(participants)
    if isinstance(task.question, Comparison):
        task.rows = regression_rows(
            table.reset_index(drop=True), *task.regressions[0], task.question
        )
    else:
        task.prepare(table, ())
        for each in task.estimands:
            estimate_from_observed(each, np.random.default_rng(seed))


def _table(rows: list[Row], names: list[str] | None) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=names)
    texts = table.columns.intersection(columns.TEXTS)
    return table.assign(
        **{name: table[name].astype(object).fillna("").astype(str) for name in texts}
    )


def pool_effects(
    participants: pd.DataFrame,
    posteriors: Sequence[Posterior],
    comparisons: Sequence[Comparison],
    correction: str = "holm",
    *,
    draws: int = 500,
    seed: int = 0,
    width: float = 1.0,
    repeats: bool = True,
) -> pd.DataFrame:
    """The table of pooled effects: each comparison's contrasts, from the model of the study.

    Each of its four chains keeps `draws`. `width` multiplies the scales of the population's prior.
    Without `repeats`, the effects are not checked under other assumptions.
    """
    statistics = StatisticsSettings.model_validate(
        {"comparisons": comparisons, "correction": correction}
    )
    wanted = (EFFECTS, REPEATS)[: 1 + repeats]
    tables = pool_study(
        participants, posteriors, statistics, draws=draws, seed=seed, width=width, wanted=wanted
    )
    return tables["pooled_effects"]


def population_tables(
    posteriors: Sequence[Posterior],
    sheet: pd.DataFrame,
    comparisons: Sequence[Comparison] = (),
    level: float = 0.95,
    *,
    draws: int = 500,
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The mean and SD of each quantity in each experiment; and each unit's pooled estimates.

    A unit is pooled with those like it: in its condition, and in the columns of the `sheet` that
    the `comparisons` name.
    """
    units = pd.DataFrame(
        dict(zip(KEY, each.key, strict=True)) | each.values().median().to_dict()
        for each in posteriors
    )
    units = units.merge(sheet[[*UNIT, *sheet.columns.difference(units.columns)]], "left", UNIT)
    asked = [
        each.model_copy(update={"model": model})
        for each in comparisons
        for model in units["model"].unique()
        if {*each.columns()} <= {*units}
    ]
    statistics = StatisticsSettings(comparisons=tuple(asked))
    tables = pool_study(
        units, posteriors, statistics, level, draws=draws, seed=seed, wanted=[DESCRIPTION]
    )
    return tables["population"], tables["people"]
