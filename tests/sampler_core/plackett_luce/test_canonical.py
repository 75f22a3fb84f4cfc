"""Columns to canonical cases, against plain Python on the same rankings."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from sampler_core import Ranking, simulate_rankings
from sampler_core.plackett_luce.canonical import canonicalise, exchangeable_items
from sampler_core.plackett_luce.columns import group_rows, sort_rows
from sampler_core.plackett_luce.rankings import as_columns


def mixed_cases(seed):
    random = np.random.default_rng(seed)
    cases = simulate_rankings(40, 5, readers=(1, 9), tie_chance=0.4, seed=seed).cases
    return [
        [Ranking(r.groups, random.integers(1, 3), random.choice(["below", "unseen"])) for r in case]
        for case in cases
    ]


def orders_of(cases, case, names=None):
    rows, orders = cases.rankings.take(cases.rankings.case == case), {}
    for ranking in (rows.take(rows.ranking == number) for number in set(rows.ranking)):
        ties = (ranking.label[ranking.place == place] for place in sorted(set(ranking.place)))
        groups = tuple(frozenset((names or {}).get(item, item) for item in tie) for tie in ties)
        orders[groups, ranking.unseen[0]] = ranking.weight[0]
    return orders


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
        orders = orders_of(study.distinct, study.canonical[number])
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
    np.testing.assert_equal(before.distinct.digest, after.distinct.digest)
    np.testing.assert_equal(before[1:], after[1:])


@pytest.mark.parametrize("seed", range(10))
def test_items_are_exchangeable_just_where_a_swap_changes_nothing(seed):
    omitted = ("below", "unseen")[seed % 2]
    given = simulate_rankings(150, 4, readers=(1, 4), tie_chance=0.4, omitted=omitted, seed=seed)
    cases = canonicalise(as_columns(given.cases), 150, 4, with_unlisted=True).distinct
    firsts = np.split(exchangeable_items(cases), np.cumsum(cases.n_items))
    for case, n in enumerate(cases.n_listed):
        for a, b in combinations(range(n), 2):
            is_same = orders_of(cases, case) == orders_of(cases, case, {a: b, b: a})
            assert is_same == (firsts[case][a] == firsts[case][b])


@pytest.mark.parametrize("seed", range(5))
def test_rows_sort_and_group_by_keys_of_any_width(seed):
    random = np.random.default_rng(seed)
    values = random.integers(2**64, size=4, dtype=np.uint64), random.normal(size=3), [False, True]
    keys = [random.choice(key, 500) for key in (*values, *random.integers(-(2**29), 2**29, (3, 2)))]
    rows = list(zip(*(key.tolist() for key in keys), strict=True))
    assert sort_rows(*keys).tolist() == sorted(range(500), key=rows.__getitem__)
    groups, firsts = group_rows(*keys)
    assert firsts.tolist() == [rows.index(row) for row in sorted(set(rows))]
    assert [rows[at] for at in firsts[groups]] == rows
