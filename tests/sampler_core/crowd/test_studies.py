"""Whole studies whose truth is known: bad readers, rare labels, lone readers, and odd shapes."""

import numpy as np
import pytest

from sampler_core import Ranking, learn_rankings
from tests.sampler_core.crowd.studies import one_coin, vote
from tests.sampler_core.crowd.test_fits import random_ranking


def accuracy(found, truth):
    return np.mean(found.p_top1.argmax(axis=1) == truth)


@pytest.mark.parametrize("n_labels", [2, 3, 30])
@pytest.mark.parametrize("favour", [1, 0.9, 0], ids=["constant", "nearly constant", "guessing"])
def test_a_majority_who_say_nothing_changes_nothing(n_labels, favour):
    random = np.random.default_rng(0)
    truth = random.integers(n_labels, size=400)
    careful = vote(random, [one_coin(0.92, n_labels)] * 3, truth, 3)
    habit = favour * np.eye(n_labels)[0] + (1 - favour) / n_labels
    idle = vote(random, [np.tile(habit, (n_labels, 1))] * 5, truth, 5)
    cases = [a | {3 + who: r for who, r in b.items()} for a, b in zip(careful, idle, strict=True)]
    alone, together = learn_rankings(careful, n_labels), learn_rankings(cases, n_labels)
    assert accuracy(together, truth) > accuracy(alone, truth) - 0.011 > 0.93
    for column, most in ("p_top1", 0.02), ("plausibility", 0.04):
        own = [getattr(found, column)[np.arange(400), truth] for found in (alone, together)]
        assert np.abs(own[0] - own[1]).mean() < most


def test_a_reader_who_swaps_the_labels_is_as_good_as_any():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=300)
    cases = vote(random, [one_coin(p, 2) for p in (0.75, 0.75, 0.75, 0.02)], truth, 4)
    assert accuracy(learn_rankings(cases, 2), truth) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_rules_that_give_one_label_or_abstain_are_evidence(seed):
    random = np.random.default_rng(seed)
    gives, truth = [0] * 6 + [1] * 3, (random.random(400) < 0.3).astype(int)
    cases = [
        {
            rule: Ranking([[label]])
            for rule, label in enumerate(gives)
            if random.random() < (0.55 if label == z else 0.03)
        }
        for z in truth
    ]
    found = learn_rankings(filter(None, cases), 2)
    assert accuracy(found, truth[[bool(case) for case in cases]]) > 0.95


@pytest.mark.parametrize("seed", range(4))
def test_a_rare_label_stays_rare(seed):
    random = np.random.default_rng(seed)
    truth = (random.random(1000) < 0.05).astype(int)
    cases = vote(random, [one_coin(p, 2) for p in random.uniform(0.7, 0.95, 15)], truth, 3)
    found = learn_rankings(cases, 2)
    assert found.p_top1[:, 1].mean() == pytest.approx(truth.mean(), abs=0.025)
    assert accuracy(found, truth) > 1 - truth.mean()
    assert found.p_top1.max(axis=1).mean() == pytest.approx(accuracy(found, truth), abs=0.02)


def test_a_lone_reader_is_as_certain_as_the_study_shows_them_to_be():
    random = np.random.default_rng(0)
    truth = (random.random(400) < 0.1).astype(int)
    cases = vote(random, [one_coin(p, 2) for p in (0.99, 0.99, 0.99, 0.8)], truth, 4)
    lone = [{reader: Ranking([[0]])} for reader in (0, 3, 4)]
    shown, weak, new = learn_rankings(cases + lone, 2).p_top1[400:, 0]
    assert shown > 0.97
    assert weak == new == 0.9


def test_with_no_second_reader_every_answer_stands_and_none_is_certain():
    truth = (np.random.default_rng(0).random(300) < 0.1).astype(int)
    found = learn_rankings([{n % 5: Ranking([[int(z)]])} for n, z in enumerate(truth)], 2)
    assert accuracy(found, truth) == 1
    assert found.p_top1.max() <= 0.9
    assert found.checks == []


def test_a_little_gold_shows_whom_to_believe():
    """Two readers always differ, and four gold cases side with the second."""
    cases = [{0: Ranking([[n % 3]]), 1: Ranking([[(n + 1) % 3]])} for n in range(8)]
    truth = (np.arange(8) + 1) % 3
    assert accuracy(learn_rankings(cases, 3, gold=dict(enumerate(truth[:4]))), truth) == 1


def test_the_true_label_does_not_depend_on_the_seed():
    random = np.random.default_rng(0)
    cases = vote(random, [one_coin(0.7, 3)] * 4, random.integers(3, size=50), 3)
    assert (learn_rankings(cases, 3).p_top1 == learn_rankings(cases, 3, seed=1).p_top1).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(24))
def test_any_study_gives_probabilities(seed):
    random = np.random.default_rng(seed)
    n_labels, n_cases = [1, 2, 3, 3, 17, 2000][seed % 6], [1, 2, 9, 40][seed // 6]

    def case():
        readers = random.permutation(5)[: random.integers(1, 4)].tolist()
        rankings = [random_ranking(random, min(n_labels, 4)) for _ in readers]
        return rankings if random.random() < 0.3 else dict(zip(readers, rankings, strict=True))

    gold = {at: int(random.integers(n_labels)) for at in range(n_cases) if random.random() < 0.2}
    found = learn_rankings([case() for _ in range(n_cases)], n_labels, gold=gold)
    for table in found.p_top1, found.plausibility:
        assert table.min() >= 0
        assert table.sum(axis=1) == pytest.approx(np.ones(n_cases))
    assert all(found.p_top1[cell] == 1 for cell in gold.items())
    assert all(np.isfinite([check.claimed, check.observed]).all() for check in found.checks)


def test_gold_that_contradicts_the_readers_lowers_certainty_and_still_predicts_them():
    """Nine readers follow a cue closely, and the cue is right 60% of the time."""
    random = np.random.default_rng(0)
    truth = random.integers(4, size=1000)
    cue = np.where(random.random(1000) < 0.6, truth, (truth + random.integers(1, 4, 1000)) % 4)
    cases = vote(random, [one_coin(0.9, 4)] * 9, cue, 9)
    found = learn_rankings(cases, 4, gold=dict(enumerate(truth[:100].tolist())))
    assert found.p_top1[100:].max(axis=1).mean() == pytest.approx(0.6, abs=0.1)
    assert [check.passed for check in found.checks] == [True] * 4


def test_where_no_reader_says_anything_the_gold_gives_the_base_rates():
    cases = [{0: Ranking([[0]]), 1: Ranking([[0]])}] * 100
    found = learn_rankings(cases, 2, gold={case: int(case % 4 > 0) for case in range(80)})
    assert found.p_top1[80:, 1] == pytest.approx(0.75, abs=0.05)
