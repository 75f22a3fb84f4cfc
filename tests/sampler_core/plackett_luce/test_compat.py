"""The original's interface, and each of its faults."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from sampler_core import Ranking, mcse
from sampler_core.compat import GibbsSamplerPlackettLuce
from tests.sampler_core.oracles import quadrature

KEY = jax.random.PRNGKey(0)
SAMPLER = GibbsSamplerPlackettLuce("jit_per_iteration")


def assert_mean(draws, expected):
    draws = np.asarray(draws, float)
    assert np.all(abs(draws.mean(axis=0) - expected) < 4 * mcse(draws.T[:, None]))


def shares(draws):
    draws = np.asarray(draws, float)
    return draws / draws.sum(axis=1, keepdims=True)


def test_many_classes_with_a_small_shape():
    draws = SAMPLER.sample(KEY, [[[0]]] * 3, jnp.full(50, 1 / 50), jnp.ones(50), 4000)
    assert draws.shape == (4000, 50)
    assert np.isfinite(np.log(draws)).all()
    assert_mean(shares(draws)[:, :1], 0.755)


@pytest.mark.parametrize("equally", [False, True])
def test_no_phantom_class_when_every_class_is_listed(equally):
    draws = SAMPLER.sample_from_ranked_classes(KEY, [[[0], [1]]], 1.0, 1.0, 2, 4000, True, equally)
    assert_mean(shares(draws), [2 / 3, 1 / 3])


def test_an_empty_ranking_is_ignored():
    with_empty = SAMPLER.sample(KEY, [[], [[1]], [[]]], jnp.ones(3), jnp.ones(3))
    np.testing.assert_array_equal(with_empty, SAMPLER.sample(KEY, [[[1]]], np.ones(3), np.ones(3)))


@pytest.mark.parametrize("selectors", [[[[3]]], [[[-1]]], [[[0], [0]]], [[[1, 1]]], [[[0.5]]]])
def test_a_class_out_of_range_or_listed_twice(selectors):
    with pytest.raises(ValueError, match=r"label|whole numbers"):
        SAMPLER.sample(KEY, selectors, jnp.ones(3), jnp.ones(3))
    with pytest.raises(ValueError, match=r"label|whole numbers"):
        SAMPLER.sample_from_ranked_classes(KEY, selectors, 1.0, 1.0, 3)


def test_a_tie_of_twelve():
    draws = shares(SAMPLER.sample(KEY, [[list(range(12))]], jnp.ones(13), jnp.ones(13), 4000))
    random = np.random.default_rng(0)
    prior = random.dirichlet(np.ones(13), 400_000)
    last = np.argmax(random.exponential(size=prior.shape) / prior, axis=1)
    share = prior[np.arange(len(prior)), last].mean()
    assert_mean(draws, [(1 - share) / 12] * 12 + [share])


def test_every_jit_strategy_and_kind_of_key_gives_the_same_draws():
    arguments = [[[2], [0, 1]]], jnp.ones(4), jnp.ones(4)
    draws = SAMPLER.sample(jax.random.key(0), *arguments)
    assert draws.shape == (100, 4)
    for strategy in "jit_per_reader", "jit_per_iteration", "no_jit":
        np.testing.assert_array_equal(
            GibbsSamplerPlackettLuce(strategy).sample(KEY, *arguments), draws
        )
    assert not np.array_equal(SAMPLER.sample(jax.random.key(1), *arguments), draws)
    with pytest.raises(ValueError, match="jit_strategy"):
        GibbsSamplerPlackettLuce("always")


def test_each_class_has_its_own_shape_and_rate():
    selectors, shapes, rates = [[[2], [0]], [[1, 2]]], [0.5, 2, 1], np.array([4, 0.5, 1])
    draws = np.asarray(SAMPLER.sample(KEY, selectors, shapes, rates, 8000))
    points, weights = quadrature([Ranking(groups) for groups in selectors], shapes, rates=rates)
    assert_mean(shares(draws), weights @ points)
    assert_mean((draws @ rates)[:, None], 3.5)


def test_with_no_rankings_the_draws_are_the_prior():
    assert_mean(SAMPLER.sample(KEY, [], [2.0, 0.3], [4.0, 1.0], 4000), [0.5, 0.3])


@pytest.mark.parametrize("equally", [False, True])
def test_unranked_classes_share_one_prior(equally):
    draws = SAMPLER.sample_from_ranked_classes(KEY, [[[2]]] * 2, 1.0, 1.0, 5, 4000, True, equally)
    assert_mean(shares(draws), [1 / 16, 1 / 16, 3 / 4, 1 / 16, 1 / 16])
    assert np.array_equal(draws[:, 0], draws[:, 1]) == equally
    assert np.all(draws > 0)


def test_unranked_classes_can_be_left_out():
    draws = SAMPLER.sample_from_ranked_classes(KEY, [[[3], [1]]], 1.0, 1.0, 4, 4000, False)
    assert_mean(shares(draws)[:, [3, 1]], [2 / 3, 1 / 3])
    assert not np.asarray(draws)[:, [0, 2]].any()


@pytest.mark.parametrize("arguments", [(0.5, 1.0), (1.0, 0.0)])
def test_an_impossible_prior(arguments):
    with pytest.raises(ValueError, match="shape"):
        SAMPLER.sample_from_ranked_classes(KEY, [[[0]]], *arguments, 3)
