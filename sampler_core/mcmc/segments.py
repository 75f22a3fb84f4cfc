"""Consecutive rows that form groups, such as the items of each case."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import jax
import jax.numpy as jnp
from jax import Array

from sampler_core.mcmc.positives import add_in_order, take

if TYPE_CHECKING:
    from jaxtyping import Float, Int, Real, Shaped


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Segments:
    """Each row's group, in rising order. `width` is their length, if all have the same."""

    groups: Int[Array, "row"]
    n: int = field(metadata={"static": True})
    width: int | None = field(metadata={"static": True})

    def sum(self, values: Float[Array, "row"]) -> Float[Array, "group"]:
        """Return each group's sum."""
        return sum_by(self.groups, values, self.n)

    def max(self, values: Real[Array, "row"]) -> Real[Array, "group"]:
        """Return each group's largest value."""
        return jax.ops.segment_max(values, self.groups, self.n, indices_are_sorted=True)

    def argmax(self, values: Float[Array, "row"]) -> Int[Array, "group"]:
        """Return the row of each group's largest value, or 0 if it has none."""
        if self.width:
            return jnp.arange(self.n) * self.width + values.reshape(self.n, -1).argmax(axis=1)
        rows = jnp.where(values == self.spread(self.max(values)), jnp.arange(len(values)), 0)
        return jnp.maximum(self.max(rows), 0)

    def spread(self, values: Shaped[Array, "group"]) -> Shaped[Array, "row"]:
        """Give each row its group's value."""
        return jnp.repeat(values, self.width) if self.width else take(values, self.groups)


def sum_by(
    groups: Int[Array, "row"], terms: Float[Array, "row *rest"], n: int
) -> Float[Array, "{n} *rest"]:
    """Add up each group's rows, in whatever order. No digit depends on a GPU's threads."""
    if jax.default_backend() != "cpu":
        groups, terms = jax.lax.platform_dependent(
            groups, terms, cpu=lambda *both: both, default=_one_term_a_group
        )
    return jax.ops.segment_sum(terms, groups, n, mode="promise_in_bounds")


def _one_term_a_group(
    groups: Int[Array, "row"], terms: Float[Array, "row *rest"]
) -> tuple[Int[Array, "row"], Float[Array, "row *rest"]]:
    order = jnp.argsort(groups, stable=True)
    columns = terms[order].reshape(len(terms), -1)
    moved = jax.vmap(add_in_order, (None, 1), 1)(groups[order], columns)
    return groups[order], moved.reshape(terms.shape)
