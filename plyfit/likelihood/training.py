"""Training the network on simulated blocks."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import optax

from plyfit.likelihood import network
from plyfit.likelihood.autodiff import jax, jnp
from plyfit.likelihood.inputs import Inputs, Singles
from plyfit.results.posteriors import read_arrays, write_arrays

_POSITIONS = 32
"""In a step, with all the points of their block."""
_WARM_UP, _SAVED_EVERY = 40, 500
_DECAY, _ADAM_RATE = 0.02, 0.3
_LEAST_SIZE = 0.01
"""Added to a tree's size, which can be 0, before its logarithm is learnt."""

# Muon (Jordan et al., 2024) steps the matrices, and Adam the biases. `_step` scales both.
_OPTIMISER = optax.chain(
    optax.clip_by_global_norm(1.0),
    optax.contrib.muon(
        1.0,
        weight_decay=_DECAY,
        adam_learning_rate=_ADAM_RATE,
        # A matrix is empty if the model fixes every parameter of its search.
        muon_weight_dimension_numbers=lambda weights: {
            name: optax.contrib.MuonDimensionNumbers()
            if np.ndim(each) == 2 and np.size(each)
            else None
            for name, each in weights.items()
        },
    ),
)


class Examples(NamedTuple):
    """A block, as the network sees it."""

    inputs: Inputs
    points: Any
    squares: Any
    """Positions × points, as is `log2_lengths`."""
    log2_lengths: Any
    trees: Any


def train(
    weights: network.Weights,
    blocks: Sequence[Examples],
    incidence: Singles,
    steps: int,
    rate: float,
    seed: int,
    checkpoint: Path,
    advance: Callable[[int], None],
) -> dict[str, Singles]:
    """The weights after `steps`, over which the learning rate falls from `rate` to 0."""
    done, (leaves, tree) = 0, jax.tree.flatten((weights, _OPTIMISER.init(weights)))
    if checkpoint.exists():
        stored = read_arrays(checkpoint)
        done, leaves = int(stored["done"]), [stored[str(number)] for number in range(len(leaves))]
    state = jax.tree.unflatten(tree, list(map(jnp.asarray, leaves)))
    advance(done)
    for step in range(done, steps):
        rng = np.random.default_rng([seed, step])
        block = blocks[int(rng.integers(len(blocks)))]
        rows = rng.choice(len(block.squares), _POSITIONS, replace=False)
        batch = block._replace(
            inputs=Inputs(*(each[:, rows] for each in block.inputs)),
            squares=block.squares[rows],
            log2_lengths=block.log2_lengths[rows],
        )
        share = min((step + 1) / _WARM_UP, 1 - step / steps)
        state = jax.block_until_ready(_step(*state, batch, incidence, rate * share))
        advance(1)
        if (step + 1) % _SAVED_EVERY == 0 or step + 1 == steps:
            arrays = {str(number): each for number, each in enumerate(jax.tree.leaves(state))}
            write_arrays({"done": step + 1, **arrays}, checkpoint)
    return {name: np.array(each) for name, each in state[0].items()}


@jax.jit
def _step(weights: Any, state: Any, batch: Examples, incidence: Any, rate: float) -> Any:
    updates, state = _OPTIMISER.update(jax.grad(_loss)(weights, batch, incidence), state, weights)
    return jax.tree.map(lambda old, update: old + rate * update, weights, updates), state


def _loss(weights: Any, batch: Examples, incidence: Any) -> Any:
    """The cross-entropy of moves and of lengths of search, and the gamma deviance of tree sizes."""
    squares = network.square_terms(weights, batch.inputs, incidence, jnp)
    points = network.point_terms(weights, batch.points, jnp)
    logits = jnp.where(batch.inputs.legal[..., None], squares @ points[0].T, -1e4)
    is_played = jnp.arange(len(squares))[:, None, None] == batch.squares
    loss = (jax.nn.logsumexp(logits, axis=0) - (logits * is_played).sum(axis=0)).mean()

    if len(points) > 1:
        played = jnp.einsum("sbp,sbk->pbk", is_played.astype(squares.dtype), squares)
        # A length is shared between the two knots around it.
        knots = network.LOG2_LENGTHS
        gaps = abs(batch.log2_lengths.T.clip(knots[0], knots[-1])[..., None] - knots)
        shares = jnp.maximum(1 - gaps / (knots[1] - knots[0]), 0)
        logits = jnp.einsum("pbk,jpk->pbj", network.length_terms(played, jnp), points[1:])
        loss += optax.softmax_cross_entropy(logits, shares).mean()

    log_ratios = jnp.log(batch.trees + _LEAST_SIZE) - network.log_tree_sizes(
        weights, batch.points, jnp
    )
    # Far above its estimate, a size pulls no harder, so that one point cannot swamp a step.
    capped = jnp.minimum(log_ratios, 2)
    return loss + (jnp.exp(capped) * (1 + log_ratios - capped) - log_ratios).mean() / 10
