"""The predictors that every other must beat."""

import numpy as np
import pandas as pd

from perfpred.predictors.base import Estimate, Predictor
from perfpred.predictors.basis import Kind
from perfpred.predictors.sheets import Floats


class Mean(Predictor):
    """The mean of the task's training scores: the paper's baseline."""

    name = "mean"

    def _estimate(self, number: int, kind: Kind, cells: pd.DataFrame, *, doubt: bool) -> Estimate:
        return Estimate(np.full(len(cells), self.sheets.all[number].table.frame["score"].mean()))


class Additive(Predictor):
    """The target's mean plus the run's offset; an unseen target or run counts as average."""

    name = "additive"

    def _estimate(self, number: int, kind: Kind, cells: pd.DataFrame, *, doubt: bool) -> Estimate:
        sheet = self.sheets.all[number]
        run, target = sheet.locate(cells)
        offsets, levels = additive_effects(sheet.scores)
        return Estimate(np.r_[offsets, 0][run] + np.r_[levels, levels.mean()][target])


def additive_effects(scores: Floats, *, shrinkage: float = 0.0) -> tuple[Floats, Floats]:
    """Row offsets and column levels that fit the known scores best, by alternating least squares.

    `shrinkage` adds that many average scores to each row and column.
    """
    known = ~np.isnan(scores)
    mean = scores[known].mean()
    centred, weights = np.where(known, scores - mean, 0), known.astype(float)
    rows, columns = (np.maximum(known.sum(axis) + shrinkage, 1) for axis in (1, 0))
    offsets = np.zeros(len(scores))
    for _ in range(20):
        levels = (centred.sum(axis=0) - offsets @ weights) / columns
        offsets = (centred.sum(axis=1) - weights @ levels) / rows
    return offsets - offsets.mean(), levels + mean + offsets.mean()
