"""What `run` and `status` say."""

import os
import shlex
import subprocess
import sys
from contextlib import suppress

import pytest

from plausibly.cli.options import command_for
from plausibly.warehouse.connection import Warehouse
from sampler_core.mcmc.devices import find_device


@pytest.mark.slow
def test_the_summary_ends_with_a_command_that_works(study):
    study.db.rename("my data.duckdb")
    out = study.run("--db", "my data.duckdb", "--analysis", "order").out
    assert "4 cases fitted, 0 reused, 0 removed; 0 rankings rejected" in out
    assert "1 with one reader only" in out
    assert "4 of 4 converged" in out
    _, *arguments = shlex.split(out.splitlines()[-1])
    assert len(study.ok(*arguments).out.splitlines()) == 2 + 4


@pytest.mark.parametrize("word", ["board = 'all'", "it's $HOME", "'`x`'", "'\\", "'!\"", "a\n'b"])
def test_a_suggested_command_reaches_the_shell_as_it_is(word):
    command = command_for(Warehouse.at(None), "sql", word)
    script = f'plausibly() {{ printf %s "$2"; }}; {command}'
    assert subprocess.check_output(["sh", "-c", script], text=True) == word
    assert (command == f'plausibly sql "{word}"') == word.startswith("board")


def test_a_change_of_model_is_announced(study):
    study.run("--reliability", 3)
    assert "reliability 3 → 1: refitting 4 cases" in study.run().err


@pytest.mark.slow
def test_unconverged_cases_are_flagged_everywhere(study):
    warning = '3 cases did not converge: "a", "b", "d"'  # c is one vote, which is exact
    assert warning in study.run("--draws", 4).err
    assert warning in study.ok("status").out
    flagged = "select count(*) from case_labels where not converged and (ess < 400 or rhat > 1.01)"
    assert study.sql(flagged) == [(3,)]


@pytest.mark.parametrize(
    "contents", ["create table other (x int)", "create table labels (label text)"]
)
def test_an_empty_warehouse(project, contents):
    project.sql(contents)
    assert "plausibly load rankings" in project.refused("status")
    assert "plausibly load rankings" in project.refused("run", "--direct")


def test_a_missing_gpu_is_no_silent_fallback(study):
    if find_device("auto").platform == "gpu":
        pytest.skip("there is a GPU")
    assert "--device cpu" in study.refused("run", "--direct", "--device", "gpu")


def test_a_case_past_the_limit_is_named(study):
    study.sql("update rankings set weight = 1e9 where case_id = 'b'")
    assert 'Case "b" is too large' in study.refused("run", "--direct")


def test_status_shows_what_waits(study):
    assert "4 cases waiting" in study.ok("status").out
    study.run("--reliability", 2, "--full")
    assert "0 cases waiting to be fitted, 4 unchanged" in study.ok("status").out
    study.sql("update rankings set label = 'gout' where case_id = 'a' and reader_id = 'r2'")
    study.sql("delete from rankings where case_id = 'c'")
    study.refused("run", "--direct", "--strict")

    out = study.ok("status").out
    assert out.index("failed: 1 of 6 rankings") < out.index("published in")
    assert "1 case waiting to be fitted, 2 unchanged, 1 to be removed" in out
    assert 'case "a", reader "r2": label "gout" is not in the catalogue' in out


@pytest.mark.slow
def test_a_progress_bar_only_on_a_terminal(study):
    assert "Sampling" not in study.run().err
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "plausibly", "run", "--direct", "--full"]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how a terminal ends on Linux
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert process.returncode == 0
    assert b"Sampling" in shown
    assert b"4/4" in shown
