import jax
import jax.numpy as jnp
import numpy as np
import pytest

from sampler_core.mcmc.positives import LOG_ZERO
from sampler_core.mcmc.variates import try_log_gamma, uniform


@pytest.mark.parametrize("shape", [0.01, 0.5, 1, 3.5, 1000, 1e6])
def test_successful_tries_are_gamma(shape):
    n = 200_000
    uniforms = uniform(jax.random.key(0), 2 * n).reshape(2, n)
    tries = np.asarray(jax.jit(try_log_gamma)(*uniforms, jnp.full(n, shape, "f")))
    found = np.sort(tries[tries > LOG_ZERO])
    random = np.random.default_rng(0)
    expected = np.sort(np.log(random.gamma(shape + 1, size=n)) + np.log(random.random(n)) / shape)

    assert len(found) > 0.95 * n
    distance = abs(np.searchsorted(expected, found) / n - np.arange(len(found)) / len(found)).max()
    assert distance < 1.95 * np.sqrt(1 / n + 1 / len(found))  # Kolmogorov-Smirnov at 0.999
