"""Arrays of positive numbers in two forms with one arithmetic: `Plain` is fast, `Log` has range.

A kernel is written once, and compiled for either. There is no subtraction, so nothing cancels. The
chains are the last axis, so that one lookup of a row serves them all.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.segments import log_sum_parts, max_parts, sum_parts, take

# Stands for log 0. A true -inf would turn into NaN when subtracted from itself.
LOG_ZERO = -(2.0**30)


@dataclass(frozen=True)
class Positives(ABC):
    """Float32 numbers from 0 up. `held` rises with the number that it stands for."""

    held: Float[Array, "n chain"]
    ZERO: ClassVar[float]
    ONE: ClassVar[float]

    @classmethod
    @abstractmethod
    def of(cls, numbers: Float[Array, "n #chain"]) -> Self: ...

    @classmethod
    @abstractmethod
    def exp(cls, logs: Float[Array, "n chain"]) -> Self: ...

    @abstractmethod
    def numbers(self) -> Float[Array, "n chain"]: ...

    @abstractmethod
    def log(self) -> Float[Array, "n chain"]: ...

    @abstractmethod
    def __add__(self, other: Self) -> Self: ...

    @abstractmethod
    def __mul__(self, other: Self) -> Self: ...

    @abstractmethod
    def __truediv__(self, other: Self) -> Self: ...

    @classmethod
    @abstractmethod
    def sum(cls, parts: Sequence[tuple[Int[Array, "_"], Self]], n_groups: int) -> Self:
        """Return each group's sum over several arrays, each given after its rows' groups."""

    def sum_by(self, groups: Int[Array, "n"], n_groups: int) -> Self:
        """Return each group's sum."""
        return self.sum([(groups, self)], n_groups)

    def max_by(self, groups: Int[Array, "n"], n_groups: int) -> Self:
        """Return each group's largest number."""

        # Within one sign a float's bits are in its order, and a CPU compares integers far faster.
        def flipped(bits: Any) -> Any:  # noqa: ANN401
            return bits ^ ((bits >> 31) & 0x7FFFFFFF)

        least = int(np.float32(self.ZERO).view(np.int32))
        bits = max_parts([(groups, flipped(self.held.view(jnp.int32)))], n_groups, flipped(least))
        return type(self)(flipped(bits).view(jnp.float32))

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(take(self.held, rows))

    def __len__(self) -> int:
        return len(self.held)

    def halves(self) -> tuple[Self, Self]:
        """Return the first half of the rows, and the second."""
        return self[: len(self) // 2], self[len(self) // 2 :]

    def where(self, condition: Bool[Array, "n *chain"], otherwise: Self | int) -> Self:
        """Keep the numbers where `condition` holds. `otherwise` is other numbers, or 0 or 1."""
        condition = condition[:, None] if condition.ndim < self.held.ndim else condition
        other = (self.ZERO, self.ONE)[otherwise] if isinstance(otherwise, int) else otherwise.held
        return type(self)(jnp.where(condition, self.held, other))

    def at_least(self, other: Self) -> Self:
        """Return the larger of each pair."""
        return type(self)(jnp.maximum(self.held, other.held))

    @property
    def nonzero(self) -> Bool[Array, "n chain"]:
        """Which numbers are not 0. A NaN counts, so that it spreads and is seen."""
        return ~(self.held <= self.ZERO)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Plain(Positives):
    """Numbers as they are, which underflow below about 1e-38."""

    ZERO, ONE = 0.0, 1.0

    @classmethod
    def of(cls, numbers: Float[Array, "n #chain"]) -> Self:
        return cls(numbers)

    @classmethod
    def exp(cls, logs: Float[Array, "n chain"]) -> Self:
        return cls(logs.__array_namespace__().exp(logs))

    def numbers(self) -> Float[Array, "n chain"]:
        return self.held

    def log(self) -> Float[Array, "n chain"]:
        logs: Array = self.held.__array_namespace__().log(self.held)
        return logs

    def __add__(self, other: Self) -> Self:
        return type(self)(self.held + other.held)

    def __mul__(self, other: Self) -> Self:
        return type(self)(self.held * other.held)

    def __truediv__(self, other: Self) -> Self:
        return type(self)(self.held / other.held)

    @classmethod
    def sum(cls, parts: Sequence[tuple[Int[Array, "_"], Self]], n_groups: int) -> Self:
        return cls(sum_parts([(groups, terms.held) for groups, terms in parts], n_groups))


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Log(Positives):
    """Numbers held as their logarithms, which never underflow."""

    ZERO, ONE = LOG_ZERO, 0.0

    @classmethod
    def of(cls, numbers: Float[Array, "n #chain"]) -> Self:
        return cls(jnp.log(numbers))

    @classmethod
    def exp(cls, logs: Float[Array, "n chain"]) -> Self:
        return cls(logs)

    def numbers(self) -> Float[Array, "n chain"]:
        return jnp.exp(self.held)

    def log(self) -> Float[Array, "n chain"]:
        return self.held

    def __add__(self, other: Self) -> Self:
        return type(self)(jnp.logaddexp(self.held, other.held))

    def __mul__(self, other: Self) -> Self:
        return type(self)(self.held + other.held)

    def __truediv__(self, other: Self) -> Self:
        return type(self)(self.held - other.held)

    @classmethod
    def sum(cls, parts: Sequence[tuple[Int[Array, "_"], Self]], n_groups: int) -> Self:
        logs = [(groups, terms.held) for groups, terms in parts]
        return cls(log_sum_parts(logs, n_groups, LOG_ZERO))
