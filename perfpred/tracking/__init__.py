"""Record results in MLflow. Nothing else in perfpred starts a run.

MLflow imports this package for its plug-in while MLflow itself is half loaded, so the exports are
imported on first use.
"""

import importlib
from typing import Any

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


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_EXPORTS[name]}"), name)
