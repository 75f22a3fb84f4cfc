import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import gammainc, ndtr

from sampler_core.mcmc.positives import LOG_ZERO, Log, Plain
from sampler_core.mcmc.variates import GammaNoise, normal_cdf, try_gamma, uniforms


def key(seed):
    return jax.random.wrap_key_data(np.array([seed], np.uint32), impl="philox2x32")


@pytest.mark.parametrize("shape", [0.01, 0.5, 1, 3.5, 1000, 1e6])
def test_successful_tries_are_gamma(shape):
    n = 200_000
    draw = jax.jit(lambda shapes: try_gamma(Log, uniforms(key(0), [(n,)] * 3), shapes).held)
    tries = np.asarray(draw(jnp.full(n, shape, "f")))
    found = np.sort(tries[tries > LOG_ZERO])
    random = np.random.default_rng(0)
    expected = np.sort(np.log(random.gamma(shape + 1, size=n)) + np.log(random.random(n)) / shape)

    assert len(found) > 0.95 * n
    distance = abs(np.searchsorted(expected, found) / n - np.arange(len(found)) / len(found)).max()
    assert distance < 1.95 * np.sqrt(1 / n + 1 / len(found))  # Kolmogorov-Smirnov at 0.999


@pytest.mark.parametrize("shape", [0.5, 1, 1.5, 4, 1000])
def test_overrelaxed_steps_keep_the_gamma_distribution_and_cross_its_middle(shape):
    n = 200_000

    @jax.jit
    def step(key, shapes, last):
        tries = GammaNoise.of(uniforms(key, [(n,)] * 3), shapes).against(Plain(last)).tries(Plain)
        return jnp.where(tries.held > 0, tries.held, last)

    values = [np.random.default_rng(0).gamma(shape, size=n).astype("f")]
    for seed in range(5):
        values.append(np.asarray(step(key(seed), jnp.full(n, shape, "f"), values[-1])))
    last, now = gammainc(shape, np.array(values[-2:], float))

    assert abs(np.sort(now) - np.arange(n) / n).max() < 1.95 / np.sqrt(n)  # as above
    correlation = np.corrcoef(last, now)[0, 1]
    assert correlation < -0.3 if shape >= 1 else 0 < correlation < 0.05


@pytest.mark.parametrize("other", [0, 1, 2**31, 12345])
def test_hashed_uniforms_are_independent_within_a_key_and_between_near_ones(other):
    n = 2**18
    a, b = (np.asarray(uniforms(key(seed), [(2 * n,)])[0]) for seed in (0, other))
    assert 0 < a.min() < a.max() < 1
    for lag in (1, 2, 4, 4096, 12345) if not other else (0, 1, 12345):
        for scale in 32, 2**20:  # the first digits, and the last
            cells = (a[lag : lag + n] * scale).astype(int) % 32 * 32 + (b[:n] * scale).astype(
                int
            ) % 32
            statistic = np.sum((np.bincount(cells, minlength=1024) - n / 1024) ** 2) / (n / 1024)
            assert abs(statistic - 1023) < 4.5 * np.sqrt(2 * 1023)


def test_the_normal_distribution_function_keeps_its_digits_in_the_tail():
    x = np.linspace(-12, 6, 10_001, dtype=np.float32)
    assert np.asarray(normal_cdf(x)) == pytest.approx(ndtr(x.astype(float)), rel=1e-5, abs=0)
