"""A Gaussian process over languages: their signals, and how alike they are.

There are only as many examples as languages, so each kernel's weight is held near a prior, and the
signals that all point to "better served" also count once, together.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from perfpred.predictors.auto.gaussian import (
    climb,
    forgive_outliers,
    invert,
    spaced,
    squared_distances,
)
from perfpred.predictors.auto.grid import Grid
from perfpred.predictors.auto.likeness import likeness, nearness, signals
from perfpred.predictors.sheets import Floats

TUNING_LANGUAGES = 200
SERVED = ["data_size", "relatives", "web_size", "alignment", "retrieval", "probe"]
PRIOR = {"served": 0.3, "curve": 0.1, "joint": 0.2, "related": 0.1, "noise": 0.15}
SIGNAL, LIKENESS = 0.01, 0.07
"""Prior shares of the variance: of the named kernels, of any other signal, and of a likeness."""


@dataclass(frozen=True)
class Space:
    """Languages with their standardised signals, gaps filled from the signals that they have."""

    keys: list[str]
    signals: pd.DataFrame
    grid: Grid

    @classmethod
    def of(cls, grid: Grid, known: list[str], asked: list[str]) -> tuple["Space", "Space"]:
        """Both sets of languages, on the scale of the `known` ones."""
        raw = signals(grid, [*known, *asked])
        seen = raw.iloc[: len(known)]
        # A signal that hardly varies among the known languages must not explode on a new one.
        scaled = ((raw - seen.mean()) / seen.std(ddof=0).where(lambda s: s > 1e-9)).clip(-4, 4)
        values = _fill(scaled.to_numpy(), len(known))
        frame = pd.DataFrame(values, columns=raw.columns)
        served = frame[SERVED].mean(axis=1)
        frame["served"] = served / max(served.iloc[: len(known)].std(ddof=0), 0.1)
        return cls(known, frame.iloc[: len(known)], grid), cls(
            asked, frame.iloc[len(known) :], grid
        )

    def take(self, positions: np.ndarray) -> "Space":
        """Some of the languages."""
        return Space([self.keys[p] for p in positions], self.signals.iloc[positions], self.grid)

    def kernels(self, other: "Space") -> dict[str, Floats]:
        """The kernels that are not linear in one signal."""
        a, b = (space.signals[["served"]].to_numpy() for space in (self, other))
        apart = squared_distances(self.signals.to_numpy(), other.signals.to_numpy())
        return {
            "curve": np.exp(-squared_distances(a, b) / 2),
            "joint": np.exp(-np.sqrt(apart.round(9) / 12)),
            **likeness(self.grid, self.keys, other.keys),
            **nearness(self.grid, self.keys, other.keys),
        }

    def covariance(self, other: "Space", weights: Floats) -> Floats:
        """The kernel under `weights`: one per signal, one per other kernel, and the noise."""
        count = self.signals.shape[1]
        total = 1 + self.signals.to_numpy() * weights[:count] @ other.signals.to_numpy().T
        for weight, kernel in zip(weights[count:-1], self.kernels(other).values(), strict=True):
            total += weight * kernel
        return total

    def variance(self, weights: Floats) -> Floats:
        """Each language's prior variance, noise included."""
        count = self.signals.shape[1]
        return 1 + self.signals.to_numpy() ** 2 @ weights[:count] + weights[count:].sum()

    @property
    def names(self) -> list[str]:
        """What each weight but the noise belongs to."""
        nothing = self.take(np.empty(0, int))
        return [*self.signals.columns, *nothing.kernels(nothing)]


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
        kernel = space.covariance(space, weights)
        if values.shape[1] == 1:
            inverse = forgive_outliers(kernel, weights[-1], values[:, 0])
        else:
            inverse = invert(kernel + weights[-1] * np.eye(len(values)))
        return cls(weights, inverse, mean, deviation, deviation * inverse @ values)

    def predict(self, known: Space, asked: Space) -> tuple[Floats, Floats]:
        """A row of outputs per asked language, and the variance of each language's outputs."""
        cross = asked.covariance(known, self.weights)
        variance = asked.variance(self.weights) - (cross @ self.inverse * cross).sum(axis=1)
        return self.mean + cross @ self.pulls, self.deviation**2 * np.maximum(
            variance, self.weights[-1]
        )

    def joint(self, known: Space, asked: Space) -> Floats:
        """The covariance between the errors of the asked languages."""
        cross = asked.covariance(known, self.weights)
        joint = asked.covariance(asked, self.weights) - cross @ self.inverse @ cross.T
        joint *= self.deviation**2
        np.fill_diagonal(joint, self.predict(known, asked)[1])
        return joint

    def misfits(self) -> Floats:
        """Each known language's outputs, less what the other languages predict for it."""
        return self.pulls / np.diag(self.inverse)[:, None]

    def shares(self, space: Space) -> pd.Series:
        """How much the fitted outputs vary through each signal and kernel."""
        values = space.signals.to_numpy()
        linear = [np.outer(column, column @ self.pulls) for column in values.T]
        parts = [*linear, *(kernel @ self.pulls for kernel in space.kernels(space).values())]
        return pd.Series(
            self.weights[:-1] * [part.std(axis=0).mean() for part in parts], space.names
        )


def _fill(values: Floats, known: int) -> Floats:
    """Replace each gap by its regression on the row's other signals, learned on the known rows."""
    gaps = np.isnan(values)
    filled = np.where(gaps, 0, values)
    patterns, pattern = np.unique(gaps, axis=0, return_inverse=True)
    for _ in range(4):
        covariance = filled[:known].T @ filled[:known] / known + 0.1 * np.eye(values.shape[1])
        for number, missing in enumerate(patterns):
            rows, has = np.flatnonzero(pattern == number), ~missing
            slopes = np.linalg.solve(covariance[np.ix_(has, has)], covariance[np.ix_(has, missing)])
            filled[np.ix_(rows, missing)] = filled[np.ix_(rows, has)] @ slopes
    return filled


def _tune(space: Space, values: Floats) -> Floats:
    linear, count = space.signals.to_numpy(), len(values)
    kernels = np.array([*space.kernels(space).values(), np.eye(count)])
    scatter = values @ values.T / values.shape[1]
    # Outputs move together, so many of them are worth no more than a few independent ones.
    worth = min(np.trace(scatter) ** 2 / max(np.vdot(scatter, scatter), 1e-12), values.shape[1])
    split = linear.shape[1]
    kinds = [name.split()[0] for name in space.names]
    start = [PRIOR.get(kind, SIGNAL if n < split else LIKENESS) for n, kind in enumerate(kinds)]

    def slope(logs: Floats) -> Floats:
        weights = np.exp(logs)
        inverse = invert(
            1 + linear * weights[:split] @ linear.T + np.tensordot(weights[split:], kernels, 1)
        )
        surprise = inverse @ scatter @ inverse - inverse
        traces = np.r_[
            (linear * (surprise @ linear)).sum(axis=0), np.tensordot(kernels, surprise, 2)
        ]
        return max(worth, 1) * weights * traces / 2

    return np.exp(climb(slope, np.log([*start, PRIOR["noise"]]), width=0.9, steps=10))
