"""The baselines that a reader would try on a matrix of models by pairs of task and language.

Each takes that matrix with NaN in its gaps, and returns it filled.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.impute import KNNImputer

from perfpred.scores.matrix import additive_effects

FEWEST_ROWS = 4
"""A line is fitted to no fewer."""

RANK, RIDGE, ROUNDS, MARGIN = 2, 0.1, 30, 0.005
"""Of the low-rank completion, and what keeps its logits finite."""


def line(wide: pd.DataFrame) -> pd.DataFrame:
    """Per language, a straight line from the model's other task that fits the other models best.

    It takes that task's mean, or its score in the same language, whichever fits better.
    """
    tasks, filled = {task: wide[task] for task in wide.columns.unique("task")}, {}
    for task, scores in tasks.items():
        y, fits = np.ma.masked_invalid(scores.to_numpy()), []
        for other in (tasks[name] for name in tasks if name != task):
            means = np.repeat(other.mean(axis=1).to_numpy()[:, None], y.shape[1], axis=1)
            same = other.reindex(columns=scores.columns).to_numpy()
            for x in map(np.ma.masked_invalid, (means, np.where(np.isnan(same), means, same))):
                a, b = x + 0 * y, y + 0 * x
                da, db = a - a.mean(axis=0), b - b.mean(axis=0)
                slope = (da * db).sum(axis=0) / ((da**2).sum(axis=0) + 1e-9)
                if np.count_nonzero(b.count(axis=1)) >= FEWEST_ROWS:
                    error = abs(db - slope * da).sum() / (abs(db).sum() + 1e-9)
                    fits.append((error, b.mean(axis=0) + slope * (x - a.mean(axis=0))))
        for _, fit in [*sorted(fits, key=lambda pair: pair[0]), (0, y.mean(axis=0))]:
            y = np.ma.where(np.ma.getmaskarray(y), fit, y)
        filled[task] = pd.DataFrame(y.filled(np.nan), scores.index, scores.columns)
    return pd.concat(filled, axis=1, names=wide.columns.names)


def knn(wide: pd.DataFrame) -> pd.DataFrame:
    """scikit-learn's `KNNImputer`, with its defaults."""
    return pd.DataFrame(KNNImputer().fit_transform(wide.to_numpy()), wide.index, wide.columns)


def gaussian(wide: pd.DataFrame) -> pd.DataFrame:
    """Each row's conditional mean, under the other rows' covariance as Ledoit and Wolf shrink it.

    The covariance is of the rows as last filled, twice over.
    """
    known, filled = wide.notna().to_numpy(), wide.fillna(wide.mean()).to_numpy(copy=True)
    for _ in range(2):
        last = filled.copy()
        shrinkage = ledoit_wolf_shrinkage(last)
        for row in np.flatnonzero(~known.all(axis=1)):
            others, seen = np.delete(last, row, axis=0), known[row]
            mean = others.mean(axis=0)
            centred = others - mean
            noise = shrinkage / (1 - shrinkage) * np.mean(centred**2) * len(others)
            gram = centred[:, seen] @ centred[:, seen].T + noise * np.eye(len(others))
            weights = np.linalg.solve(gram, centred[:, seen] @ (last[row] - mean)[seen])
            filled[row, ~seen] = (mean + weights @ centred)[~seen]
    return pd.DataFrame(filled, wide.index, wide.columns)


def benchpress(wide: pd.DataFrame) -> pd.DataFrame:
    """BenchPress's recipe: row and column offsets plus a rank-2 completion, on the logit scale."""
    values, known = logit(wide.to_numpy().clip(MARGIN, 1 - MARGIN)), wide.notna().to_numpy()
    offsets, levels = additive_effects(values)
    residuals = np.nan_to_num(values - offsets[:, None] - levels)

    def solve(factors: np.ndarray, seen: np.ndarray, targets: np.ndarray) -> np.ndarray:
        gram = np.einsum("ij,ja,jb->iab", seen, factors, factors, optimize=True)
        return np.linalg.solve(gram + RIDGE * np.eye(RANK), (targets @ factors)[..., None])[..., 0]

    _, singular, right = np.linalg.svd(residuals, full_matrices=False)
    columns = right[:RANK].T * np.sqrt(singular[:RANK])
    for _ in range(ROUNDS):
        rows = solve(columns, known * 1.0, residuals)
        columns = solve(rows, known.T * 1.0, residuals.T)
    filled = expit(offsets[:, None] + levels + rows @ columns.T)
    return pd.DataFrame(filled, wide.index, wide.columns)


IMPUTERS = {"line": line, "KNNImputer": knn, "Gaussian": gaussian, "BenchPress": benchpress}
