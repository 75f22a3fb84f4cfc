"""Votes from a real Postgres server, and results back to it."""

import json

import pytest

from tests.plausibly.postgres import PASSWORD

pytestmark = pytest.mark.slow

VOTES = """
    create table votes (item int, worker text, label text);
    insert into votes select n / 2, 'w' || n % 2, 'cat' from generate_series(0, 9) as n
"""


def test_every_type_loads_as_it_is_written(project, postgres):
    postgres.sql("""
        create type mood as enum ('glad');
        create table "My Votes" (
            case_id numeric(20, 2), reader_id uuid, label mood[], rank real,
            weight numeric, round date
        );
        insert into "My Votes" values (70, md5('')::uuid, '{glad}', 1.5, 2.0, '2024-01-02');
        create view nested as select 7 as id, '{"yes": 3}'::jsonb as votes
    """)
    project.ok("load", "rankings", postgres.url, "--table", "public.My Votes")
    reader = "d41d8cd9-8f00-b204-e980-0998ecf8427e"
    assert project.sql("from rankings") == [("70", reader, "glad", 1.5, 2, "2024-01-02", None)]
    query = "select id, votes from nested; "
    project.ok(
        "load",
        "rankings",
        postgres.url,
        "--query",
        query,
        "--layout=counts",
        "--use=votes.*",
        "--replace",
    )
    assert project.sql("select case_id, label, weight from rankings") == [("7", "yes", 3)]


def test_a_table_of_ratings_also_gives_its_segments(project, postgres):
    postgres.sql("""
        create table rubric (item int, rater text, tone numeric(3, 1), safe boolean, system text);
        insert into rubric values (7, 'r', 4.0, true, 'north')
    """)
    source = f'kind = "ratings"\nurl = "{postgres.url}"\ntable = "rubric"\nlayout = "wide"\n'
    project.write("plausibly.toml", f'[[source]]\n{source}column = {{ segment = "system" }}\n')
    stored = "select segment, question, rating from ratings natural join segments order by all"
    for system in "north", "north", "south":
        postgres.sql(f"update rubric set system = '{system}'")
        project.upgrade()  # which mirrors, and stops before it samples
        assert project.sql(stored) == [(system, "safe", 1), (system, "tone", 4)]


@pytest.mark.parametrize(
    ("change", "options", "code", "message"),
    [
        (str, ["--table", "absent"], 2, 'no table "absent"'),
        (str, ["--query", "select nothing"], 2, '"nothing" does not exist'),
        (str, ["--query", "select nextval('s') as label"], 2, "read-only"),
        (str, ["--query", "select 1 / (item - 4) as label from votes"], 2, "division by zero"),
        (str, [], 2, "--table or --query"),
        (str, ["--query", "select 'a' as dx"], 2, "--column label=dx"),
        (lambda url: url.replace("owner", "stranger"), ["--table", "votes"], 1, "can't be reached"),
    ],
)
def test_a_failure_says_why_and_keeps_the_password(
    project, postgres, change, options, code, message
):
    postgres.sql(f"{VOTES}; create sequence s")
    outcome = project.call("load", "rankings", change(postgres.url), *options)
    assert (outcome.code, message in outcome.err, "s3cr" in outcome.err) == (code, True, False)
    assert not project.db.exists()


def test_an_export_keeps_grants_and_views(study, postgres):
    study.load("rankings", "case_id,label\n'); drop table runs; --,flu\n")
    study.run()
    assert "s3cr" not in study.ok("export", postgres.url, "--schema", 'My "results"').out
    schema, user = '"My ""results"""', f"{postgres.name}_reader"
    postgres.sql(f"""
        create role {user} login password '{PASSWORD}';
        grant usage on schema {schema} to {user}; grant select on {schema}.case_labels to {user};
        alter table {schema}.case_labels drop column tied;
        create view mine as select max(run_id) as run, count(*) as n from {schema}.case_labels
    """)
    study.load("rankings", "case_id,reader_id,label\nnew,r,flu\n")
    study.run("--export", postgres.url, "--export-schema", 'My "results"')
    assert postgres.sql("select * from mine") == ["2|6"]
    copied = postgres.sql(
        f"select json_agg(t order by case_id) from {schema}.case_labels as t", user
    )
    assert json.loads("".join(copied)) == study.records("from case_labels order by case_id")
    assert "s3cr" not in "".join(postgres.sql(f"select settings from {schema}.runs"))


@pytest.mark.parametrize(
    "obstacle",
    [
        "drop table plausibly.study_agreement; create table plausibly.study_agreement (mine int)",
        "alter table plausibly.runs add constraint few check (run_id < 2)",
    ],
)
def test_an_export_changes_all_the_tables_or_none(study, postgres, obstacle):
    study.run("--export", postgres.url)
    postgres.sql(obstacle)
    assert (
        "published, but not exported" in study.call("run", "--direct", "--export", postgres.url).err
    )
    assert postgres.sql("select distinct run_id from plausibly.case_labels") == ["1"]


@pytest.mark.parametrize(
    ("table", "label"),
    [
        ('"votes.2024"', "a"),
        ('Public."votes.2024"', "a"),
        ("votes.2024", "a"),
        ('"my.lab"."Say ""b."""', "b"),
    ],
)
def test_a_name_may_have_a_dot(project, postgres, table, label):
    postgres.sql('''
        create table "votes.2024" as select 1 as case_id, 'a' as label;
        create schema "my.lab";
        create table "my.lab"."Say ""b.""" as select 1 as case_id, 'b' as label
    ''')
    project.ok("load", "rankings", postgres.url, "--table", table)
    assert project.sql("select case_id, label from rankings") == [("1", label)]


def test_json_may_hold_what_text_cannot(project, postgres):
    postgres.sql(r"""
        create table votes (case_id int, label json, raw json, more json[]);
        insert into votes values
            (1, '"a\\u0000"', '{"x": "\u0000"}', array['"\ud800"'::json]),
            (2, '"\ud83d\ude00"', '"\\\u0000\uDC00"', null)
    """)
    project.ok("load", "rankings", postgres.url, "--table", "votes")
    assert project.sql("select label from rankings order by case_id") == [(r"a\u0000",), ("😀",)]


def test_an_instant_is_one_id_in_every_time_zone(project, postgres):
    query = "select timestamptz '2024-01-02 03:04+00' as case_id, 'r' as reader_id, 'a' as label"
    for zone in "Asia/Tokyo", "America/Lima":
        postgres.sql(f"alter database {postgres.name} set timezone = '{zone}'")
        project.ok("load", "rankings", postgres.url, "--query", query)
    assert project.sql("select case_id from rankings") == [("2024-01-02T03:04:00+00:00",)]


def test_a_source_follows_its_table_and_outlives_a_failure(project, postgres, monkeypatch):
    postgres.sql(VOTES)
    monkeypatch.setenv("SECRET", PASSWORD)
    url = f"postgresql://owner:${{SECRET}}@127.0.0.1:{postgres.server.port}/{postgres.name}"
    toml = f'export = "{url}"\n[[source]]\nkind = "rankings"\nurl = "{url}"\ntable = "votes"\n'
    project.write("plausibly.toml", toml)
    cases = "select string_agg(case_id, '' order by case_id) from plausibly.case_labels"
    project.run()
    assert "0 new or changed" in project.run().err
    postgres.sql("insert into votes values (7, 'w0', 'dog'); delete from votes where item = 1")
    project.run()
    assert postgres.sql(cases) == ["02347"]

    monkeypatch.setenv("SECRET", "wrong-s3cr")
    assert project.call("run", "--direct").code == 1
    monkeypatch.setenv("SECRET", PASSWORD)
    postgres.sql("truncate votes")
    assert "now empty" in project.refused("run", "--direct", "--max-loss", 1)
    assert postgres.sql(cases) == ["02347"]
    assert project.sql("select count(*) from rankings") == [(9,)]
    assert "s3cr" not in str(project.sql("from runs"))
