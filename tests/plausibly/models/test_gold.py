"""Gold, the checks and the views on a study's readers, where nothing is learned across cases."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from sampler_core.crowd.simulate import simulate_votes


def csv(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def load_votes(project, votes):
    project.load("rankings", csv("case_id,reader_id,label", zip(*votes[:3], strict=True)))


def test_a_label_that_contradicts_its_gold_heads_the_queue(study):
    study.run("--no-learn")
    before = study.numbers()
    study.load("gold", "case_id,label\na,Cold\nb,allergy\nlater,flu\n")
    assert "2 gold labels usable, 1 waiting for rankings" in study.ok("status").out
    out = study.run("--no-learn").out
    assert "1 whose label contradicts the gold" in out
    assert "use the gold" in out
    assert study.last_run("cases_fitted") == (0,)
    assert study.numbers() == before
    (head,) = study.sql("select id, reason from review_queue where priority = 1")
    assert head == ("a", 'Its label contradicts its gold, "cold".')
    assert not {"a", "b"} & {case for (case,) in study.sql("select case_id from reading_plan(9)")}


def test_two_true_labels_for_a_case_are_refused(study):
    file = study.write("gold.csv", "case_id,label\na,flu\na,cold\n")
    assert "line 3" in study.refused("load", "gold", file)


def test_gold_that_cant_be_used_is_rejected(published):
    published.sql(
        "create or replace table gold as "
        "from (values ('a', 'flue'), ('b', 'cold'), ('b', 'flu'), ('c', 'flu')) t(case_id, label)"
    )
    assert "2 gold labels can't be used" in published.refused("run", "--direct", "--strict")
    published.run()
    assert published.sql("select kind, id from rejects order by id") == [
        ("gold", "a"),
        ("gold", "b"),
    ]


def test_a_users_own_table_called_gold_breaks_nothing(project):
    project.sql("create table gold as select 1850.5 as price")
    project.load("rankings", "case_id,label\na,flu\n")
    assert "main.gold has no column" in project.run().err
    assert project.sql("from gold") == [(1850.5,)]
    assert project.sql("select label from case_labels") == [("flu",)]


def test_validation_finds_that_readers_stray_less_than_the_plain_model_says(project):
    votes = simulate_votes([0.97] * 4, 6, answers=150, readers_a_case=2)
    load_votes(project, votes)
    assert "fitted one by one, as the options ask" in project.run("--no-learn").out
    assert project.sql("from fit_checks") == []

    outcome = project.run("--no-learn", "--validate")
    assert project.last_run("cases_fitted") == (0,)
    checks = {row["name"]: row for row in project.records("from fit_checks")}
    # One vote is left, so the posterior is Dirichlet(2, 1) over that label and all the others.
    agreement = np.mean(votes.label[::2] == votes.label[1::2])
    assert checks["first_choice"]["claimed"] == pytest.approx(2 / 3, abs=0.02)
    assert checks["first_choice"]["observed"] == pytest.approx(agreement)
    assert checks["unlisted"]["observed"] == pytest.approx(1 - agreement)
    loss = -agreement * np.log(2 / 3) - (1 - agreement) * np.log(1 / 15)
    assert checks["log_loss"]["observed"] == pytest.approx(loss, abs=0.03)
    assert [row["passed"] for row in checks.values()] == [False] * 3
    assert "The check first_choice failed" in outcome.err
    assert "Run with --learn" in outcome.err

    project.run("--no-learn")
    assert project.sql("from fit_checks") == []


def test_too_few_cases_neither_pass_nor_fail(published):
    assert "too few cases" in published.run("--validate").out
    assert published.sql("select distinct passed from fit_checks") == [(None,)]


def krippendorffs_alpha(units):
    """From the matrix of coincidences, as in his own worked examples."""
    pairs = Counter()
    for unit in units:
        for pair in permutations(unit, 2):
            pairs[pair] += 1 / (len(unit) - 1)
    totals = Counter(value for unit in units if len(unit) > 1 for value in unit)
    expected = sum(totals[a] * totals[b] for a, b in permutations(totals, 2))
    return 1 - (totals.total() - 1) * sum(n for (a, b), n in pairs.items() if a != b) / expected


def test_agreement_is_krippendorffs_alpha(project):
    random = np.random.default_rng(0)
    truths = random.integers(4, size=200)
    units = [
        np.where(random.random(n) < 0.6, truth, random.integers(4, size=n)).tolist()
        for truth, n in zip(truths, random.integers(1, 5, 200), strict=True)
    ]
    rows = [(c, r, label) for c, unit in enumerate(units) for r, label in enumerate(unit)]
    project.load("rankings", csv("case_id,reader_id,label", rows))
    project.run()
    ((alpha, low, high, n_cases),) = project.sql("select * exclude run_id from study_agreement")
    assert alpha == pytest.approx(krippendorffs_alpha(units))
    paired = [unit for unit in units if len(unit) > 1]
    assert n_cases == len(paired)
    samples = random.integers(n_cases, size=(400, n_cases))
    again = [krippendorffs_alpha([paired[at] for at in sample]) for sample in samples]
    assert [low, high] == pytest.approx(np.quantile(again, [0.05, 0.95]), abs=0.015)


def test_the_plan_spends_its_budget_where_readers_disagree(project):
    votes = simulate_votes([0.8] * 4, 3, answers=50, readers_a_case=2)
    load_votes(project, votes)
    project.run("--no-learn")
    split = set(np.flatnonzero(votes.label[::2] != votes.label[1::2]).tolist())
    plan = dict(project.sql(f"select case_id::int, readings from reading_plan({len(split)})"))
    assert plan == dict.fromkeys(split, 1)
    assert project.sql("select sum(readings), min(gain) > 0 from reading_plan(250)") == [
        (250, True)
    ]
    assert project.sql("from reading_plan(0)") == []
    assert "whole number" in project.refused("sql", "from reading_plan(-1)")
