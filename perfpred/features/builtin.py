"""Find a profile by name or path."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from perfpred.errors import unknown
from perfpred.features import litmus
from perfpred.features.measure import DATA
from perfpred.features.profile import MANIFEST, Profile
from perfpred.scores.models import model_key

GENERIC = "generic"

# Matched against a whole name, in lower case without separators. Every size of a model has the
# same corpus and tokenizer; a model that was trained further, such as BLOOMZ, is another model.
_NAMES = {
    GENERIC: GENERIC,
    "xlmr": r"(facebook(ai)?/)?xlmr(oberta)?(base|large|xl|xxl)?",
    "mbert": r"mbert(base)?(cased)?|multilingualbert|(googlebert/)?bertbasemultilingualcased",
    "mt5": r"(google/)?mt5(small|base|large|xl|xxl)?",
    "bloom": r"(bigscience/)?bloom(\d+[mb]\d?)?",
    "xglm": r"(facebook/)?xglm(\d+[mb])?",
}


def profile_names() -> list[str]:
    """The profiles that ship with perfpred, then those that it downloads."""
    return [*_NAMES, *litmus.NAMES]


def builtin_name(text: str) -> str | None:
    """The built-in profile of the model that `text` names, as `xlmr` for `XLM-R large`; or None."""
    plain = re.sub(r"[\s_.()-]", "", text.lower())
    return next((name for name, form in _NAMES.items() if re.fullmatch(form, plain)), None)


def is_profile(model: str | Path | Profile | None) -> bool:
    """Whether this is a profile, the name of a built-in one or its model, or a profile's folder."""
    if isinstance(model, str) and (builtin_name(model) or model in litmus.NAMES):
        return True
    return isinstance(model, Profile) or bool(model and Path(model, MANIFEST).is_file())


def describes(profile: Profile, model: str) -> bool:
    """Whether the profile has the name of this model, of whichever checkpoint."""
    recipe = model.partition("@")[0]
    return builtin_name(model) == profile.name or model_key(recipe) == model_key(profile.name)


def model_profile(model: str) -> Profile | None:
    """The built-in profile of the model with this name, if there is one."""
    return _shipped(name) if (name := builtin_name(model)) else None


def model_profiles(models: Sequence[str], given: Profile) -> dict[str, Profile]:
    """The profile of each model of a table, where `given` is the one chosen for the table.

    That serves the models that it `describes`, or a lone one. If it describes none, it serves all
    that have no built-in profile, such as fine-tuned copies of a model; if not, the generic does.
    """
    own = set(models) if len(models) == 1 else {m for m in models if describes(given, m)}
    other = _shipped(GENERIC) if own else given
    return {model: given if model in own else model_profile(model) or other for model in models}


def load_profile(model: str | Path | Profile | None = None) -> Profile:
    """A profile from its name, its model's name or its folder; the generic one for None.

    Text that names a built-in profile means that profile, so write `./xlmr` for such a folder.
    """
    if isinstance(model, Profile):
        return model
    if isinstance(model, Path):
        return Profile.load(model)
    if name := builtin_name(GENERIC if model is None else model):
        return _shipped(name)
    if model in litmus.NAMES:
        return litmus.authors_profile(model)
    if model and Path(model).exists():
        return Profile.load(model)
    raise unknown("profile or folder", str(model), profile_names())


@cache
def _shipped(name: str) -> Profile:
    return Profile.load(DATA / name)
