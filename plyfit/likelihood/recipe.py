"""Which likelihood a model gets: a shipped one, or one of its own that starts from `main`'s."""

import fcntl
import logging
import math
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
from platformdirs import user_cache_path

from plyfit.io.progress import Progress, progress_bar
from plyfit.likelihood import network, shipped
from plyfit.likelihood.inputs import Singles, model_inputs
from plyfit.likelihood.learning import LearningRound, learn
from plyfit.likelihood.learnt import LearntLikelihood
from plyfit.likelihood.prior import Prior
from plyfit.likelihood.simulations import SimulationDesign, played_positions, search_alone
from plyfit.models.builtin import FOCUS_AND_HABIT, MAIN
from plyfit.models.habit import HABIT_RATE
from plyfit.models.model import Model
from plyfit.models.parameters import PARAMETERS, Parameter, Range
from plyfit.models.priors import loadings_under
from plyfit.models.search import TreeSearch
from plyfit.models.times import TIME_PRIOR
from plyfit.players.sampling import SampledPolicy
from plyfit.provenance import FIT_VERSION, digest

log = logging.getLogger(__name__)

GOOD_ENOUGH = 0.025
"""Learning ends at this KL divergence, in nats a move."""
LARGEST_KL = 0.03
"""Above this, the report warns."""

_FIRST_ROUND, _ROUNDS = LearningRound(blocks=20, steps=900, rate=0.002, checks=300), 4


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that decides a likelihood. No one's moves are part of it, and nor is a study's seed."""

    model: Model
    """The search alone, with its parameters' bounds as wide as fits need them."""
    has_times: bool
    effort: float

    @classmethod
    def of(cls, model: Model, ranges: Mapping[str, Range], effort: float = 1.0) -> Self:
        """For fits that look within the model's bounds, and within these `ranges`."""
        # A formula can take a move to its limits, but it never reaches 0 on a log link.
        varied = {
            each.parameter: [end for end in each.limits if end or each.link != "log"]
            for each in model.effects
        }
        exact = {"lapse_rate", HABIT_RATE, *TIME_PRIOR, *(each.name for each in model.effects)}
        known = PARAMETERS | {each.name: each for each in model.parameters}
        ranges = {name: (value, value) for name, value in model.fixed.items()} | dict(ranges)
        parameters = [
            _widened(known[name], *ranges.get(name, ()), *varied.get(name, ()))
            for name in dict.fromkeys([*model.names, *varied])
            if name not in exact and name in known
        ]
        search = search_alone(model, [each.name for each in parameters]).adding(*parameters)
        return cls(search, model.has_times, effort)

    @cached_property
    def shipped(self) -> LearntLikelihood | None:
        """The shipped network that has learnt all that is asked, if one has."""
        asked = _ranges(self.model)
        for learnt in (shipped.design().model, Recipe.of(FOCUS_AND_HABIT, {}).model):
            region = _ranges(learnt)
            if (
                (self.model.board, self.model.planner) == (learnt.board, learnt.planner)
                and not self.has_times
                and asked.keys() == region.keys()
                and all(
                    region[n][0] <= low and high <= region[n][1] for n, (low, high) in asked.items()
                )
            ):
                return shipped_likelihood(learnt.name)
        return None

    @cached_property
    def key(self) -> str:
        """Names the likelihood before it is learnt."""
        model, start = self.model, shipped_likelihood().digest
        spans = [model.prior.get(name) for name in model.names]
        return digest(model.fingerprint(), spans, self.has_times, self.effort, start, FIT_VERSION)

    def likelihood(self, folder: str | Path | None = None, threads: int = 1) -> LearntLikelihood:
        """A shipped one, or the one in `folder`, which is learnt if it is not there yet.

        The folder is by default the user's cache.
        """
        if self.shipped:
            return self.shipped
        path = Path(folder or user_cache_path("plyfit"), "likelihoods", f"{self.key}.npz")
        if not path.exists():
            title = f"Learning the likelihood of {self.model.name}"
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.with_suffix(".lock").open("a") as lock, progress_bar(title) as progress:
                with suppress(OSError):  # without locks, the same work may only be done twice
                    fcntl.flock(lock, fcntl.LOCK_EX)
                if not path.exists():
                    self.learn(path, threads, progress)
        return LearntLikelihood.load(path)

    def learn(self, path: Path, threads: int = 1, progress: Progress | None = None) -> None:
        """Store the likelihood at `path`. Until then, a folder beside it holds the work so far."""
        work = path.with_suffix(".learning")
        rounds = [_FIRST_ROUND.times(self.effort * 2**number) for number in range(_ROUNDS)]
        learnt = self.learnt(rounds, GOOD_ENOUGH / math.sqrt(self.effort), work, threads, progress)
        if learnt.kl > LARGEST_KL:
            log.warning(
                "The likelihood of model %s is %.3f nats a move from the engine, which is rough. "
                "Raise fit.learning_effort.",
                self.model.name,
                learnt.kl,
            )
        learnt.save(path)
        shutil.rmtree(work, ignore_errors=True)

    def learnt(
        self,
        rounds: Sequence[LearningRound],
        good_enough: float,
        folder: Path,
        threads: int = 1,
        progress: Progress | None = None,
    ) -> LearntLikelihood:
        """As `plyfit.likelihood.learning.learn`, from `main`'s weights."""
        model = self.model
        loadings = loadings_under(model.prior)
        searched = [each for each in model.parameters if each.name != "lapse_rate"]
        design = SimulationDesign(model, Prior.of(searched, model.prior, loadings))
        prior = Prior.of(model.parameters, model.prior, loadings)
        start, seed = self._start(design), shipped.SEED + 1
        return learn(start, design, prior, rounds, good_enough, seed, folder, threads, progress)

    def _start(self, design: SimulationDesign) -> LearntLikelihood:
        """`main`'s network, with room for this model's inputs, parameters and times."""
        old, new, weights = (
            shipped_likelihood().region,
            design.prior,
            dict(shipped_likelihood().weights),
        )
        rng = np.random.default_rng(shipped.SEED)
        further = model_inputs(played_positions(design, 1, rng), design).shape[-1]
        weights["square"] = np.pad(weights["square"], ((0, further), (0, 0)))

        # A parameter that both have keeps its effect. One that this model fixes is a constant.
        typical = dict(zip(old.names.tolist(), old.unscaled(old.mean), strict=True))
        steps = new.unscaled(new.mean + np.eye(len(new) + 1, len(new)) * new.sd / 100)
        values = {**typical, **self.model.fixed, **dict(zip(new.names, steps.T, strict=True))}
        places = np.broadcast_to(old.standardised(values), (len(new) + 1, len(old)))
        for half in network.POINT_HALF:
            first: Singles = weights[f"{half} 0"]
            unseen = rng.normal(0, 0.1, (len(new), first.shape[1]))
            kept = 100 * (places[:-1] - places[-1]) @ first
            weights[f"{half} 0"] = np.where(np.isin(new.names, old.names)[:, None], kept, unseen)
            weights[f"{half} 0 bias"] = weights[f"{half} 0 bias"] + places[-1] @ first
        if self.has_times:
            # At first, every search has the length of a geometric budget.
            bias = np.zeros((len(network.LOG2_LENGTHS), network.TERMS))
            bias[:, 0] = np.maximum(network.LOG2_LENGTHS * np.log(2) - 2**network.LOG2_LENGTHS, -8)
            weights["point 3"] = np.pad(weights["point 3"], ((0, 0), (0, bias.size)))
            weights["point 3 bias"] = np.append(weights["point 3 bias"], bias)
        return LearntLikelihood({name: w.astype(np.float32) for name, w in weights.items()}, new)


def is_too_slow(model: Model) -> bool:
    """Whether the model is a player that is asked for one move at a time. Millions take hours."""
    is_search = isinstance(model.planner, TreeSearch)
    return not is_search and isinstance(model.policy(model.start), SampledPolicy)


@cache
def shipped_likelihood(name: str = MAIN.name) -> LearntLikelihood:
    return LearntLikelihood.load(shipped.weights_of(name))


def _ranges(model: Model) -> dict[str, Range]:
    """The values that each parameter of the search can take."""
    ranges = {name: (value, value) for name, value in model.fixed.items()}
    ranges |= {each.name: each.bounds for each in model.parameters}
    return {name: ends for name, ends in ranges.items() if name != "lapse_rate"}


def _widened(parameter: Parameter, *values: float) -> Parameter:
    ends = [*parameter.bounds, *filter(math.isfinite, values)]
    return replace(parameter, bounds=(min(ends), max(ends)))
