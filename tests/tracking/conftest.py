import shutil

import mlflow
import pytest

from perfpred.predictors import train
from perfpred.scores import read_scores
from perfpred.tracking.store import connect


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{folder}/mlflow.db")
        connect()
    return folder / "mlflow.db"


@pytest.fixture
def client(empty_store, tmp_path, monkeypatch):
    """A client of an empty store in the working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{shutil.copy(empty_store, tmp_path)}")
    return mlflow.MlflowClient()


@pytest.fixture(scope="session")
def table():
    """Twelve of the bundled mixes on eight targets."""
    whole = read_scores("sib200/xlmr-mixes")
    mixes, targets = list(whole.mixes)[::25], whole.targets[::13]
    return whole.take((whole.frame["mix"].isin(mixes) & whole.frame["target"].isin(targets)).values)


@pytest.fixture(scope="session")
def trained(table):
    return train(table, predictor="paper", params={"n_estimators": 5})


@pytest.fixture
def runs(client):
    """The store's runs by name."""
    return lambda: {run.info.run_name: run for run in client.search_runs(["0"])}
