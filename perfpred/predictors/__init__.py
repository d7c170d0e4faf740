"""Predictors: fitting, asking, saving and loading."""

from perfpred.predictors.base import Predictor
from perfpred.predictors.registry import PREDICTORS, ProfileSource, choose_profile, make_predictor
from perfpred.predictors.trained import TrainedPredictor, load, train

__all__ = [
    "PREDICTORS",
    "Predictor",
    "ProfileSource",
    "TrainedPredictor",
    "choose_profile",
    "load",
    "make_predictor",
    "train",
]
