"""What was done by other code is not trusted, though the release number is the same."""

import subprocess
import sys
import tomllib

import pytest

from plausibly.version import code_digest
from tests.conftest import ROOT
from tests.plausibly.conftest import RANKINGS
from tests.plausibly.test_faults import leave_unpublished

DIGEST = "from plausibly.version import code_digest; print(code_digest())"


def python(environment, *arguments):
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    return (done.stdout + done.stderr).decode().strip()


def edit(path):
    path.write_text(path.read_text("utf-8") + "\n", "utf-8")


def test_the_command_gives_the_projects_version(project):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert project.ok("--version").out.split() == [declared]


def test_the_digest_follows_the_code_and_not_its_place(project, copied_source):
    source, environment = copied_source
    digests = [python(environment, "-c", DIGEST)]
    assert digests == [code_digest()]
    for file in "flows/plausibly/runs.py", "sampler_core/__init__.py", "sql/marts/runs.sql":
        edit(source / file)
        digests.append(python(environment, "-c", DIGEST))
    assert len({*digests}) == 4


@pytest.mark.slow
def test_other_code_reads_the_sources_and_samples_again(project, monkeypatch, copied_source):
    source, environment = copied_source
    project.write("votes.csv", RANKINGS)
    project.write("plausibly.toml", '[[source]]\nkind = "rankings"\npath = "votes.csv"')
    project.run()
    run = "-m", "plausibly", "run", "--direct", "--full"

    leave_unpublished(project, monkeypatch, "--full")
    said = python(environment, *run)
    assert ("0 new or changed" in said, "Resuming" in said) == (True, True)

    leave_unpublished(project, monkeypatch, "--full")
    edit(source / "sampler_core" / "__init__.py")
    said = python(environment, *run)
    assert ("1 new or changed" in said, "Resuming" in said) == (True, False)
