"""What a run with no options decides, and that bad readers and odd studies come out right."""

import numpy as np
import pytest

from sampler_core.crowd.simulate import simulate_votes
from tests.plausibly.models.test_gold import csv, load_votes

HEADER = "case_id,reader_id,label"
VOTES = simulate_votes([0.9, 0.8, 0.8, 0.7, 0.9, 0.75], 2, answers=150, readers_a_case=3)


def labels(project):
    return dict(project.sql("select case_id, (label, certainty) from case_labels"))


def test_it_learns_and_says_so_unless_an_option_asks_for_the_flat_prior(project):
    load_votes(project, VOTES)
    outcome = project.run()
    assert "300 fitted with what was learned across cases" in outcome.out
    assert "against readers and not against the truth" in outcome.out
    assert "warning" not in outcome.err
    assert project.last_run("learned") == (True,)
    project.ok("report")
    assert (
        "against readers and not against the truth" in (project.folder / "report.html").read_text()
    )

    project.run("--no-learn")
    assert project.sql("select distinct round(certainty, 3) from case_labels order by 1") == [
        (0.688,),  # that Beta(3, 2) is over a half
        (0.938,),  # and Beta(4, 1), whose rival is the label that nobody listed
    ]
    for option in ("--reliability", 1), ("--unlisted", "pooled"), ("--prior-shape", 1):
        project.run(*option)
        assert project.last_run("learned, cases_fitted") == (False, 0)
        assert "0 cases waiting" in project.ok("status").out
    project.write("plausibly.toml", "learn = true")
    project.run("--reliability", 2)
    assert project.last_run("learned") == (True,)


def test_a_handful_of_cases_stays_as_it_is_but_for_a_lone_readers_certainty(study):
    study.load("labels", "label\n" + "\n".join("abcdefgh"))
    study.run("--no-learn")
    flat = labels(study)
    assert "fitted one by one: learning needs gold" in study.run().out
    assert study.last_run("learned, cases_fitted") == (False, 1)
    assert flat["c"][1] > 0.95
    assert labels(study) == flat | {"c": ("flu", 0.9)}
    (total,) = study.sql("select sum(p_top1) from all_plausibilities where case_id = 'c'")
    assert total == pytest.approx((1,))
    study.run()
    assert study.last_run("cases_fitted") == (0,)


def test_gold_counts_in_the_smallest_study(published):
    published.load("gold", "case_id,label\na,measles\n")
    published.run()
    assert labels(published)["a"] == ("measles", 1)


@pytest.mark.slow
def test_it_takes_the_flat_prior_where_that_predicts_readers_clearly_better(project):
    """No label is true: tastes are drawn from the flat prior itself, and shuffled in each case."""
    random, rows = np.random.default_rng(0), []
    strengths = np.log(random.dirichlet(np.ones(24), 60))[:, None]
    orders = np.argsort(-strengths - random.gumbel(size=(60, 3, 24)))
    for case in range(2000):
        for reader, order in enumerate(random.permutation(24)[orders[case % 60]]):
            rows += [(case, reader, label, at) for at, label in enumerate(order, 1)]
    project.load("rankings", csv(f"{HEADER},rank", rows))
    assert "one by one, which predicts hidden readers clearly better" in project.run().out
    assert project.last_run("learned") == (False,)
    assert project.sql("select count(*) from fit_checks") == [(3,)]
    project.load("rankings", csv(HEADER, [("one more", 0, 0)]))
    assert "Learning from" not in project.run().err
    assert project.last_run("learned, cases_fitted") == (False, 1)


def learn_from_votes(project):
    load_votes(project, VOTES)
    project.run()


@pytest.mark.parametrize("relearn", ["auto", "never"])
def test_bots_who_come_after_the_learning_count_for_nothing(made_once, relearn):
    """They come a few cases at a time, and outnumber the honest readers of each."""
    project = made_once(learn_from_votes)
    before = labels(project)
    for first in range(0, 24, 8):
        cases = range(first, first + 8)
        rows = [(f"n{case}", reader, int(case % 4 > 0)) for case in cases for reader in (0, 4)]
        rows += [(f"n{case}", f"bot {bot}", 0) for case in cases for bot in range(4)]
        project.load("rankings", csv(HEADER, rows))
        assert "Learning from" not in project.run("--relearn", relearn).err
    found = labels(project)
    assert [found[f"n{case}"][0] for case in range(24)] == ["0", "1", "1", "1"] * 6
    assert found.items() >= before.items()
    project.run("--relearn", relearn)
    assert project.last_run("cases_fitted") == (0,)


def test_one_sided_rules_are_neither_flagged_nor_marked_down(project):
    random = np.random.default_rng(0)
    truth, gives = (random.random(600) < 0.3).astype(int), [0] * 5 + [1] * 3
    rows = [
        (case, rule, label)
        for case, z in enumerate(truth)
        for rule, label in enumerate(gives)
        if random.random() < (0.6 if label == z else 0.03)
    ]
    project.load("rankings", csv(HEADER, rows))
    project.run()
    for row in project.records("from reader_quality"):
        right = np.mean(
            [truth[c] == label for c, rule, label in rows if str(rule) == row["reader_id"]]
        )
        assert (row["flag"], row["accuracy"]) == (None, pytest.approx(right, abs=0.08))
    query = (
        "select distinct base_rate_low, base_rate_high from label_confusions where true_label = '1'"
    )
    ((low, high),) = project.sql(query)
    assert low < truth[sorted({case for case, *_ in rows})].mean() < high < low + 0.15


def test_gold_corrects_judges_who_err_together(project):
    """Five judges follow a cue that is right 60% of the time. One, on their own, is right 80%."""
    random = np.random.default_rng(0)
    truth = random.integers(2, size=400)
    cue = truth ^ (random.random(400) > 0.6)
    answers = [cue ^ (random.random(400) > 0.93) for _ in range(5)]
    answers.append(truth ^ (random.random(400) > 0.8))
    rows = [
        (case, who, label) for who, given in enumerate(answers) for case, label in enumerate(given)
    ]
    project.load("rankings", csv(HEADER, rows))
    project.load("gold", csv("case_id,label", enumerate(truth[:80])))
    project.run()
    found = project.records("from reader_quality order by accuracy desc")
    assert found[0]["reader_id"] == "5"
    for row in found:
        assert row["accuracy"] == pytest.approx(row["gold_accuracy"], abs=0.06)
        assert row["low"] < row["gold_accuracy"] < row["high"]
