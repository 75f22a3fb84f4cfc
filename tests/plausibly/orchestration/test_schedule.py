"""Scheduled runs, by `plausibly serve` and by a team's own worker."""

import os
import re
import shutil
import signal
import stat
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.conftest import ROOT
from tests.plausibly.orchestration.processes import documented, eventually, listens, shell
from tests.plausibly.orchestration.test_privacy import assert_tells_strangers_nothing

pytestmark = pytest.mark.slow

EVERY_FEW_SECONDS = "* * * * * */3"


def test_serve_starts_a_server_runs_on_schedule_and_stops(study):
    study.write("plausibly.toml", "reliability = 2")
    log, home = study.folder / "log", study.folder / "warehouse.duckdb.work" / "prefect"
    home.mkdir(parents=True)
    (home / "prefect.db").write_text("This is no longer a database. " * 99)
    command = f"exec plausibly serve --cron '{EVERY_FEW_SECONDS}' --seed 7 --export out --port 0"
    with shell(command, log, study.folder, PREFECT_RUNNER_POLL_FREQUENCY="1") as serve:
        ui = eventually(lambda: re.search(r"UI: (http://127.0.0.1:(\d+))", log.read_text()))
        with build_opener(ProxyHandler({})).open(ui[1]) as page:
            assert b"<html" in page.read()
        assert_tells_strangers_nothing(f"{ui[1]}/api/")
        (login,) = study.folder.glob("*.work/prefect/login-*")
        assert stat.S_IMODE(login.stat().st_mode) == 0o600
        assert login.read_text().split("AUTH_STRING=")[1].strip() not in log.read_text()
        with shell(re.search("To start a run now: (.*)", log.read_text())[1], log) as by_hand:
            assert by_hand.wait(120) == 0, log.read_text()
        eventually((study.folder / "out" / "runs.parquet").exists)
        os.killpg(serve.pid, signal.SIGINT)
        assert serve.wait(60) == 0
        assert not listens(int(ui[2]))
    first = "select status, settings.seed::int, settings.reliability::int from runs order by run_id"
    assert study.sql(first)[0] == ("published", 7, 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--cron", "nightly"], '--cron is "nightly"'),
        (["--cron", "0 2 * * *", "--timezone", "Mars"], '--timezone is "Mars"'),
        (["--cron", "0 2 * * *", "--reliability", "0"], "--reliability is"),
        (["--cron", "0 2 * * *", "--export", "warehouse.duckdb"], "won't be replaced"),
        (["--cron", "0 2 * * *", "--port", "99999"], "--port 99999"),
    ],
)
def test_serve_refuses_bad_options_before_it_starts_anything(study, options, cause):
    assert cause in study.refused("serve", *options)


@pytest.mark.xdist_group("prefect")
def test_the_manual_leads_to_a_scheduled_run_that_triggers_another_flow(server, client, study):
    shutil.copytree(ROOT / "deployments", study.folder / "deployments")
    deployments, log = study.folder / "deployments" / "prefect.yaml", study.folder / "log"
    # Night comes twice a minute.
    deployments.write_text(deployments.read_text().replace('"0 2 * * *"', '"* * * * * */30"'))
    study.write("downstream.py", documented("DeploymentEventTrigger"))

    def follow(command):
        script = documented(command).replace(":4200", f":{server}")
        return shell(script, log, study.folder, PREFECT_WORKER_QUERY_SECONDS="1")

    def runs_of(name):
        ids = [found.id for found in client.read_deployments() if found.name == name]
        return [run for run in client.read_flow_runs() if run.deployment_id in ids]

    def on_schedule():
        return [run for run in runs_of("nightly") if run.auto_scheduled and run.state.is_final()]

    with follow("--pool plausibly-cpu"):
        with shell("python downstream.py", log, study.folder, PREFECT_API_URL=str(client.api_url)):
            eventually(client.read_automations)
        eventually(lambda: any(pool.name == "plausibly-cpu" for pool in client.read_work_pools()))
        with follow("--name nightly") as deploy:
            assert deploy.wait(180) == 0, log.read_text()
        assert eventually(on_schedule)[0].state.is_completed()
        client.delete_deployment(runs_of("nightly")[0].deployment_id)

    runs = study.sql("select status, device, cases_fitted from runs order by run_id limit 2")
    assert runs == [("published", "cpu", 4), ("published", "cpu", 0)]
    eventually(lambda: {"run_id": 1} in [run.parameters for run in runs_of("after-plausibly")])


@pytest.mark.xdist_group("prefect")
def test_serve_takes_votes_in_postgres_to_results_there(client, project, postgres):
    page = (ROOT / "docs" / "sources.md").read_text("utf-8")
    toml, command, single = re.findall(r"^```\w+\n(.*?)^```", page, re.M | re.S)
    project.write("plausibly.toml", toml)
    postgres.sql("""
        create table votes as
        select n as item, 'w' || n % 2 as worker, 'cat' as label from generate_series(1, 5) as n
    """)
    log, places = project.folder / "log", {"DATABASE_URL": postgres.url}
    places |= {"PREFECT_API_URL": str(client.api_url), "PREFECT_RUNNER_POLL_FREQUENCY": "1"}

    def cases(schema="plausibly"):
        if postgres.sql(f"select to_regclass('{schema}.case_labels')") == [""]:
            return []
        return postgres.sql(f"select case_id || label from {schema}.case_labels order by 1")

    command = command.replace("*/15 * * * *", "* * * * * */15")
    with shell(f"exec {command}", log, project.folder, **places) as serve:
        assert eventually(cases) == ["1cat", "2cat", "3cat", "4cat", "5cat"]
        postgres.sql("insert into votes values (6, 'w0', 'dog'); delete from votes where item = 1")
        eventually(lambda: cases() == ["2cat", "3cat", "4cat", "5cat", "6dog"])
        os.killpg(serve.pid, signal.SIGINT)
        assert serve.wait(60) == 0
    with shell(single, log, project.folder, **places) as by_hand:
        assert by_hand.wait(120) == 0, log.read_text()
    assert cases("results") == cases()

    told = client.read_deployments(), client.read_flow_runs(), client.read_logs()
    assert "mirror" in {task.name.split("-")[0] for task in client.read_task_runs()}
    assert "s3cr" not in f"{told}{log.read_text()}{project.sql('from runs')}"
