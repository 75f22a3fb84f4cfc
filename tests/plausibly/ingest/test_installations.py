"""Several Label Studio exports in one load: separate installations, or parts of one project."""

import json

import pytest

from plausibly.ingest.reading import Reading
from plausibly.ingest.rows import read_files
from plausibly.ingest.tables import DOCUMENTS, GOLD, RANKINGS
from tests.plausibly.ingest.formats import FORMATS
from tests.plausibly.ingest.tools import annotation


def exported(project, first_id, user, images, suffix="json"):
    """A project in which one user gave each image its first letter as a label."""
    tasks, rows = (
        [],
        [["annotation_id", "annotator", "created_at", "id", "image", "label", "lead_time"]],
    )
    for id_, image in enumerate(images, first_id):
        path, time = f"/data/upload/{project}/{project:04}{id_:04}-{image}.jpg", f"{project}:{id_}"
        answer = annotation(
            user, {"choices": [image[0]]}, id=id_, created_at=time, ground_truth=True
        )
        tasks.append({"id": id_, "data": {"image": path}, "annotations": [answer]})
        rows.append([id_, user, time, id_, path, image[0], 1])
    return suffix, json.dumps(tasks).encode() if suffix == "json" else FORMATS["csv"](rows)


@pytest.fixture
def loaded(tmp_path):
    def loaded(*exports, table=RANKINGS, **options):
        for name, (suffix, content) in zip("pqr", exports, strict=False):
            (tmp_path / f"{name}.{suffix}").write_bytes(content)
        frame = read_files([tmp_path], Reading.of(table, **options), tmp_path).frame
        return "; ".join(sorted(" ".join(row) for row in frame.select(table.required[:2]).rows()))

    return loaded


FIRST = exported(1, 1, 1, "ab")


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (exported(2, 1, 1, "ab"), "1 p/1; 1 q/1; 2 p/1; 2 q/1"),
        (exported(2, 7, 1, "ab", "csv"), "a.jpg p/1; a.jpg q/1; b.jpg p/1; b.jpg q/1"),
        (exported(2, 1, 1, "ba"), "a.jpg p/1; a.jpg q/1; b.jpg p/1; b.jpg q/1"),
        (exported(2, 1, 1, "cd"), "a.jpg p/1; b.jpg p/1; c.jpg q/1; d.jpg q/1"),
        (exported(2, 3, 2, "ab"), "a.jpg 1; a.jpg 2; b.jpg 1; b.jpg 2"),
        (exported(2, 3, 1, "cd"), "1 1; 2 1; 3 1; 4 1"),
        (exported(1, 1, 1, "abc", "csv"), "1 1; 2 1; 3 1"),
    ],
    ids=[
        "the same numbers",
        "other task numbers",
        "another order",
        "other images under the same numbers",
        "a project for each user",
        "a further batch",
        "a later export",
    ],
)
def test_two_exports(loaded, second, expected):
    assert loaded(FIRST, second) == expected


def test_a_later_export_is_its_installations(loaded):
    later, other = exported(1, 1, 1, "abc"), exported(2, 1, 1, "ab")
    assert loaded(FIRST, later, other) == "1 p/1; 1 r/1; 2 p/1; 2 r/1; 3 p/1"


def test_another_question_about_the_same_images_is_no_other_installation(loaded):
    suffix, content = exported(2, 3, 1, "ab")
    second = suffix, content.replace(b'["a"]', b'["dark"]').replace(b'["b"]', b'["dark"]')
    assert loaded(FIRST, second) == "1 1; 2 1; 3 1; 4 1"


def test_an_email_address_is_one_person(loaded):
    exports = (exported(n, 1, "r@example.org", "a") for n in (1, 2))
    assert loaded(*exports) == "1 r@example.org"


def test_gold_and_documents_are_matched_as_the_rankings_are(loaded):
    second = exported(2, 1, 1, "ba")
    assert loaded(FIRST, second, table=GOLD) == "a.jpg a; b.jpg b"
    assert loaded(FIRST, second, table=DOCUMENTS) == "a.jpg; b.jpg"


def test_named_columns_are_kept(loaded):
    second = exported(2, 1, 1, "ba")
    assert loaded(FIRST, second, column={"case_id": "id"}) == "1 p/1; 1 q/1; 2 p/1; 2 q/1"


def test_a_source_keeps_installations_apart(project):
    (project.folder / "exports").mkdir()
    project.write("plausibly.toml", '[[source]]\nkind = "rankings"\npath = "exports"\n')
    for n in 1, 2:
        project.write(f"exports/{n}.json", exported(n, 1, 1, "ab")[1].decode())
        project.run()
    assert project.sql("select distinct reader_id from rankings order by 1") == [("1/1",), ("2/1",)]
