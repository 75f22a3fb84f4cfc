"""Rankings that don't say what leaving a label out means."""

import numpy as np
import pytest

from tests.plausibly.models.test_gold import csv

STRENGTHS = np.array([2.5, 1, 0.7, 0.3, 0, -0.5, -1, -1.5])


def load(project, lists):
    rows = [(n, label, at) for n, labels in enumerate(lists) for at, label in enumerate(labels, 1)]
    project.load("rankings", csv("reader_id,label,rank", rows))


def ordered(random, labels):
    return labels[np.argsort(-STRENGTHS[labels] - random.gumbel(size=len(labels)))]


def read_as(project):
    return project.sql("select distinct omitted from _plausibly.rankings where until_run is null")


@pytest.mark.parametrize("length", [2, 3, 5])
def test_lists_of_the_best_are_below(project, length):
    random = np.random.default_rng(length)
    load(project, [ordered(random, np.arange(8))[:length] for _ in range(300)])
    assert "omitted" not in project.run().err
    assert read_as(project) == [("below",)]


@pytest.mark.parametrize("length", [2, 3, 5])
@pytest.mark.parametrize("shown", [np.ones(8), np.arange(1, 9)], ids=["evenly", "the weak most"])
def test_samples_are_unseen(project, length, shown):
    random = np.random.default_rng(length)
    samples = (random.choice(8, length, replace=False, p=shown / shown.sum()) for _ in range(900))
    load(project, [ordered(random, sample) for sample in samples])
    assert "read as --omitted unseen" in project.run().err
    assert read_as(project) == [("unseen",)]
    assert project.sql("select label from case_labels") == [("0",)]
    assert "warning" not in project.run("--omitted", "below").err
    assert "0 cases waiting" in project.ok("status").out


@pytest.mark.parametrize(
    "pairs",
    [
        {"ab": 13, "ba": 11, "ca": 3, "cb": 2},
        # The strong meet most, which looks like ballots, but a newcomer has won every time.
        {"ab": 60, "ba": 30, "ad": 20, "bd": 18, "db": 3, "ae": 9, "de": 4, "ca": 9, "cb": 9},
    ],
)
def test_a_run_stops_where_the_leader_would_be_a_guess(project, pairs):
    load(project, [pair for pair, n in pairs.items() for _ in range(n)])
    message = project.refused("run", "--direct")
    assert '"a" leads if a label left out lost, and "c" leads if it was not shown' in message
    for omitted, leader in ("below", "a"), ("unseen", "c"):
        project.run("--omitted", omitted)
        assert project.sql("select label from case_labels") == [(leader,)]
