"""The report of documents whose labels are all known, and of which a few are wrong."""

import re
import shlex

import numpy as np
import polars as pl
import pytest

pytestmark = pytest.mark.slow
TOPICS = {
    "fees": ["charge", "refund", "price", "invoice", "bill", "tax"],
    "cards": ["pin", "chip", "lost", "stolen", "blocked", "expired"],
    "+loans": ["rate", "borrow", "term", "repay", "credit", "debt"],
}
WRONG = {"note-0": "cards", "note-1": "fees", "note-3": "cards"}


def test_wrong_known_labels_are_worked_through_and_corrected(project, report):
    random = np.random.default_rng(0)
    truth = {f"note-{at}": [*TOPICS][at % 3] for at in range(120)}
    notes = {
        "document_id": [*truth],
        "text": [" ".join(random.choice(TOPICS[topic], 8)) for topic in truth.values()],
        "known_label": [*(truth | WRONG).values()],
    }
    project.load("documents", pl.DataFrame(notes).write_csv())
    project.run()
    assert report.write("--texts").text("h1") == "3 of 120 known labels are likely to be wrong"

    issues = project.sql("select document_id, p_wrong from label_issues order by 2 desc, 1")
    saved = report.click("#menu a", "Wrong labels").saved()
    assert [(row["Document"], float(row["Chance that it is wrong"])) for row in saved] == [
        pytest.approx(issue, abs=1e-5) for issue in issues
    ]
    assert float(saved[-1]["Expected to be wrong up to here"]) == pytest.approx(
        sum(p_wrong for _, p_wrong in issues), abs=1e-4
    )
    assert "take out the '" in report.text("#view")
    command = report.text("#view code")

    report.click("#view tbody a")
    for name, _ in issues[:3]:
        assert report.text("#view h1") == f"Document {name}"
        assert [row[0] for row in report.rows("")] == [WRONG[name], truth[name]]
        marked = report.select("#view tr:last-child mark")
        assert {*marked} == {*report.text("blockquote").split()}
        assert len(re.findall("the model reads? it as", report.text("#view"))) == 1
        report.click(".pager a", "Next")

    for row in saved:
        said = row["Suggested label" if row["Document"] in WRONG else "Known label"]
        row["Known label"] = said.removeprefix("'")
    project.write("FILE", pl.DataFrame(saved).write_csv())
    project.ok(*shlex.split(command)[1:])
    stored = project.sql("select document_id, text, known_label from documents")
    assert sorted(stored) == sorted(zip(truth, notes["text"], truth.values(), strict=True))
