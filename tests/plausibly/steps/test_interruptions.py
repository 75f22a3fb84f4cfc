"""Real processes that are killed, or that hold the warehouse."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

# A run with one case a batch, which stops dead or pauses just after a function returns.
RUN = """
import importlib, os, signal, sys
from plausibly.cli import main
from plausibly.steps import pull

pull.BATCH_ROWS = {"cpu": 1, "gpu": 1}
module, name, then = sys.argv[1:4]
module = importlib.import_module(module)
function = getattr(module, name)

def interrupted(*arguments):
    result = function(*arguments)
    setattr(module, name, function)
    if then == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if then == "pause":
        print("paused", flush=True)
        input()
    return result

setattr(module, name, interrupted)
sys.argv[1:4] = ["run", "--direct"]
main()
"""
HOLD = (
    "import duckdb; held = duckdb.connect('warehouse.duckdb'); print('paused', flush=True); input()"
)


def interrupt(function, then, *options):
    command = [sys.executable, "-c", RUN, *f"plausibly.{function}".rsplit(".", 1), then, *options]
    return subprocess.run(command, capture_output=True).returncode


@contextmanager
def paused(*code):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", *code], text=True, **pipes) as process:
        assert process.stdout.readline() == "paused\n"
        yield process


@pytest.mark.parametrize(
    "function", ["direct.pull", "steps.publish.write_cases", "steps.publish.enter_run"]
)
def test_a_kill_leaves_the_last_results_whole(study, function):
    study.run()
    before = study.sql("from plausibilities order by all")
    assert interrupt(function, "die", "--reliability=3") == -signal.SIGKILL
    assert study.sql("from plausibilities order by all") == before
    assert "was killed" in study.ok("status").out

    study.run("--reliability", 3)
    statuses = study.sql("select status from runs order by run_id")
    assert statuses == [("published",), ("failed",), ("published",)]
    assert [path.name for path in study.folder.glob("*.work/**/*.*")] == []


def test_a_kill_just_after_publishing_is_no_failure(study):
    assert interrupt("direct.publish", "die") == -signal.SIGKILL
    assert "killed" not in study.ok("status").out
    study.run()
    assert study.sql("select status from runs") == [("published",)] * 2


def test_a_killed_run_resumes_with_the_same_numbers(study):
    assert interrupt("direct.sample", "go on", "--analysis=whole") == 0
    assert interrupt("direct.sample", "die") == -signal.SIGKILL
    (kept,) = study.folder.glob("*.work/sampled/main/*")
    written = kept.stat().st_mtime_ns
    with paused(RUN, "plausibly.direct", "publish", "pause") as process:
        assert kept.stat().st_mtime_ns == written
        assert len(list(kept.parent.iterdir())) == 4
        process.communicate("\n")
    assert study.numbers() == study.numbers("whole")


def test_while_a_run_samples_the_warehouse_is_free_but_other_runs_wait(study):
    with paused(RUN, "plausibly.direct", "sample", "pause") as process:
        study.sql("delete from rankings")
        assert "running" in study.ok("status").out
        outcome = study.call("run", "--direct", "--lock-timeout", 0.2)
        assert outcome.code == 1
        assert "Another run" in outcome.err
        process.communicate("\n")
    assert study.sql("select count(*) from case_labels") == [(4,)]


def test_a_held_file_is_waited_for(study):
    with paused(HOLD) as holder:
        outcome = study.call("run", "--direct", "--lock-timeout", 0.2)
        assert outcome.code == 1
        assert f"PID {holder.pid}" in outcome.err
        assert "--lock-timeout" in outcome.err

        command = [sys.executable, "-m", "plausibly", "run", "--direct"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
            assert "Waiting for warehouse.duckdb" in run.stderr.readline()
            holder.communicate("\n")
            run.communicate()
    runs = study.sql("select status, error like '%still held%' from runs order by run_id")
    assert runs == [("failed", True), ("published", None)]
