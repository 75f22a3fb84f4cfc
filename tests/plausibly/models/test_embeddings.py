"""Embeddings from a real sentence model and from a column, and the stored classifier."""

import json
import os
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest

from plausibly.models.documents.encoder import embed
from plausibly.models.documents.model_files import SUGGESTED, find_model
from tests.plausibly.models.test_documents import LABELS, WORDS, first, notes, wrong

pytestmark = pytest.mark.slow

EMBED = "--embed", SUGGESTED
# No note shares a telling word with the known one of its class.
NOTES = """\
document_id,text,known_label
1-pets,my dog barks at night,pets
2-pets,a kitten chasing puppies,
3-pets,our hamster and parrot need a vet,
4-money,the bank charged a fee,money
5-money,refund my credit card payment,
6-money,transfer cash to a savings account,
7-weather,heavy rain is forecast,weather
8-weather,snow storms and freezing wind,
9-weather,sunny skies with a few clouds,
"""


def vector(at, illness):
    noise = random.Random(at)
    return (
        f'"{json.dumps([(axis == illness) + noise.gauss(0, 0.1) for axis in [*WORDS, *"abcde"]])}"'
    )


def test_a_model_reads_meaning_and_embeds_a_text_once(project):
    project.load("documents", NOTES)
    assert f"--embed {SUGGESTED} would" in project.run().out
    assert wrong(project)

    outcome = project.run(*EMBED)
    assert "Embedding 9 texts" in outcome.err
    assert "words and embeddings" in outcome.out
    assert not wrong(project)

    project.load(
        "documents", "document_id,text\n10-pets,walking the puppies\n11-pets,my dog barks at night"
    )
    assert "Embedding 1 text " in project.run(*EMBED).err
    assert not wrong(project)

    folder = project.folder / "model"
    folder.mkdir()
    for file in find_model(SUGGESTED)[:2]:
        shutil.copy(file, folder)
    assert "Embedding" not in project.run("--embed", "model", "--analysis", "other").err
    assert project.sql(LABELS.replace("from ", "from other.")) == project.sql(LABELS)
    project.run("--embed", "model")
    assert project.last_run("documents_labelled") == (0,)


def test_the_end_of_a_long_text_counts():
    start = "the meeting was moved to another room " * 60
    texts = [start + "dogs and cats and puppies " * 100, start, "pets", ""]
    long, cut, pets, _ = embed(find_model(SUGGESTED), texts, lambda _: None)
    assert long @ pets > cut @ pets + 0.2
    assert np.linalg.norm(long) == pytest.approx(1)


def test_no_network_and_no_cached_model(project):
    project.load("documents", NOTES)
    offline = os.environ | {"HF_HOME": str(project.folder / "empty"), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "plausibly", "run", "--direct", *EMBED]
    outcome = subprocess.run(command, env=offline, capture_output=True, text=True, check=False)
    assert outcome.returncode == 2
    assert "is not cached in full and can't be downloaded" in outcome.stderr


def test_folders_that_hold_no_model(project):
    project.load("documents", NOTES)
    (project.folder / "model").mkdir()
    assert "no folder with a tokenizer.json" in project.refused(
        "run", "--direct", "--embed", "model"
    )
    for name in "model.onnx", "tokenizer.json":
        project.write(f"model/{name}", "broken")
    assert "can't be loaded" in project.refused("run", "--direct", "--embed", "model")


def label_embedded_notes(project):
    project.load("documents", notes(known_label=first(6), embedding=vector))
    assert "words and embeddings" in project.run().out


@pytest.fixture
def embedded(made_once):
    """Sixty notes with embeddings of their own, and a run."""
    return made_once(label_embedded_notes)


def add(project, at, illness, known="", embedding=None):
    row = f"{at}-{illness},today,{known},{embedding or vector(at, illness)}"
    project.load("documents", f"document_id,text,known_label,embedding\n{row}")


def labelled(project, *options):
    project.run(*options)
    return project.last_run("documents_labelled")[0]


def test_a_few_changes_move_no_other_label(embedded):
    before = embedded.sql(LABELS)
    add(embedded, 70, "cold")
    add(embedded, 59, "allergy")
    embedded.sql("delete from documents where document_id = '58-cold'")
    assert "2 waiting for the stored classifier" in embedded.ok("status").out
    assert labelled(embedded) == 2
    after = embedded.sql(LABELS)
    assert after[:58] == before[:58]
    assert [row[:2] for row in after[58:]] == [("59-allergy", "allergy"), ("70-cold", "cold")]
    sums = "select sum(probability) from document_label_probabilities group by document_id"
    assert embedded.sql(sums) == [(pytest.approx(1, abs=0.002),)] * 60
    assert embedded.sql("select * exclude run_id from document_labels_at(1) order by all") == before
    assert labelled(embedded) == 0

    embedded.ok("prune", "--keep", 1)
    add(embedded, 71, "flu")
    assert labelled(embedded) == 1
    assert embedded.sql(LABELS)[:60] == after
    assert labelled(embedded, "--relearn", "always") == 61
    assert not wrong(embedded)


def test_auto_learns_again_after_a_tenth_or_a_known_label(embedded):
    for at in range(70, 75):
        add(embedded, at, "flu")
    assert labelled(embedded) == 5
    for at in 75, 76:
        add(embedded, at, "flu")
    assert labelled(embedded) == 67
    add(embedded, 77, "flu", known="flu")
    assert labelled(embedded) == 68


def test_never_keeps_the_classifier_whatever_is_known(embedded):
    before = embedded.sql(LABELS)
    add(embedded, 70, "gout", known="gout")
    assert labelled(embedded, "--relearn", "never") == 1
    assert embedded.sql(LABELS) == [*before, ("70-gout", "gout", 1, None, "known")]
    assert "other embeddings" in embedded.refused(
        "run", "--direct", "--relearn", "never", "--embed", "none"
    )


def test_words_alone_can_be_kept_steady_too(project):
    project.load("documents", notes(known_label=first(30)))
    project.load("rankings", "case_id,reader_id,label,rank\nc,1,cold,1")
    assert labelled(project, "--relearn", "never") == 60
    before = project.sql(LABELS)
    project.load(
        "documents", "document_id,text,case_id\n70-flu,fever chills,\n71-cold,,c\n72-,zzz,"
    )
    assert labelled(project, "--relearn", "never") == 3
    after = project.sql(LABELS)
    assert after[:60] == before
    assert [(row[1], row[4]) for row in after[60:62]] == [("flu", "model"), ("cold", "readers")]
    reasons = dict(project.sql("select id, reason from review_queue where kind = 'document'"))
    assert "unlike any known" in reasons["72-"]


def test_a_document_that_fits_no_class_is_pointed_out(embedded):
    add(embedded, 70, "other", embedding='"[0.33, 0.33, 0.33, 3, -3, 3, -3, 3]"')
    embedded.run()
    found = embedded.sql("select id from review_queue where reason like 'It may fit no class%'")
    assert found == [("70-other",)]


def test_an_embedding_of_another_length_leaves_its_words(embedded):
    add(embedded, 70, "flu", embedding='"[1, 2]"')
    assert "Labelled 1 document by words alone" in embedded.run().err
