"""Measure predictors on held-out scores."""

from perfpred.evaluation.result import Evaluation
from perfpred.evaluation.run import default_protocols, evaluate

__all__ = ["Evaluation", "default_protocols", "evaluate"]
