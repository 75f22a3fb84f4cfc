"""Whole fits on simulated matches, whose truth is known."""

import numpy as np
import pytest

from sampler_core.rao_kupper.fit import fit_matches
from sampler_core.rao_kupper.simulate import simulate_matches
from tests.sampler_core.rao_kupper.games import matches_of


def covers(board, truth):
    low, high = np.quantile(board.strengths, [0.05, 0.95], axis=1)
    return (low < truth - truth.mean()) & (truth - truth.mean() < high)


def study(random, luck, n_prompts=25, n_rows=2500):
    truth, prompts = random.normal(0, 0.5, 12), random.integers(n_prompts, size=n_rows)
    strengths = truth + luck * random.normal(size=(n_prompts, 12))
    return truth, prompts, simulate_matches(strengths, prompts, random)


@pytest.mark.drill
@pytest.mark.parametrize("luck", [0, 0.6, np.arange(12) % 3 // 2], ids=["none", "all", "some"])
def test_intervals_cover_whatever_prompts_favour(luck):
    random, widened, plain = np.random.default_rng(0), [], []
    for _ in range(40):
        truth, prompts, matches = study(random, luck)
        widened.append(covers(fit_matches(matches, prompts=prompts).overall, truth))
        plain.append(covers(fit_matches(matches).overall, truth))
    assert 0.85 < np.mean(widened) < 0.95
    assert (np.mean(plain) < 0.82) == np.any(luck)


def test_prompts_that_are_seldom_judged_twice_do_not_draw_the_ratings_together():
    random, truths, means = np.random.default_rng(4), [], []
    for _ in range(12):
        truth, prompts, matches = study(random, 0.5, n_prompts=3000, n_rows=20_000)
        truths += [*truth - truth.mean()]
        means += [*fit_matches(matches, prompts=prompts).overall.strengths.mean(axis=1)]
    assert np.polyfit(truths, means, 1)[0] == pytest.approx(1, abs=0.035)


def test_widths_agree_with_a_bootstrap_over_prompts():
    random = np.random.default_rng(1)
    _, prompts, matches = study(random, 0.7, n_prompts=40, n_rows=6000)
    design = np.eye(12)[matches.a] - np.eye(12)[matches.b]
    points = matches.counts @ [0.5, 0, -0.5]

    def least_squares(weights):
        """Points are nearly linear in the lead, so this serves for a fit, but for its scale."""
        return np.linalg.pinv(design.T * weights @ design) @ (design.T @ (weights * points))

    board = fit_matches(matches, prompts=prompts).overall
    scale = board.strengths.mean(axis=1).std() / least_squares(np.ones(6000)).std()
    again = [least_squares(random.multinomial(40, [1 / 40] * 40)[prompts]) for _ in range(200)]
    assert board.widening > 1.5
    assert board.strengths.std(axis=1).mean() == pytest.approx(
        scale * np.std(again, axis=0).mean(), rel=0.15
    )


def test_a_thin_board_leans_on_the_rest_and_a_full_one_stands_alone():
    random = np.random.default_rng(2)
    truths = random.normal(0, 1, 20) + random.normal(0, 0.25, (4, 20))
    boards = np.repeat(np.arange(4), [6000, 3000, 3000, 80])
    matches = simulate_matches(truths, boards, random, position=-0.3)
    fitted = fit_matches(matches)
    full, *_, thin = found = list(fitted.boards(boards))

    def error(board, truth):
        return (board.strengths.mean(axis=1) - truth[board.labels]).std()

    assert error(thin, truths[3]) < 0.6 * error(
        fit_matches(matches[boards == 3]).overall, truths[3]
    )
    assert error(full, truths[0]) < 0.8 * error(fitted.overall, truths[0])
    assert 0.8 < np.mean([*map(covers, found, truths)]) < 0.98
    assert fitted.overall.coefficients.mean() == pytest.approx(-0.3, abs=0.06)
    assert fitted.overall.margins.mean() == pytest.approx(0.5, abs=0.04)


def test_an_effect_that_cannot_be_measured_is_left_out():
    random = np.random.default_rng(3)
    truth, _, plain = study(random, 0, n_rows=500)
    real, sizes = random.normal(size=500), random.normal(size=12)
    effects = [
        0 * real,
        1e200 * real,
        (sizes[plain.a] - sizes[plain.b]).round(3),
        1 - real * 2,
        real**0,
    ]
    fitted = fit_matches(matches_of(plain.a, plain.b, plain.counts, np.transpose(effects)))
    assert fitted.measured.tolist() == [False, True, False, True, False]
    assert covers(fitted.overall, truth).mean() > 0.7


@pytest.mark.parametrize("seed", range(5))
def test_groups_are_the_connected_components(seed):
    a, b = np.random.default_rng(seed).integers(40, size=(2, 30))
    matches = matches_of(a[a != b], b[a != b], np.ones(((a != b).sum(), 3)))
    reach = np.eye(matches.n_labels)
    reach[matches.a, matches.b] = reach[matches.b, matches.a] = 1
    groups = matches.linked_groups()
    assert ((np.linalg.matrix_power(reach, 40) > 0) == (groups == groups[:, None])).all()
    assert (np.diff(np.bincount(groups)) <= 0).all()


def test_a_long_chain_of_lopsided_wins_converges():
    board = fit_matches(matches_of(range(29), range(1, 30), [[99, 0, 1]] * 29)).overall
    assert board.converged.all()
    assert np.median(-np.diff(board.strengths.mean(axis=1))) == pytest.approx(np.log(99), abs=0.7)


def test_a_board_of_many_labels():
    random = np.random.default_rng(4)
    truth = random.normal(size=(1, 320))
    board = fit_matches(simulate_matches(truth, np.zeros(15_000, int), random)).overall
    assert board.converged.all()
    assert 0.85 < covers(board, truth[0]).mean() < 0.95
    (rank, best, worst), p_best = board.ranks()
    true_rank = np.argsort(np.argsort(-truth[0])) + 1
    assert 0.85 < ((best <= true_rank) & (true_rank <= worst)).mean() < 0.96
    assert (sorted(rank), p_best.sum()) == ([*range(1, 321)], pytest.approx(1))

    few, margins = board.strengths[:, ::16], board.margins[::16]
    wins = (1 / (1 + np.exp(margins - few[:, None] + few))).mean(axis=2)
    np.testing.assert_allclose(board.scores(), 0.5 + (wins - wins.T).sum(axis=1) / 638, atol=0.02)
    pairs = board.pairs()
    assert len({*zip(pairs.a, pairs.b, strict=True)}) == 300 * 299 // 2 + 20 * 5
    np.testing.assert_allclose(pairs.p_win, wins[pairs.a, pairs.b], atol=0.04)
