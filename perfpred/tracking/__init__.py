"""Record results in MLflow. Nothing else in perfpred starts a run.

MLflow imports this package for its plug-in while MLflow itself is half loaded, so the exports are
imported on first use.
"""

lazy from perfpred.tracking.evaluations import log_evaluation
lazy from perfpred.tracking.models import load_logged, log_predictor
lazy from perfpred.tracking.rankings import log_ranking
lazy from perfpred.tracking.runs import open_run
lazy from perfpred.tracking.studies import log_trial, log_tuning

__all__ = [
    "load_logged",
    "log_evaluation",
    "log_predictor",
    "log_ranking",
    "log_trial",
    "log_tuning",
    "open_run",
]
