"""Signs of how well a model serves a language that need no score in it. Higher is better."""

from functools import lru_cache

import numpy as np
import pandas as pd

from perfpred.features import Profile, family_similarity, language_facts
from perfpred.features.similarity import UNSPACED
from perfpred.predictors.auto.data import TrainingData
from perfpred.predictors.auto.similarity import mean_similarity
from perfpred.scores.matrix import Floats, without_variety

SERVED = ["data_size", "relatives", "web_size", "alignment", "retrieval", "library"]
"""The signals whose sum is one more, `served`: with few languages, one slope is all one learns."""

NO_TEXT = 5.0
"""The log of the bytes that stand for a language absent from the web or Wikipedia."""

UNLISTED = {True: 1, False: 3}
"""How far under the least log size an unlisted language lies, by whether the list is complete."""

MOST_READ = 200
"""Relatives are sought among this many languages that the model read most."""

MOST_STDS, LEAST_SERVED_STD = 4, 0.6
"""A signal that hardly varies among the known languages must not explode on a new one."""

FILL_ROUNDS, FILL_RIDGE = 4, 0.1
"""Gaps are regressed on other signals this often, with a penalty since languages may be few."""


def standardised_signals(
    data: TrainingData, known: list[str], asked: list[str]
) -> tuple[list[str], Floats]:
    """The signals' names, ending in `served`, and a row for each known and each asked language.

    The known languages set the scale, and fill a language's gaps from the signals that it has.
    """
    found, count = _signals(data, [*known, *asked]), len(known)
    raw = np.column_stack(list(found.values()))
    seen = np.ma.masked_invalid(raw[:count])
    std = seen.std(axis=0).filled(0)
    scaled = (raw - seen.mean(axis=0).filled(0)) / np.where(std > 1e-9, std, np.nan)
    values = _fill(np.clip(scaled, -MOST_STDS, MOST_STDS), count)
    served = values[:, np.isin(list(found), SERVED)].sum(axis=1)
    return [*found, "served"], np.c_[values, served / max(served[:count].std(), LEAST_SERVED_STD)]


def _signals(data: TrainingData, keys: list[str]) -> dict[str, Floats]:
    """Each signal's value for each language; NaN where unknown."""
    rows = _rows(data.profile)
    if new := [key for key in keys if key not in rows]:
        rows.update(_of_model(data.profile, list(dict.fromkeys(new))).to_dict("index"))
    found = {name: np.array([rows[key][name] for key in keys]) for name in rows[keys[0]]}

    sizes = data.matrix.amounts.to_numpy()
    shares = (sizes / np.maximum(sizes.sum(axis=1, keepdims=True), 1e-12)).mean(axis=0)
    found["closeness"] = mean_similarity(data, keys, list(data.matrix.amounts.columns)) @ shares
    found["library"] = data.prior.levels.at(keys)[:, 0] if data.prior else np.zeros(len(keys))
    if not data.related.empty:
        related = data.related.reindex(without_variety(keys)).to_numpy().T
        found |= {f"related {number}": levels for number, levels in enumerate(related)}
    return data.allowed(found)


@lru_cache(maxsize=8)
def _rows(profile: Profile) -> dict[str, dict[str, float]]:
    """The rows of `_of_model` so far, which every fold would otherwise look up again."""
    return {}


def _of_model(profile: Profile, keys: list[str]) -> pd.DataFrame:
    model, facts = profile.describe(keys), language_facts(keys)
    measure = profile.measures.get("data_size")
    listed = [key for key in measure.languages if "_" in key] if measure else []
    sizes = profile.describe(listed)["data_size"].dropna().nlargest(MOST_READ)
    nothing = sizes.min() - UNLISTED[profile.lists_pretraining]
    found = {
        "data_size": model["data_size"].fillna(nothing),
        "pretrained": model["pretrained"],
        "relatives": _relatives(facts["script"], sizes - nothing),
        "web_size": facts["web_size"].fillna(NO_TEXT).clip(lower=NO_TEXT),
        "wiki_size": facts["wiki_size"].fillna(NO_TEXT).clip(lower=NO_TEXT),
        "alignment": model["alignment"],
        "retrieval": model["retrieval"],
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
    theirs = language_facts(list(read.index))["script"].to_numpy(str)
    same = scripts.to_numpy(str)[:, None] == theirs
    return (family * (1 + same) / 2 * read.to_numpy()).max(axis=1)


def _fill(values: Floats, known: int) -> Floats:
    """Replace each gap by its regression on the row's other signals, learned on the known rows."""
    gaps = np.isnan(values)
    filled = np.where(gaps, 0, values)
    gaps &= ~gaps.all(axis=0)
    patterns = {row.tobytes(): row for row in gaps if row.any()}
    penalty = FILL_RIDGE * np.eye(values.shape[1])
    for _ in range(FILL_ROUNDS):
        covariance = filled[:known].T @ filled[:known] / known + penalty
        for missing in patterns.values():
            rows, has = (gaps == missing).all(axis=1), ~missing
            slopes = np.linalg.solve(covariance[np.ix_(has, has)], covariance[np.ix_(has, missing)])
            filled[np.ix_(rows, missing)] = filled[np.ix_(rows, has)] @ slopes
    return filled
