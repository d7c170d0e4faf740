"""Fill the gaps of a matrix from how its rows, and its columns, vary together."""

from dataclasses import dataclass

import numpy as np

from perfpred.predictors.auto.gaussian import one_thread
from perfpred.predictors.auto.grid import Grid
from perfpred.predictors.sheets import Floats, additive_effects

RANK = 32
ROUNDS = 3
NOISES = (0.05, 0.4)
"""Noise, as a share of what row and column effects leave unexplained. The blend picks between."""

CHUNK = 2000


@dataclass(frozen=True)
class Factors:
    """A low-rank covariance between columns, with each row's own part in it."""

    loadings: Floats
    noise: Floats
    shares: Floats

    @classmethod
    def fit(cls, values: Floats, noise: Floats) -> "Factors":
        """From a full matrix of deviations, whose rows are the samples."""
        count = len(values)
        white = values / np.sqrt(noise)
        tall = count >= white.shape[1]
        strengths, vectors = np.linalg.eigh(white.T @ white if tall else white @ white.T)
        kept = np.flatnonzero(strengths > 1e-9 * max(strengths[-1], 1e-9))[-RANK:]
        shares = white @ vectors[:, kept] / np.sqrt(strengths[kept]) if tall else vectors[:, kept]
        rest = np.mean((values - shares @ (shares.T @ values)) ** 2, axis=0)
        return cls(values.T @ shares / np.sqrt(max(count - 1, 1)), noise + rest, shares)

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
            own = self.shares[rows] if fitted else np.zeros((len(seen), rank))
            prior = np.eye(rank) - own[:, :, None] * own[:, None, :]
            evidence = (weights @ pairs).reshape(len(seen), rank, rank)
            posterior = np.linalg.solve(np.eye(rank) + prior @ evidence, prior)
            pull = (seen * weights) @ self.loadings
            smooth = np.einsum("rij,rj->ri", posterior, pull) @ self.loadings.T
            leverage = weights * (posterior.reshape(len(seen), -1) @ pairs.T)
            expected[rows] = (smooth - leverage * seen) / (1 - leverage)
        return expected


@one_thread()
def complete(values: Floats, noise_share: float, given: Floats | None = None) -> Floats:
    """Two estimates of each cell: from the rest of its row, and from the rest of its column.

    The covariances come from `values`. The rest of a row or column comes from `given`, if any.
    """
    known = ~np.isnan(values)
    offsets, levels = additive_effects(values, shrinkage=0.1)
    guess = offsets[:, None] + levels
    misfit = np.where(known, values - guess, 0) ** 2
    typical = misfit.sum() / known.sum() + 1e-3 * np.nanvar(values) + 1e-12
    noises = [
        noise_share * (0.3 * typical + 0.7 * (misfit.sum(axis) + typical) / (known.sum(axis) + 1))
        for axis in (0, 1)
    ]
    across, down = levels, offsets + levels.mean()
    for turn in range(1, ROUNDS + 1):
        full = np.where(known, values, guess)
        seen = given if turn == ROUNDS and given is not None else values
        by_row = across + Factors.fit(full - across, noises[0]).condition(seen - across)
        by_column = (down + Factors.fit(full.T - down, noises[1]).condition(seen.T - down)).T
        guess = (by_row + by_column) / 2
    return np.stack([by_row, by_column])


def complete_scores(grid: Grid, given: Floats | None = None) -> Floats:
    """Several estimates of each cell of a grid whose runs are models or single pivots.

    A pivot's score on itself follows another law than its transfer to other languages, and would
    distort both covariances. Those cells are left out, then regressed on the estimate without them.
    """
    own = grid.own if (grid.known & ~grid.own).any() else np.zeros_like(grid.own)
    values = grid.link(np.where(own, np.nan, grid.scores))
    others = None if given is None else grid.link(np.where(own, np.nan, given))
    parts = np.concatenate([complete(values, share, others) for share in NOISES])
    if (seen := own & grid.known).any():
        plain = np.broadcast_to(parts.mean(axis=(0, 1)), own.shape)
        x, y = plain[seen], grid.link(grid.scores[seen])
        x_apart, doubt = x - x.mean(), 0.1 * plain[0].var() + 1e-9
        slope = (x_apart @ y + 0.5 * doubt) / (x_apart @ x_apart + doubt)
        parts[:, own] = y.mean() + slope * (plain[own] - x.mean())
    return grid.unlink(parts)
