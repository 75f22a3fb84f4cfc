"""A case's posterior under a prior of its own, against importance sampling and exact mixtures."""

import numpy as np
import pytest

from sampler_core import Ranking
from sampler_core.crowd.infer import infer
from sampler_core.crowd.learn import learn
from sampler_core.plackett_luce.canonical import Prior
from sampler_core.plackett_luce.checks import NO_GOLD
from sampler_core.plackett_luce.fit import fit_columns
from sampler_core.plackett_luce.means import approximate_means
from sampler_core.plackett_luce.options import Sampling
from sampler_core.plackett_luce.places import Places
from sampler_core.plackett_luce.rankings import as_columns
from tests.sampler_core.crowd.studies import columns_of
from tests.sampler_core.oracles import log_likelihood

SAMPLING = Sampling(1, "pooled", 1.0, 0, 4, 50, 400, 0, "auto")
# Each lists the labels 0, 1 and 2, and label 3 is the pool.
CASES = {
    "votes": [Ranking([[0]]), Ranking([[1]], weight=2), Ranking([[2]])],
    "labels that only the prior tells apart": [Ranking([[0, 1], [2]])],
    "ties": [Ranking([[0, 1]], weight=2), Ranking([[2], [1]])],
    "unseen": [Ranking([[1], [0]], omitted="unseen"), Ranking([[2], [0, 1]])],
}
SHAPES = np.array([3.0, 0.2, 0.7, 1.5])


@pytest.fixture(scope="module", params=CASES.values(), ids=CASES)
def case(request):
    return request.param


@pytest.fixture(scope="module")
def exact(case):
    """The posterior means and deviations, by importance sampling."""
    shares = np.random.default_rng(0).dirichlet(SHAPES, 400_000) + 1e-100
    weights = np.exp(log_likelihood(case, shares))
    mean = np.average(shares, 0, weights)
    return mean, np.sqrt(np.average((shares - mean) ** 2, 0, weights))


def test_the_sampler_takes_each_cases_own_prior(case, exact):
    """The second copy has a flat prior, and must not be taken for the first."""
    prior = Prior(np.append(SHAPES[:3], [1, 1, 1]), np.array([SHAPES[3], 1]))
    found = fit_columns(as_columns([case, case]), 4, SAMPLING, prior=prior)
    first, second = found.label_row[np.lexsort((found.study.label, found.study.case))].reshape(2, 3)
    mean, sd = exact
    errors = 4 * found.labels.mcse[first] + 0.002
    assert (abs(found.labels.plausibility[first] - mean[:3]) < errors).all()
    assert found.labels.sd[first] == pytest.approx(sd[:3], abs=0.015)
    assert abs(found.labels.plausibility[second] - mean[:3]).max() > 0.05


def test_the_checks_means_are_near_the_exact_ones(case, exact):
    places = Places.of(as_columns([case]))
    found = approximate_means(places, places.rows.label, np.zeros(4, int), SHAPES)
    has_ties = places.n_tied.max() > 1
    assert found == pytest.approx(exact[0], abs=0.03 + 0.02 * has_ties)


@pytest.mark.parametrize(("concentration", "n_readers"), [(4, 5), (20, 5), (20, 10)])
def test_intervals_hold_the_shares_that_readers_were_drawn_from(concentration, n_readers):
    random, rows = np.random.default_rng(0), np.eye(3) * 0.7 + 0.1
    shares = np.array([random.dirichlet(concentration * rows[z % 3]) for z in range(900)])
    cases = [
        {reader: Ranking([[int(random.choice(3, p=of_case))]]) for reader in range(n_readers)}
        for of_case in shares
    ]
    columns, gold = columns_of(cases), np.full(len(cases), NO_GOLD)
    learning = learn(columns, gold, 3, SAMPLING)
    labels = infer(columns, gold, 3, learning.learned, SAMPLING).labels
    true, found = shares[labels.case, labels.label], labels.summaries
    assert 0.85 < ((found.q05 <= true) & (true <= found.q95))[labels.is_listed].mean() < 0.96
    assert all(check.passed for check in learning.checks)
