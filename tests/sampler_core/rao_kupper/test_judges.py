"""What judges' votes come to be worth, on simulated logs in which it is known who is who."""

from dataclasses import replace

import numpy as np
import pytest

from sampler_core.rao_kupper.fit import fit_matches
from sampler_core.rao_kupper.judges.verdicts import FLAGS
from sampler_core.rao_kupper.learn import learn
from sampler_core.rao_kupper.simulate import simulate_matches
from tests.sampler_core.rao_kupper.games import matches_of

TRUTH = np.linspace(-1.2, 1.2, 20)


def log_of(random, views, sizes, **options):
    """Each judge has a row of log strengths, and gives so many votes."""
    readers = np.repeat(np.arange(len(sizes)), sizes)
    return simulate_matches(np.array(views), readers, random, **options), readers


def learned(matches, readers, is_trusted=None):
    is_trusted = np.ones(len(matches), bool) if is_trusted is None else is_trusted
    found = learn(matches, readers, is_trusted, None)
    strengths = found.mode[: matches.n_labels]
    flags = [FLAGS[flag] for flag in found.judges.verdicts.flag]
    return strengths - strengths.mean(), flags, found.judges


def error(strengths, truth=TRUTH):
    return np.sqrt(np.mean((strengths - truth + truth.mean()) ** 2))


@pytest.mark.parametrize("sizes", [[5000], [3000, 3000], [9000, 40, 40], [60] * 80, [2] * 2000])
def test_judges_who_are_alike_count_alike(sizes):
    matches, readers = log_of(np.random.default_rng(0), [TRUTH] * len(sizes), sizes)
    strengths, flags, _ = learned(matches, readers)
    assert sum(map(bool, flags)) <= len(sizes) // 40
    assert error(strengths, learned(matches, np.full(len(matches), -1))[0]) < 0.025


@pytest.mark.parametrize(("honest", "guessers"), [(20, 10), (5, 15), (2, 1), (1, 1)])
def test_guessers_count_for_nothing(honest, guessers):
    views = [TRUTH] * honest + [0 * TRUTH] * guessers
    matches, readers = log_of(np.random.default_rng(1), views, [6000 // len(views)] * len(views))
    strengths, flags, judges = learned(matches, readers)
    assert not any(flags[:honest])
    assert flags.count("guessing") >= 0.8 * guessers
    assert judges.mean_worth[honest:].mean() < 0.02
    alone = learned(matches[readers < honest], np.full((readers < honest).sum(), -1))[0]
    assert error(strengths, alone) < 0.08 * TRUTH.std()


@pytest.mark.parametrize(("sign", "flag"), [(1, "partial"), (-1, None)])
@pytest.mark.parametrize("label", [3, 12])
def test_a_campaign_for_or_against_a_label_is_explained_away(label, sign, flag):
    biased = TRUTH + 20 * sign * (np.arange(20) == label)
    views, random = [TRUTH] * 30 + [biased] * 5, np.random.default_rng(2)
    matches, readers = log_of(random, views, [100] * 30 + [400] * 5)
    strengths, flags, judges = learned(matches, readers)
    assert flags[30:] == [flag] * 5
    assert judges.verdicts.favourite[30:].tolist() == [label if flag else -1] * 5
    assert strengths[label] == pytest.approx(TRUTH[label], abs=0.3)
    assert judges.mean_worth[30:].min() > 0.6  # their other votes are sound


def test_a_minority_between_two_labels_is_heard():
    views = [[1.5, -1.5]] * 18 + [[-1.5, 1.5]] * 12
    matches, readers = log_of(np.random.default_rng(3), views, [50] * 30)
    strengths, flags, _ = learned(matches, readers)
    assert not any(flags)
    assert strengths == pytest.approx(learned(matches, readers * 0 - 1)[0], abs=0.06)


def test_a_log_that_names_each_winner_first_flags_nobody():
    matches, readers = log_of(np.random.default_rng(4), [TRUTH] * 8, [300] * 8, margin=0)
    won = matches.counts[:, 0] > 0
    a, b = np.where(won, [matches.a, matches.b], [matches.b, matches.a])
    strengths, flags, _ = learned(matches_of(a, b, [[1, 0, 0]] * len(a)), readers)
    assert not any(flags)
    assert error(strengths) < 0.2


def covered(board, truth=TRUTH):
    low, high = np.quantile(board.strengths, [0.05, 0.95], axis=1)
    return (low < truth - truth.mean()) & (truth - truth.mean() < high)


@pytest.mark.slow
@pytest.mark.parametrize(
    "sizes",
    [pytest.param([20_000] + [150] * 20, marks=pytest.mark.drill), [3000] * 4],
    ids=["prolific", "few"],
)
def test_intervals_hold_for_the_pool_of_judges_with_tastes(sizes):
    random, weighed, plain = np.random.default_rng(5), [], []
    for _ in range(12):
        matches, readers = log_of(random, TRUTH + random.normal(0, 0.4, (len(sizes), 20)), sizes)
        weighed.append(covered(fit_matches(matches, readers=readers).overall))
        plain.append(covered(fit_matches(matches).overall))
    assert np.mean(plain) < 0.6
    assert 0.85 < np.mean(weighed) < 0.96


@pytest.mark.parametrize(
    ("others", "most"),
    [
        (2 * TRUTH, 0.6),
        (-TRUTH, 0.6),
        (TRUTH + 4 * (np.arange(20) == 2), 0.8),
        (np.random.default_rng(0).permutation(TRUTH), 1.05),
    ],
    ids=["sharper", "reversed", "fond of one", "unrelated"],
)
def test_others_sharpen_the_trusted_board_and_never_bias_it(others, most):
    random, alone, guided = np.random.default_rng(6), [], []
    for _ in range(8):
        matches, readers = log_of(random, [TRUTH, others], [400, 8000])
        alone.append(error(learned(matches[readers == 0], readers[readers == 0])[0]))
        guided.append(error(learned(matches, readers, readers == 0)[0]))
    assert np.mean(guided) < most * np.mean(alone)


def test_the_checks_pass_under_the_model_and_fail_where_wins_go_in_a_circle():
    random = np.random.default_rng(7)
    matches, unknown = (
        simulate_matches(TRUTH[None, ::4], np.zeros(8000, int), random),
        -np.ones(8000, int),
    )
    wins = (matches.b - matches.a) % 5 < 3
    circle = replace(matches, counts=np.eye(3)[2 * (wins ^ (random.random(8000) < 0.8))])

    def failed(matches):
        checks = learn(matches, unknown, unknown < 0, None).check(unknown, random)
        assert len(checks) == 4
        return [check.name for check in checks if not check.passed]

    assert failed(matches) == []
    assert "head_to_head" in failed(circle)
