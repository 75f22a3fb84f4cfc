"""Sums of positive numbers that are held as logarithms, so that none underflows."""

import jax
import jax.numpy as jnp
from jax import Array

# Stands for log 0. A true -inf would turn into NaN when subtracted from itself.
LOG_ZERO = -(2.0**30)


def max_by(groups: Array, logs: Array, n_groups: int) -> Array:
    """Return each group's largest log, or `LOG_ZERO` if it is empty. `groups` must be sorted."""
    largest = jnp.full(n_groups, LOG_ZERO, logs.dtype)
    return largest.at[groups].max(logs, indices_are_sorted=True, mode="promise_in_bounds")


def log_sum_by(groups: Array, logs: Array, n_groups: int) -> Array:
    """Return the log of each group's sum, or `LOG_ZERO` if it is empty. `groups` must be sorted."""
    # Any scale near the largest term will do, and a CPU compares integers far faster.
    scales = max_by(groups, jnp.floor(logs).astype(jnp.int32), n_groups).astype(logs.dtype)
    terms = jnp.exp(logs - take(scales, groups))
    terms = jax.lax.platform_dependent(
        groups, terms, cpu=lambda _, terms: terms, default=add_in_order
    )
    sums = jax.ops.segment_sum(
        terms, groups, n_groups, indices_are_sorted=True, mode="promise_in_bounds"
    )
    # A group's largest term is at least 1, so the bound touches only empty groups.
    return scales + jnp.log(jnp.maximum(sums, 1.0))


def add_in_order(groups: Array, terms: Array) -> Array:
    """Move each group's sum into its last term, and leave zeros in the others.

    A GPU adds scattered terms in whatever order its threads arrive, so the rounding would differ
    from run to run. A scan has a fixed order, and zeros add up alike in any.
    """

    def join(left: tuple[Array, Array], right: tuple[Array, Array]) -> tuple[Array, Array]:
        (left_group, left_sum), (group, right_sum) = left, right
        return group, right_sum + jnp.where(left_group == group, left_sum, 0.0)

    _, running = jax.lax.associative_scan(join, (groups, terms))
    is_last = jnp.append(groups[1:] != groups[:-1], True)
    return jnp.where(is_last, running, 0.0)


def take(values: Array, rows: Array) -> Array:
    """Return `values[rows]` for rows that are known to exist."""
    return values.at[rows].get(mode="promise_in_bounds", wrap_negative_indices=False)
