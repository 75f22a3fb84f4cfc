"""Reading earlier runs, and forgetting them."""

import re
import subprocess
import sys

import duckdb
import pytest

VIEWS = "plausibilities", "case_labels", "document_labels"
DOCUMENTS = "document_id,text,known_label\n1,hot,flu\n2,itch,allergy\n3,hot,\n4,itch,"
STORAGE = "select tags['storage_version'] from duckdb_databases() where not internal"
STORED = """
    select table_name from duckdb_tables()
    where schema_name = '_plausibly' and table_name not in ('migrations', 'pruned_runs')
"""


@pytest.fixture(scope="module")
def saved():
    return {}


@pytest.fixture
def history(study, saved):
    """Runs 1, 3 and 5 of main are published and 4 failed; run 2 is of the analysis other."""

    def run():
        study.run("--max-loss", 1)
        ((run_id,),) = study.sql("select max(run_id) from runs")
        saved[run_id] = [study.sql(f"from {view} order by all") for view in VIEWS]

    if not saved:
        study.load("documents", DOCUMENTS)
        run()
        study.run("--analysis", "other", "--only", "rankings")
        study.sql("""
            update rankings set label = 'mumps' where case_id = 'a' and label = 'flu';
            update rankings set case_id = 'e' where case_id = 'c';
            update rankings set weight = 2 where case_id = 'b' and reader_id = 'r2';
            insert into rankings (case_id, label, rank) values ('d', 'gout', 1);
            update documents set text = 'hot' where document_id = '4';
            insert into documents (document_id, text) values ('5', 'itch')
        """)
        run()
        study.refused("run", "--direct", "--strict")
        study.sql("delete from rankings where case_id = 'e' or label = 'gout'")
        run()
        saved["file"] = study.db.read_bytes()
    study.db.write_bytes(saved["file"])
    return study


def at(project, run):
    return [project.sql(f"from {view}_at({run}) order by all") for view in VIEWS]


def test_each_view_is_kept_as_each_run_published_it(history, saved):
    for run in 1, 3, 5:
        assert at(history, run) == saved[run]
    assert at(history, "(select max(run_id) from runs)") == saved[5]


def test_label_changes(history):
    changes = history.sql("from label_changes(1, 3) order by all")
    assert [change[:4] for change in changes] == [
        ("case", "a", "flu", "mumps"),
        ("case", "c", "flu", None),
        ("case", "e", None, "flu"),
        ("document", "4", "allergy", "flu"),
        ("document", "5", None, "allergy"),
    ]
    certainty = "select certainty from case_labels_at({}) where case_id = 'a'"
    assert [changes[0][4:5], changes[0][5:]] == [
        history.sql(certainty.format(n))[0] for n in (1, 3)
    ]
    assert history.sql("from label_changes(3, 3)") == []


@pytest.mark.parametrize("run", [2, 4, 99, "null"])
def test_a_run_that_the_analysis_did_not_publish_is_an_error(history, run):
    for query in (
        f"from plausibilities_at({run}) where case_id = 'absent'",
        f"select count(*) from document_labels_at({run})",
        f"from label_changes(1, {run})",
    ):
        assert "has no published run" in history.refused("sql", query)


def test_pruning_keeps_the_last_runs_whole_and_other_analyses_too(history, saved):
    other = history.numbers("other")
    assert "Pruned 0 runs" in history.ok("prune", "--keep", 4).out
    assert "Pruned 1 run of the analysis main, and kept 3" in history.ok("prune", "--keep", 2).out
    assert (at(history, 3), at(history, 5)) == (saved[3], saved[5])
    assert "Run 1 has been pruned" in history.refused("sql", "from case_labels_at(1)")

    history.ok("prune", "--keep", 1)
    assert history.sql("select run_id from runs") == [(5,)]
    assert (at(history, 5), history.numbers("other")) == (saved[5], other)
    # Nothing is stored but what the views show.
    stored = history.sql("select count(*) from _plausibly.fitted_labels")
    assert stored == [(len(saved[5][0]) + len(other),)]
    assert history.sql("select count(*) from _plausibly.documents") == [(5,)]
    history.run()
    assert history.last_run("cases_fitted, documents_labelled") == (0, 0)


def test_keeping_none_removes_all_that_plausibly_made(history):
    rankings = history.sql("from rankings")
    for analysis in "main", "other":
        history.ok("prune", "--keep", 0, "--analysis", analysis)
    for (table,) in history.sql(STORED):
        assert history.sql(f"from _plausibly.{table}") == []
    assert history.sql("from duckdb_views() where not internal") == []
    assert history.sql("from duckdb_functions() where not internal") == []
    assert history.sql("from duckdb_schemas() where schema_name = 'other'") == []
    assert history.sql("from rankings") == rankings
    assert "has no runs" in history.refused("prune", "--keep", 1)
    history.run("--only", "rankings")
    assert history.last_run("run_id") == (6,)


def test_a_schema_that_the_team_made_or_uses_stays(history):
    history.sql("create table other.notes as select 1; create schema theirs")
    history.run("--analysis", "theirs", "--only", "rankings")
    for analysis in "other", "theirs":
        history.ok("prune", "--keep", 0, "--analysis", analysis)
    history.sql("create table theirs.notes as from other.notes")
    with pytest.raises(duckdb.CatalogException):
        history.sql("from other.case_labels")


def traces(project, *texts):
    """Return the files of the warehouse, its log and its work folder that have any of the texts."""
    paths = [*project.folder.glob("warehouse.duckdb*"), *project.folder.glob("*.work/**/*")]
    return [
        path.name
        for path in paths
        if path.is_file() and any(text.encode() in path.read_bytes() for text in texts)
    ]


@pytest.mark.parametrize("relearn", ["always", "never"])
def test_a_deleted_document_is_nowhere_in_the_bytes(project, relearn):
    project.load("documents", f"{DOCUMENTS}\nid-93f1x,hot zebulon quaxley,")
    project.run("--relearn", relearn)
    project.sql("delete from documents where document_id = 'id-93f1x'")
    project.run("--relearn", relearn)
    labels = project.sql("select * exclude run_id from document_labels order by all")
    for left in "staged", "spill-1", "sampled/other":  # as a killed run leaves them
        (folder := project.folder / "warehouse.duckdb.work" / left).mkdir(parents=True)
        (folder / "rows").write_text("zebulon")
    assert "warehouse.duckdb" in traces(project, "zebulon quaxley")

    project.ok("prune", "--keep", 1)
    assert traces(project, "id-93f1x", "zebulon", "quaxley") == []
    assert project.sql("select * exclude run_id from document_labels order by all") == labels
    # Compression could hide a text from that search.
    for (table,) in project.sql(STORED):
        assert not re.search("id-93f1x|zebulon", str(project.sql(f"from _plausibly.{table}")))

    project.load("documents", "document_id,text\nid-93f1x,hot zebulon quaxley")
    project.run()
    found = project.sql("select document_id, label from document_labels order by all")
    assert found == [*(row[:2] for row in labels), ("id-93f1x", "flu")]


def test_the_copy_of_a_source_goes_once_it_is_no_source(project):
    project.write("notes.csv", DOCUMENTS)
    project.write("plausibly.toml", '[[source]]\nkind = "documents"\npath = "notes.csv"')
    project.run()
    copies = "select 1 from _plausibly.source_parts union all select 1 from _plausibly.mirrors"
    project.ok("prune", "--keep", 1)
    assert len(project.sql(copies)) == 2
    project.write("plausibly.toml", "")
    project.ok("prune", "--keep", 1)
    assert (project.sql(copies), project.sql("select count(*) from documents")) == ([], [(4,)])


def test_a_warehouse_with_no_run_is_written_anew_too(project):
    project.load("documents", f"{DOCUMENTS}\n5,zebulon,")
    project.sql("delete from documents where document_id = '5'")
    assert "has no runs" in project.refused("prune", "--keep", 1)
    assert traces(project, "zebulon") == []


def test_the_new_file_has_the_users_objects_and_permissions(history):
    history.sql("""
        create schema team; create type mood as enum ('glad'); create sequence ids start 5;
        create table team.staff (
            id int primary key default nextval('ids'), boss int references team.staff (id),
            feeling mood, twice int generated always as (2 * id)
        );
        create table team.notes (id int references team.staff (id), note text check (note != ''));
        insert into team.staff (feeling) values ('glad');
        insert into team.staff (boss) values (5); insert into team.staff (boss) values (6);
        insert into team.notes values (7, 'z'), (5, 'a'); create index by_note on team.notes (note);
        comment on column team.notes.note is 'ours';
        create view team.as_dbt_writes as from warehouse.team.notes;
        create macro team.half(x) as x / 2;
        create table gone (x int); create view broken as from gone; drop table gone
    """)
    (history.folder / "disk").mkdir()
    history.db.symlink_to(real := history.db.rename(history.folder / "disk" / history.db.name))
    real.chmod(0o660)
    before = real.stat()
    history.ok("prune", "--keep", 1)

    after = history.db.stat()
    assert (history.db.is_symlink(), after.st_ino != before.st_ino) == (True, True)
    assert (after.st_mode, after.st_uid, after.st_gid) == (0o100660, before.st_uid, before.st_gid)
    staff = [(5, None, "glad", 10), (6, 5, None, 12), (7, 6, None, 14)]
    assert history.sql("from team.staff order by id") == staff
    assert history.sql("from team.as_dbt_writes") == [(7, "z"), (5, "a")]
    assert history.sql("select nextval('ids'), team.half(3)") == [(8, 1.5)]
    assert history.sql("select index_name from duckdb_indexes()") == [("by_note",)]
    assert history.sql("select column_name from duckdb_columns() where comment = 'ours'") == [
        ("note",)
    ]
    assert history.sql(STORAGE) == [("v1.0.0+",)]
    with pytest.raises(duckdb.ConstraintException):
        history.sql("insert into team.notes values (9, 'b')")


def test_a_newer_storage_format_stays_with_what_only_it_can_hold(project):
    project.sql("""
        create schema a; create schema a.b; create table a.b.kept as select 1::variant as x;
        create table a.seen (n int); create table a.watched (n int);
        create trigger noting after insert on a.watched for each statement
            insert into a.seen values (1);
        insert into a.watched values (1)
    """)
    version, inode = project.sql(STORAGE), project.db.stat().st_ino
    assert "has no runs" in project.refused("prune", "--keep", 1)
    project.sql("insert into a.watched values (2)")
    assert (project.sql("from a.seen"), project.sql("from a.b.kept")) == ([(1,), (1,)], [(1,)])
    assert (project.sql(STORAGE), project.db.stat().st_ino != inode) == (version, True)


def test_with_no_room_for_the_copy_the_warehouse_stays_whole(project):
    project.sql("create table big as select md5(n::text) as x from range(200000) as rows (n)")
    project.refused("prune", "--keep", 1)
    command = f"ulimit -f 1000; exec {sys.executable} -m plausibly prune --keep 1"
    outcome = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
    assert (outcome.returncode, "still in its bytes" in outcome.stderr) == (1, True)
    assert project.sql("select count(distinct x) from big") == [(200000,)]
    assert [path.name for path in project.folder.glob("*.work/*")] in ([], ["lock"])
