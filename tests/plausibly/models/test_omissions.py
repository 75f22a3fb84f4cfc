"""Rankings that don't say what leaving a label out means."""

import duckdb
import numpy as np
import pytest

from plausibly.pipeline.stage import open_staging, stage_models
from plausibly.settings import Settings
from plausibly.warehouse.migrations import migrate
from tests.plausibly.models.test_gold import csv

STRENGTHS = np.array([2.5, 1, 0.7, 0.3, 0, -0.5, -1, -1.5])
LENGTHS = 2, 3, 5
SHOWN = {"evenly": np.ones(8), "the weak most": np.arange(1, 9)}


def load(project, lists):
    rows = [(n, label, at) for n, labels in enumerate(lists) for at, label in enumerate(labels, 1)]
    project.load("rankings", csv("reader_id,label,rank", rows))


def ordered(random, labels):
    return labels[np.argsort(-STRENGTHS[labels] - random.gumbel(size=len(labels)))]


def staged(project, **options):
    """Return how staging reads the rankings' omissions, and its warnings."""
    with duckdb.connect(project.db) as connection:
        migrate(connection)
        settings = Settings(**options)
        found = stage_models(open_staging(connection, settings, project.folder), settings)[0].staged
        assert not found.fault
        query = f"select distinct omitted from {found.cleaned['rankings']}"
        return connection.sql(query).fetchall(), "\n".join(found.warnings)


def samples(length, shown):
    random = np.random.default_rng(length)
    drawn = (random.choice(8, length, replace=False, p=shown / shown.sum()) for _ in range(900))
    return [ordered(random, sample) for sample in drawn]


@pytest.mark.parametrize("length", LENGTHS)
def test_lists_of_the_best_are_below(project, length):
    random = np.random.default_rng(length)
    load(project, [ordered(random, np.arange(8))[:length] for _ in range(300)])
    assert staged(project) == ([("below",)], "")


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("shown", SHOWN)
def test_samples_are_unseen(project, length, shown):
    load(project, samples(length, SHOWN[shown]))
    omitted, warnings = staged(project)
    assert omitted == [("unseen",)]
    assert "read as --omitted unseen" in warnings
    assert staged(project, omitted="below") == ([("below",)], "")


def test_the_strongest_label_leads_each_kind_of_sample(project):
    rows = [
        (f"{length} {kind}", reader, label, place)
        for length in LENGTHS
        for kind, shown in SHOWN.items()
        for reader, sample in enumerate(samples(length, shown))
        for place, label in enumerate(sample, 1)
    ]
    project.load("rankings", csv("case_id,reader_id,label,rank", rows))
    assert "read as --omitted unseen" in project.run().err
    assert project.sql("select distinct omitted from _plausibly.rankings") == [("unseen",)]
    assert project.sql("select label from case_labels") == [("0",)] * 6


def test_small_subsets_get_a_warning_until_the_run_or_the_rankings_say(project):
    rows = [f"{n},{n % 6},1\n{n},{(n + 1) % 6},2\n" for n in range(12)]
    pairs = "round,label,rank\n" + "".join(rows)
    project.load("rankings", pairs)
    assert "12 rankings each list a few of many labels" in staged(project)[1]
    assert staged(project, omitted="below")[1] == ""
    project.load("rankings", pairs, "--omitted", "below", "--replace")
    assert staged(project)[1] == ""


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
    assert "0 cases waiting" in project.ok("status").out
