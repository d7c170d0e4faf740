"""Turn held-out errors into intervals and probabilities.

This is split conformal prediction on scaled errors, with one change that libraries do not offer:
the errors of one language, or of one run, move together, so the sample size that sets the safety
margin is nearer the number of languages or runs than the number of cells.
"""

from dataclasses import dataclass

import numpy as np

from perfpred.predictors.sheets import Floats, Positions

COVERAGES = np.r_[np.linspace(0, 0.99, 100), 0.995, 0.999]

ENOUGH, FEWEST = 10, 3
"""How many held-out cases show a 90% interval by themselves, and how many show anything."""


@dataclass(frozen=True)
class Calibration:
    """The half-width at each of `COVERAGES`, in units of a prediction's scale."""

    widths: Floats
    cases: int

    @classmethod
    def of(cls, errors: Floats, groups: Positions) -> "Calibration":
        """Calibrate on scaled held-out errors; each group is one case, of equal weight."""
        from scipy import special

        _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        cases = len(sizes)
        if cases < FEWEST:
            return cls.unknown()
        size, weights = np.abs(errors), 1 / sizes[group]
        worth = _independent(size, group, sizes)
        levels = COVERAGES * (worth + 1) / worth
        seen = np.quantile(size, np.minimum(levels, 1), weights=weights, method="inverted_cdf")
        # Past what the cases can show, a Student's t with their spread takes over.
        spread = np.sqrt(np.average(size**2, weights=weights) * (worth + 1) / worth)
        tail = spread * special.stdtrit(worth - 1, (1 + COVERAGES) / 2)
        widths = np.where((levels > 1) | (worth < ENOUGH), np.maximum(seen, tail), seen)
        widths[0] = 0
        return cls(np.maximum.accumulate(widths), cases)

    @classmethod
    def unknown(cls) -> "Calibration":
        """The calibration where too little could be held out."""
        return cls(np.full(len(COVERAGES), np.inf), 0)

    @classmethod
    def exact(cls) -> "Calibration":
        """The calibration of a score that is simply known."""
        return cls(np.zeros(len(COVERAGES)), ENOUGH)

    def width(self, coverage: float) -> float:
        """The half-width that holds this share of errors; infinite if nothing could be held out."""
        return float(np.interp(coverage, COVERAGES, self.widths)) if self.cases else np.inf

    def chance_of_reaching(self, margin: Floats) -> Floats:
        """The probability that a score reaches a threshold `margin` scales below its prediction."""
        if not self.cases:
            return np.full_like(margin, np.nan)
        if not self.widths.any():
            return (margin >= -1e-12).astype(float)
        return 0.5 + np.sign(margin) * np.interp(np.abs(margin), self.widths, COVERAGES) / 2


def _independent(size: Floats, group: Positions, counts: Positions) -> float:
    """How many independent errors these are worth, from their intraclass correlation."""
    if size.var() < 1e-18 or len(counts) == len(size):
        return len(counts)
    means = np.bincount(group, size) / counts
    within = ((size - means[group]) ** 2).sum() / (len(size) - len(counts))
    together = np.clip(1 - within / size.var(ddof=1), 0, 1)
    return len(size) / (1 + (counts.mean() - 1) * together)
