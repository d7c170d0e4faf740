"""Choose the scores whose measurement leaves the least variance in others."""

from dataclasses import dataclass

import numpy as np

from perfpred.scores.matrix import Floats, Mask

NEGLIGIBLE = 1e-8
"""A variance this small, a hundredth of a point squared, is not worth an evaluation."""

SWAP_ROUNDS, MOST_SWAPPED = 3, 30


@dataclass(frozen=True, eq=False)
class Design:
    """Jointly normal scores, with the weight of each as a target and the cost of measuring it."""

    covariance: Floats
    weights: Floats
    costs: Floats

    def choose(self, candidates: Mask, count: int, budget: float) -> list[int]:
        """At most `count` candidates within the budget, the most useful first.

        A greedy choice is made by variance removed per cost. Early picks can turn out redundant
        beside later ones, so each is then swapped for any that does better and costs no more.
        """
        chosen = self._greedy(candidates, count, budget)
        for _ in range(SWAP_ROUNDS if len(chosen) <= MOST_SWAPPED else 0):
            before = set(chosen)
            for _ in range(len(chosen)):
                old = chosen.pop(0)
                gains = self._gains(self.given(chosen))
                better = candidates & (self.costs <= self.costs[old]) & (gains > gains[old])
                chosen.append(int(np.argmax(gains * better)) if better.any() else old)
            if set(chosen) == before:
                break
        return self._greedy(np.isin(np.arange(len(candidates)), chosen), count, np.inf)

    def given(self, measured: list[int]) -> Floats:
        """The covariance that is left once these scores are known."""
        shared = self.covariance[measured]
        inverse = np.linalg.pinv(shared[:, measured], hermitian=True)
        return self.covariance - shared.T @ (inverse @ shared)

    def variances(self, measured: list[int]) -> Floats:
        """Each score's variance at first, and a further row after each measurement in turn."""
        left, rows = self.covariance, [np.diag(self.covariance).copy()]
        for score in measured:
            left = _condition(left, score)
            rows.append(np.diag(left).copy())
        return np.maximum(rows, 0)

    def _greedy(self, candidates: Mask, count: int, budget: float) -> list[int]:
        left, chosen = self.covariance, list[int]()
        while len(chosen) < count:
            affordable = (self.costs + self.costs[chosen].sum()).round(9) <= budget
            gain_per_cost = self._gains(left) / self.costs * (candidates & affordable)
            if not gain_per_cost.any():
                break
            chosen.append(int(np.argmax(gain_per_cost)))
            left = _condition(left, chosen[-1])
        return chosen

    def _gains(self, left: Floats) -> Floats:
        """The weighted variance that measuring each score would remove."""
        own = np.diag(left)
        return np.where(own > NEGLIGIBLE, self.weights @ left**2 / np.maximum(own, NEGLIGIBLE), 0)


def _condition(covariance: Floats, score: int) -> Floats:
    return covariance - np.outer(covariance[score], covariance[score] / covariance[score, score])
