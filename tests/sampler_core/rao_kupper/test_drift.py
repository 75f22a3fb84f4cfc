"""Strengths that walk, against dense algebra and against simulations whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, optimize

from sampler_core.rao_kupper.drift import Calendar, Drift
from sampler_core.rao_kupper.fit import fit_matches
from sampler_core.rao_kupper.learn import learn
from sampler_core.rao_kupper.likelihood import Expansion
from sampler_core.rao_kupper.mode import climb
from sampler_core.rao_kupper.priors import NormalPrior, WalkPrior
from sampler_core.rao_kupper.simulate import simulate_matches


def walking(random, speed, n_labels=20, n_periods=12, n_rows=4000, position=0.0):
    steps = random.normal(0, speed**0.5, (n_periods, n_labels))
    paths = random.normal(0, 0.7, n_labels) + steps.cumsum(axis=0)
    periods = np.arange(n_rows) % n_periods
    matches = simulate_matches(paths, periods, random, position=position)
    calendar = Calendar(periods, np.arange(n_periods, dtype=float))
    return paths - paths.mean(axis=1, keepdims=True), matches, calendar


def learned_drift(matches, calendar):
    return learn(matches, np.full(len(matches), -1), np.ones(len(matches), bool), calendar).drift


def dense_precision(walk):
    """The inverse of the covariance of a walk that goes back from the present."""
    ages, n = np.append(np.cumsum(walk.steps[::-1])[::-1], 0), walk.n_labels
    of_now = np.kron(np.ones((len(ages), len(ages))), np.diag(1 / walk.now.precision[:n]))
    covariance = of_now + np.kron(np.minimum.outer(ages, ages), np.eye(n))
    return linalg.block_diag(np.linalg.inv(covariance), np.diag(walk.now.precision[n:]))


@pytest.mark.parametrize("seed", range(4))
def test_the_walks_algebra_is_that_of_its_covariance(seed):
    random = np.random.default_rng(seed)
    now = NormalPrior(random.normal(size=5), random.gamma(2, size=5))
    walk = WalkPrior(now, 3, random.gamma(1, size=seed + 1))
    precision, eye = dense_precision(walk), np.eye(len(walk.mean))
    known = random.gamma(1, size=len(eye)) * (random.random(len(eye)) < 0.6)
    inverse = np.linalg.inv(precision + np.diag(known))
    np.testing.assert_allclose(walk.times(eye), precision, atol=1e-8)
    np.testing.assert_allclose(walk.preconditioner(known)(eye), inverse, atol=1e-8)
    np.testing.assert_allclose(walk.variances(known), inverse.diagonal())
    scales = np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    assert np.abs((np.cov(walk.noise(random, 20_000)) - precision) / scales).max() < 0.04


def test_the_paths_and_their_doubt_agree_with_dense_algebra():
    random, n = np.random.default_rng(0), 5
    _, matches, calendar = walking(random, 0.2, n, 4, 200, position=0.3)
    walk = WalkPrior(NormalPrior.plain(matches, 1.0), n, np.array([0.1, 0.4, 0.2]))
    precision, (a, b) = dense_precision(walk), calendar.periods * n + [matches.a, matches.b]

    def energy(z):
        ratio, theta = np.exp(z[a] - z[b] + z[-2]), 1 + np.exp(z[-1])
        win, loss = ratio / (ratio + theta), 1 / (1 + theta * ratio)
        return z @ precision @ z / 2 - np.vdot(
            matches.counts.T, np.log([win, 1 - win - loss, loss])
        )

    exact = optimize.minimize(energy, np.zeros(len(precision))).x
    timed = replace(matches, a=a, b=b, n_labels=4 * n)
    drift = Drift(0.1, calendar.periods, walk, climb(timed, walk))
    np.testing.assert_allclose(drift.mode, exact, atol=0.01)

    hessian = optimize.approx_fprime(exact, lambda z: optimize.approx_fprime(z, energy, 1e-4), 1e-4)
    factor = Expansion(timed, exact).factor().toarray()
    np.testing.assert_allclose(factor.T @ factor + precision, hessian, atol=0.02)
    # The sampler draws a shift of all the periods together, and the doubt must supply the rest.
    together = linalg.block_diag(np.tile(np.eye(n), (4, 1)), np.eye(2))
    rest = np.linalg.inv(hessian)
    rest -= together @ np.linalg.inv(together.T @ hessian @ together) @ together.T
    centring = np.kron(np.eye(4), np.eye(n) - 1 / n)
    expected = (centring @ rest[:-2, :-2] @ centring).diagonal().reshape(4, n)
    doubt = drift.doubt(matches, 2000, random)
    np.testing.assert_allclose(doubt.variances, expected, rtol=0.12)
    np.testing.assert_allclose(doubt.shifts.var(axis=1), expected[-1], rtol=0.12)


@pytest.mark.parametrize(("speed", "n_labels"), [(0.02, 40), (0.3, 20), (0.05, 3)])
def test_the_speed_is_recovered(speed, n_labels):
    _, matches, calendar = walking(np.random.default_rng(1), speed, n_labels, 60, 30_000)
    assert learned_drift(matches, calendar).speed == pytest.approx(speed, rel=0.35)


def test_strengths_that_stand_still_are_left_so():
    random = np.random.default_rng(2)
    assert sum(bool(learned_drift(*walking(random, 0)[1:])) for _ in range(20)) <= 1


@pytest.mark.drill
def test_intervals_hold_now_and_in_the_past():
    random, now, past, still = np.random.default_rng(3), [], [], []
    for _ in range(36):
        paths, matches, calendar = walking(random, 0.04)
        fitted = fit_matches(matches, calendar=calendar)
        draws, history = fitted.overall.strengths, fitted.history(fitted.overall, len(paths))
        errors = (paths - draws.mean(axis=1) - history.gaps) / draws.std(axis=1) / history.widths
        now.append(errors[-1])
        past.append(errors[:-1])
        draws = fit_matches(matches).overall.strengths
        still.append((paths[-1] - draws.mean(axis=1)) / draws.std(axis=1))
    now, past, still = (np.mean(np.abs(errors) < 1.645) for errors in (now, past, still))
    assert (now, past) == pytest.approx((0.9, 0.9), abs=0.035)
    assert still < 0.6
