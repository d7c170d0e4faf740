"""Languages as points: their standardised signals, and the kernels between them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from perfpred.predictors.auto.gaussian import squared_distances
from perfpred.predictors.auto.grid import Grid
from perfpred.predictors.auto.likeness import LIKENESSES, likeness, nearness
from perfpred.predictors.auto.signals import signals
from perfpred.predictors.sheets import Floats, Positions

SERVED = ["data_size", "relatives", "web_size", "alignment", "retrieval", "probe"]
"""The signals whose mean is one more, `served`: with few languages, one slope is all one learns."""

KERNELS = ["curve", "joint", *LIKENESSES, "embedding"]


@dataclass(frozen=True)
class Space:
    """Some languages, with a column of `signals` for each of `names`, and the `known` ones.

    The known languages set the scale of the signals, and fill a language's gaps by regression on
    the signals that it has. They are this space itself unless `known` is given.
    """

    grid: Grid
    keys: list[str]
    names: list[str]
    signals: Floats
    known: "Space | None" = None

    @classmethod
    def of(cls, grid: Grid, known: list[str], asked: list[str]) -> tuple["Space", "Space"]:
        """The spaces of the known and of the asked languages."""
        found, count = signals(grid, [*known, *asked]), len(known)
        raw = np.column_stack(list(found.values()))
        seen = np.ma.masked_invalid(raw[:count])
        deviation = seen.std(axis=0).filled(0)
        scaled = (raw - seen.mean(axis=0).filled(0)) / np.where(deviation > 1e-9, deviation, np.nan)
        # A signal that hardly varies among the known languages must not explode on a new one.
        values = _fill(np.clip(scaled, -4, 4), count)
        served = values[:, np.isin(list(found), SERVED)].mean(axis=1)
        values = np.c_[values, served / max(served[:count].std(), 0.1)]
        space = cls(grid, known, [*found, "served"], values[:count])
        return space, cls(grid, asked, space.names, values[count:], space)

    def take(self, positions: Positions) -> "Space":
        """Some of the languages, as a space of their own."""
        if len(positions) == len(self.keys) and not self.known:
            return self
        keys = [self.keys[position] for position in positions]
        return replace(self, keys=keys, signals=self.signals[positions], known=None)

    @cached_property
    def kernels(self) -> Floats:
        """Each of `KERNELS`, between these languages and the known ones."""
        other = self.known or self
        curve = np.exp(-squared_distances(self.signals[:, -1:], other.signals[:, -1:]) / 2)
        joint = np.exp(-np.sqrt(squared_distances(self.signals, other.signals).round(9) / 12))
        pair = self.grid, self.keys, other.keys
        return np.array([curve, joint, *likeness(*pair).values(), *nearness(*pair).values()])

    def covariance(self, weights: Floats) -> Floats:
        """With the known languages, under a weight per signal, per kernel, and for the noise."""
        count, other = len(self.names), self.known or self
        linear = self.signals * weights[:count] @ other.signals.T
        return 1 + linear + np.tensordot(weights[count:-1], self.kernels, 1)

    def variance(self, weights: Floats) -> Floats:
        """Each language's prior variance, noise included."""
        count = len(self.names)
        return 1 + self.signals**2 @ weights[:count] + weights[count:].sum()


def _fill(values: Floats, known: int) -> Floats:
    """Replace each gap by its regression on the row's other signals, learned on the known rows."""
    gaps = np.isnan(values)
    filled = np.where(gaps, 0, values)
    gaps &= ~gaps.all(axis=0)
    patterns = {row.tobytes(): row for row in gaps if row.any()}
    for _ in range(4):
        covariance = filled[:known].T @ filled[:known] / known + 0.1 * np.eye(values.shape[1])
        for missing in patterns.values():
            rows, has = (gaps == missing).all(axis=1), ~missing
            slopes = np.linalg.solve(covariance[np.ix_(has, has)], covariance[np.ix_(has, missing)])
            filled[np.ix_(rows, missing)] = filled[np.ix_(rows, has)] @ slopes
    return filled
