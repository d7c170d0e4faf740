"""Find a profile by name or path."""

import re
from functools import cache
from pathlib import Path

from perfpred.errors import unknown
from perfpred.features import litmus
from perfpred.features.measure import DATA
from perfpred.features.profile import Profile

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
