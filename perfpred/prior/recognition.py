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

MOST_LANGUAGES = 64
"""How many of a table's languages are compared."""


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
        theirs, found = self.digits[:, places[columns]].T.copy(), Counter[str]()
        scores = matrix.scores[:, columns]
        for run, ours in zip(scores, _digits(scores), strict=True):
            if (known := ours > 0).sum() >= FEWEST:
                same, shared = theirs[known] == ours[known, None], theirs[known] > 0
                agree, both = (mask.sum(axis=0, dtype=np.uint8) for mask in (same, shared))
                best = np.argmax(agree * (agree >= AGREEMENT * both))
                distinct = len(np.unique(run[known][same[:, best]]))
                if distinct >= FEWEST and agree[best] >= AGREEMENT * both[best]:
                    found[str(self.sources[best])] += 1
        return found


def _digits(scores: Floats) -> np.ndarray:
    # The nudge settles which way a score that ends in 5 is rounded.
    return np.nan_to_num(np.round(scores * 1000 + 1e-6) % MODULUS + 1).astype(np.uint8)
