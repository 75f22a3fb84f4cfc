"""What is loaded by hand stays, whatever the sources do."""

import io
import json

import duckdb
import polars as pl
import pytest

from plausibly.errors import InputError
from plausibly.pipeline.attempt import attempt_run
from plausibly.pipeline.mirror import mirror
from plausibly.pipeline.run import prepare
from plausibly.settings import Settings
from plausibly.warehouse.connection import Warehouse
from tests.plausibly.ingest.tools import annotation

OTHERS = "".join(f"{n},r,x\n" for n in range(6))
VOTES = "case_id,reader_id,label\n"


def source(project, kind, extra=""):
    project.write("plausibly.toml", f'[[source]]\nkind = "{kind}"\npath = "source.csv"\n{extra}')

    def give(content):
        """Take only a run's first step, as fitting would take far longer."""
        project.write("source.csv", content)
        warehouse = Warehouse.at(project.db)
        sources = prepare(warehouse, Settings())
        with attempt_run(warehouse, Settings()) as attempt:
            mirror(attempt, sources)

    return give


def label(project, case):
    return [name for (name,) in project.sql(f"select label from rankings where case_id = '{case}'")]


def test_a_correction_stays_until_it_is_taken_back(project):
    give = source(project, "rankings")
    give(VOTES + OTHERS + "c,r,x\n")
    project.load("rankings", VOTES + "c,r,y\n")
    assert "Kept 1 ranking as loaded by hand" in project.run().err
    give(VOTES + OTHERS.replace("0,r,x", "0,r,y") + "c,r,z\n")
    assert (label(project, "c"), label(project, 0)) == (["y"], ["y"])
    project.load("rankings", VOTES + "c,r,z\n")
    give(VOTES + OTHERS)
    assert label(project, "c") == []


def test_a_row_outlasts_a_source_that_adds_and_drops_it(project):
    project.load("rankings", VOTES + "same,r,x\nother,r,x\n")
    give = source(project, "rankings")
    give(VOTES + OTHERS + "same,r,x\nother,r,y\n")
    give(VOTES + OTHERS + "same,r,x\n")
    give(VOTES + OTHERS)
    assert label(project, "same") == label(project, "other") == ["x"]


def test_a_file_that_was_loaded_by_hand_can_become_a_source(project):
    project.ok("load", "rankings", project.write("source.csv", VOTES + OTHERS + "c,r,x\n"))
    give = source(project, "rankings")
    give(VOTES + OTHERS + "c,r,x\n")
    give(VOTES + OTHERS)
    assert label(project, "c") == []


def test_a_warehouse_that_kept_only_a_sources_ids(project):
    give = source(project, "rankings")
    give(VOTES + OTHERS + "c,r,x\nd,r,x\n")
    ((content,),) = project.sql("select content from _plausibly.mirrors")
    pl.read_parquet(content)["case_id", "reader_id", "round"].write_parquet(ids := io.BytesIO())
    with duckdb.connect(project.db) as client:
        client.execute("update _plausibly.mirrors set content = ?", [ids.getvalue()])
    project.load("rankings", VOTES + "c,r,y\n")
    give(VOTES + OTHERS + "c,r,x\n")
    assert (label(project, "c"), label(project, "d")) == (["y"], [])


def test_documents_are_corrected_a_cell_at_a_time(project):
    header, give = "document_id,text,label,case_id\n", source(project, "documents")
    rest = "".join(f"{n},text,a,\n" for n in range(4, 9))
    project.load("documents", "document_id,label\n3,mine\n")
    give(header + "1,one,a,\n2,two,a,b\n3,three,,\n" + rest)
    project.load("documents", "document_id,label,case_id\n1,b,\n2,,\n")
    give(header + "1,one,a,\n2,deux,c,b\n" + rest)
    stored = "from documents order by 1 limit 3"
    expected = [("1", "one", "b", None), ("2", "deux", "c", None), ("3", None, "mine", None)]
    assert project.sql(stored) == expected

    with pytest.raises(InputError, match="whose known_label was loaded by hand"):
        give(header + "1,another,,\n" + rest)
    assert project.sql(stored) == expected


def test_a_match_is_corrected_and_a_fixture_gets_its_result(project):
    header, give = "match_id,label_a,label_b,winner\n", source(project, "matches")
    project.load("matches", header + "1,x,y,b\n2,x,y,\n")
    give(header + "".join(f"{n},x,y,a\n" for n in range(1, 6)))
    assert project.sql("select winner from matches order by match_id limit 2") == [("b",), ("a",)]


@pytest.mark.parametrize(("name", "key"), [("source.csv", "update"), ("copy.csv", "append")])
def test_a_new_source_neither_replaces_nor_repeats_a_loaded_file(project, name, key):
    header = "label_a,label_b,winner\n"
    project.ok("load", "matches", project.write(name, header + "x,y,a\ny,z,b\n"))
    content = header + ("x,z,a\n" if key == "update" else "x,y,a\ny,z,b\n")
    with pytest.raises(InputError, match=f"{key} = true"):
        source(project, "matches")(content)
    assert project.sql("select count(*) from matches") == [(2,)]
    source(project, "matches", f"{key} = true")(content)
    assert project.sql("select count(*) from matches") == [(1 if key == "update" else 4,)]


def test_a_source_of_reviews_labels_its_documents_too(project):
    project.load("documents", "document_id,text\nd,words\n")
    give = source(project, "rankings", 'format = "json"')
    about = {"text": "words", "reason": "It is unsure.", "priority": 1}
    answers = [annotation(1, {"choices": ["y"]}, "label")]
    tasks = [
        {"data": about | {key: "d"}, "annotations": answers} for key in ("case_id", "document_id")
    ]
    give(json.dumps(tasks))
    assert (label(project, "d"), project.sql("from documents")) == (
        ["y"],
        [("d", "words", "y", None)],
    )


def test_two_sources_with_no_case_ids(project):
    project.write("feb.csv", "r,s\ny,y\n")
    second = (
        'layout = "readers"\n[[source]]\nkind = "rankings"\npath = "feb.csv"\nlayout = "readers"\n'
    )
    with pytest.raises(InputError, match="append = true"):
        source(project, "rankings", second)("r,s\nx,x\n")
    source(project, "rankings", f"{second}append = true")("r,s\nx,x\n")
    assert (label(project, "1"), label(project, "1 (2)")) == (["x", "x"], ["y", "y"])
