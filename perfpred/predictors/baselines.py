"""The predictors that every other must beat."""

import numpy as np
import pandas as pd

from perfpred.predictors.base import Estimate, Predictor
from perfpred.predictors.basis import Kind
from perfpred.scores import ScoreTable
from perfpred.scores.matrix import Floats, ScoreMatrices, ScoreMatrix


class Mean(Predictor):
    """The mean of the task's training scores: the paper's baseline."""

    name = "mean"

    def leave_one_out(self, table: ScoreTable, *, coverage: float | None) -> pd.DataFrame | None:
        scores, means = table.frame["score"].to_numpy(), np.empty(len(table))
        for _, rows in ScoreMatrices(table).assign(table.frame):
            if len(rows) == 1 or coverage is not None:
                return None
            means[rows] = (scores[rows].sum() - scores[rows]) / (len(rows) - 1)
        return pd.DataFrame({"predicted": means})

    def _estimate(
        self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame, *, with_std: bool
    ) -> Estimate:
        return Estimate(np.full(len(cells), matrix.table.frame["score"].mean()))


class Additive(Predictor):
    """The target's mean plus the run's offset; an unseen target or run counts as average."""

    name = "additive"

    def _estimate(
        self, matrix: ScoreMatrix, kind: Kind, cells: pd.DataFrame, *, with_std: bool
    ) -> Estimate:
        return Estimate(additive_scores(matrix, cells))


def additive_scores(matrix: ScoreMatrix, cells: pd.DataFrame) -> Floats:
    """What `Additive` makes of cells of one matrix."""
    run, target = matrix.locate(cells)
    offsets, levels = matrix.effects
    return np.r_[offsets, 0][run] + np.r_[levels, levels.mean()][target]
