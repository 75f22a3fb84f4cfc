"""A whole new sampler, of a standard normal, as short as the engine lets it be."""

import jax
import numpy as np
import pytest

from sampler_core.mcmc import convergence
from sampler_core.mcmc.chains import Kernel
from sampler_core.mcmc.convergence import Lengths, sample_posterior
from sampler_core.mcmc.padding import padded_length

AUTOREGRESSIVE = Kernel(
    init=lambda key, correlation: 3 * jax.random.normal(key, (3, 2)),
    draw_noise=lambda key, correlation, turn: jax.random.normal(key, (3, 2)),
    step=lambda noise, state, correlation, turn: (
        correlation * state + (1 - correlation**2) ** 0.5 * noise
    ),
    watch=lambda state: state,
    chains=2,
)


def sample(correlation):
    given = AUTOREGRESSIVE, np.float32(correlation), np.random.default_rng(0), Lengths(4, 50, 400)
    return sample_posterior(*given, quantities=lambda watched: watched, n_quantities=3)


@pytest.mark.parametrize(("correlation", "lengths"), [(0, [400]), (0.9, [3200, 6400])])
def test_chains_are_as_long_as_they_need_be(correlation, lengths):
    draws, diagnostics = sample(correlation)
    assert diagnostics.converged.all()
    assert draws.shape in [(3, 4, length) for length in lengths]
    assert np.all(abs(draws.mean(axis=(1, 2))) < 4 / np.sqrt(diagnostics.ess))
    assert draws.std(axis=(1, 2)) == pytest.approx(np.ones(3), abs=0.12)


@pytest.mark.parametrize(("most_values", "length"), [(2**25, 16 * 400), (3 * 4 * 1000, 2 * 400)])
def test_chains_that_never_converge_stop_at_a_limit_and_say_so(most_values, length, monkeypatch):
    monkeypatch.setattr(convergence, "MAX_VALUES", most_values)
    draws, diagnostics = sample(0.9999)
    assert draws.shape == (3, 4, length)
    assert not diagnostics.converged.any()


@pytest.mark.parametrize("per_doubling", [1, 2, 8])
def test_padded_lengths_are_few_and_leave_a_spare_row(per_doubling):
    n = np.arange(2**14)
    lengths = np.array([padded_length(rows, 16, per_doubling) for rows in n])
    assert np.all((n < lengths) & (lengths <= np.maximum(n + 16, n + n / per_doubling)))
    assert len(set(lengths[2**12 : 2**13])) == per_doubling
