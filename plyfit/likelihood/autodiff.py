"""JAX, on one thread: more would split sums, and so make results depend on the cores."""

import os

os.environ["PJRT_NPROC"] = "1"

import jax
import jax.numpy as jnp

__all__ = ["jax", "jnp"]
