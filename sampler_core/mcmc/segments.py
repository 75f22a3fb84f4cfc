"""Rows that form groups, such as the items of each case."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Float, Int, Real, Shaped
from sampler_core.mcmc.devices import by_device

Arrays = TypeVar("Arrays")
# Some rows' groups, and their terms.
Part = tuple[Int[Array, "row"], Real[Array, "row *rest"]]

# A GPU's sums keep this many binary places of their scale, such as a group's largest term.
_PLACES = 32
_TINY = float(np.finfo(np.float32).tiny)


def take(values: Array, rows: Array | slice) -> Array:
    """Return `values[rows]` for rows that are known to exist."""
    return values.at[rows].get(mode="promise_in_bounds", wrap_negative_indices=False)


def unfused(values: Real[Array, "row *rest"]) -> Real[Array, "row *rest"]:
    """Keep XLA from fusing the steps before and after, which on a CPU it can't vectorise."""
    rows = jnp.arange(len(values))
    return by_device(
        cpu=lambda: _scatter("add", [(rows, values)], len(rows), 0), gpu=lambda: values
    )


def stored(arrays: Arrays) -> Arrays:
    """Have a GPU work these out once and store them, where XLA would do so again for each use."""
    return by_device(cpu=lambda: arrays, gpu=lambda: jax.lax.optimization_barrier(arrays))


def sum_by(
    groups: Int[Array, "row"], terms: Float[Array, "row *rest"], n: int
) -> Float[Array, "{n} *rest"]:
    """Add up each group's rows, in whatever order. No digit depends on a GPU's threads."""
    return sum_parts([(groups, terms)], n)


def sum_parts(parts: Sequence[Part], n: int) -> Float[Array, "{n} *rest"]:
    """Add up each group's rows over several arrays together."""
    return by_device(cpu=lambda: _scatter("add", parts, n, 0), gpu=lambda: _sum_exactly(parts, n))


def log_sum_parts(parts: Sequence[Part], n: int, least: float) -> Float[Array, "{n} *rest"]:
    """Add up numbers that are held as logarithms. An empty group gets `least`."""

    def scaled(scales: Float[Array, "n *rest"]) -> list[Part]:
        return [(groups, jnp.exp(logs - take(scales, groups))) for groups, logs in parts]

    def on_a_cpu() -> tuple[Array, Array]:
        # Any scale near the largest term will do, and a CPU compares integers far faster.
        floors = [(groups, jnp.floor(logs).astype(jnp.int32)) for groups, logs in parts]
        scales = max_parts(floors, n, least).astype(jnp.float32)
        return scales, _scatter("add", scaled(scales), n, 0)

    def on_a_gpu() -> tuple[Array, Array]:
        scales = max_parts([_joined(parts)], n, least)  # NaN if any term is
        return scales, _sum_fractions(*_joined(scaled(scales)), n)

    scales, sums = by_device(cpu=on_a_cpu, gpu=on_a_gpu)
    # A group's largest term is at least 1, so the bound touches only empty groups.
    return scales + jnp.log(jnp.maximum(sums, 1.0))


def sum_columns(
    groups: Int[Array, "row"], columns: Sequence[Float[Array, "row"]], n: int
) -> list[Float[Array, "{n}"]]:
    """Add up each group's rows in each column, where all the groups' terms are of like size.

    A GPU keeps the places of a column's largest term, which it finds faster than each group's. A
    NaN may so spread to the whole column.
    """

    def on_a_gpu() -> list[Array]:
        sizes = _reduce([abs(column) for column in columns], jnp.maximum, _TINY)
        scaled = [(column / size)[:, None] for column, size in zip(columns, sizes, strict=True)]
        # A stack of the columns would take a kernel of its own.
        fractions = jnp.select([*np.eye(len(columns), dtype=bool)[:, None]], scaled)
        return [*map(jnp.multiply, _sum_fractions(groups, fractions, n).T, sizes)]

    return by_device(cpu=lambda: [sum_by(groups, column, n) for column in columns], gpu=on_a_gpu)


def sum_within(
    bound: float, groups: Int[Array, "row"], terms: Float[Array, "row"], n: int
) -> Float[Array, "{n}"]:
    """Add up each group's terms, which must be numbers from `-bound` to `bound`.

    A GPU keeps the places of the bound, and so need not look for the largest term.
    """
    return by_device(
        cpu=lambda: sum_by(groups, terms, n),
        gpu=lambda: bound * _sum_fractions(groups, terms / bound, n),
    )


def totals(*columns: Shaped[Array, "row"]) -> list[Float[Array, ""]]:
    """Add up each column. A GPU takes them all in one kernel."""
    floats = [column.astype(jnp.float32) for column in columns]
    return by_device(cpu=lambda: [*map(jnp.sum, floats)], gpu=lambda: _reduce(floats, jnp.add, 0))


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


def _reduce(columns: Sequence[Array], how: Callable[..., Array], start: float) -> list[Array]:
    """Reduce all the columns in one operation, which XLA can't part into several kernels."""
    starts = [jnp.array(start, column.dtype) for column in columns]
    results: list[Array] = jax.lax.reduce([*columns], starts, lambda *ab: [*map(how, *ab)], [0])
    return results


def _joined(parts: Sequence[Part]) -> Part:
    groups, terms = (jnp.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return groups, terms


def _sum_exactly(parts: Sequence[Part], n: int) -> Float[Array, "{n} *rest"]:
    """Add in fixed point, with each group's largest term for its scale. A NaN is the largest."""
    groups, terms = _joined(parts)
    largest = jnp.maximum(max_parts([(groups, abs(terms))], n, 0), _TINY)
    return largest * _sum_fractions(groups, terms / take(largest, groups), n)


def _sum_fractions(
    groups: Int[Array, "row"], fractions: Float[Array, "row *rest"], n: int
) -> Float[Array, "{n} *rest"]:
    """Add terms from -1 to 1 in fixed point, as whole numbers add up alike in any order.

    A GPU adds scattered terms as its threads arrive, so floats would round differently in each run.
    A term is cut into digits so short that no sum of them can overflow.
    """
    base_bits = min(30 - len(fractions).bit_length(), 22)
    powers = 2.0 ** (base_bits * np.arange(1, -(-_PLACES // base_bits) + 1, dtype=np.float32))
    powers = powers.reshape(*[1] * fractions.ndim, -1)
    shifted = fractions[..., None] * powers
    higher = jnp.where(powers > powers.min(), jnp.trunc(shifted / powers.min()) * powers.min(), 0)
    digits = _scatter("add", [(groups, (jnp.trunc(shifted) - higher).astype(jnp.int32))], n, 0)
    return jnp.asarray(sum(digits[..., at] / power for at, power in enumerate(powers.ravel())))
