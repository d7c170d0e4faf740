"""What differs between kinds of task: reading, what is embedded, the head, and the score."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from perfpred.collect.windows import Tokens, word_windows


class Labels:
    """The labels of a split: `flat` has one per vector, and `sizes` counts them by sentence."""

    def __init__(self, sentences: Sequence[Sequence[str]]):
        self.flat = np.array([label for labels in sentences for label in labels])
        self.sizes = np.array([len(labels) for labels in sentences])

    def take(self, sentences: np.ndarray) -> np.ndarray:
        """The labels of these sentences, in the split's order."""
        return self.flat[np.repeat(np.isin(np.arange(len(self.sizes)), sentences), self.sizes)]


class Kind(ABC):
    """A kind of task. Every kind gives a label to each vector of a sentence.

    A head takes its vectors at `length`, which weakens its penalty by that number's square, and
    stops at a gradient of `tolerance`. `centre` and `design` are the defaults for a head and for
    designed mixes.
    """

    name: ClassVar[str]
    metric: ClassVar[str] = "accuracy"
    pooling: ClassVar[str]
    design: ClassVar[str]
    centre: ClassVar[bool] = True
    length: ClassVar[float]
    tolerance: ClassVar[float]

    @abstractmethod
    def read(self, path: Path, split: str) -> pd.DataFrame:
        """A row per sentence, with `text` and `label` among its columns."""

    @abstractmethod
    def tokenize(self, frame: pd.DataFrame, tokenizer: Any, limit: int) -> Tokens:
        """Each sentence's windows, of at most `limit` tokens."""

    @abstractmethod
    def labels(self, frame: pd.DataFrame) -> Labels:
        """The label of each vector."""

    def check(self, taught: set[str], tested: Mapping[str, set[str]]) -> None:  # noqa: B027
        """Object to labels, the pivots' and each target's, that would make a score mislead."""

    def score(self, truth: Labels, predicted: np.ndarray) -> float:
        """The `metric`, on 0-1."""
        return float(np.mean(truth.flat == predicted))


class Tagging(Kind):
    """A tag per word, predicted from the word's first subword."""

    pooling = "first subword"
    design = "practical"
    # With some twenty vectors to a sentence, a tighter fit takes twice as long for the same score.
    tolerance = 1e-4

    def tokenize(self, frame: pd.DataFrame, tokenizer: Any, limit: int) -> Tokens:
        return word_windows(tokenizer, frame["words"].tolist(), limit)

    def labels(self, frame: pd.DataFrame) -> Labels:
        return Labels(frame["label"].tolist())
