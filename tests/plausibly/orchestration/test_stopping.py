"""Ctrl-C and a cancel from Prefect end work that would otherwise go on for hours."""

import os
import signal
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.slow

EAGER = """
from plausibly.cli import main
from plausibly.pipeline import device
device.QUIET_SECONDS = 0.2
main()
"""
ENDLESS = "--warmup", "100000", "--chains", "64", "--reliability", "10000"


def stop(arguments, once, number=signal.SIGINT, **environment):
    """Signal a command after it has said something. Return its status and its last words."""
    command = [sys.executable, "-c", EAGER, *arguments]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            assert once is None or any(once in line for line in process.stderr)
            time.sleep(0 if once else 4)
            process.send_signal(number)
            _, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert "Traceback" not in errors
    return process.returncode, errors


def test_a_query(study):
    query = "select count(*) from range(1e15::bigint) where hash(range) = 1"
    assert stop(["sql", query], None) == (1, "error: Interrupted.\n")


def test_a_slow_case_shows_progress_and_stops(study):
    status, errors = stop(["run", "--direct", *ENDLESS], "sweeps so far")
    assert (status, errors.splitlines()[-1]) == (1, "error: Interrupted.")
    assert study.last_run("status") == ("failed",)


@pytest.mark.xdist_group("prefect")
def test_a_flow_stops_on_the_signal_that_prefect_cancels_with(client, study):
    url = str(client.api_url)
    assert stop(["run", *ENDLESS], "sweeps so far", signal.SIGTERM, PREFECT_API_URL=url)[0]
    assert study.last_run("status") == ("failed",)
