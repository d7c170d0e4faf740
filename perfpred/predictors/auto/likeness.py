"""How alike languages are, as far as that is known without any score."""

from functools import lru_cache

import numpy as np

from perfpred.features import Profile, family_similarity, geographic_distance, typology_vectors
from perfpred.predictors.auto.gaussian import squared_distances
from perfpred.predictors.auto.grid import Grid, same_language
from perfpred.predictors.sheets import Floats

LIKENESSES = ["family", "script", "geography", "syntax"]


def likeness(grid: Grid, a: list[str], b: list[str]) -> dict[str, Floats]:
    """Each of `LIKENESSES`, from 0 to 1, between each of `a` and each of `b`; 0 where unknown."""
    small = len(a) * len(b) <= 50_000
    found = (_remembered if small else _likeness)(tuple(a), tuple(b))
    return grid.allowed(dict(zip(LIKENESSES, found, strict=True)))


def kinship(grid: Grid, a: list[str], b: list[str]) -> Floats:
    """The mean of the likenesses."""
    return np.mean(list(likeness(grid, a, b).values()), axis=0)


def measured_likeness(grid: Grid, pivots: list[str], targets: list[str]) -> dict[str, Floats]:
    """How much more alike the model finds each pair than the target and the grid's other pivots.

    Taking out that average leaves a target's level to other signals, so that a pair that was not
    measured can count as 0.
    """
    usual = list(grid.amounts.columns)
    found = {}
    for name, measure in {
        "subwords": grid.profile.overlap,
        "alignment": grid.profile.alignment,
    }.items():
        pairs = measure(usual, targets)
        counted = ~np.isnan(pairs) & (same_language(usual, targets) == 0)
        average = pairs.sum(axis=0, where=counted) / np.maximum(counted.sum(axis=0), 1)
        found[name] = np.nan_to_num(measure(pivots, targets) - average)
    return grid.allowed(found)


def nearness(grid: Grid, a: list[str], b: list[str]) -> dict[str, Floats]:
    """A kernel on where the encoder places each language."""
    distances = grid.profile.centroid_distance(a, b) / _usual_distance(grid.profile)
    near = np.maximum(np.nan_to_num(np.exp(-distances)), same_language(a, b))
    return grid.allowed({"embedding": near})


def _likeness(a: tuple[str, ...], b: tuple[str, ...]) -> Floats:
    syntax = [typology_vectors(keys, "syntax") for keys in (a, b)]
    scripts = [np.array([key.split("_")[1] for key in keys], str) for keys in (a, b)]
    found = [
        family_similarity(a, b),
        scripts[0][:, None] == scripts[1],
        np.exp(-geographic_distance(a, b) / 0.1),
        np.exp(-squared_distances(*syntax) / 20),
    ]
    return np.nan_to_num(np.array(found), copy=False)


_remembered = lru_cache(maxsize=32)(_likeness)


@lru_cache(maxsize=8)
def _usual_distance(profile: Profile) -> float:
    measure = profile.measures.get("centroid_distance")
    return (measure and float(np.median(measure.values.astype(float)))) or 1.0
