"""How large a predicted gain must be to count."""

from functools import cached_property

import numpy as np
import pandas as pd

from perfpred.planning.question import Question
from perfpred.predictors.basis import thin
from perfpred.predictors.sheets import Floats

MOST_RUNS, MOST_STAND_INS = 60, 8


class Noise:
    """The error of predictions for new runs.

    A target with few or no scores is mostly uncertain in its overall level, which no mix changes.
    Its noise is therefore taken from well-measured targets: the noisiest of some `witnesses`.
    """

    def __init__(self, question: Question) -> None:
        self.question = question
        sheet = question.sheet
        scores = pd.DataFrame(sheet.scores, sheet.runs, sheet.targets)
        measured = sheet.targets[~thin(scores.count().to_numpy())]
        asked = pd.Index(question.targets)[question.weights > 0]
        stand_ins = [] if asked.isin(measured).all() else _spaced(measured, MOST_STAND_INS)
        self.witnesses = asked.intersection(measured).union(stand_ins)
        self._scores = scores[self.witnesses]
        self._runs = _spaced(self._scores.dropna(how="all").index.drop("", "ignore"), MOST_RUNS)
        self._reruns = question.answer([question.rerun(mix) for mix in self._runs], self.witnesses)

    @cached_property
    def tells_mixes_apart(self) -> bool:
        """Whether held-out errors are smaller than the differences between mixes."""
        errors = np.median(self._reruns["spread"], axis=0) ** 2
        return bool(errors.sum() < self._scores.var().sum())

    @cached_property
    def typical(self) -> float:
        """The objective's standard deviation at the table's own mixes."""
        return self._combine(np.median(self._reruns["spread"], axis=0))

    def at(self, mixes: list[str]) -> Floats:
        """The objective's standard deviation in a new run of each mix; `typical` without data."""
        answer = self.question.answer([self.question.rerun(mix) for mix in mixes], self.witnesses)
        return np.nan_to_num([self._combine(row) for row in answer["spread"]], nan=self.typical)

    @cached_property
    def _correlation(self) -> float:
        """How much of a run's luck its targets share."""
        luck = self._scores.loc[self._runs] - self._reruns["predicted"]
        pairs = luck.corr().to_numpy()[np.triu_indices(len(self.witnesses), 1)]
        pairs = pairs[np.isfinite(pairs)]
        return float(np.clip(pairs.mean(), 0, 1)) if len(pairs) else 1.0

    def _combine(self, spreads: Floats) -> float:
        question = self.question
        own = pd.Series(spreads, self.witnesses).reindex(question.targets, fill_value=spreads.max())
        parts = question.weights * own.to_numpy()
        shared = self._correlation if question.objective == "mean" else 1
        return float(np.sqrt(shared * parts.sum() ** 2 + (1 - shared) * (parts**2).sum()))


def _spaced(index: pd.Index, most: int) -> pd.Index:
    return index[:: len(index) // most + 1]
