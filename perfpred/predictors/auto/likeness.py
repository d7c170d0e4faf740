"""What is known about languages without any score: how alike they are, and how well served."""

from functools import lru_cache

import numpy as np
import pandas as pd

from perfpred.features import (
    Profile,
    family_similarity,
    geographic_distance,
    language_facts,
    typology_vectors,
)
from perfpred.predictors.auto.gaussian import squared_distances
from perfpred.predictors.auto.grid import Grid, same_language
from perfpred.predictors.sheets import Floats

UNSPACED = {"Hans", "Hant", "Hani", "Jpan", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"}
"""Scripts with no spaces between words, which tasks on words or spans treat differently."""

GROUPS = {
    "family": "family",
    "script": "script",
    "unspaced": "script",
    "geography": "geography",
    "syntax": "typology",
    "subwords": "tokenizer",
    "fertility": "tokenizer",
    "unknown_rate": "tokenizer",
    "data_size": "pre-training size",
    "pretrained": "pre-training size",
    "relatives": "pre-training size",
    "web_size": "web size",
    "wiki_size": "web size",
    "alignment": "alignment",
    "retrieval": "alignment",
    "embedding": "alignment",
    "probe": "SIB-200 level",
    "related": "other tasks and models",
    "closeness": "likeness to the pivots",
}
"""The group in which each likeness and signal is reported."""


def likeness(grid: Grid, a: list[str], b: list[str]) -> dict[str, Floats]:
    """Similarities from 0 to 1 between each of `a` and each of `b`; 0 where unknown."""
    syntax = [typology_vectors(keys, "syntax") for keys in (a, b)]
    scripts = [np.array([key.split("_")[1] for key in keys], str) for keys in (a, b)]
    found = {
        "family": family_similarity(a, b),
        "script": scripts[0][:, None] == scripts[1],
        "geography": np.exp(-geographic_distance(a, b) / 0.1),
        "syntax": np.exp(-squared_distances(*syntax) / 20),
    }
    return _allowed(grid, {name: np.nan_to_num(values * 1.0) for name, values in found.items()})


def kinship(grid: Grid, a: list[str], b: list[str]) -> Floats:
    """The mean of the likenesses."""
    return np.mean(list(likeness(grid, a, b).values()), axis=0)


def measured_likeness(grid: Grid, a: list[str], b: list[str]) -> dict[str, Floats]:
    """How alike the model itself finds each pair, with a usual value where it was not measured."""
    found = {
        "subwords": np.nan_to_num(grid.profile.overlap(a, b), nan=0.05),
        "alignment": np.nan_to_num(grid.profile.alignment(a, b), nan=0.3),
    }
    return _allowed(grid, found)


def nearness(grid: Grid, a: list[str], b: list[str]) -> dict[str, Floats]:
    """A kernel on where the encoder places each language."""
    distances = grid.profile.centroid_distance(a, b) / _usual_distance(grid.profile)
    near = np.maximum(np.nan_to_num(np.exp(-distances)), same_language(a, b))
    return _allowed(grid, {"embedding": near})


def signals(grid: Grid, keys: list[str]) -> pd.DataFrame:
    """Signs of how well the model serves each language, higher for better; NaN where unknown."""
    model, facts = grid.profile.describe(keys), language_facts(keys)
    pivots = grid.amounts.div(grid.amounts.sum(axis=1), axis=0).mean()
    close = kinship(grid, keys, list(pivots.index))
    found = {
        "data_size": model["data_size"].fillna(_least_size(grid.profile)),
        "pretrained": model["pretrained"],
        "relatives": _relatives(grid, keys),
        "web_size": facts["web_size"].fillna(5).clip(lower=5),
        "wiki_size": facts["wiki_size"].fillna(5).clip(lower=5),
        "alignment": model["alignment"],
        "retrieval": model["retrieval"],
        "probe": model["probe"],
        "fertility": -np.log(model["fertility"].clip(lower=1)),
        "unknown_rate": -np.sqrt(model["unknown_rate"]),
        "unspaced": -facts["script"].isin(UNSPACED).astype(float),
        "closeness": close @ pivots.to_numpy(),
    }
    related = grid.related.reindex([key[:8] for key in keys]).to_numpy().T
    found |= {f"related {number}": levels for number, levels in enumerate(related)}
    return pd.DataFrame(_allowed(grid, {name: np.asarray(x, float) for name, x in found.items()}))


def _allowed(grid: Grid, found: dict[str, Floats]) -> dict[str, Floats]:
    return {
        name: np.zeros_like(values) if GROUPS[name.split()[0]] in grid.without else values
        for name, values in found.items()
    }


@lru_cache(maxsize=8)
def _usual_distance(profile: Profile) -> float:
    measure = profile.measures.get("centroid_distance")
    return (measure and float(np.median(measure.values.astype(float)))) or 1.0


@lru_cache(maxsize=8)
def _pretraining(profile: Profile) -> pd.Series:
    """The log sizes of the profile's largest languages."""
    measure = profile.measures.get("data_size")
    keys = [key for key in measure.languages if "_" in key] if measure else []
    return profile.describe(keys)["data_size"].dropna().nlargest(200)


def _least_size(profile: Profile) -> float:
    """The size that stands for none: well under any that the profile lists."""
    sizes = _pretraining(profile)
    return sizes.min() - (1 if profile.lists_pretraining else 3)


def _relatives(grid: Grid, keys: list[str]) -> Floats:
    """How much the model read in close relatives written in the same script."""
    sizes = _pretraining(grid.profile)
    if sizes.empty:
        return np.full(len(keys), np.nan)
    alike = likeness(grid, keys, list(sizes.index))
    heard = (sizes - _least_size(grid.profile)).to_numpy()
    return (alike["family"] * (0.5 + 0.5 * alike["script"]) * heard).max(axis=1)
