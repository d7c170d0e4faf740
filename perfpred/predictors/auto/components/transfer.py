"""Reach languages and pivots that have no score (equation 7).

On the linked scale, a score is its target's level, plus the effect of the mix (data in the target,
and in languages like it), plus an interaction of run and target. Nearly all the error for a new
language is in its level, so the three are learned apart: the effect from every cell, the others
across languages.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from perfpred.predictors.auto.component import Block, Component, Estimates, Kind, TrainingData
from perfpred.predictors.auto.covariates import MOST_RUNS, ONSET, MixEffects, learning_curve
from perfpred.predictors.auto.gaussian import one_thread, spaced, squared_distances
from perfpred.predictors.auto.languages import LanguageProcess, LanguageSpace
from perfpred.predictors.auto.similarity import mean_similarity
from perfpred.scores.matrix import Floats, same_language

MOST_LANGUAGES = 1600
"""How many languages the processes learn from; their cost is cubic in this."""

RUN_SHRINKAGE = 0.5
"""Cells of no interaction that join a run's own in its mean interaction."""

LEAST_STD_FACTOR = 0.6
"""Own data attenuates the deviation no further, since the attenuation is itself estimated."""

BULK, TAIL_SCALE = (0.1, 0.9), 1 / 3
"""The quantiles beyond which levels are drawn in, and how gently, as a share of their distance."""


@dataclass(frozen=True)
class Transfer(Component):
    """Fitted to the dense matrix: `interactions` has its shape, and `levels` one per target."""

    name = "transfer"
    kinds = (Kind.NEW_MIX, Kind.NEW_PIVOT, Kind.NEW_MODEL, *(k for k in Kind if k.unseen))

    effects: MixEffects
    levels: Floats
    interactions: Floats
    levels_process: LanguageProcess
    interactions_process: LanguageProcess

    @classmethod
    @one_thread()
    def fit(cls, data: TrainingData) -> Self:
        space, data = cls.spaces(data, [])[0], data.dense
        matrix, (rows, columns) = data.matrix, data.matrix.places
        effects = MixEffects.fit(data)
        gain, factor = (
            each[rows, columns]
            for each in effects.predict(data, matrix.amounts, list(matrix.targets))
        )
        values = data.link(matrix.scores[rows, columns]) - gain
        levels = np.bincount(columns, factor * values) / np.bincount(columns, factor**2)
        weighted = factor * (values - factor * levels[columns])
        # A gap, or a cell that own data has attenuated, says little: it leans on its run's mean.
        means = np.bincount(rows, weighted) / (np.bincount(rows, factor**2) + RUN_SHRINKAGE)
        interactions = np.repeat(means[:, None], len(levels), axis=1)
        interactions[rows, columns] += weighted - factor**2 * means[rows]

        used, outputs = spaced(len(levels), MOST_LANGUAGES), (_soften(levels), interactions.T)
        processes = [
            LanguageProcess.fit(space, y if len(used) == len(y) else y[used]) for y in outputs
        ]
        return cls(effects, levels, interactions, *processes)

    def predict(self, data: TrainingData, block: Block) -> Estimates:
        mean, std = self.linked(data, block)
        return Estimates({"": data.link.inverse(mean)}, data.link.std(mean, std))

    def linked(self, data: TrainingData, block: Block) -> tuple[Floats, Floats]:
        """The mean and standard deviation of each cell, on the linked scale."""
        dense, block = data.dense, block.moved(data.matrix, data.dense.matrix)
        new, variance = block.columns < 0, np.zeros(len(block.columns))
        levels, interactions = self.levels[block.columns], self.interactions[:, block.columns]
        if new.any():
            _, asked = self.spaces(data, [block.targets[place] for place in np.flatnonzero(new)])
            level, level_variance = self.levels_process.predict(asked)
            by_run, run_variance = self.interactions_process.predict(asked)
            levels[new], interactions[:, new] = level[:, 0], by_run.T
            variance[new] = level_variance + run_variance

        sizes, new_runs, interaction = block.amounts, block.rows < 0, interactions[block.rows]
        if new_runs.any():
            interaction[new_runs] = _across_mixes(dense, sizes[new_runs], interactions)
        between_runs = (interactions.var(axis=0) + self.interactions.var()) / 2
        std = np.sqrt(variance + np.outer(new_runs, between_runs) + 1e-8)
        gain, factor = self.effects.predict(dense, sizes, block.targets)
        return gain + factor * (levels + interaction), np.maximum(factor, LEAST_STD_FACTOR) * std

    @staticmethod
    def spaces(data: TrainingData, asked: list[str]) -> tuple[LanguageSpace, LanguageSpace]:
        """The languages that the processes learn from, and the asked ones."""
        targets = data.dense.matrix.targets
        known = list(targets[spaced(len(targets), MOST_LANGUAGES)])
        return LanguageSpace.of(data.dense, known, asked)


def _across_mixes(data: TrainingData, sizes: pd.DataFrame, interactions: Floats) -> Floats:
    """The interactions of new mixes: the mean of a process over what each mix gives each pivot."""
    matrix, curve = data.matrix, learning_curve(data)
    if len(set(matrix.mixes)) == 1:
        return np.zeros(interactions.shape[1])
    some, pivots = spaced(len(matrix.runs), MOST_RUNS), list(matrix.amounts.columns)

    def inputs(sizes: pd.DataFrame) -> Floats:
        used = list(sizes.columns)
        similarity = mean_similarity(data, used, pivots) + same_language(used, pivots)
        return curve(sizes.to_numpy(), ONSET) @ similarity

    known, asked = inputs(matrix.amounts.iloc[some]), inputs(sizes)
    distances = squared_distances(known, known)
    scale = distances.mean() + 1e-12
    covariance = np.exp(-distances / scale) + data.hyper.run_noise * np.eye(len(some))
    alpha = np.linalg.solve(covariance, interactions[some])
    return np.exp(-squared_distances(asked, known) / scale) @ alpha


def _soften(levels: Floats) -> Floats:
    """Draw the extremes in: a language that fails outright says little about its relatives."""
    low, high = np.quantile(levels, BULK)
    bulk, scale = np.clip(levels, low, high), (high - low) * TAIL_SCALE + 1e-6
    return (bulk + scale * np.arcsinh((levels - bulk) / scale))[:, None]
