import socket
from importlib.metadata import entry_points
from pathlib import Path

import pytest

from perfpred import tracking
from perfpred.errors import PerfpredError
from perfpred.tracking.store import ProjectExperiment


def test_mlflow_finds_the_plugin():
    plugins = entry_points(group="mlflow.default_experiment_provider")
    assert plugins["perfpred"].load() is ProjectExperiment


@pytest.mark.parametrize(
    ("project", "experiment"),
    [(b"name: perfpred\r\n", "perfpred"), (b"name: perfpred-other\n", "Default")],
)
def test_only_this_project_gets_the_experiment(client, project, experiment):
    Path("MLproject").write_bytes(project)
    with tracking.open_run("a run") as run:
        assert client.get_experiment(client.get_run(run).info.experiment_id).name == experiment


def test_a_named_experiment_wins(client, monkeypatch):
    Path("MLproject").write_text("name: perfpred\n")
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "mine")
    with tracking.open_run("a run") as run:
        assert client.get_experiment(client.get_run(run).info.experiment_id).name == "mine"


def test_a_deleted_experiment_does_not_block_later_runs(client):
    first = ProjectExperiment().get_experiment_id()
    client.delete_experiment(first)
    assert client.create_run(ProjectExperiment().get_experiment_id()).info.experiment_id == first


@pytest.mark.parametrize("scheme", ["http", "postgresql+psycopg"])
def test_a_store_that_is_away_is_refused_without_its_password(scheme, monkeypatch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{silent.getsockname()[1]}"
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"{scheme}://me:hunter2@{place}/runs")
        with pytest.raises(PerfpredError, match=f"Cannot reach .* {place}") as refusal:
            tracking.open_run("a run").__enter__()
    assert "hunter2" not in str(refusal.value)
