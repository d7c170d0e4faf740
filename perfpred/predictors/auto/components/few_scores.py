"""Predict a language with few scores as new, then correct that by those scores (equation 9)."""

import numpy as np

from perfpred.predictors.auto.component import Block, Component, Estimates, Kind, TrainingData
from perfpred.predictors.auto.components.completion import LEAST_NOISE, Completion
from perfpred.predictors.auto.components.transfer import Transfer
from perfpred.predictors.auto.factors import Factors


class FewScores(Component):
    """The known languages' residuals show how one run's residual carries over to another."""

    name = "few scores"
    kinds = (Kind.FEW_SCORES,)
    dense = True

    def predict(self, data: TrainingData, block: Block) -> Estimates:
        matrix, link, transfer = data.matrix, data.link, data.fitted(Transfer)
        measured = Block.of(matrix, block.targets)
        observed = (link(measured.pick(matrix.scores)) - transfer.linked(data, measured)[0]).T
        # A last column stands for any run that the residuals lack.
        observed = np.c_[observed, np.full(len(observed), np.nan)]
        residuals = transfer.levels_process.residuals() + transfer.interactions_process.residuals()
        residuals = np.c_[residuals, residuals.mean(axis=1)]
        variance = np.var(residuals - residuals[:, -1:]) + LEAST_NOISE * residuals.var() + 1e-9
        samples = residuals[:, np.r_[measured.moved(matrix, data.dense.matrix).rows, -1]]

        as_new, means = transfer.linked(data, block)[0], {}
        for share in data.hyper.few_scores_noises:
            noise = np.full(samples.shape[1], share * variance)
            shift = Factors.fit(samples, noise, data.hyper.rank).condition(observed, fitted=False)
            means[str(share)] = link.inverse(as_new + shift.T[block.rows])
        first, filled = next(iter(means.values())), block.pick(data.fitted(Completion).filled)
        means["completed"] = np.where(block.rows[:, None] >= 0, filled, first)
        return Estimates(means, link.std(link(first), np.sqrt(variance)))
