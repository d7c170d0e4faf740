"""Small copies of the project, and the real `mlflow` and `dvc` commands to run in them."""

import importlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.request import urlopen

import mlflow
import pytest
from click.testing import CliRunner

from perfpred.scores import read_scores, write_scores

ROOT = Path(__file__).parents[2]
FILES = ["MLproject", "dvc.yaml", ".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitignore"]
FOLDERS = ["perfpred", "pipelines", "data"]
PARAMS = """\
seed: 0
tasks:
  pivots: {scores: data/pivots.csv, model: xlmr, protocols: ["e1:2", "e2:2"]}
default: [pivots]
tune: {trials: 2, folds: 2, outer_folds: 2, space: {max_depth: [2, 3]}}
train: {predictor: additive}
evaluate: {predictors: [additive, paper]}
rank: {scores: data/bundled/harness}
"""


@dataclass
class Project:
    folder: Path
    env: dict = field(default_factory=dict)

    def start(self, *command):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        outer = {k: v for k, v in os.environ.items() if not k.startswith("MLFLOW_TRACKING")}
        who = {f"GIT_{r}_{f}": "test" for r in ("AUTHOR", "COMMITTER") for f in ("NAME", "EMAIL")}
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.folder,
            env={**outer, **who, "PATH": path, "PERFPRED_MIRROR": "no mirror", **self.env},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *command, fails=False):
        """The command's output, once it has succeeded, or failed if it should."""
        process = self.start(*command)
        output, _ = process.communicate()
        assert bool(process.returncode) == fails, output
        return output

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def commit(self):
        self.run("git", "add", "-A")
        self.run("git", "commit", "-qm", "A change")
        return self.run("git", "rev-parse", "HEAD").strip()

    def clone(self, folder):
        self.run("git", "clone", "-q", ".", folder)
        return Project(folder)

    def edit(self, old, new, name="params.yaml"):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new, 1))

    @property
    def client(self):
        default = f"sqlite:///{self.folder}/mlflow.db"
        return mlflow.MlflowClient(self.env.get("MLFLOW_TRACKING_URI", default))

    def runs(self, name=None):
        """The runs, or those of one name, newest first."""
        client = self.client
        runs = client.search_runs([each.experiment_id for each in client.search_experiments()])
        return [run for run in runs if name in (None, run.info.run_name)]

    @contextmanager
    def serving(self, *command):
        """Run an MLflow server on a free port of loopback, and yield its address."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        # The log goes to a file, since a full pipe would stall the server.
        logged = ["sh", "-c", 'exec "$@" > server.log 2>&1', "sh", *command]
        # Jobs take nine processes that we never use, and the catalogue would be downloaded.
        self.env |= {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}
        server = self.start(*logged, "--host", "127.0.0.1", "--port", port, "--workers", 1)
        try:
            while True:
                assert server.poll() is None, (self.folder / "server.log").read_text()
                with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            self.kill(server)


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A folder with `params.yaml`, and corners of two bundled tables under `data/`."""
    folder = tmp_path_factory.mktemp("small")
    for kind, step in {"pivots": 7, "mixes": 15}.items():
        whole = read_scores(f"sib200/xlmr-{kind}")
        kept = whole.frame["mix"].isin(list(whole.mixes)[::step])
        kept &= whole.frame["target"].isin([*whole.targets[::25], "swh_Latn", "eng_Latn"])
        write_scores(whole.take(kept.to_numpy()), folder / "data" / f"{kind}.csv")
    (folder / "params.yaml").write_text(PARAMS)
    return folder


@pytest.fixture(scope="session")
def origin(small, tmp_path_factory):
    """A git repository of this project with the small tables as its tasks."""
    project = Project(shutil.copytree(small, tmp_path_factory.mktemp("origin") / "project"))
    junk = shutil.ignore_patterns("__pycache__")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, project.folder / name, ignore=junk, dirs_exist_ok=True)
    (project.folder / ".dvc").mkdir()
    for name in FILES:
        shutil.copy(ROOT / name, project.folder / name)
    project.run("git", "init", "-q")
    project.commit()
    return project


@pytest.fixture
def clone(origin, tmp_path):
    return origin.clone(tmp_path / "a clone")


@pytest.fixture(scope="module")
def here(small, tmp_path_factory):
    """A project without code, which is the working folder of stages run in this process."""
    folder = shutil.copytree(small, tmp_path_factory.mktemp("here") / "project")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{folder}/mlflow.db")
        yield Project(folder)


@pytest.fixture
def stage(here):
    def run(name, *args, status=0):
        command = importlib.import_module(f"pipelines.{name}").main
        result = CliRunner().invoke(command, args, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run
