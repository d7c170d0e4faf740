"""The predictive distribution, from which every figure of an answer derives."""

from dataclasses import dataclass

import numpy as np

from perfpred.scores.matrix import Floats

COVERAGES = np.r_[np.linspace(0, 0.99, 100), 0.995, 0.999]
LEVELS = np.r_[1 - COVERAGES[:0:-1], 1 + COVERAGES] / 2
"""The levels of every prediction's quantiles: the ends of the central intervals of `COVERAGES`."""

MEDIAN = len(LEVELS) // 2

LIKELY = 0.9
"""Reaching a threshold is likely from this probability, and unlikely up to its complement."""

NORMAL_90 = 1.645
ROUNDING = 1e-9
"""A score this near a threshold reaches it, whatever the scale that it was converted from."""


@dataclass(frozen=True)
class Prediction:
    """A row per cell of ascending quantiles at `LEVELS`, on the stored scale and inside its range.

    The quantiles need not be symmetric, and the distribution is linear between them (method.md,
    equation 12). A `sign` is 1 where higher scores are better, and -1 where lower ones are.
    """

    quantiles: Floats

    @property
    def median(self) -> Floats:
        """The point prediction."""
        return self.quantiles[:, MEDIAN].copy()

    @property
    def std(self) -> Floats:
        """That of a normal distribution whose 90% interval reaches as far as this one's."""
        lower, upper = self.interval(0.9)
        return np.maximum(upper - self.median, self.median - lower) / NORMAL_90

    @property
    def error(self) -> Floats:
        """The expected absolute error of the median."""
        shares = np.diff(np.r_[0, (LEVELS[1:] + LEVELS[:-1]) / 2, 1])
        return np.abs(self.quantiles - self.quantiles[:, [MEDIAN]]) @ shares

    def quantile(self, level: float) -> Floats:
        """Each cell's quantile at any level."""
        place = round(float(np.interp(level, LEVELS, np.arange(len(LEVELS)))), 9)
        below, above = self.quantiles[:, int(place)], self.quantiles[:, int(np.ceil(place))]
        return below + place % 1 * (above - below)

    def interval(self, coverage: float) -> tuple[Floats, Floats]:
        """The ends of the central interval."""
        return self.quantile((1 - coverage) / 2), self.quantile((1 + coverage) / 2)

    def cdf(self, score: float) -> Floats:
        """The probability of at most this score; 0 or 1 only for a score that is simply known."""
        quantiles, cells = self.quantiles, np.arange(len(self.quantiles))
        place = (quantiles <= score).sum(axis=1, dtype=np.int16)
        before, after = np.maximum(place - 1, 0), np.minimum(place, len(LEVELS) - 1)
        below, above = quantiles[cells, before], quantiles[cells, after]
        share = (score - below) / np.where(above > below, above - below, np.inf)
        level = LEVELS[before] + share * (LEVELS[after] - LEVELS[before])
        return np.where(quantiles[:, 0] == quantiles[:, -1], place > 0, level)

    def probability(self, threshold: float, sign: int) -> Floats:
        """That of a score at least as good as the threshold.

        It is NaN where nothing is known: where the narrowest interval is already the widest.
        """
        at_most = self.cdf(threshold - sign * ROUNDING)
        lowest, below, above, highest = self.quantiles[:, [0, MEDIAN - 1, MEDIAN + 1, -1]].T
        unknown = (lowest == below) & (above == highest) & (lowest < highest)
        return np.where(unknown, np.nan, 1 - at_most if sign > 0 else at_most)

    def verdict(self, threshold: float, sign: int, coverage: float) -> np.ndarray:
        """`likely` or `unlikely` if the probability and the whole interval both say so."""
        probability = self.probability(threshold, sign)
        worst, best = (sign * (end - threshold) for end in self.interval(coverage)[::sign])
        likely = (probability >= LIKELY) & (worst >= -ROUNDING)
        unlikely = (probability <= 1 - LIKELY) & (best <= ROUNDING)
        return np.array(["test first", "likely", "unlikely"], object)[likely + 2 * unlikely]
