"""What needs another reader, and which readers stand apart."""

import numpy as np
import polars as pl
import pytest

from sampler_core import Ranking, simulate_rankings
from tests.conftest import ROOT
from tests.plausibly.warehouse import studies


def test_a_careless_reader_comes_last(project):
    n_labels, random = 8, np.random.default_rng(0)
    cases = simulate_rankings(100, n_labels, readers=(1, 5), prior_shape=0.3).cases
    for readers in cases:
        if len(readers) > 2:
            readers[2] = Ranking([[int(random.integers(n_labels))]])
    studies.load(project, cases, n_labels)
    project.run("--no-learn")

    expected = {}
    for readers in cases:
        for at, ranking in enumerate(readers if len(readers) > 1 else []):
            (others,) = studies.votes([readers[:at] + readers[at + 1 :]], n_labels)
            expected.setdefault(f"r{at}", []).append(
                others[ranking.groups[0]].mean() / others.max()
            )
    found = project.sql("select reader_id, n_cases, agreement from reader_agreement order by 3")
    assert sorted(found) == [
        pytest.approx((reader, len(shares), np.mean(shares))) for reader, shares in expected.items()
    ]
    assert found[0][0] == "r2"


def test_agreement_with_rounds_weights_and_anonymous_readers(project):
    rows = "a,r1,x,1,1,\na,r1,y,1,2,\na,,x,1,1,3\na,,y,2,1,3\nb,r1,x,1,,\nc,alone,x,1,,\n"
    project.load("rankings", "case_id,reader_id,label,rank,round,weight\n" + rows)
    project.run()
    query = "select * exclude run_id from reader_agreement order by 1"
    assert project.sql(query) == [("alone", 0, None), ("r1", 1, 0.75)]


def test_the_others_favourite_may_trail_far_behind_a_heavy_readers_own(project):
    rows = "a,heavy,x,10\na,r1,x,1\na,r2,y,1\na,r3,y,1\n"
    project.load("rankings", "case_id,reader_id,label,weight\n" + rows)
    project.run()
    assert project.sql("select agreement from reader_agreement where reader_id = 'heavy'") == [
        (0.5,)
    ]


def test_the_order_of_cases_and_their_reasons(project):
    votes = {
        "split": ["x", "y", "z"],
        "lone": ["x"],
        "leaning": ["x", "x", "y"],
        "crowded": ["x", "y"] * 100,
        "clear": ["x"] * 5,
    }
    rows = [f"{case},{n},{v},1,\n" for case, labels in votes.items() for n, v in enumerate(labels)]
    rows += [f"repeated,1,x,1,{n}\n" for n in range(5)] + ["lone,2,x,1,\n", "lone,2,x,2,\n"]
    project.load("rankings", "case_id,reader_id,label,rank,round\n" + "".join(rows))
    project.run("--reliability", 2, "--draws", 2000)
    queue = project.records("from review_queue order by priority")
    assert [(row["priority"], row["id"]) for row in queue] == list(
        enumerate(["split", "lone", "repeated", "leaning", "crowded"], 1)
    )
    split, lone, *_ = queue
    assert (
        split["reason"]
        == '3 rankings leave it open: it could be "y" (33%). It is an exact tie with "y".'
    )
    assert lone["certainty"] > 0.9
    assert (
        lone["reason"]
        == "Only one reader has ranked it, so it needs a second. Rankings left out: 1."
    )


@pytest.mark.slow
def test_wrong_known_labels_and_strange_documents_come_early(study):
    random, n_classes = np.random.default_rng(0), 4

    def text(topic):
        words = [f"topic{topic}word{n}" for n in random.choice(20, 6)]
        return " ".join(words + [f"common{n}" for n in random.choice(30, 4)])

    rows = [
        (str(n), text(n % n_classes), f"c{n % n_classes}" if n < 80 else None) for n in range(400)
    ]
    rows += [(f"wrong {n}", text(n), f"c{(n + 1) % n_classes}") for n in range(3)]
    rows += [(f"strange {n}", text(9 + n), None) for n in range(3)]
    rows += [("strange and empty", None, None), ("only", text(7), "rare")]
    documents = pl.DataFrame(rows, ["document_id", "text", "known_label"], orient="row")
    study.load("documents", documents.write_csv())
    study.run()

    queue = study.records("from review_queue order by priority")
    assert sorted(row["id"] for row in queue[:3]) == ["wrong 0", "wrong 1", "wrong 2"]
    for row in queue[:3]:
        assert f'reads it as "c{row["id"][-1]}"' in row["reason"]
        assert row["certainty"] < 0.1
    assert all(row["id"].startswith("strange") and "unlike" in row["reason"] for row in queue[3:7])
    assert not any("unlike" in row["reason"] or "wrong" in row["reason"] for row in queue[7:])


def test_with_no_known_documents_none_is_unlike_them(project):
    project.load("documents", "document_id,text\n1,a b\n2,a b\n3,c d\n4,c d\n5,e\n")
    project.run("--classes", 2)
    reasons = dict(project.sql("select id, reason from review_queue"))
    assert reasons["5"].startswith('The model is unsure: it could be "class_')


@pytest.mark.slow
def test_the_summary_the_queue_and_the_examples_agree_on_what_is_clear(project):
    rows = [f"agreed,{reader},x,,1\n" for reader in range(6)] + ["agreed,0,z,,2\n"]
    rows += [f"repeated,1,x,{turn},1\n" for turn in range(3)] + ["tie,1,x,,1\n", "tie,2,y,,1\n"]
    project.load("rankings", "case_id,reader_id,label,round,rank\n" + "".join(rows))
    safe = (ROOT / "sql" / "examples" / "safe_labels.sql").read_text("utf-8")

    out = project.run().out
    for line in "1 case with a clear label", "1 with one reader only", "1 tied for first place":
        assert line in out
    assert [case for case, *_ in project.sql(safe)] == ["agreed"]
    assert project.sql("select case_id from case_labels where tied") == [("tie",)]
    assert 'exact tie with "y"' in dict(project.sql("select id, reason from review_queue"))["tie"]

    assert "0 cases with a clear label" in project.run("--draws", 4).out
    agreed = "select certainty > 0.9, converged from case_labels where case_id = 'agreed'"
    assert project.sql(agreed) == [(True, False)]
    assert project.sql(safe) == []
    reasons = dict(project.sql("select id, reason from review_queue"))
    assert reasons["agreed"] == "Its sampling did not converge."


def test_agreement_on_pairs_follows_skill_and_not_what_a_reader_was_shown(project):
    """The better a reader, the weaker the labels that they get."""
    random, skills, rows = np.random.default_rng(0), np.linspace(0.5, 1, 12), []
    for reader, skill in enumerate(skills):
        for turn in range(150):
            pair = np.sort(random.choice(6, 2, replace=False) + reader // 2)
            first, second = pair if random.random() < skill else pair[::-1]
            rows += [f"{reader},{turn},l{first},1\n", f"{reader},{turn},l{second},2\n"]
    project.load("rankings", "reader_id,round,label,rank\n" + "".join(rows))
    project.run("--omitted", "unseen")
    found = project.sql("select agreement from reader_agreement order by reader_id::int")
    assert np.corrcoef(skills, np.ravel(found))[0, 1] > 0.7


def test_agreement_counts_only_the_labels_that_both_saw(project):
    pairs = [("a", "me", "y", "z"), ("a", "you", "x", "y"), ("a", "they", "y", "z")]
    pairs += [("b", "me", "x", "y"), ("b", "you", "y", "z")]
    rows = "".join(f"{c},{r},{won},1\n{c},{r},{lost},2\n" for c, r, won, lost in pairs)
    project.load("rankings", "case_id,reader_id,label,rank\n" + rows)
    project.run("--omitted", "unseen")
    query = "select * exclude run_id from reader_agreement order by 1"
    assert project.sql(query) == [("me", 1, 1), ("they", 1, 1), ("you", 0, None)]


def test_ids_that_differ_only_in_spelling_and_a_new_label_are_explained(published):
    published.load("rankings", "case_id,reader_id,label\nA,R1,flu\né,r1,flu\ne\u0301,r1,flu\n")
    published.load("predictions", "model,case_id,label,score\nm,B,flu,1\nm,c,flu,1\n")
    errors = published.run().err
    assert "2 sets of case_ids" in errors
    assert all(pair in errors for pair in ['"A" and "a"', '"R1" and "r1"', '"B" and "b"'])
    assert "catalogue" not in errors

    published.load("labels", "label\ngout\n")
    errors = published.run().err
    assert "from 5 labels to 6" in errors
    assert 'New: "gout"' in errors
