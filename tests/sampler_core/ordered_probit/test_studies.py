"""Simulated panels: do the intervals hold, and do the scores beat the plain mean?"""

import numpy as np
import pytest

from sampler_core.ordered_probit.parameters import judge_batches
from sampler_core.ordered_probit.ratings import ANONYMOUS, Covariates, Ratings, Scale
from sampler_core.ordered_probit.screening import screen_readers
from sampler_core.ordered_probit.simulate import simulate_ratings
from sampler_core.ridge import fit_ridge
from tests.sampler_core.ordered_probit.studies import FIVE_POINTS, error, fit, panel, plain_means


@pytest.mark.parametrize(
    ("cutpoints", "is_named"),
    [
        (FIVE_POINTS, True),
        (FIVE_POINTS, False),
        ([0.8], True),
        (np.linspace(-2, 2, 10) ** 3 / 4, True),
        (np.linspace(-2.5, 2.5, 100), True),
    ],
)
def test_intervals_hold_and_scores_beat_the_mean(cutpoints, is_named):
    ratings, truth = panel(cutpoints=cutpoints)
    named = ratings if is_named else ratings._replace(reader=0 * ratings.reader + ANONYMOUS)
    learned, found = fit(named)
    assert 0.84 < np.mean((found.low <= truth) & (truth <= found.high)) < 0.95
    assert error(found.score, truth) < (0.9 if is_named else 0.97) * error(
        plain_means(ratings), truth
    )
    assert judge_batches(found.drift).converged.all()
    assert [check.passed for check in learned.checks] == [True, True]
    assert sum(map(bool, learned.flags)) <= (len(cutpoints) == 1)  # one reader hardly ever says yes


def test_habits_are_on_the_question_s_scale():
    random = np.random.default_rng(0)
    leniencies, noises = np.array([-0.8, 0, 0.2, 0.6]), np.array([0.4, 1.2, 0.4, 0.6])

    def rate(qualities):
        study = simulate_ratings(qualities, leniencies, noises, FIVE_POINTS, 4, random)
        return study.ratings.take(np.lexsort((study.ratings.reader, study.ratings.case)))

    habits = fit(rate(random.normal(size=250)))[0].habits
    many = random.normal(size=50_000)
    once, again = (rate(many).value.reshape(-1, 4) for _ in range(2))
    assert np.all(abs(habits.leniency - (once.mean(axis=0) - once.mean())) < 3 * habits.se)
    assert np.all(habits.se < 0.08)
    assert habits.noise == pytest.approx((once - again).std(axis=0) / 2**0.5, rel=0.15)


def test_a_score_borrows_from_its_segments():
    random = np.random.default_rng(0)
    system, month = random.integers(10, size=(2, 300))
    qualities = random.normal(0, 1, 10)[system] + random.normal(0, 0.6, 10)[month]
    ratings, truth = panel(qualities + random.normal(0, 0.3, 300), n_each=2)
    segments = Covariates(np.tile(np.arange(300), 2), np.r_[system, 10 + month], np.ones(600))
    (_, alone), (_, found) = fit(ratings), fit(ratings, segments)
    assert error(found.score, truth) < 0.7 * error(alone.score, truth)
    assert 0.84 < np.mean((found.low <= truth) & (truth <= found.high)) < 0.96


def test_a_check_fails_where_the_model_is_wrong():
    """Here readers agree exactly on most cases, and answer at random on the rest."""
    ratings, random = panel(330, n_each=3).ratings, np.random.default_rng(0)
    agreed = random.integers(5, size=330)[ratings.case]
    values = np.where(ratings.case < 300, agreed, random.integers(5, size=len(agreed)))
    learned, _ = fit(ratings._replace(value=values.astype(float)))
    assert False in [check.passed for check in learned.checks]


def spoilt(ratings, random, **readers):
    top, value = ratings.value.max(), ratings.value.copy()
    instead = {"guessing": random.integers(top + 1, size=len(value)), "contrary": top - value}
    for flag, own in readers.items():
        value = np.where(np.isin(ratings.reader, own), instead.get(flag, top // 2), value)
    return ratings._replace(value=value)


@pytest.mark.parametrize(
    ("cutpoints", "readers"),
    [
        (FIVE_POINTS, {"guessing": [0, 5], "constant": [1], "contrary": [8]}),
        (FIVE_POINTS, {"constant": [0, 1, 3, 4, 6, 7, 9]}),
        ([0], {"guessing": [0], "constant": [5]}),
        ([2.6], {"guessing": [0]}),  # honest readers nearly always say no
        ([2.6], {}),
    ],
)
def test_readers_who_say_nothing_are_flagged(cutpoints, readers):
    ratings = panel(1000, n_each=4, cutpoints=cutpoints).ratings
    ratings = spoilt(ratings, np.random.default_rng(0), **readers)
    expected = {reader: flag for flag, own in readers.items() for reader in own}
    assert screen_readers(ratings, Scale.of(ratings.value), 12) == [*map(expected.get, range(12))]


def test_few_honest_readers_are_flagged():
    ratings = panel(5000, n_readers=750).ratings
    flags = screen_readers(ratings, Scale.of(ratings.value), 750)
    assert np.mean([flag is not None for flag in flags]) < 0.02


def test_flagged_readers_count_for_nothing():
    ratings, _ = panel(250, n_each=4)
    bad = spoilt(ratings, np.random.default_rng(0), guessing=[0], constant=[6])
    (_, without), (_, found) = fit(bad.take(~np.isin(bad.reader, [0, 6]))), fit(bad)
    assert found.score == pytest.approx(without.score, abs=0.06)


@pytest.mark.parametrize(("shared_bias", "most_error"), [(0.3, 0.6), (30, 1.05)])
def test_other_readers_sharpen_the_trusted_view_and_never_bias_it(shared_bias, most_error):
    random = np.random.default_rng(0)
    qualities = random.normal(size=400)
    trusted, truth = panel(qualities, n_readers=3)
    seen = (qualities + random.normal(0, shared_bias, 400)) / np.hypot(1, shared_bias) + 0.8
    others = panel(seen, n_readers=5, n_each=5, seed=1).ratings
    others = others._replace(reader=others.reader + 3, is_trusted=~others.is_trusted)
    _, found = fit(Ratings(*map(np.append, trusted.take(trusted.case < 100), others)))
    score, low, high, truth = (column[100:] for column in (*found[:3], truth))
    assert error(score, truth) < most_error * truth.std()
    assert abs(np.mean(score - truth)) < 0.2
    assert 0.82 < np.mean((low <= truth) & (truth <= high)) < 0.97


@pytest.mark.parametrize(
    ("values", "points"),
    [
        ([1, 2, 5], [1, 2, 3, 4, 5]),
        ([-3, 1], [-3, -2, -1, 0, 1]),
        ([0], [0, 1]),
        ([4, 4], [4, 4]),
        ([0.5, 1, 2], [0.5, 1, 1.5, 2]),
        ([0, 25, 100], [0, 25, 50, 75, 100]),
        ([0, 0.33, 0.67, 1] * 3, [0, 0.33, 0.67, 1]),
        ([0, 37, 100], range(101)),
        ([0, 0.123, 0.9, 1], np.linspace(0, 1, 201)),
    ],
)
def test_a_scale_has_the_steps_that_nobody_chose(values, points):
    assert Scale.of(np.array(values, float)).points == pytest.approx([*points])


def test_ridge_predicts_each_row_as_if_it_were_left_out():
    random = np.random.default_rng(0)
    x = random.normal(size=(30, 4))
    y = x @ [1, 0.5, 0, 0] + random.normal(size=30)
    weights, held_out = fit_ridge(x, y)
    penalty = np.mean(x.T @ (y - x @ weights) / weights)
    for row in range(30):
        rest, known = np.delete(x, row, axis=0), np.delete(y, row)
        own = np.linalg.solve(rest.T @ rest + penalty * np.eye(4), rest.T @ known)
        assert held_out[row] == pytest.approx(x[row] @ own)
