"""A Prefect server in a child process: on loopback, with a login, and ending with its parent.

Prefect can start a temporary server too, but only once it has loaded. This module does not import
it, so a run and its server load side by side.
"""

import atexit
import gc
import os
import secrets
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from typing import IO, NamedTuple

HOST = "127.0.0.1"
_STOP_SECONDS = 20


class OwnServer(NamedTuple):
    """Where a server listens, and its login. A request waits there until it has started."""

    address: str
    login: str


def new_login() -> str:
    """Return a random login, in the form that Prefect takes."""
    return f"plausibly:{secrets.token_urlsafe(24)}"


def start_server(listener: socket.socket, log: IO[bytes] | None, **variables: str) -> OwnServer:
    """Hand a socket to a new server. With no log it is temporary: it has no UI and no schedules."""
    server = OwnServer(f"http://{HOST}:{listener.getsockname()[1]}", new_login())
    logins = "PREFECT_SERVER_API_AUTH_STRING", "PREFECT_API_AUTH_STRING"
    variables |= dict.fromkeys(logins, server.login)
    variables["PREFECT_SERVER_CORS_ALLOWED_ORIGINS"] = server.address
    kind, output = ("lasting", log) if log else ("temporary", subprocess.DEVNULL)
    with listener:
        process = subprocess.Popen(
            # -P keeps the user's folder off the path.
            [sys.executable, "-P", "-m", __name__, str(listener.fileno()), kind],
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            pass_fds=[listener.fileno()],
            start_new_session=True,  # it must outlast Ctrl-C, to hear how the work ended
        )

    @atexit.register  # which comes after Prefect has sent its last logs
    def stop() -> None:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=_STOP_SECONDS)
        process.kill()

    return server


@cache
def head_start() -> OwnServer | None:
    """Start a temporary server, once, unless plainly none is needed or Prefect has loaded."""
    if os.environ.get("PREFECT_API_URL") or "prefect" in sys.modules:
        return None
    return start_server(socket.create_server((HOST, 0)), None)


def _serve(listener: socket.socket, *, is_temporary: bool) -> None:
    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # the pipe closes however the parent ends
        if not server:
            os._exit(0)
        server.should_exit = True  # it may be migrating its database, which must not be cut short

    server = None
    threading.Thread(target=stop_with_parent, daemon=True).start()
    gc.disable()  # collecting garbage would slow the imports
    from plausibly.orchestration.defaults import wants_temporary_server

    if is_temporary and not wants_temporary_server():
        return
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=is_temporary, final=True)
    gc.freeze()
    gc.enable()
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="on"))
    server.run([listener])
    os._exit(0)  # all is saved, and unloading so many modules would take a second


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])), is_temporary=sys.argv[2] == "temporary")
