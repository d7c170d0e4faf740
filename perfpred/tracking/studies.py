"""Record a study: one run for the whole, and a nested one per trial."""

from perfpred.evaluation.tuning import Tuning
from perfpred.predictors.tuned import Trial
from perfpred.tracking.evaluations import log_result
from perfpred.tracking.runs import (
    current_run,
    describe,
    log_frame,
    log_metrics,
    log_params,
    log_scores,
    open_run,
)


def log_trial(trial: Trial) -> None:
    """Log a trial as a run of its own, nested in the active one. Pass it to `tune` as `on_trial`.

    Its error guided the study, so it is named `trial_mae`, apart from the held-out errors.
    """
    tags = {"stage": "trial", "state": trial.state, "resumed": str(trial.resumed).lower()}
    with open_run(f"trial {trial.number}", **tags):
        log_params(trial.params)
        log_metrics({"trial_mae": trial.mae, "seconds": trial.seconds})


def log_tuning(tuning: Tuning) -> None:
    """Log the chosen settings, the history and the held-out gain in the active run, or a new one.

    `tuned` and `paper` each get a nested run with their errors on the same held-out folds.
    """
    evaluation, history = tuning.evaluation, tuning.history
    table = evaluation.table
    with current_run("tune", table.name):
        describe(table, evaluation.profile, predictor="tuned", study=tuning.study)
        log_params({**tuning.params, "kept_defaults": tuning.kept_defaults})
        shares = {f"importance/{name}": share for name, share in tuning.importances.to_numpy()}
        log_metrics({**evaluation.metrics("tuned"), **tuning.metrics(), **shares})
        complete = history[history["state"] == "complete"]
        for number, best in zip(complete["number"], complete["mae"].cummin(), strict=True):
            log_metrics({"best_trial_mae": best}, step=number)
        log_scores(table)
        log_frame(history, "history.csv")
        log_frame(tuning.importances, "importances.csv")
        log_frame(evaluation.predictions, "predictions.csv")
        for name in ("paper", "tuned"):
            with open_run(f"{name} on {table.name}", stage="tuning result"):
                log_result(evaluation, name)
