"""Real processes that are killed, or that hold the warehouse."""

import resource
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from plausibly.pipeline import batches
from tests.plausibly.conftest import RANKINGS

pytestmark = pytest.mark.slow

# A run with one case a batch, which stops dead or pauses just after a function returns.
RUN = """
import os, pkgutil, signal, sys
from plausibly.cli import main
from plausibly.pipeline import batches

batches.BATCH_ROWS = {"cpu": 1, "gpu": 1}
module, name, then = sys.argv[1:4]
module = pkgutil.resolve_name(module)
function = getattr(module, name)

waiting = [then]

def interrupted(*arguments):
    result = function(*arguments)
    then = waiting and waiting.pop()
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
    command = [
        sys.executable,
        "-c",
        RUN,
        *f"plausibly.pipeline.{function}".rsplit(".", 1),
        then,
        *options,
    ]
    return subprocess.run(command, capture_output=True).returncode


@contextmanager
def paused(*code):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", *code], text=True, **pipes) as process:
        assert process.stdout.readline() == "paused\n"
        yield process


@pytest.mark.parametrize("function", ["run.pull", "publish.write_results", "publish.enter_run"])
def test_a_kill_leaves_the_last_results_whole(published, function):
    before = published.sql("from plausibilities order by all")
    assert interrupt(function, "die", "--reliability=3") == -signal.SIGKILL
    assert published.sql("from plausibilities order by all") == before
    assert "was killed" in published.ok("status").out
    published.ok("load", "labels", "labels.csv")
    assert published.last_run("status, error like '%was killed%'") == ("failed", True)

    published.run("--reliability", 3)
    statuses = published.sql("select status from runs order by run_id")
    assert statuses == [("published",), ("failed",), ("published",)]
    assert [path.name for path in published.folder.glob("*.work/**/*.*")] == []


def test_a_kill_just_after_publishing_is_no_failure(study):
    assert interrupt("run.publish", "die") == -signal.SIGKILL
    assert "killed" not in study.ok("status").out
    study.run()
    assert study.sql("select status from runs") == [("published",)] * 2


def test_a_killed_run_resumes_with_the_same_numbers(study, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", {"cpu": 1, "gpu": 1})
    study.run("--analysis", "whole")
    assert interrupt("jobs.Job.keep", "die") == -signal.SIGKILL
    (kept,) = study.folder.glob("*.work/sampled/main/*")
    written = kept.stat().st_mtime_ns
    with paused(RUN, "plausibly.pipeline.run", "publish", "pause") as process:
        assert kept.stat().st_mtime_ns == written
        assert len(list(kept.parent.iterdir())) == 4
        process.communicate("\n")
    assert study.numbers() == study.numbers("whole")


def test_while_a_run_samples_the_warehouse_is_free_but_other_runs_wait(study):
    with paused(RUN, "plausibly.pipeline.jobs.Task", "perform", "pause") as process:
        study.sql("delete from rankings")
        assert "running" in study.ok("status").out
        outcome = study.call("run", "--direct", "--lock-timeout", 0.2)
        assert outcome.code == 1
        assert f"Another run (analysis main, PID {process.pid})" in outcome.err
        assert study.call("prune", "--keep", 0, "--lock-timeout", 0.2).code == 1
        assert "is still going" in study.ok("status").out

        study.load("rankings", RANKINGS)
        threading.Timer(1, process.communicate, ["\n"]).start()
        assert "Waiting for another run" in study.run().err
    runs = study.sql("select status, cases_fitted from runs order by run_id")
    assert runs == [("published", 4), ("failed", None), ("published", 0)]


def test_a_held_file_is_waited_for(study):
    with paused(HOLD) as holder:
        outcome = study.call("run", "--direct", "--lock-timeout", 0.2)
        assert outcome.code == 1
        assert f"PID {holder.pid}" in outcome.err
        assert "--lock-timeout" in outcome.err
        for other in (
            "sql from(labels)",
            "status",
            "export out",
            "prune --keep 1",
            "load labels labels.csv",
        ):
            outcome = study.call(*other.split(), "--lock-timeout", 0)
            assert outcome.code == 1
            assert f"PID {holder.pid}" in outcome.err
            assert "`plausibly export results.duckdb`" in outcome.err

        command = [sys.executable, "-m", "plausibly", "run", "--direct"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
            assert "Waiting for warehouse.duckdb" in run.stderr.readline()
            holder.communicate("\n")
            run.communicate()
    runs = study.sql("select status, error like '%still held%' from runs order by run_id")
    assert runs == [("failed", True), ("published", None)]


def test_a_run_that_cannot_publish_keeps_its_batches(study):
    with (
        paused(RUN, "plausibly.pipeline.run", "check", "pause", "--lock-timeout=0") as run,
        paused(HOLD) as holder,
    ):
        assert "still held" in run.communicate("\n")[1]
        holder.communicate("\n")
    assert len(list(study.folder.glob("*.work/sampled/main/*"))) == 4
    with paused(RUN, "plausibly.pipeline.run", "check", "pause") as run:
        assert "an earlier run sampled 4 of them" in run.communicate("\n")[1]
    assert study.sql("select status from runs order by run_id") == [("failed",), ("published",)]


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
@pytest.mark.parametrize("after", ["pull.stage_models", "run.check", "publish.enter_run"])
def test_a_disk_that_takes_no_more_leaves_the_last_results_whole(published, after):
    before = published.sql("from plausibilities order by all")
    with paused(
        RUN, *f"plausibly.pipeline.{after}".rsplit(".", 1), "pause", "--reliability=3"
    ) as run:
        resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (1500, 1500))
        _, message = run.communicate("\n")
    assert run.returncode == 1
    assert "Free some space" in message.splitlines()[-1]
    assert "Traceback" not in message
    assert published.sql("from plausibilities order by all") == before
    published.run("--reliability", 3)
    assert published.sql("select error like '%Free some space%' from runs order by run_id") == [
        (None,),
        (True,),
        (None,),
    ]
