"""The ways in which scores fall off over languages: a curve per run of the library (equation 14).

A curve is a four-parameter logistic, as in item response theory. It gives a score's height above
chance, as a share of the run's best, from the language's level and covariates.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from perfpred.logistic import expit
from perfpred.prior.covariates import FACTS, OF_MIX, OF_MODEL
from perfpred.scores.matrix import Floats

COUNT = 800
"""How many curves are drawn from the runs' posteriors, in proportion to the runs' weights."""

JITTER = 0.5
"""The share of a posterior's deviation by which a draw varies; runs differ by much more."""

MIDDLE_LEVEL = 1.2
"""Levels are centred here, where most benchmarks have their languages."""

PARAMETERS = {
    "floor": (0.05, 0.1),
    "ceiling": (1.1, 0.2),
    "intercept": (1.0, 2.0),
    "level": (2.5, 1.5),
    **dict.fromkeys(FACTS, (0.0, 0.7)),
    **dict(zip(OF_MODEL, [(0.7, 0.5), (0.7, 0.5), (1.0, 0.5), (1.0, 0.5)], strict=True)),
    **dict(zip(OF_MIX, [(1.5, 1.0), (1.0, 1.0)], strict=True)),
}
"""The mean and deviation of each parameter before a run is seen. Most runs have no profile or
mix, and keep those means; learning them from the few that have did worse on unseen sources."""

STEPS, DAMPING, FIRST_STD, LEAST_STD = 14, 0.6, 0.1, 0.01
"""Of a run's Gauss-Newton fit: its steps, their length, and the residual's first and least size."""

SMALL_WEB, MOST_SMALL = 0.6, 100
"""Languages with less web text count together for at most this many, or they would set a curve."""


class Run(NamedTuple):
    """What a curve is fitted to. `heights` are above chance, relative to the `top` score's."""

    design: Floats
    web: Floats
    heights: Floats
    weight: float
    chance: float


def design(levels: Floats, facts: Floats, of_model: Floats, of_mix: Floats) -> Floats:
    """A row per language of what multiplies each of `PARAMETERS` after the first two.

    Facts are measured from those of a middling language, so that the intercept has a meaning.
    """
    return np.c_[np.ones(len(levels)), levels - MIDDLE_LEVEL, facts - 0.5, of_model, of_mix]


def evaluate(parameters: Floats, design: Floats) -> tuple[Floats, Floats]:
    """Each curve's height in each language, and how far up its logistic that is, from 0 to 1."""
    rise = expit(parameters[..., 2:] @ design.T)
    floor, ceiling = parameters[..., :1], parameters[..., 1:2]
    return floor + (ceiling - floor) * rise, rise


@dataclass(frozen=True, eq=False)
class Curves:
    """Equally likely curves, each with its run's residual `std` and `chance` level."""

    parameters: Floats
    std: Floats
    chance: Floats

    @classmethod
    def fit(cls, runs: Sequence[Run], *, seed: int = 0) -> Self:
        """Fit each run, and draw `COUNT` curves."""
        fits = zip(*map(_fit, runs), strict=True)
        drawn = resample(np.array([run.weight for run in runs]), COUNT)
        modes, covariances, residuals = (np.array(part)[drawn] for part in fits)
        normal = np.random.default_rng(seed).normal(size=modes.shape)
        parameters = modes + JITTER * np.einsum(
            "cij,cj->ci", np.linalg.cholesky(covariances), normal
        )
        parameters[:, 0] = np.maximum(parameters[:, 0], 0)
        chance = np.array([run.chance for run in runs])[drawn]
        return cls(parameters.astype(np.float32), residuals, chance)


def resample(weights: Floats, count: int) -> np.ndarray:
    """`count` positions, each as often as its weight says (systematic resampling)."""
    totals = np.cumsum(weights)
    return np.searchsorted(totals, (np.arange(count) + 0.5) / count * totals[-1])


def _fit(run: Run) -> tuple[Floats, Floats, float]:
    """The mode and covariance of a run's parameters (Laplace), and the size of its residuals."""
    counts = np.where(run.web > SMALL_WEB, 1, min(1, MOST_SMALL / len(run.web)))
    mean, std = np.array(list(PARAMETERS.values())).T
    parameters, noise = mean.copy(), FIRST_STD
    for step in range(STEPS):
        heights, rise = evaluate(parameters, run.design)
        residuals, span = run.heights - heights, parameters[1] - parameters[0]
        jacobian = np.c_[1 - rise, rise, (span * rise * (1 - rise))[:, None] * run.design]
        if step > STEPS // 4:
            noise = np.sqrt(np.mean(residuals**2)) + LEAST_STD
        weighted = jacobian.T * counts / noise**2
        hessian = weighted @ jacobian + np.diag(std**-2)
        gradient = weighted @ residuals - (parameters - mean) / std**2
        parameters += DAMPING * np.linalg.solve(hessian, gradient)
        parameters[0] = max(parameters[0], 0)
    return parameters, np.linalg.inv(hessian), noise
