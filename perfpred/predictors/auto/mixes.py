"""How each target responds to a mix: a Gaussian process per target over log amounts of data.

Each process learns which pivots matter to its target, starting from how alike the languages are.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from perfpred.parallel import run_all
from perfpred.predictors.auto.gaussian import (
    climb,
    forgive_outliers,
    invert,
    one_thread,
    spaced,
    squared_distances,
)
from perfpred.predictors.auto.grid import Grid, same_language
from perfpred.predictors.auto.likeness import kinship
from perfpred.predictors.sheets import Floats, Positions

TUNING_RUNS, MOST_RUNS, VARIANCE_RUNS = 400, 1200, 150
"""How many runs choose a process's relevances, shape its mean, and shape its variance."""

SMALL = 0.08
"""The share of a typical amount from which data starts to count."""

HEADROOM = 1.2
"""Gains shrink towards a ceiling, this many standard deviations above a target's best score."""

PIVOTS, OWN, TOTAL = 0.008, 0.08, 0.03
"""Prior relevances: of all pivots together, of the target's own data, and of the total."""

KIN = 2.0
"""How fast a pivot's prior relevance grows with its likeness to the target."""


@dataclass(frozen=True)
class MixResponse:
    """The fitted processes; each array has a row per target.

    `weights` are over the grid's runs. `settings` are the logs of a relevance per input, of the
    amplitude and of the noise. `warps` hold the ceiling, mean and deviation of a target's warp.
    `left_out` has, per run and target, the prediction from the other runs.
    """

    settings: Floats
    warps: Floats
    weights: Floats
    left_out: Floats

    @classmethod
    @one_thread()
    def fit(cls, grid: Grid) -> "MixResponse":
        inputs, pivots = _inputs(grid, grid.amounts), list(grid.amounts.columns)
        kin = kinship(grid, grid.targets, pivots)
        own = same_language(grid.targets, pivots)
        relevance = PIVOTS / len(pivots) * np.exp(KIN * (kin - kin.mean())) + OWN * own
        floor = 0.01 * np.nanstd(grid.scores) + 2e-7
        starts = np.log(np.c_[relevance, np.tile([TOTAL, TOTAL, 1, 0.1], (len(relevance), 1))])
        targets = list(zip(grid.scores.T * _sign(grid), starts, strict=True))
        found = run_all(lambda target: _fit(inputs, *target, floor), targets, "Learning the mixes")
        settings, warps, weights, left_out = map(np.array, zip(*found, strict=True))
        return cls(settings, warps, weights, left_out.T * _sign(grid))

    def predict(self, grid: Grid, sizes: pd.DataFrame, columns: Positions) -> Floats:
        """The score of each mix on each of the grid's `columns`; other pivots play no part."""
        known, asked = _inputs(grid, grid.amounts), _inputs(grid, sizes)
        means = np.empty((len(asked), len(columns)))
        for place, column in enumerate(columns):
            runs = np.flatnonzero(self.weights[column])
            values = _kernel(self.settings[column], asked, known[runs]) @ self.weights[column, runs]
            means[:, place] = _unwarp(values, self.warps[column])
        return means * _sign(grid)

    def spread(self, grid: Grid, sizes: pd.DataFrame, columns: Positions, means: Floats) -> Floats:
        """The standard deviation of each of those `means`."""
        known, asked = _inputs(grid, grid.amounts), _inputs(grid, sizes)
        spreads = np.empty_like(means)
        for place, column in enumerate(columns):
            settings, (ceiling, _, deviation) = self.settings[column], self.warps[column]
            runs = np.flatnonzero(grid.known[:, column])
            some = known[runs[spaced(len(runs), VARIANCE_RUNS)]]
            covariance = _kernel(settings, some, some) + _noise(settings) * np.eye(len(some))
            cross = _kernel(settings, asked, some)
            explained = (cross @ np.linalg.inv(covariance) * cross).sum(axis=1)
            variance = np.maximum(covariance[0, 0] - explained, _noise(settings))
            gap = ceiling - means[:, place] * _sign(grid)
            spreads[:, place] = gap * np.sinh(np.minimum(deviation * np.sqrt(variance), 3))
        return spreads


def _fit(inputs: Floats, scores: Floats, start: Floats, floor: float) -> tuple[Floats, ...]:
    """One target's row of each of `MixResponse`'s arrays; `floor` is the least deviation."""
    runs = np.flatnonzero(~np.isnan(scores))
    runs = runs[spaced(len(runs), MOST_RUNS)]
    ceiling = scores[runs].max() + HEADROOM * max(scores[runs].std(), floor)
    gaps = -np.log(ceiling - scores[runs])
    warp = np.array([ceiling, gaps.mean(), max(gaps.std(), 0.05)])
    values = (gaps - warp[1]) / warp[2]

    few = spaced(len(runs), TUNING_RUNS)
    settings = _tune(inputs[runs[few]], values[few], start)
    kernel = _kernel(settings, inputs[runs], inputs[runs])
    inverse = forgive_outliers(kernel, _noise(settings), values)
    weights = np.zeros(len(scores))
    weights[runs] = inverse @ values
    expected = np.empty(len(scores))
    expected[runs] = values - weights[runs] / np.diag(inverse)
    others = np.setdiff1d(np.arange(len(scores)), runs)
    for some in np.array_split(others, len(others) // 200 + 1):
        expected[some] = _kernel(settings, inputs[some], inputs[runs]) @ weights[runs]
    return settings, warp, weights, _unwarp(expected, warp)


def _sign(grid: Grid) -> int:
    """The way in which more data moves the scores: as the metric says, or else as they do."""
    if grid.metric.higher_is_better is not None:
        return grid.metric.sign
    totals = grid.amounts.sum(axis=1).rank().to_numpy()
    gains = grid.scores - np.nanmean(grid.scores, axis=0)
    return 1 if np.nansum(gains.T * (totals - totals.mean())) >= 0 else -1


def _unwarp(values: Floats, warp: Floats) -> Floats:
    ceiling, mean, deviation = warp
    return ceiling - np.exp(-(mean + deviation * values))


def _inputs(grid: Grid, sizes: pd.DataFrame) -> Floats:
    """The log amount per pivot, the log total, and the inverse total, to show too little data."""
    seen = grid.amounts.to_numpy()
    small = SMALL * np.median(seen[seen > 0])

    def raw(amounts: Floats) -> Floats:
        total = amounts.sum(axis=1) + small
        return np.c_[np.log1p(amounts / small), np.log(total), 1 / total]

    known = raw(seen)
    scales = np.full(known.shape[1], max(known[:, :-2].std(), 0.1))
    scales[-2:] = np.maximum(known[:, -2:].std(axis=0), [0.2, 0.2 * known[:, -1].mean()])
    asked = sizes.reindex(columns=grid.amounts.columns, fill_value=0.0).to_numpy()
    return (raw(asked) - known.mean(axis=0)) / scales


def _noise(settings: Floats) -> float:
    return np.exp(settings[-1]) + 1e-5


def _reach(settings: Floats, a: Floats, b: Floats) -> Floats:
    scales = np.exp(settings[:-2] / 2)
    return np.sqrt(3 * squared_distances(a * scales, b * scales))


def _kernel(settings: Floats, a: Floats, b: Floats) -> Floats:
    """Matérn 3/2, plus a constant for the unknown mean."""
    reach = _reach(settings, a, b)
    kernel = np.exp(settings[-2] - reach)
    kernel *= reach + 1
    kernel += 1
    return kernel


def _tune(inputs: Floats, values: Floats, start: Floats) -> Floats:
    def slope(settings: Floats) -> Floats:
        reach = _reach(settings, inputs, inputs)
        decay = np.exp(settings[-2] - reach)
        kernel = (1 + reach) * decay
        inverse = invert(kernel + 1 + _noise(settings) * np.eye(len(values)))
        weights = inverse @ values
        surprise = np.outer(weights, weights) - inverse
        pull = -1.5 * surprise * decay
        relevance = pull.sum(axis=1) @ inputs**2 - (inputs * (pull @ inputs)).sum(axis=0)
        rest = [np.vdot(surprise, kernel) / 2, np.trace(surprise) * _noise(settings) / 2]
        return np.r_[np.exp(settings[:-2]) * relevance, rest]

    return climb(slope, start, width=1.5, steps=10)
