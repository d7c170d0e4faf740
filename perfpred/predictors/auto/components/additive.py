"""The baseline to which a table that supports nothing better falls back."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from perfpred.predictors.auto.component import Block, Component, Estimates, Kind, TrainingData
from perfpred.scores.matrix import Floats, additive_effects


@dataclass(frozen=True)
class Additive(Component):
    """Each run's offset and each target's level. The last of each serves an unseen one."""

    name = "additive"
    kinds = frozenset(Kind) - {Kind.MEASURED}
    fallback = True

    offsets: Floats
    levels: Floats

    @classmethod
    def fit(cls, data: TrainingData) -> Self:
        shrinkage = data.hyper.effect_shrinkage
        offsets, levels = additive_effects(data.matrix.scores, shrinkage=shrinkage)
        return cls(np.r_[offsets, 0], np.r_[levels, np.median(levels)])

    def predict(self, data: TrainingData, block: Block) -> Estimates:
        return Estimates({"": self.offsets[block.rows, None] + self.levels[block.columns]})
