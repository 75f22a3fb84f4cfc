"""The flow, against a real Prefect server."""

import dataclasses
import inspect
import os
import socket
import subprocess
import sys
import time

import duckdb
import pytest

import plausibly
from plausibly.settings import Settings
from plausibly.steps import pull


@pytest.fixture(scope="module")
def client():
    assert plausibly.refresh  # sets Prefect's defaults before Prefect loads
    from prefect import get_client
    from prefect.testing.utilities import prefect_test_harness

    with prefect_test_harness(server_startup_timeout=120), get_client(sync_client=True) as client:
        yield client


def eventually(look):
    """Prefect records tasks and logs in the background."""
    for _ in range(300):
        if found := look():
            return found
        time.sleep(0.1)
    raise AssertionError("Prefect never recorded it")


def test_every_option_is_a_flat_parameter():
    parameters = inspect.signature(plausibly.refresh.fn).parameters
    assert list(parameters) == ["db", *Settings.model_fields, "lock_timeout"]
    for name, field in Settings.model_fields.items():
        assert parameters[name].annotation == field.annotation | None


def test_the_flow_gives_the_numbers_of_a_direct_run(client, study, monkeypatch):
    monkeypatch.setattr(pull, "BATCH_ROWS", {"cpu": 5, "gpu": 5})
    study.run("--analysis", "direct", "--reliability", 2)
    state = plausibly.refresh(study.db, reliability=2, return_state=True)
    run, flow_run = state.result(), state.state_details.flow_run_id

    assert study.numbers() == study.numbers("direct")
    assert [dataclasses.astuple(run)] == study.sql("from runs")
    with pytest.raises(dataclasses.FrozenInstanceError):
        run.status = "failed"

    def tasks():
        names = sorted(
            task.name for task in client.read_task_runs() if task.flow_run_id == flow_run
        )
        return len(names) == 5 and names

    assert [name.split("-")[0] for name in eventually(tasks)] == [
        *("check", "publish", "pull", "sample", "sample")
    ]
    assert eventually(lambda: any("Fitting 4 cases" in log.message for log in client.read_logs()))
    (artifact,) = (found for found in client.read_artifacts() if found.flow_run_id == flow_run)
    assert artifact.key == "plausibly-main"
    assert "4 cases fitted" in artifact.data


def test_the_flow_labels_documents_as_a_direct_run_does(client, study):
    study.load("documents", "document_id,text,case_id\n1,hot,a\n2,itch,b\n3,hot,\n4,itch,")
    study.run("--analysis", "direct")
    assert plausibly.refresh().documents_labelled == 4
    query = "select * exclude run_id from {}.document_labels order by 1"
    assert study.sql(query.format("main")) == study.sql(query.format("direct"))


def test_as_a_subflow_of_etl_that_holds_its_own_connection(client, study):
    from prefect import flow

    @flow
    def etl():
        with duckdb.connect(study.db) as connection:
            connection.execute("delete from rankings where case_id = 'a'")
            run = plausibly.refresh(str(study.db))
            return run.cases_fitted, connection.sql("select count(*) from case_labels").fetchall()

    assert etl() == (3, [(3,)])


def test_bad_input_fails_the_flow_with_its_message(client, study):
    with pytest.raises(plausibly.InputError, match="reliability is 0"):
        plausibly.refresh(reliability=0)
    study.sql("update rankings set weight = 1e9")
    with pytest.raises(plausibly.InputError, match="too large"):
        plausibly.refresh()
    assert study.last_run("status") == ("failed",)


def command(url, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "plausibly", *arguments],
        env=os.environ | {"PREFECT_API_URL": url},
        capture_output=True,
        text=True,
    )


def test_the_command_uses_the_server_that_it_is_given(client, study):
    before = len(client.read_flow_runs())
    assert "4 cases fitted" in command(str(client.api_url), "run").stdout
    assert len(client.read_flow_runs()) == before + 1

    study.sql("delete from rankings")
    result = command(str(client.api_url), "run")
    assert result.returncode == 2
    (message,) = result.stderr.splitlines()
    assert "plausibly load rankings" in message


def test_a_server_that_does_not_answer(study):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = command(f"http://127.0.0.1:{deaf.getsockname()[1]}/api", "run")
    assert result.returncode == 2
    assert "--direct" in result.stderr


def test_telemetry_is_off_unless_the_user_chooses():
    code = """
from plausibly import refresh
from prefect.settings import get_current_settings
settings = get_current_settings()
print(settings.server.analytics_enabled, settings.cloud.enable_orchestration_telemetry)
print(settings.telemetry.enable_resource_metrics, __import__("os").environ["DO_NOT_TRACK"])
"""
    bare = {name: os.environ[name] for name in ("PATH", "PREFECT_HOME")}
    chosen = {"PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "true"}
    out = subprocess.check_output([sys.executable, "-c", code], env=bare | chosen, text=True)
    assert out.split() == ["False", "False", "True", "1"]
