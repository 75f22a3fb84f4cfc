"""Random variates without loops, and the special functions that go with them."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from math import erfc, exp, factorial, prod
from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Float, PRNGKeyArray, Real
from sampler_core.mcmc.positives import Positives

_TAIL_RATE = 0.3
# An overrelaxed try has minus this correlation with the last value. More would slow the variances.
OVERRELAXATION = 0.55


def uniforms(key: PRNGKeyArray, shapes: Sequence[tuple[int, ...]]) -> list[Float[Array, "..."]]:
    """Draw an array of each shape from the open interval (0, 1), by a keyed hash of each position.

    That is two rounds of Wellons's 32-bit mixer, with the key added before each. A CPU takes it
    several times as fast as JAX's generators.
    """

    def mixed(bits: Array) -> Array:
        bits = (bits ^ bits >> 16) * np.uint32(0x21F0AAAD)
        bits = (bits ^ bits >> 15) * np.uint32(0x735A2D97)
        return bits ^ bits >> 15

    seed, drawn = jax.random.key_data(key)[0], []
    for first, shape in zip(accumulate(map(prod, shapes), initial=0), shapes, strict=False):
        places = jnp.arange(prod(shape), dtype=jnp.uint32) + np.uint32(first)
        bits = mixed(mixed(places + seed) ^ seed * np.uint32(0x9E3779B9))
        drawn.append(((bits >> 8 | 1).astype(jnp.int32) * np.float32(2**-24)).reshape(shape))
    return drawn


def normal(uniforms: Float[Array, "*n"]) -> Float[Array, "*n"]:
    """Turn uniforms into standard normal variates."""
    return 2**0.5 * jax.lax.erf_inv(2 * uniforms - 1)


def normal_cdf(x: Float[Array, "*n"]) -> Float[Array, "*n"]:
    """Return the standard normal distribution function, to six digits even in the lower tail.

    It has one branch and a third of the arithmetic of `erfc`, which has three.
    """
    t, series = 1 / (1 + _TAIL_RATE * abs(x)), jnp.zeros_like(x)
    for coefficient in _tail_series():
        series = (series + coefficient) * t
    tail = series * jnp.exp(x * x / -2)
    return jnp.where(x > 0, 1 - tail, tail)


@cache
def _tail_series() -> list[float]:
    """Fit a polynomial in t to the tail's mass over t exp(-x^2 / 2), as far out as floats go."""
    t = np.linspace(1 / (1 + 13 * _TAIL_RATE), 1, 200)
    ratios = np.array([erfc(x / 2**0.5) / 2 * exp(x * x / 2) for x in (1 / t - 1) / _TAIL_RATE]) / t
    return [*map(float, np.polyfit(t, ratios, 7, w=1 / ratios))]


def exponential(key: PRNGKeyArray, shape: tuple[int, ...]) -> Float[Array, "..."]:
    """Draw Exp(1) times."""
    return -jnp.log(jax.random.uniform(key, (prod(shape),), jnp.float32) + 2.0**-24).reshape(shape)


class GammaNoise(NamedTuple):
    """What Marsaglia and Tsang's (2000) method needs for a try at each Gamma(shape, 1) variate."""

    centres: Float[Array, "n"]  # the shape less a third, or for a shape below 1, plus two thirds
    powers: Float[Array, "n"]  # for a shape below 1 its inverse, and else 0
    steps: Float[Array, "n"]  # normal, and by which a cube root is to differ from 1
    tests: Float[Array, "n"]  # the logarithms of uniforms

    @classmethod
    def of(cls, uniforms: Sequence[Float[Array, "n"]], shapes: Float[Array, "n"]) -> Self:
        """Take three uniforms. The normal is Box and Muller's, with a sine that is good to 1e-7."""
        for_radius, for_angle, for_test = uniforms
        angle = (for_angle - 0.5) * np.pi
        square = angle * angle
        low, middle, high = (1 / factorial(n) - square / factorial(n + 2) for n in (1, 5, 9))
        sine = angle * (low + square**2 * (middle + square**2 * high))
        centres = jnp.where(shapes < 1, shapes + 1, shapes) - 1 / 3
        steps = sine * jnp.sqrt(jnp.log(for_radius) / (-4.5 * centres))
        return cls(centres, jnp.where(shapes < 1, 1 / shapes, 0.0), steps, jnp.log(for_test))

    def against(self, last: Float[Positives, "n"]) -> Self:
        """Overrelax (Adler 1981): aim each try at the far side of the centre from the `last` value.

        The steps are reversible under their normal law, so the same test keeps the update exact.
        A shape below 1 has no such step, and its try stays independent.
        """
        steps = jnp.exp((last / last.of(self.centres)).log() / 3) - 1
        steps = (1 - OVERRELAXATION**2) ** 0.5 * self.steps - OVERRELAXATION * steps
        return self._replace(steps=jnp.where(self.powers > 0, self.steps, steps))

    def tries(self, form: type[Positives]) -> Positives:
        """Return the variates. A failure is 0.

        Independent tries succeed at least 95% of the time. The chance depends on the shape alone,
        never on a chain's state, so a Gibbs update that keeps its old value on a failure is exact.
        """
        d, root = self.centres, jnp.maximum(1 + self.steps, 1e-6)
        step = root - 1  # as rounded, so that it cancels with the logarithm
        slack = self.tests - d * (3 * (jnp.log(root) - step) + step**2 * (1.5 - step))
        # Gamma(a) is Gamma(a + 1) U^(1/a), and on a success exp(slack) is itself a fresh uniform.
        return (form.of(d * root**3) * form.exp(slack * self.powers)).where(slack < 0, 0)


def try_gamma(
    form: type[Positives], uniforms: Sequence[Float[Array, "n"]], shapes: Float[Array, "n"]
) -> Positives:
    """Try once for each Gamma(shape, 1) variate, from three uniforms. A failure is 0."""
    return GammaNoise.of(uniforms, shapes).tries(form)


def at_rate(tries: Positives, rates: Positives, otherwise: Positives | int) -> Positives:
    """Turn Gamma(shape, 1) tries into Gamma(shape, rate). A failure or no rate is `otherwise`."""
    return (tries / rates).where(tries.nonzero & rates.nonzero, otherwise)


def log_dirichlet(
    random: np.random.Generator, shapes: Float[np.ndarray, "*batch part"]
) -> Float[np.ndarray, "*batch part"]:
    """Draw log shares along the last axis, with NumPy. They stay finite at any shape."""
    logs = np.log(random.gamma(shapes + 1)) - random.exponential(size=shapes.shape) / shapes
    return np.asarray(logs - np.logaddexp.reduce(logs, axis=-1, keepdims=True))


def log_rising(x: Float[Array, "*n"], n: Real[Array, "*#n"]) -> Float[Array, "*n"]:
    """Return log x(x + 1)...(x + n - 1). A difference of log-gammas would cancel in float32."""
    # The first factors are taken as they are, until Stirling's series is good to 1e-6.
    first = jnp.where(n > 0, x, 1.0) * jnp.where(n > 1, x + 1, 1.0) * jnp.where(n > 2, x + 2, 1.0)
    x, n = x + 3, jnp.maximum(n - 3, 0)

    def series(x: Array) -> Array:
        y = 1 / x
        return y * (1 / 12 - y * y * (1 / 360 - y * y * (1 / 1260)))

    rest = (x - 0.5) * jnp.log1p(n / x) + n * (jnp.log(x + n) - 1) + series(x + n) - series(x)
    return jnp.log(first) + rest
