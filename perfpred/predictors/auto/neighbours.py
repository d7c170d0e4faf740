"""Fill a run that has few scores from the runs that score most like it."""

import numpy as np

from perfpred.predictors.sheets import Floats

NEIGHBOURS = 60
NOISES = np.array([0.03, 0.08, 0.2, 0.5, 1.2])


def from_neighbours(row: Floats, others: Floats) -> Floats:
    """The whole row, given its known cells and the full rows of other runs.

    Weak and strong models differ in which languages they find hard, so the covariance is taken
    mostly from rows near this one. The row's own likelihood says how noisy it is.
    """
    seen = ~np.isnan(row)
    distances = ((others[:, seen] - row[seen]) ** 2).mean(axis=1)
    nearest = np.argsort(distances, kind="stable")[:NEIGHBOURS]
    others, distances = others[nearest], distances[nearest]
    weights = 1 / (distances + 0.05 * np.median(distances) + 1e-12)
    weights /= weights.sum()

    mean = weights @ others
    unexplained = others - others.mean(axis=0) - others.mean(axis=1, keepdims=True) + others.mean()
    noise = weights @ unexplained**2
    deviation = np.sqrt(0.7 * noise + 0.3 * noise.mean() + 1e-9)[seen]
    loadings = (others - mean) * np.sqrt(weights)[:, None]
    left, strengths, right = np.linalg.svd(loadings[:, seen] / deviation, full_matrices=False)
    surprise = (row - mean)[seen] / deviation
    along = right @ surprise

    variances = strengths**2 + NOISES[:, None]
    misfit = (along**2 / variances).sum(axis=1) + max(
        surprise @ surprise - along @ along, 0
    ) / NOISES
    volume = np.log(variances).sum(axis=1) + (seen.sum() - len(along)) * np.log(NOISES)
    evidence = -(seen.sum() * np.log(misfit + 1e-12) + volume) / 2
    belief = np.exp(evidence - evidence.max())
    return mean + left @ (belief @ (strengths * along / variances) / belief.sum()) @ loadings
