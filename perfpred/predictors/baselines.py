"""The predictors that every other must beat."""

import numpy as np
import pandas as pd

from perfpred.predictors.base import Estimate, Predictor
from perfpred.predictors.basis import Kind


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
        offsets, levels = sheet.effects
        return Estimate(np.r_[offsets, 0][run] + np.r_[levels, levels.mean()][target])
