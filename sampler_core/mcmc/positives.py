"""Arrays of positive numbers in two forms with one arithmetic: `Plain` is fast, `Log` has range.

A kernel is written once, and compiled for either. There is no subtraction, so nothing cancels.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

import jax
import jax.numpy as jnp
from jax import Array

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int, Real

# Stands for log 0. A true -inf would turn into NaN when subtracted from itself.
LOG_ZERO = -(2.0**30)


@dataclass(frozen=True)
class Positives(ABC):
    """A float32 vector of numbers from 0 up. `held` rises with the number that it stands for."""

    held: Float[Array, "n"]
    ZERO: ClassVar[float]
    ONE: ClassVar[float]

    @classmethod
    @abstractmethod
    def of(cls, numbers: Float[Array, "n"]) -> Self: ...

    @classmethod
    @abstractmethod
    def exp(cls, logs: Float[Array, "n"]) -> Self: ...

    @abstractmethod
    def numbers(self) -> Float[Array, "n"]: ...

    @abstractmethod
    def log(self) -> Float[Array, "n"]: ...

    @abstractmethod
    def __add__(self, other: Self) -> Self: ...

    @abstractmethod
    def __mul__(self, other: Self) -> Self: ...

    @abstractmethod
    def __truediv__(self, other: Self) -> Self: ...

    @abstractmethod
    def sum_by(self, groups: Int[Array, "n"], n_groups: int) -> Self:
        """Return each group's sum. `groups` must be sorted."""

    def max_by(self, groups: Int[Array, "n"], n_groups: int) -> Self:
        """Return each group's largest number. `groups` must be sorted."""
        return type(self)(_max_by(groups, self.held, jnp.full(n_groups, self.ZERO, jnp.float32)))

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(take(self.held, rows))

    def __len__(self) -> int:
        return len(self.held)

    def followed_by(self, *others: Self) -> Self:
        """Join vectors end to end."""
        return type(self)(jnp.concatenate([self.held, *(other.held for other in others)]))

    def where(self, condition: Bool[Array, "n"], otherwise: Self | int) -> Self:
        """Keep the numbers where `condition` holds. `otherwise` is other numbers, or 0 or 1."""
        other = (self.ZERO, self.ONE)[otherwise] if isinstance(otherwise, int) else otherwise.held
        return type(self)(jnp.where(condition, self.held, other))

    def at_least(self, other: Self) -> Self:
        """Return the larger of each pair."""
        return type(self)(jnp.maximum(self.held, other.held))

    @property
    def nonzero(self) -> Bool[Array, "n"]:
        """Which numbers are not 0. A NaN counts, so that it spreads and is seen."""
        return ~(self.held <= self.ZERO)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Plain(Positives):
    """Numbers as they are, which underflow below about 1e-38."""

    ZERO, ONE = 0.0, 1.0

    @classmethod
    def of(cls, numbers: Float[Array, "n"]) -> Self:
        return cls(numbers)

    @classmethod
    def exp(cls, logs: Float[Array, "n"]) -> Self:
        return cls(jnp.exp(logs))

    def numbers(self) -> Float[Array, "n"]:
        return self.held

    def log(self) -> Float[Array, "n"]:
        return jnp.log(self.held)

    def __add__(self, other: Self) -> Self:
        return type(self)(self.held + other.held)

    def __mul__(self, other: Self) -> Self:
        return type(self)(self.held * other.held)

    def __truediv__(self, other: Self) -> Self:
        return type(self)(self.held / other.held)

    def sum_by(self, groups: Int[Array, "n"], n_groups: int) -> Self:
        return type(self)(_sum_by(groups, self.held, n_groups))


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Log(Positives):
    """Numbers held as their logarithms, which never underflow."""

    ZERO, ONE = LOG_ZERO, 0.0

    @classmethod
    def of(cls, numbers: Float[Array, "n"]) -> Self:
        return cls(jnp.log(numbers))

    @classmethod
    def exp(cls, logs: Float[Array, "n"]) -> Self:
        return cls(logs)

    def numbers(self) -> Float[Array, "n"]:
        return jnp.exp(self.held)

    def log(self) -> Float[Array, "n"]:
        return self.held

    def __add__(self, other: Self) -> Self:
        return type(self)(jnp.logaddexp(self.held, other.held))

    def __mul__(self, other: Self) -> Self:
        return type(self)(self.held + other.held)

    def __truediv__(self, other: Self) -> Self:
        return type(self)(self.held - other.held)

    def sum_by(self, groups: Int[Array, "n"], n_groups: int) -> Self:
        # Any scale near the largest term will do, and a CPU compares integers far faster.
        floors = jnp.floor(self.held).astype(jnp.int32)
        scales = _max_by(groups, floors, jnp.full(n_groups, LOG_ZERO, jnp.int32)).astype(
            jnp.float32
        )
        sums = _sum_by(groups, jnp.exp(self.held - take(scales, groups)), n_groups)
        # A group's largest term is at least 1, so the bound touches only empty groups.
        return type(self)(scales + jnp.log(jnp.maximum(sums, 1.0)))


def take(values: Array, rows: Array | slice) -> Array:
    """Return `values[rows]` for rows that are known to exist."""
    return values.at[rows].get(mode="promise_in_bounds", wrap_negative_indices=False)


def add_in_order(groups: Int[Array, "n"], terms: Float[Array, "n"]) -> Float[Array, "n"]:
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


def _sum_by(
    groups: Int[Array, "n"], terms: Real[Array, "n"], n_groups: int
) -> Float[Array, "group"]:
    if jax.default_backend() != "cpu":
        terms = jax.lax.platform_dependent(groups, terms, cpu=lambda _, t: t, default=add_in_order)
    return (
        jnp.zeros(n_groups, terms.dtype)
        .at[groups]
        .add(terms, indices_are_sorted=True, mode="promise_in_bounds", wrap_negative_indices=False)
    )


def _max_by(
    groups: Int[Array, "n"], terms: Real[Array, "n"], least: Real[Array, "group"]
) -> Real[Array, "group"]:
    return least.at[groups].max(
        terms, indices_are_sorted=True, mode="promise_in_bounds", wrap_negative_indices=False
    )
