"""What a study reports about each trial."""

from dataclasses import dataclass
from typing import Literal

from perfpred.predictors.tuned.search import Settings


@dataclass(frozen=True)
class Trial:
    """A finished trial. Number 0 has the paper's defaults.

    `mae` is the error on the study's own folds; for a pruned trial, on those that it got through.
    `resumed` marks a trial that an earlier run or another worker finished.
    """

    number: int
    state: Literal["complete", "pruned"]
    mae: float
    params: Settings
    seconds: float
    resumed: bool
