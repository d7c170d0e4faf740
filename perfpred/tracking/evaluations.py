"""Record an evaluation: one run for the whole, and a nested one per predictor."""

import mlflow

from perfpred.evaluation import Evaluation
from perfpred.predictors import TrainedPredictor, train
from perfpred.report import pictures
from perfpred.tracking.models import log_importances, log_model
from perfpred.tracking.runs import (
    current_run,
    describe,
    log_frame,
    log_metrics,
    log_params,
    log_pictures,
    log_scores,
    open_run,
)


def log_evaluation(evaluation: Evaluation, *, trained: TrainedPredictor | None = None) -> None:
    """Log an evaluation in the active run, or in a new one.

    That run gets the scores, the held-out predictions, the pictures, and the metrics and model of
    the first predictor, which is fitted to all the scores unless `trained` is given. Each
    predictor gets a nested run with its metrics and importances.
    """
    table, signature = evaluation.table, evaluation.signature
    first = next(iter(signature["predictors"]))
    with current_run("evaluate", table.name):
        describe(table, evaluation.profile, predictor=first)
        log_params({**_settings(evaluation), "predictors": list(signature["predictors"])})
        log_metrics(evaluation.metrics(first))
        # The UI shows this at the top of the run's page.
        errors = evaluation.results[["protocol", "predictor", "mae", "baseline_mae"]]
        mlflow.set_tag("mlflow.note.content", errors.to_markdown(index=False, floatfmt=".4f"))
        log_scores(table)
        mlflow.log_dict(dict(signature), "signature.json")
        for name in ("results", "by_language", "predictions", "skipped"):
            log_frame(getattr(evaluation, name), f"{name}.csv")

        fitted = {first: trained} if trained else {}
        for name, params in signature["predictors"].items():
            if name not in fitted:
                options = {"model": evaluation.profile, "seed": signature["seed"]}
                fitted[name] = train(table, predictor=name, params=params, **options)
            with open_run(f"{name} on {table.name}", stage="result"):
                log_result(evaluation, name)
                log_importances(fitted[name])
        log_importances(fitted[first])
        log_model(fitted[first])
        # The paper's picture is of its own four groups of features.
        importances = fitted.get("paper", fitted[first]).importances()
        log_pictures(pictures(evaluation, importances=importances))


def log_result(evaluation: Evaluation, predictor: str) -> None:
    """Log one predictor's settings and held-out metrics, named alike for every task."""
    describe(evaluation.table, evaluation.profile, predictor=predictor)
    log_params({**_settings(evaluation), **evaluation.signature["predictors"][predictor]})
    log_metrics(evaluation.metrics(predictor))


def _settings(evaluation: Evaluation) -> dict[str, object]:
    return {name: evaluation.signature[name] for name in ("protocols", "coverage", "seed")}
