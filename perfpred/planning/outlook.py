"""What the learning curves expect of each purchase, and how sure they are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from perfpred.planning.constraints import Constraints
from perfpred.planning.problem import Problem
from perfpred.predictors.auto.components.curves import Posterior
from perfpred.scores.matrix import Floats


@dataclass(frozen=True, eq=False)
class Outlook:
    """Scores are signed, with purchases and then targets on the last two axes.

    The mix without data has none: NaN.
    """

    problem: Problem
    constraints: Constraints

    def expected(self, purchases: Floats) -> Floats:
        """The posterior means."""
        sizes = self._sizes(purchases)
        return self._signed(self._posterior.mean(sizes), sizes)

    def draws(self, purchases: Floats, count: int) -> Floats:
        """What those may truly be, on a first axis."""
        sizes = self._sizes(purchases)
        return self._signed(self._posterior.draws(sizes, count), sizes)

    def noise(self, purchases: Floats) -> Floats:
        """A factor F per purchase, so that one run strays from the curves with covariance F F'."""
        return self._posterior.noise(self._sizes(purchases))

    def strategies(self, budget: float) -> dict[str, Floats]:
        """What each simple strategy buys for the targets that count."""
        wanted = np.array(list(self.problem.targets))[self.problem.weights > 0]
        return self.constraints.strategies(wanted.tolist(), budget)

    @cached_property
    def _posterior(self) -> Posterior:
        problem = self.problem
        run = pd.DataFrame({"model": [problem.model], "task": problem.task})
        return problem.trained.predictor.curves(run, list(problem.targets), self._pivots)

    @cached_property
    def _pivots(self) -> list[str]:
        return list(dict.fromkeys([*self.constraints.pivots, *self.constraints.current]))

    def _sizes(self, purchases: Floats) -> Floats:
        held = np.array([self.constraints.current.get(pivot, 0) for pivot in self._pivots])
        return held + np.pad(purchases, [(0, 0), (0, len(held) - purchases.shape[1])])

    def _signed(self, scores: Floats, sizes: Floats) -> Floats:
        return np.where(sizes.any(axis=1, keepdims=True), self.problem.metric.sign * scores, np.nan)
