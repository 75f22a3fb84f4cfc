"""Each query in sql/examples/ gives the right answer, typed as the manual says."""

import io

from pytest import approx  # noqa: PT013

from tests.conftest import ROOT

# Readers' first choices.
VOTES = {"clear": ["flu"] * 8, "split": ["flu", "cold"] * 2, "lone": ["cold"]}
# Cold leads by inverse rank, but half of the readers put it below everything.
OUTVOTED = """case_id,reader_id,label,rank,weight
odd,a,flu,1,5
odd,a,mumps,2,5
odd,b,cold,1,5
odd,c,cold,1,1
odd,c,mumps,2,1
odd,c,flu,3,1
"""


def test_every_example(project, monkeypatch):
    votes = VOTES | {f"easy {n}": ["cold"] * 5 + ["cold" if n else "mumps"] for n in range(10)}
    rows = [
        f"{case},{n},{label},1\n"
        for case, firsts in votes.items()
        for n, label in enumerate(firsts)
    ]
    project.load("rankings", "case_id,reader_id,label,rank\n" + "".join(rows))
    project.load("rankings", OUTVOTED)
    project.load("labels", "label,category\ncold,mild\nflu,serious\nmumps,serious\n")
    rows = [f"good,{case},{firsts[0]},1\nbad,{case},mumps,1\n" for case, firsts in votes.items()]
    project.load("predictions", "model,case_id,label,score\n" + "".join(rows))
    project.load(
        "documents", "document_id,text,known_label\n1,hot,flu\n2,itch,cold\n3,hot,\n4,itch,"
    )
    project.run("--reliability", 3)

    found = {}
    for path in (ROOT / "sql" / "examples").glob("*.sql"):
        monkeypatch.setattr("sys.stdin", io.StringIO(query := path.read_text("utf-8")))
        found[path.stem] = project.records("-")
        assert len(project.records(query)) == len(found[path.stem])
        assert f"examples/{path.name})" in (ROOT / "docs" / "decisions.md").read_text("utf-8")

    def answer(example, *columns):
        return [tuple(row[name] for name in columns) for row in found.pop(example)]

    (case, labels, target), *others = answer("soft_labels", "case_id", "labels", "target")
    assert (case, labels, len(others)) == ("clear", ["cold", "flu", "mumps"], 13)
    assert target == approx([0.5 / 26, 25 / 26, 0.5 / 26], abs=0.005)
    assert answer("safe_labels", "case_id") == [("clear",), *((f"easy {n}",) for n in range(10))]
    assert sorted(answer("next_reviews", "id"))[-3:] == [("lone",), ("odd",), ("split",)]
    assert answer("confused_labels", "label", "other_label") == [("cold", "flu")]
    assert ("split", "serious") in answer("hidden_categories", "case_id", "may_be")
    assert answer("overturned_votes", "case_id", "label") == [("odd", "flu")]
    assert answer("best_model", "model", "closest_rival", "p_better")[0] == (
        "good",
        "bad",
        approx(1),
    )
    assert answer("model_mistakes", "model", "guess") == [("bad", "mumps")] * 11
    assert ("clear", ["flu", "cold", "mumps"]) in answer("shortlists", "case_id", "shortlist")
    assert answer("outlying_readers", "reader_id")[0] == ("5",)
    assert sorted(answer("weak_classes", "label", "words")) == [
        ("cold", ["itch"]),
        ("flu", ["hot"]),
    ]
    assert not found, "an example has no check"
