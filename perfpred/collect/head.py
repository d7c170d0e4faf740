"""The fast way to train: a linear head on the frozen encoder's vectors."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from perfpred.errors import InputError

if TYPE_CHECKING:
    from perfpred.collect.corpus import Corpus, Sample, Trainer
    from perfpred.collect.encoder import Encoder, Tokens


@dataclass(frozen=True)
class LinearHead:
    """Logistic regression on unit vectors.

    The L2 `penalty` weighs against the mean loss, so that one value suits mixes of every size.
    With `centre`, each language's mean over its dev sentences (or, lacking those, its train
    sentences) is subtracted first. Their labels are not used.
    """

    penalty: float = 5e-4
    centre: bool = True

    name: ClassVar[str] = "head"
    frozen: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if not 0 < self.penalty < np.inf:
            raise InputError(f"The head's penalty must be above 0, not {self.penalty}.")

    def prepare(
        self, encoder: Encoder, corpus: Corpus, tokens: dict[tuple[str, str], Tokens]
    ) -> Trainer:
        """Embed the corpus once, for every run to come."""
        vectors = encoder.embed(tokens)
        means = {
            language: vectors[language, split][corpus.usable[language, split]].mean(axis=0)
            for language, split in corpus.centres.items()
        }
        for language, split in vectors:
            vectors[language, split] = unit(vectors[language, split] - means.get(language, 0))

        def train(sample: Sample, _seed: int) -> list[np.ndarray]:
            chosen = np.concatenate([vectors[p, "train"][rows] for p, rows in sample.items()])
            classify = self.fit(chosen, corpus.train_labels(sample))
            return [classify(vectors[target, "test"]) for target in corpus.targets]

        return train

    def fit(self, vectors: np.ndarray, labels: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """The fitted head, as a function from vectors to labels."""
        from sklearn.linear_model import LogisticRegression

        if len(set(labels)) == 1:
            return lambda rows: np.full(len(rows), labels[0])
        # A tight tolerance keeps scores from depending on where the solver happens to stop.
        head = LogisticRegression(C=1 / (self.penalty * len(labels)), tol=1e-6, max_iter=1000)
        return head.fit(vectors, labels).predict


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1; a row of zeros stays."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
