"""A Prefect server on loopback that lasts as long as the process that started it."""

import os
import runpy
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from prefect import get_client
from prefect.settings import PREFECT_API_URL, PREFECT_UI_URL, temporary_settings

from plausibly.errors import InputError

_HOST, _USUAL_PORT = "127.0.0.1", 4200
_START_SECONDS, _STOP_SECONDS = 180, 20


@contextmanager
def own_server(home: Path, port: int | None) -> Iterator[None]:
    """Start a server that keeps its history and its log in `home`, and make Prefect use it."""
    port = _free_port(port)
    address, output = f"http://{_HOST}:{port}", home / "server.log"
    home.mkdir(parents=True, exist_ok=True)
    command = [
        sys.executable,
        "-m",
        __name__,
        "server",
        "start",
        f"--host={_HOST}",
        f"--port={port}",
    ]
    with (
        output.open("wb") as file,
        subprocess.Popen(
            command,
            env=os.environ | {"PREFECT_HOME": str(home), "PREFECT_API_URL": f"{address}/api"},
            stdin=subprocess.PIPE,
            stdout=file,
            stderr=file,
            start_new_session=True,  # it must outlast Ctrl-C, to hear that the schedule is paused
        ) as server,
        temporary_settings({PREFECT_API_URL: f"{address}/api", PREFECT_UI_URL: address}),
    ):
        try:
            _wait_for(server, output)
            yield
        finally:
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(_STOP_SECONDS)
            server.kill()


def _free_port(port: int | None) -> int:
    """Return the port asked for. If none was, Prefect's usual one, or else any."""
    for tried in [_USUAL_PORT, 0] if port is None else [port]:
        with suppress(OSError, OverflowError), socket.create_server((_HOST, tried)) as listener:
            return int(listener.getsockname()[1])
    raise InputError(f"--port {port} is not free. Name another, or leave it out.")


def _wait_for(server: subprocess.Popen[bytes], output: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    with get_client(sync_client=True) as client:
        while client.api_healthcheck():
            if server.poll() is not None or time.monotonic() > deadline:
                raise ChildProcessError(f"The Prefect server did not start. See {output}.")
            time.sleep(0.2)


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # the pipe closes however the parent ends
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    runpy.run_module("prefect", run_name="__main__")
