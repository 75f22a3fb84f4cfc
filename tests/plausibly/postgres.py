"""A real Postgres server, in a temporary folder."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import pytest

PASSWORD = "s3cr@t/w:rd"


class Server:
    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def call(self, program, *arguments):
        user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)

    def url(self, database="postgres", user="owner"):
        return f"postgresql://{user}:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{database}"


class Database:
    """One database of a server, reached by the server's own client."""

    def __init__(self, server, name):
        self.server, self.name, self.url = server, name, server.url(name)

    def sql(self, query, user="owner"):
        command = [
            self.server._programs / "psql",
            self.server.url(self.name, user),
            "-XqAtc",
            query,
        ]
        done = subprocess.run(command, capture_output=True, text=True)
        assert not done.returncode, done.stderr
        return done.stdout.splitlines()


@contextmanager
def running():
    found = [
        *filter(None, [shutil.which("initdb")]),
        *Path("/usr/lib/postgresql").glob("*/bin/initdb"),
    ]
    if not found:
        pytest.skip("Postgres is not installed")
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o777)
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        server = Server(Path(found[0]).resolve().parent, folder)
        server.call(
            "initdb",
            "-N",
            "-Uowner",
            "-Ascram-sha-256",
            "--pwfile=password",
            "-EUTF8",
            "--no-locale",
        )
        options = f"-p {server.port} -h 127.0.0.1 -k '' -F"
        server.call("pg_ctl", "start", "-w", "-l", "log", "-o", options)
        try:
            yield server
        finally:
            server.call("pg_ctl", "stop", "-m", "immediate")
