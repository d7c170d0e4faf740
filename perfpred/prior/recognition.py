"""Tell by content which of the library's sources a table comes from.

One check digit per score is kept. A run is recognised under any name, on any scale, rounded to a
tenth of a point, and from a handful of its languages.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from perfpred.scores.matrix import Floats, ScoreMatrix, without_variety

MODULUS = 13
"""A prime, so that scores in steps of 0.1 or 0.01 still spread over the digits."""

FEWEST, AGREEMENT = 6, 0.8
"""A run must agree in this many distinct scores, and in this share of those that both have."""

MOST_LANGUAGES, MOST_RUNS = 64, 2000
"""How many of a table's languages are compared, and how many of its runs at a time."""


@dataclass(frozen=True, eq=False)
class CheckDigits:
    """A row of `digits` per run, with its source, and a column per key; 0 is no score."""

    sources: np.ndarray
    keys: np.ndarray
    digits: np.ndarray

    @classmethod
    def of(cls, library: pd.DataFrame) -> Self:
        """Of every run in the library."""
        wide = library.pivot_table("score", ["source", "table", "model", "mix"], "target")
        sources, keys = wide.index.get_level_values("source"), wide.columns
        return cls(sources.to_numpy(str), keys.to_numpy(str), _digits(wide.to_numpy()))

    def runs_by_source(self, matrix: ScoreMatrix) -> Counter[str]:
        """How many of the matrix's runs each source has."""
        places = pd.Index(self.keys).get_indexer(without_variety(matrix.table.targets))
        fullest = np.argsort(-matrix.known.sum(axis=0), kind="stable")
        columns = fullest[places[fullest] >= 0][:MOST_LANGUAGES]
        theirs, found = self.digits[:, places[columns]], Counter[str]()
        if len(columns) < FEWEST:
            return found
        for start in range(0, len(matrix.runs), MOST_RUNS):
            scores = matrix.scores[start : start + MOST_RUNS, columns]
            ours = _digits(scores)
            agree = _one_hot(ours) @ _one_hot(theirs).T
            shared = (ours > 0).astype(np.float32) @ (theirs > 0).astype(np.float32).T
            agree *= agree >= AGREEMENT * shared
            for run in np.flatnonzero(agree.max(axis=1) >= FEWEST):
                same = (ours[run] == theirs[best := agree[run].argmax()]) & (ours[run] > 0)
                if len(np.unique(scores[run, same])) >= FEWEST:
                    found[str(self.sources[best])] += 1
        return found


def _digits(scores: Floats) -> np.ndarray:
    # The nudge settles which way a score that ends in 5 is rounded.
    return np.nan_to_num(np.round(scores * 1000 + 1e-6) % MODULUS + 1).astype(np.uint8)


def _one_hot(digits: np.ndarray) -> Floats:
    return np.eye(MODULUS + 1, dtype=np.float32)[digits, 1:].reshape(len(digits), -1)
