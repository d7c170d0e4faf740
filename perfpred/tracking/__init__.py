"""Record results in MLflow. Nothing else in perfpred starts a run.

MLflow imports this package for its plug-in while MLflow itself is half loaded, so the exports are
imported on first use.
"""

from perfpred.exports import lazy

_EXPORTS = {
    "open_run": "runs",
    "log_evaluation": "evaluations",
    "log_tuning": "studies",
    "log_trial": "studies",
    "log_ranking": "rankings",
    "log_predictor": "models",
    "load_logged": "models",
}
__all__ = list(_EXPORTS)
__getattr__ = lazy(__name__, {name: f"tracking.{home}" for name, home in _EXPORTS.items()})
