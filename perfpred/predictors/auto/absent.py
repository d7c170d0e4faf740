"""Answer where a model lacks the task and the task lacks the language (equation 21)."""

import numpy as np

from perfpred.predictors.auto.gaussian import spaced
from perfpred.predictors.auto.link import Link
from perfpred.scores.matrix import Floats, Positions, ScoreMatrix

MOST_SLOPE, RIDGE = 2, 0.05
"""A model may fall off at most this much faster than the typical one, and the slope leans to 1."""

MOST_ANCHORS = 30


def anchors(matrix: ScoreMatrix) -> Positions:
    """Some columns, spread over the task's levels."""
    return np.argsort(matrix.effects[1], kind="stable")[spaced(len(matrix.targets), MOST_ANCHORS)]


def in_new_task(matrix: ScoreMatrix, typical: Floats, own: Floats) -> Floats:
    """A model's quantiles in new languages, from the `typical` run's there.

    `own` has its quantiles in the `anchors`. Its line on their levels carries the typical run
    over, and the two uncertainties add in squares.
    """
    link, levels = Link(matrix), matrix.effects[1][anchors(matrix)]
    typical, own, levels = link(typical), link(own), link(levels)
    middle, centred = typical.shape[1] // 2, levels - levels.mean()
    slope = np.clip((centred @ own[:, middle] + RIDGE) / (centred @ centred + RIDGE), 0, MOST_SLOPE)
    medians = own[:, middle].mean() + slope * (typical[:, [middle]] - levels.mean())
    of_language = max(slope, 1) * (typical - typical[:, [middle]])
    deviations = np.hypot(of_language, (own - own[:, [middle]]).mean(axis=0))
    return link.inverse(medians + np.sign(np.arange(typical.shape[1]) - middle) * deviations)
