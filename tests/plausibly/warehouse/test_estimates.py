"""Estimates against simulated truths. Many segments of one study stand in for many studies."""

import json
from collections import Counter
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from pytest import approx  # noqa: PT013

from tests.plausibly.models.test_ratings import fill, rows
from tests.sampler_core.ordered_probit.studies import panel

SYSTEMS, PROMPTS = 60, 100
SYSTEM, PROMPT = np.divmod(np.arange(SYSTEMS * PROMPTS), PROMPTS)
IDS = [f"c{n:04}" for n in range(len(SYSTEM))]
YES = "from estimates where label = 'yes' and segment != 'all' order by segment::int"


def votes_for(truth, random, lean=0.0, accuracy=0.85):
    """Five judges share their mistakes. On a share `lean` of the cases they all say yes."""
    seen = np.where(random.random(len(truth)) < accuracy, truth, ~truth) | (
        random.random(len(truth)) < lean
    )
    return seen[:, None] ^ (random.random((len(truth), 5)) < 0.1)


def publish(project, votes, truth, is_gold, segments=None, *options):
    word = np.array(["no", "yes"])
    cases, readers = np.indices(votes.shape).reshape(2, -1)
    ids = np.array(IDS[: len(truth)])
    frame = {
        "case_id": ids[cases],
        "reader_id": readers,
        "label": word[votes.ravel() * 1],
        "rank": 1,
    }
    fill(project, pl.DataFrame(frame), "rankings")
    fill(project, pl.DataFrame({"case_id": ids, "label": word[truth * 1]}).filter(is_gold), "gold")
    if segments:
        fill(project, pl.DataFrame({"case_id": ids, **segments}), "segments")
    return project.run(*options)


def columns(project, names, rest):
    return np.transpose(project.sql(f"select {names} {rest}"))


def study(seed=0):
    """Half of the systems pass alike. The judges favour each system by its own amount."""
    random = np.random.default_rng(seed)
    rates = np.where(np.arange(SYSTEMS) < 30, 0.5, random.uniform(0.2, 0.8, SYSTEMS))
    # A prompt is easy or hard for all the systems.
    luck = np.where(
        random.random(len(IDS)) < 0.7, np.linspace(0, 1, PROMPTS)[PROMPT], random.random(len(IDS))
    )
    truth = luck < rates[SYSTEM]
    votes = votes_for(truth, random, lean=random.uniform(0, 0.4, SYSTEMS)[SYSTEM])
    return rates, truth, votes, random.random(len(IDS)) < 0.2


def judge_systems(project):
    _, truth, votes, is_gold = study()
    said = publish(project, votes, truth, is_gold, {"segment": SYSTEM, "cluster": PROMPT}).out
    project.sql(f"create table said as select $${said}$$")


@pytest.fixture
def judged(made_once):
    return made_once(judge_systems)


def test_gold_corrects_each_system_and_the_intervals_hold(judged):
    rates, truth, votes, is_gold = study()
    estimate, low, high, n_gold = columns(judged, "estimate, low, high, n_gold", YES)
    assert n_gold.tolist() == np.bincount(SYSTEM, is_gold).tolist()
    assert np.mean((low <= rates) & (rates <= high)) >= 0.87
    by_gold = np.bincount(SYSTEM, truth * is_gold) / n_gold
    by_votes = np.bincount(SYSTEM, votes.mean(axis=1)) / PROMPTS
    errors = [np.mean(abs(found - rates)) for found in (estimate, by_gold, by_votes)]
    assert errors[0] < 0.8 * min(errors[1:])
    assert np.mean(high - low) < 2 * 1.645 * np.mean(np.sqrt(rates * (1 - rates) / n_gold))
    totals = judged.sql(
        "select distinct round(sum(estimate), 9), any_value(basis) from estimates group by segment"
    )
    assert totals == [(1, "gold")]


def test_differences_are_seldom_found_where_there_are_none(judged):
    rates = study()[0]
    own, rival, difference, low, high, p_higher = columns(
        judged,
        "segment::int, rival::int, difference, low, high, p_higher",
        "from estimate_differences where label = 'yes'",
    )
    assert len(own) == 50 * (SYSTEMS - 1)
    (estimate,) = columns(judged, "estimate", YES)
    own, rival = own.astype(int), rival.astype(int)
    assert difference == approx(estimate[own] - estimate[rival])
    gap = rates[own] - rates[rival]
    assert 0.87 <= np.mean((low <= gap) & (gap <= high)) <= 0.99
    assert np.mean(abs(p_higher[gap == 0] - 0.5) > 0.475) <= 0.07
    assert np.mean(p_higher[gap > 0.3] > 0.975) > 0.8


def test_shared_prompts_narrow_a_difference_and_widen_a_total(project):
    """With gold for every case, the plain paired and clustered intervals are the oracle."""
    _, truth, votes, _ = (part[: 6 * PROMPTS] for part in study())
    segments = {"segment": SYSTEM[: len(truth)], "cluster": PROMPT[: len(truth)]}
    publish(project, votes, truth, np.ones(len(truth), bool), segments, "--no-learn")
    by_prompt, widths = truth.reshape(6, PROMPTS) * 1.0, "select avg(high - low) / 2 / 1.645 from"
    paired = np.mean([np.std(a - b, ddof=1) / 10 for a, b in permutations(by_prompt, 2)])
    assert paired < 0.8 * np.sqrt(2 * 0.25 / PROMPTS)
    assert project.sql(f"{widths} estimate_differences") == [(approx(paired, rel=0.12),)]
    clustered = np.std(by_prompt.mean(axis=0), ddof=1) / 10
    assert clustered > 1.7 * np.sqrt(0.25 / len(truth))
    assert project.sql(f"{widths} estimates where segment = 'all'") == [
        (approx(clustered, rel=0.15),)
    ]


def test_overlaps_and_the_panel_s_worth(judged):
    _, truth, votes, is_gold = study()
    wrong = (votes != truth[:, None])[is_gold]
    expected = [
        (
            str(a),
            str(b),
            len(wrong),
            sum(wrong[:, a] & wrong[:, b]),
            approx(wrong[:, a].sum() * wrong[:, b].mean()),
        )
        for a, b in permutations(range(5), 2)
    ]
    assert (
        judged.sql("select * exclude (run_id, source) from reader_overlaps order by all")
        == expected
    )
    worth = 5 / (1 + 4 * np.corrcoef(wrong.T)[np.triu_indices(5, 1)].mean())
    assert (
        f"5 readers of a case's rankings are worth {worth:.1f} who" in judged.sql("from said")[0][0]
    )


def test_the_gold_plan_is_even_and_goes_to_label_studio(judged):
    plan = judged.sql("from gold_plan(300)")
    assert set(Counter(segment for _, segment in plan).values()) <= {4, 5, 6}
    assert len({*plan}) == 300
    assert {*judged.sql("from gold_plan(100)")} < {*plan}
    assert judged.sql("from gold_plan(1e6) semi join gold using (case_id)") == []
    judged.ok("export", "plan.json", "--format", "label-studio", "--gold-plan", 300)
    tasks = json.loads((judged.folder / "plan.json").read_text("utf-8"))
    assert {task["data"]["case_id"] for task in tasks} == {case for case, _ in plan}
    answer = {
        "from_name": "label",
        "to_name": "text",
        "type": "choices",
        "value": {"choices": ["no"]},
    }
    done = [
        task | {"id": n, "annotations": [{"completed_by": 1, "result": [answer]}]}
        for n, task in enumerate(tasks)
    ]
    judged.ok("load", "gold", judged.write("done.json", json.dumps(done)), "--where", "reader_id=1")
    assert judged.sql("select count(*) from gold_plan(300) semi join gold using (case_id)") == [
        (300,)
    ]
    assert "whole number" in judged.refused("sql", "from gold_plan(-1)")


@pytest.mark.parametrize("picked", ["all", "at random", "by doubt"])
@pytest.mark.parametrize("accuracy", [0.97, 0.2])
def test_however_bad_the_judges_and_however_the_gold_was_picked(project, accuracy, picked):
    random = np.random.default_rng(1)
    truth = random.random(2000) < 0.1
    votes = votes_for(truth, random, accuracy=accuracy)
    is_split = abs(votes.sum(axis=1) - 2.5) < 2
    chance = {"all": 1, "at random": 0.15, "by doubt": np.where(is_split, 0.4, 0.04)}[picked]
    is_gold = random.random(2000) < chance
    publish(project, votes, truth, is_gold, None, "--no-learn")
    ((estimate, low, high),) = project.sql(
        "select estimate, low, high from estimates where label = 'yes'"
    )
    assert low < truth.mean() < high
    assert estimate == approx(truth.mean(), abs=1e-9 if picked == "all" else 0.035)
    if picked != "by doubt":
        assert high - low < 1.4 * 2 * 1.645 * np.sqrt(0.09 / is_gold.sum())


def test_without_gold_the_interval_allows_for_the_readers_bias(project):
    random = np.random.default_rng(2)
    truth = random.random(3000) < 0.4
    said = publish(project, votes_for(truth, random, lean=0.05), truth, np.zeros(3000, bool)).out
    ((estimate, low, high, basis),) = project.sql(
        "select estimate, low, high, basis from estimates where label = 'yes'"
    )
    assert basis == "readers"
    assert abs(estimate - truth.mean()) > 4 * np.sqrt(0.24 / 3000)  # far beyond what chance gives
    assert low < truth.mean() < high
    assert "gold_plan(310)" in said


def test_trusted_readers_correct_the_mean_scores(project):
    random, system = np.random.default_rng(0), SYSTEM[:1000] * 3 + PROMPT[:1000] % 3
    qualities = random.normal(0, 0.6, 30)[system] + random.normal(0, 0.8, 1000)
    people, truth = panel(qualities, n_readers=3)
    models = panel(qualities + random.normal(1, 0.4, 30)[system], n_readers=3, seed=1).ratings
    models = models._replace(reader=models.reader + 7)
    fill(project, pl.concat([rows(people.take(people.case % 100 < 24)), rows(models)]))
    fill(
        project,
        pl.DataFrame({"case_id": [f"c{n:03}" for n in range(1000)], "segment": system}),
        "segments",
    )
    query = "from estimates where segment != 'all' and question = 'quality' order by segment::int"
    means = np.bincount(system, truth + 1) / np.bincount(system)
    project.run("--trusted", "r[012]")
    estimate, low, high = columns(project, "estimate, low, high", query)
    assert np.mean((low <= means) & (means <= high)) >= 0.85
    assert np.mean(abs(estimate - means)) < 0.15
    assert project.sql(f"select distinct basis, n_gold, label from ({query})") == [
        ("gold", 8, None)
    ]
    assert len(project.sql("from reader_overlaps where source = 'ratings' and n_gold = 240")) == 6


def test_known_labels_are_the_documents_gold(project):
    random = np.random.default_rng(0)
    truth = random.choice(["a", "b", "c"], 900, p=[0.6, 0.3, 0.1])
    texts = [
        " ".join(f"{random.choice([*'abc', label, label])}x{random.integers(9)}" for _ in range(4))
        for label in truth
    ]
    frame = pl.DataFrame({"document_id": range(900), "text": texts, "known_label": truth})
    known = pl.when(pl.col("document_id") < 200).then("known_label")
    fill(project, frame.with_columns(known), "documents")
    project.run()
    found = project.sql("select label, low, high, n_gold, source from estimates order by label")
    assert [row[3:] for row in found] == [(200, "documents")] * 3
    for label, low, high, *_ in found:
        assert low < np.mean(truth == label) < high < low + 0.15


def test_a_segment_whose_cases_are_unknown_is_named(published):
    published.load("segments", "case_id,segment\na,known\nzz,misspelt\nb,ALL\n")
    said = published.run()
    assert '"misspelt"' in said.err
    assert "1 segment in estimates" in said.out
    assert published.sql("select distinct segment, n_cases from estimates order by 1") == [
        ("all", 4),
        ("known", 1),
    ]
