"""Signs of how well a model serves a language that need no score in it. Higher is better."""

from functools import lru_cache

import numpy as np
import pandas as pd

from perfpred.features import Profile, family_similarity, language_facts
from perfpred.predictors.auto.grid import PLAIN, Grid
from perfpred.predictors.auto.likeness import kinship
from perfpred.predictors.sheets import Floats

UNSPACED = {"Hans", "Hant", "Hani", "Jpan", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"}
"""Scripts with no spaces between words, which tasks on words or spans treat differently."""

NO_TEXT = 5.0
"""The log of the bytes that stand for a language absent from the web or Wikipedia."""


def signals(grid: Grid, keys: list[str]) -> dict[str, Floats]:
    """Each signal's value for each language; NaN where unknown."""
    rows = _rows(grid.profile)
    if new := [key for key in keys if key not in rows]:
        rows.update(_of_model(grid.profile, list(dict.fromkeys(new))).to_dict("index"))
    found = {name: np.array([rows[key][name] for key in keys]) for name in rows[keys[0]]}

    sizes = grid.amounts.to_numpy()
    shares = (sizes / np.maximum(sizes.sum(axis=1, keepdims=True), 1e-12)).mean(axis=0)
    found["closeness"] = kinship(grid, keys, list(grid.amounts.columns)) @ shares
    if not grid.related.empty:
        related = grid.related.reindex([key[:PLAIN] for key in keys]).to_numpy().T
        found |= {f"related {number}": levels for number, levels in enumerate(related)}
    return grid.allowed(found)


@lru_cache(maxsize=8)
def _rows(profile: Profile) -> dict[str, dict[str, float]]:
    """The rows of `_of_model` so far, which every fold would otherwise look up again."""
    return {}


def _of_model(profile: Profile, keys: list[str]) -> pd.DataFrame:
    model, facts = profile.describe(keys), language_facts(keys)
    measure = profile.measures.get("data_size")
    listed = [key for key in measure.languages if "_" in key] if measure else []
    sizes = profile.describe(listed)["data_size"].dropna().nlargest(200)
    nothing = sizes.min() - (1 if profile.lists_pretraining else 3)
    found = {
        "data_size": model["data_size"].fillna(nothing),
        "pretrained": model["pretrained"],
        "relatives": _relatives(facts["script"], sizes - nothing),
        "web_size": facts["web_size"].fillna(NO_TEXT).clip(lower=NO_TEXT),
        "wiki_size": facts["wiki_size"].fillna(NO_TEXT).clip(lower=NO_TEXT),
        "alignment": model["alignment"],
        "retrieval": model["retrieval"],
        "probe": model["probe"],
        "fertility": -np.log(model["fertility"].clip(lower=1)),
        "unknown_rate": -np.sqrt(model["unknown_rate"]),
        "unspaced": -facts["script"].isin(UNSPACED).astype(float),
    }
    return pd.DataFrame(found, dtype=float)


def _relatives(scripts: pd.Series, read: pd.Series) -> Floats:
    """The most that the model `read` in a close relative; one in another script counts half."""
    if read.empty:
        return np.zeros(len(scripts))
    family = np.nan_to_num(family_similarity(list(scripts.index), list(read.index)))
    same = scripts.to_numpy(str)[:, None] == language_facts(list(read.index))["script"].to_numpy(
        str
    )
    return (family * (0.5 + 0.5 * same) * read.to_numpy()).max(axis=1)
