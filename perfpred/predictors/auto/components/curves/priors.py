"""What is expected of a table's learning curves before it is seen.

Centres and deviations are rounded from fits to SumEval and to the bundled tables of mixes.
"""

import numpy as np

from perfpred.predictors.auto.data import TrainingData
from perfpred.predictors.auto.similarity import measured_similarities, similarities
from perfpred.scores.matrix import Floats, same_language

SCALAR_MEANS = np.array([0.5, 0.5, 3.0, 3.0, -2.0, 0.0])
SCALAR_STDS = np.array([2.0, 1.5, 2.0, 2.0, 2.0, 2.0])
"""Of each of `shape.SCALARS` between tables."""

TARGET_STDS = np.array([1.0, 0.5, 0.4, 0.5, 0.3, 0.3, 0.7, 0.1])
"""Between a table's targets: of the scalars, and of a pair's language rate and pull."""

PIVOT_STDS = np.array([0.5, 0.1, 0.5])
"""Of what a pivot adds to each of `shape.POOLS` for all targets alike."""

#                 family script place syntax subwords alignment size  own   constant
SLOPE_MEANS = np.array(
    [
        [0.15, 0.25, 0.2, 0.15, 0.1, 0.4, 0.0, 0.0, -5.0],
        [0.0, 0.0, 0.0, 0.0, 0.0, 0.02, 0.03, 0.15, 0.0],
        [0.0, 0.0, 0.0, 0.0, 0.0, 0.05, 0.15, 0.0, 0.0],
    ]
)
SLOPE_STDS = np.array(
    [
        [0.2, 0.25, 0.2, 0.2, 0.2, 0.2, 0.2, 0.0, 1.5],
        [0.03, 0.03, 0.03, 0.03, 0.04, 0.04, 0.04, 0.2, 0.0],
        [0.08, 0.08, 0.08, 0.08, 0.08, 0.1, 0.12, 0.2, 0.0],
    ]
)
"""Of the slope of each pool (rows) on each of `pair_features` (columns)."""

LIKENESS_MEANS = np.array([0.07, 0.4, 0.15, 0.3, 0.0, 0.0])
LIKENESS_STDS = np.array([0.15, 0.5, 0.2, 0.15, 0.1, 0.1])
"""Of the similarities over common pairs of languages, so that one prior suits any table."""

SIZE_RANGE, SIZE_STD = 4.0, 1.5
"""A pivot with this many powers of ten less text than the table's largest counts as having none."""

NOISE, FIRST_NOISE, NOISE_POWER = 0.015, 0.05, -0.15
"""The noise of a score at the median total, a larger one to start from, and its fall with data."""

LUCK, LUCK_WEIGHT, LUCK_POWER = 0.4, 10, -0.4
"""What a run's targets share, relative to that; the runs that it counts for; and its further fall
with data, as seen between seeds. A larger one would hide what a few runs say of the curves."""

CAUTIOUS_LUCK, CAUTIOUS_WEIGHT = 0.75, 30
"""What intervals also assume, and the runs that it counts for: a fit to a few hides their luck."""

TARGET_WEIGHT, PIVOT_WEIGHT, NOISE_WEIGHT, POOLED_NOISE_WEIGHT = 5, 15, 3, 6
"""How many observations the deviations above count for, and the table's noise for a target's."""


def pair_features(data: TrainingData, targets: list[str], pivots: list[str]) -> Floats:
    """Targets by pivots by features: six likenesses, the pivot's size, own data, and 1."""
    own = same_language(targets, pivots)
    found = similarities(data, pivots, targets) | measured_similarities(data, pivots, targets)
    likeness = (np.transpose(list(found.values())) - LIKENESS_MEANS) / LIKENESS_STDS
    seen = list(data.matrix.amounts.columns)
    sizes = np.nan_to_num(data.profile.describe([*seen, *pivots])["data_size"].to_numpy(float))
    sizes = np.maximum(sizes, sizes[: len(seen)].max() - SIZE_RANGE)
    size = (sizes[len(seen) :] - sizes[: len(seen)].mean()) / SIZE_STD
    size = np.broadcast_to(data.allowed({"data_size": size})["data_size"], own.shape)
    return np.dstack([likeness * (1 - own[..., None]), size, own, np.ones_like(own)])
