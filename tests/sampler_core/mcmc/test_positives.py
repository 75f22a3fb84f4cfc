import jax
import numpy as np
import pytest

from sampler_core.mcmc.positives import LOG_ZERO, Log, Plain, add_in_order


@pytest.mark.parametrize("seed", range(5))
def test_sums_far_outside_the_range_of_a_float(seed):
    random = np.random.default_rng(seed)
    groups = np.sort(random.integers(40, size=100))
    logs = (random.normal(0, 1000, 40)[groups] + random.normal(0, 3, 100)).astype(np.float32)
    expected = [np.logaddexp.reduce(logs[groups == g].astype(float)) for g in range(41)]
    found = jax.jit(Log.sum_by, static_argnums=2)(Log(logs), groups, 41).log()
    np.testing.assert_allclose(found, np.maximum(expected, LOG_ZERO), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_a_gpu_is_left_one_term_a_group_to_add(seed):
    random = np.random.default_rng(seed)
    groups, terms = np.sort(random.integers(30, size=101)), random.random(101, np.float32)
    moved = np.asarray(jax.jit(add_in_order)(groups, terms))
    assert np.bincount(groups, moved != 0).max() == 1
    np.testing.assert_allclose(np.bincount(groups, moved), np.bincount(groups, terms), rtol=1e-6)


@pytest.mark.parametrize("form", [Plain, Log])
def test_both_forms_have_the_same_arithmetic(form):
    a, b = np.array([[1, 2, 3, 4], [8, 0.5, 2, 1]], np.float32)
    x, y, groups = form.of(jax.numpy.asarray(a)), form.exp(jax.numpy.log(b)), np.array([0, 0, 2, 2])
    for found, expected in [
        (x * y + x / y, a * b + a / b),
        (x.at_least(y), [8, 2, 3, 4]),
        (x.where(a > 2, 0) + y.where(a > 1, 1), [1, 0.5, 5, 5]),
        (x.sum_by(groups, 3), [3, 0, 7]),
        (y.max_by(groups, 3), [8, 0, 2]),
        (x[1:3].followed_by(y[groups]), [2, 3, 8, 8, 2, 2]),
    ]:
        np.testing.assert_allclose(found.numbers(), expected, rtol=1e-5)
        assert found.nonzero.tolist() == [number > 0 for number in expected]
