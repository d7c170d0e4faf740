"""Predict how a multilingual model scores where it was never tested.

Each name below is imported on first use, so that importing perfpred costs nothing.
"""

from typing import TYPE_CHECKING

from perfpred.errors import InputError, PerfpredError
from perfpred.exports import lazy
from perfpred.version import __version__

if TYPE_CHECKING:
    from perfpred.collect import collect_scores as collect_scores
    from perfpred.collect.profiles import build_profile as build_profile
    from perfpred.evaluation import Evaluation as Evaluation
    from perfpred.evaluation import evaluate as evaluate
    from perfpred.evaluation.tuning import tune as tune
    from perfpred.planning import next_cells as next_cells
    from perfpred.planning import next_languages as next_languages
    from perfpred.planning import next_runs as next_runs
    from perfpred.planning import plan as plan
    from perfpred.predictors import TrainedPredictor as TrainedPredictor
    from perfpred.predictors import load as load
    from perfpred.predictors import open_predictor as open_predictor
    from perfpred.predictors import train as train
    from perfpred.ranking import rank as rank
    from perfpred.report import write_report as write_report
    from perfpred.scores import ScoreTable as ScoreTable
    from perfpred.scores import datasets as datasets
    from perfpred.scores import read_scores as read_scores

_HOMES = {
    "Evaluation": "evaluation",
    "ScoreTable": "scores",
    "TrainedPredictor": "predictors",
    "build_profile": "collect.profiles",
    "collect_scores": "collect",
    "datasets": "scores",
    "evaluate": "evaluation",
    "load": "predictors",
    "next_cells": "planning",
    "next_languages": "planning",
    "next_runs": "planning",
    "open_predictor": "predictors",
    "plan": "planning",
    "rank": "ranking",
    "read_scores": "scores",
    "train": "predictors",
    "tune": "evaluation.tuning",
    "write_report": "report",
}

__all__ = ["InputError", "PerfpredError", "__version__"]
__all__ += list(_HOMES)
__getattr__ = lazy(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
