"""Each fit agrees with plain loops, and recovers the parameters of a large simulation."""

import itertools
import math

import jax
import numpy as np
import pytest

from sampler_core import Ranking
from sampler_core.crowd import confusions, skills
from sampler_core.crowd.fits import fit_study
from sampler_core.mcmc.devices import as_for_a_gpu
from tests.sampler_core.crowd.studies import answers_of, one_coin, vote


def fit(cases, n_labels, **options):
    return fit_study(answers_of(cases, n_labels, **options), jax.devices()[0])


def chance_of(ranking, true, knows, n_labels):
    """By the definition: each pick is the true label, if it is left and known, or a guess."""
    total = 0
    for groups in itertools.product(*map(itertools.permutations, ranking.groups)):
        left, chance = set(ranking.labels if ranking.omitted == "unseen" else range(n_labels)), 1
        for label in itertools.chain(*groups):
            skill = knows * (true in left)
            chance *= skill * (label == true) + (1 - skill) / len(left)
            left.remove(label)
        total += chance
    return total


def random_ranking(random, n_labels):
    labels = random.permutation(n_labels)[: random.integers(1, n_labels + 1)]
    places = random.integers(3, size=len(labels))
    groups = [labels[places == place].tolist() for place in np.unique(places)]
    return Ranking(groups, int(random.integers(1, 3)), ["below", "unseen"][random.integers(2)])


@pytest.mark.parametrize("seed", range(10))
def test_the_evidence_of_any_ranking_is_that_of_its_picks(seed):
    random, n = np.random.default_rng(seed), 5
    case = {reader: random_ranking(random, n) for reader in range(3)}
    knows = random.uniform(0.05, 0.95, 4)
    fitted = skills.Skills(knows, np.full(n, 1 / n), np.full(n, 1 / n), np.zeros(n))
    found = fitted.evidence(answers_of([case], n))
    exact = [
        sum(r.weight * math.log(chance_of(r, z, knows[who], n)) for who, r in case.items())
        for z in range(n)
    ]
    assert found - found[0] == pytest.approx(np.subtract(exact, exact[0]))


def small_study():
    random = np.random.default_rng(0)
    tables = [random.dirichlet([1] * 3, 3) * 0.5 + np.eye(3) * 0.5 for _ in range(5)]
    cases = vote(random, tables, random.choice(3, 40, p=[0.6, 0.3, 0.1]), 3)
    votes = [[(reader, r.labels[0]) for reader, r in case.items()] for case in cases]
    start = np.array([np.bincount([label for _, label in case], None, 3) / 3 for case in votes])
    return cases, votes, start


def posteriors(votes, tables, base_rates):
    joint = np.array([base_rates * math.prod(tables[r][:, a] for r, a in case) for case in votes])
    return joint / joint.sum(axis=1, keepdims=True)


@pytest.fixture(scope="module")
def small_fits():
    return fit(small_study()[0], 3)


def test_the_skills_are_those_of_a_plain_loop(small_fits):
    _, votes, chances = small_study()
    knows = np.full(5, 0.5)
    for _ in range(skills.SWEEPS):
        base_rates = (chances.sum(axis=0) + 1) / 43
        knew, tried = np.zeros((2, 5))
        for case, p_true in zip(votes, chances, strict=True):
            for reader, label in case:
                found = p_true[label] * 2 * knows[reader] / (1 + 2 * knows[reader])
                knew[reader] += found
                tried[reader] += found + 1 - p_true[label]
        knows = (knew + 3 * (knew.sum() + 1.9) / (tried.sum() + 2)) / (tried + 3)
        chances = posteriors(votes, [s * np.eye(3) + (1 - s) / 3 for s in knows], base_rates)
    found = small_fits.skills
    assert found.knows[:-1] == pytest.approx(knows, abs=1e-4)
    assert found.base_rates == pytest.approx(base_rates, abs=1e-4)


def test_the_confusions_are_those_of_a_plain_loop(small_fits):
    _, votes, chances = small_study()
    found, own = small_fits, np.eye(3, dtype=bool)
    simple = found.skills.knows[-1] * own + (1 - found.skills.knows[-1]) / 3
    for _ in range(confusions.SWEEPS + 1):
        counts, tables = np.zeros((5, 3, 3)), []
        for case, p_true in zip(votes, chances, strict=True):
            for reader, label in case:
                counts[reader, :, label] += p_true
        study = counts.sum(axis=0) + 3 * simple
        study /= study.sum(axis=1, keepdims=True)
        for of_reader in counts:
            due = of_reader.sum(axis=1) @ np.diag(study)
            right, n = np.trace(of_reader), of_reader.sum()
            prior = study * np.where(own, (right + 1) / (due + 1), (n - right + 1) / (n - due + 1))
            rows = of_reader + 3 * prior / prior.sum(axis=1, keepdims=True)
            tables.append(rows / rows.sum(axis=1, keepdims=True))
        chances = posteriors(votes, tables, (chances.sum(axis=0) + 1) / 43)
    assert found.confusions.table[:-1].swapaxes(1, 2) == pytest.approx(np.array(tables), abs=1e-4)
    assert pytest.approx(study, abs=1e-4) == found.confusions.table[-1].T


def test_confusions_are_recovered_and_preferred_only_where_readers_have_them():
    random, rates = np.random.default_rng(0), [0.6, 0.3, 0.1]
    truth = random.choice(3, 6000, p=rates)
    tables = [random.dirichlet([0.5] * 3, 3) * 0.45 + np.eye(3) * 0.55 for _ in range(6)]
    found = fit(vote(random, tables, truth, 5), 3)
    assert found.confusions.table[:-1].swapaxes(1, 2) == pytest.approx(np.array(tables), abs=0.07)
    assert found.confusions.base_rates == pytest.approx(rates, abs=0.02)
    assert found.p_confusions > 0.99
    plain = [one_coin(accuracy, 3) for accuracy in np.linspace(0.6, 0.9, 6)]
    assert fit(vote(random, plain, truth, 5), 3).p_confusions < 0.01


@pytest.mark.parametrize(("n_labels", "omitted"), [(5, "below"), (5, "unseen"), (300, "below")])
def test_skills_are_recovered_from_rankings_with_ties(n_labels, omitted):
    random, knows = np.random.default_rng(0), [0.2, 0.4, 0.5, 0.7, 0.9]

    def rank(true, skill):
        left, order = [*range(n_labels)], []
        if omitted == "unseen":
            left.remove(random.integers(n_labels))
        for _ in range(len(left) if omitted == "unseen" else 3):
            is_known = true in left and random.random() < skill
            order.append(left.pop(left.index(true) if is_known else random.integers(len(left))))
        groups = [order[:2], *zip(order[2:])] if random.random() < 0.3 else [*zip(order)]
        return Ranking(groups, omitted=omitted)

    truth = random.integers(n_labels, size=800).tolist()
    cases = [{reader: rank(z, skill) for reader, skill in enumerate(knows)} for z in truth]
    found = fit(cases, n_labels, is_dense=n_labels < 16).skills
    assert found.knows[:-1] == pytest.approx(knows, abs=0.05)


def test_a_gpus_way_gives_the_same(small_fits):
    with as_for_a_gpu():
        other = fit(small_study()[0], 3)
    assert other.confusions.table == pytest.approx(small_fits.confusions.table, abs=1e-4)
