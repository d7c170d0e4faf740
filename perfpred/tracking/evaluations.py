"""Record an evaluation: one run for the whole, and a nested one per predictor."""

from collections.abc import Mapping
from pathlib import Path

import mlflow
import pandas as pd

from perfpred.evaluation import Evaluation
from perfpred.evaluation.result import BASELINE
from perfpred.files import safe_name
from perfpred.predictors import TrainedPredictor, train
from perfpred.tracking import notes
from perfpred.tracking.runs import (
    artifact,
    current_run,
    describe,
    describe_several,
    log_frame,
    log_metrics,
    log_params,
    log_pictures,
    log_scores,
    open_run,
)
lazy from perfpred.report import write_report
lazy from perfpred.report.gallery import comparing_pictures, predictor_pictures
lazy from perfpred.tracking.models import log_importances, log_model


def log_evaluation(
    evaluation: Evaluation, *, trained: TrainedPredictor | None = None, report: bool = False
) -> None:
    """Log an evaluation in the active run, or in a new one.

    That run gets a summary, the scores, all held-out predictions, the pictures that are of no one
    predictor, and the metrics and model of the first, which is fitted to all the scores unless
    `trained` is given. With `report`, it gets that one's page too. Each predictor gets a nested run
    with its own metrics, predictions, importances and pictures.
    """
    table, signature = evaluation.table, evaluation.signature
    first = next(iter(signature["predictors"]))
    with current_run("evaluate", table.name):
        run = mlflow.active_run().info.run_id
        describe(table, evaluation.profile, predictor=first)
        log_params({**_settings(evaluation), "predictors": list(signature["predictors"])})
        log_metrics(evaluation.metrics(first))
        log_scores(table)
        mlflow.log_dict(dict(signature), "signature.json")
        for name in ("results", "by_language", "predictions", "skipped"):
            log_frame(getattr(evaluation, name), f"{name}.csv")
        log_pictures(comparing_pictures(evaluation))

        fitted, nested = {first: trained} if trained else {}, {}
        for name, params in signature["predictors"].items():
            if name not in fitted:
                options = {"model": evaluation.profile, "seed": signature["seed"]}
                fitted[name] = train(table, predictor=name, params=params, **options)
            with open_run(f"{name} on {table.name}", stage="result") as nested_run:
                _log_own(evaluation, fitted[name], run)
                nested[name] = nested_run, ""
        log_model(fitted[first])
        if report:
            with artifact(notes.REPORT) as page:
                models = signature.get("models", [None])
                write_report(fitted[first], page, model=models[0], coverage=signature["coverage"])
        notes.set_note(
            notes.headline([evaluation], first),
            f"{notes.link('Open the report', run, notes.REPORT)}. " * report
            + notes.links("Each predictor's pictures and predictions", nested),
            notes.errors([evaluation]),
        )


def log_overview(evaluations: Mapping[str, Evaluation]) -> None:
    """Sum up in the active run the evaluations of nested ones, which are given by their ids.

    It gets the means of the first predictor's metrics, all results, and a copy of each report.
    """
    run, (first, *others) = mlflow.active_run().info.run_id, evaluations.values()
    predictors = list(first.signature["predictors"])
    names = {nested: evaluation.table.name for nested, evaluation in evaluations.items()}
    describe_several([evaluation.table for evaluation in evaluations.values()])
    log_params({"tasks": list(names.values()), "predictors": predictors})
    metrics = pd.DataFrame(each.metrics(predictors[0]) for each in evaluations.values())
    log_metrics(metrics.mean(skipna=False).to_dict())
    results = {names[nested]: evaluation.results for nested, evaluation in evaluations.items()}
    log_frame(pd.concat(results, names=["task"]).reset_index("task"), "results.csv")
    reports = {name: (run, f"report-{safe_name(name)}.html") for name in names.values()}
    for nested, name in names.items():
        with artifact(reports[name][1]) as page:
            copy = mlflow.MlflowClient().download_artifacts(nested, notes.REPORT, str(page.parent))
            Path(copy).rename(page)
    notes.set_note(
        notes.headline([first, *others], predictors[0]),
        f"{notes.links('Open the report', reports)}. "
        + notes.links("Each table's run", {name: (nested, "") for nested, name in names.items()}),
        notes.errors([first, *others]),
        f"The first line and the metrics are the means of `{predictors[0]}`'s over the tables.",
    )


def _log_own(evaluation: Evaluation, trained: TrainedPredictor, parent: str) -> None:
    """Log all that is of one predictor."""
    name = trained.predictor.name
    log_result(evaluation, name)
    log_importances(trained)
    log_pictures(predictor_pictures(evaluation, trained.importances(), name))
    notes.set_note(
        notes.headline([evaluation], name),
        notes.link("Beside the other predictors", parent),
        notes.errors([evaluation], [name, BASELINE]),
    )


def log_result(evaluation: Evaluation, predictor: str) -> None:
    """Log one predictor's settings, predictions and metrics, named alike for every task."""
    describe(evaluation.table, evaluation.profile, predictor=predictor)
    log_params({**_settings(evaluation), **evaluation.signature["predictors"][predictor]})
    log_metrics(evaluation.metrics(predictor))
    for part in ("by_language", "predictions"):
        frame = getattr(evaluation, part)
        log_frame(frame[frame["predictor"] == predictor], f"{part}.csv")


def _settings(evaluation: Evaluation) -> dict[str, object]:
    return {name: evaluation.signature[name] for name in ("protocols", "coverage", "seed")}
