"""The review queue goes out to a labelling tool, and its answers come back."""

import json

import pytest

from tests.plausibly.ingest.formats import FORMATS
from tests.plausibly.ingest.tools import annotation


def test_the_review_queue_goes_out_as_tasks_and_comes_back(study):
    study.load("documents", "document_id,text,case_id\nn,<b>A cough</b>,c\n")
    study.run("--only", "rankings")
    assert "tasks" in study.ok("export", "queue", "--format", "label-studio", "--preselect").out
    tasks = json.loads((study.folder / "queue" / "tasks.json").read_text())
    queue = study.sql("select id, label from review_queue order by priority")
    results = [sent["predictions"][0]["result"][0] for sent in tasks]
    assert [
        (t["data"]["case_id"], *r["value"]["choices"]) for t, r in zip(tasks, results, strict=True)
    ] == queue
    assert "<b>A cough</b>" in [sent["data"]["text"] for sent in tasks]
    assert '<Choice value="mumps"/>' in (study.folder / "queue" / "config.xml").read_text()

    study.ok("export", "plain.json", "--format", "label-studio")
    plain = json.loads((study.folder / "plain.json").read_text())
    assert plain == [{"data": sent["data"]} for sent in tasks]

    answered = tasks[0] | {
        "id": 99,
        "annotations": [annotation(7, {"choices": ["mumps"]}, "label")],
    }
    study.ok("load", "rankings", study.write("back.json", json.dumps([answered, *tasks[1:]])))
    assert study.sql("select case_id, reader_id from rankings where label = 'mumps'") == [
        (queue[0][0], "7")
    ]


def reviewed(form, *answers):
    """An export of the review queue. Each answer is the id's column, the id, a user and a label."""
    about = {"text": "Shown", "reason": "It is unsure.", "priority": 1, "round": "review 1"}
    if form == "nested":
        tasks = [
            {
                "id": n,
                "data": {key: id_} | about,
                "annotations": [annotation(user, {"choices": [label]}, "label")],
            }
            for n, (key, id_, user, label) in enumerate(answers)
        ]
        return json.dumps(tasks)
    flat = [
        {key: id_, "id": n, "label": label, "annotator": user, "annotation_id": n, "lead_time": 1}
        | about
        for n, (key, id_, user, label) in enumerate(answers)
    ]
    headers = sorted({key for record in flat for key in record})
    rows = [headers, *([record.get(key) for key in headers] for record in flat)]
    return json.dumps(flat) if form == "flat" else FORMATS["csv"](rows)


@pytest.mark.parametrize("form", ["nested", "flat", "csv"])
def test_each_answer_of_a_review_goes_to_its_own_case_or_document(project, form):
    project.load("documents", "document_id,text,case_id\n5,five,c\n6,six,\n")
    project.load("rankings", "case_id,reader_id,label\n5,1,x\nc,1,x\n")
    answers = [("document_id", "5", 1, "y"), ("case_id", "c", 1, "y")]
    answers += [("document_id", "6", 1, "x"), ("document_id", "6", 2, "y")]
    name = project.write("back.csv" if form == "csv" else "back.json", reviewed(form, *answers))
    for kind in "rankings", "documents", "rankings":
        assert 'disagree on 1 document, left unchanged: "6"' in project.ok("load", kind, name).err
        documents = project.sql("from documents order by 1")
        assert documents == [("5", "five", "y", "c"), ("6", "six", None, None)]
        votes = project.sql("select case_id, label from rankings order by all")
        assert votes == [("5", "x"), ("c", "x"), ("c", "y")]


def test_a_review_of_documents_alone(project):
    back = project.write("back.json", reviewed("nested", ("document_id", "5", 1, "y")))
    assert "loaded 1 row into documents" in project.ok("load", "rankings", back).out
    assert project.sql("from rankings") == []
