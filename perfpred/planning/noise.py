"""How large a predicted gain must be to count."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from perfpred.planning.problem import Problem
from perfpred.predictors.basis import thin
from perfpred.scores.matrix import Floats

MOST_RUNS, MOST_PROXIES = 60, 8


class Noise:
    """The error of predictions for new runs.

    A target with few or no scores is mostly uncertain in its overall level, which no mix changes.
    Its noise is therefore taken from well-measured targets: the noisiest of some `references`.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        matrix = problem.matrix
        scores = pd.DataFrame(matrix.scores, matrix.runs, matrix.targets)
        measured = matrix.targets[~thin(scores.count().to_numpy())]
        asked = pd.Index(problem.targets)[problem.weights > 0]
        proxies = [] if asked.isin(measured).all() else _spaced(measured, MOST_PROXIES)
        self.references = asked.intersection(measured).union(proxies)
        self._scores = scores[self.references]
        self._runs = _spaced(self._scores.dropna(how="all").index.drop("", "ignore"), MOST_RUNS)
        self._reruns = self._predict(self._runs)

    @cached_property
    def has_skill(self) -> bool:
        """Whether held-out errors are smaller than the differences between mixes."""
        errors = np.median(self._reruns["spread"], axis=0) ** 2
        return bool(errors.sum() < self._scores.var().sum())

    @cached_property
    def typical(self) -> float:
        """The objective's standard deviation at the table's own mixes."""
        return self._combine(np.median(self._reruns["spread"], axis=0))

    def at(self, mixes: list[str]) -> Floats:
        """The objective's standard deviation in a new run of each mix; `typical` without data."""
        stds = self._predict(mixes)["spread"]
        return np.nan_to_num([self._combine(row) for row in stds], nan=self.typical)

    def _predict(self, mixes: Iterable[str]) -> dict[str, np.ndarray]:
        return self.problem.predict([self.problem.rerun(mix) for mix in mixes], self.references)

    @cached_property
    def _correlation(self) -> float:
        """The mean correlation of a run's residuals between its targets."""
        residuals = self._scores.loc[self._runs] - self._reruns["predicted"]
        pairs = residuals.corr().to_numpy()[np.triu_indices(len(self.references), 1)]
        pairs = pairs[np.isfinite(pairs)]
        return float(np.clip(pairs.mean(), 0, 1)) if len(pairs) else 1.0

    def _combine(self, stds: Floats) -> float:
        own = pd.Series(stds, self.references).reindex(self.problem.targets, fill_value=stds.max())
        parts = self.problem.weights * own.to_numpy()
        shared = self._correlation if self.problem.objective == "mean" else 1
        return float(np.sqrt(shared * parts.sum() ** 2 + (1 - shared) * (parts**2).sum()))


def _spaced(index: pd.Index, most: int) -> pd.Index:
    return index[:: len(index) // most + 1]
