"""Plausibly installed outside the checkout, and its files read without it."""

import pickle
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from plausibly.version import code_digest
from plausibly.warehouse.exports import EXPORTED
from tests.conftest import ROOT
from tests.plausibly.conftest import VIEWS

UV = shutil.which("uv", path=ROOT / ".tools" / "uv" / "bin")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not UV, reason="needs the uv that `make install` brings"),
]


def call(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def install(folder, *requirements):
    call(UV, "venv", "--python", sys.executable, folder)
    call(UV, "pip", "install", "--python", folder, *requirements, cwd=folder)
    return folder / "bin"


def assert_all_models_are_reported(project):
    page = (project.folder / "demo-report.html").read_text("utf-8")
    for part in "cases", "documents", "confusions", "models", "leaderboard":
        assert (f'href="#{part}"' in page, f"pages.{part} =" in page) == (True, True)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The programs of an environment that has a wheel, and only what that says it needs."""
    folder = tmp_path_factory.mktemp("wheel")
    # Keep to the locked versions, so that a new release elsewhere can't fail these tests.
    pins = folder / "pins.txt"
    call(UV, "export", "--locked", "--no-hashes", "--no-emit-project", "-o", pins, cwd=ROOT)
    call(UV, "build", "--wheel", "--out-dir", folder, cwd=ROOT)
    return install(folder / "env", *folder.glob("*.whl"), "--constraints", pins)


def test_a_wheel_runs_the_demo_with_no_server(project, programs):
    code = "from plausibly.version import code_digest; print(code_digest())"
    assert call(programs / "python", "-c", code).stdout.split() == [code_digest()]
    demo = call(programs / "plausibly", "demo")
    assert "200 cases fitted" in demo.stdout
    assert_all_models_are_reported(project)
    assert len(demo.stderr.splitlines()) <= 8, "Prefect's own log stays off the terminal"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_a_git_url_runs_the_demo(project, programs):
    """The install takes the wheel's place, so this test comes after the wheel's."""
    environment = "--python", programs.parent
    call(UV, "pip", "uninstall", *environment, "plausibly")
    call(UV, "pip", "install", *environment, f"plausibly @ git+{ROOT.as_uri()}")
    assert "200 cases fitted" in call(programs / "plausibly", "demo", "--direct").stdout
    assert_all_models_are_reported(project)


def test_an_old_duckdb_client_reads_everything(study):
    study.load("documents", "document_id,text,known_label\n1,hot,flu\n2,itch,cold\n3,hot,\n4,itch,")
    study.load("labels", "label,category\nflu,virus\n")
    study.load("predictions", "model,case_id,label,score\nm,a,flu,2\nm,b,cold,1\nn,a,cold,1\n")
    for file in "matches.csv", "seasons.csv":
        study.ok("load", "matches", ROOT / "docs" / "example" / file)
    study.load("ratings", "case_id,reader_id,rating\na,r1,1\na,r2,0\nb,r1,1\nb,r2,1\n")
    study.load("segments", "case_id,segment\na,x\nb,y\n")
    study.run("--keep-draws", 2)
    study.sql("update rankings set label = 'gout' where case_id = 'c'")
    study.run("--keep-draws", 2, "--validate", "--export", "results.duckdb")
    views = "plausibilities", "case_labels", "document_labels", "leaderboard"
    macros = [f"{view}_at(1)" for view in views]
    macros += ["prediction_sets('m', 0.2)", "prediction_set_scores('m', 0.2, target := 'irn')"]
    macros += ["reading_plan(3)", "gold_plan(3)", "case_scores_at(1)"]
    asked = [("warehouse.duckdb", name) for name in [*VIEWS, *macros, "label_changes(1, 2)"]]
    asked += [("results.duckdb", name) for name in EXPORTED]
    (setting,) = re.findall(r"`(set disabled_.*?)`", (ROOT / "docs/tables.md").read_text("utf-8"))
    code = f"""
import duckdb, importlib.util, pickle
assert duckdb.__version__.startswith("1.") and not importlib.util.find_spec("plausibly")
print(pickle.dumps([
    duckdb.connect(file, read_only=True)
    .execute("set enable_progress_bar = false")
    .execute({setting!r} if name.startswith("estimate") else "reset disabled_optimizers")
    .execute(query.format(name)).fetchall()
    for query in ["select columns(c -> c != 'started_at') from {{}} order by all"]
    for file, name in {asked}
]).hex())
"""
    programs = install(study.folder / "env", "duckdb==1.1.3")
    found = pickle.loads(bytes.fromhex(call(programs / "python", "-c", code).stdout))
    query = "select columns(lambda c: c != 'started_at') from {} order by all"
    for rows, (file, name) in zip(found, asked, strict=True):
        are_too_rare = (file, name) == ("results.duckdb", "label_words")  # to leave the warehouse
        expected = [] if are_too_rare else study.sql(query.format(name))
        assert rows == [pytest.approx(row) for row in expected]
    may_be_empty = "label_words", "reader_quality", "reader_confusions", "label_confusions"
    may_be_empty += ("reader_overlaps",)
    assert {name for at, name in enumerate(VIEWS) if not found[at]} <= {*may_be_empty}


def test_dbt_feeds_the_input_and_reads_the_results(project):
    programs = install(project.folder / "env", "dbt-duckdb==1.10.*", "dbt-core==1.10.*")
    shutil.copytree(ROOT / "docs" / "example" / "dbt", project.folder, dirs_exist_ok=True)
    _, commands, _, shown, *_ = (ROOT / "docs" / "dbt.md").read_text("utf-8").split("```")
    for program, *arguments in map(shlex.split, commands.splitlines()[1:]):
        if program == "dbt":
            call(programs / program, *arguments)
        else:
            printed = project.ok(*arguments).out
    assert printed.strip() == shown.strip()
