"""The linear model around some effects, which gives Newton's step and stands for the posterior."""

from functools import cached_property

import numpy as np

from perfpred.predictors.auto.components.curves.effects import Effects, Sample
from perfpred.predictors.auto.components.curves.shape import POOLS, SCALARS, Curve
from perfpred.scores.matrix import Floats, Positions


class Linearised:
    """Scaled so that the noise and every prior are standard normal.

    `shared` stands for the pooled effects followed by those of the runs.
    """

    def __init__(self, effects: Effects, sample: Sample) -> None:
        self.effects, self.sample = effects, sample
        self.known = ~np.isnan(sample.scores)
        self.residuals = effects.residuals(sample)
        curve = Curve(effects.theta(sample.features), sample.sizes, sample.own)
        self.jacobian = curve.jacobian() * (self.known / effects.std(sample.sizes))[..., None]
        self._by_run = effects.shared_std(sample.sizes) * self.known
        self.design = (
            self.jacobian[..., : len(effects.groups)] * effects.target_stds[effects.groups]
        )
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
        by_run = self._by_run[:, None] * self.design.mT
        return np.concatenate([self.design.mT @ self._pooled_design, by_run], axis=-1)

    @cached_property
    def response(self) -> Floats:
        """How far each target's own effects fall as the shared ones rise."""
        return self.covariance @ self._cross

    @cached_property
    def shared_covariance(self) -> Floats:
        """With the targets' own effects integrated out."""
        flat = _stacked(self._pooled_design)
        between = np.einsum("tr,trp->rp", self._by_run, self._pooled_design)
        of_runs = np.diag((self._by_run**2).sum(axis=0))
        precision = np.block([[flat.T @ flat, between.T], [between, of_runs]])
        precision -= _stacked(self._cross).T @ _stacked(self.response)
        return np.linalg.inv(precision + np.eye(len(precision)))

    def step(self) -> tuple[Floats, Floats]:
        """Newton's, for the shared effects and for the targets' own."""
        effects = self.effects
        gradient = np.r_[
            self.residuals.ravel() @ _stacked(self._pooled_design) - effects.pooled,
            (self._by_run * self.residuals).sum(axis=0) - effects.runs,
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


def _stacked(blocks: Floats) -> Floats:
    return blocks.reshape(-1, blocks.shape[-1])


def _draw(covariance: Floats, count: int, rng: np.random.Generator) -> Floats:
    return np.linalg.cholesky(covariance) @ rng.standard_normal((*covariance.shape[:-1], count))
