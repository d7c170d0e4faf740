"""Scores on the scale of a learning curve, and the runs that no curve explains."""

import numpy as np

from perfpred.scores.matrix import Floats, Mask, ScoreMatrix, additive_effects

NEIGHBOURS, FAILURE_STDS, LEAST_FAILURE = 5, 6, 0.1
"""A run has failed if it is this many robust deviations, and this much, below its neighbours."""

FLAT = 1 / 3
"""Its targets also differ by at most this share of the usual: a poor pivot keeps their pattern."""

MAD_TO_STD = 1.48


class Quality:
    """Maps a matrix's scores to 0-1, with higher better."""

    def __init__(self, matrix: ScoreMatrix) -> None:
        self.sign, self.bounded = gain_sign(matrix), matrix.metric.bounded
        self.middle = float(np.nanmedian(matrix.scores)) or 1.0

    def __call__(self, scores: Floats) -> Floats:
        shares = scores if self.bounded else scores / (scores + self.middle)
        return shares if self.sign > 0 else 1 - shares

    def inverse(self, qualities: Floats) -> Floats:
        """Qualities as scores."""
        shares = qualities if self.sign > 0 else 1 - qualities
        if self.bounded:
            return shares
        return self.middle * shares / np.maximum(1 - shares, 1e-3)


def gain_sign(matrix: ScoreMatrix) -> int:
    """The way in which more data moves the scores: as the metric says, or else as they do."""
    if matrix.metric.higher_is_better is not None:
        return matrix.metric.sign
    totals = matrix.amounts.sum(axis=1).rank().to_numpy()
    gains = matrix.scores - np.nanmean(matrix.scores, axis=0)
    return 1 if np.nansum(gains.T * (totals - totals.mean())) >= 0 else -1


def failed_runs(matrix: ScoreMatrix) -> Mask:
    """Which runs score flat and far below those with a little less data, or 0 throughout.

    A run with the least data may simply have too little, so only the second test applies to it.
    One that does better than usual in a language that it was trained on has not failed.
    """
    qualities = Quality(matrix)(matrix.scores)
    offsets, totals = additive_effects(qualities)[0], matrix.amounts.sum(axis=1).to_numpy()
    order, drops = np.argsort(totals, kind="stable"), np.zeros(len(totals))
    for run, end in enumerate(np.searchsorted(totals[order], totals, side="right")):
        near = order[max(end - NEIGHBOURS - 1, 0) : end]
        if len(near := near[near != run]):
            drops[run] = np.median(offsets[near]) - offsets[run]
    std = MAD_TO_STD * np.median(np.abs(drops - np.median(drops)))
    blank = np.nanmax(qualities, axis=1) == 0
    spreads = np.nanstd(qualities, axis=1)
    far = (drops > max(LEAST_FAILURE, FAILURE_STDS * std)) & (spreads <= FLAT * np.median(spreads))
    learned = (matrix.own & (qualities > np.nanmedian(qualities, axis=0))).any(axis=1)
    return (far & ~learned) | (blank & (blank.mean() < 0.5))
