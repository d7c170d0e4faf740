"""A low-rank normal distribution over the rows of a matrix (method.md, equation 4)."""

from dataclasses import dataclass

import numpy as np

from perfpred.scores.matrix import Floats

CHUNK = 2000
"""Rows conditioned at a time, since each needs a matrix of the rank squared."""


@dataclass(frozen=True)
class Factors:
    """A covariance between columns, `loadings @ loadings.T + diag(noise)`.

    `left` holds the left singular vectors: each fitted row's own part in that covariance.
    """

    loadings: Floats
    noise: Floats
    left: Floats

    @classmethod
    def fit(cls, values: Floats, noise: Floats, rank: int) -> Factors:
        """From a full matrix of deviations, whose rows are the samples."""
        count = len(values)
        white = values / np.sqrt(noise)
        tall = count >= white.shape[1]
        eigenvalues, vectors = np.linalg.eigh(white.T @ white if tall else white @ white.T)
        kept = np.flatnonzero(eigenvalues > 1e-9 * max(eigenvalues[-1], 1e-9))[-rank:]
        left = white @ vectors[:, kept] / np.sqrt(eigenvalues[kept]) if tall else vectors[:, kept]
        rest = np.mean((values - left @ (left.T @ values)) ** 2, axis=0)
        return cls(values.T @ left / np.sqrt(max(count - 1, 1)), noise + rest, left)

    def condition(self, values: Floats, *, fitted: bool = True) -> Floats:
        """Each cell's expectation given the other known cells of its row.

        If these are the `fitted` rows, each is first taken out of the covariance. Otherwise a
        row's own filled-in values would explain it, and the gaps would keep their first guess.
        """
        rank = self.loadings.shape[1]
        pairs = (self.loadings[:, :, None] * self.loadings[:, None, :]).reshape(len(self.noise), -1)
        expected = np.empty_like(values)
        for start in range(0, len(values), CHUNK):
            rows = slice(start, start + CHUNK)
            seen = np.nan_to_num(values[rows])
            weights = ~np.isnan(values[rows]) / self.noise
            own = self.left[rows] if fitted else np.zeros((len(seen), rank))
            prior = np.eye(rank) - own[:, :, None] * own[:, None, :]
            information = (weights @ pairs).reshape(len(seen), rank, rank)
            posterior = np.linalg.solve(np.eye(rank) + prior @ information, prior)
            projected = (seen * weights) @ self.loadings
            smooth = np.einsum("rij,rj->ri", posterior, projected) @ self.loadings.T
            leverage = weights * (posterior.reshape(len(seen), -1) @ pairs.T)
            expected[rows] = (smooth - leverage * seen) / (1 - leverage)
        return expected
