"""Ratings and segments on their way into the warehouse, by a load or from a source."""

import shlex

import pytest

import plausibly
from plausibly.errors import InputError
from plausibly.ingest.reading import Reading
from plausibly.ingest.rows import read_files
from plausibly.ingest.tables import RATINGS, SEGMENTS

RUBRIC = "prompt_id,model,rater,fluency,safety\np,north,r,4,5\np,south,r,2,5\np,south,s,3,99\n"
STORED = "select case_id, reader_id, question, rating from ratings order by all"


def test_the_command_that_rankings_offers_fills_ratings_and_segments(project):
    said = project.refused("load", "rankings", project.write("f.csv", RUBRIC), "--replace")
    _, *command = shlex.split(said.splitlines()[-1])
    assert command[:2] == ["load", "ratings"]
    assert "--replace" not in command
    assert "Also loaded 2 rows into segments" in project.ok(*command).out
    assert project.sql("from segments order by 1") == [
        ("p/north", "north", "p"),
        ("p/south", "south", "p"),
    ]
    assert project.sql(STORED)[-1] == ("p/south", "s", "safety", 99)
    project.ok(*command, "--missing", "99")
    assert project.sql(STORED)[-2:] == [
        ("p/south", "r", "safety", 5),
        ("p/south", "s", "fluency", 3),
    ]


def test_anonymous_ratings_all_count_and_load_only_once(project):
    content = "case_id,a,b\np,4,x\np,4,x\n"
    for text, n in (content, 4), (content, 4), (content + "p,4,\n", 6):
        project.load("ratings", text, "--layout", "wide")
        assert len(project.sql(STORED)) == n
    edited = "load", "ratings", project.write("ratings.csv", "case_id,a\np,1\n"), "--layout", "wide"
    assert "--update" in project.refused(*edited)
    project.ok(*edited, "--update")
    project.ok(*edited, "--append")
    assert project.sql(STORED) == [("p", None, "a", 1)] * 2


def test_segments_that_are_refused_leave_no_ratings(project):
    project.load("ratings", "case_id,rating\nkept,1\n")
    project.sql("create table segments (case_id varchar, segment integer)")
    name = project.write("f.csv", "case_id,rating,by\np,4,north\n")
    assert "can't hold" in project.refused("load", "ratings", name, "--column", "segment=by")
    assert project.sql("select case_id from ratings") == [("kept",)]


def test_a_source_keeps_ratings_and_segments_in_step(project):
    project.write(
        "plausibly.toml",
        '[[source]]\nkind = "ratings"\npath = "f.csv"\nscale = ["Low", "Mid", "High"]\n'
        'column = { segment = "by" }\n',
    )
    for segment, word, number in ("north", "High", 3), ("south", "Low", 1):
        project.write("f.csv", f"case_id,rating,by\np,{word},{segment}\n")
        project.upgrade()  # which mirrors, and stops before it samples
        assert project.sql("select segment, rating from ratings natural join segments") == [
            (segment, number)
        ]


@pytest.mark.parametrize(
    ("name", "table", "layout", "shape"),
    [
        ("abuse/ratings", RATINGS, "wide", (97_344, 4050)),
        ("video/ratings", RATINGS, "long", (2054, 79)),
        ("summaries/ratings", RATINGS, "long", (57_600, 1600)),
        ("summaries/segments", SEGMENTS, "long", (1600, 1600)),
    ],
)
def test_public_studies(public_data, name, table, layout, shape):
    rows = read_files([public_data / f"{name}.csv.gz"], Reading.of(table, layout=layout))
    assert (len(rows.frame), rows.frame["case_id"].n_unique()) == shape
    assert (rows.blank, rows.duplicates, rows.ignored, rows.warnings) == (0, 0, [], [])


def test_a_function_offers_rate_for_a_frame_of_ratings():
    rows = [
        {"case_id": n, "rating": word, "by": "x"}
        for n, word in enumerate(["Low", "Medium", "High"])
    ]
    for function in plausibly.aggregate, plausibly.rate:
        with pytest.raises(InputError, match=r"scale=\['Low,Medium,High'\]") as error:
            function(rows)
        assert ("plausibly.rate(frame, " in str(error.value)) == (function is plausibly.aggregate)
    with pytest.raises(InputError, match="not as both"):
        plausibly.rate(rows, rows, scale="Low,Medium,High", column={"segment": "by"})
