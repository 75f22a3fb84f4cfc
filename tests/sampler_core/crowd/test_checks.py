"""The checks pass forecasts that are right and fail those that aren't. Gold mends the latter."""

import numpy as np
import pytest

from sampler_core import Ranking, learn_rankings
from sampler_core.crowd.answers import Candidates
from sampler_core.crowd.blend import Blend, calibrate
from sampler_core.crowd.simulate import simulate_votes
from sampler_core.plackett_luce.checks import FirstChoices, Forecasts, check_gold, hide_readers
from sampler_core.plackett_luce.rankings import as_columns

N, K = 1500, 4
CASE, LABEL = np.divmod(np.arange(N * K), K)


def world(seed):
    random = np.random.default_rng(seed)
    chances = random.dirichlet(np.ones(K), N)
    return chances, (random.random((N, 1)) > chances.cumsum(axis=1)).sum(axis=1)


def tempered(chances, power):
    return (chances**power / (chances**power).sum(axis=1, keepdims=True)).ravel()


@pytest.mark.parametrize(("power", "passed"), [(1, True), (2, False), (0.5, False)])
def test_only_right_forecasts_pass(power, passed):
    chances, choices = world(0)
    claims = tempered(chances, power)
    forecasts = Forecasts(CASE, LABEL, claims, claims, listed=chances.ravel() > 0.15)
    hidden = as_columns([Ranking([[int(label)]])] for label in choices)
    checks = [*FirstChoices.of(forecasts, hidden, K).checks(), check_gold(forecasts, choices)]
    assert [check.passed for check in checks] == [passed] * 4
    assert checks[2].observed == pytest.approx(-np.log(claims[K * np.arange(N) + choices]).mean())


def test_gold_finds_the_temperature():
    chances, truth = world(1)
    members = np.tile(tempered(chances, 2), (3, 1))
    candidates = Candidates(CASE, LABEL, *[CASE >= 0] * 3)
    blend, _ = calibrate(Blend(0.5, 0.2, 1), members, candidates, truth)
    before, after = (
        abs(found - chances.ravel()).mean()
        for found in (members[0], blend.apply(members, candidates))
    )
    assert after < before / 4


def test_gold_finds_the_fit_that_is_right():
    (chances, truth), (noise, _) = world(1), world(2)
    members = np.array([chances.ravel(), noise.ravel(), noise[::-1].ravel()])
    candidates = Candidates(CASE, LABEL, *[CASE >= 0] * 3)
    blend, _ = calibrate(Blend(0.75, 0.5, 1), members, candidates, truth)
    assert max(blend.confusions, blend.vote) < 0.1


@pytest.mark.parametrize("seed", range(5))
def test_a_hidden_reader_leaves_with_all_their_rounds_and_never_alone(seed):
    random = np.random.default_rng(seed)
    cases = [
        [Ranking([[int(random.integers(K))]]) for _ in range(random.integers(1, 5))]
        for _ in range(60)
    ]
    columns = as_columns(cases)
    columns = columns._replace(reader=random.integers(3, size=len(columns.case)))
    hidden = hide_readers(columns, np.ones(60, bool), random)
    for case in range(60):
        before, after = ({*rows.reader[rows.case == case]} for rows in (columns, hidden.kept))
        gone = {*hidden.rankings.reader[hidden.cases[hidden.rankings.case] == case]}
        assert (len(gone), after) == (len(before) > 1, before - gone)


@pytest.mark.parametrize(("readers", "share"), [(2, 1), (3, 0.2)])
def test_thinly_read_studies_are_as_sure_as_they_are_right(readers, share):
    """So many readers see a share of the cases, and one reader each of the rest."""
    habits = [0.8, 0.7, 0.9, 0.6, 0.75, 0.85]
    votes = simulate_votes(habits, K, answers=200 * readers, readers_a_case=readers)
    cases = [{} for _ in votes.truth]
    for case, reader, label in np.transpose(votes[:3]).tolist():
        if case < share * len(cases) or not cases[case]:
            cases[case][reader] = Ranking([[label]])
    found = learn_rankings(cases, K)
    is_right = found.p_top1.argmax(axis=1) == votes.truth
    assert -0.07 < found.p_top1.max(axis=1).mean() - is_right.mean() < 0.03
    assert [check.passed for check in found.checks] == [True] * 3


def test_weighted_pairs_from_python_with_a_reader_who_has_it_backwards():
    random = np.random.default_rng(0)
    truth = random.integers(3, size=60).tolist()

    def pair(label, reader):
        order = [[label], [(label + 1 + reader % 2) % 3]]
        return Ranking(order[::-1] if reader == 70 else order, weight=2, omitted="unseen")

    cases = [{reader: pair(label, reader) for reader in (10, 21, 33, 70, 80)} for label in truth]
    found = learn_rankings(cases, 3, gold={0: truth[0]})
    assert found.p_top1.argmax(axis=1).tolist() == truth
    assert found.p_top1[0].max() == 1
    for table in found.p_top1, found.plausibility:
        assert table.sum(axis=1) == pytest.approx(np.ones(60))
