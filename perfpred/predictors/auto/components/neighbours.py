"""Fill a run that has few scores from the runs that score most like it (equation 5)."""

import numpy as np

from perfpred.predictors.auto.component import Block, Component, Estimates, Kind, TrainingData
from perfpred.predictors.auto.components.completion import Completion
from perfpred.predictors.auto.hyperpriors import Hyperpriors
from perfpred.predictors.basis import thin
from perfpred.scores.matrix import Floats

LEAST_DISTANCE = 0.05
"""As a share of the median, so that a near copy of the run does not take all the weight."""


class Neighbours(Component):
    """An estimate on the linked scale and one on the plain; own data is left to `Completion`."""

    name = "neighbours"
    kinds = (Kind.PARTLY_RUN, Kind.BEGUN_TASK)
    dense = True

    def predict(self, data: TrainingData, block: Block) -> Estimates:
        matrix, link, filled = data.matrix, data.link, data.fitted(Completion).filled
        donors = np.where(matrix.known, matrix.scores, filled)
        donors = np.where(matrix.own, np.median(donors, axis=0), donors)
        donors = donors[~thin(matrix.known.sum(axis=1))]
        linked_donors = link(donors)
        linked, plain = filled[block.rows], filled[block.rows]
        for place, row in enumerate(np.where(matrix.own, np.nan, matrix.scores)[block.rows]):
            if not np.isnan(row).all():
                linked[place] = link.inverse(_expect(link(row), linked_donors, data.hyper))
                plain[place] = _expect(row, donors, data.hyper)
        own, means = block.pick(matrix.own), {"linked": linked, "plain": plain}
        return Estimates(
            {k: np.where(own, block.pick(filled), v[:, block.columns]) for k, v in means.items()}
        )


def _expect(row: Floats, others: Floats, hyper: Hyperpriors) -> Floats:
    """The whole row, given its known cells and the full rows of other runs.

    Weak and strong models differ in which languages they find hard, so the covariance is taken
    mostly from rows near this one. The row's own likelihood says how noisy it is.
    """
    seen, noises, pooling = ~np.isnan(row), np.array(hyper.neighbour_noises), hyper.noise_pooling
    distances = ((others[:, seen] - row[seen]) ** 2).mean(axis=1)
    nearest = np.argsort(distances, kind="stable")[: hyper.neighbours]
    others, distances = others[nearest], distances[nearest]
    weights = 1 / (distances + LEAST_DISTANCE * np.median(distances) + 1e-12)
    weights /= weights.sum()

    mean = weights @ others
    residuals = others - others.mean(axis=0) - others.mean(axis=1, keepdims=True) + others.mean()
    noise = weights @ residuals**2
    std = np.sqrt((1 - pooling) * noise + pooling * noise.mean() + 1e-9)[seen]
    loadings = (others - mean) * np.sqrt(weights)[:, None]
    left, singular, right = np.linalg.svd(loadings[:, seen] / std, full_matrices=False)
    deviations = (row - mean)[seen] / std
    along = right @ deviations

    variances = singular**2 + noises[:, None]
    across = max(deviations @ deviations - along @ along, 0)
    mahalanobis = (along**2 / variances).sum(axis=1) + across / noises
    log_determinant = np.log(variances).sum(axis=1) + (seen.sum() - len(along)) * np.log(noises)
    log_likelihood = -(seen.sum() * np.log(mahalanobis + 1e-12) + log_determinant) / 2
    posterior = np.exp(log_likelihood - log_likelihood.max())
    return mean + left @ (posterior @ (singular * along / variances) / posterior.sum()) @ loadings
