"""An export to a Postgres database in which a team has built on the tables."""

import json
import subprocess
import time

import pytest

from tests.plausibly.postgres import PASSWORD

pytestmark = pytest.mark.slow

NOTES = """
    alter table plausibly.case_labels add primary key (case_id);
    create table notes (case_id text references plausibly.case_labels on delete {}, note text);
    insert into notes values ('a', 'changes'), ('b', 'stays'), ('c', 'goes')
"""
LABELS = "select case_id, run_id, label from plausibly.case_labels order by case_id"


@pytest.fixture(scope="module")
def saved():
    return []


@pytest.fixture
def export(study, postgres, saved):
    """Exports run 1 or 2. In the second, a has another label, c and d have gone and e is new."""
    if not saved:
        study.run()
        saved.append(study.db.read_bytes())
        study.sql("""
            update rankings set label = 'mumps' where case_id = 'a' and label = 'flu';
            update rankings set case_id = 'e' where case_id = 'c';
            delete from rankings where case_id = 'd'
        """)
        study.run("--max-loss", 1)
        saved.append(study.db.read_bytes())

    def export(run, user="owner"):
        study.db.write_bytes(saved[run - 1])
        return study.ok("export", postgres.server.url(postgres.name, user))

    return export


def assert_same(study, postgres, view, order):
    copied = postgres.sql(f"select json_agg(t order by {order}) from plausibly.{view} as t")
    assert json.loads("".join(copied)) == study.records(f"from {view} order by {order}")


@pytest.mark.parametrize("action", ["cascade", "set null", "restrict"])
def test_a_row_that_a_user_refers_to_stays_but_shows_no_old_result(export, postgres, action):
    export(1)
    postgres.sql(NOTES.format(action))
    assert "keys of 1 row" in export(2).err
    assert postgres.sql("table notes order by 1") == ["a|changes", "b|stays", "c|goes"]
    assert postgres.sql(LABELS) == ["a|2|mumps", "b|2|allergy", "c||", "e|2|flu"]
    if action == "cascade":
        export(1)
        assert postgres.sql(LABELS)[2] == "c|1|flu"
        postgres.sql("delete from notes where case_id = 'c'")
        export(2)
        assert postgres.sql(LABELS) == ["a|2|mumps", "b|2|allergy", "e|2|flu"]


def test_a_note_that_is_being_written_is_waited_for(export, postgres):
    export(1)
    postgres.sql(NOTES.format("cascade"))
    script = """
        insert into notes values ('d', 'late');
        do $$ begin
            while not exists (select from pg_locks where not granted)
            loop perform pg_sleep(0.05); end loop;
        end $$
    """
    command = [postgres.server._programs / "psql", postgres.url, "-Xqc", script]
    with subprocess.Popen(command, env={"PGOPTIONS": "-c statement_timeout=30s"}):
        while not postgres.sql("select 1 from pg_stat_activity where wait_event = 'PgSleep'"):
            time.sleep(0.05)
        export(2)
    assert postgres.sql("select note from notes where case_id = 'd'") == ["late"]


def test_a_users_column_heir_and_hidden_table_lose_nothing(export, postgres):
    """The exporter owns the tables, but can't read the notes or make a temporary table."""
    user = f"{postgres.name}_exporter"
    postgres.sql(f"""
        create role {user} login password '{PASSWORD}';
        revoke temp on database {postgres.name} from public;
        create schema plausibly authorization {user}
    """)
    export(1, user)
    postgres.sql(f"""
        {NOTES.format("cascade")};
        create table heir () inherits (plausibly.runs); insert into heir (run_id) values (9);
        alter table plausibly.plausibilities add seen text, add made date default current_date;
        update plausibly.plausibilities set seen = 'yes' where label = 'cold' and case_id != 'b'
    """)
    export(2, user)
    assert postgres.sql("select count(*) from notes union all select run_id from heir") == [
        "3",
        "9",
    ]
    seen = "select case_id, label, run_id, seen from plausibly.plausibilities"
    assert postgres.sql(f"{seen} where seen = 'yes' or run_id is null order by 1") == [
        "a|cold|2|yes",
        "d|cold||yes",
    ]
    assert postgres.sql("select 1 from pg_class where relname like '%incoming%'") == []


def test_only_what_changed_is_written_even_where_all_is_replicated(export, postgres, study):
    export(1)
    postgres.sql("""
        create publication everything for all tables;
        alter table plausibly.runs add primary key (run_id);
        alter table plausibly.case_labels add unique (case_id),
            add foreign key (run_id) references plausibly.runs;
        alter table plausibly.plausibilities alter label type varchar(20),
            add foreign key (case_id) references plausibly.case_labels (case_id);
        create table seen (what text);
        create function note() returns trigger language plpgsql as $$ begin
            insert into seen values (tg_op || ' ' || coalesce(new.case_id, old.case_id));
            return null;
        end $$;
        create trigger noting after insert or delete or update of label on plausibly.case_labels
            for each row execute function note()
    """)
    export(2)
    assert postgres.sql("table seen order by 1") == ["DELETE c", "DELETE d", "INSERT e", "UPDATE a"]
    assert_same(study, postgres, "case_labels", "case_id")
    assert_same(study, postgres, "plausibilities", "case_id, label")
    tables = postgres.sql("select tablename from pg_tables where schemaname = 'plausibly'")
    writes = " union ".join(f"select xmin::text from plausibly.{table}" for table in tables)
    before = postgres.sql(f"{writes} order by 1")
    export(2)
    assert postgres.sql(f"{writes} order by 1") == before


def test_a_table_known_by_its_comment_is_marked_so_that_the_comment_may_change(
    export, postgres, study
):
    export(1)
    postgres.sql("""
        alter table plausibly.case_labels drop constraint published_by_plausibly,
            replica identity default;
        create publication everything for all tables
    """)
    export(2)
    assert_same(study, postgres, "case_labels", "case_id")
    postgres.sql("comment on table plausibly.case_labels is 'Ask the data team.'")
    export(1)
    assert_same(study, postgres, "case_labels", "case_id")


def test_rows_with_one_key_or_a_null_in_it_are_all_copied(export, postgres, study):
    export(1)
    postgres.sql("""
        insert into plausibly.reader_agreement select * from plausibly.reader_agreement;
        insert into plausibly.reader_agreement (run_id) values (1), (1)
    """)
    export(2)
    assert_same(study, postgres, "reader_agreement", "reader_id")


def test_a_leaderboards_past_keeps_its_dates(project, postgres):
    rows = (
        f"x,y,{'ab'[(year > 2021) != (n == 0)]},{year}-{1 + n % 12:02}-01\n"
        for year in range(2020, 2024)
        for n in range(24)
    )
    project.load("matches", "label_a,label_b,winner,played_at\n" + "".join(rows))
    project.run()
    project.ok("export", postgres.server.url(postgres.name, "owner"))
    periods = "select distinct period::text from {}leaderboard_history order by 1"
    copied = postgres.sql(periods.format("plausibly."))
    assert len(copied) > 1
    assert copied == [period for (period,) in project.sql(periods.format(""))]
