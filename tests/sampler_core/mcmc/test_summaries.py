"""The device's summaries, against the host's, which are tested against ArviZ."""

import jax
import numpy as np
import pytest

from sampler_core import diagnose, mcse
from sampler_core.mcmc.summaries import Scale, summarise


@jax.jit
def on_device(draws):
    lanes = draws.reshape(-1, draws.shape[2]).T
    found = summarise(lanes, lanes, 4, Scale(*[lambda values: values] * 3))
    return found.rhat, found.ess, found.mcse, found.q95


def autoregressive(correlation, seed=0):
    draws = np.random.default_rng(seed).normal(size=(100, 4, 600))
    for at in range(1, 600):
        draws[..., at] += correlation * draws[..., at - 1]
    return (draws[..., 200:] * np.sqrt(1 - correlation**2)).astype(np.float32)


@pytest.mark.parametrize("correlation", [0, 0.3, 0.6, 0.9])
def test_they_agree(correlation):
    draws = autoregressive(correlation)
    (rhat, ess, error, quantile), exact = on_device(draws), diagnose(draws)
    np.testing.assert_allclose(rhat - 1, exact.rhat - 1, rtol=0.05, atol=5e-4)
    assert np.median(ess / exact.ess) == pytest.approx(1, abs=0.04 if correlation < 0.9 else 0.1)
    assert np.quantile(ess / exact.ess, 0.95) < 1.4
    assert not np.any((rhat <= 1.01) & (ess >= 400) & (exact.ess < 330))
    assert np.median(error / mcse(draws)) == pytest.approx(1, abs=0.06)
    np.testing.assert_allclose(quantile, np.quantile(draws, 0.95, axis=(1, 2)), atol=0.04)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda draws: draws + np.array([[0], [0], [0], [1]]),
        lambda draws: draws * np.array([[1], [1], [1], [3]]),
        lambda draws: draws + np.linspace(0, 2, 400),
        lambda draws: draws * 0 + np.arange(4)[:, None],
        lambda draws: draws + autoregressive(0.99, seed=1),
    ],
    ids=["shifted", "wider", "drifting", "stuck", "a slow part"],
)
def test_bad_chains_are_not_converged(spoil):
    rhat, ess, *_ = on_device(spoil(autoregressive(0)).astype(np.float32))
    assert np.all((rhat > 1.01) | (ess < 400))


def test_a_constant():
    found = on_device(np.full((100, 4, 400), 3, np.float32))
    assert pytest.approx(np.tile([1, 1600, 0, 3], (100, 1)), abs=1e-6) == np.array(found).T
