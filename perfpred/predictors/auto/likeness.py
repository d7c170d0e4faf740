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
from perfpred.predictors.auto.grid import Grid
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
    "probe": "SIB-200 level",
    "related": "other tasks and models",
    "closeness": "likeness to the pivots",
}
"""The group in which each likeness and signal is reported."""


def likeness(profile: Profile, a: list[str], b: list[str]) -> dict[str, Floats]:
    """Similarities from 0 to 1 between each of `a` and each of `b`; 0 where unknown."""
    syntax = [typology_vectors(keys, "syntax") for keys in (a, b)]
    scripts = [np.array([key.split("_")[1] for key in keys], str) for keys in (a, b)]
    found = {
        "family": family_similarity(a, b),
        "script": scripts[0][:, None] == scripts[1],
        "geography": np.exp(-geographic_distance(a, b) / 0.1),
        "syntax": np.exp(-squared_distances(*syntax) / 20),
    }
    return {name: np.nan_to_num(values.astype(float)) for name, values in found.items()}


def signals(grid: Grid, keys: list[str]) -> pd.DataFrame:
    """Signs of how well the model serves each language, higher for better; NaN where unknown."""
    model, facts = grid.profile.describe(keys), language_facts(keys)
    pivots = grid.amounts.div(grid.amounts.sum(axis=1), axis=0).mean()
    close = np.mean(list(likeness(grid.profile, keys, list(pivots.index)).values()), axis=0)
    found = {
        "data_size": model["data_size"].fillna(_least_size(grid.profile)),
        "pretrained": model["pretrained"],
        "relatives": _relatives(grid.profile, keys),
        "web_size": facts["web_size"].fillna(5).clip(lower=5),
        "wiki_size": facts["wiki_size"].fillna(5).clip(lower=5),
        "alignment": model["alignment"],
        "retrieval": model["retrieval"],
        "probe": model["probe"] * (1 if grid.probe else np.nan),
        "fertility": -np.log(model["fertility"].clip(lower=1)),
        "unknown_rate": -np.sqrt(model["unknown_rate"]),
        "unspaced": -facts["script"].isin(UNSPACED).astype(float),
        "closeness": close @ pivots.to_numpy(),
    }
    related = grid.related.reindex([key[:8] for key in keys]).to_numpy().T
    found |= {f"related {number}": levels for number, levels in enumerate(related)}
    return pd.DataFrame({name: np.asarray(values, float) for name, values in found.items()})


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


def _relatives(profile: Profile, keys: list[str]) -> Floats:
    """How much the model read in close relatives written in the same script."""
    sizes = _pretraining(profile)
    if sizes.empty:
        return np.full(len(keys), np.nan)
    alike = likeness(profile, keys, list(sizes.index))
    heard = (sizes - _least_size(profile)).to_numpy()
    return (alike["family"] * (0.5 + 0.5 * alike["script"]) * heard).max(axis=1)
