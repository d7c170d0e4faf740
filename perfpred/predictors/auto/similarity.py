"""How alike languages are, as far as that is known without any score."""

from functools import lru_cache

import numpy as np

from perfpred.features import Profile
from perfpred.features.similarity import SIMILARITIES, language_similarities
from perfpred.predictors.auto.data import TrainingData
from perfpred.scores.matrix import Floats, same_language


def similarities(data: TrainingData, a: list[str], b: list[str]) -> dict[str, Floats]:
    """`language_similarities` by name, as far as they may be used."""
    return data.allowed(dict(zip(SIMILARITIES, language_similarities(a, b), strict=True)))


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


@lru_cache(maxsize=8)
def _median_distance(profile: Profile) -> float:
    measure = profile.measures.get("centroid_distance")
    return (measure and float(np.median(measure.values.astype(float)))) or 1.0
