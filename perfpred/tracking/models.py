"""Log a trained predictor as an MLflow model, and fetch it again."""

import re
import tempfile
from importlib.metadata import requires
from pathlib import Path

import mlflow
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

from perfpred.errors import InputError
from perfpred.predictors import TrainedPredictor, load
from perfpred.tracking.runs import (
    current_run,
    describe,
    log_frame,
    log_metrics,
    log_params,
    log_scores,
)
from perfpred.tracking.store import connect

HERE = Path(__file__).parent
SAVED = "predictor"


def log_predictor(trained: TrainedPredictor, *, register: str | None = None) -> str:
    """Log a predictor in the active run, or in a new one, and return the model's URI.

    `register` is a name in the model registry, or `NAME@ALIAS` to point an alias at it too.
    """
    predictor = trained.predictor
    with current_run("train", trained.table.name):
        describe(trained.table, trained.profile, predictor=predictor.name)
        log_params({"seed": predictor.seed, **predictor.params})
        log_scores(trained.table)
        log_importances(trained)
        uri = log_model(trained)
        if register:
            name, _, alias = register.partition("@")
            version = mlflow.register_model(uri, name).version
            if alias:
                mlflow.MlflowClient().set_registered_model_alias(name, alias, version)
    return uri


def log_importances(trained: TrainedPredictor) -> None:
    """Log each feature's importance as a file, and each group's sum as a metric."""
    importances = trained.importances()
    if len(importances):
        log_frame(importances, "importances.csv")
        groups = importances.groupby("group")["importance"].sum()
        log_metrics({f"importance/{group}": share for group, share in groups.items()})


def log_model(trained: TrainedPredictor) -> str:
    """Log a pyfunc model that takes languages and mixes. It holds code and data, and no pickle."""
    with tempfile.TemporaryDirectory() as scratch:
        trained.save(Path(scratch, SAVED))
        logged = mlflow.pyfunc.log_model(
            name=re.sub(r"[^\w-]+", "-", f"{trained.predictor.name}-{trained.table.name}"),
            python_model=str(HERE / "served.py"),
            artifacts={SAVED: str(Path(scratch, SAVED))},
            signature=_signature(),
            input_example=_example(trained),
            # perfpred is on no package index, so the model carries it and names what it needs.
            code_paths=[str(HERE.parent)],
            pip_requirements=[
                need for need in requires("perfpred") or [] if "extra ==" not in need
            ],
        )
    return logged.model_uri


def load_logged(uri: str) -> TrainedPredictor:
    """The predictor in a logged model, such as `models:/NAME@ALIAS`. None of its code is run."""
    connect()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            folder = mlflow.artifacts.download_artifacts(uri, dst_path=scratch)
        except mlflow.MlflowException as error:
            raise InputError(f"Cannot fetch the model {uri}: {error.message}") from error
        return load(Path(folder, "artifacts", SAVED))


def _signature() -> ModelSignature:
    optional = [ColSpec("string", name, False) for name in ("mix", "pivot", "model", "task")]
    scores = [ColSpec("double", name) for name in ("predicted", "lower", "upper")]
    verdicts = [ColSpec("double", "probability", False), ColSpec("string", "verdict", False)]
    target = ColSpec("string", "target")
    return ModelSignature(
        inputs=Schema([target, *optional]),
        outputs=Schema([target, *optional, *scores, ColSpec("string", "basis"), *verdicts]),
        params=ParamSchema(
            [ParamSpec("coverage", "double", 0.9), ParamSpec("threshold", "double", None)]
        ),
    )


def _example(trained: TrainedPredictor) -> pd.DataFrame:
    cells = trained.table.to_frame().head(3)[["model", "task", "mix", "target"]]
    needed = [column for column in ("model", "task") if trained.table.frame[column].nunique() > 1]
    return cells[needed + ["mix"] * bool(trained.table.pivots) + ["target"]]
