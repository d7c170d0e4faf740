"""The random effects that make up the curves' parameters (method.md, equation 24)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from perfpred.predictors.auto.components.curves import priors
from perfpred.predictors.auto.components.curves.shape import POOLS, SCALARS, Curve
from perfpred.scores.matrix import Floats, Positions

SHARED = len(SCALARS) + priors.SLOPE_MEANS.size
"""How many of the pooled effects come before those of the pivots."""


@dataclass(frozen=True)
class Sample:
    """The scores of targets (rows, NaN where missing) in runs, with the curves' inputs."""

    scores: Floats
    sizes: Floats
    own: Floats
    features: Floats

    def take(self, rows: Positions) -> Sample:
        """Some of the targets."""
        return Sample(self.scores[rows], self.sizes, self.own[rows], self.features[rows])


@dataclass(frozen=True)
class Effects:
    """Deviations from the prior's centre, each in units of its standard deviation.

    `pooled` has the table's scalars, slopes and pivots, and `runs` each run's luck, whose
    deviation is `luck`. A row of `targets` has a target's scalars, language rates and pulls.
    """

    pooled: Floats
    runs: Floats
    targets: Floats
    pivot_stds: Floats
    target_stds: Floats
    noise: Floats
    luck: float

    @classmethod
    def start(cls, sample: Sample) -> Self:
        """The prior's centre, but with each target at its mean score."""
        count, (runs, pivots) = len(sample.scores), sample.sizes.shape
        effects = cls(
            np.zeros(SHARED + len(POOLS) * pivots),
            np.zeros(runs),
            np.zeros((count, len(SCALARS) + 2 * pivots)),
            priors.PIVOT_STDS,
            priors.TARGET_STDS,
            np.full(count, priors.FIRST_NOISE),
            priors.LUCK,
        )
        levels = logit(np.nanmean(sample.scores, axis=1))
        effects.pooled[0] = (levels.mean() - priors.SCALAR_MEANS[0]) / priors.SCALAR_STDS[0]
        effects.targets[:, 0] = (levels - levels.mean()) / priors.TARGET_STDS[0]
        return effects

    @property
    def pivots(self) -> int:
        """How many there are."""
        return (len(self.pooled) - SHARED) // len(POOLS)

    @cached_property
    def pooled_scale(self) -> Floats:
        """The standard deviation of each of `pooled`."""
        by_pivot = self.pivot_stds.repeat(self.pivots)
        return np.r_[priors.SCALAR_STDS, priors.SLOPE_STDS.ravel(), by_pivot]

    @cached_property
    def groups(self) -> Positions:
        """Which of `target_stds` each column of `targets` has."""
        repeats = [1] * len(SCALARS) + [self.pivots] * 2
        return np.arange(len(self.target_stds)).repeat(repeats)

    def theta(self, features: Floats) -> Floats:
        """The parameters of each target's curve."""
        centre = np.zeros(len(self.pooled))
        centre[:SHARED] = np.r_[priors.SCALAR_MEANS, priors.SLOPE_MEANS.ravel()]
        pooled = (centre + self.pooled * self.pooled_scale)[:, None]
        return self.assemble(features, pooled, self.targets[..., None])[..., 0]

    def assemble(self, features: Floats, pooled: Floats, targets: Floats) -> Floats:
        """`theta` from scaled pooled effects and unscaled ones of targets; draws on a last axis."""
        scalars, slopes, by_pivot = np.split(pooled, [len(SCALARS), SHARED])
        pools = np.hstack([features @ each for each in np.split(slopes, len(POOLS))]) + by_pivot
        theta = np.hstack([np.broadcast_to(scalars, (len(pools), *scalars.shape)), pools])
        theta[:, : targets.shape[1]] += targets * self.target_stds[self.groups, None]
        return theta

    def std(self, sizes: Floats) -> Floats:
        """The noise of each target's score under each mix, without the part that a run shares."""
        return np.outer(self.noise, _totals(sizes) ** priors.NOISE_POWER)

    def shared_std(self, sizes: Floats) -> Floats:
        """The luck that a run's targets share under each mix, as a factor on `std`."""
        return self.luck * _totals(sizes) ** priors.LUCK_POWER

    def residuals(self, sample: Sample) -> Floats:
        """In units of the noise; 0 where a score is missing."""
        expected = Curve(self.theta(sample.features), sample.sizes, sample.own).scores
        errors = (sample.scores - expected) / self.std(sample.sizes)
        return np.nan_to_num(errors - self.shared_std(sample.sizes) * self.runs)

    def losses(self, sample: Sample) -> Floats:
        """Twice the negative log posterior, of what is particular to each target."""
        return (self.residuals(sample) ** 2).sum(axis=1) + (self.targets**2).sum(axis=1)

    def take(self, rows: Positions) -> Self:
        """Those of some targets; -1 stands for a new one, which is typical."""
        targets = np.where(rows[:, None] < 0, 0, self.targets[rows])
        noise = np.where(rows < 0, np.median(self.noise), self.noise[rows])
        return replace(self, targets=targets, noise=noise)

    def with_pivots(self, more: int) -> Self:
        """With some more pivots at the end, which are typical."""

        def padded(values: Floats, start: int) -> Floats:
            pools = values[:, start:].reshape(len(values), -1, self.pivots)
            wider = np.pad(pools, [(0, 0), (0, 0), (0, more)]).reshape(len(values), -1)
            return np.hstack([values[:, :start], wider])

        pooled, targets = padded(self.pooled[None], SHARED)[0], padded(self.targets, len(SCALARS))
        return replace(self, pooled=pooled, targets=targets)


def _totals(sizes: Floats) -> Floats:
    return np.maximum(sizes.sum(axis=1), 1e-6)


def logit(scores: Floats) -> Floats:
    """Kept finite."""
    scores = scores.clip(0.02, 0.98)
    return np.log(scores / (1 - scores))
