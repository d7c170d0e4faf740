"""Turn held-out errors into quantiles (method.md, equation 11).

The errors of one language, or of one run, move together, so the sample size that sets the safety
margin is nearer the number of languages or runs than the number of cells.
"""

from dataclasses import dataclass

import numpy as np
lazy from scipy import special

from perfpred.predictors.prediction import COVERAGES, Prediction
from perfpred.scores.matrix import Floats, Positions

ENOUGH, FEWEST = 10, 3
"""How many held-out cases show a 90% interval by themselves, and how many show anything."""


@dataclass(frozen=True)
class Calibration:
    """The quantiles of an error at `LEVELS`, in units of an estimate's standard deviation."""

    quantiles: Floats
    cases: int

    @classmethod
    def of(cls, errors: Floats, groups: Positions) -> Calibration:
        """Calibrate on standardised held-out errors; each group is one case, of equal weight."""
        _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        if len(sizes) < FEWEST:
            return UNKNOWN
        size, weights = np.abs(errors), 1 / sizes[group]
        count = effective_sample_size(size, group, sizes)
        levels = COVERAGES * (count + 1) / count
        seen = np.quantile(size, np.minimum(levels, 1), weights=weights, method="inverted_cdf")
        # Past what the cases can show, a Student's t with their deviation takes over.
        std = np.sqrt(np.average(size**2, weights=weights) * (count + 1) / count)
        tail = std * special.stdtrit(count - 1, (1 + COVERAGES) / 2)
        widths = np.where((levels > 1) | (count < ENOUGH), np.maximum(seen, tail), seen)
        return cls.symmetric(widths, len(sizes))

    @classmethod
    def symmetric(cls, widths: Floats | float, cases: int) -> Calibration:
        """From the half-width at each of `COVERAGES`; infinite where nothing is known."""
        above = np.maximum.accumulate(np.broadcast_to(widths, len(COVERAGES))[1:])
        return cls(np.r_[-above[::-1], 0, above], cases)

    def predict(self, mean: Floats, std: Floats | float, highest: float) -> Prediction:
        """The distribution around each estimate, cut off at 0 and at `highest`."""
        # Stored level by level, since every figure reads whole levels.
        quantiles = np.multiply.outer(self.quantiles, np.broadcast_to(std, len(mean)))
        quantiles += mean
        return Prediction(quantiles.clip(0, highest, out=quantiles).T)


EXACT, UNKNOWN = Calibration.symmetric(0.0, 0), Calibration.symmetric(np.inf, 0)
"""The calibration of a score that is simply known, and that where too little could be held out."""


def effective_sample_size(values: Floats, group: Positions, sizes: Positions) -> float:
    """How many independent values these count for, from their intraclass correlation."""
    if values.var() < 1e-18 or len(sizes) == len(values):
        return len(sizes)
    means = np.bincount(group, values) / sizes
    within = ((values - means[group]) ** 2).sum() / (len(values) - len(sizes))
    correlation = np.clip(1 - within / values.var(ddof=1), 0, 1)
    return len(values) / (1 + (sizes.mean() - 1) * correlation)
