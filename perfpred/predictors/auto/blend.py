"""Weigh the parts, and size each cell's doubt, from held-out cells of one kind."""

from dataclasses import dataclass

import numpy as np

from perfpred.predictors.sheets import Floats, Positions

CAUTION = 3.0
"""How many independent cases the even blend of the parts counts for."""

PSEUDO_CELLS = 8.0


@dataclass(frozen=True)
class Blend:
    """Weights that sum to 1, and factors on the doubt per run, per target, and by own data.

    Each list of factors ends in 1, for a run or target that has none.
    """

    weights: Floats
    factors: dict[str, Floats]

    @classmethod
    def fit(
        cls,
        estimates: Floats,
        doubt: Floats,
        scores: Floats,
        cases: int,
        labels: dict[str, tuple[Positions, int]],
    ) -> tuple["Blend", Floats]:
        """The blend, and the held-out errors in units of their doubt.

        `labels` give each held-out cell's value, and the number of values, of each factor.
        """
        weights = _weigh(estimates, scores, cases)
        errors = (scores - weights @ estimates) / doubt
        factors = {}
        for name, (label, count) in labels.items():
            size = np.abs(errors) / (np.abs(errors).mean() + 1e-12 if len(errors) else 1)
            total = np.bincount(label, size, count) + PSEUDO_CELLS
            cells = np.bincount(label, minlength=count) + PSEUDO_CELLS
            factors[name] = np.r_[total / cells, 1]
            # Each error is sized by the other errors alone, as a new cell's will be.
            errors = errors / ((total[label] - size) / (cells[label] - 1))
        return cls(weights, factors), errors

    def scale(self, labels: dict[str, Positions]) -> Floats:
        """The product of the factors of cells with these labels."""
        scale = np.ones(len(labels["target"]))
        for name, factors in self.factors.items():
            scale *= factors[labels[name]]
        return scale


def _weigh(estimates: Floats, scores: Floats, cases: int) -> Floats:
    """The non-negative weights of least absolute error, drawn towards even ones on few cases."""
    from scipy.optimize import nnls

    even = np.r_[np.ones(len(estimates) - 1), 0] / (len(estimates) - 1)
    errors = (estimates - scores).T
    if not len(scores) or not errors.any():
        return even
    errors /= np.abs(errors).mean()
    weights = even
    for _ in range(8):
        stress = 1 / np.sqrt(len(scores) * (np.abs(errors @ weights) + 0.05))
        # Scaling the solution of this system to sum to 1 gives the best weights that do.
        system = np.vstack([errors * stress[:, None], 0.01 * np.eye(len(even)), np.ones(len(even))])
        weights, _ = nnls(system, np.r_[np.zeros(len(system) - 1), 1])
        weights /= weights.sum()
    return (cases * weights + CAUTION * even) / (cases + CAUTION)
