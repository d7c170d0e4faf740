"""How alike languages are, as far as that is known without any model or score."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from perfpred.features.facts import family_similarity, geographic_distance, typology_vectors

SIMILARITIES = ["family", "script", "geography", "syntax"]

GEOGRAPHY_SCALE, SYNTAX_SCALE = 0.1, 20
"""Similarity falls by e over a tenth of the way to the antipode, or 20 differing features."""

UNSPACED = {"Hans", "Hant", "Hani", "Jpan", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"}
"""Scripts with no spaces between words, which tasks on words or spans treat differently."""

MOST_CACHED = 50_000
"""Up to this many pairs are remembered, since every fold asks for the same ones."""


def language_similarities(a: Sequence[str], b: Sequence[str]) -> np.ndarray:
    """Each of `SIMILARITIES`, from 0 to 1, between each of `a` and each of `b`; 0 where unknown."""
    return (_cached if len(a) * len(b) <= MOST_CACHED else _similarities)(tuple(a), tuple(b))


def same_script(a: Sequence[str], b: Sequence[str]) -> np.ndarray:
    """Whether each of `a` is written as each of `b` is."""
    one, other = (np.array([key.split("_")[1] for key in keys], str) for keys in (a, b))
    return one[:, None] == other


def _similarities(a: tuple[str, ...], b: tuple[str, ...]) -> np.ndarray:
    one, other = (typology_vectors(keys, "syntax") for keys in (a, b))
    differences = one.sum(axis=1)[:, None] + other.sum(axis=1) - 2 * one @ other.T
    found = [
        family_similarity(a, b),
        same_script(a, b),
        np.exp(-geographic_distance(a, b) / GEOGRAPHY_SCALE),
        np.exp(-differences / SYNTAX_SCALE),
    ]
    return np.nan_to_num(np.array(found), copy=False)


_cached = lru_cache(maxsize=32)(_similarities)
