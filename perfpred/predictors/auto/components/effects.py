"""Estimate the cells of a matrix whose runs share too few targets to show any covariance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from perfpred.predictors.auto.component import Block, Component, Estimates, Kind, TrainingData
from perfpred.scores.matrix import Floats, ScoreMatrix

ROUNDS, LEAST_VARIANCE = 30, 1e-4


@dataclass(frozen=True)
class Effects(Component):
    """A random effect per run and per target on the linked scale, which costs a step per score.

    Each array has a row of means and one of variances; the last column serves an unseen one.
    """

    name = "effects"
    kinds = (Kind.MISSING_CELL, Kind.PARTLY_RUN, Kind.BEGUN_TASK, Kind.FEW_SCORES)

    mean: float
    noise: float
    of_runs: Floats
    of_targets: Floats

    @classmethod
    def serves(cls, kind: Kind, matrix: ScoreMatrix) -> bool:
        return kind in cls.kinds and matrix.sparse

    @classmethod
    def fit(cls, data: TrainingData) -> Self:
        """By variational EM, which learns the three variances too."""
        matrix = data.matrix
        values = data.link(matrix.table.frame["score"].to_numpy())
        noise, residuals = values.var() / 3 + LEAST_VARIANCE, values - values.mean()
        effects = [np.outer([0, noise], np.ones(len(counts) + 1)) for counts in matrix.counts]
        for _ in range(ROUNDS):
            for effect, places, counts in zip(effects, matrix.places, matrix.counts, strict=True):
                residuals += effect[0, places]
                variance = 1 / (counts / noise + 1 / effect[1, -1])
                mean = variance * np.bincount(places, residuals) / noise
                effect[:, :-1] = mean, variance
                effect[1, -1] = np.mean(mean**2 + variance) + LEAST_VARIANCE
                residuals -= effect[0, places]
            unsure = effects[0][1, matrix.places[0]] + effects[1][1, matrix.places[1]]
            noise = np.mean(residuals**2 + unsure) + LEAST_VARIANCE
        return cls(float(values.mean()), float(noise), *effects)

    def predict(self, data: TrainingData, block: Block) -> Estimates:
        mean, variance = self.of_runs[:, block.rows, None] + self.of_targets[:, None, block.columns]
        mean, std = self.mean + mean, np.sqrt(variance + self.noise)
        return Estimates({"": data.link.inverse(mean)}, data.link.std(mean, std))
