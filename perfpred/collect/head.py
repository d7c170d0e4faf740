"""The fast way to train: a linear head on the frozen encoder's vectors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
lazy from sklearn.linear_model import LogisticRegression

from perfpred.collect.cache import cached
from perfpred.collect.embeddings import Embeddings
from perfpred.errors import InputError
from perfpred.progress import track
lazy from perfpred.collect.corpus import Corpus, Part, Run
lazy from perfpred.collect.encoder import Encoder
lazy from perfpred.collect.kinds import Kind
lazy from perfpred.collect.windows import Tokens

HEADS_AT_ONCE = 32
"""How many heads share one reading of each target's vectors."""


@dataclass(frozen=True, eq=False)
class Classifier:
    """A row of `weights` for each of the sorted `classes`, with the bias last."""

    classes: np.ndarray
    weights: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """The likeliest class of each vector."""
        return self.classes[(vectors @ self.weights[:, :-1].T + self.weights[:, -1]).argmax(axis=1)]


@dataclass(frozen=True)
class LinearHead:
    """Logistic regression on vectors of one length.

    The L2 `penalty` weighs against the mean loss, so that one value suits mixes of every size.
    With `centre`, each language's mean over its dev sentences (or, lacking those, its train
    sentences) is subtracted first. Their labels are not used. By default the kind of task decides:
    all are centred but entities.
    """

    penalty: float = 5e-4
    centre: bool | None = None

    name: ClassVar[str] = "head"
    frozen: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if not 0 < self.penalty < np.inf:
            raise InputError(f"The head's penalty must be above 0, not {self.penalty}.")

    def measure(
        self, encoder: Encoder, corpus: Corpus, tokens: Mapping[Part, Tokens], runs: Sequence[Run]
    ) -> Iterator[list[float]]:
        """Each run's score on every target. The corpus is embedded once, for all of them."""
        vectors = _Vectors(encoder, corpus, tokens)

        def weights(run: Run) -> np.ndarray:
            chosen = [
                v for p, rows in run.sample.items() for v in vectors.blocks((p, "train"), rows)
            ]
            return self.fit(np.concatenate(chosen), corpus.train_labels(run.sample), corpus.kind)

        def scores(target: str, heads: list[Classifier]) -> list[float]:
            blocks = [[head(block) for head in heads] for block in vectors.blocks((target, "test"))]
            return [corpus.score(target, np.concatenate(own)) for own in zip(*blocks, strict=True)]

        heads = []
        for count, run in enumerate(track(runs, "Training"), start=1):
            classes = np.unique(corpus.train_labels(run.sample))
            heads.append(Classifier(classes, cached("heads", run.key, partial(weights, run))))
            if len(heads) == HEADS_AT_ONCE or count == len(runs):
                yield from np.transpose([scores(name, heads) for name in corpus.targets]).tolist()
                heads = []

    def fit(self, vectors: np.ndarray, labels: np.ndarray, kind: Kind) -> np.ndarray:
        """The weights of a `Classifier`."""
        zeros = np.zeros((1, vectors.shape[1] + 1), vectors.dtype)
        if (labels == labels[0]).all():
            return zeros
        alpha = self.penalty * len(labels)
        head = LogisticRegression(alpha=alpha, tol=kind.tolerance, max_iter=1000)
        weights = np.column_stack([head.fit(vectors, labels).coef_, head.intercept_])
        # Of two classes, scikit-learn weighs only the second.
        return np.vstack([zeros, weights]) if len(weights) == 1 else weights


class _Vectors:
    """What a head is given: the corpus's embeddings, centred and brought to one length."""

    def __init__(self, encoder: Encoder, corpus: Corpus, tokens: Mapping[Part, Tokens]):
        self._length = corpus.kind.length
        self._embeddings = {}
        self._means = {}
        for part in track(tokens, "Embedding"):
            self._embeddings[part] = embeddings = Embeddings(encoder, tokens[part])
            embeddings.fill()
            if part in corpus.centres.items():
                self._means[part[0]] = embeddings.mean(corpus.usable[part])

    def blocks(self, part: Part, sentences: np.ndarray | None = None) -> Iterator[np.ndarray]:
        for block in self._embeddings[part].blocks(sentences):
            yield unit(block - self._means.get(part[0], 0)) * self._length


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1; a row of zeros stays."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
