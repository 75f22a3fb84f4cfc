"""A Prefect server on loopback, with a login. It ends with the process that started it."""

import os
import runpy
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from prefect import get_client
from prefect.settings import (
    PREFECT_API_AUTH_STRING,
    PREFECT_API_URL,
    PREFECT_UI_URL,
    temporary_settings,
)

from plausibly.errors import InputError
from plausibly.files import remove
from plausibly.orchestration.defaults import TELEMETRY, new_secret
from plausibly.pipeline.damage import make_folder, set_aside

_HOST, _USUAL_PORT = "127.0.0.1", 4200
_START_SECONDS, _STOP_SECONDS = 180, 20


@contextmanager
def own_server(work: Path, port: int | None) -> Iterator[Path]:
    """Start a server that keeps its history in the work folder, and make Prefect use it.

    Yield a shell script that gives a client its address and its secret.
    """
    port, secret, home = _free_port(port), new_secret(), work / "prefect"
    address, output = f"http://{_HOST}:{port}", home / "server.log"
    login = home / f"login-{port}.env"  # each analysis may have a server of its own
    _make_home(work, home, output, login)
    client: dict[Any, str] = {PREFECT_API_URL: f"{address}/api", PREFECT_API_AUTH_STRING: secret}
    exports = {its.name: str(its.value()) for its in TELEMETRY} | {"DO_NOT_TRACK": "1"}
    exports |= {its.name: value for its, value in client.items()}
    login.touch(0o600)
    login.write_text("".join(f"export {name}={value}\n" for name, value in exports.items()))
    own = {
        "PREFECT_HOME": str(home),
        "PREFECT_SERVER_API_AUTH_STRING": secret,
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": address,
    }
    command = [sys.executable, "-m", __name__, "server", "start"]
    with (
        output.open("wb") as file,
        subprocess.Popen(
            [*command, f"--host={_HOST}", f"--port={port}"],
            env=os.environ | exports | own,
            stdin=subprocess.PIPE,
            stdout=file,
            stderr=file,
            start_new_session=True,  # it must outlast Ctrl-C, to hear that the schedule is paused
        ) as server,
        temporary_settings(client | {PREFECT_UI_URL: address}),
    ):
        try:
            _wait_for(server, output)
            yield login
        finally:
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(_STOP_SECONDS)
            server.kill()
            remove(login)


def _make_home(work: Path, home: Path, *renewed: Path) -> None:
    if (history := home / "prefect.db").exists() and not _is_sound(history):
        set_aside(work, home)
    make_folder(work, home)
    home.chmod(0o700)
    for path in renewed:
        remove(path)


def _is_sound(history: Path) -> bool:
    with suppress(sqlite3.Error), closing(sqlite3.connect(history)) as database:
        return database.execute("pragma quick_check").fetchall() == [("ok",)]
    return False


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
