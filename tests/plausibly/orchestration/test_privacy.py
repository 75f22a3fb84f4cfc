"""Our servers tell a stranger nothing, and no record is left outside the warehouse's folder."""

import os
import socket
import subprocess
import sys
from functools import partial

import httpx
import pytest

import plausibly
from tests.plausibly.orchestration.processes import eventually

pytestmark = pytest.mark.slow

MARKER = "zqmarkerzq"
# Runs that warn and fail in several ways. Both kinds of temporary server then wait to be probed.
RUNS = """
import contextlib, sys
from plausibly.cli import main

for options in "--workers 1", "--strict", "--rankings broken", "--reliability 10000":
    sys.argv[1:] = ["run", *options.split()]
    with contextlib.suppress(SystemExit):
        main()
from prefect import get_client
from plausibly.orchestration.own_server import head_start
print("at", f"{head_start().address}/api/", get_client(sync_client=True).api_url, flush=True)
input()
"""


def assert_tells_strangers_nothing(api):
    with httpx.Client(base_url=api, trust_env=False) as stranger:
        for login in None, ("plausibly", "guess"):
            for path in "flow_runs/filter", "logs/filter", "deployments/filter":
                assert stranger.post(path, json={}, auth=login).status_code == 401
        asking = {"Origin": "https://elsewhere.invalid", "Access-Control-Request-Method": "POST"}
        assert (
            "access-control-allow-origin" not in stranger.options("health", headers=asking).headers
        )

    from websockets.exceptions import WebSocketException
    from websockets.sync.client import connect

    events = api.replace("http", "ws").rstrip("/") + "/events/out"
    with (  # noqa: PT012
        pytest.raises(WebSocketException),
        connect(events, subprotocols=["prefect"], proxy=None) as listener,
    ):
        listener.send('{"type": "auth", "token": null}')
        while "auth_failure" in listener.recv(30):
            pass


def plant(project):
    m = MARKER
    project.load("labels", f"label\n{m}flu\n{m}cold\n")
    rows = [
        f"{m}{case},{m}r{n},{m}{label},1,"
        for case in "aAbc"
        for n, label in enumerate(["flu", "COLD"])
    ]
    rows += [f"{m}d,{m}r,{m}gout,1,", f"{m}e,{m}r,{m}flu,1,1000", f"{m}e,{m}r,{m}cold,1,1000"]
    project.load("rankings", "case_id,reader_id,label,rank,weight\n" + "\n".join(rows))
    project.load("documents", f"document_id,text,case_id\n{m}1,{m} hot,{m}a\n{m}2,{m} hot,{m}x")
    project.load("predictions", f"model,case_id,label,score\n{m},{m}z,{m}flu,1\n")
    project.load("labels", f"label\n{m}flu\n{m}cold\n{m}mumps\n")
    project.sql("create view broken as select * replace (label::int as rank) from rankings")


def test_a_temporary_server_is_locked_and_no_marker_is_left_anywhere(project, tmp_path_factory):
    plant(project)
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    folders = {name: elsewhere / name for name in ("HOME", "PREFECT_HOME", "TMPDIR")}
    for folder in folders.values():
        folder.mkdir()
    environment = {name: str(path) for name, path in folders.items()} | {"PATH": os.environ["PATH"]}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-c", RUNS], env=environment, text=True, **pipes
    ) as runs:
        for api in next(line for line in runs.stdout if line.startswith("at ")).split()[1:]:
            assert_tells_strangers_nothing(api)
        _, errors = runs.communicate("\n")

    assert project.sql("select status from runs order by run_id") == [
        ("published",),
        *[("failed",)] * 3,
    ]
    assert project.sql(f"select count(*) from runs where error like '%{MARKER}%'") == [(3,)]
    assert errors.count(MARKER) > 10, "the owner is told everything"
    left = {path: path.read_bytes() for path in elsewhere.rglob("*") if path.is_file()}
    assert [path for path, content in left.items() if MARKER.encode() in content.lower()] == []
    for told in b"Left out 1 ranking", b"1 of 10 rankings can't be used":
        assert any(told in content for content in left.values())
    assert any(path.suffix == ".program" for path in left), "the compiled programs were searched"


@pytest.mark.xdist_group("prefect")
def test_records_reach_prefect_only_when_asked_even_from_a_subflow(client, project):
    from prefect import flow

    def quoted():
        states = [run.state.message or "" for run in client.read_flow_runs()]
        return [
            said
            for said in [*states, *(log.message for log in client.read_logs())]
            if MARKER in said
        ]

    plant(project)
    with pytest.raises(plausibly.InputError, match="1 of 10 rankings"):
        flow(lambda: plausibly.refresh(strict=True), name="around")()
    with pytest.raises(plausibly.InputError, match=MARKER):
        plausibly.refresh(strict=True)
    eventually(lambda: any("1 of 10 rankings" in log.message for log in client.read_logs()))
    assert quoted() == []
    with pytest.raises(plausibly.InputError):
        plausibly.refresh(strict=True, log_records=True)
    assert eventually(quoted)


@pytest.mark.xdist_group("prefect")
def test_the_server_of_the_manual_is_locked(server):
    assert_tells_strangers_nothing(f"http://127.0.0.1:{server}/api/")


@pytest.mark.xdist_group("prefect")
@pytest.mark.parametrize("command", [["run"], ["serve", "--cron", "0 2 * * *"]])
@pytest.mark.parametrize("login", ["plausibly:hunter2", None])
def test_a_wrong_login_is_refused_before_anything_runs(client, study, command, login):
    from prefect.settings import PREFECT_API_AUTH_STRING, temporary_settings

    with temporary_settings({PREFECT_API_AUTH_STRING: login or ""}):
        error = study.refused(*command)
    assert "refuses the login. Set PREFECT_API_AUTH_STRING" in error
    assert "hunter2" not in error


def test_a_profile_is_obeyed_and_its_server_is_named_first(study):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        api = f"127.0.0.1:{deaf.getsockname()[1]}/api"
        study.write(
            "profiles.toml",
            f'active = "work"\n[profiles.work]\nPREFECT_API_URL = "http://me:hunter2@{api}"\n'
            '[profiles.slow]\nPREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS = "1"\n',
        )
        command = [sys.executable, "-m", "plausibly", "run"]
        run = partial(subprocess.run, command, capture_output=True, text=True)
        environment = os.environ | {"PREFECT_HOME": str(study.folder)}
        errors = run(env=environment).stderr
    assert errors.startswith(f"warning: Reporting to the Prefect server at http://{api}, which")
    assert "profile work" in errors
    assert "hunter2" not in errors

    outcome = run(env=environment | {"PREFECT_PROFILE": "slow"})
    assert outcome.returncode == 1
    assert "did not start in 1 s" in outcome.stderr.splitlines()[-1]


def test_a_local_cluster_takes_only_its_own_client(monkeypatch):
    from distributed import Client, Security

    from plausibly.orchestration.cluster import _local

    monkeypatch.setenv("PREFECT_API_KEY", MARKER)
    with _local(1, "cpu") as local, Client(local, set_as_default=False) as own:
        assert [*own.run(os.getenv, "PREFECT_API_KEY").values()] == [""]
        (worker,) = local.scheduler.workers.values()
        for port in local.scheduler.http_server.port, worker.services["dashboard"]:
            for page in "json/identity.json", "metrics", "info/main/workers.html":
                answer = httpx.get(f"http://127.0.0.1:{port}/{page}", trust_env=False)
                assert answer.status_code == 404
        address, stranger = (
            local.scheduler_address,
            partial(Client, timeout=1, set_as_default=False),
        )
        with pytest.raises(OSError, match=r"Timed out|closed|reset"):
            stranger(address.replace("tls", "tcp"))
        with pytest.raises(OSError, match=r"TLS|certificate"):
            stranger(address, security=Security.temporary())
