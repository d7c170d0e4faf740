"""Predictors: fitting, asking, saving and loading."""

from perfpred.predictors.base import Predictor
from perfpred.predictors.models import ProfileSource, choose_profile, read_for
from perfpred.predictors.registry import PREDICTORS, make_predictor
from perfpred.predictors.trained import (
    PredictorSource,
    TrainedPredictor,
    load,
    open_predictor,
    train,
)

__all__ = [
    "PREDICTORS",
    "Predictor",
    "PredictorSource",
    "ProfileSource",
    "TrainedPredictor",
    "choose_profile",
    "load",
    "make_predictor",
    "open_predictor",
    "read_for",
    "train",
]
