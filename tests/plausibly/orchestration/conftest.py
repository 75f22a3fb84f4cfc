import os

import pytest

import plausibly
from tests.plausibly.orchestration.processes import (
    documented,
    eventually,
    free_port,
    listens,
    shell,
)


@pytest.fixture(scope="session")
def _server(tmp_path_factory):
    """The port and the login of a Prefect server, started as the manual says."""
    port, home = free_port(), tmp_path_factory.mktemp("server")
    script = documented("prefect server start")
    with shell(script, home / "log", PREFECT_HOME=str(home), PREFECT_SERVER_API_PORT=str(port)):
        assert plausibly.refresh  # sets Prefect's defaults before Prefect loads
        eventually(lambda: listens(port))
        yield port, (home / "plausibly-login").read_text().strip()

        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        APILogWorker.drain_all()
        EventsWorker.drain_all()


@pytest.fixture
def server(_server, monkeypatch):
    """The server's port. Processes that a test starts can log in."""
    port, login = _server
    monkeypatch.setenv("PREFECT_API_AUTH_STRING", login)
    return port


@pytest.fixture
def client(server):
    from prefect import get_client
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    url, login = f"http://127.0.0.1:{server}/api", os.environ["PREFECT_API_AUTH_STRING"]
    with (
        temporary_settings({PREFECT_API_URL: url, PREFECT_API_AUTH_STRING: login}),
        get_client(sync_client=True) as client,
    ):
        yield client
