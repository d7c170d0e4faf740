"""Fill the gaps of a matrix from how its rows, and its columns, vary together (equation 4)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from perfpred.predictors.auto.component import Block, Component, Estimates, Kind, TrainingData
from perfpred.predictors.auto.components.mixes import MixResponse
from perfpred.predictors.auto.factors import Factors
from perfpred.predictors.auto.gaussian import one_thread
from perfpred.predictors.auto.hyperpriors import Hyperpriors
from perfpred.scores.matrix import Floats, additive_effects

ROUNDS = 3
"""How often the gaps are filled, each time with covariances from the last filling."""

LEAST_NOISE = 1e-3
"""As a share of the variance, for a table that is exactly additive."""

MOST_RESIDUAL = 4
"""In mean absolute residuals, so that a failed run does not set the covariances."""


@dataclass(frozen=True)
class Completion(Component):
    """Several estimates of every cell of the matrix, each made without that cell."""

    name = "completion"
    kinds = (Kind.MISSING_CELL, Kind.PARTLY_RUN, Kind.BEGUN_TASK)
    dense = True

    variants: dict[str, Floats]

    @classmethod
    def fit(cls, data: TrainingData, given: Floats | None = None) -> Self:
        """With `given`, the rest of a cell's row and column comes from those scores instead."""
        variants = _complete_scores(data, given)
        if not data.matrix.sized:
            return cls(variants)
        # What the mix does not explain is mostly the noise of a run, which its targets share.
        expected = data.fitted(MixResponse).left_out
        residuals = data.matrix.scores - expected
        scale = np.nanmean(np.abs(residuals), axis=0) + 1e-6
        clipped = np.clip(residuals / scale, -MOST_RESIDUAL, MOST_RESIDUAL)
        shared = _complete(clipped, data.hyper.completion_noises[-1], data.hyper)["row"]
        with_run = expected + scale * (shared - shared.mean(axis=0))
        return cls({"mix and run": with_run, "mix": expected, "plain": cls(variants).filled})

    @property
    def filled(self) -> Floats:
        """The mean of the variants."""
        return np.mean(list(self.variants.values()), axis=0)

    def predict(self, data: TrainingData, block: Block) -> Estimates:
        means = {name: block.pick(values) for name, values in self.variants.items()}
        return Estimates(means, data.link.magnitude(next(iter(means.values()))))


def _complete_scores(data: TrainingData, given: Floats | None) -> dict[str, Floats]:
    """Each cell from its row and from its column, under each noise.

    A pivot's score on itself follows another law than its transfer to other languages, and would
    distort both covariances. Those cells are left out, then regressed on the estimate without them.
    """
    matrix, link, hyper = data.matrix, data.link, data.hyper
    own = matrix.own if (matrix.known & ~matrix.own).any() else np.zeros_like(matrix.own)
    values = link(np.where(own, np.nan, matrix.scores))
    others = None if given is None else link(np.where(own, np.nan, given))
    variants = {
        f"{axis} {share}": estimate
        for share in hyper.completion_noises
        for axis, estimate in _complete(values, share, hyper, others).items()
    }
    if (seen := own & matrix.known).any():
        levels = np.broadcast_to(np.mean(list(variants.values()), axis=(0, 1)), own.shape)
        x, y = levels[seen], link(matrix.scores[seen])
        centred, penalty = x - x.mean(), hyper.own_slope_weight * levels[0].var() + 1e-9
        slope = (centred @ y + hyper.own_slope * penalty) / (centred @ centred + penalty)
        for estimate in variants.values():
            estimate[own] = y.mean() + slope * (levels[own] - x.mean())
    return {name: link.inverse(estimate) for name, estimate in variants.items()}


@one_thread()
def _complete(
    values: Floats, noise_share: float, hyper: Hyperpriors, given: Floats | None = None
) -> dict[str, Floats]:
    """Each cell from the rest of its `row`, and from the rest of its `column`."""
    known, pooling = ~np.isnan(values), hyper.noise_pooling
    offsets, levels = additive_effects(values, shrinkage=hyper.effect_shrinkage)
    guess = offsets[:, None] + levels
    squares = np.where(known, values - guess, 0) ** 2
    pooled = squares.sum() / known.sum() + LEAST_NOISE * np.nanvar(values) + 1e-12

    def expect(full: Floats, seen: Floats, mean: Floats, axis: int) -> Floats:
        own = (squares.sum(axis) + pooled) / (known.sum(axis) + 1)
        noise = noise_share * (pooling * pooled + (1 - pooling) * own)
        return mean + Factors.fit(full - mean, noise, hyper.rank).condition(seen - mean)

    for turn in range(1, ROUNDS + 1):
        full = np.where(known, values, guess)
        seen = given if turn == ROUNDS and given is not None else values
        by_row = expect(full, seen, levels, 0)
        by_column = expect(full.T, seen.T, offsets + levels.mean(), 1).T
        guess = (by_row + by_column) / 2
    return {"row": by_row, "column": by_column}
