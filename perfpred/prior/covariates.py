"""What the prior knows of a language without any score. Each covariate spans about 0 to 1."""

from collections.abc import Callable, Sequence
from functools import lru_cache, wraps

import numpy as np

from perfpred.features import Profile, family_similarity, language_facts, load_profile
from perfpred.features.similarity import UNSPACED, language_similarities, same_script
from perfpred.scores.matrix import Floats, amounts, own_amounts

OfLanguages = Callable[[Sequence[str]], Floats]

CORPORA = ("xlmr", "mt5", "mbert", "bloom")
"""Profiles whose corpora stand for any model's: most draw on the same crawls and lists."""

FACTS = ["web", "wiki", "speakers", *CORPORA, "web relative", "xlmr relative", "script"]
FACTS += ["latin", "unspaced", "english"]
OF_MODEL = ["own corpus", "own relative", "own script", "alignment"]
OF_MIX = ["closeness", "own data"]

DECADES, LEAST_SHARE = 5, 0.2
"""A corpus's sizes count over this many powers of ten; to be in it at all counts for something."""

OTHER_SCRIPT = 0.3
"""What a relative's text counts for if it is written differently."""

USUAL_CLOSENESS = 0.35
"""The mean similarity of two large languages, so that an unknown pivot counts as a usual one."""

FEWEST_ALIGNED = 20
"""Fewer measured languages cannot show what alignment adds to their size."""


def remembered(of_languages: OfLanguages) -> OfLanguages:
    """The function, computing each language's row once: every fold asks for the same ones."""
    rows: dict[str, Floats] = {}

    @wraps(of_languages)
    def lookup(keys: Sequence[str]) -> Floats:
        if new := [key for key in dict.fromkeys(keys) if key not in rows]:
            rows.update(zip(new, of_languages(new), strict=True))
        return np.array([rows[key] for key in keys])

    return lookup


@remembered
def facts(keys: Sequence[str]) -> Floats:
    """A row of `FACTS` for each language."""
    known, corpora = language_facts(keys), {name: load_profile(name) for name in CORPORA}
    web_relative, web_script = _kin(load_profile(None), keys)
    columns = [
        (known["web_size"].fillna(5).clip(lower=5) - 5) / 7,
        (known["wiki_size"].fillna(5).clip(lower=5) - 5) / 5,
        (known["speakers"].fillna(4).clip(lower=3) - 3) / 6,
        *(_share(profile, keys) for profile in corpora.values()),
        web_relative,
        _kin(corpora["xlmr"], keys)[0],
        web_script,
        known["script"] == "Latn",
        known["script"].isin(UNSPACED),
        language_similarities(keys, ["eng_Latn"]).mean(axis=0)[:, 0],
    ]
    return np.column_stack(columns).astype(float)


@lru_cache(maxsize=16)
def of_model(profile: Profile) -> OfLanguages:
    """Gives a row of `OF_MODEL` per language: how this model differs from a usual one there.

    A usual model has 0 throughout, and so has whatever a profile lacks.
    """

    def differences(keys: Sequence[str]) -> Floats:
        usual = dict(zip(FACTS, facts(keys).T, strict=True))
        found = np.zeros((len(keys), len(OF_MODEL)))
        if profile.lists_pretraining and "data_size" in profile.measures:
            relative, script = _kin(profile, keys)
            found[:, 0] = _share(profile, keys) - _share(load_profile(None), keys)
            found[:, 1] = relative - usual["web relative"]
            found[:, 2] = (script > 0) - 1.0
        found[:, 3] = _alignment(profile, keys)
        return found

    return remembered(differences)


def of_mixes(mixes: Sequence[str], keys: Sequence[str]) -> Floats:
    """`OF_MIX` for each mix and language; 0 for a model that was not fine-tuned."""
    sizes = amounts(mixes)
    own, roots = own_amounts(sizes, keys) > 0, np.sqrt(sizes.to_numpy())
    closeness = np.zeros(own.shape)
    if roots.size:
        similarity = language_similarities(list(sizes.columns), keys).mean(axis=0)
        shares = roots / np.maximum(roots.sum(axis=1, keepdims=True), 1e-12)
        closeness = shares @ (similarity - USUAL_CLOSENESS)
    return np.stack([closeness * ~own, own], axis=-1)


def _share(profile: Profile, keys: Sequence[str]) -> Floats:
    """A language's log size in a corpus: 1 for the largest but for English, 0 if it is absent."""
    sizes = profile.measures["data_size"]
    share = 1 + (sizes.at(keys) - np.sort(sizes.values)[-2:][0]) / DECADES
    return np.nan_to_num(np.maximum(share, LEAST_SHARE if profile.lists_pretraining else 0))


def _kin(profile: Profile, keys: Sequence[str]) -> tuple[Floats, Floats]:
    """The most that a corpus has of a close relative, and of any language in the same script."""
    listed = np.array(_with_script(profile, "data_size"), str)
    shares = _share(profile, listed.tolist())
    read, shares = listed[shares > 0].tolist(), shares[shares > 0]
    script = same_script(keys, read)
    family = np.nan_to_num(family_similarity(keys, read)) ** 2 * np.where(script, 1, OTHER_SCRIPT)
    return (family * shares).max(axis=1, initial=0), (script * shares).max(axis=1, initial=0)


def _alignment(profile: Profile, keys: Sequence[str]) -> Floats:
    """How much better the encoder aligns a language with English than its web size foretells."""
    measured = _with_script(profile, "alignment")
    both = [*measured, *keys]
    values, web = profile.alignment(both, ["eng_Latn"])[:, 0], facts(both)[:, 0]
    fitted = np.flatnonzero(np.isfinite(values[: len(measured)]))
    if len(fitted) < FEWEST_ALIGNED:
        return np.zeros(len(keys))
    design = np.c_[np.ones(len(both)), web, np.maximum(web - 0.5, 0)]
    residuals = values - design @ np.linalg.lstsq(design[fitted], values[fitted])[0]
    return np.nan_to_num(residuals[len(measured) :] / (3 * values[fitted].std() + 1e-9))


def _with_script(profile: Profile, name: str) -> list[str]:
    measure = profile.measures.get(name)
    return [key for key in measure.languages if "_" in key] if measure else []
