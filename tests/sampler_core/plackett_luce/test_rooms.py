import numpy as np
import pytest

from sampler_core.plackett_luce.patterns import Order, Pattern
from sampler_core.plackett_luce.races import build_race
from sampler_core.plackett_luce.rooms import USUAL, Size, choose_rooms, fill_rooms, size_of


def test_a_tie_takes_room_linear_in_its_size():
    pattern = Pattern(1000, 5, ((Order((tuple(range(1000)),), "below"), 1),))
    race = build_race(pattern, 3, [1.0] * 1001, [1.0] * 1001)
    assert size_of(race) == Size(cases=1, slots=1001, heats=1, entries=1, members=3000)


def test_a_large_case_does_not_pad_the_small_ones():
    sizes = [Size(1, 5, 4, 16, 6)] * 1000 + [Size(1, 500, 100_000, 200_000, 0)]
    assert set(choose_rooms(sizes, USUAL.slots)[:-1]) == {USUAL}


@pytest.mark.parametrize("seed", range(20))
def test_every_race_is_in_one_pack_that_fits(seed):
    random = np.random.default_rng(seed)
    lengths = np.exp(random.exponential(1 + seed / 10, (200, 4))).clip(1, 10**5).astype(int)
    sizes = [Size(1, *row) for row in lengths.tolist()]
    rooms = choose_rooms(sizes, USUAL.slots)
    packs = list(fill_rooms(range(len(sizes)), sizes, rooms, most_slots=10**5))
    assert sorted(at for pack in packs for at in pack) == list(range(len(sizes)))
    for pack in packs:
        (room,) = {rooms[at] for at in pack}
        assert np.all(np.sum([sizes[at] for at in pack], axis=0) < room)


def test_a_large_job_wastes_little_room():
    random = np.random.default_rng(0)
    sizes = [Size(1, *row) for row in (1 + random.poisson([5, 3, 18, 6], (3000, 4))).tolist()]
    rooms = choose_rooms(sizes, USUAL.slots)
    packs = list(fill_rooms(range(len(sizes)), sizes, rooms, most_slots=10**5))
    assert np.sum(sizes) > 0.85 * sum(sum(rooms[pack[0]]) for pack in packs)
