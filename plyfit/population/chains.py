"""NumPyro's Hamiltonian Monte Carlo on the model, in blocks that one compiled program runs.

The data are its arguments, so a refitted surrogate or another prior costs no compilation.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import numpyro
from numpyro.distributions import biject_to
from numpyro.infer.hmc import hmc
from numpyro.infer.util import potential_energy

from plyfit.likelihood.autodiff import jax, jnp
from plyfit.population.model import Assumptions, Units, model
from plyfit.population.surrogate import Network

CHAINS, BLOCK = 4, 50

_TRAJECTORY = (1.5, 4.0)
"""Its length is drawn from this range, in SDs of the posterior. A draw then takes about half the
steps that NUTS takes to find its turn, and is as nearly independent."""
_MOST_STEPS = 256
_STEP = (0.4, 1.2)
"""After warm-up, a draw from this range scales the step, so that no sharp corner holds a chain."""
_BEND = 2.0
"""Offsets are sampled on a scale that is logarithmic beyond this, where their tails are light."""


class Data(NamedTuple):
    """The arguments of the model."""

    units: Units
    networks: Network
    search: Any
    assumed: Assumptions


@dataclass(frozen=True, eq=False)
class Chains:
    """Where the chains stand. They share a step size and a diagonal metric."""

    positions: Any
    variances: Any
    step: float
    divergences: int = 0

    @classmethod
    def start(cls, data: Data, rng: np.random.Generator) -> Self:
        """From scattered places, with the scales that a posterior of so many people has."""
        offsets, people = [*data.units.offset_shapes(), "short"], len(data.units.first_unit)
        shapes, _ = _sites(data)
        sizes = [np.prod(shape, dtype=int) for shape in shapes.values()]
        variances = np.repeat([0.5 if name in offsets else 1 / people for name in shapes], sizes)
        usual = np.repeat([2 * (name == "tails") - name.endswith("_sd") for name in shapes], sizes)
        return cls(usual + rng.uniform(-0.5, 0.5, (CHAINS, len(usual))), variances, 0.05)

    def run(
        self, data: Data, rng: np.random.Generator, blocks: int = 1, warm_up: bool = False
    ) -> tuple[Self, dict[str, Any]]:
        """The chains afterwards, and the draws of each of the model's variables by chain."""
        data, positions, found = jax.device_put(data), self.positions, []
        for _ in range(blocks):
            seeds = rng.integers(2**31, size=CHAINS, dtype=np.int32)
            shared = self.variances, np.float32(self.step), rng.random((BLOCK, 2)), warm_up
            path, *rest = jax.tree.map(np.array, _block(positions, seeds, data, *shared))
            positions = path[:, -1]
            found.append(rest)
        draws, steps, diverged = jax.tree.map(lambda *each: np.concatenate(each, axis=1), *found)
        after = replace(self, positions=positions, divergences=int(diverged.sum()))
        if warm_up:
            variances = np.sqrt(self.variances * path[:, BLOCK // 5 :].var(axis=(0, 1)))
            after = replace(after, variances=variances, step=float(np.median(steps[:, -1])))
        return after, draws


def _sites(data: Data) -> tuple[dict[str, tuple[int, ...]], dict[str, Any]]:
    """Each variable's shape without its constraint, and what gives it the constraint."""
    shapes, transforms = {}, {}

    def traced(data: Data) -> None:
        def zeros(site: dict[str, Any]) -> Any:
            if not site["is_observed"]:
                transforms[site["name"]] = transform = biject_to(site["fn"].support)
                shapes[site["name"]] = transform.inverse_shape(site["fn"].shape())
                return jnp.zeros(site["fn"].shape())
            return None

        with numpyro.validation_enabled(False):
            numpyro.handlers.substitute(model, substitute_fn=zeros)(*data)

    jax.eval_shape(traced, data)
    return shapes, transforms


@jax.jit
@partial(jax.vmap, in_axes=(0, 0, *[None] * 5))
def _block(
    start: Any, seed: Any, data: Data, variances: Any, step: Any, shares: Any, warm_up: Any
) -> Any:
    """The chains take as many steps as each other, so each matrix product serves them all."""
    (shapes, transforms), heavy = _sites(data), data.units.offset_shapes()
    ends = np.cumsum([np.prod(shape, dtype=int) for shape in shapes.values()])

    def named(position: Any) -> dict[str, Any]:
        parts = zip(shapes.items(), jnp.split(position, ends[:-1]), strict=True)
        found = {name: part.reshape(shape) for (name, shape), part in parts}
        return found | {name: _BEND * jnp.sinh(found[name] / _BEND) for name in heavy}

    def energy(position: Any) -> Any:
        values = named(position)
        stretches = sum(jnp.log1p((values[name] / _BEND) ** 2).sum() for name in heavy) / 2
        return potential_energy(model, data, {}, values) - stretches

    def transition(state: Any, shares: Any) -> Any:
        length, scale = shares * np.ptp([_TRAJECTORY, _STEP], 1) + np.min([_TRAJECTORY, _STEP], 1)
        size = jnp.where(warm_up, state.adapt_state.step_size, scale * step)
        state = state._replace(adapt_state=state.adapt_state._replace(step_size=size))
        longest = _MOST_STEPS * size * length / _TRAJECTORY[1]
        state = advance(state._replace(trajectory_length=jnp.minimum(length, longest)))
        draw = {name: transforms[name](each) for name, each in named(state.z).items()}
        return state, (state.z, draw, state.adapt_state.step_size, state.diverging)

    begin, advance = hmc(energy, algo="HMC")
    with numpyro.validation_enabled(False):
        state = begin(
            start,
            BLOCK,
            step_size=step,
            inverse_mass_matrix=variances,
            adapt_mass_matrix=False,
            trajectory_length=_TRAJECTORY[0],
            rng_key=jax.random.key(seed),
        )
        return jax.lax.scan(transition, state._replace(i=jnp.where(warm_up, 0, BLOCK)), shares)[1]
