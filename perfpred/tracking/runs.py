"""Open runs, and log the plain things that results consist of."""

import math
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mlflow
import pandas as pd
from mlflow.data.pandas_dataset import from_pandas
lazy from matplotlib.figure import Figure

from perfpred.errors import PerfpredError
from perfpred.features import Profile
from perfpred.files import safe_name, write_csv
from perfpred.scores import CELL, ScoreTable
from perfpred.scores.writing import long_form
from perfpred.tracking.store import connect
from perfpred.version import __version__

COMMIT = "mlflow.source.git.commit"
INHERITED = ("task", "model", "data_hash", COMMIT)
"""The tags that a nested run takes from its parent, so that it too leads back to its table."""


@contextmanager
def open_run(name: str, **tags: str) -> Iterator[str]:
    """Start a run, nested in the active one if there is one, and yield its id.

    Under `mlflow run`, the first one opened is the run that MLflow made. An error in the block
    leaves the run FAILED, and a kill leaves it RUNNING.
    """
    try:
        if parent := mlflow.active_run():
            known = mlflow.get_run(parent.info.run_id).data.tags
            tags = {tag: known[tag] for tag in INHERITED if tag in known} | tags
        else:
            connect()
        with mlflow.start_run(run_name=name[:200], nested=bool(parent), tags=tags) as run:
            yield run.info.run_id
    except mlflow.MlflowException as error:
        raise PerfpredError(f"MLflow failed: {error.message.splitlines()[0]}") from error


@contextmanager
def current_run(stage: str, task: str) -> Iterator[None]:
    """Stay in the active run, or open one for the block."""
    if mlflow.active_run():
        yield
    else:
        with open_run(f"{stage} {task}", stage=stage):
            yield


def describe(table: ScoreTable, profile: Profile | None = None, **tags: str) -> None:
    """Say in the run's tags and inputs which scores it is about."""
    about = {"task": table.name, "data_hash": table.hash, "perfpred": __version__}
    if profile:
        about |= {"model": profile.name, "profile_hash": profile.hash}
    mlflow.set_tags(about | tags)
    scores = table.frame[[*CELL, "score"]]
    mlflow.log_input(from_pandas(scores, name=table.name, digest=table.hash, targets="score"))


def describe_several(tables: Sequence[ScoreTable]) -> None:
    """Tag a run that sums up nested ones with the hashes of their scores."""
    mlflow.set_tag("data_hash", ", ".join(table.hash for table in tables))


def log_scores(table: ScoreTable) -> None:
    """Keep the exact table with the run, as `scores.csv`."""
    with artifact("scores.csv") as path:
        write_csv(path, long_form(table))


def log_params(params: Mapping[str, Any]) -> None:
    """Log the parameters that have a value, except those that `mlflow run` has logged already."""
    logged = mlflow.get_run(mlflow.active_run().info.run_id).data.params
    mlflow.log_params(
        {
            name: ",".join(map(str, value)) if isinstance(value, list | tuple) else value
            for name, value in params.items()
            if name not in logged and value is not None
        }
    )


def log_metrics(metrics: Mapping[str, float], *, step: int = 0) -> None:
    """Log the finite metrics in one batch, under names that MLflow accepts."""
    finite = {name: value for name, value in metrics.items() if math.isfinite(value)}
    mlflow.log_metrics({_metric_name(name): value for name, value in finite.items()}, step=step)


def log_frame(frame: pd.DataFrame, name: str) -> None:
    """Log a frame as a CSV file."""
    with artifact(name) as path:
        write_csv(path, frame)


def log_pictures(pictures: Mapping[str, Figure]) -> None:
    """Log figures as PNG files under `pictures/`."""
    for name, figure in pictures.items():
        mlflow.log_figure(figure, f"pictures/{safe_name(name)}.png")


@contextmanager
def artifact(name: str) -> Iterator[Path]:
    """Yield a path for a file or folder, and log what the block writes there."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch, name)
        mlflow.log_artifacts(scratch)


def _metric_name(name: str) -> str:
    return "/".join(safe_name(part) for part in name.split("/", 1))
