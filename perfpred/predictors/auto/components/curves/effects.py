"""Fit the curves as a nonlinear mixed model (method.md, equation 24).

Gauss-Newton steps find the mode of the effects, and the variances follow by empirical Bayes, as in
Lindstrom and Bates (1990). The linear model of the last step stands for the posterior.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from perfpred.predictors.auto.components.curves import priors
from perfpred.predictors.auto.components.curves.shape import POOLS, SCALARS, Curve
from perfpred.scores.matrix import Floats, Positions

POOLED_STEPS, WARM_UP, TARGET_STEPS = 12, 2, 6
"""Steps for all effects, the first few with the variances held; and for a target's own alone."""

STEP_LENGTHS = (1, 1 / 2, 1 / 4, 1 / 8, 1 / 32, 0)

SHARED = len(SCALARS) + priors.SLOPE_MEANS.size
"""How many of the pooled effects come before those of the pivots."""


@dataclass(frozen=True)
class Sample:
    """The scores of targets (rows, NaN where missing) in runs, and what the curves take as given."""

    scores: Floats
    sizes: Floats
    own: Floats
    features: Floats

    def take(self, rows: Positions) -> "Sample":
        """Some of the targets."""
        return Sample(self.scores[rows], self.sizes, self.own[rows], self.features[rows])


@dataclass(frozen=True)
class Effects:
    """Deviations from the prior's centre, each in units of its standard deviation.

    `pooled` has the table's scalars, slopes and pivots, and `runs` each run's luck. A row of
    `targets` has a target's scalars, language rates and pulls.
    """

    pooled: Floats
    runs: Floats
    targets: Floats
    pivot_stds: Floats
    target_stds: Floats
    noise: Floats
    run_noise: float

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
            priors.RUN_NOISE,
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
        return np.outer(self.noise, np.maximum(sizes.sum(axis=1), 1e-6) ** priors.NOISE_POWER)

    def residuals(self, sample: Sample) -> Floats:
        """In units of the noise; 0 where a score is missing."""
        expected = Curve(self.theta(sample.features), sample.sizes, sample.own).scores
        errors = (sample.scores - expected) / self.std(sample.sizes)
        return np.nan_to_num(errors - self.run_noise * self.runs)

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
            pools = np.pad(pools, [(0, 0), (0, 0), (0, more)]).reshape(len(values), -1)
            return np.hstack([values[:, :start], pools])

        pooled, targets = padded(self.pooled[None], SHARED)[0], padded(self.targets, len(SCALARS))
        return replace(self, pooled=pooled, targets=targets)


class Linearised:
    """The linear model around some effects, in which the noise and every prior are standard normal.

    `shared` stands for the pooled effects followed by those of the runs.
    """

    def __init__(self, effects: Effects, sample: Sample) -> None:
        self.effects, self.sample = effects, sample
        self.known = ~np.isnan(sample.scores)
        self.residuals = effects.residuals(sample)
        curve = Curve(effects.theta(sample.features), sample.sizes, sample.own)
        self.jacobian = curve.jacobian() * (self.known / effects.std(sample.sizes))[..., None]
        self.design = self.jacobian[..., : len(effects.groups)] * effects.target_stds[effects.groups]
        self.precision = self.design.mT @ self.design + np.eye(len(effects.groups))
        self.gradient = (self.residuals[:, None] @ self.design)[:, 0] - effects.targets

    @cached_property
    def covariance(self) -> Floats:
        """That of each target's own effects, given the shared ones."""
        return np.linalg.inv(self.precision)

    @cached_property
    def _pooled_design(self) -> Floats:
        scalars, pools = np.split(self.jacobian, [len(SCALARS)], axis=-1)
        slopes = [pool @ self.sample.features for pool in np.split(pools, len(POOLS), axis=-1)]
        return np.concatenate([scalars, *slopes, pools], axis=-1) * self.effects.pooled_scale

    @cached_property
    def _cross(self) -> Floats:
        by_run = self.effects.run_noise * self.design.mT
        return np.concatenate([self.design.mT @ self._pooled_design, by_run], axis=-1)

    @cached_property
    def response(self) -> Floats:
        """How far each target's own effects fall as the shared ones rise."""
        return self.covariance @ self._cross

    @cached_property
    def shared_covariance(self) -> Floats:
        """With the targets' own effects integrated out."""
        flat, luck = _stacked(self._pooled_design), self.effects.run_noise
        between = luck * self._pooled_design.sum(axis=0)
        of_runs = np.diag(luck**2 * self.known.sum(axis=0))
        precision = np.block([[flat.T @ flat, between.T], [between, of_runs]])
        precision -= _stacked(self._cross).T @ _stacked(self.response)
        return np.linalg.inv(precision + np.eye(len(precision)))

    def step(self) -> tuple[Floats, Floats]:
        """Newton's, for the shared effects and for the targets' own."""
        effects = self.effects
        gradient = np.r_[
            self.residuals.ravel() @ _stacked(self._pooled_design) - effects.pooled,
            effects.run_noise * self.residuals.sum(axis=0) - effects.runs,
        ]
        gradient -= self.gradient.ravel() @ _stacked(self.response)
        shared = self.shared_covariance @ gradient
        return shared, (self.covariance @ self.gradient[..., None])[..., 0] - self.response @ shared

    def deviations(self, rows: Positions, count: int, rng: np.random.Generator) -> Floats:
        """Draws of some targets' `theta` from the posterior, less its centre, on a last axis."""
        effects = self.effects
        shared = _draw(self.shared_covariance, count, rng)
        targets = _draw(self.covariance[rows], count, rng) - self.response[rows] @ shared
        pooled = shared[: len(effects.pooled)] * effects.pooled_scale[:, None]
        return effects.assemble(self.sample.features[rows], pooled, targets)


def fit_pooled(sample: Sample) -> Effects:
    """All the effects and variances."""
    effects = Effects.start(sample)
    for count in range(POOLED_STEPS):
        model = Linearised(effects, sample)
        shared, own = model.step()
        before = _loss(effects, sample)
        for length in STEP_LENGTHS:
            pooled, runs = np.split(length * shared, [len(effects.pooled)])
            moved = replace(
                effects,
                pooled=effects.pooled + pooled,
                runs=effects.runs + runs,
                targets=effects.targets + length * own,
            )
            if _loss(moved, sample) < before:
                break
        effects = moved if count < WARM_UP else _with_new_variances(moved, model)
    return effects


def fit_targets(pooled: Effects, sample: Sample) -> Effects:
    """The own effects and noise of further targets, given what is `pooled`."""
    effects = pooled.take(np.full(len(sample.scores), -1))
    typical, everyone = effects.noise[0] ** 2, np.arange(len(sample.scores))
    effects = at_level(effects, sample, np.nanmean(sample.scores, axis=1))
    for _ in range(TARGET_STEPS):
        model = Linearised(effects, sample)
        step = (model.covariance @ model.gradient[..., None])[..., 0]
        tried = np.array([effects.targets + length * step for length in STEP_LENGTHS])
        losses = [replace(effects, targets=each).losses(sample) for each in tried]
        effects = replace(effects, targets=tried[np.argmin(losses, axis=0), everyone])
        effects = replace(effects, noise=_noise(*_squares(effects, model), typical))
    return effects


def at_level(effects: Effects, sample: Sample, means: Floats) -> Effects:
    """With each target's level moved so that its mean over the sample's runs is near `means`."""
    targets = effects.targets.copy()
    for _ in range(3):
        theta = replace(effects, targets=targets).theta(sample.features)
        shift = logit(means) - logit(Curve(theta, sample.sizes, sample.own).scores.mean(axis=1))
        targets[:, 0] += np.nan_to_num(shift) / effects.target_stds[0]
    return replace(effects, targets=targets)


def logit(scores: Floats) -> Floats:
    """Kept finite."""
    scores = scores.clip(0.02, 0.98)
    return np.log(scores / (1 - scores))


def _loss(effects: Effects, sample: Sample) -> float:
    shared = np.r_[effects.pooled, effects.runs]
    return effects.losses(sample).sum() + shared @ shared


def _with_new_variances(effects: Effects, model: Linearised) -> Effects:
    """Each variance is its effects' sum of squares over their degrees of freedom (MacKay 1992)."""
    own = 1 - np.diagonal(model.covariance, axis1=1, axis2=2)
    shared = 1 - np.diag(model.shared_covariance)
    _, of_pivots, of_runs = np.split(shared, [SHARED, len(effects.pooled)])

    target_stds = _shrunken_std(
        np.bincount(effects.groups, (effects.targets**2).sum(axis=0)) * effects.target_stds**2,
        np.bincount(effects.groups, own.sum(axis=0)),
        priors.TARGET_STDS,
        priors.TARGET_WEIGHT,
    )
    pivot_stds = _shrunken_std(
        (effects.pooled[SHARED:].reshape(len(POOLS), -1) ** 2).sum(axis=1) * effects.pivot_stds**2,
        of_pivots.reshape(len(POOLS), -1).sum(axis=1),
        priors.PIVOT_STDS,
        priors.PIVOT_WEIGHT,
    )
    luck = effects.run_noise * effects.runs
    run_noise = _shrunken_std(luck @ luck, of_runs.sum(), priors.RUN_NOISE, priors.NOISE_WEIGHT)
    run_noise = min(float(run_noise), priors.MOST_RUN_NOISE)
    squares, free = _squares(effects, model, shared.sum())
    typical = _shrunken_std(squares.sum(), free.sum(), priors.NOISE, priors.NOISE_WEIGHT) ** 2

    ratios = np.r_[np.ones(SHARED), (effects.pivot_stds / pivot_stds).repeat(effects.pivots)]
    return Effects(
        effects.pooled * ratios,
        luck / run_noise,
        effects.targets * (effects.target_stds / target_stds)[effects.groups],
        pivot_stds,
        target_stds,
        _noise(squares, free, typical),
        run_noise,
    )


def _squares(effects: Effects, model: Linearised, shared: float = 0) -> tuple[Floats, Floats]:
    """Each target's sum of squared residuals, and the degrees of freedom that the effects leave."""
    used = len(effects.groups) - np.trace(model.covariance, axis1=1, axis2=2)
    free = model.known.sum(axis=1) - used - shared / len(used)
    squares = (effects.residuals(model.sample) ** 2).sum(axis=1) * effects.noise**2
    return squares, np.maximum(free, 0.1)


def _noise(squares: Floats, free: Floats, typical: Floats | float) -> Floats:
    return _shrunken_std(squares, free, np.sqrt(typical), priors.POOLED_NOISE_WEIGHT)


def _shrunken_std(
    squares: Floats | float, degrees: Floats | float, prior: Floats | float, weight: float
) -> Floats:
    return np.sqrt((squares + weight * prior**2) / (degrees + weight))


def _stacked(blocks: Floats) -> Floats:
    return blocks.reshape(-1, blocks.shape[-1])


def _draw(covariance: Floats, count: int, rng: np.random.Generator) -> Floats:
    return np.linalg.cholesky(covariance) @ rng.standard_normal((*covariance.shape[:-1], count))
