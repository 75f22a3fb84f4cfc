"""The cases that leave the plain Gibbs sweep: exact, continued, stiff, and with shared tails."""

import numpy as np
import pytest

from sampler_core import Ranking, diagnose, fit_rankings, simulate_rankings
from sampler_core.mcmc.convergence import Lengths
from sampler_core.plackett_luce import dirichlet, events, stiff
from sampler_core.plackett_luce.options import Sampling
from tests.sampler_core.oracles import by_label, log_likelihood, quadrature, top_chances


def pairs(*counts):
    return [Ranking([[a], [b]], n, "unseen") for a, b, n in counts]


def votes(*counts):
    return [Ranking([[label]], n) for label, n in enumerate(counts)]


def stop_after_one_round(monkeypatch):
    lengths = property(lambda self: Lengths(self.chains, self.warmup, self.draws, max_multiple=1))
    monkeypatch.setattr(Sampling, "lengths", lengths)


def assert_near(posterior, means, slack=0.0):
    errors = abs(by_label(posterior, "plausibility") - means)
    assert np.all(errors <= 4 * by_label(posterior, "mcse") + slack)


@pytest.mark.parametrize(
    ("counts", "n_labels", "unlisted", "shape"),
    [
        ((3, 1), 2, "pooled", 1),
        ((4, 2, 2, 1, 1), 9, "pooled", 1),
        ((2, 1), 30, "each", 0.7),
        ((900, 880, 3, 2, 1), 6, "pooled", 0.02),
        ((2, *[1] * 60), 70, "each", 5),
    ],
)
def test_first_choices_are_worked_out(counts, n_labels, unlisted, shape):
    (found,) = fit_rankings([votes(*counts)], n_labels, unlisted=unlisted, prior_shape=shape)
    random, n, rest = np.random.default_rng(0), len(counts), n_labels - len(counts)
    pool, split = (shape * rest, shape) if unlisted == "each" else (shape, 1)
    shapes = np.append(np.add(counts, shape), [pool] * bool(rest))
    shares = random.dirichlet(shapes, 100_000)
    parts = [shares[:, n:] * random.dirichlet([split] * rest, len(shares))] if rest else []
    everyone = np.hstack([shares[:, :n], *parts])

    np.testing.assert_allclose(by_label(found, "plausibility"), shapes[:n] / shapes.sum())
    np.testing.assert_allclose(by_label(found, "sd"), shares.std(axis=0)[:n], rtol=0.02)
    for name, chance in ("q05", 0.05), ("q95", 0.95):
        below = (shares[:, :n] < by_label(found, name)).mean(axis=0)
        np.testing.assert_allclose(below, chance, atol=0.003)
    for name, k in ("p_top1", 1), ("p_top3", min(3, n_labels)):
        np.testing.assert_allclose(by_label(found, name), top_chances(everyone, k)[:n], atol=0.007)
    assert (found.converged, found.mcse.max()) == (True, 0)


@pytest.mark.parametrize("n", [1, 3, 7])
def test_a_unanimous_vote_against_one_unlisted_label_has_a_closed_form(n):
    (found,) = fit_rankings([votes(n)], 2)
    assert found.unlisted_p_top1 == pytest.approx(0.5 ** (n + 1), abs=2e-5)


def test_conditional_means_cut_the_error():
    found = fit_rankings(simulate_rankings(50, 8, listed=(2, 3)).cases, 8)
    assert np.mean([np.mean(case.mcse / case.sd * np.sqrt(case.ess)) for case in found]) < 0.5


def test_cases_go_on_from_where_they_were_and_keep_their_draws(monkeypatch):
    monkeypatch.setattr(stiff, "_MOST_TIED", 0)
    cases = [[Ranking([[0, 1]], weight)] for weight in range(100, 130)]
    finals = fit_rankings(cases, 3, warmup=0, keep_draws=1600)
    longer = [number for number, final in enumerate(finals) if final.n_draws > 1600]
    assert len(longer) > 1
    stop_after_one_round(monkeypatch)
    firsts = fit_rankings(cases, 3, warmup=0, keep_draws=1600)
    for case, first, final in ((cases[n], firsts[n], finals[n]) for n in longer):
        kept = np.linspace(0, final.n_draws - 1, 1600).astype(int)
        chain, draw = np.divmod(kept, final.n_draws // 4)
        early = first.draws[(400 * chain + draw)[draw < 400]]
        np.testing.assert_array_equal(final.draws[draw < 400], early)
        assert final.converged
        shares, weights = quadrature(case, [1] * 3, 1)
        assert_near(final, (weights @ shares)[:2])


def test_the_reported_diagnostics_are_those_of_the_draws():
    cases = simulate_rankings(40, 4, readers=(4, 8), listed=(4, 4), tie_chance=0.3).cases
    found = [case for case in fit_rankings(cases, 4, keep_draws=1600) if case.n_draws == 1600]
    exact = [diagnose(np.log(case.draws.T.reshape(4, 4, -1))) for case in found]
    ratios = [case.ess / labels.ess.min() for case, labels in zip(found, exact, strict=True)]
    assert np.median(ratios) == pytest.approx(1, abs=0.03)
    np.testing.assert_allclose(
        [case.rhat for case in found], [labels.rhat.max() for labels in exact], atol=0.004
    )


def test_barely_linked_groups_converge():
    case = pairs((0, 2, 2000), (2, 0, 1000), (1, 3, 2000), (3, 1, 1000), (0, 1, 3), (1, 0, 2))
    (found,) = fit_rankings([case], 4)
    # Each group is split two to one, and the first has a share of Beta(2 + 3, 2 + 2).
    assert found.converged
    assert_near(found, np.array([10, 8, 5, 4]) / 27, slack=3e-4)


@pytest.mark.parametrize("wins", [99, 9_999_999])
def test_a_chain_of_lopsided_wins_converges(wins):
    counts = [count for a in range(3) for count in ((a, a + 1, wins), (a + 1, a, 1))]
    (found,) = fit_rankings([pairs(*counts)], 4)
    assert found.converged
    # The odds of each loss are nearly independent, and the second label's are Gamma(4) / wins.
    assert by_label(found, "plausibility")[1] == pytest.approx(4 / (wins + 1), rel=0.1)


@pytest.mark.slow
def test_a_stiff_case_with_ties_holds_and_can_fail(monkeypatch):
    case = [*pairs((0, 1, 200), (1, 0, 100)), Ranking([[0, 2]], 2), Ranking([[1, 2], [0]])]
    shares, weights = quadrature(case, [1] * 3, 1)
    stop_after_one_round(monkeypatch)
    (found,) = fit_rankings([case], 3, draws=110)
    assert found.converged
    assert_near(found, weights @ shares)

    pad = stiff._pad
    monkeypatch.setattr(
        stiff, "_pad", lambda *given: (own := pad(*given))._replace(tie_repeats=0 * own.tie_repeats)
    )
    with pytest.raises(AssertionError):
        assert_near(fit_rankings([case], 3, draws=110)[0], weights @ shares)


@pytest.mark.drill
def test_thirty_thousand_pairs_on_two_hundred_labels_converge():
    options = {"readers": (30_000, 30_000), "listed": (2, 2), "tie_chance": 0, "prior_shape": 0.5}
    study = simulate_rankings(1, 200, omitted="unseen", **options)
    assert fit_rankings(study.cases, 200)[0].converged


def test_tails_that_events_share_change_no_posterior(monkeypatch):
    monkeypatch.setattr(events, "LEAST_SAVING", 1)
    case = [Ranking([[0, 1], [2], [3]]), Ranking([[3], [4], [1]], 2), Ranking([[4], [0, 2]])]
    shares = np.random.default_rng(0).dirichlet([1] * 6, 400_000)
    weights = np.exp(log_likelihood(case, shares))
    assert_near(fit_rankings([case], 6)[0], (weights @ shares / weights.sum())[:5], slack=1e-3)


@pytest.mark.drill
def test_seven_hundred_lists_of_ten_among_fourteen_hundred_labels_run():
    study = simulate_rankings(1, 1400, readers=(700, 700), listed=(10, 10), tie_chance=0)
    (found,) = fit_rankings(study.cases, 1400, unlisted="each")
    truth = study.plausibility[0, found.labels]
    assert found.converged
    assert np.mean((found.q05 < truth) & (truth < found.q95)) == pytest.approx(0.9, abs=0.03)


def test_a_poll_with_very_many_different_counts_is_sampled(monkeypatch):
    monkeypatch.setattr(dirichlet, "_MOST_KINDS", 25)
    few, many = fit_rankings([votes(*range(1, 20)), votes(*range(1, 30))], 30)
    assert (few.mcse.max() == 0, many.mcse.max() == 0) == (True, False)
    assert by_label(many, "plausibility") == pytest.approx(np.arange(2, 31) / 465, rel=0.01)
