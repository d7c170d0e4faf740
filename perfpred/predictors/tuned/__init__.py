"""The paper's predictor with settings chosen by an Optuna study. Optuna loads when one runs."""

from perfpred.predictors.tuned.predictor import Tuned
from perfpred.predictors.tuned.search import Search
from perfpred.predictors.tuned.trial import Trial

__all__ = ["Search", "Trial", "Tuned"]
