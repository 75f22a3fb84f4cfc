"""Servers and workers, as real processes on loopback."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.conftest import ROOT

PAGE = (ROOT / "docs" / "scheduling.md").read_text("utf-8")


def documented(command):
    """Return the one block of docs/scheduling.md that has this command."""
    (block,) = (b for b in re.findall(r"^```\w+\n(.*?)^```", PAGE, re.M | re.S) if command in b)
    return block


def eventually(look, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def shell(script, log, cwd=ROOT, **environment):
    """Run a script in the activated environment, and leave none of its processes behind."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with (
        log.open("ab") as file,
        subprocess.Popen(
            ["bash", "-ec", script],
            cwd=cwd,
            env=os.environ | {"PATH": path} | environment,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
