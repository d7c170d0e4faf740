"""What the prior makes of a new language, given the table's typical run (equation 18).

`Transfer` says how each run differs from the typical one, which a table knows better than any
library does.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from perfpred.predictors.auto.component import Block, TrainingData
from perfpred.predictors.auto.components.transfer import Transfer
from perfpred.predictors.auto.gaussian import spaced
from perfpred.prior import Extrapolation, of_mixes
from perfpred.scores.matrix import Floats, Mask, Positions, additive_effects

MOST_RUNS = 100
"""How many runs show what is typical of a new language."""

MOST_CACHED = 16
"""A plan's search asks about the same languages again and again."""


def quantiles(
    data: TrainingData, block: Block, cells: tuple[Positions, Positions], levels: Sequence[float]
) -> Floats:
    """Those at `levels` of some of a block's cells, given by their rows and columns in it."""
    transfer = data.fitted(Transfer)
    linked = transfer.linked(data, block)[0][cells]
    factors = transfer.effects.predict(data.dense, block.amounts, block.targets)[1][cells]
    shifts = _shifts(data, tuple(block.targets), tuple(levels))[cells[1]]
    return data.link.inverse(linked[:, None] + factors[:, None] * shifts)


@lru_cache(maxsize=MOST_CACHED)
def typical_run(data: TrainingData) -> Extrapolation:
    """The prior given each target's mean over the runs with no data in it, if there are any."""
    assert data.prior is not None
    matrix, keys = data.dense.matrix, data.dense.matrix.table.targets
    counted = matrix.known & ~matrix.own
    counted |= matrix.known & ~counted.any(axis=0)
    means = np.maximum(additive_effects(np.where(counted, matrix.scores, np.nan))[1], 0)
    return Extrapolation(
        data.prior, data.profile, matrix.metric, keys, typical_mix(data, keys), means
    )


def typical_mix(data: TrainingData, keys: Sequence[str]) -> Floats:
    """`of_mixes` for the typical run."""
    found = of_mixes(_some_runs(data, keys).mixes, keys)
    return _typical(found, found[..., -1:] > 0)


@lru_cache(maxsize=MOST_CACHED)
def _shifts(data: TrainingData, keys: tuple[str, ...], levels: tuple[float, ...]) -> Floats:
    """On the linked scale, the typical run's quantiles less what `Transfer` expects of it."""
    block = _some_runs(data, keys)
    linked = data.fitted(Transfer).linked(data, block)[0]
    expected = _typical(linked, of_mixes(block.mixes, keys)[..., -1] > 0)
    found = typical_run(data).quantiles(keys, typical_mix(data, keys), np.array(levels))
    return data.link(found) - expected[:, None]


def _some_runs(data: TrainingData, keys: Sequence[str]) -> Block:
    rows = spaced(len(data.matrix.runs), MOST_RUNS)
    return Block([data.matrix.mixes[row] for row in rows], rows, list(keys), np.full(len(keys), -1))


def _typical(values: Floats, own: Mask) -> Floats:
    """The mean over the runs that have no data in a language, or over all if they all have."""
    return np.mean(values, axis=0, where=~own | own.all(axis=0))
