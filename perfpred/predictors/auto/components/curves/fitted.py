"""The learning curves of one matrix, and their posterior for any targets and pivots."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from perfpred.predictors.auto.component import Block, Component, Estimates, Kind, TrainingData
from perfpred.predictors.auto.components.curves import fitting
from perfpred.predictors.auto.components.curves.effects import Effects, Sample
from perfpred.predictors.auto.components.curves.linear import Linearised
from perfpred.predictors.auto.components.curves.priors import (
    CAUTIOUS_LUCK,
    CAUTIOUS_WEIGHT,
    pair_features,
)
from perfpred.predictors.auto.components.curves.quality import Quality, failed_runs
from perfpred.predictors.auto.components.curves.shape import Curve
from perfpred.predictors.auto.gaussian import one_thread, spaced
from perfpred.scores.matrix import Floats, Positions, ScoreMatrix, same_language

MOST_RUNS, POOLED_TARGETS, CHUNK = 400, 24, 64
"""How many runs are learned from, how many targets teach what all share, and how many further
targets are fitted at a time."""

LEVEL_RUNS = 8
"""A language with no score gets its level from predictions under this many of the table's mixes."""


@dataclass(frozen=True)
class LearningCurves(Component):
    """`effects` of the matrix's targets, from its `runs`, whose median total is the `unit`."""

    name = "learning curves"
    kinds = (Kind.NEW_MIX, Kind.NEW_PIVOT)
    sized = True

    effects: Effects
    runs: Positions
    unit: float

    @classmethod
    @one_thread()
    def fit(cls, data: TrainingData) -> Self:
        matrix = data.matrix
        totals = matrix.amounts.sum(axis=1).to_numpy()
        runs = np.flatnonzero((totals > 0) & ~failed_runs(matrix))
        runs = runs[spaced(len(runs), MOST_RUNS)] if len(runs) else np.flatnonzero(totals)
        unit, pivots = float(np.median(totals[runs])), list(matrix.amounts.columns)

        def sample(columns: Positions) -> Sample:
            return _sample(data, runs, unit, list(matrix.targets[columns]), pivots)

        pooled = _pooled_targets(matrix, runs)
        fitted = fitting.fit_pooled(sample(pooled))
        place = pd.Index(pooled).get_indexer(range(len(matrix.targets)))
        effects = fitted.take(place)
        others = np.flatnonzero((place < 0) & matrix.known[runs].any(axis=0))
        for start in range(0, len(others), CHUNK):
            some = others[start : start + CHUNK]
            found = fitting.fit_targets(fitted, sample(some))
            effects.targets[some], effects.noise[some] = found.targets, found.noise
        return cls(effects, runs, unit)

    def predict(self, data: TrainingData, block: Block) -> Estimates:
        sizes = block.amounts
        posterior = Posterior(self, data, block.targets, list(sizes.columns))
        return Estimates({"": posterior.mean(sizes.to_numpy())})


@dataclass(frozen=True, eq=False)
class Posterior:
    """What the curves say of `targets` under mixes, given as rows of amounts of `pivots`.

    Results have a row per mix and a column per target, on the table's stored scale.
    `estimate` gives the scores of some mixes (rows) in targets that have none.
    """

    curves: LearningCurves
    data: TrainingData
    targets: list[str]
    pivots: list[str]
    estimate: Callable[[list[str], list[str]], Floats] | None = None

    def mean(self, sizes: Floats) -> Floats:
        """The expected scores."""
        return self._quality.inverse(self._curve(sizes).scores.T)

    @one_thread()
    def draws(self, sizes: Floats, count: int) -> Floats:
        """What the expected scores may truly be, with `count` draws on a first axis."""
        matrix = self.data.matrix
        pooled = _pooled_targets(matrix, self.curves.runs)
        others = [key for key in matrix.targets[pooled] if key not in self.targets]
        whole = replace(self, targets=[*self.targets, *others])
        model, rng = Linearised(whole._effects, whole._sample), np.random.default_rng(0)
        deviations = model.deviations(np.arange(len(self.targets)), count, rng)
        curve = self._curve(sizes)
        return self.mean(sizes) + self._slope(curve) * (curve.jacobian() @ deviations).T

    def noise(self, sizes: Floats) -> Floats:
        """A factor F per mix, so that one run strays from the curves with covariance F F'."""
        effects, spread = self._effects, self._spread(sizes)
        stds = effects.std(spread).T * np.abs(self._slope(self._curve(sizes)))
        seen = len(self.curves.runs)
        squares = seen * effects.shared_std(spread) ** 2 + CAUTIOUS_WEIGHT * CAUTIOUS_LUCK**2
        shared = stds * np.sqrt(squares / (seen + CAUTIOUS_WEIGHT))[:, None]
        return np.dstack([stds[..., None] * np.eye(stds.shape[1]), shared])

    @cached_property
    def _quality(self) -> Quality:
        return Quality(self.data.matrix)

    @cached_property
    def _all_pivots(self) -> pd.Index:
        return pd.Index(dict.fromkeys([*self.data.matrix.amounts.columns, *self.pivots]))

    @cached_property
    def _sample(self) -> Sample:
        curves, pivots = self.curves, list(self._all_pivots)
        return _sample(self.data, curves.runs, curves.unit, self.targets, pivots)

    @cached_property
    def _effects(self) -> Effects:
        matrix, effects = self.data.matrix, self.curves.effects
        columns = matrix.targets.get_indexer(self.targets)
        effects = effects.take(columns).with_pivots(len(self._all_pivots) - effects.pivots)
        new = np.flatnonzero(columns < 0)
        if not len(new) or self.estimate is None:
            return effects
        some, means = spaced(len(self.curves.runs), LEVEL_RUNS), np.full(len(columns), np.nan)
        mixes = [matrix.mixes[run] for run in self.curves.runs[some]]
        scores = self.estimate(mixes, [self.targets[place] for place in new])
        means[new] = self._quality(scores).mean(axis=0)
        return fitting.at_level(
            effects, replace(self._sample, sizes=self._sample.sizes[some]), means
        )

    @cached_property
    def _theta(self) -> Floats:
        return self._effects.theta(self._sample.features)

    def _spread(self, sizes: Floats) -> Floats:
        """Amounts of all pivots, in the curves' unit."""
        spread = np.zeros((len(sizes), len(self._all_pivots)))
        spread[:, self._all_pivots.get_indexer(self.pivots)] = sizes / self.curves.unit
        return spread

    def _curve(self, sizes: Floats) -> Curve:
        return Curve(self._theta, self._spread(sizes), self._sample.own)

    def _slope(self, curve: Curve) -> Floats:
        """The derivative of the score with respect to the quality."""
        inverse, step = self._quality.inverse, 1e-6
        return (inverse(curve.scores.T + step) - inverse(curve.scores.T)) / step


def _pooled_targets(matrix: ScoreMatrix, runs: Positions) -> Positions:
    """Targets spread over the table; mostly pivots, as those show what own data does."""
    scored, own = matrix.known[runs].any(axis=0), (matrix.known & matrix.own)[runs].any(axis=0)
    pivots, others = np.flatnonzero(own), np.flatnonzero(scored & ~own)
    pivots = pivots[spaced(len(pivots), max(POOLED_TARGETS - len(others), 2 * POOLED_TARGETS // 3))]
    return np.r_[pivots, others[spaced(len(others), POOLED_TARGETS - len(pivots))]]


def _sample(
    data: TrainingData, runs: Positions, unit: float, targets: list[str], pivots: list[str]
) -> Sample:
    matrix = data.matrix
    columns = matrix.targets.get_indexer(targets)
    scores = np.where(columns < 0, np.nan, matrix.scores[np.ix_(runs, columns)])
    sizes = matrix.amounts.iloc[runs].reindex(columns=pivots, fill_value=0.0).to_numpy() / unit
    own, features = same_language(targets, pivots), pair_features(data, targets, pivots)
    return Sample(Quality(matrix)(scores).T, sizes, own, features)
