import pytest

from plausibly.warehouse.migrations import MIGRATIONS


def test_migrations_are_numbered_and_applied_once(study):
    study.run()
    study.run()
    applied = study.sql("select level, name from _plausibly.migrations order by 1")
    assert applied == [(int(name[:4]), name) for name in MIGRATIONS]


def test_a_warehouse_of_the_first_level_is_upgraded_whole(study):
    study.run()
    numbers = study.numbers()
    later = "corpora", "classes", "class_words", "documents", "document_classes"
    study.sql("; ".join(f"drop table _plausibly.{table}" for table in later))
    study.sql("delete from _plausibly.migrations where level > 1")
    assert "4 unchanged" in study.ok("status").out
    assert study.sql("select max(level) from _plausibly.migrations") == [(1,)]
    study.run()
    assert (study.last_run("cases_reused"), study.numbers()) == ((4,), numbers)


def test_old_clients_can_open_the_file(study):
    study.run()
    query = "select tags['storage_version'] from duckdb_databases() where not internal"
    assert study.sql(query) == [("v1.0.0+",)]


@pytest.mark.parametrize(
    "command", [["run", "--direct"], ["status"], ["load", "labels", "labels.csv"]]
)
def test_a_warehouse_from_a_newer_release_is_refused_untouched(study, command):
    study.run()
    study.sql("insert into _plausibly.migrations values (999, 'future', now())")
    before = study.db.read_bytes()
    assert "Upgrade Plausibly" in study.refused(*command)
    assert study.db.read_bytes() == before


def test_a_private_schema_of_someone_elses(study):
    study.sql("create schema _plausibly; create table _plausibly.runs as select 1")
    assert "did not make" in study.refused("run", "--direct")
    assert study.sql("from _plausibly.runs") == [(1,)]
