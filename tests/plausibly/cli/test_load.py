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
        (["rankings", "."], "not a CSV or Parquet file"),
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
        assert "no column label" in etl.refused("load", "labels", etl.write("x.csv", "label\nx\n"))
        assert etl.sql("from labels") == [("red",)]
