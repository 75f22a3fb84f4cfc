import gzip
import os
import sys

import pytest

HEADER = "case_id,reader_id,label,rank\n"
STORED = "select * from rankings order by all"


def test_loading_twice_changes_nothing(study):
    before = study.sql(STORED)
    assert "added 0 rankings, replaced 7" in study.ok("load", "rankings", "rankings.csv").out
    assert study.sql(STORED) == before


def test_a_ranking_is_replaced_whole(study):
    outcome = study.load("rankings", HEADER + "a,r1,mumps,1\na,r3,flu,1\n")
    assert "added 1 ranking, replaced 1" in outcome.out
    stored = study.sql("select reader_id, label from rankings where case_id = 'a' order by all")
    assert stored == [("r1", "mumps"), ("r2", "flu"), ("r3", "flu")]


def test_rounds_keep_anonymous_rankings_apart(project):
    project.load("rankings", "round," + HEADER + "1,a,,x,1\n2,a,,x,1\n")
    project.load("rankings", "round," + HEADER + "2,a,,y,1\n")
    assert project.sql("select round, label from rankings order by 1") == [("1", "x"), ("2", "y")]


def test_replace_empties_the_table_first(study):
    outcome = study.load("rankings", HEADER + "a,r1,mumps,1\n", "--replace")
    assert "added 0 rankings, replaced 1, removed 6" in outcome.out
    assert study.sql("select label from rankings") == [("mumps",)]


def test_it_says_what_it_skipped_and_ignored(project):
    out = project.load("rankings", "Note," + HEADER + "n,a,r,x,1\nn,a,r,x,1\nn,a,r,,\n").out
    assert "Skipped 1 row with no label or no rank" in out
    assert "Skipped 1 duplicate row" in out
    assert 'Ignored 1 column: "Note"' in out


def test_one_bad_file_refuses_all(study):
    before = study.sql(STORED)
    good = study.write("good.csv", HEADER + "z,r,flu,1\n")
    bad = study.write("bad.csv", HEADER + "y,r,flu,1\ny,r,cold,first\n")
    message = study.refused("load", "rankings", good, bad, "--replace")
    assert 'bad.csv, line 3: rank is "first"' in message
    assert study.sql(STORED) == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rankings", "absent.csv"], "no file absent.csv"),
        (["rankings", "*.json"], "no file to load in *.json"),
        (["rankings", "x.csv", "--layot", "grid"], 'Unknown option: "--layot"'),
        (["rankings", "x.csv", "--column", "patient"], "case_id=patient"),
        (["rankings", "x.csv", "--column", "patient=case_id"], "Plausibly's name first"),
        (["rankings", "x.csv", "--column", "case_id=patient"], 'no column "patient"'),
        (
            ["rankings", "x.csv", "--use", "Q*"],
            "another --layout. Give one of slots, choices, grid",
        ),
        (["rankings", "x.csv", "--format", "yaml"], "--format"),
        (["rankings", "x.csv", "--format", "xlsx"], "can't be read as a workbook"),
        (["rankings", "x.csv", "--format", "csv.gz"], "can't be read as gzip"),
        (["labels", "x.csv", "--case", "all"], "--case is only for rankings"),
        (["rankings", "x.csv", "--encoding", "klingon"], "--encoding"),
        (["rankings", "x.csv", "--db", "x.csv"], "Name a DuckDB file"),
        (["votes", "x.csv"], "rankings"),
        (["rankings"], "FILES"),
    ],
)
def test_a_refusal_makes_no_warehouse(project, arguments, cause):
    project.write("x.csv", HEADER + "a,r,x,1\n")
    assert cause in project.refused("load", *arguments)
    assert [path.name for path in project.folder.iterdir()] == ["x.csv"]


def test_the_warehouse_can_come_from_the_environment(project, monkeypatch):
    monkeypatch.setenv("PLAUSIBLY_DB", "deep/other.duckdb")
    project.load("labels", "label\nx\n")
    assert (project.folder / "deep" / "other.duckdb").exists()


def test_stdin_twice_changes_nothing_and_other_votes_are_added(project, monkeypatch):
    def pipe(votes):
        outlet, inlet = os.pipe()
        with os.fdopen(inlet, "wb") as stream:
            stream.write(gzip.compress(votes))
        with os.fdopen(outlet) as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            project.ok("load", "rankings", "-", "--case", "pets", "--format", "jsonl.gz")
        return project.sql("select label, count(*) from rankings group by 1 order by 1")

    cats = b'{"label": "cat"}\n' * 2
    assert pipe(cats) == pipe(cats) == [("cat", 2)]
    assert pipe(b'{"label": "dog"}') == [("cat", 2), ("dog", 1)]


@pytest.mark.parametrize("case", ["", "case_id,"])
def test_a_file_replaces_its_own_votes_and_no_others(project, case):
    arena = "--case", "arena"

    def load(name, *winners, options=arena):
        rows = [f"{'q,' * bool(case)}j,x,y,{winner}\n" for winner in winners]
        project.write(name, f"{case}reader_id,model_a,model_b,winner\n" + "".join(rows))
        out = project.ok("load", "rankings", name, "--layout", "pairs", *options).out
        wins = "select label from rankings where rank = 1 and case_id = 'arena' order by 1"
        return "".join(label for (label,) in project.sql(wins)), out

    (project.folder / "may").mkdir()
    assert load("votes.csv", "x", "x", "y")[0] == "xxy"
    assert load("may/votes.csv", "x", "x", "y", options=[*arena, "--append"])[0] == "xxxxyy"
    assert load("may/../votes.csv", "x", "x", "y")[0] == "xxxxyy"
    assert load("votes.csv", "y", options=["--case", "other"])[0] == "xxxxyy"
    wins, out = load("votes.csv", "y", options=[*arena, "--update"])
    assert wins == "xxyy"
    assert "added 0 rankings, replaced 1, removed 2" in out


def test_a_later_export_replaces_named_readers(project):
    for name, rows in ("may.csv", "r1,a,b\n"), ("june.csv", "r1,b,a\nr2,a,b\n"):
        project.write(name, "reader_id,1st,2nd\n" + rows)
        project.ok("load", "rankings", name, "--layout", "choices", "--case", "poll")
    firsts = project.sql("select reader_id, label from rankings where rank = 1 order by 1")
    assert firsts == [("r1", "b"), ("r2", "a")]


def test_a_catalogue_says_how_many_rankings_it_leaves_outside(project):
    project.load("rankings", HEADER + "a,1,flu,1\na,1,gout,2\na,1,pox,3\na,2,FLU,1\nb,1,pox,1\n")
    warning = project.load("labels", "label\nflu\n").err
    assert '2 stored rankings outside it, for listing "gout", "pox"' in warning
    assert project.load("labels", "label\ngout\npox\n").err == ""


def test_columns_are_mapped_and_joined(project):
    mail = "Id,Subject,Body,text\n1,Hello,there,unwanted\n2,,only,\n"
    project.load("documents", mail, "--column", "document_id=id", "--column", "text=subject,body")
    stored = project.sql("select document_id, text from documents order by 1")
    assert stored == [("1", "Hello there"), ("2", "only")]


class TestIntoATableThatEtlMade:
    @pytest.fixture
    def etl(self, project):
        project.sql("""
            create table rankings (case_id int, reader_id int, label text, rank int, note text);
            insert into rankings values (7, 1, 'old', 1, null), (8, 1, 'kept', 1, 'mine')
        """)
        return project

    def test_a_column_is_added_only_when_it_is_needed(self, etl):
        etl.load("rankings", "weight," + HEADER + "3,7,1,new,1\n")
        assert etl.sql(STORED) == [(7, 1, "new", 1, None, 3), (8, 1, "kept", 1, "mine", None)]

    @pytest.mark.parametrize(("row", "value"), [("007,1,x,1", '"007"'), ("7,1,x,1.5", '"1.5"')])
    def test_no_value_is_altered(self, etl, row, value):
        before = etl.sql(STORED)
        etl.write("x.csv", f"weight,{HEADER}2,{row}\n")
        message = etl.refused("load", "rankings", "x.csv", "--replace")
        assert value in message
        assert etl.sql(STORED) == before
        etl.sql(message.partition("run: ")[2])
        etl.ok("load", "rankings", "x.csv")

    def test_an_unrelated_table_is_left_alone(self, etl):
        etl.sql("create table labels as select 'red' as colour")
        message = etl.refused("load", "labels", etl.write("x.csv", "label\nx\n"))
        assert "no column label" in message
        assert "--labels" in message
        assert etl.sql("from labels") == [("red",)]
