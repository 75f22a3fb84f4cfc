import gzip
from pathlib import Path

import duckdb
import pytest

from plausibly.warehouse.migrations import MIGRATIONS


def test_migrations_are_numbered_and_applied_once(published):
    published.run()
    applied = published.sql("select level, name from _plausibly.migrations order by 1")
    assert applied == [(int(name[:4]), name) for name in MIGRATIONS]


@pytest.mark.parametrize("level", range(1, len(MIGRATIONS) + 1))
@pytest.mark.slow
def test_a_warehouse_of_each_level_opens_whole(project, level):
    """Each file was written by the code of its level; docs/architecture.md says how."""
    saved = Path(__file__).with_name("levels") / f"{level}.duckdb.gz"
    project.db.write_bytes(gzip.decompress(saved.read_bytes()))
    views = project.sql("""
        select
            concat_ws('.', nullif(schema_name, 'main'), table_name),
            string_agg(format('"{}"', column_name))
        from duckdb_columns()
        where table_oid in (select view_oid from duckdb_views() where not internal)
            and table_name != 'runs' and column_name != 'run_id'
        group by all
    """)

    def shown():
        with duckdb.connect(project.db) as client:
            return {
                view: client.execute(f"select {columns} from {view} order by all").fetchall()
                for view, columns in views
            }

    def shows(expected):  # a sum's last digits depend on its order
        return shown() == {
            view: [pytest.approx(row, abs=1e-12) for row in rows] for view, rows in expected.items()
        }

    before, runs = shown(), project.sql("from runs order by run_id")
    assert len(before["plausibility_draws"]) > 0
    assert "1 of 1 converged" in project.ok("status").out
    project.ok("export", "out.duckdb")
    assert project.sql("select max(level) from _plausibly.migrations") == [(level,)]

    project.upgrade()
    assert shows(before)
    project.run("--reliability", 3, "--keep-draws", 2)
    assert project.last_run("cases_fitted + cases_reused") == (1,)
    after = project.sql("from runs order by run_id")
    assert [run[: len(runs[0])] for run in after[:-2]] == runs  # a later level may add columns
    certainty = "select certainty from case_labels_at({})"
    assert project.sql(certainty.format(1)) < project.sql(certainty.format(2))
    latest = shown()
    project.ok("prune", "--keep", 1)
    assert shows(latest)


def test_old_clients_can_open_the_file(published):
    query = "select tags['storage_version'] from duckdb_databases() where not internal"
    assert published.sql(query) == [("v1.0.0+",)]


@pytest.mark.parametrize(
    "command",
    [
        ["run", "--direct"],
        ["status"],
        ["load", "labels", "labels.csv"],
        ["export", "out"],
        ["prune", "--keep", "1"],
    ],
)
def test_a_warehouse_from_a_newer_release_is_refused_untouched(published, command):
    published.sql("insert into _plausibly.migrations values (999, 'future', now())")
    before = published.db.read_bytes()
    assert "Upgrade Plausibly" in published.refused(*command)
    assert published.db.read_bytes() == before


def test_a_private_schema_of_someone_elses(study):
    study.sql("create schema _plausibly; create table _plausibly.runs as select 1")
    assert "did not make" in study.refused("run", "--direct")
    assert study.sql("from _plausibly.runs") == [(1,)]
