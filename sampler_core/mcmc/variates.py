"""Random variates, without loops."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.mcmc.positives import LOG_ZERO, Positives

if TYPE_CHECKING:
    from jaxtyping import Float, PRNGKeyArray


def uniform(key: PRNGKeyArray, n: int) -> Float[Array, "{n}"]:
    """Draw from the open interval (0, 1), evenly on both sides of a half."""
    return jax.random.uniform(key, (n,), jnp.float32) + 2.0**-24


def exponential(key: PRNGKeyArray, shape: tuple[int, ...]) -> Float[Array, "..."]:
    """Draw Exp(1) times."""
    return -jnp.log(uniform(key, prod(shape))).reshape(shape)


def try_log_gamma(
    for_normal: Float[Array, "*n"], for_test: Float[Array, "*n"], shapes: Float[Array, "*n"]
) -> Float[Array, "*n"]:
    """Try once for each log X, X ~ Gamma(shape, 1), from two uniforms. A failure is `LOG_ZERO`.

    This is one round of Marsaglia and Tsang (2000), which succeeds at least 95% of the time. The
    chance depends on the shape alone, never on a chain's state, so a Gibbs update that keeps its
    old value on a failure is still exact.
    """
    normal = 2**0.5 * jax.lax.erf_inv(2 * for_normal - 1)
    small = shapes < 1
    d = jnp.where(small, shapes + 1, shapes) - 1 / 3
    step = jnp.maximum(normal * jax.lax.rsqrt(9 * d), -1 + 1e-6)
    log_root = jnp.log1p(step)
    # The paper's test, with the terms that cancel at large shapes taken out.
    log_chance = normal**2 / 6 + d * (3 * (log_root - step) - step**3)
    slack = jnp.log(for_test) - log_chance

    # Gamma(a) is Gamma(a + 1) U^(1/a), and on a success exp(slack) is itself a fresh uniform.
    boost = slack * jnp.where(small, 1 / shapes, 0.0)
    return jnp.where(slack < 0, jnp.log(d) + 3 * log_root + boost, LOG_ZERO)


def at_rate(tries: Positives, rates: Positives, otherwise: Positives | int) -> Positives:
    """Turn Gamma(shape, 1) tries into Gamma(shape, rate). A failure or no rate is `otherwise`."""
    return (tries / rates).where(tries.nonzero & rates.nonzero, otherwise)


def log_dirichlet(
    random: np.random.Generator, shapes: Float[np.ndarray, "*batch part"]
) -> Float[np.ndarray, "*batch part"]:
    """Draw log shares along the last axis, with NumPy. They stay finite at any shape."""
    logs = np.log(random.gamma(shapes + 1)) - random.exponential(size=shapes.shape) / shapes
    return np.asarray(logs - np.logaddexp.reduce(logs, axis=-1, keepdims=True))
