"""The server that `serve` starts for itself, which keeps its history in the work folder."""

import socket
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from plausibly.errors import InputError
from plausibly.files import remove
from plausibly.orchestration.defaults import TELEMETRY
from plausibly.orchestration.own_server import HOST, start_server
from plausibly.orchestration.server import using
from plausibly.pipeline.damage import make_folder, set_aside

_USUAL_PORT, _START_SECONDS = 4200, 180


@contextmanager
def schedule_server(work: Path, port: int | None) -> Iterator[Path]:
    """Start the server and make Prefect use it. Yield a shell script that logs a client in."""
    listener, home = _listen(port), work / "prefect"
    if (history := home / "prefect.db").exists() and not _is_sound(history):
        set_aside(work, home)
    make_folder(work, home)
    home.chmod(0o700)
    port = listener.getsockname()[1]  # each analysis may have a server of its own
    log, script = home / "server.log", home / f"login-{port}.env"
    for path in log, script:
        remove(path)
    exports = {setting.name: str(setting.value()) for setting in TELEMETRY}
    exports |= {"DO_NOT_TRACK": "1", "PREFECT_API_URL": f"http://{HOST}:{port}/api"}
    with log.open("wb") as file:
        server = start_server(listener, file, PREFECT_HOME=str(home), **exports)
    exports["PREFECT_API_AUTH_STRING"] = server.login
    script.touch(0o600)
    script.write_text("".join(f"export {name}={value}\n" for name, value in exports.items()))
    try:
        with using(server, _START_SECONDS, f"The Prefect server did not start. See {log}."):
            yield script
    finally:
        remove(script)


def _listen(port: int | None) -> socket.socket:
    """Take the port asked for. If none was, Prefect's usual one, or else any."""
    for tried in [_USUAL_PORT, 0] if port is None else [port]:
        with suppress(OSError, OverflowError):
            return socket.create_server((HOST, tried))
    raise InputError(f"--port {port} is not free. Name another, or leave it out.")


def _is_sound(history: Path) -> bool:
    with suppress(sqlite3.Error), closing(sqlite3.connect(history)) as database:
        return database.execute("pragma quick_check").fetchall() == [("ok",)]
    return False
