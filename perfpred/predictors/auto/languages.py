"""A Gaussian process over languages.

There are only as many examples as languages, so each kernel's weight is held near a prior.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from perfpred.predictors.auto.gaussian import climb, forgive_outliers, invert, spaced
from perfpred.predictors.auto.space import KERNELS, Space
from perfpred.predictors.sheets import Floats

TUNING_LANGUAGES = 200
PRIOR = {"served": 0.3, "curve": 0.1, "joint": 0.2, "related": 0.1}
SIGNAL, KERNEL, NOISE = 0.01, 0.07, 0.15
"""Prior shares of the variance: of those named, of any other signal or kernel, and of the noise."""


@dataclass(frozen=True)
class Process:
    """A process fitted to one or more outputs per language, which share its kernel."""

    weights: Floats
    inverse: Floats
    mean: Floats
    deviation: float
    pulls: Floats

    @classmethod
    def fit(cls, space: Space, outputs: Floats) -> "Process":
        """`outputs` has a row per language of the space."""
        mean = outputs.mean(axis=0)
        deviation = max(float((outputs - mean).std()), 1e-6)
        values = (outputs - mean) / deviation
        few = spaced(len(values), TUNING_LANGUAGES)
        weights = _tune(space.take(few), values[few])
        kernel = space.covariance(weights)
        if values.shape[1] == 1:
            inverse = forgive_outliers(kernel, weights[-1], values[:, 0])
        else:
            inverse = invert(kernel + weights[-1] * np.eye(len(values)))
        return cls(weights, inverse, mean, deviation, deviation * inverse @ values)

    def predict(self, asked: Space) -> tuple[Floats, Floats]:
        """A row of outputs per asked language, and the variance of each language's outputs."""
        cross = asked.covariance(self.weights)
        variance = asked.variance(self.weights) - (cross @ self.inverse * cross).sum(axis=1)
        variance = self.deviation**2 * np.maximum(variance, self.weights[-1])
        return self.mean + cross @ self.pulls, variance

    def joint(self, asked: Space) -> Floats:
        """The covariance between the errors of the asked languages."""
        cross = asked.covariance(self.weights)
        prior = asked.take(np.arange(len(cross))).covariance(self.weights)
        joint = self.deviation**2 * (prior - cross @ self.inverse @ cross.T)
        np.fill_diagonal(joint, self.predict(asked)[1])
        return joint

    def misfits(self) -> Floats:
        """Each known language's outputs, less what the other languages predict for it."""
        return self.pulls / np.diag(self.inverse)[:, None]

    def shares(self, space: Space) -> pd.Series:
        """How much the fitted outputs vary through each signal and kernel."""
        linear = [np.outer(column, column @ self.pulls) for column in space.signals.T]
        sizes = [part.std(axis=0).mean() for part in [*linear, *space.kernels @ self.pulls]]
        return pd.Series(self.weights[:-1] * sizes, space.names + KERNELS)


def _tune(space: Space, values: Floats) -> Floats:
    linear, noise = space.signals, np.eye(len(values))
    kernels = space.kernels.reshape(len(KERNELS), -1)
    scatter = values @ values.T / values.shape[1]
    # Outputs move together, so many of them are worth no more than a few independent ones.
    worth = np.clip(
        np.trace(scatter) ** 2 / (np.vdot(scatter, scatter) + 1e-12), 1, values.shape[1]
    )
    start = [PRIOR.get(name.split()[0], SIGNAL) for name in space.names]
    start += [PRIOR.get(name, KERNEL) for name in KERNELS]

    def slope(logs: Floats) -> Floats:
        weights = np.exp(logs)
        inverse = invert(space.covariance(weights) + weights[-1] * noise)
        surprise = inverse @ scatter @ inverse - inverse
        traces = [(linear * (surprise @ linear)).sum(axis=0), kernels @ surprise.ravel()]
        return worth * weights * np.concatenate([*traces, [np.trace(surprise)]]) / 2

    return np.exp(climb(slope, np.log([*start, NOISE]), width=0.9, steps=10))
