"""A scale without bounds, on which effects add up better than on that of the scores."""

import numpy as np

from perfpred.logistic import expit
from perfpred.scores.matrix import Floats, ScoreMatrix

MARGIN = 0.02
"""Keeps the logit of 0 or 1 finite; for the log, it is a share of the median score."""

MOST_LOG = 50
"""Keeps an exponential finite."""


class Link:
    """The logit for a bounded metric, and the log for an unbounded one."""

    def __init__(self, matrix: ScoreMatrix) -> None:
        self.bounded = matrix.metric.bounded
        self.offset = 0 if self.bounded else MARGIN * np.nanmedian(matrix.scores) or MARGIN

    def __call__(self, scores: Floats) -> Floats:
        if not self.bounded:
            return np.log(np.maximum(scores, 0) + self.offset)
        share = MARGIN + (1 - 2 * MARGIN) * np.clip(scores, 0, 1)
        return np.log(share / (1 - share))

    def inverse(self, values: Floats) -> Floats:
        """Linked values as scores."""
        if not self.bounded:
            return np.maximum(np.exp(np.minimum(values, MOST_LOG)) - self.offset, 0)
        return np.clip((expit(values) - MARGIN) / (1 - 2 * MARGIN), 0, 1)

    def std(self, values: Floats, std: Floats | float) -> Floats:
        """Standard deviations of linked values, as they show in the scores."""
        return (self.inverse(values + std) - self.inverse(values - std)) / 2

    def magnitude(self, scores: Floats) -> Floats:
        """What errors are proportional to: the score itself if it has no bound, else 1."""
        return np.ones_like(scores) if self.bounded else np.abs(scores) + self.offset
