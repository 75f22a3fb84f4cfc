"""Proofs that the sampler is right. test_proofs runs them, and shows that each can fail."""

import csv
from collections import defaultdict
from unittest.mock import patch

import numpy as np

from sampler_core import Ranking, fit_rankings, mcse, simulate_rankings
from sampler_core.mcmc.chains import run_chains
from sampler_core.mcmc.packing import cut_pack
from sampler_core.mcmc.positives import Plain
from sampler_core.plackett_luce import fit, kernel
from sampler_core.plackett_luce.events import Choices
from sampler_core.plackett_luce.packing import AXES, USUAL, Size, pack_cases
from tests.sampler_core.oracles import by_label, log_likelihood, quadrature, unanimous_means

SMALL_CASES = [
    [Ranking([[0], [1]]), Ranking([[1], [2]]), Ranking([[2]])],
    [Ranking([[0, 1]]), Ranking([[2], [0]])],
    [Ranking([[0, 1]], weight=3), Ranking([[1, 2]])],
    [Ranking([[0], [1, 2]]), Ranking([[1, 2], [0]], weight=2), Ranking([[1]])],
    [Ranking([[0], [1]], omitted="unseen"), Ranking([[1], [2]], 2, "unseen")],
    [Ranking([[0, 2], [1]], omitted="unseen"), Ranking([[1], [0]], omitted="unseen")],
    [Ranking([[2], [1]], 4, "unseen"), Ranking([[0, 1]])],
]


def assert_standard_normal(scores):
    scores = np.array(scores)
    assert abs(scores.mean()) < 4 / np.sqrt(len(scores))
    assert abs(scores.std() - 1) < 4 / np.sqrt(2 * len(scores))
    assert 0.92 < np.mean(abs(scores) < 1.96) < 0.98
    assert abs(scores).max() < 4.5


def first_choices_are_dirichlet():
    """Errors over mcse, one from each of some hundreds of distinct cases, are standard normal."""
    random = np.random.default_rng(1)
    votes = {tuple(sorted(random.integers(1, 15, random.integers(1, 6)))) for _ in range(900)}
    cases = [[Ranking([[label]], n) for label, n in enumerate(counts)] for counts in votes]
    with patch.object(fit, "are_dirichlet", lambda cases, _: cases.n_listed < 0):  # sample them
        posteriors, scores = fit_rankings(cases, 20, reliability=2), []
    for counts, posterior in zip(votes, posteriors, strict=True):
        total = 2 * sum(counts) + len(counts) + 1
        mean = (2 * np.array(counts) + 1) / total
        errors = (by_label(posterior, "plausibility") - mean) / by_label(posterior, "mcse")
        scores.append(random.choice(errors))
        sd = np.sqrt(mean * (1 - mean) / (total + 1))
        np.testing.assert_allclose(by_label(posterior, "sd"), sd, rtol=0.2)
    assert_standard_normal(scores)


def unanimous_readers_break_a_stick():
    """The same for chains whose draws are correlated, where a naive mcse would be too small."""
    sizes = [(k, n) for k in range(3, 8) for n in range(1, 61)]
    cases = [[Ranking([[label] for label in range(k)], n, "unseen")] for k, n in sizes]
    assert_standard_normal(
        [
            (posterior.plausibility[1] - unanimous_means(k, n, 1)[1]) / posterior.mcse[1]
            for (k, n), posterior in zip(sizes, fit_rankings(cases, 7), strict=True)
        ]
    )


def small_cases_match_quadrature(prior_shape=1.0, reliability=2):
    options = {"prior_shape": prior_shape, "reliability": reliability, "draws": 4000}
    for case, posterior in zip(SMALL_CASES, fit_rankings(SMALL_CASES, 3, **options), strict=True):
        shares, weights = quadrature(case, [prior_shape] * 3, reliability)
        mean = weights @ shares
        error = abs(by_label(posterior, "plausibility") - mean)
        assert np.all(error < 4 * by_label(posterior, "mcse"))

        noise = 4 / np.sqrt(posterior.ess)
        sd = np.sqrt(weights @ shares**2 - mean**2)
        np.testing.assert_allclose(by_label(posterior, "sd"), sd, rtol=2 * noise)
        best = shares == shares.max(axis=1, keepdims=True)
        p_top1 = weights @ (best / best.sum(axis=1, keepdims=True))
        np.testing.assert_allclose(by_label(posterior, "p_top1"), p_top1, atol=noise / 2)
        for name, chance in ("q05", 0.05), ("q95", 0.95):
            below = weights @ (shares < by_label(posterior, name)[None])
            np.testing.assert_allclose(below, chance, atol=noise / 4 + 0.01)


def stiff_ties_match_quadrature():
    """Rescaling part of a tie changes who finishes it, the more so at small prior shapes."""
    small_cases_match_quadrature(prior_shape=0.5, reliability=30)


def truth_ranks_evenly_among_draws(omitted="below", prior_shape=1.0):
    """Simulation-based calibration, on a share and on the log-likelihood."""
    n_labels, n_draws = 4, 19
    study = simulate_rankings(
        1000, n_labels, listed=(2, 3), tie_chance=0.4, omitted=omitted, prior_shape=prior_shape
    )
    posteriors = fit_rankings(
        study.cases, n_labels, unlisted="each", prior_shape=prior_shape, keep_draws=n_draws * 20
    )
    random = np.random.default_rng(2)
    ranks = []
    for case, truth, posterior in zip(study.cases, study.plausibility, posteriors, strict=True):
        # Like cases share their draws, so each takes its own few, far apart in the chains.
        listed = posterior.draws[random.integers(20) :: 20]
        unlisted = np.setdiff1d(np.arange(n_labels), posterior.labels)
        draws = np.zeros((n_draws, n_labels))
        draws[:, posterior.labels] = listed
        if omitted == "unseen":
            truth = truth / truth[posterior.labels].sum()
        elif len(unlisted):
            rest = np.maximum(1 - listed.sum(axis=1, keepdims=True), 1e-9)
            draws[:, unlisted] = rest * random.dirichlet([prior_shape] * len(unlisted), n_draws)
        label = posterior.labels.min()
        ranks.append(
            [
                np.sum(draws[:, label] < truth[label]),
                np.sum(log_likelihood(case, draws) - log_likelihood(case, truth) < 0),
            ]
        )
    for statistic in np.transpose(ranks):
        counts, expected = np.bincount(statistic // 2, minlength=10), len(statistic) / 10
        assert np.sum((counts - expected) ** 2 / expected) < 27.9  # chi-squared(9) at 0.999


def dermatology_matches_the_reference(folder, reliability=3):
    def read(name):
        with (folder / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    numbers = {row["label"]: n for n, row in enumerate(read("labels.csv"))}
    reference = [row for row in read("reference.csv") if int(row["reliability"]) == reliability]
    ties = {row["case_id"]: defaultdict(lambda: defaultdict(list)) for row in reference}
    for row in read("rankings.csv"):
        if row["case_id"] in ties:
            ties[row["case_id"]][row["reader_id"]][int(row["rank"])].append(numbers[row["label"]])
    cases = [[Ranking([r[k] for k in sorted(r)]) for r in case.values()] for case in ties.values()]
    fitted = dict(
        zip(ties, fit_rankings(cases, len(numbers), reliability=reliability), strict=True)
    )

    def errors(name):
        for row in reference:
            posterior = fitted[row["case_id"]]
            value = getattr(posterior, name)[posterior.labels == numbers[row["label"]]].item()
            yield abs(value - float(row[name]))

    for name in "plausibility", "sd":
        assert np.mean(list(errors(name))) <= 0.004
        assert max(errors(name)) <= 0.03
    for name in "p_top1", "p_top3":
        assert np.mean(list(errors(name))) <= 0.012


# `fit_rankings` brings equivalent inputs to one form, so these go straight to the kernel.
# A case is its items' picks, and its events: a choice set, the tied items, and the repeats.
PICKS, EVENTS = [4, 2, 2, 0], [((0, 1, 2, 3), (), 2), ((2, 3), (0, 1), 2), ((2, 3), (), 2)]


def packed(picks, events, copies, bucket):
    events = [(4 * case, *event) for case in range(copies) for event in events]
    starts, sets, tied, repeats = zip(*events, strict=True)

    def rows(groups):
        return np.array(
            [(n, starts[n] + item) for n, group in enumerate(groups) for item in group]
        ).T

    columns = (
        *(np.arange(4 * copies) // 4, np.array(picks * copies, float), np.array(starts) // 4),
        *(np.add(starts, [*map(min, sets)]), np.array(repeats, float)),
        np.array([not members for members in tied]),
        *(*rows(sets), *np.zeros((2, 0), int), *rows(tied)),
    )
    whole = pack_cases(Choices(*columns), *np.ones((2, 4 * copies)))
    axes = "case_item item_case event_case alternative_item tie_case member_case link_event"
    return cut_pack(whole, AXES, [0] * 7, [len(getattr(whole, n)) for n in axes.split()], bucket)


def assert_same_posterior(picks, events, items, copies=1, bucket=USUAL):
    """`items` of these cases have the posterior of PICKS and EVENTS on their own."""
    means, errors = [], []
    both = (
        (packed(PICKS, EVENTS, 1, USUAL), range(4)),
        (packed(picks, events, copies, bucket), items),
    )
    for seed, (pack, rows) in enumerate(both):
        random = np.random.default_rng(seed)
        chains = run_chains(kernel.gibbs(Plain, 4), pack, random, sweeps=3100, keep=3000)
        logs = chains.draws.log_shares[:, list(rows)]
        shares = np.exp(logs).transpose(1, 2, 0)
        means.append(shares.mean(axis=(1, 2)))
        errors.append(mcse(shares))
    assert np.all(abs(means[0] - means[1]) < 4 * np.hypot(*errors))


def names_do_not_matter():
    events = [((0, 1, 2, 3), (), 2), ((0, 1), (2, 3), 2), ((0, 1), (), 2)]
    assert_same_posterior(PICKS[::-1], events, [3, 2, 1, 0])


def reader_order_does_not_matter():
    assert_same_posterior(PICKS, EVENTS[::-1], range(4))


def a_weight_is_a_repeated_reader():
    assert_same_posterior(PICKS, [(*event[:2], 1) for event in EVENTS] * 2, range(4))


def padding_and_neighbours_do_not_matter():
    assert_same_posterior(PICKS, EVENTS, range(8, 12), 3, Size(4, 13, 10, 25, 7, 13, 0))
