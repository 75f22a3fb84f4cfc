from dataclasses import fields

import numpy as np
import pytest

from sampler_core import CaseTooLargeError, Ranking, fit_rankings, inverse_rank, simulate_rankings
from tests.sampler_core.oracles import by_label, log_likelihood, top_chances, unanimous_means


def fit_one(rankings, n_labels, **options):
    (posterior,) = fit_rankings([rankings], n_labels, **options)
    return posterior


def assert_mean(posterior, expected):
    error = abs(by_label(posterior, "plausibility") - expected)
    assert np.all(error <= 4 * by_label(posterior, "mcse") + 1e-6)


def assert_identical(one, other):
    for field in fields(one):
        np.testing.assert_array_equal(getattr(one, field.name), getattr(other, field.name))


@pytest.mark.parametrize(
    ("unlisted", "shape", "pool", "split"),
    [("pooled", 1, 1, 1), ("pooled", 3, 3, 1), ("each", 1, 5, 1), ("each", 0.3, 1.5, 0.3)],
)
def test_each_unlisted_label_is_a_rival_of_its_own(unlisted, shape, pool, split):
    rankings = [Ranking([[0]], weight=2), Ranking([[1]])]
    posterior = fit_one(rankings, 7, unlisted=unlisted, prior_shape=shape, draws=5000)
    random = np.random.default_rng(0)
    items = random.dirichlet([2 + shape, 1 + shape, pool], 200_000)
    shares = np.hstack([items[:, :2], items[:, 2:] * random.dirichlet([split] * 5, len(items))])

    assert_mean(posterior, np.array([2 + shape, 1 + shape]) / (3 + 2 * shape + pool))
    assert posterior.n_unlisted == 5
    assert posterior.plausibility.sum() + posterior.unlisted_plausibility == pytest.approx(1)
    assert posterior.p_top1.sum() + posterior.unlisted_p_top1 == pytest.approx(1)
    np.testing.assert_allclose(posterior.p_top1, top_chances(shares, 1)[:2], atol=0.016)
    np.testing.assert_allclose(posterior.p_top3, top_chances(shares, 3)[:2], atol=0.016)


@pytest.mark.parametrize(
    ("ranking", "n_labels", "unlisted"),
    [
        (Ranking([[0], [1]]), 9, "none"),
        (Ranking([[0], [1]], omitted="unseen"), 9, "each"),
        (Ranking([[0], [1]]), 2, "pooled"),
    ],
)
def test_no_item_for_unlisted_labels_that_take_no_part(ranking, n_labels, unlisted):
    posterior = fit_one([ranking], n_labels, unlisted=unlisted)
    assert_mean(posterior, [2 / 3, 1 / 3])
    assert (posterior.n_unlisted, posterior.unlisted_plausibility) == (0, 0)
    assert posterior.p_top3.tolist() == [1, 1]


def test_a_case_with_one_item_is_constant():
    posterior = fit_one([Ranking([[4]])], 9, unlisted="none")
    assert posterior.labels.tolist() == [4]
    assert (posterior.plausibility, posterior.p_top1, posterior.q05) == (1, 1, 1)
    assert (posterior.sd, posterior.mcse, posterior.rhat, posterior.converged) == (0, 0, 1, True)


def test_a_reader_who_ties_everything_leaves_the_prior():
    posterior = fit_one([Ranking([[0, 1, 2]], weight=50)], 3)
    np.testing.assert_allclose(posterior.plausibility, 1 / 3)
    np.testing.assert_allclose(posterior.sd, np.sqrt(2 / 36), rtol=0.06)


@pytest.mark.parametrize(
    "rankings",
    [
        [Ranking([[0, 1], [2]]), Ranking([[1, 0]])],
        [Ranking([[0], [1]]), Ranking([[1], [0]])],
        [Ranking([[0], [2]]), Ranking([[1], [2]])],
    ],
)
def test_noise_never_separates_interchangeable_labels(rankings):
    posterior = fit_one(rankings, 5)
    for name in "plausibility", "sd", "q05", "q95", "p_top1", "p_top3", "mcse":
        assert by_label(posterior, name)[0] == by_label(posterior, name)[1]


def test_labels_that_only_look_alike_are_kept_apart():
    # 0 and 1 each come first once, but 0 beat the stronger label.
    pairs = [(0, 2, 1), (1, 3, 1), (2, 3, 20)]
    posterior = fit_one([Ranking([[a], [b]], n, "unseen") for a, b, n in pairs], 4)
    first, second, *_ = by_label(posterior, "plausibility")
    assert first > second + 0.05


@pytest.mark.parametrize("size", [12, 200])
def test_a_large_tie(size):
    posterior = fit_one([Ranking([range(size)])], size + 1, draws=4000)
    random = np.random.default_rng(0)
    strengths = random.exponential(size=(100_000, size + 1)).astype(np.float32)
    # By symmetry, the label that arrives last in a draw from the prior is a posterior draw.
    last = np.argmax(random.standard_exponential(strengths.shape, np.float32) / strengths, axis=1)
    share = np.mean(strengths[np.arange(len(last)), last] / strengths.sum(axis=1))

    assert posterior.converged
    assert posterior.unlisted_plausibility == pytest.approx(share, rel=0.06)
    assert len(set(posterior.plausibility)) == 1


@pytest.mark.parametrize("shape", [0.01, 0.02])
def test_small_prior_shapes_stay_finite_and_right(shape):
    study = simulate_rankings(30, 8, seed=3)
    chain = [Ranking([[0], [1], [2]], weight=3)]
    *others, posterior = fit_rankings([*study.cases, chain], 8, prior_shape=shape)
    for other in others:
        assert all(np.isfinite(getattr(other, field.name)).all() for field in fields(other))
    assert posterior.plausibility[0] == pytest.approx(unanimous_means(4, 3, shape)[0], abs=0.008)
    assert posterior.converged


@pytest.mark.slow
def test_thirty_labels_ranked_alike_a_thousand_times():
    ranking = Ranking([[label] for label in range(30)], weight=1000)
    posterior = fit_one([ranking], 30, keep_draws=1600)
    expected = unanimous_means(30, 1000, 1)
    assert np.all(abs(posterior.plausibility - expected)[:10] < 4 * posterior.mcse[:10])
    assert np.isfinite([posterior.rhat, posterior.ess, *posterior.mcse]).all()
    assert posterior.p_top1[0] == 1


def test_mixed_rankings_match_importance_sampling():
    case = [
        Ranking([[0, 1, 2], [3]]),
        Ranking([[3], [1, 4]], weight=2),
        Ranking([[4, 0], [2]], omitted="unseen"),
    ]
    shares = np.random.default_rng(0).dirichlet([1] * 6, 400_000)
    weights = np.exp(log_likelihood(case, shares))
    assert_mean(fit_one(case, 6), (weights @ shares / weights.sum())[:5])


def test_only_unconverged_cases_are_sampled_longer():
    easy, hard = fit_rankings([[Ranking([[0], [1]])], [Ranking([range(4)], weight=100)]], 5)
    assert (easy.converged, easy.n_draws) == (True, 1600)
    assert hard.converged
    assert hard.n_draws > 1600


@pytest.mark.parametrize(
    "groups", [[[[0, 1]]], [[[0]], [[0, 1]]], [[[0], [1]], [[0, 1], [2]]]], ids=str
)
def test_a_tie_mixes_at_high_reliability(groups):
    posterior = fit_one([Ranking(reader) for reader in groups], 5, reliability=30)
    assert posterior.ess / posterior.n_draws > 0.15  # 0.03 where no move crosses a tie


def test_a_case_that_never_converges_says_so(monkeypatch):
    monkeypatch.setattr("sampler_core.mcmc.diagnostics.MIN_ESS", np.inf)
    posterior = fit_one([Ranking([[0], [1]])], 5, prior_shape=0.2)
    assert (posterior.converged, posterior.n_draws) == (False, 16 * 4 * 400)


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_cases_readers_and_ties_changes_no_digit(seed):
    random = np.random.default_rng(seed)
    cases = simulate_rankings(60, 6, tie_chance=0.4, seed=seed).cases
    order = random.permutation(len(cases))
    shuffled = [
        [Ranking([tie[::-1] for tie in ranking.groups]) for ranking in reversed(cases[at])]
        for at in order
    ]
    before = fit_rankings(cases, 6)
    for at, posterior in zip(order, fit_rankings(shuffled, 6), strict=True):
        assert_identical(before[at], posterior)


def test_like_cases_are_fitted_once():
    case = [Ranking([[0], [1, 2]], weight=2), Ranking([[2]])]
    renamed = [Ranking([[7]]), Ranking([[5], [7, 3]]), Ranking([]), Ranking([[5], [3, 7]])]
    done = []
    one, other = fit_rankings([case, renamed], 9, progress=done.append)
    assert (one.labels.tolist(), other.labels.tolist()) == ([2, 0, 1], [7, 5, 3])
    assert one.plausibility.tolist() == other.plausibility.tolist()
    assert done == [2]


def test_the_seed_matters():
    one, other = (fit_one([Ranking([[0], [1]])], 3, seed=seed) for seed in (0, 1))
    assert np.all(one.plausibility != other.plausibility)


@pytest.mark.parametrize("n", [2, 3], ids=["exact", "sampled"])
def test_more_draws_are_made_if_more_are_to_be_kept(n):
    posterior = fit_one([Ranking([[label] for label in range(n)])], n, keep_draws=15_999)
    assert posterior.draws.shape == (15_999, n)
    np.testing.assert_allclose(posterior.draws.sum(axis=1), 1, rtol=1e-6)
    errors = posterior.draws.mean(axis=0) - posterior.plausibility
    assert np.all(abs(errors) < 4 * posterior.sd / np.sqrt(posterior.ess))


def test_inverse_rank():
    scores = inverse_rank([Ranking([[0], [1, 2], [3]], weight=2), Ranking([[1]])])
    assert scores == pytest.approx({0: 6 / 17, 1: 6 / 17, 2: 3 / 17, 3: 2 / 17})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Ranking([[0], [1, 0]]), "twice"),
        (lambda: Ranking([[-1]]), "counted from 0"),
        (lambda: Ranking([[0]], weight=1.5), "weight is 1.5"),
        (lambda: Ranking([[0]], omitted="above"), "omitted"),
        (lambda: fit_one([Ranking([[3]])], 3), "label 3"),
        (lambda: fit_one([], 3), "no label"),
        (lambda: fit_one([Ranking([[0]])], 3, prior_shape=0.001), "prior_shape"),
        (lambda: fit_one([Ranking([[0]])], 3, reliability=0), "reliability"),
        (lambda: fit_one([Ranking([[0]])], 3, unlisted="all"), "unlisted"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_case_past_the_limit_is_named():
    with pytest.raises(CaseTooLargeError, match="case 1 is too large"):
        fit_rankings([[Ranking([[0]])], [Ranking([[0, 1]], weight=10**9)]], 3)
