import jax
import numpy as np
import pytest

from sampler_core.mcmc.devices import as_for_a_gpu
from sampler_core.mcmc.positives import LOG_ZERO, Log, Plain
from sampler_core.mcmc.segments import sum_by, sum_columns, sum_within, totals


@pytest.mark.parametrize("seed", range(5))
def test_sums_far_outside_the_range_of_a_float(seed):
    random = np.random.default_rng(seed)
    groups = np.sort(random.integers(40, size=100))
    logs = (random.normal(0, 1000, 40)[groups] + random.normal(0, 3, 100)).astype(np.float32)
    expected = [np.logaddexp.reduce(logs[groups == g].astype(float)) for g in range(41)]
    found = jax.jit(Log.sum_by, static_argnums=2)(Log(logs), groups, 41).log()
    np.testing.assert_allclose(found, np.maximum(expected, LOG_ZERO), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("n", [3, 1000, 300_000])
def test_a_gpu_adds_to_the_same_digits_in_any_order(n):
    random = np.random.default_rng(n)
    groups, order = random.integers(30, size=n), random.permutation(n)
    terms = (random.normal(1, 1, n) * 10.0 ** (2 * groups - 30 + random.normal(size=n))).astype("f")
    with as_for_a_gpu():
        add = jax.jit(sum_by, static_argnums=2)
        sums, again = add(groups, terms, 31), add(groups[order], terms[order], 31)
        spoilt = add(groups, np.where(np.arange(n) == 1, np.nan, terms), 31)
    np.testing.assert_array_equal(sums, again)
    assert np.all(
        abs(sums - np.bincount(groups, terms, 31)) <= 1e-6 * np.bincount(groups, abs(terms), 31)
    )
    assert np.flatnonzero(np.isnan(spoilt)).tolist() == [groups[1]]


def test_so_do_its_sums_that_know_a_scale():
    random, n = np.random.default_rng(0), 70_000
    groups, order = random.integers(30, size=n), random.permutation(n)
    terms = random.uniform(-40, 80, n).astype("f").clip(max=79)
    logs = (terms + random.normal(0, 1000, 30)[groups]).astype("f")

    @jax.jit
    def add(groups, terms, logs):
        return (
            sum_within(79, groups, terms, 31),
            *sum_columns(groups, [terms * 1e-20, terms**2, terms * 0], 31),
            Log(logs).sum_by(groups, 31).log(),
        )

    with as_for_a_gpu():
        sums, again = add(groups, terms, logs), add(groups[order], terms[order], logs[order])
        spoilt = add(groups, *np.where(np.arange(n) == 1, np.nan, [terms, logs]))
        whole = jax.jit(totals)(terms, groups == 0)
    expected = [np.bincount(groups, row, 31) for row in (terms, terms * 1e-20, terms**2, terms * 0)]
    expected.append([np.logaddexp.reduce(logs[groups == g].astype(float)) for g in range(31)])
    np.testing.assert_array_equal(sums, again)
    np.testing.assert_allclose(sums, np.maximum(expected, LOG_ZERO), rtol=1e-6)
    np.testing.assert_allclose(whole, [terms.sum(dtype=float), np.sum(groups == 0)], rtol=1e-5)
    assert np.isnan(spoilt[1][groups[1]])
    assert np.flatnonzero(np.isnan(spoilt[-1])).tolist() == [groups[1]]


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
        (form.sum([(groups, x), (groups[:2] + 1, y[1:3])], 3), [3, 2.5, 7]),
    ]:
        np.testing.assert_allclose(found.numbers(), expected, rtol=1e-5)
        assert found.nonzero.tolist() == [number > 0 for number in expected]
