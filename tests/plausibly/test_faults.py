"""Whatever is wrong around the warehouse gets one plain message, or is mended."""

import json
import os
import random
import shutil
import subprocess
import sys
from decimal import Decimal

import duckdb
import polars as pl
import pytest

import plausibly
from plausibly.pipeline import run as pipeline
from plausibly.warehouse.faults import holder_of

pytestmark = pytest.mark.slow

DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "a bit flipped": lambda path: flip(path, path.stat().st_size // 3),
    "gone": lambda path: path.unlink(),
    "a folder": lambda path: (path.unlink(), (path / "in it").mkdir(parents=True)),
}


def flip(path, at):
    content = bytearray(path.read_bytes() or b"x")
    content[at] ^= 0x80
    path.write_bytes(content)


def leave_unpublished(project, monkeypatch, *options):
    """Leave the work folder as a kill just before publishing would. Return it."""
    work, saved = project.folder / "warehouse.duckdb.work", project.folder / "left"

    def stop(*_):
        shutil.copytree(work, saved)
        raise plausibly.InputError("Stopped.")

    before = project.db.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "publish", stop)
        project.refused("run", "--direct", *options)
    project.db.write_bytes(before)
    shutil.rmtree(work)
    return saved.rename(work)


@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_work_folder_is_set_aside_and_redone(published, monkeypatch, how):
    whole = published.numbers()
    work = leave_unpublished(published, monkeypatch, "--full")
    for pattern in "*.start.json", "sampled/main/*/fits.parquet", "staged/0.parquet", "lock":
        (path,) = work.glob(pattern)
        DAMAGE[how](path)
    published.ok("status")
    errors = published.run("--full").err
    assert "was damaged" in errors
    assert "Resuming" not in errors
    assert published.numbers() == whole
    assert "damaged" not in published.run().err
    published.ok("prune", "--keep", 1)
    assert not (work / "damaged").exists()


def test_files_where_the_work_needs_folders(study):
    work = study.folder / "warehouse.duckdb.work"
    work.touch()
    assert "Move it away" in study.refused("run", "--direct")
    work.unlink()
    work.mkdir()
    for name in "staged", "sampled", "damaged":
        (work / name).touch()
    study.run()


def test_a_warehouse_with_a_bad_block(published):
    whole, said = published.db.read_bytes(), 0
    for at in random.Random(0).sample(range(3 * 4096 + 100, len(whole), 2**18), 4):
        for command in (
            ["run", "--direct", "--full"],
            ["export", "out"],
            ["sql", "from case_labels"],
        ):
            published.db.write_bytes(whole)
            flip(published.db, at)
            outcome = published.call(*command)
            assert outcome.code == 0 or "is damaged. Restore it" in outcome.err
            said += outcome.code != 0
    assert said


def test_a_question_mark_in_the_folders_name(published):
    assert "has a ?" in published.refused("load", "labels", "labels.csv", "--db", "why?/w.duckdb")
    assert "has a ?" in published.refused("export", "why?/snapshot.duckdb")
    (published.folder / "why?").mkdir()
    moved = published.db.rename(published.folder / "why?" / "w.duckdb")
    assert "has a ?" in published.refused("run", "--direct", "--db", moved)


def test_a_read_only_folder(published):
    # The superuser may write anywhere, until it gives that right up.
    without_rights = ["setpriv", "--bounding-set=-dac_override"] * (os.getuid() == 0)
    if without_rights and subprocess.run(["env", *without_rights, "true"]).returncode:
        pytest.skip("this superuser can't give up its rights")
    published.folder.chmod(0o500)
    for command, status in ("run --direct", 1), ("load labels labels.csv", 1), ("status", 0):
        call = [*without_rights, sys.executable, "-m", "plausibly", *command.split()]
        outcome = subprocess.run(call, capture_output=True, text=True)
        assert outcome.returncode == status, outcome.stderr
        assert "Traceback" not in outcome.stderr
        assert ("is read-only" in outcome.stderr) == bool(status)
    published.folder.chmod(0o700)


def test_a_warehouse_that_the_caller_has_attached(study):
    with duckdb.connect() as connection:
        connection.execute("attach 'warehouse.duckdb'")
        assert "DETACH it first" in study.refused("run", "--direct")


@pytest.mark.parametrize(
    ("words", "holder"),
    [
        (
            'Could not set lock on file "w": Conflicting lock is held in /opt/bi (PID 7) by user a',
            "/opt/bi (PID 7)",
        ),
        ('Could not set lock on file "w": Conflicting lock is held in PID 0.', "another process"),
        ('Could not set lock on file "w": Resource temporarily unavailable', "another process"),
        (
            'Cannot open file "w": Zugriff nicht möglich.\r\n\nFile is already open in \n'
            "C:\\Program Files (x86)\\bi.exe (PID 7)",
            "C:\\Program Files (x86)\\bi.exe (PID 7)",
        ),
        ('Could not set lock on file "w": Operation not supported', None),
    ],
)
def test_each_platforms_words_for_a_locked_file(words, holder):
    assert holder_of(f"IO Error: {words}") == holder


@pytest.mark.parametrize(
    "command",
    ["export", "run --direct --export", "report --output", "status --db", "load labels"],
)
def test_an_address_is_no_path(published, command):
    before = sorted(published.folder.iterdir())
    message = published.refused(*command.split(), "mysql://me:hunter2@127.0.0.1/results")
    assert "mysql:// address" in message
    assert "hunter2" not in message
    assert sorted(published.folder.iterdir()) == before


def test_decimal_ids_and_nan_ranks(project):
    ids = pl.Series([Decimal(0), Decimal(70), Decimal("7.5")], dtype=pl.Decimal(38, 10))
    pl.DataFrame({"case_id": ids, "label": "x"}).write_parquet(project.folder / "ids.parquet")
    project.ok("load", "rankings", "ids.parquet")
    project.load("rankings", "case_id,label,rank\n0,Nan,NaN\n0,y,nan\nlast,Nan,1\n")
    assert project.sql("select case_id from rankings where rank = 1 order by 1") == [
        *(("0",), ("7.5",), ("70",), ("last",))
    ]
    project.sql("create table own as select *, 1 as reader_id, 1 as rank from 'ids.parquet'")
    project.run("--rankings", "own")
    assert sorted(project.sql("select case_id from case_labels")) == [("0",), ("7.5",), ("70",)]


def test_no_message_runs_in_the_terminal_or_floods_it(study):
    label = "\x1b]0;title\x07" + "long" * 5000
    study.sql(f"insert into rankings (case_id, label, rank) values ('e', '{label}', 1)")
    messages = [
        study.run().err,
        study.ok("status").out,
        study.refused("run", "--direct", "--strict"),
        study.refused("sql", "select label::int from rankings where case_id = 'e'"),
        study.refused("sql", "select error(repeat(chr(27) || chr(10), 9999))"),
    ]
    for message in messages:
        assert "\x1b" not in message
        assert "\\x1b" in message
        assert len(message) < 1500


CALLER = """
import json, os, sys
import jax, polars as pl, plausibly
from jax.extend.backend import register_backend_factory

def broken():
    raise RuntimeError("the driver is too old")

register_backend_factory("broken", broken, priority=400, fail_quietly=False)
before = dict(jax.config.values), dict(os.environ)
plausibly.aggregate(pl.DataFrame({"label": ["x"]}), device="cpu")
pairs = zip(before, (jax.config.values, os.environ))
print(json.dumps([name for old, new in pairs for name in new if new[name] != old.get(name)]))
"""


def test_a_caller_keeps_its_configuration_and_the_cpu_needs_no_accelerator(project):
    bare = {
        name: value for name, value in os.environ.items() if not name.startswith(("JAX", "XLA"))
    }
    bare["XDG_CACHE_HOME"] = str(project.folder / "cache")
    out = subprocess.check_output([sys.executable, "-c", CALLER], env=bare)
    assert {*json.loads(out)} <= {"jax_platforms", "TF_CPP_MIN_LOG_LEVEL"}
    assert not (project.folder / "cache").exists()
