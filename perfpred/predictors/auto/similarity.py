"""How alike languages are, as far as that is known without any score."""

from functools import lru_cache

import numpy as np

from perfpred.features import Profile, family_similarity, geographic_distance, typology_vectors
from perfpred.predictors.auto.data import TrainingData
from perfpred.predictors.auto.gaussian import squared_distances
from perfpred.scores.matrix import Floats, same_language

SIMILARITIES = ["family", "script", "geography", "syntax"]

GEOGRAPHY_SCALE, SYNTAX_SCALE = 0.1, 20
"""Similarity falls by e over a tenth of the way to the antipode, or 20 differing features."""

MOST_CACHED = 50_000
"""Up to this many pairs are remembered, since every fold asks for the same ones."""


def similarities(data: TrainingData, a: list[str], b: list[str]) -> dict[str, Floats]:
    """Each of `SIMILARITIES`, from 0 to 1, between each of `a` and each of `b`; 0 where unknown."""
    found = (_cached if len(a) * len(b) <= MOST_CACHED else _similarities)(tuple(a), tuple(b))
    return data.allowed(dict(zip(SIMILARITIES, found, strict=True)))


def mean_similarity(data: TrainingData, a: list[str], b: list[str]) -> Floats:
    """The mean of the similarities."""
    return np.mean(list(similarities(data, a, b).values()), axis=0)


def measured_similarities(
    data: TrainingData, pivots: list[str], targets: list[str]
) -> dict[str, Floats]:
    """How much more alike the model finds each pair than the target and the matrix's other pivots.

    Taking out that average leaves a target's level to other signals, so that a pair that was not
    measured can count as 0.
    """
    usual, found = list(data.matrix.amounts.columns), {}
    measures = {"subwords": data.profile.overlap, "alignment": data.profile.alignment}
    for name, measure in measures.items():
        pairs = measure(usual, targets)
        counted = ~np.isnan(pairs) & (same_language(usual, targets) == 0)
        average = pairs.sum(axis=0, where=counted) / np.maximum(counted.sum(axis=0), 1)
        found[name] = np.nan_to_num(measure(pivots, targets) - average)
    return data.allowed(found)


def embedding_kernel(data: TrainingData, a: list[str], b: list[str]) -> Floats:
    """A kernel on where the encoder places each language."""
    distances = data.profile.centroid_distance(a, b) / _median_distance(data.profile)
    near = np.maximum(np.nan_to_num(np.exp(-distances)), same_language(a, b))
    return data.allowed({"embedding": near})["embedding"]


def _similarities(a: tuple[str, ...], b: tuple[str, ...]) -> Floats:
    syntax = [typology_vectors(keys, "syntax") for keys in (a, b)]
    scripts = [np.array([key.split("_")[1] for key in keys], str) for keys in (a, b)]
    found = [
        family_similarity(a, b),
        scripts[0][:, None] == scripts[1],
        np.exp(-geographic_distance(a, b) / GEOGRAPHY_SCALE),
        np.exp(-squared_distances(*syntax) / SYNTAX_SCALE),
    ]
    return np.nan_to_num(np.array(found), copy=False)


_cached = lru_cache(maxsize=32)(_similarities)


@lru_cache(maxsize=8)
def _median_distance(profile: Profile) -> float:
    measure = profile.measures.get("centroid_distance")
    return (measure and float(np.median(measure.values.astype(float)))) or 1.0
