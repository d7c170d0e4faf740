"""Fit the curves as a nonlinear mixed model.

Gauss-Newton steps find the mode of the effects, and the variances follow by empirical Bayes.
"""

from dataclasses import replace

import numpy as np

from perfpred.predictors.auto.components.curves import priors
from perfpred.predictors.auto.components.curves.effects import SHARED, Effects, Sample, logit
from perfpred.predictors.auto.components.curves.linear import Linearised
from perfpred.predictors.auto.components.curves.shape import POOLS, Curve
from perfpred.scores.matrix import Floats

POOLED_STEPS, WARM_UP, TARGET_STEPS = 12, 2, 6
"""Steps for all effects, the first few with the variances held; and for a target's own alone."""

STEP_LENGTHS = (1, 1 / 2, 1 / 4, 1 / 8, 1 / 32, 0)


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


def _loss(effects: Effects, sample: Sample) -> float:
    shared = np.r_[effects.pooled, effects.runs]
    return effects.losses(sample).sum() + shared @ shared


def _with_new_variances(effects: Effects, model: Linearised) -> Effects:
    """Each variance is its effects' sum of squares over their degrees of freedom."""
    own = 1 - np.diagonal(model.covariance, axis1=1, axis2=2)
    shared = 1 - np.diag(model.shared_covariance)
    of_pivots = shared[SHARED : len(effects.pooled)]

    target_stds = _shrunken_std(
        np.bincount(effects.groups, (effects.targets**2).sum(axis=0)) * effects.target_stds**2,
        np.bincount(effects.groups, own.sum(axis=0)).astype(float),
        priors.TARGET_STDS,
        priors.TARGET_WEIGHT,
    )
    pivot_stds = _shrunken_std(
        (effects.pooled[SHARED:].reshape(len(POOLS), -1) ** 2).sum(axis=1) * effects.pivot_stds**2,
        of_pivots.reshape(len(POOLS), -1).sum(axis=1),
        priors.PIVOT_STDS,
        priors.PIVOT_WEIGHT,
    )
    squares, free = _squares(effects, model, shared.sum())
    typical = _shrunken_std(squares.sum(), free.sum(), priors.NOISE, priors.NOISE_WEIGHT) ** 2
    luck = _shrunken_std(
        effects.runs @ effects.runs * effects.luck**2,
        shared[len(effects.pooled) :].sum(),
        priors.LUCK,
        priors.LUCK_WEIGHT,
    )

    ratios = np.r_[np.ones(SHARED), (effects.pivot_stds / pivot_stds).repeat(effects.pivots)]
    return Effects(
        effects.pooled * ratios,
        effects.runs * effects.luck / luck,
        effects.targets * (effects.target_stds / target_stds)[effects.groups],
        pivot_stds,
        target_stds,
        _noise(squares, free, typical),
        float(luck),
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
    return np.asarray((squares + weight * prior**2) / (degrees + weight)) ** 0.5
