import csv
import io
import os
import subprocess
import sys

import duckdb
import pytest


def test_a_table_aligns_and_rounds(study):
    query = "from (values ('[b]日本', 0.123456::double), (e'a\\nb', 1e-9), (null, 10)) t(label, p)"
    assert study.ok("sql", query).out.splitlines() == [
        "label          p",
        "-------  -------",
        "[b]日本   0.1235",
        "a\\nb     1.0e-09",
        "NULL     10.0000",
    ]


def test_json_keeps_numbers_as_numbers_and_text_as_text(study):
    query = """
        select '007' as id, 1 as n, 2 as n, 0.25 as d, 1 / 3 as f, 'nan'::double as x, true as b,
            [1.5] as l, null as z, timestamptz '2020-06-15 12:00:00+00' as t
    """
    (row,) = study.records(query)
    assert row.pop("t").startswith("2020-06-1")
    numbers = {"n": 1, "n_1": 2, "d": 0.25, "f": 1 / 3, "l": [1.5]}
    assert row == numbers | {"id": "007", "x": None, "b": True, "z": None}
    assert study.records("from labels limit 0") == []


def test_no_csv_cell_runs_as_a_formula(study):
    query = """select '=1+1' as "@x", '-cmd', ' +a', '-1', -2.5, 'a,"b"', null, chr(13) || 'x'"""
    header, row = csv.reader(io.StringIO(study.ok("sql", query, "--format", "csv").out))
    assert header[0] == "'@x"
    assert row == ["'=1+1", "'-cmd", "' +a", "-1", "-2.5", 'a,"b"', "", "'\rx"]


@pytest.mark.parametrize(
    ("query", "remedy"),
    [
        ("delete from rankings", "only reads"),
        ("from case_labels", "plausibly run"),
        ("selec 1", "syntax error"),
        ("select label::int from labels", "Could not convert"),
        (" ", "empty"),
    ],
)
def test_a_bad_query(study, query, remedy):
    assert remedy in study.refused("sql", query)
    assert study.sql("select count(*) from rankings") == [(10,)]


@pytest.mark.parametrize("command", [["sql", "select 1"], ["status"], ["run"], ["run", "--direct"]])
def test_a_missing_warehouse(project, command):
    assert "plausibly load rankings" in project.refused(*command)
    assert not list(project.folder.iterdir())


def test_a_file_that_is_no_warehouse(project):
    assert "--db" in project.refused("sql", "select 1", "--db", project.write("notes.txt", "hello"))


def test_output_is_utf8_in_any_locale(study):
    command = [sys.executable, "-m", "plausibly", "sql", "select chr(233) as x", "--format=csv"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert subprocess.check_output(command, env=environment).decode().split() == ["x", "é"]


@pytest.mark.parametrize(
    "query",
    [
        "copy labels to 'warehouse.duckdb'",
        "copy (select 'é' as \"to\") /* to 'x' */ TO 'other' (format csv)",
        "explain analyze copy labels to './link'",
        "copy labels to 'other.wal'",
        "copy labels to '.' (format csv, partition_by label, overwrite)",
        "copy labels to $$other$$",
        "copy labels to other",
        "attach 'other' as o (read_write); insert into o.t values (2)",
        "commit; attach 'other' as o (read_write); drop table o.t",
        "attach 'other' as o (read_write); copy from database warehouse to o",
        "set profiling_output = 'other'",
        "set log_query_path = 'other'",
    ],
)
def test_no_query_changes_a_database(study, query):
    with duckdb.connect(study.folder / "other") as other:
        other.execute("create table t as select 1")
    (study.folder / "link").symlink_to("other")
    before = {path: path.read_bytes() for path in study.folder.iterdir()}
    study.refused("sql", query)
    assert {path: path.read_bytes() for path in study.folder.iterdir()} == before


def test_a_query_may_read_and_write_other_files(study):
    study.ok(
        "sql", "set timezone = 'UTC'; create temp table t as from labels; copy t to 'a''s.csv'"
    )
    assert study.records("select count(*) as n from 'a''s.csv'") == [{"n": 5}]
    downloads = "select current_setting('autoinstall_known_extensions') as on"
    assert study.records(downloads) == [{"on": False}]
