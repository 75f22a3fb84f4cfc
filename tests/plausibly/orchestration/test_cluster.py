"""Sampling on real Dask clusters."""

import os
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import pytest
from distributed import Client, LocalCluster

import plausibly
from plausibly.pipeline import batches
from tests.plausibly.orchestration.processes import eventually, shell

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("prefect")]

DOCUMENTS = "document_id,text,case_id\n1,hot,a\n2,itch,b\n3,hot,\n4,itch,"


@pytest.fixture
def dask(tmp_path_factory, monkeypatch):
    """Two workers, which don't start in the project's folder."""
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("elsewhere"))
        cluster = LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        )
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


def labelled(project, schema):
    return project.sql(f"select * exclude run_id from {schema}.document_labels order by 1")


def kill_a_busy_worker(dask, run):
    """Call `run`, and kill the first worker that is seen with a job. Return what it returns."""
    pids = dask.run(os.getpid)
    with ThreadPoolExecutor() as threads:
        running = threads.submit(copy_context().run, run)
        busy = eventually(lambda: [at for at, jobs in dask.processing().items() if jobs])
        os.kill(pids[busy[0]], signal.SIGKILL)
        return running.result()


def test_a_cluster_gives_the_same_numbers_though_a_worker_dies(client, dask, study, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", {"cpu": 1, "gpu": 1})
    study.load("documents", DOCUMENTS)
    study.run("--analysis", "alone")
    address = dask.scheduler.address
    with pytest.raises(plausibly.InputError, match=r"no worker .* has a GPU"):
        plausibly.refresh(scheduler=address, device="gpu")

    run = kill_a_busy_worker(dask, lambda: plausibly.refresh(scheduler=address))
    has_prefect = dask.run(lambda: "prefect.context" in __import__("sys").modules)
    assert not any(has_prefect.values()), "so none got Prefect's settings, or its key"
    assert (run.cases_fitted, run.documents_labelled, run.device) == (4, 4, "cpu")
    assert study.numbers() == study.numbers("alone")
    assert labelled(study, "main") == labelled(study, "alone")

    # A worker that only claims a GPU gets the job, and the run never falls back to its CPU.
    claimant = next(iter(dask.scheduler_info()["workers"]))

    async def claim(dask_worker):
        await dask_worker.set_resources(GPU=1)

    dask.run(claim, workers=[claimant])
    with pytest.raises(plausibly.InputError, match="JAX finds no gpu"):
        plausibly.refresh(scheduler=address, full=True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("touch sampler_core/mended.py", r"has plausibly \S+ \(code \w+\), but this machine has"),
        ("rm flows/plausibly/version.py", "lacks this release of Plausibly"),
    ],
)
def test_a_worker_with_other_code_is_refused(client, study, copied_source, change, cause):
    source, environment = copied_source
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        address = cluster.scheduler_address
        script = f"{change}; exec dask worker {address} --no-nanny --no-dashboard --host 127.0.0.1"
        with shell(script, study.folder / "log", source, PYTHONPATH=environment["PYTHONPATH"]):
            eventually(lambda: cluster.scheduler.workers)
            assert re.search(cause, study.refused("run", "--scheduler", address))


def test_local_workers_give_the_same_numbers(client, study):
    study.run("--analysis", "alone")
    assert "4 cases fitted" in study.ok("run", "--workers", 2).out
    assert study.numbers() == study.numbers("alone")


def test_a_scheduler_that_does_not_answer(client, study, monkeypatch):
    from plausibly.orchestration import cluster

    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    # The caller's default client is not the one that was asked for.
    own = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(**own), socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        message = study.refused("run", "--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert "does not answer" in message
    assert study.last_run("status") == ("failed",)


def test_options_that_exclude_each_other(study):
    assert "Give only one" in study.refused(
        "run", "--workers", 2, "--scheduler", "tcp://127.0.0.1:1"
    )
    assert "--workers needs Prefect" in study.refused("run", "--direct", "--workers", 2)
    study.write("plausibly.toml", "workers = 2")
    study.run()
    assert study.last_run("settings.workers::int") == (None,)


@pytest.mark.drill
@pytest.mark.parametrize("kill", [False, True])
def test_dermatology_on_two_workers(client, dask, project, dermatology, kill):
    for kind in "labels", "rankings":
        project.ok("load", kind, dermatology / f"{kind}.csv")
    project.run("--analysis", "alone")
    if kill:
        kill_a_busy_worker(dask, lambda: plausibly.refresh(scheduler=dask.scheduler.address))
    else:
        project.ok("run", "--workers", 2)
    assert project.last_run("cases_fitted") == (1947,)
    assert project.numbers() == project.numbers("alone")
