"""The sweep and the scores, against importance sampling and dense quadrature in plain NumPy."""

from contextlib import nullcontext

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import ndtr

from sampler_core.mcmc.chains import Kernel, run_chains, side_by_side
from sampler_core.mcmc.devices import as_for_a_gpu
from sampler_core.mcmc.diagnostics import mcse
from sampler_core.ordered_probit import kernel, thresholds
from sampler_core.ordered_probit.design import design_of
from sampler_core.ordered_probit.model import FAR, Tails
from sampler_core.ordered_probit.ratings import Covariates, Ratings, Scale
from sampler_core.ordered_probit.scores import infer
from tests.sampler_core.ordered_probit.studies import fit, panel

CASE, READER = np.array([0, 0, 0, 1, 1, 2, 2, 3, 4]), np.array([0, 1, 2, 0, 1, 0, 2, 1, 0])
LEVELS = {3: np.array([2, 2, 1, 1, 0, 1, 0, 2, 0]), 2: np.array([1, 1, 0, 1, 0, 0, 0, 1, 0])}
SEGMENT = np.array([0, 1, 1, 0, 1])
SEGMENTS = Covariates(np.arange(5), SEGMENT, np.ones(5))


def weighted_prior(n_levels, n=600_000):
    """Draw everything from the prior of the method page, weighted by the ratings' likelihood."""
    random = np.random.default_rng(0)
    spreads = abs(random.normal(0, [2, 0.5, 1], (n, 3)).T)
    mean, pool = random.normal(0, 3, n), random.chisquare(4, n) / (4 * 0.6**2)
    deviations, leniencies, effects = (
        spread * random.normal(size=(size, n))
        for spread, size in zip(spreads, (5, 3, 2), strict=True)
    )
    precisions = random.chisquare(10, (3, n)) / 10
    cutpoints = random.normal([-1, 1] if n_levels == 3 else [0], 0.5, (n, n_levels - 1)).T
    qualities, noises = mean + effects[SEGMENT] + deviations, (pool * precisions) ** -0.5
    above = ndtr((qualities[:, None, None] + leniencies[:, None] - cutpoints) / noises[:, None])
    chances = -np.diff(above, axis=2, prepend=1, append=0)
    weights = chances[CASE, READER, LEVELS[n_levels]].prod(axis=0)
    weights *= (np.diff(cutpoints, axis=0) > 0).all(axis=0)
    unknowns = [mean, np.log(pool), *np.log(spreads), *deviations, *leniencies, *effects]
    unknowns += [*np.log(precisions), *cutpoints]
    return np.array(unknowns), above.sum(axis=2).mean(axis=1), weights / weights.sum()


@pytest.fixture(scope="module")
def oracles():
    return {n_levels: weighted_prior(n_levels) for n_levels in LEVELS}


def watch(state):
    spreads = jnp.stack([state.case_spread, state.leniency_spread, *state.facet_spreads])
    parts = [state.mean, jnp.log(state.pool_precision), jnp.log(spreads), state.deviations[:5]]
    parts += [state.leniencies[:3], state.effects[:2], jnp.log(state.precisions[:3])]
    return jnp.hstack([*parts, state.cutpoints[3:5]])


def worst_gap(oracles, n_levels, step=kernel.sweep, chains=1):
    """Return the largest error in a mean or a variance, in standard errors."""
    ratings = Ratings.of(CASE, READER, LEVELS[n_levels])
    design = design_of(ratings, np.full(3, 1 / 3), SEGMENTS, Scale.of(ratings.value))
    is_extreme = np.bincount(CASE, LEVELS[n_levels] > 0, len(design.case_rows)) == 0
    design = design._replace(is_extreme=is_extreme & (design.case_rows > 0))  # so every step runs
    sampler = side_by_side(Kernel(kernel.init, kernel.draw_noise, step, watch), chains)
    random, keep = np.random.default_rng(1), 16_000 // chains
    draws = run_chains(sampler, jax.device_put(design), random, sweeps=keep + 200, keep=keep).draws
    truth, _, weights = oracles[n_levels]
    draws, centres, gaps = draws.transpose(1, 2, 0)[: len(truth)], truth @ weights, []
    for power in 1, 2:
        ours, exact = (draws - centres[:, None, None]) ** power, (truth - centres[:, None]) ** power
        expected = exact @ weights
        variance = (exact - expected[:, None]) ** 2 @ weights**2 + mcse(ours) ** 2
        gaps.append(abs(ours.mean(axis=(1, 2)) - expected) / np.sqrt(variance))
    return np.max(gaps)


@pytest.mark.parametrize("n_levels", [2, 3])
def test_the_sweep_has_the_right_posterior(oracles, n_levels):
    assert worst_gap(oracles, n_levels) < 4


@pytest.mark.slow
def test_so_has_a_gpu_s_sweep(oracles):
    with as_for_a_gpu() if jax.default_backend() == "cpu" else nullcontext():
        assert worst_gap(oracles, 3, chains=4) < 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "name", "wrong"),
    [
        (thresholds, "READER_FREEDOM", 1),
        (kernel, "draw_errors", lambda uniforms, bands: thresholds.draw_errors(0.5, bands)),
        (kernel, "LENIENCY_SCALE", 0.8),
    ],
)
def test_that_fails_on_a_broken_sweep(oracles, module, name, wrong, monkeypatch):
    monkeypatch.setattr(module, name, wrong)
    assert worst_gap(oracles, 3, step=lambda *given: kernel.sweep(*given)) > 6


def test_the_error_of_a_wild_rating_stays_near_its_cutpoint():
    low, high = np.array([[-FAR, 20], [-20, FAR]], np.float32)
    draw = jax.jit(
        lambda u: thresholds.draw_errors(u, thresholds.Bands(low, high, Tails.of(low, high)))
    )
    assert draw(np.float32(2**-24)) == pytest.approx([-20, 20], abs=1)


@pytest.mark.parametrize("n_levels", [2, 3])
def test_scores_are_those_of_the_joint_posterior(oracles, n_levels):
    _, scores, weights = oracles[n_levels]
    _, found = fit(Ratings.of(CASE, READER, LEVELS[n_levels]), SEGMENTS, draws=1600)
    assert found.score == pytest.approx(scores @ weights, abs=0.02 * (n_levels - 1))
    for end, chance in (found.low, 0.05), (found.high, 0.95):
        below, above = ((scores < end[:, None] + slack) @ weights for slack in (-0.002, 0.002))
        assert np.all((below - 0.02 < chance) & (chance < above + 0.02))


def dense_quadrature(shared, readers, levels, weights):
    """Return each draw's scores and level chances on a fine grid, and the weight of each place."""
    n = len(shared.means)
    grid = np.linspace(-8, 8, 4001)[:, None, None]
    ends = np.vstack([np.full(n, -np.inf), shared.cutpoints, np.full(n, np.inf)])
    by_reader = [
        np.diff(ndtr((ends - grid - leniency) / noise), axis=1)
        for leniency, noise in zip(shared.leniencies, shared.noises, strict=True)
    ]
    logs = -(((grid[:, 0] - shared.means) / shared.spreads) ** 2) / 2
    for reader, level, weight in zip(readers, levels, weights, strict=True):
        logs += weight * np.log(by_reader[reader][:, level] + 1e-300)
    mass = np.exp(logs - logs.max(axis=0))
    chances = sum(share * own for share, own in zip(shared.pool, by_reader, strict=True))
    return np.einsum("gkd,k->gd", chances, shared.scale.points), chances, mass / mass.sum(0) / n


@pytest.fixture(scope="module")
def shared():
    return fit(panel(n_readers=4).ratings)[0].shared


@pytest.mark.parametrize(
    ("readers", "levels", "weights"),
    [
        ([0], [2], [1]),
        ([0, 1, 2], [4, 4, 4], [1, 1, 1]),
        ([0, 1, 3], [0, 4, 1], [1, 1, 1]),
        ([0, 0, 0, 1, -2], [3, 3, 1, 2, 2], [1 / 3, 1 / 3, 1 / 3, 1, 1]),  # repeats and a stranger
        ([-1] * 300, [1, 2, 2] * 100, [1] * 300),
        ([-1] * 300, [0] * 300, [1] * 300),
    ],
)
def test_nodes_find_any_case_s_posterior(shared, readers, levels, weights):
    ratings = Ratings.of(np.zeros(len(readers), int), np.array(readers), np.array(levels))
    found = infer(shared, ratings, Covariates.none(), jax.devices()[0])
    scores, chances, mass = dense_quadrature(shared, readers, levels, weights)
    score = (scores * mass).sum()
    assert found.score == pytest.approx([score], abs=0.005)
    assert found.probabilities[0] == pytest.approx(np.einsum("gkd,gd->k", chances, mass), abs=0.003)
    assert found.p_high == pytest.approx([mass[scores > 2].sum()], abs=0.015)
    assert found.p_near == pytest.approx([mass[abs(scores - score) <= 0.5].sum()], abs=0.015)
    for end, chance in (found.low, 0.05), (found.high, 0.95):
        assert (
            mass[scores < end - 0.002].sum() - 0.01
            < chance
            < mass[scores < end + 0.002].sum() + 0.01
        )
