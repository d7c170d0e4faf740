"""Predict how a multilingual model scores where it was never tested.

Each name below is imported on first use, so that importing perfpred costs nothing.
"""

from perfpred.errors import InputError, PerfpredError
from perfpred.version import __version__
lazy from perfpred.collect import collect_scores
lazy from perfpred.collect.profiles import build_profile
lazy from perfpred.evaluation import Evaluation, evaluate
lazy from perfpred.evaluation.tuning import tune
lazy from perfpred.planning import next_cells, next_languages, next_runs, plan
lazy from perfpred.predictors import TrainedPredictor, load, open_predictor, train
lazy from perfpred.ranking import rank
lazy from perfpred.report import write_report
lazy from perfpred.scores import ScoreTable, datasets, read_scores

__all__ = [
    "Evaluation",
    "InputError",
    "PerfpredError",
    "ScoreTable",
    "TrainedPredictor",
    "__version__",
    "build_profile",
    "collect_scores",
    "datasets",
    "evaluate",
    "load",
    "next_cells",
    "next_languages",
    "next_runs",
    "open_predictor",
    "plan",
    "rank",
    "read_scores",
    "train",
    "tune",
    "write_report",
]
