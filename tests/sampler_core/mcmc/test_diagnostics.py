import numpy as np
import pytest

from sampler_core import diagnose, mcse


def autoregressive(seed, chains, n, correlation):
    draws = np.random.default_rng(seed).normal(size=(chains, n))
    for at in range(1, n):
        draws[:, at] += correlation * draws[:, at - 1]
    return draws


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(("chains", "n"), [(4, 400), (2, 51), (3, 8), (4, 4)])
@pytest.mark.parametrize("correlation", [-0.6, 0, 0.5, 0.98])
def test_agrees_with_arviz(chains, n, correlation):
    arviz = pytest.importorskip("arviz")
    plain = autoregressive(n, chains, n, correlation)
    chain = np.arange(chains)[:, None]
    draws = np.array([plain, np.exp(plain), plain.round(), plain + chain, plain * (1 + chain)])
    found = diagnose(draws)
    np.testing.assert_allclose(found.rhat, [arviz.rhat(chains) for chains in draws], rtol=1e-5)
    np.testing.assert_allclose(found.ess, [arviz.ess(chains) for chains in draws], rtol=1e-4)
    np.testing.assert_allclose(
        mcse(draws), [np.squeeze(arviz.mcse(chains)) for chains in draws], rtol=1e-4
    )


def test_effective_size_of_a_known_process():
    found = diagnose(autoregressive(0, 4, 20_000, 0.5))
    assert found.ess == pytest.approx(80_000 / 3, rel=0.06)
    assert found.converged


@pytest.mark.parametrize(
    "spoil",
    [
        lambda draws: draws + np.array([[0], [0], [0], [1]]),
        lambda draws: draws * np.array([[1], [1], [1], [3]]),
        lambda draws: draws + np.linspace(0, 2, draws.shape[1]),
        lambda draws: draws[:, :60],
        lambda draws: draws * 0 + np.arange(4)[:, None],
    ],
    ids=["shifted", "wider", "drifting", "short", "stuck"],
)
def test_bad_chains_are_not_converged(spoil):
    draws = autoregressive(0, 4, 1000, 0)
    assert diagnose(draws).converged
    assert not diagnose(spoil(draws)).converged


def test_a_constant():
    draws = np.ones((4, 200))
    found = diagnose(draws)
    assert (found.rhat, found.ess, mcse(draws)) == (1, 800, 0)


def test_too_few_draws():
    with pytest.raises(ValueError, match="at least 4"):
        diagnose(np.zeros((4, 3)))


@pytest.mark.parametrize("odd", [0.0, -0.0, 1e-42, -np.inf, np.inf])
def test_both_widths_of_float_agree(odd):
    draws = np.random.default_rng(0).normal(size=(100, 4, 401)).round(2).astype(np.float32)
    draws[::3, :, ::7] = odd
    narrow, wide = diagnose(draws), diagnose(draws.astype(float))
    np.testing.assert_array_equal(narrow.ess, wide.ess)
    np.testing.assert_allclose(narrow.rhat, wide.rhat, rtol=1e-4)
