"""Any metric's scores as the prior takes them: on 0-1, with higher being better (equation 16)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from perfpred.scores import Metric
from perfpred.scores.matrix import Floats
from perfpred.scores.metrics import presumed

USUAL_ERROR = 0.2
"""Errors grow by factors, so smaller ones are moved here on the logit scale, where scores fall."""

OVER_MEDIAN, OVER_HIGHEST = 10, 1.5
"""A score with no bound is given one: these multiples of the median and the highest, the larger."""


@dataclass(frozen=True)
class Orientation:
    """A score is divided by `ceiling`, its odds multiplied by `odds`, and an error turned round."""

    sign: int = 1
    ceiling: float = 1.0
    odds: float = 1.0

    @classmethod
    def of(cls, metric: Metric, scores: Floats, sign: int) -> Self:
        """For a run with these stored scores, where `sign` says which way is better."""
        median, ceiling = max(float(np.median(scores)), 1e-4), 1.0
        if not metric.bounded:
            is_rate = metric.higher_is_better is False and presumed(metric.name).percent
            natural = 1 if is_rate else OVER_MEDIAN * median if sign < 0 else median
            ceiling = max(natural, OVER_HIGHEST * scores.max())
        share = min(median / ceiling, USUAL_ERROR) if sign < 0 else USUAL_ERROR
        return cls(sign, ceiling, USUAL_ERROR / (1 - USUAL_ERROR) * (1 - share) / share)

    def __call__(self, scores: Floats) -> Floats:
        shares = _times_odds(np.minimum(scores / self.ceiling, 1), self.odds)
        return shares if self.sign > 0 else 1 - shares

    def inverse(self, values: Floats) -> Floats:
        """The stored scores."""
        return self.ceiling * _times_odds(values if self.sign > 0 else 1 - values, 1 / self.odds)


def _times_odds(shares: Floats, factor: float) -> Floats:
    return shares if factor == 1 else factor * shares / (1 + (factor - 1) * shares)
