"""Average ranks, with bootstrap intervals."""

import numpy as np
import pandas as pd
from scipy import stats

from perfpred.ranking.blocks import DRAWS, Array, BlockDesign, Ties, Weigh

RESAMPLES = 2000
FEWEST_UNITS = 5
"""Fewer units than this say too little about their own spread for an interval."""


def average_ranks(
    design: BlockDesign, *, ties: Ties, weigh: Weigh, confidence: float, seed: int
) -> tuple[pd.DataFrame, Array]:
    """Each model's `average_rank`, `lower` and `upper`, and the ranks behind them.

    The design must be shared. Where scores are predicted, a rank is its mean over their draws, and
    each resample takes one of the draws.
    """
    rng = np.random.default_rng(seed)
    pooling = design.pooling(weigh)
    units = pooling.shape[0]
    draws = DRAWS if design.predicted.any() else 1
    total, resampled = np.zeros(design.scores.shape), []
    for ranks in design.draw_ranks(ties, rng):
        total += ranks
        pooled = _content_order(pooling @ ranks)
        for _ in range(RESAMPLES // draws):
            counts = np.bincount(rng.integers(units, size=units), minlength=units)
            resampled.append(counts @ pooled / units)
    ranks = total / draws
    lower, upper = _interval(np.array(resampled), units, confidence)
    average = (pooling @ ranks).mean(axis=0)
    columns = {"model": design.models, "average_rank": average, "lower": lower, "upper": upper}
    return pd.DataFrame(columns), ranks


def _content_order(pooled: Array) -> Array:
    """The units in an order that their ranks decide, so that names do not change the resamples."""
    keys = [pooled @ (pooled**power).mean(axis=0) for power in (3, 2, 1)]
    return pooled[np.lexsort(np.round(keys, 6))]


def _interval(resampled: Array, units: int, confidence: float) -> Array:
    """The expanded percentile interval (Hesterberg 2015): plain ones are narrow on few units."""
    if units < FEWEST_UNITS:
        return np.full((2, resampled.shape[1]), np.nan)
    reach = np.sqrt(units / (units - 1)) * stats.t.ppf((1 + confidence) / 2, units - 1)
    return np.quantile(resampled, stats.norm.cdf([-reach, reach]), axis=0)
