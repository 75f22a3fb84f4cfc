"""Rows that form groups, such as the items of each case."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Float, Int, Real
from sampler_core.mcmc.devices import by_device

# Some rows' groups, and their terms.
Part = tuple[Int[Array, "row"], Real[Array, "row *rest"]]

# A GPU's sums keep this many binary places of each group's largest term.
_PLACES = 32


def take(values: Array, rows: Array | slice) -> Array:
    """Return `values[rows]` for rows that are known to exist."""
    return values.at[rows].get(mode="promise_in_bounds", wrap_negative_indices=False)


def unfused(values: Real[Array, "row *rest"]) -> Real[Array, "row *rest"]:
    """Keep XLA from fusing the steps before and after, which on a CPU it can't vectorise."""
    rows = jnp.arange(len(values))
    return by_device(
        cpu=lambda: _scatter("add", [(rows, values)], len(rows), 0), gpu=lambda: values
    )


def sum_by(
    groups: Int[Array, "row"], terms: Float[Array, "row *rest"], n: int
) -> Float[Array, "{n} *rest"]:
    """Add up each group's rows, in whatever order. No digit depends on a GPU's threads."""
    return sum_parts([(groups, terms)], n)


def sum_parts(parts: Sequence[Part], n: int) -> Float[Array, "{n} *rest"]:
    """Add up each group's rows over several arrays together."""
    return by_device(cpu=lambda: _scatter("add", parts, n, 0), gpu=lambda: _sum_exactly(parts, n))


def count_by(groups: Int[Array, "*row"], n: int) -> Int[Array, "{n}"]:
    """Return how many rows each group has."""
    return _scatter("add", [(groups.ravel(), jnp.ones(groups.size, jnp.int32))], n, 0)


def max_parts(parts: Sequence[Part], n: int, least: float) -> Real[Array, "{n} *rest"]:
    """Return each group's largest term."""
    return _scatter("max", parts, n, least)


def _scatter(how: str, parts: Sequence[Part], n: int, start: float) -> Real[Array, "{n} *rest"]:
    results = jnp.full((n, *parts[0][1].shape[1:]), start, parts[0][1].dtype)
    for groups, terms in parts:
        update = getattr(results.at[groups], how)
        results = update(terms, mode="promise_in_bounds", wrap_negative_indices=False)
    return results


def _sum_exactly(parts: Sequence[Part], n: int) -> Float[Array, "{n} *rest"]:
    """Add in fixed point, as whole numbers add up alike in any order.

    A GPU adds scattered terms as its threads arrive, so floats would round differently in each run.
    A term is cut into digits so short that no sum of them can overflow.
    """
    groups, terms = (jnp.concatenate(arrays) for arrays in zip(*parts, strict=True))
    # The bits of a positive float rise with it, and those of a NaN are the highest.
    sizes = jax.lax.bitcast_convert_type(jnp.abs(terms), jnp.int32)
    largest = jax.lax.bitcast_convert_type(max_parts([(groups, sizes)], n, 0), jnp.float32)
    largest = jnp.maximum(largest, np.finfo(np.float32).tiny)
    base_bits = min(30 - len(terms).bit_length(), 22)
    powers = 2.0 ** (base_bits * np.arange(1, -(-_PLACES // base_bits) + 1, dtype=np.float32))
    powers = powers.reshape(*[1] * terms.ndim, -1)
    shifted = (terms / take(largest, groups))[..., None] * powers
    higher = jnp.where(powers > powers.min(), jnp.trunc(shifted / powers.min()) * powers.min(), 0)
    digits = _scatter("add", [(groups, (jnp.trunc(shifted) - higher).astype(jnp.int32))], n, 0)
    return largest * sum(digits[..., at] / power for at, power in enumerate(powers.ravel()))
