"""The vectors of a split, kept on disk so that memory does not grow with the languages."""

from collections.abc import Iterator

import numpy as np

from perfpred.collect.cache import cached, digest
from perfpred.collect.windows import Tokens, vector_counts
lazy from perfpred.collect.encoder import Encoder

BLOCK = 1024
"""Sentences in one cache file, and so the most that a kill can cost."""


class Embeddings:
    """A float32 row per sentence, or per word, computed on first use and then cached."""

    def __init__(self, encoder: Encoder, tokens: Tokens):
        self._encoder, self._tokens = encoder, tokens
        self._sizes = np.array(vector_counts(tokens))
        self._keys = {
            start: digest(encoder.fingerprint, tokens[start : start + BLOCK])
            for start in range(0, len(tokens), BLOCK)
        }

    def fill(self) -> None:
        """Compute now whatever the cache lacks."""
        for start in self._keys:
            self._block(start, np.arange(0))

    def blocks(self, sentences: np.ndarray | None = None) -> Iterator[np.ndarray]:
        """The rows of these sentences (by default, of all) in the split's order, block by block."""
        wanted = np.zeros(len(self._sizes), bool)
        wanted[slice(None) if sentences is None else sentences] = True
        for start in self._keys:
            span = slice(start, start + BLOCK)
            if wanted[span].any():
                yield self._block(start, np.repeat(wanted[span], self._sizes[span]))

    def whole(self) -> np.ndarray:
        """Every row, in one array."""
        return np.concatenate(list(self.blocks()))

    def mean(self, sentences: np.ndarray) -> np.ndarray:
        """The mean row of these sentences."""
        means, sizes = zip(*((b.mean(axis=0), len(b)) for b in self.blocks(sentences)), strict=True)
        return np.average(means, axis=0, weights=sizes).astype(np.float32)

    def _block(self, start: int, rows: np.ndarray) -> np.ndarray:
        tokens = self._tokens[start : start + BLOCK]
        return cached("embeddings", self._keys[start], lambda: self._encoder.encode(tokens), rows)
