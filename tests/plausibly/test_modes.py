"""No copy of the records is more readable than the warehouse."""

import os
import stat

import pytest

from plausibly.warehouse.connection import Warehouse

pytestmark = pytest.mark.slow

COPIES = "out/case_labels.parquet", "csv/case_labels.csv", "snapshot.duckdb", "report.html"


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def copy(project):
    errors = project.run("--export", "out").err
    for command in "export csv --format csv", "export snapshot.duckdb", "report":
        errors += project.ok(*command.split()).err
    return {mode(project.folder / name) for name in COPIES}, errors


def test_copies_follow_the_warehouse_and_keep_a_stricter_mode(study):
    work = study.folder / "warehouse.duckdb.work"
    work.mkdir(0o755)
    assert copy(study)[0] == {0o644}
    assert mode(work) == 0o700

    for name in COPIES:
        (study.folder / name).chmod(0o640)
    study.db.chmod(0o664)
    assert copy(study)[0] == {0o640}
    assert mode(work) == 0o770, "the group may write to the warehouse, and so must be able to run"

    study.db.chmod(0o600)
    (study.folder / "report.html").unlink()
    modes, errors = copy(study)
    assert modes == {0o600}
    assert "snapshot.duckdb is now mode 600" in errors
    assert mode(work) == 0o700


@pytest.mark.skipif(os.getuid() != 0, reason="gives a file to any group")
def test_another_group_gets_nothing(published):
    published.db.chmod(0o640)
    os.chown(published.db, -1, 4321)
    published.ok("report")
    report = published.folder / "report.html"
    assert (mode(report), report.stat().st_gid) == (0o640, 4321)
    os.chown(report, -1, 1234)
    published.ok("report")
    assert mode(report) == 0o600


def test_duckdbs_own_files(study):
    study.db.chmod(0o600)
    study.run()
    warehouse = Warehouse.at(study.db)
    with warehouse.open() as connection:
        connection.execute("insert into labels (label) values ('gout'); commit; begin")
        log = study.folder / "warehouse.duckdb.wal"
        assert (mode(log), log.stat().st_size > 0) == (0o600, True)
        ((spill,),) = connection.execute("select current_setting('temp_directory')").fetchall()
        assert spill.startswith(str(warehouse.work))
    study.ok("status")
    assert not log.exists()
