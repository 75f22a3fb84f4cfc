"""Learning, from the command line to the views."""

from collections import defaultdict

import numpy as np
import polars as pl
import pytest

import plausibly
from sampler_core.crowd.simulate import simulate_votes
from tests.plausibly.models.test_gold import csv, load_votes

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("learning")]

HABITS = [0.9, 0.85, 0.8, 0.8, 0.9, 0.75, 0.85, "guessing", "constant", "contrary"]
VOTES = simulate_votes(HABITS, 3, answers=80, readers_a_case=5)


def labels(project):
    return dict(project.sql("select case_id, (label, certainty) from case_labels"))


def assert_sums_to_one(project, view, column, group):
    sums = [total for (total,) in project.sql(f"select sum({column}) from {view} group by {group}")]
    assert sums
    assert sums == pytest.approx([1] * len(sums), abs=1e-5)


def test_it_finds_the_bad_readers_and_beats_their_vote(project):
    load_votes(project, VOTES)
    project.load("gold", csv("case_id,label", [*enumerate(VOTES.truth[:20]), (20, "a fourth")]))
    project.run("--no-learn")
    right = "select label, case_id::int from case_labels where case_id::int > 20"
    voted = np.mean([int(label) == VOTES.truth[case] for label, case in project.sql(right)])
    project.sql("delete from gold where case_id = '20'")
    out = project.run("--keep-draws", 3).out
    learned = np.mean([int(label) == VOTES.truth[case] for label, case in project.sql(right)])
    assert learned > max(voted + 0.03, 0.92)
    assert "3 of 10 readers flagged" in out
    assert "not against the truth" not in out

    found = labels(project)
    assert [found[str(case)] for case in range(20)] == [(str(z), 1) for z in VOTES.truth[:20]]
    for column in "p_top1", "plausibility":
        assert_sums_to_one(project, "all_plausibilities", column, "case_id")
    assert_sums_to_one(project, "label_confusions", "probability", "true_label")
    assert_sums_to_one(project, "reader_confusions", "probability", "reader_id, true_label")
    assert project.sql("select count(distinct draw) from plausibility_draws") == [(3,)]
    names = {name for (name,) in project.sql("select name from fit_checks where passed")}
    assert names == {"first_choice", "unlisted", "log_loss", "gold"}

    is_right, holds = VOTES.truth[VOTES.case] == VOTES.label, []
    for row in project.records("from reader_quality"):
        reader = int(row["reader_id"])
        is_own, habit = VOTES.reader == reader, HABITS[reader]
        assert row["flag"] == (habit if isinstance(habit, str) else None)
        holds.append(row["low"] <= is_right[is_own].mean() <= row["high"])
        with_gold = is_right[is_own & (VOTES.case < 20)]
        assert (row["n_gold"], row["gold_accuracy"]) == (len(with_gold), with_gold.mean())
    assert sum(holds) >= 9, "of ten 90% intervals"
    habits = "select reader_id, arg_max(given_label, probability) from reader_confusions"
    usual = dict(project.sql(f"{habits} where true_label = '1' group by 1"))
    assert (usual["0"], usual["8"], usual["9"]) == ("1", "0", "2")
    project.ok("export", "out.duckdb")
    project.ok("report")


def test_stored_parameters_move_only_when_they_should(project):
    def relearns(*options):
        return "Learning from" in project.run(*options).err

    def add(cases, label=1):
        rows = [(f"new {case}", reader, label) for case in cases for reader in (0, "newcomer")]
        project.load("rankings", csv("case_id,reader_id,label", rows))

    load_votes(project, VOTES)
    assert relearns()
    first = labels(project)
    assert not relearns()
    assert project.last_run("cases_fitted") == (0,)

    add(range(3))
    assert not relearns()
    assert project.last_run("cases_fitted") == (3,)
    assert labels(project).items() >= first.items()
    assert labels(project)["new 0"][0] == "1"

    add(range(3, 20))
    add([20], label="unheard of")
    assert not relearns("--relearn", "never")
    assert project.last_run("cases_fitted") == (21,), "the newcomer's first three are judged anew"
    assert labels(project).items() >= first.items()
    assert labels(project)["new 20"][0] == "unheard of"
    assert_sums_to_one(project, "all_plausibilities", "p_top1", "case_id")

    project.sql("delete from rankings where case_id = 'new 20'")
    assert relearns()
    assert project.last_run("cases_fitted") == (180,)
    project.load("gold", "case_id,label\n0,2\n")
    assert not relearns("--relearn", "never")
    assert project.last_run("cases_fitted") == (1,)
    assert labels(project)["0"] == ("2", 1)
    assert relearns()
    assert dict(project.sql("select case_id, (label, certainty) from case_labels_at(1)")) == first

    project.run("--no-learn")
    assert project.sql("from reader_quality") == project.sql("from fit_checks") == []
    project.ok("prune", "--keep", 1)
    assert project.sql("from _plausibly.learned_readers") == []


def test_a_notebook_learns_the_same(project):
    load_votes(project, VOTES)
    project.load("gold", "case_id,label\n0,2\n")
    project.run()
    frame = pl.DataFrame(VOTES[:3], ["case_id", "reader_id", "label"], orient="col")
    found = plausibly.aggregate(frame, gold={0: 2})
    rows = found.case_labels.select("case_id", "label", "certainty").rows()
    assert {case: (label, certainty) for case, label, certainty in rows} == labels(project)
    assert found.reader_quality["flag"].count() == 3
    assert found.draws(4).sum(axis=2) == pytest.approx(np.ones((160, 4)), abs=1e-4)


def test_anonymous_tied_rankings_of_many_labels(project):
    """Readers confuse each label with its neighbour, and no other. Documents follow their cases."""
    random, rows, notes = np.random.default_rng(0), [], []
    truth = random.integers(6, size=120) * 2
    for case, label in enumerate(truth):
        for turn in range(3):
            ranks = [(1, 2), (1, 2), (1, 1), (1, None)][random.integers(4)]
            pair = zip((label, label + 1), ranks, strict=True)
            rows += [(case, turn, f"l{listed}", rank) for listed, rank in pair if rank]
        notes += [(case, f"word{label} filler", case), (f"unread {case}", f"word{label}", "")]
    rows.append(("lone", 0, "l0", 1))
    project.load("labels", csv("label,category", [(f"l{n}", n % 2) for n in range(40)]))
    project.load("rankings", csv("case_id,round,label,rank", rows))
    project.load("documents", csv("document_id,text,case_id", notes))
    project.run()

    assert all(labels(project)[str(case)][0] == f"l{z}" for case, z in enumerate(truth))
    for column in "p_top1", "plausibility":
        assert_sums_to_one(project, "all_plausibilities", column, "case_id")
        assert_sums_to_one(project, "category_plausibilities", column, "case_id")
    lone = defaultdict(float)
    lone |= project.sql("select label, plausibility from all_plausibilities where case_id = 'lone'")
    assert lone["l1"] > 5 * max(lone["l3"], lone["l39"]), "nobody listed the neighbour here"
    assert project.sql("from reader_quality") == []
    unread = "select document_id[8:]::int, label from document_labels where source = 'model'"
    assert dict(project.sql(unread)) == {case: f"l{z}" for case, z in enumerate(truth)}
