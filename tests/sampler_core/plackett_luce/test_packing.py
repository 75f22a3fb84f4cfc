import numpy as np
import pytest

from sampler_core import Ranking
from sampler_core.mcmc.packing import choose_buckets, fill_packs, shrunk
from sampler_core.plackett_luce.canonical import canonicalise
from sampler_core.plackett_luce.packing import USUAL, Size, measure
from sampler_core.plackett_luce.rankings import as_columns


def size_of(rankings, n_labels, reliability=1):
    study = canonicalise(as_columns([rankings]), 1, n_labels, with_unlisted=True)
    return Size(*measure(study.distinct, reliability)[0])


def packs_of(sizes, platform="cpu"):
    buckets = choose_buckets(sizes, USUAL, platform)
    return [
        (bucket, alike[run])
        for bucket, alike in buckets
        for run in fill_packs(sizes[alike], bucket)
    ]


def test_a_tie_takes_rows_linear_in_its_size():
    assert size_of([Ranking([range(1000)])], 1005, 3) == Size(1, 1001, 1, 1, 3, 3000, 0)


def test_a_list_sums_the_labels_that_it_omits_once():
    lists = [Ranking([[label] for label in range(n, n + 10)]) for n in range(0, 1000, 10)]
    assert size_of(lists, 1000).alternatives <= 100 * (990 + 55)


def test_a_large_case_does_not_pad_the_small_ones():
    sizes = np.array([Size(1, 5, 4, 16, 3, 6, 0)] * 1000 + [Size(1, 500, 10**5, 10**5, 0, 0, 0)])
    (_, large), (bucket, _) = choose_buckets(sizes, USUAL, "cpu")
    assert (large.tolist(), bucket) == ([1000], USUAL)


@pytest.mark.parametrize("seed", range(20))
def test_every_case_is_in_one_pack_that_fits(seed):
    random = np.random.default_rng(seed)
    sizes = np.exp(random.exponential(1 + seed / 10, (200, 7))).clip(1, 10**5).astype(int)
    sizes[:, 0] = 1
    packs = packs_of(sizes)
    assert sorted(at for _, pack in packs for at in pack) == list(range(len(sizes)))
    assert all(np.all(sizes[pack].sum(axis=0) < bucket) for bucket, pack in packs)


def test_a_large_job_wastes_few_rows_and_its_stragglers_get_a_small_bucket():
    sizes = 1 + np.random.default_rng(0).poisson([0, 5, 3, 18, 3, 6, 0], (30_000, 7))
    sizes[:, -1] = 0
    assert sizes.sum() > 0.85 * sum(sum(bucket) for bucket, _ in packs_of(sizes))
    for platform in "cpu", "gpu":
        assert shrunk(packs_of(sizes, platform)[0][0], sizes[:17], USUAL, len(sizes)) == USUAL


def test_the_stragglers_of_a_middling_job_need_no_further_program():
    sizes = np.array([Size(1, 6, 4, 19, 4, 7, 0)] * 1500)
    ((bucket, _),) = choose_buckets(sizes, USUAL, "cpu")
    assert shrunk(bucket, sizes[:17], USUAL, len(sizes)) == bucket != USUAL
