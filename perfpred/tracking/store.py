"""Reach MLflow's store, and give runs inside this project an experiment of their own.

MLflow imports this module while it is half loaded, so MLflow is imported lazily.
"""

import socket
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies

lazy import mlflow
lazy from filelock import FileLock
lazy from mlflow import MlflowClient, MlflowException
lazy from sqlalchemy.exc import SQLAlchemyError

from perfpred.errors import PerfpredError
from perfpred.files import new_file
from perfpred.tracking.views import view_tags

EXPERIMENT = "perfpred"
SQLITE = "sqlite:///"
PORTS = {"http": 80, "https": 443, "postgresql": 5432, "mysql": 3306}
TIMEOUT = 5


class ProjectExperiment:
    """The `mlflow.default_experiment_provider` plug-in; it answers only in the project's folder.

    `mlflow run` creates its run before any of our code starts, so this is the one place where we
    can choose the experiment and make the store ready. A named experiment still wins.
    """

    def in_context(self) -> bool:
        project = Path("MLproject")
        return project.is_file() and b"name: perfpred" in project.read_bytes().splitlines()

    def get_experiment_id(self) -> str:
        try:
            connect()
        except PerfpredError as error:
            # MLflow swallows a plug-in's exceptions, and would then retry for minutes.
            raise SystemExit(f"Error: {error}") from None
        return _experiment_id()


def connect() -> None:
    """Create a missing SQLite store, or fail within seconds if the store's server is away."""
    uri = mlflow.get_tracking_uri()
    if uri.startswith(SQLITE):
        _create(Path(unquote(uri.removeprefix(SQLITE).partition("?")[0])))
    else:
        _knock(uri)


def _create(database: Path) -> None:
    """Build the store aside, since MLflow's own set-up survives neither a kill nor a rival."""
    if database.exists():
        return
    try:
        with FileLock(f"{database}.lock"):
            if not database.exists():
                with new_file(database) as scratch:
                    MlflowClient(f"{SQLITE}{scratch}")
    except (OSError, SQLAlchemyError, MlflowException) as error:
        raise PerfpredError(
            f"Cannot create {database} ({str(error).splitlines()[0]}). "
            "Check that the folder is writable and the disk has room."
        ) from error


def _knock(uri: str) -> None:
    address = urlsplit(uri)
    scheme = address.scheme.partition("+")[0]
    if scheme not in PORTS or not address.hostname or scheme in getproxies():
        return
    try:
        port = address.port or PORTS[scheme]
    except ValueError:
        raise PerfpredError("The port in MLFLOW_TRACKING_URI is not a number.") from None
    try:
        socket.create_connection((address.hostname, port), TIMEOUT).close()
    except OSError as error:
        raise PerfpredError(
            f"Cannot reach the MLflow store at {address.hostname}:{port} ({error}). "
            "Start it, or unset MLFLOW_TRACKING_URI to keep runs in this folder."
        ) from None


def _experiment_id() -> str:
    client = MlflowClient()
    if client.get_experiment_by_name(EXPERIMENT) is None:
        try:
            return client.create_experiment(EXPERIMENT, tags=view_tags())
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":  # A rival run came first.
                raise
    experiment = client.get_experiment_by_name(EXPERIMENT)
    if experiment.lifecycle_stage == "deleted":  # Its name stays taken, so no other can have it.
        client.restore_experiment(experiment.experiment_id)
    return experiment.experiment_id
