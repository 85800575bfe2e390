"""A finished study, as the methods paragraph and the report describe it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from plyfit.data import UNIT, DataSettings
from plyfit.data.summary import count_people
from plyfit.fitting import FitSettings
from plyfit.fitting.posterior import PosteriorSettings
from plyfit.games.board import Board
from plyfit.measures.estimates import is_pooled
from plyfit.models import Model
from plyfit.population.artefacts import NO_EFFECT, WIDER_PRIOR
from plyfit.results.comparisons import DEPARTURES, MEDIATION, MODEL_SELECTION, NORMS
from plyfit.results.fits import ALL_MOVES
from plyfit.results.posteriors import INTERVALS, POPULATION
from plyfit.results.tables import PERSON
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
    models: list[str]
    given_models: list[str]
    """Those whose fits were made elsewhere."""
    notices: list[str]
    """What reading the data had to say."""
    is_demo: bool
    posterior: PosteriorSettings = field(default_factory=PosteriorSettings)
    procedures: list[str] = field(default_factory=list)
    """What participants did in plyfit's own task."""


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
    intervals: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=INTERVALS))
    pooled_effects: pd.DataFrame | None = None
    artefacts: pd.DataFrame | None = None
    mediation: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=MEDIATION))
    norms: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=NORMS))
    model_selection: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=MODEL_SELECTION)
    )
    departures: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=DEPARTURES))
    population: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=POPULATION))

    @property
    def board(self) -> Board:
        return self.models[0].board

    @property
    def people(self) -> int:
        return count_people(self.moves)

    @property
    def is_simulated(self) -> bool:
        return self.setup.is_demo or are_simulated(self.participants)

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
        return count_people(pd.concat([self.moves[UNIT], had_moves[UNIT]])) - self.people

    def pooled_rows(self, comparison: int | None = None) -> pd.DataFrame:
        """The pooled effects of one comparison, or of all. Empty unless something was pooled."""
        table = self.pooled_effects
        if table is None or not is_pooled(table).any():
            return self.comparisons[:0]
        return table if comparison is None else table[table["comparison"] == comparison]

    def checked_effects(self) -> pd.DataFrame:
        """Each pooled effect, with the columns of its checks ending in `_without` and `_wider`."""
        if self.artefacts is None:
            return self.comparisons[:0]
        table, rows = self.pooled_rows(), self.artefacts
        contrast = ["comparison", "outcome", "term", "contrast", "design"]
        for check, ending in ((NO_EFFECT, "_without"), (WIDER_PRIOR, "_wider")):
            own = rows[rows["check"] == check]
            table = table.merge(own, "left", contrast, suffixes=("", ending))
        return table[is_pooled(table)]

    def has(self, measure: str) -> bool:
        """Whether anyone has a value of this column of `participants`."""
        return bool(self.participants[measure].notna().any())
