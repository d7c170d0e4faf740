"""Learning curves: how each target's score grows with the data of a mix."""

from perfpred.predictors.auto.components.curves.fitted import LearningCurves, Posterior
from perfpred.predictors.auto.components.curves.quality import failed_runs

__all__ = ["LearningCurves", "Posterior", "failed_runs"]
