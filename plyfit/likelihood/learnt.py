"""A model's learnt likelihood: a network, the region where it holds, and its error."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from plyfit.likelihood import network
from plyfit.likelihood.blas import one_thread
from plyfit.likelihood.inputs import Inputs, Singles, board_inputs, incidence, model_inputs
from plyfit.likelihood.observed import Observed
from plyfit.likelihood.person import MoveLikelihood, Variation
from plyfit.likelihood.prior import Prior
from plyfit.likelihood.simulations import SimulationDesign, search_alone
from plyfit.models.formulas import term_at, values_at
from plyfit.models.habit import HABIT_RATE, habit_shares
from plyfit.models.model import Model
from plyfit.models.policy import Floats
from plyfit.models.positions import TIME_BIN, Positions
from plyfit.models.times import time_edges
from plyfit.results.posteriors import nested, part_of, read_arrays, write_arrays

_POSITIONS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class LearntLikelihood:
    """A network that has learnt, from simulations alone, how often a model plays each move."""

    weights: Mapping[str, Singles]
    region: Prior
    """Its bounds are the values that were learnt."""
    kl: float = np.nan
    """The KL divergence from the engine in nats a move, on fresh positions, over the prior."""
    kl_se: float = np.nan
    searches: int = 0
    """How many it learnt from."""

    @cached_property
    def digest(self) -> str:
        """Names the weights."""
        content = b"".join(self.weights[name].tobytes() for name in sorted(self.weights))
        return hashlib.sha256(content).hexdigest()[:12]

    def of_moves(
        self, observed: Observed, model: Model, frozen: Mapping[str, float] | None = None
    ) -> MoveLikelihood:
        """The likelihood of these moves, as a function of the parameters that are not `frozen`."""
        positions, moves = observed.positions, np.arange(len(observed))
        model.policy(model.start).legal_squares(positions, observed.squares)
        legal = positions.legal_moves(model.board)
        terms = self.square_terms(positions, model)
        played, legal_first = terms[moves, observed.squares], np.argsort(~legal, kind="stable")
        rivals = (terms[moves[:, None], legal_first] - played[:, None]).astype(np.float16)
        habits, repeated = np.zeros((len(moves), 0)), np.zeros(len(moves))
        if model.has_habits:
            shares = habit_shares(positions, model.board)
            habits, repeated = shares[moves[:, None], legal_first], shares[moves, observed.squares]

        formulas: dict[str, Variation] = {}
        for place, each in enumerate(model.effects):
            own = Variation(each.parameter, each.link, each.limits, {})
            formulas.setdefault(each.parameter, own).coefficients[each.name] = place
        predictors = [term_at(each.term, positions, model.board) for each in model.effects]
        return MoveLikelihood(
            {
                name: each
                for name, each in self.weights.items()
                if name.startswith(network.POINT_HALF)
            },
            self.region,
            {**model.fixed, **(frozen or {})},
            tuple(formulas.values()),
            rivals,
            legal.sum(axis=1),
            np.reshape(predictors, (-1, len(moves))).T,
            network.length_terms(played),
            _time_bounds(positions, model),
            habits.astype(np.float32),
            repeated.astype(np.float32),
        )

    def inputs(self, positions: Positions, model: Model) -> Inputs:
        """The shipped network sees the board alone. Any other sees what its model adds."""
        seen = board_inputs(positions, model.board)
        if len(self.weights["square"]) == seen.squares.shape[-1]:
            return seen
        further = model_inputs(
            positions, SimulationDesign(search_alone(model, self.region.names), self.region)
        )
        return seen._replace(squares=np.concatenate([seen.squares, further], axis=-1))

    def square_terms(self, positions: Positions, model: Model) -> Singles:
        """Positions × squares × terms."""
        seen, parts = self.inputs(positions, model), []
        with one_thread():
            for first in range(0, len(positions), _POSITIONS_AT_ONCE):
                some = Inputs(*(each[:, first : first + _POSITIONS_AT_ONCE] for each in seen))
                parts.append(network.square_terms(self.weights, some, incidence(model.board)))
        return np.concatenate(parts, axis=1).swapaxes(0, 1)

    def probabilities(
        self, positions: Positions, model: Model, values: Mapping[str, Floats]
    ) -> tuple[Floats, Floats]:
        """At each position's own values: how often a search plays each square, and given the
        square, how often it has each length. There are no lengths unless the model has times."""
        squares = self.square_terms(positions, model)
        points = self.region.standardised({**model.fixed, **values})
        terms = network.point_terms(self.weights, points).transpose(1, 2, 0)
        logits = np.where(positions.legal_moves(model.board), (squares @ terms)[..., 0], -np.inf)
        return _softmax(logits), _softmax(network.length_terms(squares) @ terms[..., 1:])

    def predict(self, positions: Positions, model: Model, values: Mapping[str, float]) -> Floats:
        """How often the model plays each square, with its formulas, habits and lapses."""
        every = {**model.fixed, **values}
        own = {name: np.full(len(positions), value) for name, value in every.items()}
        own |= values_at(model.effects, every, positions, model.board)
        legal, rates = positions.legal_moves(model.board), np.c_[own.get("lapse_rate", 0)]
        searched = self.probabilities(positions, model, own)[0]
        if model.has_habits:
            habits = own[HABIT_RATE][:, None] * habit_shares(positions, model.board)
            searched = habits + (1 - habits.sum(axis=1, keepdims=True)) * searched
        return rates * legal / legal.sum(axis=1, keepdims=True) + (1 - rates) * searched

    def save(self, path: str | Path) -> None:
        arrays = nested("weights", self.weights) | nested("region", self.region.arrays())
        write_arrays(arrays | {"kl": self.kl, "kl_se": self.kl_se, "searches": self.searches}, path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        arrays = read_arrays(path)
        numbers = (arrays[name].item() for name in ("kl", "kl_se", "searches"))
        return cls(part_of(arrays, "weights"), Prior(**part_of(arrays, "region")), *numbers)


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True, initial=-np.inf))
    return odds / odds.sum(axis=-1, keepdims=True)


def _time_bounds(positions: Positions, model: Model) -> Floats:
    if not model.has_times:
        return np.full((len(positions), 2), [-np.inf, np.inf])
    edges = np.pad(time_edges(positions), ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
    bins = np.asarray(positions.predictor(TIME_BIN), int).clip(0)
    return np.take_along_axis(edges, bins[:, None] + [0, 1], axis=1)
