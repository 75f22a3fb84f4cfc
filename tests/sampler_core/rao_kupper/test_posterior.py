"""The sampler against oracles that take the density straight from Rao and Kupper's paper."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from sampler_core.mcmc import hamiltonian
from sampler_core.mcmc.convergence import Lengths
from sampler_core.mcmc.devices import find_device
from sampler_core.mcmc.diagnostics import mcse
from sampler_core.rao_kupper import kernel, sampling
from sampler_core.rao_kupper.mode import find_mode
from sampler_core.rao_kupper.priors import NormalPrior
from sampler_core.rao_kupper.simulate import simulate_matches
from tests.sampler_core.rao_kupper.games import matches_of

SPREAD = 1.5


def draw(matches, seed=0, chains=4, draws=2000):
    mode = find_mode(matches, NormalPrior.plain(matches, SPREAD))
    lengths, random = Lengths(chains, 50, draws), np.random.default_rng(seed)
    return sampling.sample(matches, mode, lengths, find_device("auto"), random)[0]


def outcomes(lead, x, xp=np):
    """The paper's form, in the strengths' ratio and the threshold."""
    ratio, theta = xp.exp(lead), 1 + xp.exp(x)
    tie = xp.expm1(2 * xp.log1p(xp.exp(x))) * ratio / ((ratio + theta) * (1 + theta * ratio))
    return xp.stack([ratio / (ratio + theta), tie, 1 / (1 + theta * ratio)], axis=-1)


def errors_against_quadrature(counts):
    """Return the errors of the means and the second moments, in Monte Carlo standard errors."""
    a, b, x = draw(matches_of([0], [1], [counts])).astype(float)
    found = np.stack([a - b, x])
    grid = np.stack(
        np.meshgrid(*(row.mean() + row.std() * np.linspace(-9, 9, 301) for row in found))
    )
    height = np.log(outcomes(*grid)) @ counts - grid[0] ** 2 / (4 * SPREAD**2) - grid[1] ** 2 / 18
    weights = np.exp(height - height.max())
    means = (grid * weights).sum(axis=(1, 2), keepdims=True) / weights.sum()
    variances = ((grid - means) ** 2 * weights).sum(axis=(1, 2), keepdims=True) / weights.sum()
    gaps = np.concatenate([found - means, (found - means) ** 2 - variances])
    return np.abs(gaps.mean(axis=(1, 2)) / mcse(gaps))


@pytest.mark.parametrize(
    "counts", [[1, 0, 0], [3, 2, 1], [20, 0, 0], [0, 50, 0], [8, 990, 2], [6e8, 3e8, 1e8]], ids=str
)
def test_two_labels_agree_with_quadrature(counts):
    assert errors_against_quadrature(np.array(counts, float)).max() < 4


@pytest.fixture
def uncorrected(monkeypatch):
    """A kernel that samples the normal at the mode, and is blind to the rest."""

    def step(noise, state, data, turn):
        return jax.vmap(kernel.evaluate, (0, None))(noise.momentum, data)

    def choose_kernel(evaluate, steps, data, random, chains):
        return hamiltonian.hamiltonian_kernel(evaluate, steps[0], chains)._replace(step=step)

    monkeypatch.setattr(sampling, "choose_kernel", choose_kernel)


@pytest.mark.usefixtures("uncorrected")
def test_quadrature_catches_the_normal_alone():
    assert errors_against_quadrature(np.array([20.0, 0, 0])).max() > 8


def random_study(random, n_rows, n_labels=4):
    """Return parameters from the prior, and matches played under them."""
    truth = random.normal(size=n_labels + 2) * [*[SPREAD] * n_labels, 2, 3]
    a = np.arange(n_rows) % n_labels
    b = (a + random.integers(1, n_labels, n_rows)) % n_labels
    effects = random.normal(size=(n_rows, 1))
    chances = outcomes(truth[a] - truth[b] + effects[:, 0] * truth[-2], truth[-1])
    counts = random.multinomial(2, chances / chances.sum(axis=1, keepdims=True))
    return truth, matches_of(a, b, counts, effects)


def log_likelihood(matches, parameters, xp=np):
    leads = parameters[matches.a] - parameters[matches.b] + matches.effects[:, 0] * parameters[-2]
    return (matches.counts * xp.log(outcomes(leads, parameters[-1], xp))).sum()


def test_the_slope_is_that_of_the_remainder():
    _, matches = random_study(np.random.default_rng(1), 12)
    mode = find_mode(matches, NormalPrior.plain(matches, SPREAD))
    data = jax.device_put(kernel.CentredMatches.of(matches, mode, mode.root()))
    position = jnp.linspace(-1.5, 1, len(data.gradient))
    slope = jax.jit(jax.grad(lambda at: kernel.evaluate(at, data).remainder))(position)
    assert np.abs(slope).max() > 0.1
    np.testing.assert_allclose(jax.jit(kernel.evaluate)(position, data).slope, slope, atol=1e-4)


@pytest.mark.slow
def test_it_agrees_with_nuts():
    infer = pytest.importorskip("numpyro.infer")
    _, matches = random_study(np.random.default_rng(3), 30, n_labels=7)
    spreads = np.array([*[SPREAD] * 7, 2, 3])

    def energy(parameters):
        return ((parameters / spreads) ** 2).sum() / 2 - log_likelihood(matches, parameters, jnp)

    nuts = infer.MCMC(
        infer.NUTS(potential_fn=energy), num_warmup=500, num_samples=8000, progress_bar=False
    )
    nuts.run(jax.random.key(0), init_params=jnp.zeros(9))
    by_nuts = np.array(nuts.get_samples()).T[:, None]
    by_nuts[:7] -= by_nuts[:7].mean(axis=0)
    by_kernel, centre = draw(matches), by_nuts.mean(axis=(1, 2), keepdims=True)
    for power in 1, 2, 3:
        found, exact = (by_kernel - centre) ** power, (by_nuts - centre) ** power
        gaps = found.mean(axis=(1, 2)) - exact.mean(axis=(1, 2))
        assert np.abs(gaps / np.hypot(mcse(found), mcse(exact))).max() < 4


def calibration(n_studies):
    """Return the largest chi-squared of the truth's ranks, over five bins, among the statistics."""
    random, ranks = np.random.default_rng(0), []
    for seed in range(n_studies):
        truth, matches = random_study(random, 8)
        truth[:4] -= truth[:4].mean()
        drawn = draw(matches, seed, chains=2, draws=396)[..., :396:8].reshape(6, -1)[:, :99]
        every = np.vstack([truth, drawn.T])
        statistics = np.c_[every, [*map(partial(log_likelihood, matches), every)]]
        ranks.append((statistics[1:] < statistics[0]).sum(axis=0) // 20)
    bins = (np.array(ranks)[..., None] == np.arange(5)).sum(axis=0)
    return ((bins - n_studies / 5) ** 2 / (n_studies / 5)).sum(axis=1).max()


# With four degrees of freedom, one of seven statistics passes this about once in 200 times.
LIMIT = 19.2


@pytest.mark.slow
def test_simulation_based_calibration():
    assert calibration(300) < LIMIT


@pytest.mark.slow
@pytest.mark.usefixtures("uncorrected")
def test_calibration_catches_the_normal_alone():
    assert calibration(300) > LIMIT


def test_the_normal_of_a_vast_board_agrees_with_the_chains(monkeypatch):
    """With 20 matches a label the mode is far enough from the mean for its correction to show."""
    random = np.random.default_rng(5)
    matches = simulate_matches(random.normal(0, SPREAD, (1, 40)), np.zeros(400, int), random)
    exact = draw(matches)[:40].reshape(40, -1)
    monkeypatch.setattr(sampling, "MOST_FOR_CHAINS", 0)
    normal = draw(matches)[:40].reshape(40, -1)
    mode = find_mode(matches, NormalPrior.plain(matches, SPREAD)).parameters[:40]

    def error(means):
        return np.abs((means - exact.mean(axis=1)) / exact.std(axis=1)).max()

    assert error(normal.mean(axis=1)) < 0.07 < error(mode - mode.mean()) / 3
    np.testing.assert_allclose(normal.std(axis=1), exact.std(axis=1), rtol=0.08)


def test_sides_order_and_repeats_make_no_difference():
    _, matches = random_study(np.random.default_rng(2), 10)
    turned = matches_of(matches.b, matches.a, matches.counts[:, ::-1] / 2, -matches.effects)
    repeated = turned[np.arange(20)[::-1] % 10]
    found = (draw(given.merged(), draws=400) for given in (matches, repeated))
    np.testing.assert_array_equal(*found)
