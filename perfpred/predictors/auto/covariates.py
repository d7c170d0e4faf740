"""What a mix adds to a target's score, by ridge regression over all cells (equation 7)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from perfpred.features.similarity import SIMILARITIES
from perfpred.predictors.auto.data import TrainingData
from perfpred.predictors.auto.gaussian import spaced
from perfpred.predictors.auto.similarity import measured_similarities, similarities
from perfpred.scores.matrix import Floats, own_amounts, same_language

OWN = 3
COVARIATES = [*["own data"] * OWN, *SIMILARITIES * 2, "subwords", "alignment"]
COVARIATES += ["total data", "level of the pivots"]
"""The first `OWN` are the learning curves of own data, which also attenuate all the rest."""

MOST_RUNS = 1000
"""How many runs are regressed on, and how many have their covariates in memory at a time."""

ROUNDS = 4
"""Of the alternation between slopes and attenuation."""

ONSET, RELATIVES_ONSET = 0.05, 0.2
"""Shares of a typical amount from which data counts; a relative's needs more to show."""

RELATIVES_POWER = 3
"""Similarities are raised to this, so that only a close relative's data counts as data."""

LEAST_ATTENUATION = 0.1
"""However much own data a target has, this much of its level stays."""

LEAST_PENALTY = 0.05
"""Holds at 0 the slope of a covariate that never varies."""


@dataclass(frozen=True)
class MixEffects:
    """`slopes` weigh the covariates, and `damping` says how own data shrinks the rest."""

    slopes: Floats
    damping: Floats

    @classmethod
    def fit(cls, data: TrainingData) -> MixEffects:
        """From the matrix's linked scores, with a free level per target."""
        if data.matrix.amounts.empty:
            return cls(np.zeros(len(COVARIATES)), np.zeros(OWN))
        some = spaced(len(data.matrix.runs), MOST_RUNS)
        values = data.link(data.matrix.scores[some])
        x = covariates(data, data.matrix.amounts.iloc[some], list(data.matrix.targets))
        known, y, own = ~np.isnan(values), np.nan_to_num(values), x[..., :OWN]
        damping: Floats = np.zeros(OWN)
        for turn in range(1, ROUNDS + 1):
            factor = _attenuation(x, damping) * known
            design = np.concatenate([own * known[..., None], x[..., OWN:] * factor[..., None]], -1)
            norm = np.maximum((factor**2).sum(axis=0), 1e-9)
            design_levels = np.einsum("rt,rtk->tk", factor, design) / norm[:, None]
            levels = (factor * y).sum(axis=0) / norm
            within = (design - factor[..., None] * design_levels)[known]
            slopes = _ridge(within, (y - factor * levels)[known], data.hyper.ridge)
            if turn < ROUNDS:
                rest = levels - design_levels @ slopes + x[..., OWN:] @ slopes[OWN:]
                both = np.concatenate([own, -own * (rest - rest[known].mean())[..., None]], -1)
                damping = _ridge(both[known], (y - rest)[known], data.hyper.ridge)[OWN:]
        return cls(slopes, damping)

    def predict(
        self, data: TrainingData, sizes: pd.DataFrame, targets: list[str]
    ) -> tuple[Floats, Floats]:
        """What each mix adds to each target, and its factor on the level and the interaction."""
        shape = len(sizes), len(targets)
        if sizes.empty:
            return np.broadcast_to(0.0, shape), np.broadcast_to(1.0, shape)
        gains, factors = np.empty((2, *shape))
        for start in range(0, len(sizes), MOST_RUNS):
            rows = slice(start, start + MOST_RUNS)
            x = covariates(data, sizes.iloc[rows], targets)
            factors[rows] = _attenuation(x, self.damping)
            others = x[..., OWN:] @ self.slopes[OWN:]
            gains[rows] = x[..., :OWN] @ self.slopes[:OWN] + factors[rows] * others
        return gains, factors


def covariates(data: TrainingData, sizes: pd.DataFrame, targets: list[str]) -> Floats:
    """An array of mixes by targets by `COVARIATES`."""
    pivots, amounts = list(sizes.columns), sizes.to_numpy()
    own, other = own_amounts(sizes, targets), 1 - same_language(pivots, targets)
    known = list(similarities(data, pivots, targets).values())
    measured = list(measured_similarities(data, pivots, targets).values())
    shares = np.sqrt(amounts) / np.maximum(np.sqrt(amounts).sum(axis=1, keepdims=True), 1e-12)
    # Bad targets tend to be bad pivots, so a pivot that is a target brings its level as one.
    levels = data.link(np.nanmedian(data.matrix.scores, axis=0))
    levels = np.r_[levels - np.median(levels), 0][data.matrix.targets.get_indexer(pivots)]
    curve = learning_curve(data)
    found = [
        *(curve(own, onset) for onset in data.hyper.own_onsets),
        *(curve(amounts @ (pair**RELATIVES_POWER * other), RELATIVES_ONSET) for pair in known),
        *(shares @ (pair * other) for pair in known + measured),
        np.broadcast_to(curve(amounts.sum(axis=1), ONSET)[:, None], own.shape),
        np.broadcast_to(shares @ levels[:, None], own.shape),
    ]
    return np.stack(found, axis=-1)


def learning_curve(data: TrainingData) -> Callable[[Floats, float], Floats]:
    """From amounts and an onset to diminishing returns, where the matrix's typical amount is 1."""
    seen = data.matrix.amounts.to_numpy()
    typical = np.median(seen[seen > 0]) if seen.any() else 1.0
    return lambda sizes, onset: np.log1p(sizes / (onset * typical)) / np.log1p(1 / onset)


def _attenuation(x: Floats, damping: Floats) -> Floats:
    return np.clip(1 - x[..., :OWN] @ damping, LEAST_ATTENUATION, 1.0)


def _ridge(design: Floats, values: Floats, penalty: float) -> Floats:
    gram = design.T @ design
    penalties = penalty * np.diag(gram) + LEAST_PENALTY
    return np.linalg.solve(gram + np.diag(penalties), design.T @ values)
