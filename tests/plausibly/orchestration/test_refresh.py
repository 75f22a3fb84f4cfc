"""The flow, against a real Prefect server."""

import dataclasses
import inspect
import os
import runpy
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import plausibly
from plausibly.pipeline import batches
from plausibly.settings import Settings
from tests.conftest import ROOT
from tests.plausibly.orchestration.processes import eventually

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("prefect")]


def finished_tasks(client, state):
    flow_run = state.state_details.flow_run_id
    tasks = (task for task in client.read_task_runs() if task.flow_run_id == flow_run)
    return {task.name: task for task in tasks if task.state.is_final()}


def test_every_option_is_a_flat_parameter():
    parameters = inspect.signature(plausibly.refresh.fn).parameters
    assert list(parameters) == ["db", *Settings.model_fields, "lock_timeout"]
    for name, field in Settings.model_fields.items():
        assert parameters[name].annotation in (field.annotation | None, str | Path | None)


def test_the_flow_gives_the_numbers_of_a_direct_run(client, study, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", {"cpu": 5, "gpu": 5})
    study.run("--analysis", "direct", "--reliability", 2)
    state = plausibly.refresh(study.db, reliability=2, return_state=True)
    run, flow_run = state.result(), state.state_details.flow_run_id

    assert study.numbers() == study.numbers("direct")
    assert [dataclasses.astuple(run)] == study.sql("from runs")
    with pytest.raises(dataclasses.FrozenInstanceError):
        run.status = "failed"

    eventually(lambda: len(finished_tasks(client, state)) == 5)
    assert [name.partition(":")[0] for name in sorted(finished_tasks(client, state))] == [
        *("check", "publish", "pull", "sample 1 of 2", "sample 2 of 2")
    ]
    assert eventually(lambda: any("Fitting 4 cases" in log.message for log in client.read_logs()))
    (artifact,) = (found for found in client.read_artifacts() if found.flow_run_id == flow_run)
    assert artifact.key == "plausibly-main"
    assert "4 cases fitted" in artifact.data


def test_the_event_has_every_count_of_the_run(client, project):
    project.ok("load", "matches", ROOT / "docs" / "example" / "matches.csv")
    run = plausibly.refresh(analysis="counted")
    wanted = {"filter": {"resource": {"id": ["plausibly.analysis.counted"]}}}

    def events():
        return client.request("POST", "/events/filter", json=wanted).json()["events"]

    (event,) = eventually(events)
    counts = project.records("select columns('^run_id|_[a-z]+ed$') from counted.runs")
    assert [event["payload"]] == counts
    assert event["payload"]["matches_fitted"] == run.matches_fitted > 0


def test_the_flow_labels_documents_as_a_direct_run_does(client, study):
    study.load("documents", "document_id,text,case_id\n1,hot,a\n2,itch,b\n3,hot,\n4,itch,")
    study.run("--analysis", "direct")
    assert plausibly.refresh().documents_labelled == 4
    query = "select * exclude run_id from {}.document_labels order by 1"
    assert study.sql(query.format("main")) == study.sql(query.format("direct"))


def test_the_example_of_etl_that_holds_its_own_connection(client, project):
    etl = runpy.run_path(ROOT / "deployments" / "etl.py")["etl"]
    for _ in range(2):
        assert etl(str(project.db), str(ROOT / "docs" / "example" / "rankings.csv")) == 1
    assert project.last_run("run_id, cases_reused") == (2, 1)


def test_a_fault_of_the_disk_is_tried_again(client, study, monkeypatch):
    from plausibly.orchestration import runner

    monkeypatch.setattr(runner, "RETRY_SECONDS", [0.5, 0.5])
    blocked = study.folder / "out" / "runs.parquet"
    (blocked / "in the way").mkdir(parents=True)

    def clear():
        eventually((blocked.parent / "rejects.parquet").exists)
        time.sleep(0.2)
        shutil.rmtree(blocked)

    threading.Thread(target=clear).start()
    state = plausibly.refresh(export=blocked.parent, return_state=True)
    assert state.is_completed()
    assert blocked.is_file()
    assert eventually(lambda: finished_tasks(client, state).get("export")).run_count > 1


def test_bad_input_fails_the_flow_with_its_message(client, study):
    with pytest.raises(plausibly.InputError, match="reliability is 0"):
        plausibly.refresh(reliability=0)
    study.sql("update rankings set weight = 1e9")
    with pytest.raises(plausibly.InputError, match="too large"):
        plausibly.refresh()
    assert study.last_run("status") == ("failed",)

    state = plausibly.refresh(labels="absent", return_state=True)
    assert eventually(lambda: finished_tasks(client, state).get("pull")).run_count == 1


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
    where, message = result.stderr.splitlines()
    assert str(client.api_url) in where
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


def test_deployments_turn_the_same_telemetry_off():
    from plausibly.orchestration.defaults import TELEMETRY

    lines = (ROOT / "deployments" / "no-telemetry.env").read_text("utf-8").splitlines()[1:]
    assert lines == ["export DO_NOT_TRACK=1", *(f"export {s.name}=false" for s in TELEMETRY)]
