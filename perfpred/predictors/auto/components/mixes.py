"""How each target responds to a mix: a Gaussian process per target (equation 6).

Each process learns which pivots matter to its target, starting from how alike the languages are.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from perfpred.parallel import run_all
from perfpred.predictors.auto import gaussian
from perfpred.predictors.auto.component import Block, Component, Estimates, Kind, TrainingData
from perfpred.predictors.auto.components.curves.quality import gain_sign
from perfpred.predictors.auto.components.transfer import Transfer
from perfpred.predictors.auto.gaussian import noise_of, spaced, squared_distances
from perfpred.predictors.auto.hyperpriors import Hyperpriors
from perfpred.predictors.auto.similarity import mean_similarity
from perfpred.scores.matrix import Floats, same_language
from perfpred.scores.mixes import join_mix

TUNING_RUNS, MOST_RUNS, VARIANCE_RUNS, CHUNK = 400, 1200, 150, 200
"""How many runs tune a process, shape its mean, shape its variance, and are filled at a time."""

LEAST_SCORE_STD, LEAST_WARPED_STD, LEAST_AMOUNT_STD, LEAST_TOTAL_STD = 0.01, 0.05, 0.1, 0.2
"""Floors on what is divided by, so that a score or input that hardly varies is not magnified."""

MOST_WARPED_STD = 3
"""Past this, the warp's exponential would turn a deviation into nonsense."""


@dataclass(frozen=True)
class MixResponse(Component):
    """The fitted processes; each array but the last has a row per target.

    `theta` has the logs of a relevance per input, of the amplitude and of the noise. `warps` hold
    the ceiling, mean and deviation of a target's warp, and `alpha` is over the matrix's runs.
    `left_out` has, per run and target, the prediction from the other runs.
    """

    name = "mix response"
    kinds = (Kind.NEW_MIX, Kind.NEW_PIVOT)
    sized = True

    theta: Floats
    warps: Floats
    alpha: Floats
    left_out: Floats

    @classmethod
    @gaussian.one_thread()
    def fit(cls, data: TrainingData) -> Self:
        matrix, hyper, sign = data.matrix, data.hyper, gain_sign(data.matrix)
        targets, pivots = list(matrix.targets), list(matrix.amounts.columns)
        similarity = mean_similarity(data, targets, pivots)
        relevance = np.exp(hyper.similarity_slope * (similarity - similarity.mean()))
        relevance *= hyper.pivot_relevance / len(pivots)
        relevance += hyper.own_relevance * same_language(targets, pivots)
        rest = [hyper.total_relevance, hyper.total_relevance, 1, hyper.mix_noise]
        priors = np.log(np.c_[relevance, np.tile(rest, (len(targets), 1))])
        least_std = LEAST_SCORE_STD * np.nanstd(matrix.scores) + 2e-7
        work = partial(_fit_target, _inputs(data, matrix.amounts), least_std, hyper)
        columns = list(zip(matrix.scores.T * sign, priors, strict=True))
        found = run_all(work, columns, "Learning the mixes")
        theta, warps, alpha, left_out = map(np.array, zip(*found, strict=True))
        return cls(theta, warps, alpha, left_out.T * sign)

    def predict(self, data: TrainingData, block: Block) -> Estimates:
        sizes = block.amounts
        mean, std = self._respond(data, block)
        familiar = sizes.loc[:, sizes.columns.isin(data.matrix.amounts.columns)]
        if familiar.shape[1] < sizes.shape[1]:
            # A new pivot adds what it would by similarity; the response speaks for the rest.
            rest = [join_mix(row) for row in familiar.to_dict("records")] or [""] * len(sizes)
            transfer = data.fitted(Transfer)
            linked, linked_std = transfer.linked(data, block)
            transferred = data.link.inverse(linked)
            without = data.link.inverse(transfer.linked(data, replace(block, mixes=rest))[0])
            share = (familiar.sum(axis=1) / sizes.sum(axis=1)).fillna(1).to_numpy()[:, None]
            mean = transferred + share * (mean - without)
            new_std = (1 - share) * data.link.std(linked, linked_std)
            std = np.hypot(share * std, new_std + np.abs(transferred - without) / 2)
        return Estimates({"": mean}, std)

    def _respond(self, data: TrainingData, block: Block) -> tuple[Floats, Floats]:
        """The mean and deviation of each cell, in which pivots that no run had play no part."""
        known, asked = _inputs(data, data.matrix.amounts), _inputs(data, block.amounts)
        mean, std = np.ones((2, len(asked), len(block.columns)))
        for place, column in enumerate(block.columns):
            theta, alpha, warp = self.theta[column], self.alpha[column], self.warps[column]
            runs = np.flatnonzero(alpha)
            mean[:, place] = _unwarp(matern(theta[:-1], asked, known[runs]) @ alpha[runs], warp)
            if block.with_std:
                runs = np.flatnonzero(data.matrix.known[:, column])
                warped = warp[2] * _std(theta, known[runs[spaced(len(runs), VARIANCE_RUNS)]], asked)
                gap = warp[0] - mean[:, place]
                std[:, place] = gap * np.sinh(np.minimum(warped, MOST_WARPED_STD))
        return mean * gain_sign(data.matrix), std


def matern(theta: Floats, a: Floats, b: Floats) -> Floats:
    """Matérn 3/2 with a log relevance per input and a log amplitude, plus 1 for the mean."""
    distances = _distances(theta, a, b)
    kernel = np.exp(theta[-1] - distances)
    kernel *= distances + 1
    kernel += 1
    return kernel


def matern_kernel(inputs: Floats, theta: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """`matern` on some training inputs, as a `gaussian.Kernel`."""
    distances = _distances(theta, inputs, inputs)
    decay = np.exp(theta[-1] - distances)
    kernel = (1 + distances) * decay

    def chain(outer: Floats) -> Floats:
        weighted = -3 * outer * decay
        squares = weighted.sum(axis=1) @ inputs**2 - (inputs * (weighted @ inputs)).sum(axis=0)
        return np.r_[np.exp(theta[:-1]) * squares, np.vdot(outer, kernel)]

    return kernel + 1, chain


def _distances(theta: Floats, a: Floats, b: Floats) -> Floats:
    scales = np.exp(theta[:-1] / 2)
    return np.sqrt(3 * squared_distances(a * scales, b * scales))


def _std(theta: Floats, known: Floats, asked: Floats) -> Floats:
    covariance = matern(theta[:-1], known, known) + noise_of(theta) * np.eye(len(known))
    # NumPy's inverse spares a saved predictor the import of SciPy.
    cross, precision = matern(theta[:-1], asked, known), np.linalg.inv(covariance)
    variance = gaussian.posterior_variance(covariance[0, 0], cross, precision)
    return np.sqrt(np.maximum(variance, noise_of(theta)))


def _fit_target(
    inputs: Floats, least_std: float, hyper: Hyperpriors, target: tuple[Floats, Floats]
) -> tuple[Floats, ...]:
    """One target's part of each of `MixResponse`'s arrays, from its scores and prior `theta`."""
    scores, prior = target
    runs = np.flatnonzero(~np.isnan(scores))
    runs = runs[spaced(len(runs), MOST_RUNS)]
    ceiling = scores[runs].max() + hyper.headroom * max(scores[runs].std(), least_std)
    warped = -np.log(ceiling - scores[runs])
    warp = np.array([ceiling, warped.mean(), max(warped.std(), LEAST_WARPED_STD)])
    values, known = (warped - warp[1]) / warp[2], inputs[runs]

    few = spaced(len(runs), TUNING_RUNS)
    kernel = partial(matern_kernel, known[few])
    theta = gaussian.tune(kernel, values[few, None], prior, hyper.mix_prior_std, hyper.tuning_steps)
    covariance = matern(theta[:-1], known, known)
    precision = gaussian.robust_precision(covariance, noise_of(theta), values, hyper)
    alpha, expected = np.zeros((2, len(scores)))
    alpha[runs] = precision @ values
    expected[runs] = values - gaussian.loo_residuals(alpha[runs], precision)
    others = np.setdiff1d(np.arange(len(scores)), runs)
    for some in np.array_split(others, len(others) // CHUNK + 1):
        expected[some] = matern(theta[:-1], inputs[some], known) @ alpha[runs]
    return theta, warp, alpha, _unwarp(expected, warp)


def _unwarp(values: Floats, warp: Floats) -> Floats:
    ceiling, mean, std = warp
    return ceiling - np.exp(-(mean + std * values))


def _inputs(data: TrainingData, sizes: pd.DataFrame) -> Floats:
    """The log amount per pivot, the log total, and the inverse total, to show too little data."""
    seen = data.matrix.amounts.to_numpy()
    onset = data.hyper.onset * np.median(seen[seen > 0])

    def raw(sizes: Floats) -> Floats:
        total = sizes.sum(axis=1) + onset
        return np.c_[np.log1p(sizes / onset), np.log(total), 1 / total]

    known = raw(seen)
    scales = np.full(known.shape[1], max(known[:, :-2].std(), LEAST_AMOUNT_STD))
    least = LEAST_TOTAL_STD * np.array([1, known[:, -1].mean()])
    scales[-2:] = np.maximum(known[:, -2:].std(axis=0), least)
    asked = sizes.reindex(columns=data.matrix.amounts.columns, fill_value=0.0).to_numpy()
    return (raw(asked) - known.mean(axis=0)) / scales
