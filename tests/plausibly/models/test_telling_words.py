"""Which of the documents' words leave the warehouse."""

import base64
import gzip
import random
import re
from collections import Counter
from pathlib import Path

import duckdb
import pytest

from plausibly.warehouse.sql import literal, query

NUMBERS = ["078051120", "٠٧٨٠٥١", "mrn4417", "250mg"]


def texts():
    """Return 36 labelled texts. A word `seenNinM` is in N of them, of which M are about billing."""
    words = [["invoice"] if at < 12 else ["parcel"] for at in range(36)]
    for n, inside in (1, 1), (2, 2), (4, 4), (4, 3), (4, 2), (5, 5), (5, 3), (6, 4):
        for at in *range(inside), *range(12, 12 + n - inside):
            words[at] += [f"seen{n}in{inside}"] * 5
    for at in range(6):
        words[at] += [*NUMBERS, "b12"]
    return [(" ".join(text), "billing" if at < 12 else "shipping") for at, text in enumerate(words)]


SHARED = ["b12", "invoice", "parcel", "seen5in3", "seen5in5", "seen6in4"]
PRIVATE = [*NUMBERS, "seen1in1", "seen2in2", "seen4in2", "seen4in3", "seen4in4"]


def load(project, rows):
    lines = [f"d{at},{text},{label}" for at, (text, label) in enumerate(rows)]
    project.load("documents", "\n".join(["document_id,text,known_label", *lines]))


def label_texts(project):
    load(project, texts())
    project.sql("insert into word_counts values ('rejected', 'seen1in1', -1)")
    project.run()


@pytest.fixture
def labelled(made_once):
    return made_once(label_texts)


def words_in(page):
    text = page.read_text("utf-8")
    (packed,) = re.findall(r"H4sI[\w+/=]+", text)  # how gzip begins in Base64
    text += gzip.decompress(base64.b64decode(packed)).decode()
    return {word for word in SHARED + PRIVATE if re.search(rf"\b{word}\b", text)}


def test_a_report_has_rare_words_and_numbers_only_with_texts(labelled):
    page = labelled.folder / "page.html"
    labelled.sql("update documents set text = 'gone'")  # so only the stored words can be there
    labelled.ok("report", "--output", page)
    assert words_in(page) == {*SHARED}
    labelled.ok("report", "--output", page, "--texts")
    assert words_in(page) == {*SHARED, *PRIVATE}


def test_exports_have_no_rare_word_or_number(labelled):
    labelled.write("more.csv", "document_id,text\nx,seen1in1\ny,Dear Sir,seen2in2\n")
    labelled.write("plausibly.toml", '[[source]]\nkind = "documents"\npath = "more.csv"')
    assert "seen2in2" in labelled.refused("run", "--direct")
    labelled.ok("report")
    assert words_in(labelled.folder / "report.html") == {*SHARED}
    labelled.ok("export", "out", "--format", "csv")
    text = "".join(file.read_text("utf-8") for file in (labelled.folder / "out").iterdir())
    assert [word for word in SHARED + PRIVATE if word in text] == SHARED


def test_an_older_warehouse_exports_no_rare_word_before_its_next_run(project):
    saved = Path(__file__).parents[1] / "warehouse" / "levels" / "2.duckdb.gz"
    project.db.write_bytes(gzip.decompress(saved.read_bytes()))
    assert ("monday",) in project.sql("select word from label_words")
    project.ok("export", "out")
    assert project.sql("from 'out/label_words.parquet'") == []  # it has only seven documents


def test_every_word_is_judged_by_how_many_documents_have_it(project):
    draw, vocabulary = random.Random(0), [a + b for a in "abcdefgh" for b in "abcde"]
    rows = [
        (" ".join(draw.sample(vocabulary, 3)), "pqqrrr"[at % 6] * (at < 18)) for at in range(60)
    ]
    load(project, rows)
    project.run("--classes", 4)
    project.ok("prune", "--keep", 1)
    documents_with = Counter(word for text, _ in rows for word in text.split())
    stored = project.sql("select label, word from label_words order by label, rank")
    assert {3, 4, 5, 6} <= {documents_with[word] for _, word in stored}

    leaving = query("exports/label_words", analysis=literal("main"))
    with duckdb.connect(project.db) as client:
        found = client.sql(f"select label, word, rank from {leaving} order by 1, 3").fetchall()
    assert [row[:2] for row in found] == [row for row in stored if documents_with[row[1]] >= 5]
    assert [rank for label, _, rank in found if label == "r"][:3] == [1, 2, 3]
    assert {label for label, _ in stored} == {"p", "q", "r", "class_1"}

    # With a document's row gone the counts can't be recovered, and still no rare word leaves.
    project.sql("delete from _plausibly.documents where document_id = 'd59'")
    assert all(documents_with[word] >= 5 for (word,) in project.sql(f"select word from {leaving}"))
