"""A finished study, as the methods and the report describe it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from plyfit.data import UNIT, DataSettings
from plyfit.data.populations import as_members
from plyfit.data.summary import count_people
from plyfit.fitting import FitSettings
from plyfit.fitting.posterior import PosteriorSettings
from plyfit.games.board import Board
from plyfit.measures.flags import LEAST_EVIDENCE
from plyfit.models import Model
from plyfit.population.diagnostics import UNCONVERGED
from plyfit.report.effects import as_effects
from plyfit.results.comparisons import DEPARTURES, MEDIATION, MODEL_SELECTION, NORMS
from plyfit.results.fits import ALL_MOVES
from plyfit.results.population import CURVES, POOLED_EFFECTS, SAMPLING, SESSIONS
from plyfit.results.posteriors import INTERVALS, MODEL_FIT, POPULATION, PREDICTIVE_CHECKS
from plyfit.results.tables import KEY, PERSON, kind_of_unit
from plyfit.stats.settings import StatisticsSettings


def are_simulated(participants: pd.DataFrame) -> bool:
    """Simulated data say so in their ids or their experiment, wherever they are copied to."""
    names = pd.concat([participants[name] for name in PERSON])
    return bool(names.str.match(r"simulated\b").any())


@dataclass(frozen=True)
class Setup:
    """How a study was run."""

    data: DataSettings
    fit: FitSettings
    statistics: StatisticsSettings
    """With the model of each comparison named as the tables name it."""
    models: list[str]
    given_models: list[str]
    """Those whose fits were made elsewhere."""
    notices: list[str]
    """What reading the data had to say."""
    is_demo: bool
    posterior: PosteriorSettings = field(default_factory=PosteriorSettings)
    procedures: list[str] = field(default_factory=list)
    """What participants did in plyfit's own task."""
    labels: dict[str, str] = field(default_factory=dict)


def _empty(columns: Iterable[str]) -> Callable[[], pd.DataFrame]:
    return lambda: pd.DataFrame(columns=list(columns))


@dataclass(frozen=True, eq=False)
class Results:
    """A study's setup and its tables."""

    setup: Setup
    seed: int
    models: Sequence[Model]
    moves: pd.DataFrame
    exclusions: pd.DataFrame
    fits: pd.DataFrame
    reference: pd.DataFrame
    participants: pd.DataFrame
    ratings: pd.DataFrame
    comparisons: pd.DataFrame
    model_comparison: pd.DataFrame
    intervals: pd.DataFrame = field(default_factory=_empty(INTERVALS))
    pooled_effects: pd.DataFrame = field(default_factory=_empty(POOLED_EFFECTS))
    rivals: pd.DataFrame = field(default_factory=_empty(POOLED_EFFECTS))
    artefacts: pd.DataFrame = field(default_factory=_empty(POOLED_EFFECTS))
    curves: pd.DataFrame = field(default_factory=_empty(CURVES))
    sessions: pd.DataFrame = field(default_factory=_empty(SESSIONS))
    sampling: pd.DataFrame = field(default_factory=_empty(SAMPLING))
    population: pd.DataFrame = field(default_factory=_empty(POPULATION))
    mediation: pd.DataFrame = field(default_factory=_empty(MEDIATION))
    norms: pd.DataFrame = field(default_factory=_empty(NORMS))
    model_selection: pd.DataFrame = field(default_factory=_empty(MODEL_SELECTION))
    departures: pd.DataFrame = field(default_factory=_empty(DEPARTURES))
    model_fit: pd.DataFrame = field(default_factory=_empty(MODEL_FIT))
    predictive_checks: pd.DataFrame = field(default_factory=_empty(PREDICTIVE_CHECKS))

    @cached_property
    def effects(self) -> pd.DataFrame:
        """The one size of each effect."""
        return as_effects(self.pooled_effects if len(self.pooled_effects) else self.comparisons)

    @property
    def unconverged(self) -> set[str]:
        """The models whose chains disagree. All that is read from those draws is in doubt."""
        tables = self.effects, self.mediation, self.population
        rows = pd.concat(each.reindex(columns=["model", "r_hat"]) for each in tables)
        return set(rows.loc[rows["r_hat"] > UNCONVERGED, "model"])

    @property
    def posterior_models(self) -> list[str]:
        return list(self.intervals["model"].unique())

    @property
    def board(self) -> Board:
        return self.models[0].board

    @property
    def people(self) -> int:
        return count_people(self.moves)

    @property
    def unit(self) -> str:
        """What was fitted as one player."""
        return kind_of_unit(self.moves)

    @property
    def is_simulated(self) -> bool:
        return self.setup.is_demo or are_simulated(as_members(self.moves))

    @property
    def is_rough(self) -> bool:
        """Whether any fit was made with the `demo` preset."""
        return "preset" in self.fits and bool((self.fits["preset"] == "demo").any())

    @property
    def has_folds(self) -> bool:
        """Whether any fit held moves out."""
        return bool(self.fits["fold"].ne(ALL_MOVES).fillna(True).any())

    @property
    def people_left_out(self) -> int:
        """Those with moves, of which none remain."""
        had_moves = self.exclusions[self.exclusions["moves"] > 0]
        return count_people(pd.concat([as_members(self.moves)[UNIT], had_moves])) - self.people

    def shows_no_search(self, units: pd.DataFrame) -> pd.Series:
        """For rows of `participants`, whether their moves may be those of no search at all."""
        evidence = units[KEY].merge(self.model_fit, "left", KEY)["search_evidence"]
        return evidence.lt(LEAST_EVIDENCE).set_axis(units.index)

    def has(self, measure: str) -> bool:
        """Whether anyone has a value of this column of `participants`."""
        return bool(self.participants[measure].notna().any())
