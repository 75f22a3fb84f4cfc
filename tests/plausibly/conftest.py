import json
import logging
import os
import shutil
import subprocess
import sys
from typing import NamedTuple
from uuid import uuid4

import duckdb
import pytest
from hypothesis import HealthCheck, settings

from plausibly.cli import main
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.marts import marts
from tests.conftest import ROOT
from tests.plausibly.postgres import Database, running

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

VIEWS = [name for name, mart in marts().items() if mart.kind == "view"]
RANKINGS = """\
case_id,reader_id,label,rank
a,r1,flu,1
a,r1,cold,2
a,r2,flu,1
b,r1,cold,1
b,r1,allergy,1
b,r2,allergy,1
c,r1,flu,1
d,r1,cold,1
d,r2,flu,1
d,r2,cold,2
"""


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


class Project:
    """A user's folder: the command line, and a DuckDB client of their own."""

    def __init__(self, folder, capture, patch):
        self.folder, self._capture, self._patch = folder, capture, patch
        self.db = folder / "warehouse.duckdb"

    def call(self, *arguments):
        self._patch.setattr(sys, "argv", ["plausibly", *map(str, arguments)])
        self._capture.readouterr()
        code = 0
        try:
            main()
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *self._capture.readouterr())

    def ok(self, *arguments):
        outcome = self.call(*arguments)
        assert outcome.code == 0, outcome.err
        return outcome

    def refused(self, *arguments):
        """Return the message of a command that must exit with 2."""
        outcome = self.call(*arguments)
        assert (outcome.code, outcome.out) == (2, "")
        return outcome.err

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def load(self, kind, content, *options):
        return self.ok("load", kind, self.write(f"{kind}.csv", content), *options)

    def run(self, *options):
        return self.ok("run", "--direct", *options)

    def upgrade(self, analysis="main"):
        """Migrate the warehouse and renew its views, by a run that fails before it samples."""
        self.refused("run", "--direct", "--analysis", analysis, "--rankings", "absent")

    def sql(self, query):
        with duckdb.connect(self.db) as connection:
            return connection.execute(query).fetchall()

    def records(self, query, *options):
        return json.loads(self.ok("sql", query, "--format", "json", *options).out)

    def numbers(self, schema="main"):
        return self.sql(f"select * exclude run_id from {schema}.plausibilities order by all")

    def last_run(self, columns):
        return self.sql(f"select {columns} from runs order by run_id desc limit 1")[0]


@pytest.fixture(scope="session", autouse=True)
def _no_outside_settings(tmp_path_factory):
    for name in [name for name in os.environ if name.startswith(("PREFECT_API", "PLAUSIBLY"))]:
        del os.environ[name]
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))


@pytest.fixture
def project(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The command line configures this logger for its whole process.
    monkeypatch.setattr(logging.getLogger("plausibly"), "handlers", [])
    return Project(tmp_path, capsys, monkeypatch)


@pytest.fixture(scope="session")
def _study_files():
    return {}


@pytest.fixture
def study(project, _study_files):
    """A project with four small cases and a catalogue of five labels, which are loaded once."""
    names = "labels.csv", "rankings.csv", project.db.name
    if names[0] not in _study_files:
        project.load("labels", "label\nallergy\ncold\nflu\nmeasles\nmumps\n")
        project.load("rankings", RANKINGS)
        _study_files |= {name: (project.folder / name).read_bytes() for name in names}
    for name in names:
        project.write(name, _study_files[name])
    return project


@pytest.fixture
def published(study, _study_files):
    """The study after a run with the defaults, which is made once."""
    if "published" not in _study_files:
        study.run()
        _study_files["published"] = study.db.read_bytes()
    study.db.write_bytes(_study_files["published"])
    Warehouse.at(study.db).make_work()
    return study


@pytest.fixture
def made_once(project, _study_files):
    """Gives the project the warehouse that `make(project)` leaves, and calls that only once."""

    def fill(make):
        if make not in _study_files:
            make(project)
            _study_files[make] = project.db.read_bytes()
        project.db.write_bytes(_study_files[make])
        Warehouse.at(project.db).make_work()
        return project

    return fill


@pytest.fixture(scope="session")
def _demo_made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    command = [sys.executable, "-m", "plausibly", "demo", "--direct"]
    return folder, subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)


@pytest.fixture
def demo(project, _demo_made):
    """What the demo printed, with its files in the project. Use it in the xdist group demo."""
    folder, outcome = _demo_made
    shutil.copytree(folder, project.folder, dirs_exist_ok=True)
    return Outcome(0, outcome.stdout, outcome.stderr)


@pytest.fixture
def copied_source(tmp_path_factory):
    """A copy of the source, and the environment in which a new process runs that copy."""
    copy = tmp_path_factory.mktemp("source")
    for folder in "flows", "sampler_core", "sql":
        shutil.copytree(ROOT / folder, copy / folder)
    return copy, os.environ | {"PYTHONPATH": f"{copy / 'flows'}{os.pathsep}{copy}"}


@pytest.fixture(scope="session")
def _postgres_server():
    with running() as server:
        yield server


@pytest.fixture
def postgres(_postgres_server):
    """An empty database."""
    name = f"test_{uuid4().hex}"
    Database(_postgres_server, "postgres").sql(f"create database {name}")
    return Database(_postgres_server, name)
