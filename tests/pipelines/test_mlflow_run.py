"""The real `mlflow run`, bare, with no network."""

import shutil
import socket
from dataclasses import replace
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
EVALUATE = ["mlflow", "run", ".", "-e", "evaluate"]
HEADLINE = {"e1_mae", "e2_mae", "e2_baseline_mae"}


def own_runs(project):
    """The runs that `mlflow run` itself made."""
    return [run for run in project.runs() if "mlflow.project.entryPoint" in run.data.tags]


def test_the_bare_command_evaluates_the_bundled_tables(clone):
    shutil.copy(ROOT / "params.yaml", clone.folder)
    output = clone.run(*EVALUATE)
    (run,) = own_runs(clone)
    metrics = run.data.metrics
    assert run.info.status == "FINISHED"
    assert 0 < metrics["e1_mae"] < metrics["e2_mae"] < metrics["e2_baseline_mae"]
    assert metrics["e2_mae"] < metrics["smaller_mae"]
    assert 0 < metrics["smaller_coverage"] <= 1
    assert clone.client.get_experiment(run.info.experiment_id).name == "perfpred"
    assert "artifacts/report-xlmr-pivots.html" in run.data.tags["mlflow.note.content"]
    assert len(clone.client.list_artifacts(run.info.run_id)) == 3
    assert "baseline_mae" in output
    assert "warning" not in output.lower()
    assert clone.run("git", "status", "--short") == " M params.yaml\n"


@pytest.mark.mirror
def test_two_at_once_succeed_on_a_catalogue_name_and_an_odd_path(clone, mirror):
    odd = "data/a b'; touch outside; $(touch outside).csv"
    shutil.copy(clone.folder / "data/pivots.csv", clone.folder / odd)
    clone.env["PERFPRED_MIRROR"] = str(mirror)
    tasks = {odd, "sumeval/xnli-xlmr"}
    for process in [clone.start(*EVALUATE, "-P", f"task={task}") for task in tasks]:
        output, _ = process.communicate()
        assert process.returncode == 0, output
    assert {run.data.tags["task"] for run in own_runs(clone)} == tasks
    assert all(run.data.metrics.keys() >= HEADLINE for run in own_runs(clone))
    assert not (clone.folder / "outside").exists()


def test_a_git_url_runs_from_another_folder(origin, tmp_path):
    elsewhere = replace(origin, folder=tmp_path)
    elsewhere.run("mlflow", "run", origin.folder.as_uri(), "-e", "evaluate")
    (run,) = own_runs(elsewhere)
    assert run.data.metrics.keys() >= HEADLINE
    assert run.data.tags["mlflow.source.git.commit"] in origin.run("git", "rev-parse", "HEAD")
    assert origin.run("git", "status", "--short") == ""


def test_a_full_disk_leaves_no_broken_store(clone):
    limited = ["bash", "-c", 'ulimit -f 200; exec "$@"', "bash"]
    output = clone.run(*limited, "mlflow", "run", ".", "-e", "prepare", fails=True)
    assert "Traceback" not in output
    clone.run("mlflow", "run", ".", "-e", "prepare")
    assert [run.info.status for run in clone.runs()] == ["FINISHED"]


def test_a_server_that_is_away_gives_one_message_without_the_password(clone):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{silent.getsockname()[1]}"
        clone.env["MLFLOW_TRACKING_URI"] = f"http://me:hunter2@{place}"
        (message,) = clone.run(*EVALUATE, fails=True).splitlines()
    assert f"Cannot reach the MLflow store at {place}" in message
    assert "hunter2" not in message
