"""The `fit` section of a config."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from plyfit.errors import PlyfitError, unknown
from plyfit.fitting.space import Space
from plyfit.likelihood.recipe import Recipe, is_too_slow
from plyfit.models.model import Model
from plyfit.models.parameters import Range
from plyfit.models.priors import DEFAULT_PRIOR, NARROW_PRIOR
from plyfit.results.fits import RESERVED
from plyfit.results.migrations import current_fit_settings
from plyfit.settings import Settings

PresetName = Literal["fast", "bads", "thorough", "demo"]
FoldsBy = Literal["file", "move", "game"]

_BY_PARAMETER = ("bounds", "start", "frozen", "prior")


class Preset(NamedTuple):
    """What a preset spends at an effort of 1."""

    ess: float
    """The effective sample size of a fold's posterior."""
    repeats: float
    """Of inverse binomial sampling, for a held-out move."""
    optimiser_effort: float
    """Where PyBADS does the fitting."""
    learning_effort: float = 1


PRESETS = {
    "fast": Preset(ess=80, repeats=6, optimiser_effort=1),
    "bads": Preset(ess=80, repeats=40, optimiser_effort=1),
    "thorough": Preset(ess=800, repeats=100, optimiser_effort=4),
    "demo": Preset(ess=50, repeats=2, optimiser_effort=0.05, learning_effort=0.1),
}


class FitSettings(Settings):
    """How to fit. An entry for a parameter applies to every model that has the parameter."""

    preset: PresetName = "fast"
    """The method. `demo` is not for publication."""
    effort: float = Field(default=1.0, gt=0, le=1000)
    """Multiplies the draws of a fit and the simulations that score it: 4 halves their noise."""
    learning_effort: float = Field(default=1.0, gt=0, le=100)
    """Multiplies the simulations and the training of a likelihood that has to be learnt."""
    folds: int = Field(default=5, ge=2)
    """How many folds to draw."""
    folds_by: FoldsBy = "file"
    """What is dealt into folds. `file` keeps a file's own folds, and deals moves if it has none.
    For a population, it deals people."""
    folds_seeded_by: Literal["moves", "id"] = "moves"
    """`id` deals the folds that earlier fits under `given_fits` held out. `share` then
    refuses, since such folds confirm a guessed id."""
    all_moves: bool = False
    """Also fit all of a person's moves, as fold 0."""
    bounds: dict[str, Range] = Field(default_factory=dict)
    """[lowest, highest] for a parameter, in place of the model's."""
    start: dict[str, float] = Field(default_factory=dict)
    """Where the search for a parameter starts. Only PyBADS has a start, so it does the fitting."""
    frozen: dict[str, float] = Field(default_factory=dict)
    """Parameters to hold at a value. With all of them frozen, a fit only scores."""
    prior: dict[str, Range] = DEFAULT_PRIOR
    """[low, high], holding 95% of a parameter's prior. Others get a flat one; `false`: all do.
    PyBADS does the fitting if any is flat. `narrow` is a table that suits the published fits."""
    no_prior_for: tuple[str, ...] = ()
    """Experiments to fit without the prior, such as those that it comes from."""

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, given: Any) -> Any:
        return current_fit_settings(given) if isinstance(given, dict) else given

    @field_validator("prior", mode="before")
    @classmethod
    def _switch(cls, given: Any) -> Any:
        if isinstance(given, bool):
            return DEFAULT_PRIOR if given else {}
        return NARROW_PRIOR if given == "narrow" else given

    @field_validator("bounds", "prior")
    @classmethod
    def _ordered(cls, ranges: dict[str, Range]) -> dict[str, Range]:
        for name, (low, high) in ranges.items():
            if low >= high:
                raise ValueError(
                    f"{name}: [{low:g}, {high:g}] must go from low to high. "
                    "To hold a parameter at one value, list it under `frozen`"
                )
        return ranges

    def for_model(self, model: Model) -> Self:
        """These settings for `model`: its own prior by default, and its parameters only."""
        given = {key: getattr(self, key) for key in _BY_PARAMETER}
        if self.prior in (DEFAULT_PRIOR, NARROW_PRIOR):
            given["prior"] = {
                name: self.prior[name] if span == DEFAULT_PRIOR.get(name) else span
                for name, span in model.prior.items()
            }
        elif self.prior:
            given["prior"] = {each.name: each.prior() for each in model.effects} | self.prior
        own = {
            key: {name: entries[name] for name in model.names if name in entries}
            for key, entries in given.items()
        }
        return self.model_copy(update=own)

    def for_experiment(self, experiment: str) -> Self:
        """These settings as they apply to one experiment."""
        return self.model_copy(update={"prior": {}}) if experiment in self.no_prior_for else self

    def samples(self, model: Model) -> bool:
        """Whether fits come from the learnt likelihood's posterior, rather than from PyBADS.

        A posterior has no start, and needs a proper prior.
        """
        own = self.for_model(model)
        fitted = set(model.names) - set(own.frozen)
        is_flat = not own.prior or (fitted & set(model.prior)) - set(own.prior)
        needs_optimiser = self.preset == "bads" or own.start or is_flat or is_too_slow(model)
        return bool(fitted) and not needs_optimiser

    def recipe(self, model: Model) -> Recipe:
        """How to get a likelihood of `model` that holds wherever these settings let a fit look."""
        space = self.space(model)
        frozen = {name: (value, value) for name, value in space.frozen.items()}
        effort = self.learning_effort * PRESETS[self.preset].learning_effort
        return Recipe.of(model, space.bounds | frozen, effort)

    def space(self, model: Model) -> Space:
        """Where these settings let a fit of `model` look."""
        if taken := sorted(RESERVED.intersection(model.names)):
            raise PlyfitError(
                f"model {model.name}: {taken[0]} is the name of a column in the results of a fit. "
                "Give the parameter another name"
            )
        return Space(model, self.bounds, self.start, self.frozen, self.for_model(model).prior)

    def check(self, models: Iterable[Model]) -> None:
        """Raise an error for a parameter that none of `models` has, or a value one can't take."""
        known: dict[str, None] = {}
        for model in models:
            self.space(model)
            known |= dict.fromkeys(model.names)
        for key in _BY_PARAMETER:
            for name in getattr(self, key):
                if name not in known and not (key == "prior" and name in DEFAULT_PRIOR):
                    raise PlyfitError(f"{key}: {unknown('parameter', name, known)}")
