"""Ctrl-C and a cancel from Prefect end work that would otherwise go on for hours."""

import os
import signal
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.slow

EAGER = """
import signal, sys
from plausibly.cli import main
from plausibly.pipeline import device
from plausibly.warehouse import queries
device.QUIET_SECONDS = 0.2
queries._refuse_writes = lambda query: print("asking", file=sys.stderr)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
main()
"""
ENDLESS = "--warmup", "100000", "--chains", "64", "--reliability", "10000"


def ctrl_c(process):
    process.send_signal(signal.SIGINT)


def stop(arguments, once, how=ctrl_c, **environment):
    """Stop a command after it has said something. Return its status and its last words."""
    command = [sys.executable, "-c", EAGER, *arguments]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            assert any(once in line for line in process.stderr)
            time.sleep(0.5)
            how(process)
            _, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert "Traceback" not in errors
    return process.returncode, errors


def test_a_query(study):
    query = "select count(*) from range(1e15::bigint) where hash(range) = 1"
    assert stop(["sql", query], "asking") == (1, "error: Interrupted.\n")


def test_a_slow_case_shows_progress_and_stops(study):
    status, errors = stop(["run", "--direct", *ENDLESS], "sweeps so far")
    assert (status, errors.splitlines()[-1]) == (1, "error: Interrupted.")
    assert study.last_run("status") == ("failed",)


@pytest.mark.xdist_group("prefect")
def test_a_flow_stops_on_the_signal_that_prefect_cancels_with(client, study):
    url = str(client.api_url)
    assert stop(
        ["run", *ENDLESS], "sweeps so far", subprocess.Popen.terminate, PREFECT_API_URL=url
    )[0]
    assert study.last_run("status") == ("failed",)


@pytest.mark.xdist_group("prefect")
def test_a_cancel_in_prefect_stops_a_run_that_no_worker_started(client, study):
    from prefect.states import Cancelling

    def flow_runs():
        runs = client.read_flow_runs()
        return [run for run in runs if run.parameters.get("db") == str(study.db)]

    def cancel(_):
        client.set_flow_run_state(flow_runs()[0].id, Cancelling())

    command = ["run", *ENDLESS, "--db", str(study.db)]
    status, errors = stop(command, "sweeps so far", cancel, PREFECT_API_URL=str(client.api_url))
    assert (status, errors.splitlines()[-1]) == (1, "error: The run was cancelled in Prefect.")
    assert flow_runs()[0].state.is_cancelled()
