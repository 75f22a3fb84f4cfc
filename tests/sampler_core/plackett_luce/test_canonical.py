"""Columns to canonical cases, against plain Python on the same rankings."""

import hashlib
import struct
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from sampler_core import Ranking, simulate_rankings
from sampler_core.plackett_luce.canonical import canonicalise
from sampler_core.plackett_luce.rankings import as_columns


def mixed_cases(seed):
    random = np.random.default_rng(seed)
    cases = simulate_rankings(40, 5, readers=(1, 9), tie_chance=0.4, seed=seed).cases
    return [
        [Ranking(r.groups, random.integers(1, 3), random.choice(["below", "unseen"])) for r in case]
        for case in cases
    ]


@pytest.mark.parametrize("seed", range(10))
def test_a_canonical_case_says_all_that_its_rankings_did(seed):
    cases = mixed_cases(seed)
    study = canonicalise(as_columns(cases), len(cases), 5, with_unlisted=True)
    for number, rankings in enumerate(cases):
        weights, scores = Counter(), Counter()
        for ranking in rankings:
            ties = tuple(map(frozenset, ranking.groups))
            weights[ties, ranking.omitted == "unseen"] += ranking.weight
            for place, tie in enumerate(ties, start=1):
                scores.update(dict.fromkeys(tie, Fraction(int(ranking.weight), place)))

        labels, irn = study.label[study.case == number], study.irn[study.case == number]
        orders = study.distinct[study.canonical[number]].orders
        assert weights == {
            (tuple(frozenset(labels[list(tie)]) for tie in groups), unseen): weight
            for (groups, unseen), weight in orders.items()
        }
        assert irn.tolist() == pytest.approx([scores[label] / scores.total() for label in labels])
        assert np.all(np.diff(irn) <= 0)


@pytest.mark.parametrize("seed", range(10))
def test_row_order_and_the_numbers_of_rankings_and_readers_change_nothing(seed):
    random, columns = np.random.default_rng(seed), as_columns(mixed_cases(seed))
    numbers = random.permutation(10 * len(columns.ranking))[columns.ranking]
    other = columns._replace(ranking=numbers, reader=numbers % 7)
    before, after = (
        canonicalise(rows, 40, 5, with_unlisted=True)
        for rows in (columns, other.take(random.permutation(len(numbers))))
    )
    assert before.distinct == after.distinct
    np.testing.assert_equal(before[1:], after[1:])


def test_the_seed_is_that_of_the_documented_encoding():
    rankings = [Ranking([[7], [3]]), Ranking([[7], [3]], weight=2)]
    (case,) = canonicalise(as_columns([rankings]), 1, 9, with_unlisted=True).distinct
    encoding = struct.pack("<12q", 2, 7, *(0, 3, 0, 1, 0), *(0, 3, 0, 2, 1))
    assert f"{case.digest:016x}" == hashlib.blake2b(encoding, digest_size=8).hexdigest()
