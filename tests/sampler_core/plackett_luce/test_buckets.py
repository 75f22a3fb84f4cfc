import numpy as np
import pytest

from sampler_core import Ranking
from sampler_core.plackett_luce.buckets import USUAL, Size, choose_buckets, fill_buckets, size_of
from sampler_core.plackett_luce.canonical import canonicalise
from sampler_core.plackett_luce.events import find_choices
from sampler_core.plackett_luce.rankings import as_columns


def test_a_tie_takes_rows_linear_in_its_size():
    study = canonicalise(as_columns([[Ranking([range(1000)])]]), 1, 1005, with_unlisted=True)
    choices = find_choices(*study.distinct, 3, [1.0] * 1001, [1.0] * 1001)
    assert size_of(choices) == Size(cases=1, items=1001, events=1, alternatives=1, members=3000)


def test_a_large_case_does_not_pad_the_small_ones():
    sizes = [Size(1, 5, 4, 16, 6)] * 1000 + [Size(1, 500, 100_000, 200_000, 0)]
    assert set(choose_buckets(sizes, USUAL.items)[:-1]) == {USUAL}


@pytest.mark.parametrize("seed", range(20))
def test_every_case_is_in_one_pack_that_fits(seed):
    random = np.random.default_rng(seed)
    lengths = np.exp(random.exponential(1 + seed / 10, (200, 4))).clip(1, 10**5).astype(int)
    sizes = [Size(1, *row) for row in lengths.tolist()]
    buckets = choose_buckets(sizes, USUAL.items)
    packs = list(fill_buckets(range(len(sizes)), sizes, buckets, most_items=10**5))
    assert sorted(at for pack in packs for at in pack) == list(range(len(sizes)))
    for pack in packs:
        (bucket,) = {buckets[at] for at in pack}
        assert np.all(np.sum([sizes[at] for at in pack], axis=0) < bucket)


def test_a_large_job_wastes_few_rows():
    random = np.random.default_rng(0)
    sizes = [Size(1, *row) for row in (1 + random.poisson([5, 3, 18, 6], (3000, 4))).tolist()]
    buckets = choose_buckets(sizes, USUAL.items)
    packs = list(fill_buckets(range(len(sizes)), sizes, buckets, most_items=10**5))
    assert np.sum(sizes) > 0.85 * sum(sum(buckets[pack[0]]) for pack in packs)
