import json
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import pandas as pd
import pytest

from perfpred import parallel
from perfpred.errors import InputError, PerfpredError
from perfpred.evaluation import evaluate
from perfpred.parallel import cluster, run_all
from perfpred.scores import read_scores


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


@contextmanager
def dask(program, *args):
    command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--no-dashboard", *args]
    with subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"]) as process:
        try:
            yield process.pid
        finally:
            process.kill()


@pytest.fixture(scope="module")
def scheduler():
    with dask("scheduler", "--host", address := free_address()):
        yield address


@pytest.fixture
def workers(scheduler):
    """The process ids of two new workers."""
    from distributed import Client

    options = [scheduler, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny"]
    with dask("worker", *options) as one, dask("worker", *options) as other:
        with Client(scheduler, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield {one, other}


def places_of_nested_jobs():
    """For each of some jobs, the processes and threads in which it and its own jobs ran."""

    def place(_):
        return os.getpid(), threading.get_ident()

    return run_all(lambda _: {place(_), *run_all(place, range(4), "Inner")}, range(8), "Outer")


def test_results_come_in_order():
    with cluster(None):
        assert run_all(abs, range(0, -50, -1), "Jobs") == list(range(50))


def test_jobs_inside_a_job_run_in_turn():
    assert all(len(places) == 1 for places in places_of_nested_jobs())


def test_dask_is_an_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(PerfpredError, match=r"\.\[cluster\]"), cluster(free_address()):
        pass


@pytest.mark.server
def test_the_command_refuses_a_scheduler_that_does_not_answer(cli, monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.2)
    monkeypatch.setenv("PERFPRED_SCHEDULER", address := free_address())
    result = cli("evaluate", "sib200/xlmr-pivots")
    assert result.exit_code == 2
    assert f"No Dask scheduler answers at {address}" in result.stderr


@pytest.mark.server
def test_a_scheduler_without_workers_is_refused(scheduler, monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 60)
    monkeypatch.setattr(parallel, "WORKER_SECONDS", 0.2)
    with pytest.raises(PerfpredError, match="no workers"), cluster(scheduler):
        pass


@pytest.mark.server
def test_dask_gives_the_local_results(scheduler, workers, cli):
    table = read_scores("sib200/xlmr-mixes")
    table = table.take(table.frame["target"].isin(table.targets[:4]).to_numpy())
    search = {"space": {"n_estimators": [20, 40], "subsample": [0.5]}, "trials": 2, "rows": 100}
    options = {"predictors": "paper,tuned", "protocols": "mixes:2", "params": {"tuned": search}}

    def refuse(_):
        raise InputError("Mend the file.")

    with cluster(scheduler):
        remote, places = evaluate(table, **options), places_of_nested_jobs()
        with pytest.raises(InputError, match="Mend the file"):
            run_all(refuse, range(2), "Jobs")
    pd.testing.assert_frame_equal(remote.rows, evaluate(table, **options).rows)
    assert {process for ((process, _),) in places} <= workers

    command = ["evaluate", "sib200/xlmr-pivots", "--predictor=additive", "--protocol=e1", "--json"]
    there, here = cli("--scheduler", scheduler, *command), cli(*command)
    assert json.loads(there.stdout) == json.loads(here.stdout)


@pytest.mark.server
def test_a_killed_worker_loses_no_job(scheduler, workers, tmp_path):
    def square(number):
        if number == 5 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    with cluster(scheduler):
        assert run_all(square, range(12), "Jobs") == [number**2 for number in range(12)]
    assert (tmp_path / "killed").exists()


@pytest.mark.server
def test_a_scheduler_that_goes_away_is_reported(monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 60)
    monkeypatch.setattr(parallel, "WORKER_SECONDS", 60)
    address = free_address()
    with (
        dask("scheduler", "--host", address) as scheduler,
        dask("worker", address, "--host", "127.0.0.1", "--nthreads", "2", "--no-nanny"),
        pytest.raises(PerfpredError, match="went away"),
        cluster(address),
    ):
        run_all(lambda _: os.kill(scheduler, signal.SIGKILL), [0], "Jobs")


def test_a_job_that_first_loads_scipy_finds_its_blas_on_one_thread():
    code = """
from perfpred.parallel import run_all
def threads(_):
    import scipy.linalg, threadpoolctl
    return {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
assert run_all(threads, [0], "Jobs") == [{1}]
"""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
